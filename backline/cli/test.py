"""`backline test`."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from backline import library
from backline.cli.common import PathsArgument, current_folder, label_of, warn_of_files
from backline_engine.errors import RuleError
from backline_engine.game import Game
from backline_engine.inspection import Inspection, inspect_scenario
from backline_engine.scenarios import run_scenario
from backline_engine.tracing.coverage import Coverage
from backline_engine.tracing.lines import LINES_KEPT
from backline_rules.diagnostics import ContentError, counted
from backline_rules.text import CONTROL_CHARACTERS

_EFFECT = "the effect of "


def test(
    paths: PathsArgument = None,
    snapshot_update: Annotated[
        bool,
        typer.Option("--snapshot-update", help="Keep what the items do now as their snapshots."),
    ] = False,
    trace: Annotated[
        bool,
        typer.Option(
            "--trace", help="For a failing scenario, show what its last move did, and every value."
        ),
    ] = False,
) -> None:
    """Run the scenarios of games or mods, and compare their items with their snapshots."""
    paths = paths or current_folder()
    passed = True
    folders: dict[Path, None] = {}
    for path in paths or [*library.shipped_games(), *library.shipped_mods()]:
        try:
            folders |= dict.fromkeys(library.folders_meant_by(path))
        except ContentError as error:
            typer.echo(error)
            passed = False
    for folder in folders:
        name = folder.name if folder.is_relative_to(library.CONTENT) else label_of(folder)
        try:
            warn_of_files(folder)
            game = library.load_with_scenarios(folder, folders)
            passed &= _run_scenarios(game, name, lists_unreached=bool(paths), trace=trace)
            passed &= _compare_snapshots(game, folder, name, update=snapshot_update)
        except (ContentError, RuleError, OSError) as error:
            typer.echo(error if isinstance(error, ContentError) else f"{name}: {error}")
            passed = False
    raise typer.Exit(0 if passed else 1)


def _run_scenarios(game: Game, name: str, *, lists_unreached: bool, trace: bool) -> bool:
    scenarios, coverage, failed = game.program.scenarios, Coverage(), 0
    for scenario in scenarios:
        if failure := run_scenario(game, scenario, coverage):
            typer.echo(f"FAILED {scenario.name}\n{failure}")
            failed += 1
            if trace:
                lines = _traced(inspect_scenario(game, scenario))
                typer.echo(CONTROL_CHARACTERS.sub("?", "\n".join(lines).expandtabs(1)))
    if scenarios:
        typer.echo(f"{name}: {len(scenarios) - failed} of {len(scenarios)} scenarios pass")
    else:
        typer.echo(f"{name}: no scenarios yet; they go in .rules files in its folder scenarios")
    if lists_unreached and not failed:
        _list_unreached(game, coverage, name)
    return not failed


def _traced(inspection: Inspection) -> Iterator[str]:
    for move in inspection.moves:
        yield f"\n  {move.title}"
        for line in move.lines:
            yield f"    {line.place.file.path}:{line.place.line}: {line.source}"
            yield from (f"        {change}" for change in line.changes)
        if move.is_cut_short:
            yield f"    Only the first {LINES_KEPT:,} lines are kept."
    for heading, values in inspection.values().items():
        yield f"\n  {heading}"
        yield from (f"    {it.name}{' (secret)' * it.is_secret} = {it.text}" for it in values)
    yield ""


def _list_unreached(game: Game, coverage: Coverage, name: str) -> None:
    """A mod answers only for its own rules."""
    own = len(game.sources) - 1
    unreached = [it for it in coverage.unreached(game.program) if it.place.file.layer == own]
    if not unreached:
        return
    typer.echo(f"{name}: no scenario reaches")
    for place, what in unreached:
        if not what.startswith(_EFFECT):
            typer.echo(f"  {place.file.path}:{place.line}: {what}")
    if items := {it.what.removeprefix(_EFFECT) for it in unreached if it.what.startswith(_EFFECT)}:
        words = f"an effect of {', '.join(sorted(items))}"
        typer.echo(textwrap.fill(words, 96, initial_indent="  ", subsequent_indent="    "))


def _compare_snapshots(game: Game, folder: Path, name: str, *, update: bool) -> bool:
    # Imported here because syrupy brings pytest with it, which the other commands do without.
    from backline.workshop import snapshots

    kept = snapshots.read(folder)
    if not (kept or update):
        typer.echo(f"{name}: no snapshots yet; take them with --snapshot-update")
        return True
    to_keep, differences = snapshots.compare(game, kept)
    for difference in differences if kept else ():
        typer.echo(difference)
    if update and to_keep != kept:
        path = snapshots.write(folder, to_keep)
        written = counted(len(to_keep), "snapshot")
        typer.echo(f"{name}: {written} written to {path}")
    elif differences:
        changed = counted(len(differences), "snapshot")
        typer.echo(f"{name}: {changed} changed; if you meant that, add --snapshot-update")
    else:
        typer.echo(f"{name}: {counted(len(kept), 'snapshot')} unchanged")
    return update or not differences
