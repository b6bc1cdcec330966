"""A table that still has open seats."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from textual.message import Message

from backline_engine.protocol import (
    CHAT_LIMIT,
    ChatLine,
    Refused,
    Snapshot,
    TableHandle,
    Visitor,
    authors_of,
)
from backline_engine.protocol.people import Answer
from backline_ui.cells.boxes import BORDER_HEIGHT, BORDER_WIDTH, Area, Block, boxed
from backline_ui.cells.fitting import wrap_prose
from backline_ui.cells.row_list import GAP, Row
from backline_ui.presenting import describe
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, Prose, muted, paragraphs, section, stacked, strong
from backline_ui.presenting.people import absence, audience
from backline_ui.presenting.ratings import for_guest, terms_of_seat
from backline_ui.textual.dialogs import Prompt
from backline_ui.textual.lobby.invitations import InviteDialog
from backline_ui.textual.lobby.seat_terms import SeatTerms
from backline_ui.textual.menu_screen import MenuPage, SideText, banner
from backline_ui.textual.table.base import TableChanged
from backline_ui.textual.table.table_menu import rename_prompt

CHAT_LINES_SHOWN = 4


class SatDown(Message):
    """A spectator has taken a seat, and has a new handle on the table."""

    def __init__(self, table: TableHandle) -> None:
        super().__init__()
        self.table = table


class WaitingRoom(MenuPage[bool]):
    """Ends with True when the wait is over, or with None if the viewer leaves first."""

    DEFAULT_CLASSES = "copyable"

    def __init__(self, visitor: Visitor, table: TableHandle) -> None:
        super().__init__("While you wait")
        self._visitor = visitor
        self._invited: Sequence[tuple[str, Answer]] = ()
        self._table = table
        self._snapshot = table.snapshot()
        self.item_colors = self._snapshot.game.screen.item_colors
        self._may_sit = not (self._snapshot.rated and visitor.is_guest)
        self.menu.show(_actions(self._snapshot, may_sit=self._may_sit))

    async def prepare(self) -> None:
        self._unsubscribe = self._table.subscribe(lambda: self.post_message(TableChanged()))
        self._leave_inbox = self._visitor.inbox.subscribe(lambda: self.post_message(TableChanged()))

    def on_unmount(self) -> None:
        self._unsubscribe()
        self._leave_inbox()

    def on_screen_resume(self) -> None:
        # The game may have begun while a dialog was open.
        self.post_message(TableChanged())

    async def on_table_changed(self) -> None:
        if self._table.snapshot().status == "waiting":
            with suppress(Refused):
                self._invited = await self._visitor.people.invited(self._snapshot.code)
        snapshot = self._table.snapshot()
        if not self.is_active:
            return
        if self._snapshot.seat is not None and snapshot.seat is None:
            self.notify(f"You no longer have a seat at table {snapshot.code}.", markup=False)
            self.end(None)
        elif snapshot.status != "waiting":
            if snapshot.preferences.bell:
                self.app.bell()
            self.end(True)
        else:
            self._snapshot = snapshot
            self.menu.show(_actions(snapshot, may_sit=self._may_sit))
            self.draw()

    def top(self, width: int) -> list[Block]:
        snapshot, margin = self._snapshot, [()] * self.is_roomy
        text = [*margin, *wrap_prose(_invitation(snapshot), width - BORDER_WIDTH), *margin]
        return [
            banner(
                width, snapshot.game.name, "waiting for players", strong(f"Table {snapshot.code}")
            ),
            boxed(
                Area(0, 1, width, len(text) + BORDER_HEIGHT), text, ln.words("Invite your friends")
            ),
        ]

    def beside(self) -> SideText:
        hints = [("enter", "confirm"), ("c", "chat"), ("q", "back to the lobby")]
        why_not = "" if self._may_sit else ln.words(for_guest(self._visitor), "yellow")
        return SideText("Seats", paragraphs(why_not, _table(self._snapshot, self._invited)), hints)

    async def press(self, key: str, character: str) -> None:
        await (self.choose("chat") if key == "c" else super().press(key, character))

    async def choose(self, key: str) -> None:
        table, snapshot = self._table, self._snapshot
        match key.split():
            case ["invite"]:
                self.app.push_screen(InviteDialog(self._visitor, table))
            case ["sit"]:
                join = partial(self._visitor.join, snapshot.code)
                if terms := await terms_of_seat(self._visitor, snapshot.code):
                    self.app.push_screen(SeatTerms(terms, join), self._sat_down)
                else:
                    self._sat_down(await join())
            case ["rename"]:
                self.app.push_screen(rename_prompt(table))
            case ["chat"]:
                self.app.push_screen(Prompt("Say", table.say, CHAT_LIMIT))
            case ["first"]:
                order = [None, *range(len(snapshot.seats)), None]
                await table.choose_first(order[order.index(table.snapshot().first) + 1])
            case ["bots"]:
                await table.fill_with_bots()
            case ["remove", seat]:
                await table.remove(int(seat))
            case ["quit"]:
                await table.give_up_seat()
                self.end(None)
            case _:
                self.end(None)

    def _sat_down(self, table: TableHandle | None) -> None:
        if table:
            self.app.post_message(SatDown(table))


def _invitation(snapshot: Snapshot) -> Prose:
    missing = sum(seat.kind == "open" for seat in snapshot.seats)
    text = stacked(
        strong(snapshot.invitation or f"Code {snapshot.code}", "accent"),
        *[muted("or in a browser: ") + strong(snapshot.link, "accent")] * bool(snapshot.link),
        f"The game starts as soon as {describe.counted(missing, 'more seat')}"
        f" {'is' if missing == 1 else 'are'} taken.",
    )
    if not snapshot.ticket:
        return text
    how = "if you drop out, join with it in place of the code"
    if snapshot.link:
        how = "to come back by ssh or in another browser, join with it"
    return stacked(
        text,
        "",
        ln.words("Your ticket is ") + strong(snapshot.ticket) + ln.words(". Keep it to yourself."),
        muted(f"You are a guest: {how}."),
    )


def _table(snapshot: Snapshot, invited: Sequence[tuple[str, Answer]]) -> Prose:
    game, options = snapshot.game, snapshot.game.manifest.options
    said = [line for line in snapshot.feed if isinstance(line, ChatLine)][-CHAT_LINES_SHOWN:]
    watching = [muted(audience(snapshot))] if snapshot.watchers else []
    forced = ", ".join(game.names_of(snapshot.forced))
    return paragraphs(
        stacked(*(_seat(snapshot, number) for number in range(len(snapshot.seats))), *watching),
        section(
            "Invited",
            *(ln.words(name) + muted(f"  {answer or 'no answer yet'}") for name, answer in invited),
        ),
        section("Who gets this game", describe.shared_with(authors_of(game))),
        section("Chat", *(strong(f"<{line.speaker}> ") + ln.words(line.text) for line in said)),
        describe.about_rated(snapshot.rated),
        describe.mods_in(game),
        section(
            "Rules",
            f"Goes first: {_first(snapshot)}",
            *(
                f"{options[name].name}: {describe.option_value(value)}"
                for name, value in snapshot.options.items()
            ),
            f"Turn clock: {describe.duration(snapshot.clock)}",
            f"Hints: {describe.option_value(snapshot.hints)}",
            f"Forced into the deal: {forced}" if forced else "",
        ),
    )


def _seat(snapshot: Snapshot, number: int) -> Line:
    seat = snapshot.seats[number]
    if seat.kind == "open":
        return muted(f"{number + 1} ○ open seat")
    notes = [
        "you" if number == snapshot.seat else seat.player * (seat.player != seat.label),
        "guest" * seat.guest,
        absence(seat),
    ]
    note = f"{seat.player} bot" if seat.kind == "bot" else ", ".join(filter(None, notes))
    label = strong(f"● {seat.label}", ln.seat_ink(number))
    return muted(f"{number + 1} ") + label + muted(f"  {note}")


def _first(snapshot: Snapshot) -> str:
    if snapshot.first is None:
        return "random"
    return snapshot.labels[snapshot.first] or f"seat {snapshot.first + 1}"


def _actions(snapshot: Snapshot, *, may_sit: bool) -> list[Row]:
    chat = Row("chat", "Say something…")
    if snapshot.seat is None:
        return [Row("lobby", "Back to the lobby"), *[Row("sit", "Take a seat")] * may_sit, chat]
    rows = [Row("rename", f"Change your {snapshot.game.manifest.seat_word} name…"), chat]
    if snapshot.ssh_command:
        rows.insert(0, Row("invite", "Invite a player…"))
    if snapshot.is_host:
        rows += [Row("first", "Change who goes first")] * (not snapshot.rated)
        rows += [Row("bots", "Fill with bots and start")]
        rows += [
            Row(f"remove {number}", f"Remove {seat.label}")
            for number, seat in enumerate(snapshot.seats)
            if seat.kind != "open" and number != snapshot.seat
        ]
    back = Row("lobby", "Back to the lobby", muted("seat kept"))
    return [*rows, GAP, back, Row("quit", "Give up your seat")]
