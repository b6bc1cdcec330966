"""The games, mods and guides that a visitor is offered."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from backline_engine.catalogue import NotOffered
from backline_engine.game import Game
from backline_engine.loading import load_game
from backline_engine.protocol import (
    Refused,
)
from backline_engine.scenarios.lessons import chapters_of
from backline_rules.content.manifest import ModManifest
from backline_rules.diagnostics import ContentError
from backline_server.accounts.person import Person
from backline_server.hall.visitor.base import Visit
from backline_server.store.errors import refusing_store_errors
from backline_server.store.uploads import Upload
from backline_server.user_text import one_line


class GamesArea(Visit):
    @property
    def games(self) -> tuple[Game, ...]:
        return self.hall.offers.games(self.person)

    @property
    def content_problems(self) -> list[str]:
        return [*map(str, self.hall.catalogue.problems.values())] if self.is_local else []

    def mods(self, game: str) -> Sequence[ModManifest]:
        return [mod for mod, _ in self.hall.offers.mods(self.person, game)]

    async def modded(self, game: str, mods: Sequence[str]) -> Game:
        return (await self._chosen(self.person, game, mods))[0]

    async def _chosen(
        self, person: Person | None, game: str, mods: Sequence[str]
    ) -> tuple[Game, Sequence[Upload]]:
        offers = self.hall.offers
        try:
            choice = None
            with suppress(NotOffered):
                choice = offers.choose(person, game, mods)
            # Uploads are loaded after the server has opened, and after another process took them.
            if not choice or (choice.uploads and self.hall.services.store.channel):
                with refusing_store_errors():
                    await offers.refresh()
                choice = offers.choose(person, game, mods)
            if not mods:
                return choice.game, choice.uploads
            # Each new combination is checked and compiled, which is real work.
            self.count_change()
            load = partial(load_game, [*choice.game.sources, *choice.mods])
            return await self.hall.services.rules_pool.run(load), choice.uploads
        except NotOffered as error:
            raise Refused(str(error)) from None
        except ContentError as error:
            cause = one_line(error.diagnostics[0].message)
            raise Refused(f"These mods do not work together: {cause}") from None

    def is_unlisted(self, game: Game) -> bool:
        return self.hall.offers.is_unlisted(game)

    def has_guide(self, game: str) -> bool:
        return self.hall.catalogue.has_guide(game)

    def learned(self, game: str) -> Sequence[str] | None:
        return self.person.learned.get(game)

    async def learn(self, game: str, chapter: str | None = None) -> None:
        await self.hall.accounts.learn(self.person, game, chapter)

    async def guide(self, game: str) -> Game | None:
        def load() -> Game | None:
            if guide := self.hall.catalogue.guide(game):
                with suppress(LookupError):
                    chapters_of(guide)
            return guide

        try:
            return await self.hall.services.rules_pool.run(load)
        except ContentError as error:
            cause = one_line(error.diagnostics[0].message)
            raise Refused(f"The guided game cannot be loaded: {cause}") from None
