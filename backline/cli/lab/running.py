"""Plays the games under a progress bar, and hands over what came of them."""

import hashlib
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, NoReturn, Protocol, Self, TypeVar

import typer
from rich import progress
from rich.console import Console, RenderableType

from backline.cli.common import fail
from backline.cli.lab.spreadsheet import as_csv
from backline_engine.lab.batches import WorkersError, batches, on_cores
from backline_engine.lab.cluster import on_cluster
from backline_engine.lab.playtest import Playtest
from backline_engine.lab.statistics import Json
from backline_engine.lab.tally import Failures
from backline_engine.processes import core_count

INTERRUPTED = 130
"""The status that shells give a command stopped by Ctrl-C."""


class _Mergeable(Protocol):
    def merge(self, other: Self) -> None: ...


T = TypeVar("T", bound=_Mergeable)


class Ending(NamedTuple):
    interrupted: bool = False
    error: str = ""


def play_all(
    play: Callable[[range], T], games: int, jobs: int | None, scheduler: str | None
) -> tuple[T, Ending]:
    """All that was played, whatever stopped it."""
    if jobs and scheduler is not None:
        raise typer.BadParameter("give --jobs or --scheduler, not both: a cluster has its workers")
    total, played = play(range(0)), 0
    errors = Console(stderr=True)
    bar = progress.Progress(
        progress.BarColumn(20),
        progress.MofNCompleteColumn(),
        "games,",
        progress.TimeRemainingColumn(),
        "left; Ctrl-C reports",
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    cores = min(jobs or core_count(), games)
    tell = partial(errors.print, markup=False, emoji=False, highlight=False, soft_wrap=True)
    try:
        with on_cores(cores) if scheduler is None else on_cluster(scheduler, tell) as workers, bar:
            task = bar.add_task("", total=games)
            for count, result in batches(play, games, workers):
                # Into the batch, so that Ctrl-C cannot leave the total half changed.
                result.merge(total)
                total, played = result, played + count
                bar.update(task, completed=played)
    except KeyboardInterrupt:
        return total, Ending(interrupted=True)
    except WorkersError as error:
        if not played:
            fail(str(error))
        return total, Ending(error=str(error))
    return total, Ending()


def save_records(playtest: Playtest, failures: Failures, folder: Path | None) -> list[Json]:
    if folder is None:
        if failures.kept:
            typer.echo("failed games cannot be saved: the current folder is deleted", err=True)
        return []
    saved = []
    try:
        for failed in failures.kept:
            folder.mkdir(parents=True, exist_ok=True)
            record = json.dumps(playtest.record(failed))
            # Named for its content too, so that a later run never replaces an earlier one's.
            digest = hashlib.sha256(record.encode()).hexdigest()[:6]
            path = folder / f"{playtest.game.id}-{failed.number}-{digest}.json"
            path.write_text(record, encoding="utf-8")
            saved.append({"game": failed.number, "message": failed.problem, "file": str(path)})
    except OSError as error:
        typer.echo(f"{folder}: failed games cannot be saved here: {error.strerror}", err=True)
    return saved


def deliver(
    report: Json,
    games: int,
    ending: Ending,
    form: str,
    page: Callable[[Json, Console], RenderableType],
) -> NoReturn:
    report = {**report, "asked_for": games, "stopped_early": ending != Ending()}
    if form == "json":
        typer.echo(json.dumps(report))
    elif form == "csv":
        typer.echo(as_csv(report), nl=False)
    else:
        # Content's text is only ever text.
        console = Console(markup=False, emoji=False, highlight=False)
        console.print(page(report, console))
    if ending.error:
        typer.echo(ending.error, err=True)
    if report["failed"] or ending.error:
        raise typer.Exit(1)
    raise typer.Exit(INTERRUPTED if ending.interrupted else 0)
