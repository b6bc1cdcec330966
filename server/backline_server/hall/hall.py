"""The hall holds every table and account. A visitor is one connection's way into it."""

import logging
from contextlib import suppress

from backline_engine.catalogue import Catalogue
from backline_engine.protocol import Refused
from backline_server.accounts.accounts import LOCAL_KEY, Accounts
from backline_server.alerts.courier import Courier
from backline_server.alerts.settings import NO_ALERTS, AlertSettings
from backline_server.clock import SYSTEM_CLOCK, Clock
from backline_server.hall.admin import Admin
from backline_server.hall.guest_limits import GuestLimits
from backline_server.hall.heartbeat import keep_beating
from backline_server.hall.lobby import Lobby
from backline_server.hall.rated_tables import forfeit_abandoned
from backline_server.hall.visitor import Visitor
from backline_server.hall.waking import Waker
from backline_server.limits.defaults import DEFAULT_PACE, HallLimits
from backline_server.limits.rate import ActionLimits
from backline_server.store import Store
from backline_server.store.errors import StoreError
from backline_server.tables.messages import OffersChanged
from backline_server.tables.registry import Registry
from backline_server.tables.services import Services
from backline_server.tables.turn_clock import SOON_SECONDS
from backline_server.uploads.authors import Authors
from backline_server.uploads.offers import Offers, Senders

log = logging.getLogger(__name__)

HOUSEKEEPING_SECONDS = 5.0
UPLOADS_SECONDS = 10.0
# After a crash, the server is taken to have been down since it last noted that it was alive.
ALIVE_SECONDS = 300
DAY = 24 * 3600


class Hall:
    """Takes `store` over, and closes it. The two must have the same clock."""

    def __init__(
        self,
        store: Store,
        catalogue: Catalogue,
        *,
        clock: Clock = SYSTEM_CLOCK,
        pace: float = DEFAULT_PACE,
        ssh_command: str = "",
        web_url: str = "",
        limits: HallLimits = HallLimits(),  # noqa: B008 (it is frozen)
        senders: Senders = "nobody",
        alerts: AlertSettings = NO_ALERTS,
    ) -> None:
        self.clock, self.ssh_command = clock, ssh_command
        self.catalogue = catalogue
        self.services = Services(store, clock, limits, pace, ssh_command, web_url)
        self.registry = Registry(self.services)
        bus = self.services.bus
        self.accounts = Accounts(store.accounts, bus, self.services.unless_closing)
        self.offers = Offers(catalogue, self.services, senders)
        self.authors = Authors(self.offers, self.services)
        self.admin = Admin(self.services, self.registry, self.offers)
        self.courier = Courier(self.services, alerts)
        self.guest_limits = GuestLimits(self.services)
        self.lobby = Lobby(self.services)
        self._waker = Waker(self.services, self.registry)
        self.wrong_codes = ActionLimits(
            "wrong codes", limits.wrong_codes_per_minute, limits.wrong_code_burst, clock, bus
        )
        self._noted_alive: float | None = None

    async def start(self) -> None:
        """Begin what a server does unasked: wake the tables where a bot or a clock is due, and
        close those that nobody comes back to. To be awaited before any visitor is let in."""
        await self.discount_downtime()
        self._noted_alive = self.clock.monotonic()
        if self.services.store.channel:
            alive = await self.services.store.processes.beat()
            self.services.bus.listen()
            self.services.in_background(keep_beating(self.services, self._waker, alive))
        self.services.in_background(self._housekeeping())
        self.courier.start()
        if self.offers.senders != "nobody":
            self.services.in_background(self._follow_uploads())
        self.services.in_background(self.services.store.finish_check())

    async def discount_downtime(self) -> None:
        """Take the time for which no server has run off every clock and idle time."""
        await self.services.store.running.discount_downtime(pause_within=SOON_SECONDS)

    def content_changed(self) -> None:
        self.services.bus.publish(OffersChanged())

    async def visitor(
        self, suggested_name: str, fingerprint: str | None, address: str = ""
    ) -> Visitor:
        """A visitor with the verified key `fingerprint`, or a guest if that is None."""
        person = await self.accounts.person(suggested_name, fingerprint, address)
        return Visitor(self, person, address)

    async def local_visitor(self, suggested_name: str) -> Visitor:
        """Whoever is at this machine's keyboard. They may take several seats at a table."""
        return await self.visitor(suggested_name, LOCAL_KEY)

    async def close(self) -> None:
        """Finish the commits under way, stop the bots and the clocks, and close the store."""
        if self.services.closing:
            return
        await self.services.shut_down()
        if self._noted_alive is not None:
            with suppress(StoreError):
                await self.services.store.running.note_alive()
                await self.services.store.processes.leave()
        await self.services.store.close()

    async def _housekeeping(self) -> None:
        while True:
            self.registry.release_idle()
            self.guest_limits.forget_old()
            for limit in (self.wrong_codes, self.services.chat_limit, self.services.change_limit):
                limit.forget_full()
            self.authors.rate_limit.forget_full()
            self.services.analysis_limit.forget_full()
            self.services.invitation_limit.forget_full()
            self.services.nudge_limit.forget_full()
            if self.services.store.channel:
                self.services.presence.share()
                self.accounts.compare_soon()
            try:
                await self.registry.follower.compare()
                await self._waker.wake_tables()
                await self._note_alive()
                await self._close_abandoned_tables()
            except StoreError as error:
                log.debug("Housekeeping waits for the store: %s", error)
            except Exception:
                log.exception("Housekeeping failed, and will try again")
            await self.clock.sleep(HOUSEKEEPING_SECONDS)

    async def _follow_uploads(self) -> None:
        """An author's name, or the game under a mod, can change with no word to the offers."""
        while True:
            try:
                await self.offers.refresh()
            except StoreError as error:
                log.debug("Uploads wait for the store: %s", error)
            except Exception:
                log.exception("Uploads could not be loaded, and will be tried again")
            await self.clock.sleep(UPLOADS_SECONDS)

    async def _note_alive(self) -> None:
        if self.clock.monotonic() - (self._noted_alive or 0) > ALIVE_SECONDS:
            await self.services.store.running.note_alive()
            self._noted_alive = self.clock.monotonic()

    async def _close_abandoned_tables(self) -> None:
        days = self.services.limits.close_after_days
        reason = f"It was closed after {days:g} day{'s' * (days != 1)} without a move."
        store = self.services.store
        for code, length in await store.running.idle_for(days * DAY):
            with suppress(Refused):
                if not await forfeit_abandoned(store, self.registry, code, length):
                    await self.registry.close(code, reason)
