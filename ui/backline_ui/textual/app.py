"""One player's whole visit: the lobby, a waiting room, a table, and back."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.screen import Screen

from backline_engine.protocol import (
    Refused,
    Snapshot,
    TableHandle,
    TableRequest,
    Visitor,
    Workbench,
)
from backline_ui.presenting.ratings import COME_BACK
from backline_ui.textual.banner import Banner
from backline_ui.textual.canvas import BannerApp
from backline_ui.textual.dialogs import Note
from backline_ui.textual.lobby.home import LobbyScreen
from backline_ui.textual.lobby.invitations import AnswerDialog
from backline_ui.textual.lobby.waiting_room import SatDown, WaitingRoom
from backline_ui.textual.menu_screen import ASCII, MenuScreen
from backline_ui.textual.table.base import GameScreen, TableChanged, takes_key
from backline_ui.textual.table.inspector import Inspector
from backline_ui.textual.table.live import TableScreen
from backline_ui.textual.table.pass_keyboard import Answer, PassKeyboard
from backline_ui.textual.theme import THEMES


class BacklineApp(BannerApp):
    """Starts at `table`, or else with the game that `wish` names, or else in the lobby."""

    TITLE = "Backline"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    CSS = """
    ToastRack { margin-bottom: 2; }
    Toast { width: 44; max-width: 90%; padding: 0 1; background: $background; }
    Toast.-information { border: round $primary; }
    .ascii Toast.-information { border: ascii $primary; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", priority=True),
        Binding("ctrl+g", "go"),
        Binding("ctrl+x", "hide"),
        Binding("ctrl+r", "reload"),
        Binding("ctrl+s", "save"),
        Binding("ctrl+t", "inspect"),
    ]

    def __init__(
        self,
        visitor: Visitor,
        table: TableHandle | None = None,
        *,
        wish: TableRequest | None = None,
        workbench: Workbench | None = None,
    ) -> None:
        super().__init__()
        self.animation_level = "none"
        self._visitor = visitor
        self._table = table
        self._wish = wish
        self._workbench = workbench
        self._table_screen: TableScreen | None = None
        self._going_to: TableHandle | None = None
        self._banner: Banner | None = None
        self._parting_lines: dict[str, str] = {}
        self._follow_preferences()

    @property
    def farewell(self) -> str:
        """How to get back to what this visit leaves behind, to print once it ends."""
        if self._table:
            self._remember(self._table.snapshot())
        return "\n".join(filter(None, self._parting_lines.values()))

    @property
    def table(self) -> TableHandle | None:
        return self._table

    @property
    def is_typing(self) -> bool:
        """Whether the screen is asking for a line of text."""
        screen = self.screen_stack[-1] if self.screen_stack else None
        if isinstance(screen, GameScreen):
            return screen.typing() is not None
        return isinstance(screen, MenuScreen) and screen.is_typing

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and takes_key(event) and not event.is_forwarded:
            screen = self.screen
            if isinstance(screen, GameScreen):
                # Textual would first copy and search every binding, and set the mouse's shape.
                screen.post_message(event)
                return
        await super().on_event(event)

    def on_mount(self) -> None:
        def changed() -> None:
            if self._visitor.preferences != self._preferences:
                self.call_later(self._follow_preferences)

        self._unsubscribe = self._visitor.subscribe(changed)
        self._banner = Banner(self, self._visitor)
        self.run_worker(self._visit())

    def on_unmount(self) -> None:
        self._unsubscribe()
        if self._banner:
            self._banner.close()

    def on_resize(self) -> None:
        if self._banner:
            self.call_later(self._banner.update)

    async def action_go(self) -> None:
        if not (self._banner and (item := self._banner.destination)):
            if not self._visitor.is_local:
                self.notify("No other table is waiting for you.")
        elif item.kind == "invitation" and item.table:
            if not isinstance(self.screen, AnswerDialog):
                self.push_screen(AnswerDialog(self._visitor, item, item.table), self._go_later)
        else:
            with self._telling_refusals():
                if item.kind == "news":
                    self._visitor.inbox.dismiss(item)
                await self._go_to(await self._visitor.join(item.code))

    async def action_hide(self) -> None:
        for item in self._banner.items[:1] if self._banner else ():
            if item.kind == "invitation":
                with self._telling_refusals():
                    await self._visitor.inbox.decline(item.code)
            else:
                self._visitor.inbox.dismiss(item)

    async def on_sat_down(self, message: SatDown) -> None:
        await self._go_to(message.table)

    async def on_table_changed(self) -> None:
        table, screen = self._table, self._table_screen
        if not table or not screen or screen not in self.screen_stack:
            return
        snapshot = table.snapshot()
        if snapshot.pass_to is None or isinstance(self.screen, PassKeyboard):
            return

        async def answered(answer: Answer | None) -> None:
            if answer == "ready":
                table.take_keyboard()
            elif answer == "leave":
                screen.dismiss()
            elif answer == "undo":
                # The pass_to offers this only when it is possible, and stays up if it is not.
                with suppress(Refused):
                    await table.undo(snapshot.revision)
            self.post_message(TableChanged())

        # Whatever the last player left open may show their secrets.
        await self._uncover(screen)
        self.push_screen(PassKeyboard(snapshot, snapshot.pass_to, paced=table.pace > 0), answered)

    async def action_reload(self) -> None:
        if not (self._workbench and self._table and (screen := self._table_screen)):
            return
        self.clear_notifications()
        try:
            table, outcome = await self._workbench.reload(self._table)
        except Refused as refusal:
            self.push_screen(Note("Not reloaded", str(refusal)))
            return
        self._table_screen = None
        await self._uncover(screen)
        screen.dismiss(table)
        self.notify(outcome, markup=False)

    async def action_inspect(self) -> None:
        if isinstance(self.screen, Inspector):
            self.screen.end(None)
        elif self._workbench and self._table and self._table_screen:
            try:
                self.push_screen(Inspector(await self._workbench.inspect(self._table)))
            except Refused as refusal:
                self.push_screen(Note("Nothing to inspect", str(refusal)))

    async def action_save(self) -> None:
        if self._workbench and self._table and self._table_screen:
            try:
                outcome = await self._workbench.save(self._table)
            except Refused as refusal:
                self.push_screen(Note("Not saved", str(refusal)))
            else:
                self._parting_lines[outcome] = outcome
                self.notify(outcome, markup=False)

    async def _visit(self) -> None:
        wish = self._wish
        await self._visitor.people.arrive()
        while table := self._table or await self._in_lobby(wish):
            self._table, wish, following = table, None, None
            ready: bool | None = table.snapshot().status != "waiting"
            if not ready:
                ready = await self.push_screen_wait(WaitingRoom(self._visitor, table))
            if ready and not self._going_to:
                following = await self._play_at(table)
            self._remember(table.snapshot())
            table.close()
            self._table = self._instead_of(following)
        self.exit()

    async def _in_lobby(self, wish: TableRequest | None) -> TableHandle | None:
        return self._instead_of(await self.push_screen_wait(LobbyScreen(self._visitor, wish)))

    def _instead_of(self, table: TableHandle | None) -> TableHandle | None:
        """Where `_go_to` has asked to go, if it has, or else `table`."""
        going_to, self._going_to = self._going_to, None
        if going_to and table:
            table.close()
        return going_to or table

    async def _go_to(self, table: TableHandle) -> None:
        """From whatever screen is up. Two keys in a row lead to the second table."""
        self._going_to, earlier = table, self._going_to
        if earlier:
            earlier.close()
        # The first screen is Textual's own, and the second is the one that `_visit` waits for.
        for screen in self.screen_stack[1:2]:
            await self._uncover(screen)
            screen.dismiss(None)

    def _go_later(self, table: TableHandle | None) -> None:
        if table:
            self.call_later(self._go_to, table)

    @contextmanager
    def _telling_refusals(self) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self.notify(str(refusal), markup=False)

    async def _play_at(self, table: TableHandle) -> TableHandle | None:
        def changed() -> None:
            if self._visitor.is_local:
                self.post_message(TableChanged())

        unsubscribe = table.subscribe(changed)
        self._table_screen = TableScreen(table, self._visitor)
        leaving = self.push_screen(self._table_screen, wait_for_dismiss=True)
        changed()
        try:
            return await asyncio.shield(leaving)
        finally:
            unsubscribe()
            self._table_screen = None

    async def _uncover(self, screen: Screen[Any]) -> None:
        while self.screen is not screen:
            await self.pop_screen()

    def _follow_preferences(self) -> None:
        self._preferences = self._visitor.preferences
        theme = THEMES[self._preferences.theme]
        self.register_theme(theme)
        self.theme = theme.name
        self.set_class(self._preferences.ascii, ASCII, update=self.is_running)
        for screen in self.screen_stack if self.is_running else ():
            # One that is not yet mounted will be drawn when it is.
            if isinstance(screen, MenuScreen) and screen.is_mounted:
                screen.draw()

    def _remember(self, snapshot: Snapshot) -> None:
        code, way_back = snapshot.code, ""
        if snapshot.status in ("waiting", "playing"):
            if self._visitor.is_local:
                way_back = f"Table {code} is saved. Run `backline play` to carry on."
            elif snapshot.seat is not None and not snapshot.seats[snapshot.seat].resigned:
                command = f"{snapshot.ssh_command} join {snapshot.ticket or code}"
                way_back = f"Your seat at table {code} is kept: {command}"
                if snapshot.rated and snapshot.status == "playing":
                    way_back = f"{COME_BACK}\n{way_back}"
        self._parting_lines[code] = way_back
