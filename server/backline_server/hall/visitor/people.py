"""The other players, as one visitor sees them."""

from collections.abc import Callable
from dataclasses import replace

from backline_engine.protocol import CHAT_LIMIT, Refused, Unsubscribe
from backline_engine.protocol.people import Answer, LobbyLine, OnlinePlayer
from backline_server.hall.messages import LobbyChatChanged
from backline_server.hall.visitor.tables import TablesArea
from backline_server.store.accounts import folded
from backline_server.store.errors import refusing_store_errors
from backline_server.user_text import quoted, typed


class People:
    """Implements `backline_engine.protocol.people.People`."""

    def __init__(self, visit: TablesArea) -> None:
        self._visit, self._person = visit, visit.person
        self._services = visit.hall.services
        self._lobby = visit.hall.lobby

    async def arrive(self) -> None:
        self._visit.until_closed(self._services.presence.enter(self._person))
        await self._lobby.load_chat()

    def subscribe(self, changed: Callable[[], object]) -> Unsubscribe:
        return self._visit.until_closed(
            self._lobby.subscribers.add(changed),
            self._person.subscribers.add(changed),
        )

    def online(self) -> list[OnlinePlayer]:
        own, online = self._person.id, self._lobby.online
        return [replace(it, you=True) if person == own else it for person, it in online.items()]

    def chat(self) -> list[LobbyLine]:
        return [line for person, line in self._lobby.chat if not self._person.has_muted(person)]

    def speakers(self) -> list[str]:
        others = {line.speaker for person, line in self._lobby.chat if person != self._person.id}
        return sorted(others, key=str.casefold)

    async def say(self, text: str) -> None:
        if not (text := typed(text, "chat line", CHAT_LIMIT)):
            return
        services, person, address = self._services, self._person, self._visit.address
        services.chat_limit.take(person, address)

        async def say() -> None:
            with refusing_store_errors():
                add = services.store.lobby_chat.add
                await add(person.id, person.name, person.is_guest, address, text)
            await self._lobby.read_chat()
            services.bus.publish(LobbyChatChanged())

        await services.shielded(say())

    async def find(self, name: str) -> tuple[str, bool]:
        person, name = await self._other(name)
        return name, self._person.has_muted(person)

    async def mute(self, name: str, muted: bool) -> str:
        person, name = await self._other(name)
        await self._visit.mute(person, muted)
        return name

    async def invite(self, name: str, code: str) -> str:
        services, sender = self._services, self._person.id_at(code)
        recipient, name = await self._other(name)
        with refusing_store_errors():
            found = await services.store.tables.listing(code)
        if not found or sender not in found[0].seats:
            raise Refused("You can invite people only to a table at which you sit.")
        if found[0].status != "waiting":
            raise Refused(f"Table {code} has no open seat.")
        if recipient in found[0].seats:
            raise Refused(f"{name} has a seat here already.")
        with refusing_store_errors():
            if found[0].rated and not await services.store.accounts.with_id(recipient):
                raise Refused(f"A rated table is for accounts only, so {name} cannot sit at it.")
        if (name, "") in await self.invited(code):
            raise Refused(f"You have invited {name} already.")
        services.invitation_limit.take(self._person, self._visit.address)
        await self._visit.invite(code, sender, recipient, name)
        return name

    async def invited(self, code: str) -> list[tuple[str, Answer]]:
        sender = self._person.id_at(code)
        with refusing_store_errors():
            found = await self._services.store.invitations.involving([sender])
        return [
            (it.recipient_name, it.answer)
            for it, listing in found
            if (it.code, it.sender) == (code, sender) and it.recipient not in listing.seats
            if it.answer != "accepted"
        ]

    async def _other(self, text: str) -> tuple[str, str]:
        """The id and the name of whoever is meant. An account comes before a guest, unless the
        name is given with its mark, as the lobby shows it."""
        text, names = quoted(text), self._lobby.names
        with refusing_store_errors():
            account = await self._services.store.accounts.named(text)
        shown = {person: name for person, name in names.items() if folded(name) == folded(text)}
        if shown and " (guest" in next(iter(shown.values())):
            found = shown
        elif account and not account.banned:
            found = {account.id: account.name}
        else:
            found = {
                person: name
                for person, name in names.items()
                if folded(text) in (folded(name), folded(name.rpartition(" (guest")[0] or name))
            }
        if not found:
            raise Refused(f'No player is called "{text}".')
        found.pop(self._person.id, None)
        if not found:
            raise Refused("That is you.")
        if len(found) > 1:
            raise Refused(f"Say which you mean: {', '.join(sorted(found.values()))}.")
        return found.popitem()
