"""The life of one server process, from opening its store to the signal that stops it."""

import asyncio
import logging
import os
import signal
import socket
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import asyncssh

from backline_engine.catalogue import Catalogue, CatalogueChange
from backline_server.hall.hall import Hall
from backline_server.hosting import admin_socket
from backline_server.hosting.access import AccessLists
from backline_server.hosting.address import ServerAddress, listen_beside
from backline_server.hosting.admin_commands import AdminCommands
from backline_server.hosting.browsers import WebPort
from backline_server.hosting.gc_tuning import keep_pauses_short
from backline_server.hosting.host_key import load_host_key
from backline_server.hosting.logs import logging_to_standard_error
from backline_server.hosting.running import Report, ThisProcess
from backline_server.hosting.settings import Settings
from backline_server.hosting.sharing import SharedProcess
from backline_server.limits.gate import Gate
from backline_server.limits.listener import Balancers
from backline_server.ssh.server import SshServer
from backline_server.ssh.session.dispatch import run_session
from backline_server.store import Store
from backline_server.tables.hint_warming import keep_hints_warm
from backline_server.terminal.session import DRAINED, STOPPING

if TYPE_CHECKING:
    from backline_server.web.server import WebServer

log = logging.getLogger(__name__)

DRAIN_SIGNAL = signal.SIGUSR1
DRAIN_POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Plan:
    """What a server has settled before any of its processes begins."""

    settings: Settings
    data: Path
    listener: socket.socket
    """With PostgreSQL, this and the web's only reserve their ports."""
    web: WebPort | None
    catalogue: Catalogue
    access: AccessLists
    about: Report
    host_key: asyncssh.SSHKey | None
    """None if it is the data folder's."""

    @property
    def address(self) -> ServerAddress:
        return ServerAddress.of(self.listener, self.settings.public_host, self.settings.public_port)

    def announce(self) -> None:
        settings, web, kept = self.settings, self.web, str(self.data)
        if settings.database:
            workers = f", with {settings.workers} workers" * (settings.workers > 1)
            kept = f"PostgreSQL, and this is server {self.about.server}{workers}"
        print(f"Backline is serving {', '.join(game.name for game in self.catalogue.games)}.")
        print(
            self.address.announcement(
                (self.host_key or load_host_key(self.data)).get_fingerprint(),
                by_invitation=settings.allowed_keys is not None,
                web_port=web.number if web else 0,
                web_url=web.url if web else "",
            )
        )
        print(f"Tables are saved in {kept}. Ctrl-C stops the server.", flush=True)


def run_process(
    plan: Plan,
    on_ready: Callable[[], object] | None = None,
    drain_server: Callable[[], object] | None = None,
    name: str = "",
) -> None:
    """A worker gives its name and the two callbacks, which are for its supervisor to act on."""
    with logging_to_standard_error(plan.settings.log_level, name):
        asyncio.run(_host(plan, on_ready or plan.announce, drain_server))


def stop_signals() -> list[signal.Signals]:
    numbers = [signal.SIGINT, signal.SIGTERM]
    # The host's terminal has closed; but under nohup that is no reason to stop.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    return numbers


async def _host(
    plan: Plan, on_ready: Callable[[], object], drain_server: Callable[[], object] | None
) -> None:
    settings, web, loop, stop = plan.settings, plan.web, asyncio.get_running_loop(), asyncio.Event()
    for number in stop_signals():
        loop.add_signal_handler(number, stop.set)
    hall = Hall(
        Store(settings.database or plan.data, joined=True),
        plan.catalogue,
        pace=settings.pace,
        ssh_command=plan.address.ssh_command,
        web_url=web.url if web else "",
        limits=settings.hall_limits,
        senders=settings.uploads,
        alerts=settings.alerts,
    )
    async with AsyncExitStack() as stack:
        stack.push_async_callback(hall.close)
        gate = Gate(settings.ssh_limits, plan.access)
        host_key = plan.host_key or load_host_key(plan.data)
        hall.accounts.address_secret = host_key.export_private_key("pkcs8-der")
        ports: dict[SshServer | WebServer, socket.socket] = {
            SshServer(partial(run_session, hall), host_key, gate): plan.listener
        }
        if web:
            ports[web.server(hall, gate)] = web.listener
        process = ThisProcess(plan.access, plan.about, *(each.admitted for each in ports))
        process.drain_server = drain_server or process.drain_server
        loop.add_signal_handler(DRAIN_SIGNAL, process.draining.set)
        if not settings.database:
            admin = AdminCommands(hall, plan.access, process)
            await stack.enter_async_context(admin_socket.answering(plan.data, admin.answer))
        # A bot's process starts by entering the current folder, which may be shut or deleted.
        os.chdir("/")
        await hall.start()
        hall.services.in_background(keep_hints_warm(hall.registry, hall.services))
        if settings.database:
            await SharedProcess(hall.services, process, gate).start()
        for server, port in ports.items():
            listener = stack.enter_context(listen_beside(port)) if settings.database else port
            await server.start(listener, Balancers(settings.balancers))
        watching = asyncio.create_task(_follow_content(plan.catalogue, hall))
        collecting = asyncio.create_task(keep_pauses_short(lambda: len(process.clients)))
        on_ready()
        draining = asyncio.create_task(_drain(process, [*ports], settings.drain_seconds))
        draining.add_done_callback(lambda _: stop.set())
        await stop.wait()
        watching.cancel()
        collecting.cancel()
        draining.cancel()
        reason = DRAINED if process.draining.is_set() else STOPPING
        await asyncio.gather(*(each.stop(reason) for each in ports))
    log.info("Stopped. Every table is saved.")


async def _drain(
    process: ThisProcess, servers: Sequence["SshServer | WebServer"], seconds: float
) -> None:
    """Returns once the process has been told to drain, and its players have left or had time to."""
    await process.draining.wait()
    for server in servers:
        await server.listener.hand_over()
    log.info("Draining: %d connected, who have %g s to finish", len(process.clients), seconds)
    deadline = asyncio.get_running_loop().time() + seconds
    while asyncio.get_running_loop().time() < deadline:
        # First, for those who were just arriving.
        await asyncio.sleep(DRAIN_POLL_SECONDS)
        if not process.clients:
            return


async def _follow_content(catalogue: Catalogue, hall: Hall) -> None:
    def report(change: CatalogueChange) -> None:
        log.log(logging.WARNING if change.error else logging.INFO, "%s", change)
        hall.content_changed()

    try:
        await catalogue.watch(report)
    except Exception:
        log.exception("Content is no longer watched: edits will need a restart")
