"""What `backline serve` does before any player is let in."""

import asyncio
import logging
import resource
import socket
import warnings
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

import asyncssh

from backline_engine.catalogue import Catalogue
from backline_engine.wasm.backend import has_wasmtime
from backline_engine.wasm.errors import SlowEngineWarning
from backline_rules.content.manifest import MOD_FILE
from backline_rules.content.sources import has_manifest
from backline_server.hosting import HostingError, admin_socket
from backline_server.hosting.access import AccessLists
from backline_server.hosting.address import listen_on, reserve
from backline_server.hosting.browsers import web_port
from backline_server.hosting.host_key import existing_host_key, new_key
from backline_server.hosting.logs import logging_to_standard_error
from backline_server.hosting.moved import refuse_if_moved
from backline_server.hosting.process import Plan, run_process
from backline_server.hosting.running import Report
from backline_server.hosting.settings import Settings
from backline_server.hosting.workers import Supervisor
from backline_server.store import Store
from backline_server.store.sqlite import FILE_NAME as SQLITE_FILE

log = logging.getLogger(__name__)

# For the database, the bots' pipes, and connections that are being refused or fetching the page.
SPARE_FILES = 768


def host_until_stopped(
    settings: Settings, data: Path, shipped: Sequence[Path], offered_web: int | None = None
) -> None:
    """Serve the games and mods in `shipped`, and the host's own, until a signal asks it to stop.

    Every path must be absolute. Raises `HostingError` or `StoreError` if it cannot begin.
    """
    if settings.workers > 1 and not settings.database:
        raise HostingError("several workers need PostgreSQL: add --database postgresql://…")
    _allow_open_files(settings.ssh_limits.connections + SPARE_FILES)
    bind, host_key = listen_on, None
    if settings.database:
        with logging_to_standard_error(settings.log_level):
            host_key, ports = asyncio.run(_join(settings.database, data))
        bind = partial(reserve, shared=ports)
    else:
        refuse_if_moved(data)
    # The ports come first, so that a second server started by mistake never touches the data.
    with (
        bind(settings.host, settings.port) as listener,
        web_port(settings, listener, offered_web, bind) as web,
        nullcontext() if settings.database else admin_socket.locking(data),
    ):
        access = AccessLists(None if settings.database else data, settings.allowed_keys)
        with logging_to_standard_error(settings.log_level):
            _say_if_bots_are_slow()
            catalogue = _load_content(shipped, settings.content)
        ports = [listener.getsockname()[1], *([web.number] if web else [])]
        about = Report.of_new_server(ports, settings.uploads)
        plan = Plan(settings, data, listener, web, catalogue, access, about, host_key)
        if settings.workers > 1:
            Supervisor(plan).run()
        else:
            run_process(plan)


async def _join(database: str, data: Path) -> tuple[asyncssh.SSHKey, list[int]]:
    """The database's host key, and the ports that its servers have on this machine.

    The first server to come brings its data folder's key and bans.
    """
    store = Store(database)
    try:
        own = existing_host_key(data)
        if not (stored := await store.servers.host_key()):
            if (data / SQLITE_FILE).exists():
                log.warning(
                    "The tables and accounts in %s are not used. `backline admin migrate` copies"
                    " them, but only until somebody has played here.",
                    data / SQLITE_FILE,
                )
            stored = await store.servers.found(
                (own or new_key()).export_private_key().decode(),
                [str(it) for it in AccessLists(data, None).banned],
            )
        reports = [*map(Report.from_json, (await store.servers.reports())[0])]
    finally:
        await store.close()
    try:
        key = asyncssh.import_private_key(stored)
    except asyncssh.KeyImportError:
        raise HostingError("the host key in the database is damaged; restore a backup") from None
    if own and own.get_fingerprint() != key.get_fingerprint():
        log.warning("The host key in %s is not used, as the database has another", data)
    return key, [port for it in reports if it.machine == socket.gethostname() for port in it.ports]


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


def _allow_open_files(wanted: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
