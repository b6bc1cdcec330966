"""The lobby's first screen: your tables, the games, and the tables to join or watch."""

from collections.abc import Sequence
from functools import partial

from textual import work
from textual.timer import Timer
from textual.worker import Worker

from backline_engine.game import Game
from backline_engine.protocol import (
    TableHandle,
    TableRequest,
    TableSummary,
    Visitor,
    credited,
)
from backline_engine.protocol.inbox import InboxItem
from backline_engine.protocol.people import LobbyLine
from backline_ui.cells.boxes import Area, Block
from backline_ui.cells.row_list import GAP, Row, heading
from backline_ui.presenting import describe
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, muted, paragraphs, stacked, strong
from backline_ui.presenting.people import time_left
from backline_ui.presenting.ratings import terms_of_seat
from backline_ui.textual.dialogs import Note, Prompt
from backline_ui.textual.lobby.chat_page import ChatPage, chat_box
from backline_ui.textual.lobby.invitations import AnswerDialog
from backline_ui.textual.lobby.masthead import masthead
from backline_ui.textual.lobby.past_games import PastGames, table_row
from backline_ui.textual.lobby.players import Invitee, PlayersPage
from backline_ui.textual.lobby.ratings import RatingsPage
from backline_ui.textual.lobby.seat_terms import SeatTerms
from backline_ui.textual.lobby.starting import start_game, start_game_with
from backline_ui.textual.menu_screen import SideText
from backline_ui.textual.preferences import AccountDialog, SettingsDialog

CODE_LIMIT = 24
# On a busy server the tables change all the time, so changes are gathered up.
REFRESH_SECONDS = 0.5
CHAT_HEIGHTS = (7, 10)
NAMES_SHOWN = 3
# The games fill a small screen, so a few open tables go above them. Many would hide the games.
OPEN_TABLES_ABOVE = 5

_PLAYERS = Row(
    "players",
    "Players and chat…",
    about="See who is online, and where. Talk to them, or invite them to a game.",
)
_RATINGS = Row(
    "ratings",
    "Ratings and profiles…",
    about="Each game's leaderboard, with the bots' marks on it. Your results, best scores and"
    " head-to-head, and other players'.",
)
_CODE = Row(
    "code",
    "Join by code…",
    about="Each table has a code at the top of its screen. A private table can be reached only"
    " by it.\n\nIf you sat down as a guest, give your ticket instead, to get your seat back.",
)
_PAST = Row(
    "past",
    "Your past games…",
    about="Your results, latest first. Open a game to see where the points came from, or to step"
    " through it move by move.",
)
_SETTINGS = Row(
    "settings",
    "Settings…",
    about="A light, dark or colourless screen; plain ASCII; the bell; animations; how fast"
    " bots move; and, on a server, turn alerts.",
)
_ACCOUNT = Row(
    "account", "Your name and keys…", about="Change your name, or add another SSH key or a browser."
)
_GUEST = Row(
    "account",
    "Your name…",
    about="You came without an SSH key, so you are a guest: the server forgets you when you go,"
    " and a ticket gets you back to a seat.\n\nWith a key it remembers your name, tables, results"
    " and settings. To make one, run ssh-keygen and connect again.",
)
_BROWSERS_GUEST = Row(
    "account",
    "Your name and account…",
    about="You are a guest. This browser keeps your name, seats and settings.\n\nIf you also play"
    " here over SSH, a link code joins this browser to that account.",
)
_LEAVE = Row("leave", "Leave", about="Every move is saved, and your seats are kept.")


