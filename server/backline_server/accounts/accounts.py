"""Who is behind a connection, and what an account remembers."""

import asyncio
import hashlib
import hmac
import logging
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from weakref import WeakValueDictionary

from backline_engine.protocol import LABEL_LIMIT, Preferences, Refused
from backline_server.accounts.person import Person, muted_as
from backline_server.accounts.profile import ALLOWED, MUTES_KEPT, load_profile, profile_of
from backline_server.bus import Bus, Message
from backline_server.coalescing import Start
from backline_server.codes import new_secret
from backline_server.store.accounts import Account, AccountStore
from backline_server.store.errors import Conflict, StoreError, refusing_store_errors
from backline_server.user_text import quoted, suggested_name, typed_name

log = logging.getLogger(__name__)

# Stands where a key's fingerprint would; no real one looks like it.
LOCAL_KEY = "local"
LINK_SECONDS = 600
CHAPTERS_KEPT = 100
_BROWSER = "browser:"


def browser_key(secret: str) -> str:
    """What stands for a browser where a fingerprint would. The secret itself is never kept."""
    return _BROWSER + hashlib.sha256(secret.encode()).hexdigest()[:48]


@dataclass(frozen=True)
class AccountChanged(Message):
    person: str
    account: str
    """Another than `person`'s own, if a link code has merged the two."""


class Accounts:
    def __init__(self, stored: AccountStore, bus: Bus, start: Start) -> None:
        self.address_secret = secrets.token_bytes(16)
        """Hides addresses in guests' ids. A server gives one that all its processes share."""
        self._stored, self._bus = stored, bus
        self._connected: WeakValueDictionary[str, Person] = WeakValueDictionary()
        self._saving = asyncio.Lock()
        bus.subscribe(AccountChanged, lambda it: start(self._read_again(it.person, it.account)))

    async def person(self, user_name: str, fingerprint: str | None, address: str) -> Person:
        name, new_id = suggested_name(user_name), secrets.token_hex(12)
        if fingerprint is None:
            # Ids stay in journals for good, so the mark is too short to stand for one address.
            mark = hmac.digest(self.address_secret, address.encode(), "sha256").hex()[:5]
            return Person(f"{mark}.{new_id}" if address else new_id, name, is_guest=True)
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
            self._bus.tell_others(AccountChanged(person.id, person.id))
        person.name = name
        person.subscribers.notify()

    async def prefer(self, person: Person, preferences: Preferences) -> None:
        for name, value in asdict(preferences).items():
            if value not in ALLOWED[name]:
                raise Refused(f'The setting "{name}" cannot be "{quoted(str(value))}".')
        person.preferences = preferences
        await self._remember(person)

    async def mute(self, person: Person, other: str, muted: bool) -> None:
        rest = [it for it in person.muted if muted_as(it) != muted_as(other)]
        person.muted = tuple([*rest, other] if muted else rest)[-MUTES_KEPT:]
        await self._remember(person)

    async def learn(self, person: Person, game: str, chapter: str | None) -> None:
        passed = person.learned.get(game, ())
        if chapter is not None and chapter not in passed:
            passed = (*passed, chapter)[-CHAPTERS_KEPT:]
        if passed != person.learned.get(game):
            person.learned[game] = passed
            await self._remember(person)

    async def link_code(self, person: Person) -> str:
        if person.is_guest:
            raise Refused("A guest has no account to add a key to. Connect with an SSH key first.")
        code = "-".join(new_secret(4) for _ in range(3))
        with refusing_store_errors():
            await self._stored.put_link(person.id, _link_digest(code), LINK_SECONDS)
        return code

    async def use_link(self, link_code: str, user: Person) -> Person | None:
        """Whose code it is. It is used up, unless that is `user`."""
        with refusing_store_errors():
            account = await self._stored.use_link(_link_digest(link_code), user.id)
        return Person(account.id, account.name, is_guest=False) if account else None

    async def merge(self, person: Person, into: Person) -> None:
        """`person` becomes `into`, in every session that they have open."""
        with refusing_store_errors():
            account = await self._stored.merge(person.id, into.id, person.browser_key)
        log.info("%r added a key, which was %r", account.name, person.name)
        self._bus.tell_others(AccountChanged(person.id, into.id))
        self._become(person, account)

    def _become(self, person: Person, account: Account) -> None:
        if person.id != account.id:
            self._connected.pop(person.id, None)
            self._connected.setdefault(account.id, person)
            person.is_guest, person.browser_key, person.aliases = False, "", {}
        _load_account(person, account)
        person.subscribers.notify()

    async def _read_again(self, person_id: str, account_id: str) -> None:
        if person := self._connected.get(person_id):
            async with self._saving:
                with suppress(StoreError):
                    if account := await self._stored.with_id(account_id):
                        self._become(person, account)

    async def _remember(self, person: Person) -> None:
        """The change holds for this visit even if it cannot be stored."""
        person.subscribers.notify()
        if not person.is_guest:
            async with self._saving:
                with suppress(StoreError):
                    await self._stored.set_profile(person.id, profile_of(person))
                    self._bus.tell_others(AccountChanged(person.id, person.id))
                    return
            raise Refused("That holds until you leave, but the database could not save it.")


def _link_digest(code: str) -> str:
    """Whoever reads a backup must not find a code that still works."""
    return hashlib.sha256(quoted(code).upper().replace(" ", "-").encode()).hexdigest()


def _load_account(person: Person, account: Account) -> None:
    person.id, person.name = account.id, account.name
    load_profile(person, account.profile)


def _numbered(name: str) -> Iterator[str]:
    yield name
    for number in map(str, count(2)):
        yield name[: LABEL_LIMIT - len(number)] + number
