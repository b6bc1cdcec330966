"""`backline export` and `backline import`."""

from pathlib import Path
from typing import Annotated

import typer

from backline.cli.common import GameArgument, ModsOption, fail, kind_or_fail, load_or_fail
from backline_rules.content.sources import is_game_or_mod
from backline_rules.diagnostics import ContentError, counted, listed
from backline_rules.text import CONTROL_CHARACTERS

FileArgument = Annotated[Path, typer.Argument(metavar="FILE", help="An .xlsx, .csv or .tsv file.")]
KindOption = Annotated[
    str | None, typer.Option("--kind", metavar="KIND", help="Only the items of this kind.")
]


def export(
    game: GameArgument, file: FileArgument, kind: KindOption = None, mods: ModsOption = None
) -> None:
    """Write a game's items to a spreadsheet, with a sheet for each kind."""
    from backline.workshop.sheets.files import is_workbook, write_sheets
    from backline.workshop.sheets.rows import kind_named

    loaded = load_or_fail(game, mods)
    kinds = [it for it in loaded.program.kinds.values() if not it.is_generated]
    if kind:
        kinds = [kind_or_fail(kind, loaded)]
    if not kinds:
        fail(f"{loaded.name} has no items to export.")
    try:
        if len(kinds) > 1 and not is_workbook(file):
            if not (named := kind_named(file.stem, kinds)):
                fail(f"{file} can hold one kind. Use .xlsx, or give --kind: {listed(kinds)}")
            kinds = [named]
        kept = write_sheets(file, kinds)
    except ContentError as error:
        fail(str(error))
    typer.echo(f"Wrote {file}: {', '.join(f'{it} ({len(it.given)})' for it in kinds)}")
    if kept:
        typer.echo(f"The file that was there is now {kept}.")


def import_(
    file: FileArgument,
    into: Annotated[Path, typer.Option(metavar="FOLDER", help="The game or mod to change.")],
    kind: KindOption = None,
    mods: Annotated[
        list[Path] | None,
        typer.Option("--mod", metavar="DIR", help="A mod that lies beneath it. May be repeated."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the changes.")] = False,
) -> None:
    """Write what differs in a spreadsheet into a game's or a mod's TOML."""
    from backline import library
    from backline.workshop.saving import save
    from backline.workshop.sheets.importing import plan_import

    if not is_game_or_mod(into):
        fail(f"{into} is not the folder of a game or mod. To start one: backline new mod --help")
    try:
        base, beneath = library.game_and_mods(into, mods or ())
        if base == into and beneath:
            fail(f"{into} is a game, so no mod lies beneath it")
        game = load_or_fail(str(base), [*beneath[1:], *beneath[:1]])
        plan = plan_import(file, game, kind_or_fail(kind, game) if kind else None)
        if not dry_run:
            save(plan.files)
    except ContentError as error:
        fail(f"{error}\nNothing was written.")
    for line in (*plan.changes, *plan.notes):
        typer.echo(CONTROL_CHARACTERS.sub("?", line))
    if not plan.changes:
        typer.echo(f"No changes: {into} already has all that is in {file}.")
    else:
        done = "Would write" if dry_run else "Wrote"
        typer.echo(f"{done} {counted(len(plan.changes), 'change')} to {listed(plan.files, 'and')}")