class LobbyScreen(ChatPage[TableHandle]):
    """Ends with the table that the visitor goes to, or with None when they leave.

    A `wish` opens its game at once: its form, if the wish says more than which game.
    """

    def __init__(self, visitor: Visitor, wish: TableRequest | None = None) -> None:
        super().__init__("Lobby", visitor)
        self._wish = wish
        self._games: dict[str, Game] = {}
        self._tables: dict[str, TableSummary] = {}
        self._invitations: dict[str, InboxItem] = {}
        self._chat_area: Area | None = None
        self._refresh_due = False
        self._tick: Timer | None = None
        self._starting: Worker[None] | None = None

    async def prepare(self) -> None:
        await super().prepare()
        self._unsubscribe = self.visitor.subscribe(self._hall_changed)
        self._leave_inbox = self.visitor.inbox.subscribe(
            lambda: self.call_later(self._follow_inbox)
        )
        await self._catch_up()
        if self._wish and (game := self._games.get(f"game {self._wish.game}")):
            self._starting = self._start(
                game, None if self._wish == TableRequest(game.id) else self._wish
            )

    def on_unmount(self) -> None:
        self._unsubscribe()
        self._leave_inbox()

    def shown(self) -> tuple[str, tuple[LobbyLine, ...]]:
        return _others(self.visitor), tuple(self.visitor.people.chat()[-CHAT_HEIGHTS[1] :])

    def draw_people(self) -> None:
        if self._chat_area and any(shown := self.shown()):
            self._canvas.show_again(chat_box(self._chat_area, *shown))
        else:
            self.draw()

    def side(self, area: Area, beside: SideText) -> list[Block]:
        shown, height, self._chat_area = self.shown(), CHAT_HEIGHTS[self.is_roomy], None
        if not (any(shown) or self.draft) or area.height < 2 * height:
            return super().side(area, beside)
        above = area._replace(height=area.height - height)
        self._chat_area = area._replace(y=area.y + above.height, height=height)
        return [*super().side(above, beside), chat_box(self._chat_area, *shown)]

    def foot(self, hints: Sequence[tuple[str, str]], width: int) -> Line:
        social = [] if self.visitor.is_local else [("c", "chat"), ("p", "players")]
        return super().foot([*hints[:-1], *social, *hints[-1:]], width)

    def top(self, width: int) -> list[Block]:
        return [masthead(self.visitor, width, roomy=self.is_roomy)]

    def beside(self) -> SideText:
        visitor, row, leave = self.visitor, self.menu.row, ("q", "leave")
        if game := self._games.get(row.key):
            about = describe.about_game(game, visitor.mods(game.id))
            ratings = [("r", "ratings")] * (not visitor.is_local)
            return SideText(credited(game), about, [("enter", "play"), *ratings, leave])
        if (item := self._invitations.get(row.key)) and item.table:
            about = describe.about_table(item.table, visitor.mods(item.table.game))
            return SideText(f"{item.sender} invites you", about, [("enter", "answer"), leave])
        if table := self._tables.get(row.key):
            hints = [("enter", "go to the table" if table.yours else "watch")]
            if table.open_seats and not table.yours:
                hints = [("enter", "take a seat"), ("w", "watch")]
            about = describe.about_table(table, visitor.mods(table.game))
            return SideText(f"Table {table.code}", about, [*hints, leave])
        title = ln.text(row.line).rstrip("…")
        return SideText(title, stacked(row.about), [("enter", "confirm"), leave])

    async def command(self, key: str, character: str) -> None:
        # The lobby is on top for a moment between the steps of starting a game. And escape backs
        # out of every other screen: one too many must not end the visit.
        if key == "escape" or (self._starting and not self._starting.is_finished):
            return
        if key == "w" and self.menu.cursor in self._tables:
            self._arrive(await self.visitor.watch(self.menu.cursor))
        elif key == "r" and not self.visitor.is_local:
            game = self._games.get(self.menu.cursor)
            self.app.push_screen(RatingsPage(self.visitor, game.id if game else ""))
        elif key == "p" and not self.visitor.is_local:
            await self.choose("players")
        else:
            await super().command({"right": "pagedown", "left": "pageup"}.get(key, key), character)

    async def choose(self, key: str) -> None:
        visitor, push = self.visitor, self.app.push_screen
        if game := self._games.get(key):
            self._starting = self._start(game)
        elif table := self._tables.get(key):
            enter = self._join if table.yours or table.open_seats else visitor.watch
            self._arrive(await enter(table.code))
        elif (item := self._invitations.get(key)) and item.table:
            push(AnswerDialog(visitor, item, item.table), self._arrive)
        elif key == "players":
            push(PlayersPage(visitor), self._back_from_players)
        elif key == "code":
            prompt = Prompt("Table code or ticket", self._join, CODE_LIMIT)
            push(prompt, self._arrive)
        elif key == "ratings":
            push(RatingsPage(visitor))
        elif key == "past":
            push(PastGames(visitor), self._arrive)
        elif key == "settings":
            push(SettingsDialog(visitor.preferences, visitor.prefer, visitor))
        elif key == "account":
            push(AccountDialog(visitor))
        elif key == "problems":
            push(Note("Mistakes in your files", paragraphs(*visitor.content_problems)))
        elif key == "leave":
            self.end(None)

    async def _join(self, code: str) -> TableHandle | None:
        if not (terms := await terms_of_seat(self.visitor, code)):
            return await self.visitor.join(code)
        question = SeatTerms(terms, partial(self.visitor.join, code))
        # The prompt for a code has to close first.
        self.call_later(self.app.push_screen, question, self._arrive)
        return None

    def _back_from_players(self, outcome: TableHandle | Invitee | None) -> None:
        if isinstance(outcome, Invitee):
            self._starting = self._start_with(outcome.name)
        else:
            self._arrive(outcome)

    def _follow_inbox(self) -> None:
        items = self.visitor.inbox.items()
        invitations = {f"invitation {it.code}": it for it in items if it.kind == "invitation"}
        if invitations != self._invitations:
            self._invitations = invitations
            self._redraw()

    def _list(self) -> None:
        """Wakes next when a clock in the list reads differently."""
        rows = self._rows()
        if not self.menu.cursor:
            # A newcomer's first enter should not sit them down with strangers.
            theirs = {"", *(code for code, it in self._tables.items() if not it.yours)}
            self.menu.cursor = next(row.key for row in rows if row.key not in theirs)
        self.menu.show(rows)
        if self._tick:
            self._tick.stop()
        clocks = (time_left(it.deadline)[1] for it in self._tables.values() if it.deadline)
        if wait := min(filter(None, clocks), default=None):
            self._tick = self.set_timer(wait, self._redraw)

    def _redraw(self) -> None:
        self._list()
        self.draw()

    def _hall_changed(self) -> None:
        if not self._refresh_due:
            self._refresh_due = True
            self.call_later(self.set_timer, REFRESH_SECONDS, self._catch_up)

    async def _catch_up(self) -> None:
        async def read() -> None:
            try:
                self._tables = {table.code: table for table in await self.visitor.tables()}
            finally:
                self._list()

        self._refresh_due = False
        self._games = {f"game {game.id}": game for game in self.visitor.games}
        await self.attempt(read())

    def _rows(self) -> list[Row]:
        visitor, tables = self.visitor, self._tables.values()
        running = [table for table in tables if table.status in ("waiting", "playing")]
        own = sorted((it for it in running if it.yours), key=lambda table: not table.your_move)
        others = [table for table in running if not table.yours]
        games = [
            Row(key, credited(game), muted(describe.player_counts(game)))
            for key, game in self._games.items()
        ]
        open_tables = [table_row(table) for table in others if table.open_seats]
        choices = [("Play", games), ("Join", open_tables)]
        sections = {
            "Invitations": [
                Row(key, it.table.game_name, strong(f"from {it.sender}", "accent"))
                for key, it in self._invitations.items()
                if it.table
            ],
            "Your tables": [*map(table_row, own)],
            **dict(reversed(choices) if len(open_tables) <= OPEN_TABLES_ABOVE else choices),
            "Watch": [table_row(table) for table in others if not table.open_seats],
        }
        rows: list[Row] = []
        if problems := visitor.content_problems:
            label = strong("Mistakes in your files…", "red")
            rows += [Row("problems", label, about="\n\n".join(problems)), GAP]
        for title, section in sections.items():
            if section:
                rows += [heading(title), *section, GAP]
        rows += [_PLAYERS, _CODE, _RATINGS] * (not visitor.is_local)
        rows += [_PAST] * (len(running) < len(tables))
        guest = _BROWSERS_GUEST if visitor.can_link else _GUEST
        account = [] if visitor.is_local else [guest if visitor.is_guest else _ACCOUNT]
        return [*rows, _SETTINGS, *account, _LEAVE]

    @work
    async def _start(self, game: Game, wish: TableRequest | None = None) -> None:
        has_played = any(it.yours and it.game == game.id for it in self._tables.values())
        self._arrive(await start_game(self, game, wish, has_played=has_played))

    @work
    async def _start_with(self, name: str) -> None:
        self._arrive(await start_game_with(self, name))

    def _arrive(self, table: TableHandle | None) -> None:
        if table:
            self.end(table)


def _others(visitor: Visitor) -> str:
    names = [player.name for player in visitor.people.online() if not player.you]
    return ", ".join(names) if len(names) <= NAMES_SHOWN else f"{len(names)} others"
