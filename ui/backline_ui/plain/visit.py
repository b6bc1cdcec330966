"""One player's whole visit: the lobby, a table, and back."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing, suppress

from backline_engine.protocol import Refused, TableHandle, TableSummary, Visitor
from backline_ui.plain.at_table import PlainTable
from backline_ui.plain.dialogue import Console, Dialogue, Quit, first_word, menu, numbers_in
from backline_ui.plain.table_questions import open_table
from backline_ui.presenting.describe import shared_with
from backline_ui.presenting.verdict import own_result

PAST_GAMES_LISTED = 20


class PlainVisit:
    """Stays at `table` and ends with its game; or else starts in the lobby."""

    def __init__(self, visitor: Visitor, console: Console, table: TableHandle | None = None):
        self._visitor = visitor
        self._dialogue = Dialogue(console)
        self._table = table
        self._ways_back: dict[str, str] = {}

    @property
    def farewell(self) -> str:
        """How to get back to the seats that this visit leaves behind, to print once it ends."""
        return "\n".join(filter(None, self._ways_back.values()))

    async def run(self) -> None:
        with closing(self._dialogue), suppress(Quit):
            if self._table:
                await self._sit_at(self._table)
                return
            guest = ", as a guest" if self._visitor.is_guest else ""
            await self._dialogue.say(f"Welcome to Backline. You are {self._visitor.name}{guest}.")
            while True:
                try:
                    await self._lobby()
                except Refused as refusal:
                    await self._dialogue.say(str(refusal))

    async def _lobby(self) -> None:
        visitor, tables = self._visitor, await self._visitor.tables()
        running = [each for each in tables if each.status in ("waiting", "playing")]
        own = [each for each in running if each.yours]
        others = [each for each in running if not each.yours]
        free = [each for each in others if each.open_seats]
        due = sum(each.your_move for each in own)
        waiting = f", and it is your move at {due}" if due else ""
        choices: dict[str, Callable[[], Awaitable[TableHandle | None]]] = {
            "Open a new table": lambda: open_table(visitor, self._dialogue),
            f"Your tables: {len(own)}{waiting}": lambda: self._pick(own, visitor.join),
            f"Join a table: {len(free)} with a free seat": lambda: self._pick(free, self._join),
            f"Watch a table: {len(others)}": lambda: self._pick(others, visitor.watch),
            "Enter a table's code, or your ticket": self._by_code,
            "Your past games": self._past_game,
            "Change your name": self._rename,
        }
        answer = await self._dialogue.ask(*menu("Lobby", choices, "quit"))
        match first_word(answer), answer.split()[1:], numbers_in(answer):
            case _, _, [number] if 1 <= number <= len(choices):
                table = await list(choices.values())[number - 1]()
            case "new", [], _:
                table = await open_table(visitor, self._dialogue)
            case "join", [code], _:
                table = await self._join(code)
            case "watch", [code], _:
                table = await visitor.watch(code)
            case "", _, _:
                return
            case _:
                raise Refused("Type a number, or new, join CODE, watch CODE or quit.")
        while table:
            table = await self._sit_at(table, offering_rematch=True)

    async def _sit_at(
        self, table: TableHandle, *, offering_rematch: bool = False
    ) -> TableHandle | None:
        """Returns the table of a rematch, if the player wants one."""
        try:
            await PlainTable(table, self._dialogue).run()
            snapshot = table.snapshot()
            if offering_rematch and snapshot.status == "finished" and snapshot.seat is not None:
                choices = ["Go to the lobby", "Play a rematch"]
                if await self._dialogue.choose("What next?", choices) == 1:
                    return await table.rematch()
            return None
        finally:
            self._remember(table)
            table.close()

    def _remember(self, table: TableHandle) -> None:
        snapshot = table.snapshot()
        code, way_back = snapshot.code, ""
        if snapshot.status in ("waiting", "playing") and snapshot.seat is not None:
            ssh = snapshot.ssh_command.replace(" -t ", " ")
            command = f"{ssh} plain join {snapshot.ticket or code}"
            way_back = f"Your seat at table {code} is kept: {command}"
        self._ways_back[code] = way_back

    async def _pick(
        self, tables: Sequence[TableSummary], enter: Callable[[str], Awaitable[TableHandle | None]]
    ) -> TableHandle | None:
        if not tables:
            raise Refused("There are none just now.")
        chosen = await self._dialogue.choose("Which table?", [_about(each) for each in tables])
        return None if chosen is None else await enter(tables[chosen].code)

    async def _join(self, code: str) -> TableHandle | None:
        if authors := await self._visitor.authors_at(code):
            chosen = await self._dialogue.choose(shared_with(authors), ["Sit down", "Go back"])
            if chosen != 0:
                return None
        return await self._visitor.join(code)

    async def _by_code(self) -> TableHandle | None:
        code = await self._dialogue.ask("Type the code or the ticket, or nothing to go back:")
        return await self._join(code) if code else None

    async def _past_game(self) -> TableHandle | None:
        past = await self._visitor.past_games(0, PAST_GAMES_LISTED)
        return await self._pick(past, self._visitor.join)

    async def _rename(self) -> None:
        if name := await self._dialogue.ask("Type your new name, or nothing to go back:"):
            await self._visitor.rename(name)
            await self._dialogue.say(f"You are now {self._visitor.name}.")


def _about(table: TableSummary) -> str:
    if table.your_move:
        state = "your move"
    elif table.your_place and (table.verdict or own_result(table) == "lost"):
        state = f"you {own_result(table)}"
    elif table.your_place:
        state = f"you took place {table.your_place}"
    elif table.status == "waiting":
        state = f"{table.open_seats} open"
    else:
        state = table.status
    forced = f" (forced into the deal: {', '.join(table.forced)})" if table.forced else ""
    return f"{table.code}, {table.game_name}{forced}, {state}: {', '.join(table.labels)}"
