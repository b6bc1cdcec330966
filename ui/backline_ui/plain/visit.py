"""One player's whole visit: the lobby, a table, and back."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing, suppress

from backline_engine.protocol import Refused, TableHandle, TableSummary, Visitor
from backline_ui.plain import ratings, social
from backline_ui.plain.after_game import AfterGame
from backline_ui.plain.alerts import manage_alerts
from backline_ui.plain.at_table import PlainTable
from backline_ui.plain.coach import PlainReview
from backline_ui.plain.dialogue import Console, Dialogue, Quit, first_word, menu, numbers_in
from backline_ui.plain.social import GoTo, Social, spoken_time
from backline_ui.plain.table_questions import open_table
from backline_ui.presenting.describe import counted
from backline_ui.presenting.ratings import COME_BACK
from backline_ui.presenting.verdict import own_result

PAST_GAMES_LISTED = 20
_TALK = {"say", "who", "mute", "unmute", "invite", "decline", "invisible", "profile", "help"}


class PlainVisit:
    """Stays at `table` and ends with its game; or else starts in the lobby."""

    def __init__(self, visitor: Visitor, console: Console, table: TableHandle | None = None):
        self._visitor = visitor
        self._dialogue = Dialogue(console)
        self._social = Social(visitor, self._dialogue)
        self._table = table
        self._is_menu_fresh = False
        """Whether only talk has come since the lobby's menu, so that it need not be read again."""
        self._ways_back: dict[str, str] = {}

    @property
    def farewell(self) -> str:
        """How to get back to the seats that this visit leaves behind, to print once it ends."""
        return "\n".join(filter(None, self._ways_back.values()))

    async def run(self) -> None:
        await self._visitor.people.arrive()
        following = asyncio.create_task(self._social.follow())
        try:
            await self._visit()
        finally:
            following.cancel()

    async def _visit(self) -> None:
        with closing(self._dialogue), suppress(Quit):
            if table := self._table:
                while table:
                    table = await self._sit_at(table)
                return
            guest = ", as a guest" if self._visitor.is_guest else ""
            await self._dialogue.say(f"Welcome to Backline. You are {self._visitor.name}{guest}.")
            while True:
                try:
                    table = await self._lobby()
                    while table:
                        table = await self._sit_at(table, offering_rematch=True)
                except Refused as refusal:
                    await self._dialogue.say(str(refusal))

    async def _lobby(self) -> TableHandle | None:
        try:
            await self._visitor.inbox.refresh()
        except Refused as refusal:
            # Trying again unasked would repeat this without end while the database is down.
            await self._dialogue.ask(str(refusal), "Press enter to try again, or type quit:")
            return None
        self._social.is_in_lobby = True
        try:
            await self._social.tell_news()
            return await self._lobby_menu()
        except GoTo as going:
            return going.table
        finally:
            self._social.is_in_lobby = False

    async def _lobby_menu(self) -> TableHandle | None:
        visitor, tables = self._visitor, await self._visitor.tables()
        running = [each for each in tables if each.status in ("waiting", "playing")]
        own = [each for each in running if each.yours]
        others = [each for each in running if not each.yours]
        free = [each for each in others if each.open_seats]
        due = sum(each.your_move for each in own)
        waiting = f", and it is your move at {due}" if due else ""
        online = sum(not player.you for player in visitor.people.online())
        choices: dict[str, Callable[[], Awaitable[TableHandle | None]]] = {
            "Open a new table": lambda: open_table(visitor, self._dialogue),
            f"Your tables: {len(own)}{waiting}": lambda: self._pick(own, visitor.join),
            f"Join a table: {len(free)} with a free seat": lambda: self._pick(
                free, self._social.join
            ),
            f"Watch a table: {len(others)}": lambda: self._pick(others, visitor.watch),
            "Enter a table's code, or your ticket": self._by_code,
            "Your past games": self._past_game,
            "Change your name": self._rename,
            f"Players and chat: {online} online": self._players,
            "Ratings and profiles": lambda: ratings.ask(visitor, self._dialogue),
        }
        if visitor.alerts.channels:
            choices["Turn alerts"] = lambda: manage_alerts(visitor, self._dialogue)
        question = menu("Lobby", choices, "quit")
        answer = await self._dialogue.ask(*(question[-1:] if self._is_menu_fresh else question))
        self._is_menu_fresh = first_word(answer) in _TALK
        match first_word(answer), answer.split()[1:], numbers_in(answer):
            case _, _, [number] if 1 <= number <= len(choices):
                return await list(choices.values())[number - 1]()
            case "new", [], _:
                return await open_table(visitor, self._dialogue)
            case "alerts", [], _:
                await manage_alerts(visitor, self._dialogue)
            case "join", [code], _:
                return await self._social.join(code)
            case "watch", [code], _:
                return await visitor.watch(code)
            case "review", [code], _:
                with closing(await self._past_table(code)) as past:
                    return await PlainReview(past, self._dialogue).run()
            case "ratings", [], _:
                await ratings.ask(visitor, self._dialogue)
            case "ratings", words, _:
                name = " ".join(words)
                named = (it.id for it in visitor.games if it.name.casefold() == name.casefold())
                board = await visitor.ratings.leaderboard(next(named, name))
                await self._dialogue.say(*ratings.leaderboard_lines(board))
            case "profile", words, _:
                profile = await visitor.ratings.profile(" ".join(words))
                await self._dialogue.say(*ratings.profile_lines(profile))
            case "say", [_, *_] as words, _:
                await visitor.people.say(" ".join(words))
            case "mute" | "unmute" as word, [_, *_] as words, _:
                name = await visitor.people.mute(" ".join(words), word == "mute")
                await self._dialogue.say(f"{name} is {word}d.")
            case word, _, _ if word in social.COMMANDS:
                await self._dialogue.say(*await self._social.obey(answer))
            case "help", _, _:
                await self._dialogue.say(*_help())
            case "", _, _:
                pass
            case _:
                raise Refused("Type a number, or new, join CODE, watch CODE, help or quit.")
        return None

    async def _players(self) -> None:
        await self._dialogue.say(*await self._social.obey("who"), *_help())

    async def _sit_at(
        self, table: TableHandle, *, offering_rematch: bool = False
    ) -> TableHandle | None:
        """Returns the table that the player goes on to, if any."""
        self._social.table_code = table.snapshot().code
        try:
            await PlainTable(table, self._dialogue, self._social).run()
            if offering_rematch and table.snapshot().status == "finished":
                return await AfterGame(table, self._dialogue, self._social).run()
            return None
        except GoTo as going:
            return going.table
        finally:
            self._social.table_code = ""
            self._remember(table)
            table.close()

    def _remember(self, table: TableHandle) -> None:
        snapshot = table.snapshot()
        code, way_back = snapshot.code, ""
        if snapshot.status in ("waiting", "playing") and snapshot.seat is not None:
            ssh = snapshot.ssh_command.replace(" -t ", " ")
            command = f"{ssh} plain join {snapshot.ticket or code}"
            way_back = f"Your seat at table {code} is kept: {command}"
            if (
                snapshot.rated
                and snapshot.status == "playing"
                and not snapshot.seats[snapshot.seat].resigned
            ):
                way_back = f"{COME_BACK}\n{way_back}"
        self._ways_back[code] = way_back

    async def _pick(
        self, tables: Sequence[TableSummary], enter: Callable[[str], Awaitable[TableHandle | None]]
    ) -> TableHandle | None:
        if not tables:
            raise Refused("There are none just now.")
        chosen = await self._dialogue.choose("Which table?", [_about(each) for each in tables])
        return None if chosen is None else await enter(tables[chosen].code)

    async def _past_table(self, code: str) -> TableHandle:
        """In the visitor's own seat, if they had one. Joining a running game would take a seat."""
        with closing(await self._visitor.watch(code)) as table:
            if table.snapshot().status != "finished":
                raise Refused("A game can be reviewed once it is finished.")
        return await self._visitor.join(code)

    async def _by_code(self) -> TableHandle | None:
        code = await self._dialogue.ask("Type the code or the ticket, or nothing to go back:")
        return await self._social.join(code) if code else None

    async def _past_game(self) -> TableHandle | None:
        past = await self._visitor.past_games(0, PAST_GAMES_LISTED)
        return await self._pick(past, self._visitor.join)

    async def _rename(self) -> None:
        if name := await self._dialogue.ask("Type your new name, or nothing to go back:"):
            await self._visitor.rename(name)
            await self._dialogue.say(f"You are now {self._visitor.name}.")


