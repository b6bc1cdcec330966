"""The games and mods that each person may choose from: the server's own, and then uploads.

The database says which uploads there are. This is only a loaded copy, which `refresh` keeps true.
"""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple, TypeVar

from backline_engine.catalogue import Catalogue, NotOffered, index_named
from backline_engine.game import Game
from backline_engine.loading import load_game
from backline_rules.content.manifest import ModManifest
from backline_rules.content.sources import Source
from backline_rules.diagnostics import ContentError
from backline_server.accounts.person import Person
from backline_server.coalescing import Coalesced
from backline_server.store.errors import StoreError
from backline_server.store.uploads import Upload, UploadKey
from backline_server.tables.messages import OffersChanged
from backline_server.tables.services import Services

log = logging.getLogger(__name__)

Senders = Literal["nobody", "named", "everyone"]
T = TypeVar("T", Game, ModManifest)


@dataclass(frozen=True)
class Offer:
    upload: Upload
    source: Source
    """Under the upload's id."""
    game: Game | None = None
    """The game itself, or the one that the mod is for."""
    mod: ModManifest | None = None
    problem: str = ""
    """Why it cannot be played just now."""


class Choice(NamedTuple):
    game: Game
    mods: Sequence[Source]
    uploads: Sequence[Upload]


class Offers:
    def __init__(self, catalogue: Catalogue, services: Services, senders: Senders) -> None:
        self.senders = senders
        self._catalogue = catalogue
        self._services = services
        self._offers: dict[UploadKey, Offer] = {}
        self._refreshing = asyncio.Lock()
        if services.store.channel:
            refresh_soon = Coalesced(services.unless_closing, self._refresh_quietly)
            services.bus.subscribe(OffersChanged, lambda _: refresh_soon())

    def games(self, person: Person | None) -> tuple[Game, ...]:
        sent = (it.game for it in self._open_to(person) if it.game and not it.mod)
        return (*self._catalogue.games, *sent)

    def mods(self, person: Person | None, game: str) -> list[tuple[ModManifest, Source]]:
        sent = (it for it in self._open_to(person) if it.game and it.game.id == game)
        return self._catalogue.mod_sources(game) + [(it.mod, it.source) for it in sent if it.mod]

    def choose(self, person: Person | None, name: str, mods: Sequence[str]) -> Choice:
        """With no `person`, unlisted uploads can be chosen too. Raises `NotOffered`."""
        games = self.games(person)
        game = games[_index(person, name, games, "game", "here")]
        offered = self.mods(person, game.id)
        manifests, where = [mod for mod, _ in offered], f"for {game.name}"
        places = dict.fromkeys(_index(person, it, manifests, "mod", where) for it in mods)
        sources = [offered[at][1] for at in places]
        sent = list(self._open_to(person))
        uploads = [it.upload for it in sent if it.game is game and not it.mod]
        uploads += [it.upload for source in sources for it in sent if it.source is source]
        return Choice(game, sources, uploads)

    def is_unlisted(self, game: Game) -> bool:
        return any(not it.upload.listed and it.source in game.sources for it in self._open_to(None))

    def offer(self, key: UploadKey) -> Offer | None:
        return self._offers.get(key)

    def game_for_mod(self, account: str, name: str) -> Game:
        """The author's own game of that name, or the server's, or else another's listed one.

        Raises `NotOffered`.
        """
        sent = [(it.upload, it.game) for it in self._open_to(None) if it.game and not it.mod]
        named = [(upload, game) for upload, game in sent if name in (upload.name, upload.id)]
        found = (
            [game for upload, game in named if upload.account == account]
            or [game for game in self._catalogue.games if game.id == name]
            or [game for upload, game in named if upload.listed]
        )
        if len(found) == 1:
            return found[0]
        if found:
            raise NotOffered(f'Several games are called "{name}"; name one, as "{found[0].id}".')
        raise NotOffered(f'It is a mod of "{name}", which is not here. Send that game first.')

    def allows(self, *, is_named: bool) -> bool:
        return self.senders == "everyone" or (self.senders == "named" and is_named)

    async def refresh(self) -> None:
        """Load what has changed. An upload is offered for as long as its author may send."""
        if self.senders == "nobody":
            return
        async with self._refreshing:
            stored = {
                it.key: it
                for it in await self._services.store.uploads.all()
                if self.allows(is_named=it.author_is_named) and not it.author_is_banned
            }
            for key in self._offers.keys() - stored.keys():
                del self._offers[key]
                self._services.bus.publish(OffersChanged())
            # Games come before their mods.
            for upload in sorted(stored.values(), key=lambda it: bool(it.game)):
                old = self._offers.get(upload.key)
                if (new := await self._loaded(upload, old)) and new != old:
                    self._offers[upload.key] = new
                    self._services.bus.publish(OffersChanged())

    async def changed(self) -> None:
        """After a change to the store. `backline admin` loads no uploads, so `refresh` would find
        nothing there to tell the servers of."""
        self._services.bus.tell_others(OffersChanged())
        await self.refresh()

    async def _refresh_quietly(self) -> None:
        with suppress(StoreError):
            await self.refresh()

    async def _loaded(self, upload: Upload, old: Offer | None) -> Offer | None:
        if old and (old.upload.id, old.upload.digest) == (upload.id, upload.digest):
            source = old.source
        elif stored := await self._services.store.uploads.source(upload):
            source, old = replace(stored, name=upload.id), None
        else:
            return None
        try:
            base = self.game_for_mod(upload.account, upload.game) if upload.game else None
        except NotOffered as error:
            return Offer(upload, source, problem=str(error))
        if old and (base is None or base is old.game):
            return replace(old, upload=upload)
        sources = [*base.sources, source] if base else [source]
        try:
            game = await self._services.rules_pool.run(partial(load_game, sources))
        except ContentError as error:
            log.warning("%r is not offered: %s", upload.id, error.summary)
            # The mistake may lie in the host's own files, whose place on the disk is private.
            return Offer(upload, source, base, problem=error.diagnostics[0].message)
        return Offer(upload, source, base or game, game.program.mods[0] if base else None)

    def _open_to(self, person: Person | None) -> Iterator[Offer]:
        for offer in self._offers.values():
            is_open = not person or offer.upload.listed or offer.upload.account == person.id
            if is_open and not offer.problem:
                yield offer


def _index(person: Person | None, name: str, offered: Sequence[T], what: str, where: str) -> int:
    """Authors may leave their own name out, where that means nothing else."""
    try:
        return index_named(name, offered, what, where)
    except NotOffered:
        ids = [it.id.casefold() for it in offered]
        if person and (own := f"{person.name}/{name}".casefold()) in ids:
            return ids.index(own)
        raise
