"""A visitor's name, settings and keys."""

from functools import partial

from backline_engine.protocol import (
    Preferences,
    Refused,
)
from backline_server.accounts.person import Person
from backline_server.hall.visitor.base import Visit
from backline_server.store.errors import refusing_store_errors
from backline_server.tables import seat_rules


class AccountArea(Visit):
    @property
    def name(self) -> str:
        return self.person.name

    @property
    def preferences(self) -> Preferences:
        return self.person.preferences

    async def prefer(self, preferences: Preferences) -> None:
        self.count_change()
        await self.hall.accounts.prefer(self.person, preferences)

    async def mute(self, person: str, muted: bool) -> None:
        self.count_change()
        await self.hall.accounts.mute(self.person, person, muted)

    async def rename(self, name: str) -> None:
        self.count_change()
        await self.hall.accounts.rename(self.person, name)

    async def link_code(self) -> str:
        self.count_change()
        return await self.hall.accounts.link_code(self.person)

    @property
    def can_link(self) -> bool:
        return not self.is_guest or bool(self.person.browser_key)

    async def link(self, code: str) -> None:
        if not self.can_link:
            raise Refused("You came without an SSH key, so there is none to add.")
        self._wrong_codes.check()
        # Counted before the store is asked, or many guesses at once would all be let through.
        wrong = self._wrong_codes.count(
            Refused("That link code is wrong, used or over ten minutes old.")
        )
        if (owner := await self.hall.accounts.use_link(code, self.person)) is None:
            raise wrong
        if owner.id == self.person.id:
            raise Refused("This key belongs to that account already. Use the code with the other.")
        await self.hall.services.shielded(self._become(owner))

    async def _become(self, owner: Person) -> None:
        with refusing_store_errors():
            own, theirs = [await self._stored.running_of(it.id) for it in (self.person, owner)]
            for code, alias in list(self.person.aliases.items()):
                own += [it for it in await self._stored.running_of(alias) if it[0].code == code]
        if shared := {it.code for it, _ in own} & {it.code for it, _ in theirs}:
            raise Refused(f"Both keys have a seat at table {min(shared)}. Finish that game first.")
        with refusing_store_errors():
            uploads = await self.hall.services.store.uploads.all()
        names = [it.key.folded_name for it in uploads if it.account in (self.person.id, owner.id)]
        if twice := [name for name in names if names.count(name) > 1]:
            raise Refused(f"Both keys have sent something called {twice[0]}. Withdraw one first.")
        for listing, _ in own:
            table = await self.hall.registry.find(listing.code)
            await table.arrange(
                partial(
                    seat_rules.transfer_seats, giver=self.person.id_at(table.code), person=owner
                )
            )
        await self.hall.accounts.merge(self.person, owner)
