"""`backline print`."""

import warnings
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from backline.cli.common import GameArgument, ModsOption, fail, kind_or_fail, load_or_fail
from backline_rules.diagnostics import ContentError, counted, listed

_PAPERS = {"a4": "a4", "letter": "us-letter"}
_MOST_CARDS = 2_000
_MOST_CHARACTERS_NAMED = 40


def print_(
    game: GameArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE.pdf", help="The file to write.")],
    mods: ModsOption = None,
    changed: Annotated[
        bool, typer.Option("--changed", help="Only what the mods add or change.")
    ] = False,
    kinds: Annotated[
        list[str] | None,
        typer.Option(
            "--kind",
            metavar="KIND",
            help="The items of this kind, without the rules. May be repeated.",
            show_default="the kinds that are dealt or held",
        ),
    ] = None,
    players: Annotated[
        int | None,
        typer.Option(metavar="N", help="Only the copies that so many players need."),
    ] = None,
    paper: Annotated[str, typer.Option(metavar="A4|Letter", help="The size of a page.")] = "A4",
    fonts: Annotated[
        list[str] | None,
        typer.Option(
            "--font",
            metavar="FONT",
            help="A font's file, or the name of an installed one. May be repeated.",
        ),
    ] = None,
) -> None:
    """Make a PDF of a game's cards, to cut out, and of its rules."""
    if not find_spec("typst"):
        fail(
            "Printing needs the package typst, which is installed with Backline only where it comes"
            " ready built.\nTo build it here, install Rust and run: pip install 'typst==0.15.*'"
        )
    from backline.workshop.printing.deck import card_kinds
    from backline.workshop.printing.faces import changed_faces, faces
    from backline.workshop.printing.pdf import make_pdf
    from backline.workshop.printing.rules_text import rules_of
    from backline.workshop.saving import save

    if file.suffix.lower() != ".pdf":
        raise typer.BadParameter("the name must end in .pdf", param_hint="FILE.pdf")
    if paper.lower() not in _PAPERS:
        raise typer.BadParameter("write A4 or Letter", param_hint="--paper")
    loaded = load_or_fail(game, mods)
    program = loaded.program
    if changed and not program.mods:
        fail("--changed needs a mod: give its folder in place of the game, or with --mod")
    if players is not None and players not in loaded.player_counts:
        fail(f"{loaded.name} is for {listed(loaded.player_counts)} players, not {players}")

    written = [it for it in program.kinds.values() if it.ids and not it.is_generated]
    chosen = [kind_or_fail(name, loaded) for name in dict.fromkeys(kinds or ())]
    chosen = chosen or (written if changed else card_kinds(program))
    with warnings.catch_warnings(record=True, action="always") as doubts:
        cards = (changed_faces if changed else faces)(loaded, chosen, players)
    for doubt in doubts[:1]:
        typer.echo(f"warning: {doubt.message}", err=True)
    if (total := sum(card["copies"] for card in cards)) > _MOST_CARDS:
        fail(f"That is {total:,} cards, and a PDF holds at most {_MOST_CARDS:,}. Try --kind.")
    rules = [] if kinds else rules_of(loaded, only_mods=changed)
    if not (cards or rules):
        fail("There is nothing to print: no cards, and no rules.")

    title = " + ".join([loaded.name, *(mod.name for mod in program.mods)])
    content = {"title": title, "paper": _PAPERS[paper.lower()], "cards": cards, "rules": rules}
    try:
        pdf = make_pdf(content, fonts or ())
        save({file: pdf.data})
    except ContentError as error:
        fail(str(error))

    by_kind: Counter[str] = Counter()
    for card in cards:
        by_kind[card["id"].partition(".")[0]] += card["copies"]
    parts = ", ".join(f"{kind} {count}" for kind, count in by_kind.items())
    holds = [f"{counted(total, 'card')} ({parts})"] if cards else []
    if rules:
        holds.append("the list of changes" if changed else "the rules")
    typer.echo(f"Wrote {file}: {listed(holds, 'and')}")
    if cards:
        typer.echo("Print it at actual size, not scaled to fit.")
    if not kinds and (others := [kind for kind in written if kind not in chosen]):
        typer.echo(f"Not printed, unless named with --kind: {listed(others, 'and')}")
    _warn(pdf.too_long, pdf.missing)


def _warn(too_long: list[str], missing: list[str]) -> None:
    for card in too_long:
        typer.echo(f'warning: {card} does not fit on a card; it is under "Long cards"', err=True)
    if missing:
        named = [
            f"{it if it.isprintable() else '?'} (U+{ord(it):04X})"
            for it in missing[:_MOST_CHARACTERS_NAMED]
        ]
        more = [f"{len(missing) - len(named)} more"] * (len(missing) > len(named))
        typer.echo(
            f"warning: no font has {listed(named + more, 'and')}. Each is printed as a box."
            " Install a font that has them, or give its file with --font.",
            err=True,
        )
