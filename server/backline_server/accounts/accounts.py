"""Who is behind a connection, and what an account remembers."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import count
from typing import get_args, get_type_hints
from weakref import WeakValueDictionary

from backline_engine.protocol import LABEL_LIMIT, Preferences, Refused
from backline_server.accounts import people
from backline_server.accounts.people import Person
from backline_server.store import Account, Conflict, StoreError
from backline_server.tables.services import Services, refusing_store_errors

log = logging.getLogger(__name__)

# Stands where a key's fingerprint would; no real one looks like it.
LOCAL_KEY = "local"
LINK_SECONDS = 600
MUTES_KEPT = 200
_ALLOWED = {
    name: get_args(hint) or (False, True) for name, hint in get_type_hints(Preferences).items()
}


class Accounts:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._stored = services.store.accounts
        self._connected: WeakValueDictionary[str, Person] = WeakValueDictionary()
        self._links: dict[str, tuple[str, Person, float]] = {}
        """For an account's id, its link code and when that ends. A restart ends them all."""
        self._saving = asyncio.Lock()

    async def person(self, suggested_name: str, fingerprint: str | None) -> Person:
        name = people.suggested_name(suggested_name)
        if fingerprint is None:
            return Person(people.new_person_id(), name, is_guest=True)
        with refusing_store_errors():
            # Reading first lets known players in while the disk is full.
            if not (account := await self._stored.with_key(fingerprint)):
                new_id = people.new_person_id()
                account = await self._stored.create(new_id, fingerprint, _numbered(name))
                log.info("%r has a new account", account.name)
        if account.banned:
            raise Refused("You are banned from this server.")
        person = Person(account.id, account.name, is_guest=False, is_local=fingerprint == LOCAL_KEY)
        _take_on(person, account)
        return self._connected.setdefault(account.id, person)

    async def rename(self, person: Person, text: str) -> None:
        if not (name := people.typed(text, "name", LABEL_LIMIT)):
            raise Refused("A name needs at least one character that can be seen.")
        if not person.is_guest:
            with refusing_store_errors():
                try:
                    await self._stored.rename(person.id, name)
                except Conflict:
                    raise Refused(f"Another player is called {name}.") from None
            log.info("%r is now called %r", person.name, name)
        person.name = name
        person.subscribers.notify()

    async def prefer(self, person: Person, preferences: Preferences) -> None:
        for name, value in asdict(preferences).items():
            if value not in _ALLOWED[name]:
                raise Refused(f'The setting "{name}" cannot be "{people.quoted(str(value))}".')
        person.preferences = preferences
        await self._remember(person)

    async def mute(self, person: Person, other: str, muted: bool) -> None:
        rest = [it for it in person.muted if it != other]
        person.muted = tuple([*rest, other] if muted else rest)[-MUTES_KEPT:]
        await self._remember(person)

    def link_code(self, person: Person) -> str:
        if person.is_guest:
            raise Refused("A guest has no account to add a key to. Connect with an SSH key first.")
        code = "-".join(people.new_secret(4) for _ in range(3))
        self._links[person.id] = (code, person, time.monotonic() + LINK_SECONDS)
        return code

    def owner_of(self, link_code: str) -> Person | None:
        self.forget_old_links()
        wanted = people.quoted(link_code).upper().replace(" ", "-")
        return next((owner for code, owner, _ in self._links.values() if code == wanted), None)

    def end_link(self, account: str) -> None:
        self._links.pop(account, None)

    def forget_old_links(self) -> None:
        now = time.monotonic()
        self._links = {key: link for key, link in self._links.items() if link[2] > now}

    async def merge(self, person: Person, into: Person) -> None:
        """`person` becomes `into`, in every session that they have open."""
        with refusing_store_errors():
            account = await self._stored.merge(person.id, into.id)
        log.info("%r added a key, which was %r", account.name, person.name)
        self._connected.pop(person.id, None)
        self.end_link(person.id)
        _take_on(person, account)
        person.subscribers.notify()

    async def _remember(self, person: Person) -> None:
        """The change holds for this visit even if it cannot be stored."""
        person.subscribers.notify()
        if not person.is_guest:
            async with self._saving:
                profile = {"preferences": asdict(person.preferences), "muted": person.muted}
                with suppress(StoreError):
                    await self._stored.set_profile(person.id, profile)
                    return
            raise Refused("That holds until you leave, but the database could not save it.")


def _take_on(person: Person, account: Account) -> None:
    stored = account.profile.get("preferences", {})
    known = {name: value for name, value in stored.items() if value in _ALLOWED.get(name, ())}
    person.id, person.name = account.id, account.name
    person.preferences = replace(Preferences(), **known)
    person.muted = tuple(account.profile.get("muted", ()))


def _numbered(name: str) -> Iterator[str]:
    yield name
    for number in map(str, count(2)):
        yield name[: LABEL_LIMIT - len(number)] + number
