"""Who is behind a connection, and what an account remembers."""

import asyncio
import hashlib
import logging
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from itertools import count
from weakref import WeakValueDictionary

from backline_engine.protocol import LABEL_LIMIT, Preferences, Refused
from backline_server.accounts.person import Person
from backline_server.accounts.profile import ALLOWED, load_profile, profile_of
from backline_server.clock import Clock
from backline_server.codes import new_secret
from backline_server.store.accounts import Account, AccountStore
from backline_server.store.errors import Conflict, StoreError, refusing_store_errors
from backline_server.user_text import quoted, suggested_name, typed_name

log = logging.getLogger(__name__)

# Stands where a key's fingerprint would; no real one looks like it.
LOCAL_KEY = "local"
LINK_SECONDS = 600
MUTES_KEPT = 200
CHAPTERS_KEPT = 100
_BROWSER = "browser:"


def browser_key(secret: str) -> str:
    """What stands for a browser where a fingerprint would. The secret itself is never kept."""
    return _BROWSER + hashlib.sha256(secret.encode()).hexdigest()[:48]


class Accounts:
    def __init__(self, stored: AccountStore, clock: Clock) -> None:
        self._stored = stored
        self._clock = clock
        self._connected: WeakValueDictionary[str, Person] = WeakValueDictionary()
        self._links: dict[str, tuple[str, Person, float]] = {}
        """For an account's id, its link code and when that ends. A restart ends them all."""
        self._saving = asyncio.Lock()

    async def person(self, user_name: str, fingerprint: str | None) -> Person:
        name, new_id = suggested_name(user_name), secrets.token_hex(12)
        if fingerprint is None:
            return Person(new_id, name, is_guest=True)
        with refusing_store_errors():
            # Reading first lets known players in while the disk is full.
            if not (account := await self._stored.with_key(fingerprint)):
                if fingerprint.startswith(_BROWSER):
                    return self._browsers_guest(name, fingerprint)
                account = await self._stored.create(new_id, fingerprint, _numbered(name))
                log.info("%r has a new account", account.name)
        if account.banned:
            raise Refused("You are banned from this server.")
        person = Person(account.id, account.name, is_guest=False, is_local=fingerprint == LOCAL_KEY)
        _load_account(person, account)
        return self._connected.setdefault(account.id, person)

    def _browsers_guest(self, name: str, key: str) -> Person:
        """The id follows from the key, so any process gives a reload the same seats."""
        guest_id = hashlib.sha256(key.encode()).hexdigest()[:24]
        guest = Person(guest_id, name, is_guest=True, browser_key=key)
        return self._connected.setdefault(guest_id, guest)

    async def rename(self, person: Person, text: str) -> None:
        name = typed_name(text)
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
            if value not in ALLOWED[name]:
                raise Refused(f'The setting "{name}" cannot be "{quoted(str(value))}".')
        person.preferences = preferences
        await self._remember(person)

    async def mute(self, person: Person, other: str, muted: bool) -> None:
        rest = [it for it in person.muted if it != other]
        person.muted = tuple([*rest, other] if muted else rest)[-MUTES_KEPT:]
        await self._remember(person)

    async def learn(self, person: Person, game: str, chapter: str | None) -> None:
        passed = person.learned.get(game, ())
        if chapter is not None and chapter not in passed:
            passed = (*passed, chapter)[-CHAPTERS_KEPT:]
        if passed != person.learned.get(game):
            person.learned[game] = passed
            await self._remember(person)

    def link_code(self, person: Person) -> str:
        if person.is_guest:
            raise Refused("A guest has no account to add a key to. Connect with an SSH key first.")
        code = "-".join(new_secret(4) for _ in range(3))
        self._links[person.id] = (code, person, self._clock.monotonic() + LINK_SECONDS)
        return code

    def owner_of(self, link_code: str) -> Person | None:
        self.forget_old_links()
        wanted = quoted(link_code).upper().replace(" ", "-")
        return next((owner for code, owner, _ in self._links.values() if code == wanted), None)

    def end_link(self, account: str) -> None:
        self._links.pop(account, None)

    def forget_old_links(self) -> None:
        now = self._clock.monotonic()
        self._links = {key: link for key, link in self._links.items() if link[2] > now}

    async def merge(self, person: Person, into: Person) -> None:
        """`person` becomes `into`, in every session that they have open."""
        with refusing_store_errors():
            account = await self._stored.merge(person.id, into.id, person.browser_key)
        log.info("%r added a key, which was %r", account.name, person.name)
        self._connected.pop(person.id, None)
        self.end_link(person.id)
        person.is_guest, person.browser_key, person.aliases = False, "", {}
        _load_account(person, account)
        person.subscribers.notify()

    async def _remember(self, person: Person) -> None:
        """The change holds for this visit even if it cannot be stored."""
        person.subscribers.notify()
        if not person.is_guest:
            async with self._saving:
                with suppress(StoreError):
                    await self._stored.set_profile(person.id, profile_of(person))
                    return
            raise Refused("That holds until you leave, but the database could not save it.")


def _load_account(person: Person, account: Account) -> None:
    person.id, person.name = account.id, account.name
    load_profile(person, account.profile)


def _numbered(name: str) -> Iterator[str]:
    yield name
    for number in map(str, count(2)):
        yield name[: LABEL_LIMIT - len(number)] + number
