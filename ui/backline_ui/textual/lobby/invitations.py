"""Inviting a player by name, and answering an invitation."""

from backline_engine.protocol import TableHandle, TableSummary, Visitor
from backline_engine.protocol.inbox import InboxItem
from backline_ui.cells.fitting import wrap_prose
from backline_ui.cells.row_list import GAP, Row
from backline_ui.presenting import describe
from backline_ui.presenting.lines import Line, muted, paragraphs, stacked, strong
from backline_ui.presenting.people import whereabouts
from backline_ui.textual.dialogs import MenuDialog, Prompt

NAME_LIMIT = 32
"""With room for a guest's mark."""


class InviteDialog(MenuDialog[None]):
    """It stays open, as several may be wanted."""

    def __init__(self, visitor: Visitor, table: TableHandle) -> None:
        super().__init__("Invite", ("enter", "invite"))
        self._people, self._table = visitor.people, table
        self._invited: dict[str, str] = {}

    async def prepare(self) -> None:
        self._unsubscribe = self._table.subscribe(lambda: self.call_later(self._table_changed))
        self._invited = dict(await self._people.invited(self._table.snapshot().code))

    def on_unmount(self) -> None:
        self._unsubscribe()

    def on_screen_resume(self) -> None:
        # The game may have begun while a name was being typed.
        self.call_later(self._table_changed)

    def rows(self) -> list[Row]:
        seats = self._table.snapshot().seats
        seated = {it.player + " (guest)" * it.guest for it in seats if it.kind == "person"}
        online = [it for it in self._people.online() if not it.you and it.name not in seated]
        places = {it.name: whereabouts(it) for it in online}
        rows = [
            Row(f"player {name}", name, self._note(name, places.get(name, "")))
            for name in sorted({*places, *self._invited}, key=str.casefold)
        ]
        about = "A player who is not online finds the invitation when they come."
        return [*rows, Row("name", "By name…", about=about), GAP, Row("done", "Done")]

    async def choose(self, key: str) -> None:
        if key == "done":
            self.end(None)
        elif key == "name":
            self.app.push_screen(Prompt("Invite whom?", self._invite, NAME_LIMIT))
        else:
            await self._invite(key.removeprefix("player "))

    def _note(self, name: str, place: str) -> Line:
        if name in self._invited:
            return strong(self._invited[name] or "invited", "" if self._invited[name] else "green")
        return muted(place)

    async def _invite(self, name: str) -> None:
        self._invited[await self._people.invite(name, self._table.snapshot().code)] = ""

    def _table_changed(self) -> None:
        if self._table.snapshot().status != "waiting":
            self.end(None)


class AnswerDialog(MenuDialog[TableHandle]):
    """Ends with the table, if the invitation is accepted."""

    WIDTH = 64

    def __init__(self, visitor: Visitor, item: InboxItem, table: TableSummary) -> None:
        super().__init__(f"{item.sender} invites you")
        self._inbox, self._item, self._table = visitor.inbox, item, table
        self._above = 0

    def rows(self) -> list[Row]:
        sender = self._item.sender
        about = "You get no more of their chat or invitations."
        return [
            Row("accept", "Accept", about="Your seats at other tables are kept."),
            Row("decline", "Decline", about=f"{sender} is told."),
            Row("mute", f"Decline, and mute {sender}", about=about),
            Row("later", "Not now", about="It stays in your lobby while the table waits."),
        ]

    def body(self, width: int, height: int) -> list[Line]:
        table = self._table
        facts = stacked(
            strong(table.game_name) + muted("".join(f" + {mod}" for mod in table.mods)),
            f"With {', '.join(table.labels)}; {describe.counted(table.open_seats, 'seat')} open.",
            *[f"Turn clock: {describe.duration(table.clock)}"] * bool(table.clock),
            *[f"Forced into the deal: {', '.join(table.forced)}"] * bool(table.forced),
        )
        menu = super().body(width, height)
        terms = describe.shared_with(table.authors) or describe.RATED * table.rated
        text = wrap_prose(paragraphs(terms, facts), width)
        text = [*text[: max(height - len(menu) - 1, 0)], ()]
        self._above = len(text)
        return text + menu

    def menu_line_at(self, x: int, y: int) -> int:
        return super().menu_line_at(x, y) - self._above

    async def choose(self, key: str) -> None:
        if key == "accept":
            self.end(await self._inbox.accept(self._item.code))
            return
        if key == "later":
            self._inbox.dismiss(self._item)
        else:
            await self._inbox.decline(self._item.code, mute=key == "mute")
        self.end(None)