def _help() -> list[str]:
    uses = {
        "say TEXT": "talk in the lobby",
        "mute NAME": "hide somebody's chat and invitations",
        **{usage: purpose for usage, purpose in social.HELP.items() if usage != "sit"},
        "new, join CODE, watch CODE": "go to a table",
        "review CODE": "go over a finished game with the coach",
        "ratings GAME, profile NAME": "read a leaderboard, or a player's results",
        "alerts": "hear of your move while you are not connected",
        "An empty line": "the menu again",
    }
    return ["In the lobby you can type:", *(f"{it}: {purpose}." for it, purpose in uses.items())]


def _about(table: TableSummary) -> str:
    if table.your_move:
        state = "your move"
    elif table.waiting_for:
        state = f"waiting for {' and '.join(table.waiting_for)}"
    elif table.your_place and (table.verdict or own_result(table) == "lost"):
        state = f"you {own_result(table)}"
    elif table.your_place:
        state = f"you took place {table.your_place}"
    elif table.status == "waiting":
        state = f"{table.open_seats} open"
    else:
        state = table.status
    if table.deadline is not None:
        state += f", {spoken_time(table.deadline)} left"
    if table.unread:
        state += f", {counted(table.unread, 'unread line')} of chat"
    forced = f" (forced into the deal: {', '.join(table.forced)})" if table.forced else ""
    rated = ", rated" * table.rated
    return f"{table.code}, {table.game_name}{forced}{rated}, {state}: {', '.join(table.labels)}"
