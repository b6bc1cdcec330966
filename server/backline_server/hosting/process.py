"""The life of a server process, from binding its port to the signal that stops it."""

import asyncio
import logging
import os
import resource
import signal
import socket
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from backline_engine.catalogue import Catalogue, CatalogueChange
from backline_engine.wasm.backend import has_wasmtime
from backline_engine.wasm.errors import SlowEngineWarning
from backline_rules.content.manifest import MOD_FILE
from backline_rules.content.sources import has_manifest
from backline_server.hall.hall import Hall
from backline_server.hosting import HostingError, admin_socket
from backline_server.hosting.access import AccessLists
from backline_server.hosting.address import ServerAddress, listen_on
from backline_server.hosting.admin_commands import AdminCommands
from backline_server.hosting.browsers import WebPort, web_port
from backline_server.hosting.gc_tuning import keep_pauses_short
from backline_server.hosting.host_key import load_host_key
from backline_server.hosting.logs import logging_to_standard_error
from backline_server.hosting.settings import Settings
from backline_server.limits.gate import Gate
from backline_server.ssh.server import SshServer
from backline_server.ssh.session.dispatch import run_session
from backline_server.store import Store

if TYPE_CHECKING:
    from backline_server.web.server import WebServer

log = logging.getLogger(__name__)

# For the database, the bots' pipes, and connections that are being refused or fetching the page.
SPARE_FILES = 768


def host_until_stopped(
    settings: Settings, data: Path, shipped: Sequence[Path], offered_web: int | None = None
) -> None:
    """Serve the games and mods in `shipped`, and the host's own, until a signal asks it to stop.

    Every path must be absolute. Raises `HostingError` or `StoreError` if it cannot begin.
    """
    _allow_open_files(settings.ssh_limits.connections + SPARE_FILES)
    # The ports come first, so that a second server started by mistake never touches the data.
    with (
        listen_on(settings.host, settings.port) as listener,
        web_port(settings, listener, offered_web) as web,
        admin_socket.locking(data),
    ):
        access = AccessLists(data, settings.allowed_keys)
        with logging_to_standard_error(settings.log_level):
            _say_if_bots_are_slow()
            catalogue = _load_content(shipped, settings.content)
            asyncio.run(_host(listener, web, settings, data, catalogue, access))


async def _host(
    listener: socket.socket,
    web: WebPort | None,
    settings: Settings,
    data: Path,
    catalogue: Catalogue,
    access: AccessLists,
) -> None:
    stop = _stop_signal()
    address = ServerAddress.of(listener, settings.public_host, settings.public_port)
    web_number, web_url = (web.number, web.url) if web else (0, "")
    store, pace, limits = Store(data), settings.pace, settings.hall_limits
    hall = Hall(
        store,
        catalogue,
        pace=pace,
        ssh_command=address.ssh_command,
        web_url=web_url,
        limits=limits,
        senders=settings.uploads,
    )
    try:
        host_key = load_host_key(data)
        gate = Gate(settings.ssh_limits, access)
        server = SshServer(partial(run_session, hall), host_key, gate)
        browsers = web.server(hall, gate) if web else None
        servers: list[SshServer | WebServer] = [server, browsers] if browsers else [server]
        keep_pauses_short()
        admin = AdminCommands(hall, access, *(each.admitted for each in servers))
        async with admin_socket.answering(data, admin.answer):
            # A bot's process starts by entering the current folder, which may be shut or deleted.
            os.chdir("/")
            await hall.start()
            await server.start(listener)
            if web and browsers:
                await browsers.start(web.listener)
            watching = asyncio.create_task(_follow_content(catalogue, hall))
            invited = settings.allowed_keys is not None
            print(f"Backline is serving {', '.join(game.name for game in catalogue.games)}.")
            print(
                address.announcement(
                    host_key.get_fingerprint(),
                    by_invitation=invited,
                    web_port=web_number,
                    web_url=web_url,
                )
            )
            print(f"Tables are saved in {data}. Ctrl-C stops the server.", flush=True)
            await stop.wait()
            watching.cancel()
            await asyncio.gather(*(each.stop() for each in servers))
    finally:
        await hall.close()
    log.info("Stopped. Every table is saved.")


def _stop_signal() -> asyncio.Event:
    stop = asyncio.Event()
    numbers = [signal.SIGINT, signal.SIGTERM]
    # The host's terminal has closed; but under nohup that is no reason to stop.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    for number in numbers:
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


def _say_if_bots_are_slow() -> None:
    with warnings.catch_warnings(record=True, action="always", category=SlowEngineWarning) as said:
        has_wasmtime()
    for warning in said:
        log.warning("%s", warning.message)


def _load_content(shipped: Sequence[Path], own: Sequence[Path]) -> Catalogue:
    """It is an error to name a folder that offers nothing. Other faults cost only their folder."""
    catalogue = Catalogue([*shipped, *own])
    problems = catalogue.problems
    for folder in (each.resolve() for each in own):
        if folder in problems and not has_manifest(folder, MOD_FILE):
            raise HostingError(problems[folder].summary)
    for folder, error in problems.items():
        log.warning("%s is not offered: %s", folder.name, error.summary)
    for warning in catalogue.warnings:
        log.warning("%s", warning.headline)
    return catalogue


async def _follow_content(catalogue: Catalogue, hall: Hall) -> None:
    def report(change: CatalogueChange) -> None:
        log.log(logging.WARNING if change.error else logging.INFO, "%s", change)
        hall.content_changed()

    try:
        await catalogue.watch(report)
    except Exception:
        log.exception("Content is no longer watched: edits will need a restart")


def _allow_open_files(wanted: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
