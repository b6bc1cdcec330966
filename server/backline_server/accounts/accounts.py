"""Who is behind a connection, and what an account remembers."""

import asyncio
import hashlib
import hmac
import logging
import secrets
import unicodedata
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from weakref import WeakKeyDictionary, WeakValueDictionary

from backline_engine.protocol import LABEL_LIMIT, Preferences, Refused
from backline_server.accounts.person import Person, muted_as
from backline_server.accounts.profile import ALLOWED, MUTES_KEPT, load_profile, profile_of
from backline_server.bus import Bus, Message, Reconnected
from backline_server.coalescing import Coalesced, Start
from backline_server.codes import new_secret
from backline_server.store.accounts import AccountStore, Outline, folded
from backline_server.store.errors import Conflict, StoreError, refusing_store_errors
from backline_server.user_text import quoted, suggested_name, typed_name

log = logging.getLogger(__name__)

# Stands where a key's fingerprint would; no real one looks like it.
LOCAL_KEY = "local"
LINK_SECONDS = 600
CHAPTERS_KEPT = 100
_BROWSER = "browser:"
_GUEST_MARK = "(guest"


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
        self._keys: WeakKeyDictionary[Person, str] = WeakKeyDictionary()
        """The key that each last came with. It leads to their account even after a merge."""
        self._last_read: WeakKeyDictionary[Person, Outline] = WeakKeyDictionary()
        self.compare_soon = Coalesced(start, self._read_again)
        """Catch up with what other processes have changed without this one hearing of it."""
        bus.subscribe(AccountChanged, lambda it: start(self._read_again({it.person, it.account})))
        bus.subscribe(Reconnected, lambda _: self.compare_soon())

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
                account = await self._stored.create(new_id, fingerprint, _numbered(_unmarked(name)))
                log.info("%r has a new account", account.name)
        if account.banned:
            raise Refused("You are banned from this server.")
        person = Person(account.id, account.name, is_guest=False, is_local=fingerprint == LOCAL_KEY)
        self._load(person, account.outline)
        person = self._connected.setdefault(account.id, person)
        self._keys[person] = fingerprint
        return person

    def _browsers_guest(self, name: str, key: str) -> Person:
        """The id follows from the key, so any process gives a reload the same seats."""
        guest_id = hashlib.sha256(key.encode()).hexdigest()[:24]
        guest = Person(guest_id, name, is_guest=True, browser_key=key)
        guest = self._connected.setdefault(guest_id, guest)
        self._keys[guest] = key
        return guest

    async def rename(self, person: Person, text: str) -> None:
        name = typed_name(text)
        if not person.is_guest:
            if name != person.name and name != _unmarked(name):
                raise Refused('An account\'s name cannot have "(guest", which marks guests.')
            with refusing_store_errors():
                try:
                    await self._stored.rename(person.id, name)
                except Conflict:
                    raise Refused(f"Another player is called {name}.") from None
            log.info("%r is now called %r", person.name, name)
            self._saved(person)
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
        self._become(person, account.outline)

    def _become(self, person: Person, account: Outline) -> None:
        if person.id != account.id:
            self._connected.pop(person.id, None)
            self._connected.setdefault(account.id, person)
            person.is_guest, person.browser_key, person.aliases = False, "", {}
        self._load(person, account)
        person.subscribers.notify()

    def _load(self, person: Person, account: Outline) -> None:
        person.id, person.name = account.id, account.name
        load_profile(person, account.profile)
        self._last_read[person] = account

    async def _read_again(self, only: Container[str] | None = None) -> None:
        keys = {it: key for it, key in self._keys.items() if only is None or it.id in only}
        if not keys:
            return
        before = {person: _own_choices(person) for person in keys}
        async with self._saving:
            with suppress(StoreError):
                accounts = await self._stored.outlines([*keys.values()])
                for person, key in keys.items():
                    is_new = key in accounts and accounts[key] != self._last_read.get(person)
                    # What they have chosen meanwhile is newer than what was read.
                    if is_new and before[person] == _own_choices(person):
                        self._become(person, accounts[key])

    async def _remember(self, person: Person) -> None:
        """The change holds for this visit even if it cannot be stored."""
        person.subscribers.notify()
        if not person.is_guest:
            async with self._saving:
                with suppress(StoreError):
                    await self._stored.set_profile(person.id, profile_of(person))
                    self._saved(person)
                    return
            raise Refused("That holds until you leave, but the database could not save it.")

    def _saved(self, person: Person) -> None:
        self._last_read.pop(person, None)
        self._bus.tell_others(AccountChanged(person.id, person.id))


def _link_digest(code: str) -> str:
    """Whoever reads a backup must not find a code that still works."""
    return hashlib.sha256(quoted(code).upper().replace(" ", "-").encode()).hexdigest()


def _own_choices(person: Person) -> object:
    return person.id, person.name, person.preferences, person.muted, dict(person.learned)


def _unmarked(name: str) -> str:
    """An account called "di (guest)" would pass for the guest di."""
    if _GUEST_MARK not in folded(name):
        return name
    return suggested_name(unicodedata.normalize("NFKC", name).partition("(")[0])


def _numbered(name: str) -> Iterator[str]:
    yield name
    for number in map(str, count(2)):
        yield name[: LABEL_LIMIT - len(number)] + number
