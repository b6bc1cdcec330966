"""Games and tables, in the words of the lobby."""

import re
import time
from collections.abc import Sequence
from functools import lru_cache

from backline_engine.game import Game
from backline_engine.messages import Standing
from backline_engine.protocol import Snapshot, TableSummary, authors_of, credited
from backline_rules.cards import card
from backline_rules.content.manifest import ModManifest, OptionValue
from backline_rules.diagnostics import listed
from backline_rules.ir.program import Program
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, Prose, muted, paragraphs, section, stacked, strong
from backline_ui.presenting.people import time_left

_GONE = "No longer on offer. The table's rules say what it changes."
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))
RATED = (
    "This table is rated. Giving the game up counts as last place: resigning, letting a bot take"
    " your seat, running out of time three turns in a row, or abandoning it on your move."
)
FORCING = "Force into the deal"
ABOUT_FORCING = (
    "For trying out a card that is dealt in only some games: the first shuffle that holds it puts"
    " it on top. Everyone at the table is told."
)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def ordinal(place: int) -> str:
    return {1: "1st", 2: "2nd", 3: "3rd"}.get(place, f"{place}th")


def duration(seconds: int | None) -> str:
    if seconds is None:
        return "none"
    unit, size = next(((unit, size) for unit, size in _UNITS if seconds % size == 0), _UNITS[-1])
    return counted(int(seconds // size), unit)


def ago(moment: float) -> str:
    passed = time.time() - moment
    for unit, size in _UNITS[:-1]:
        if passed >= size:
            return f"{counted(int(passed // size), unit)} ago"
    return "just now"


def player_counts(game: Game) -> str:
    counts = game.player_counts
    if len(counts) == 1:
        return counted(counts[0], "player")
    if counts[-1] - counts[0] == len(counts) - 1:
        return f"{counts[0]}–{counts[-1]} players"
    return f"{', '.join(map(str, counts))} players"


def option_value(value: OptionValue) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value).replace("_", " ")


def own_answer(snapshot: Snapshot) -> Line:
    """What the viewer has sealed so far."""
    return ln.join((ln.styled(it, snapshot.labels) for it in snapshot.answer), ln.words("; "))


@lru_cache(maxsize=1024)
def explanation(program: Program, tag: str) -> Line:
    """The name of the item with this tag and what it does, if it has anything to say."""
    name, _, item = tag.partition(".")
    kind = program.kinds.get(name)
    if kind is None or kind.is_generated or item not in kind.ids:
        return ()
    found = card(kind, kind.ids.index(item), program)
    # Fields that nobody has labelled for players are mostly the rules' own workings.
    is_for_players = found.text or any(it.label for it in kind.fields.values())
    if not (is_for_players and found.summary):
        return ()
    if found.summary.casefold().startswith(found.name.casefold()):
        return muted(found.summary)
    return ln.words(f"{found.name}: ", found.color or "grey") + muted(found.summary)


def shared_with(authors: Sequence[str]) -> str:
    """What players must know before they sit down. Empty if no player sent the game or a mod."""
    if not authors:
        return ""
    return (
        f"This is a playtest for {listed(authors, 'and')}, who will get the game when it ends: the"
        " names at the table, every move and hidden card, and any notes that players pin. Chat is"
        " never passed on."
    )


def about_notes(authors: Sequence[str]) -> str:
    return f"It goes to {listed(authors, 'and')} alone, with the game, once that has ended."


def about_playtest(authors: Sequence[str]) -> Prose:
    return section("Before you sit down", shared_with(authors))


def about_rated(is_rated: bool) -> Prose:
    return section("★ Rated", RATED * is_rated)


def about_game(game: Game, mods: Sequence[ModManifest]) -> Prose:
    manifest = game.manifest
    length = f", about {counted(manifest.minutes, 'minute')}" if manifest.minutes else ""
    return paragraphs(
        strong(manifest.about),
        ln.words(player_counts(game) + length, "accent"),
        about_playtest(authors_of(game)),
        section("In brief", paragraphs(*_introduction(game.help))),
        section("Mods on offer", ", ".join(map(credited, mods))),
        section("Please note", manifest.notice),
        section("Credits", manifest.credits),
    )


def mod_text(mod: ModManifest) -> str:
    changes = [f"• {change}" for change in mod.summary] or ["It changes nothing yet."]
    return "\n".join(filter(None, [mod.about, *changes]))


def about_mod(mod: ModManifest) -> Prose:
    return section(f"Mod: {credited(mod)}", mod_text(mod))


def mods_in(game: Game) -> Prose:
    """What each of a game's mods changes, and where one overrides another."""
    mods = game.program.mods
    return paragraphs(
        *map(about_mod, mods),
        section("Where they overlap", *(it.message for mod in mods for it in mod.overlaps)),
    )


def about_table(table: TableSummary, offered: Sequence[ModManifest]) -> Prose:
    def player(seat: int) -> Line:
        return strong(f"● {table.labels[seat]}", ln.seat_ink(seat))

    def result(standing: Standing) -> Line:
        place = f"{ordinal(standing.place):4} " * (not table.verdict)
        return ln.words(f"{place}{standing.score:>4}  ") + player(standing.seat)

    moves, when = counted(table.moves, "move"), ago(table.changed)
    progress = {
        "waiting": f"Waiting for players. Last active {when}.",
        "playing": f"Under way, {moves} in. Last active {when}.",
        "finished": f"Finished {when}, after {moves}.",
        "stopped": f"Stopped {when}. Open it to read why.",
    }[table.status]
    if table.verdict:
        progress += f" It ended in {table.verdict}."
    seated = [*map(player, range(len(table.labels))), *[muted("○ open seat")] * table.open_seats]
    seats = [*map(result, table.results)] or seated
    known = {credited(mod): mod for mod in offered}
    mods = (
        known.get(name) or ModManifest("", "", name, "", "", summary=(_GONE,))
        for name in table.mods
    )
    return paragraphs(
        stacked(strong(table.game_name), progress, *_waiting(table)),
        about_playtest(table.authors if table.status == "waiting" else ()),
        stacked(*seats),
        about_rated(table.rated) if table.status == "waiting" else "★ Rated" * table.rated,
        f"Turn clock: {duration(table.clock)}" if table.clock else "",
        f"Forced into the deal: {', '.join(table.forced)}" if table.forced else "",
        "Private: only its code leads here." if table.private else "",
        *map(about_mod, mods),
    )


def _waiting(table: TableSummary) -> list[Line]:
    lines = []
    if table.waiting_for:
        whom = "you" if table.your_move else ", ".join(table.waiting_for)
        left = "" if table.deadline is None else f", with {time_left(table.deadline)[0]} left"
        lines.append(ln.words(f"Waiting for {whom}{left}.", "green" if table.your_move else ""))
    if table.unread:
        lines.append(ln.words(f"{counted(table.unread, 'unread line')} of chat.", "cyan"))
    return lines


def _introduction(help_text: str) -> list[str]:
    """The plain paragraphs with which a game's help begins."""
    text = re.sub(r"<!--.*?-->|\*\*|`", "", help_text, flags=re.DOTALL)
    opening = next((it for it in re.split(r"(?m)^#+ .*$", text) if it.strip()), "")
    blocks = re.split(r"\n\s*\n", opening.strip())
    return [" ".join(block.split()) for block in blocks if block[:1].isalpha()]
