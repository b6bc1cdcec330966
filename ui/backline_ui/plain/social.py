"""Other players in plain play: what is told unasked, and what can be typed anywhere."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace

from backline_engine.protocol import Refused, Snapshot, TableHandle, Visitor
from backline_engine.protocol.inbox import InboxItem
from backline_engine.protocol.people import LobbyLine
from backline_ui.plain.dialogue import Dialogue, first_word
from backline_ui.presenting import describe
from backline_ui.presenting.people import inbox_line, whereabouts
from backline_ui.presenting.ratings import terms_of_seat

HELP = {
    "who": "who is online, and where",
    "invite NAME": "invite a player to your waiting table",
    "accept": "accept an invitation; add its table's code if you have several",
    "decline": "decline it",
    "next": "go to the table of the last notice, or the next that waits for your move",
    "sit": "as a spectator, take an open seat",
    "invisible": "hide that you are online, or show it again",
}
COMMANDS = {first_word(usage) for usage in HELP}
CHAT_LINES_ON_ARRIVAL = 5


class GoTo(Exception):
    """The player has asked for another table."""

    def __init__(self, table: TableHandle) -> None:
        self.table = table


class Social:
    def __init__(self, visitor: Visitor, dialogue: Dialogue) -> None:
        self.is_in_lobby = False
        self.table_code = ""
        self._visitor, self._dialogue = visitor, dialogue
        self._announced: set[str] = set()
        self._chat_told: int | None = None
        self._news_from = ""
        """The table of the last notice, if that was news. `next` goes there first, once."""

    async def follow(self) -> None:
        """Tell each piece of news as it comes, until cancelled."""
        changed, visitor = asyncio.Event(), self._visitor

        def people_changed() -> None:
            if self.is_in_lobby:
                changed.set()

        subscriptions = (
            visitor.inbox.subscribe(changed.set),
            visitor.people.subscribe(people_changed),
        )
        try:
            while True:
                await changed.wait()
                changed.clear()
                await self.tell_news()
        finally:
            for unsubscribe in subscriptions:
                unsubscribe()

    async def tell_news(self) -> None:
        inbox = self._visitor.inbox
        items = [it for it in inbox.items() if not it.is_hidden]
        items = [it for it in items if it.kind != "turn" or it.code != self.table_code]
        fresh = [it for it in items if it.key not in self._announced and not it.is_known]
        self._announced = {it.key for it in items}
        for item in fresh:
            if item.kind == "news":
                inbox.dismiss(item)
            if item.kind == "turn" or self._leads_away(item):
                self._news_from = item.code * (item.kind == "news")
        if fresh and self._visitor.preferences.bell:
            self._dialogue.console.bell()
        await self._dialogue.say(*self._new_chat(), *map(self._notice, fresh))

    async def obey(self, text: str, table: Snapshot | None = None) -> Sequence[str]:
        """`text` begins with one of `COMMANDS`. Raises `Refused` or `GoTo`."""
        visitor, word, rest = self._visitor, first_word(text), "".join(text.split(maxsplit=1)[1:])
        match word:
            case "who":
                others = [it for it in visitor.people.online() if not it.you]
                lines = [f"Online, {it.name}: {whereabouts(it)}." for it in others]
                return lines or ["Nobody else is online."]
            case "invite":
                if not rest:
                    raise Refused("Type it as: invite NAME")
                code = table.code if table else await self._waiting_table()
                return [f"You have invited {await visitor.people.invite(rest, code)}."]
            case "accept":
                raise GoTo(await visitor.inbox.accept((await self._invitation(rest)).code))
            case "decline":
                await visitor.inbox.decline((await self._invitation(rest)).code)
                return ["You have declined."]
            case "next":
                code, self._news_from = self._news_from, ""
                if code not in ("", self.table_code):
                    raise GoTo(await visitor.join(code))
                await visitor.inbox.refresh()
                for item in visitor.inbox.items():
                    if item.kind == "turn":
                        raise GoTo(await visitor.join(item.code))
                raise Refused("No other table is waiting for you.")
            case "sit":
                if table is None or table.seat is not None:
                    raise Refused("That is for a spectator, at a table with an open seat.")
                if seated := await self.join(table.code):
                    raise GoTo(seated)
                return []
        now = visitor.preferences
        invisible = {"on": True, "off": False}.get(rest.lower(), not now.invisible)
        await visitor.prefer(replace(now, invisible=invisible))
        return [f"You are {'invisible' if invisible else 'visible'}."]

    async def join(self, code: str) -> TableHandle | None:
        terms = await terms_of_seat(self._visitor, code)
        if terms and await self._dialogue.choose(terms, ["Sit down", "Go back"]) != 0:
            return None
        return await self._visitor.join(code)

    def _leads_away(self, item: InboxItem) -> bool:
        return item.kind == "news" and item.code not in ("", self.table_code)

    def _notice(self, item: InboxItem) -> str:
        type_ = "Type back, then" if self._dialogue.is_in_review else "Type"
        if item.kind == "invitation" and item.table:
            return f"{_announcement(item)} {type_} accept or decline."
        if (item.kind == "turn" and item.table) or self._leads_away(item):
            return f"{_announcement(item)} {type_} next to go there."
        return _announcement(item)

    async def _waiting_table(self) -> str:
        codes = [
            it.code
            for it in await self._visitor.tables()
            if it.yours and it.open_seats and it.status == "waiting"
        ]
        if len(codes) != 1:
            raise Refused("Open a table, or go to one of yours, and invite them from there.")
        return codes[0]

    async def _invitation(self, code: str) -> InboxItem:
        await self._visitor.inbox.refresh()
        items = [it for it in self._visitor.inbox.items() if it.kind == "invitation"]
        match [it for it in items if code.upper() in ("", it.code)]:
            case [item]:
                return item
            case []:
                raise Refused(f"You have no invitation{' to that table' * bool(items)}.")
        raise Refused(f"Add the table's code: {', '.join(it.code for it in items)}.")

    def _new_chat(self) -> list[str]:
        if not self.is_in_lobby:
            return []
        chat: Sequence[LobbyLine] = self._visitor.people.chat()
        told, self._chat_told = (
            self._chat_told,
            max(chat[-1].number if chat else 0, self._chat_told or 0),
        )
        fresh = (
            chat[-CHAT_LINES_ON_ARRIVAL:]
            if told is None
            else [it for it in chat if it.number > told]
        )
        # The fixed opening keeps a player's words from passing for a question, with a script.
        return [f"Lobby chat, {it.speaker}: {it.text}" for it in fresh]


def _announcement(item: InboxItem) -> str:
    line, table = f"Notice: {inbox_line(item)}", item.table
    if table is None:
        return line
    if item.kind == "turn":
        left = "" if table.deadline is None else f", with {spoken_time(table.deadline)} left"
        return f"{line}{left}."
    clock = f", with {describe.duration(table.clock)} a turn" if table.clock else ""
    terms = describe.shared_with(table.authors) or describe.RATED * table.rated
    return " ".join(filter(None, [f"{line}{clock}.", terms]))


def spoken_time(deadline: float) -> str:
    left = max(int(deadline - time.monotonic()), 0)
    size = next((size for size in (86400, 3600, 60) if left >= 2 * size), 1)
    return describe.duration(left - left % size) if left else "no time"
