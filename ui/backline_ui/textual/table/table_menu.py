"""What a player can do at a table besides making moves."""

from typing import Any

from textual.app import App

from backline_engine.protocol import (
    LABEL_LIMIT,
    NOTE_LIMIT,
    Snapshot,
    TableHandle,
    Visitor,
    authors_of,
)
from backline_ui.cells.row_list import GAP, Row
from backline_ui.presenting import describe
from backline_ui.presenting.lines import muted, strong
from backline_ui.presenting.people import absence, may_nudge
from backline_ui.presenting.ratings import COME_BACK
from backline_ui.textual.dialogs import MenuDialog, Pick, Prompt
from backline_ui.textual.preferences import SettingsDialog

_SURE = [
    Row("no", "No, play on"),
    Row("yes", "Yes, resign", about="You are placed last. This cannot be taken back."),
]
_SURE_IF_RATED = [
    _SURE[0],
    Row("yes", "Yes, resign", about="You are rated as last. This cannot be taken back."),
]


def rename_prompt(table: TableHandle) -> Prompt[None]:
    snapshot = table.snapshot()
    label = "" if snapshot.seat is None else snapshot.labels[snapshot.seat]
    return Prompt(f"Your {snapshot.game.manifest.seat_word} name", table.rename, LABEL_LIMIT, label)


def note_prompt(table: TableHandle, app: App[Any]) -> Prompt[None]:
    """The note is about the position as it is now, however far play goes while it is typed."""
    snapshot = table.snapshot()

    async def pin(text: str) -> None:
        await table.pin_note(text, snapshot.moves)
        app.notify("Your note is pinned.", markup=False)

    about = describe.about_notes(authors_of(snapshot.game))
    return Prompt("Pin a note to this move", pin, NOTE_LIMIT, about=about)


class TableMenu(MenuDialog[bool]):
    """Ends with True if the viewer is leaving the table."""

    def __init__(self, table: TableHandle, visitor: Visitor | None) -> None:
        super().__init__(f"Table {table.snapshot().code}")
        self._table, self._visitor = table, visitor

    def rows(self) -> list[Row]:
        snapshot = self._table.snapshot()
        groups = [_about_you(snapshot), _about_others(snapshot), _tools(snapshot), _exits(snapshot)]
        return [row for group in groups if group for row in (GAP, *group)][1:]

    async def choose(self, key: str) -> None:
        table, snapshot = self._table, self._table.snapshot()
        match key.split(" ", 1):
            case ["rename"]:
                self.app.push_screen(rename_prompt(table))
            case ["note"]:
                self.end(False)
                self.app.call_later(self.app.push_screen, note_prompt(table, self.app))
            case ["settings"]:
                self.app.push_screen(
                    SettingsDialog(snapshot.preferences, table.prefer, self._visitor)
                )
            case ["mute", speaker]:
                await table.mute(speaker, not snapshot.speakers.get(speaker))
            case ["replace", seat]:
                await table.stand_in(int(seat))
                self.end(False)
            case ["hand", seat]:
                await table.stand_in(int(seat))
                self.end(True)
            case ["nudge"]:
                nudged = ", ".join(await table.nudge())
                self.app.notify(f"You have nudged {nudged}.", markup=False)
                self.end(False)
            case ["return"]:
                await table.come_back()
                self.end(False)
            case ["resign"]:
                sure = _SURE_IF_RATED if snapshot.rated else _SURE
                self.app.push_screen(Pick("Resign?", sure), self._resign)
            case ["reload" | "inspect" | "save" as tool]:
                self.end(False)
                self.app.call_later(self.app.run_action, tool)
            case _:
                self.end(key == "leave")

    async def _resign(self, answer: str | None) -> None:
        if answer == "yes":
            await self.attempt(self._table.resign())
            if not self.refusal:
                self.call_later(self.end, False)


def _about_you(snapshot: Snapshot) -> list[Row]:
    rows = [Row("close", "Back to the table")]
    if snapshot.takes_notes:
        about = describe.about_notes(authors_of(snapshot.game))
        rows.append(Row("note", "Pin a note to this move…", muted("!"), about))
    if snapshot.seat is not None and snapshot.status == "playing":
        label = f"Change your {snapshot.game.manifest.seat_word} name…"
        rows.append(Row("rename", label, muted(snapshot.labels[snapshot.seat])))
    return [*rows, Row("settings", "Settings…", about="Colours, ASCII, the bell and bots' pace.")]


def _about_others(snapshot: Snapshot) -> list[Row]:
    rows = [
        Row(
            f"mute {name}",
            f"{'Unmute' if is_muted else 'Mute'} {name}",
            strong("muted" * is_muted),
            "Hides their chat and invitations from you, everywhere. They are not told.",
        )
        for name, is_muted in snapshot.speakers.items()
    ]
    if may_nudge(snapshot):
        rows.append(Row("nudge", "Nudge whoever must move", muted("n"), "It reaches any screen."))
    may_replace = snapshot.is_host and not (snapshot.workbench or snapshot.rated)
    if may_replace and snapshot.status == "playing":
        rows += [
            Row(
                f"replace {number}",
                f"Have a bot play for {seat.label}",
                muted(absence(seat)),
                "Until they come back and take over.",
            )
            for number, seat in enumerate(snapshot.seats)
            if seat.kind == "person" and number != snapshot.seat
            if not (seat.stand_in or seat.resigned)
        ]
    return rows


def _tools(snapshot: Snapshot) -> list[Row]:
    if not snapshot.workbench:
        return []
    about = "Read the game's files again, and replay the moves so far under them."
    reload = Row("reload", "Reload the files", muted("ctrl+r"), about)
    about = "See every value, secrets too, and each line that the last move ran."
    inspect = Row("inspect", "Inspect", muted("ctrl+t"), about)
    if snapshot.status == "finished":
        about = "Write a file for `backline replay`."
        return [reload, inspect, Row("save", "Save the record", muted("ctrl+s"), about)]
    about = "Write this position as a scenario, to test it or to play on from it."
    return [reload, inspect, Row("save", "Save as a scenario", muted("ctrl+s"), about)]


def _exits(snapshot: Snapshot) -> list[Row]:
    own = None if snapshot.seat is None else snapshot.seats[snapshot.seat]
    if own is None or own.resigned or snapshot.status != "playing":
        return [Row("leave", "Leave the table")]
    waits = "The turn clock goes on running." if snapshot.clock else "The game waits for you."
    if snapshot.rated:
        about = f"{waits} {COME_BACK}"
        resign = Row("resign", "Resign…", about="Give up this game, and be rated as last.")
        return [Row("leave", "Leave, and keep your seat", about=about), resign]
    ticket = f" Your ticket back is {snapshot.ticket}." if snapshot.ticket else ""
    rows = [Row("leave", "Leave, and keep your seat", about=waits * (not own.stand_in) + ticket)]
    if own.stand_in:
        rows.append(Row("return", "Take over from the bot"))
    elif not snapshot.workbench:
        about = f"It plays until you come back.{ticket}"
        rows.append(Row(f"hand {snapshot.seat}", "Leave, and let a bot play for you", about=about))
    return [*rows, Row("resign", "Resign…", about="Give up this game.")]
