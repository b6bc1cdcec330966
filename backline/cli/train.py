"""`backline train`."""

import os
import secrets
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backline import library
from backline.cli.common import fail, load_or_fail
from backline.cli.lab import arguments as given
from backline_engine.estimates.trained import Estimate
from backline_engine.lab.variations import parse_options
from backline_engine.processes import core_count
from backline_rules.content.file_names import ESTIMATE_FILE
from backline_rules.diagnostics import counted, listed

if TYPE_CHECKING:
    from backline_engine.training.trainer import Result, Trainer

_MOST_MINUTES = 24 * 60


def train(
    game: Annotated[str, typer.Argument(metavar="GAME", help="Your game's or mod's folder.")],
    minutes: Annotated[float, typer.Option(metavar="N", help="How long to train.")] = 5,
    players: Annotated[
        int | None,
        typer.Option(metavar="N", help="Train for this many seats only.", show_default="any"),
    ] = None,
    options: given.Options = None,
    jobs: given.Jobs = None,
    scheduler: given.Scheduler = None,
) -> None:
    """Let bots learn a game or a mod by playing it, and keep what they learn in its folder."""
    if not 0 < minutes <= _MOST_MINUTES:
        raise typer.BadParameter(f"give more than 0, up to {_MOST_MINUTES}", param_hint="--minutes")
    if jobs and scheduler is not None:
        raise typer.BadParameter("give --jobs or --scheduler, not both: a cluster has its workers")
    loaded = load_or_fail(game)
    counts = loaded.player_counts if players is None else [players]
    with given.blaming("--players"):
        loaded.manifest.settle(counts[0], {})
    with given.blaming("--option"):
        settled = parse_options(loaded, options or ())
    file = _file_for(game)

    # NumPy reads this as it is loaded, which no other command should wait for.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", str(jobs or core_count()))
    from backline_engine.training.trainer import Trainer

    trainer = Trainer(loaded, counts, settled, secrets.randbits(32))
    if loaded.estimate and file.exists():
        _refuse_to_narrow(loaded.estimate, counts, trainer.sizes, file)
    saved = _SavedFile(file)
    status = _run(trainer, saved, 60 * minutes, jobs or core_count(), scheduler)
    _finish(trainer, saved)
    raise typer.Exit(status)


def _file_for(game: str) -> Path:
    """Fails now, rather than after the training, if there is nowhere to keep the result."""
    base, mods = library.game_and_mods(game)
    folder = mods[0] if mods else library.game_folder(base)
    if folder == (library.shipped_games() | library.shipped_mods()).get(game):
        how = f"cp -r {folder} ." if mods else f"backline new game my-{game} --from {game}"
        fail(f"{game} comes with Backline, so it is not changed. Train a copy, made by: {how}")
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        fail(f"{folder}: nothing can be saved here ({error.strerror}). Train a copy of it.")
    if (folder / ESTIMATE_FILE).is_dir():
        fail(f"{folder / ESTIMATE_FILE}: this folder is in the way of the file that training makes")
    # The lab may leave the current folder.
    return folder.absolute() / ESTIMATE_FILE


def _refuse_to_narrow(
    old: Estimate, counts: Sequence[int], sizes: dict[str, int], file: Path
) -> None:
    """The new one would be tried against it only at some tables, and yet replace it at all."""
    if lost := [str(it) for it in old.spans if it not in counts]:
        cause = f"for {listed(lost, 'and')} players would be lost. Leave out --players"
    elif old.sizes != sizes:
        options = " ".join(f"--option {name}={it}" for name, it in old.sizes.items())
        cause = f"on another board would be lost. Give {options}"
    else:
        return
    fail(f"{file}: what this has learnt {cause}, or delete it first.")


class _SavedFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._estimate: Estimate | None = None
        self._earlier = path.read_bytes() if os.access(path, os.R_OK) else None

    def keep(self, estimate: Estimate | None) -> None:
        """With None, puts back what was there before the training."""
        if estimate is self._estimate:
            return
        data = estimate.text().encode() if estimate else self._earlier
        try:
            if data is None:
                self.path.unlink(missing_ok=True)
            else:
                # Whole or not at all, as a server may be watching the folder.
                draft = self.path.with_name(f".{self.path.name}.{os.getpid()}")
                draft.write_bytes(data)
                draft.replace(self.path)
        except OSError as error:
            fail(f"{self.path}: this cannot be saved: {error.strerror}")
        self._estimate = estimate


def _run(
    trainer: "Trainer", saved: _SavedFile, seconds: float, cores: int, scheduler: str | None
) -> int:
    """Gives the exit status."""
    from rich import progress
    from rich.console import Console

    from backline.cli.lab.running import INTERRUPTED
    from backline_engine.lab.batches import WorkersError, on_cores
    from backline_engine.lab.cluster import on_cluster
    from backline_engine.training.practice import CannotTrain

    errors = Console(stderr=True)
    bar = progress.Progress(
        progress.BarColumn(12),
        "{task.description}",
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    tell = partial(errors.print, markup=False, emoji=False, highlight=False, soft_wrap=True)
    try:
        with on_cores(cores) if scheduler is None else on_cluster(scheduler, tell) as workers, bar:
            task, began = bar.add_task("starting", total=seconds), time.monotonic()
            for _ in trainer.run(seconds, workers):
                # At once, so that a closed terminal or a killed process loses nothing either.
                saved.keep(trainer.best)
                left = max(0, round(seconds - (gone := time.monotonic() - began)))
                doing = (
                    f"{left // 60}:{left % 60:02} left, {trainer.games:,} games,"
                    f" improvements: {trainer.improvements}; Ctrl-C keeps the best"
                )
                bar.update(task, completed=gone, description=doing)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (WorkersError, CannotTrain) as error:
        if not trainer.best:
            fail(f"Nothing was learnt: {error}.")
        typer.echo(f"Training stopped early: {error}.", err=True)
        return 1
    return 0


def _finish(trainer: "Trainer", saved: _SavedFile) -> None:
    from backline_engine.training.trainer import TRIAL_LEVEL

    typer.echo(f"Played {trainer.games:,} games, in {counted(trainer.rounds, 'round')}.")
    if trial := trainer.trial:
        typer.echo(f"A last trial of {trial.games:,} games, between {TRIAL_LEVEL} bots:")
        typer.echo(_in_words(trial))
    best = None if trainer.has_failed_trial else trainer.best
    saved.keep(best)
    if not best:
        typer.echo(
            "Nothing beat the bots as they are, so nothing was saved. More minutes may help."
        )
        return
    untried = "" if trial else ", without its last trial"
    typer.echo(f"Saved {saved.path}{untried}. Bots use it from now on; delete it to undo this.")


def _in_words(trial: "Result") -> str:
    verdict = "that could be luck in so few games"
    if abs(trial.certainty) >= 2:
        verdict = f"the training is clearly {'better' if trial.certainty > 0 else 'worse'}"
    return (
        f"  A seat won {trial.wins:.0%} with this training and {trial.holder_wins:.0%} without.\n"
        f"  Going by the scores as well, {verdict}."
    )
