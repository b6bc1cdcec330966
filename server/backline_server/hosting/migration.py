"""`backline admin migrate`: from a data folder's SQLite database to PostgreSQL."""

import asyncio
import shutil
import tempfile
from pathlib import Path

from backline_engine.protocol import Refused
from backline_server.hosting import HostingError, admin_socket
from backline_server.hosting.access import AccessLists
from backline_server.hosting.admin_commands import require_database
from backline_server.hosting.host_key import existing_host_key, new_key
from backline_server.hosting.moved import note_moved
from backline_server.store import Store, require_postgres, wal
from backline_server.store.errors import StoreError
from backline_server.store.sqlite import FILE_NAME
from backline_server.store.tables import TableStore
from backline_server.tables.reading import read_back


def migrate(data: Path, database: str) -> str:
    """Says what it copied and checked. If it raises, it has changed nothing."""
    require_postgres()
    require_database(data)
    try:
        with admin_socket.locking(data), tempfile.TemporaryDirectory(prefix="backline-") as folder:
            # An old file's schema is brought up to date in a copy. Even opening the original
            # would leave SQLite's files beside it.
            source, scratch = data / FILE_NAME, Path(folder)
            shutil.copyfile(source, scratch / FILE_NAME)
            if wal.size(source):
                shutil.copyfile(wal.path_of(source), wal.path_of(scratch / FILE_NAME))
            try:
                return asyncio.run(_migrate(data, scratch, database))
            except StoreError as error:
                raise HostingError(str(error).replace(folder, str(data))) from None
    except admin_socket.InUse:
        raise HostingError(f"a server is using {data}; stop it first") from None
    except OSError as error:
        raise HostingError(
            f"cannot copy {data / FILE_NAME} to {tempfile.gettempdir()}: {error.strerror}"
        ) from error


async def _migrate(data: Path, scratch: Path, database: str) -> str:
    from backline_server.store.postgres import Address
    from backline_server.store.transfer import copying

    address, own_key = Address(database), existing_host_key(data)
    key, banned = own_key or new_key(), [str(it) for it in AccessLists(data, None).banned]
    source, unreadable = Store(scratch), []
    try:
        await source.servers.found(key.export_private_key().decode(), banned)
        with copying(scratch / FILE_NAME, address) as copy:
            for code in copy.codes:
                original = await _replayed(source.tables, code)
                if original != await _replayed(copy.tables, code):
                    raise HostingError(f"table {code} replays differently, so nothing was copied")
                if original is None:
                    unreadable.append(code)
    finally:
        await source.close()
    lines = [
        f"Copied {data / FILE_NAME} to {address}, and left it as it was.",
        f"Rows compared: {sum(copy.rows.values()):,}, in {len(copy.rows)} SQL tables.",
        "Tables replayed from both, to the same seats, moves and results:"
        f" {len(copy.codes) - len(unreadable):,} of {len(copy.codes):,}.",
    ]
    if unreadable:
        lines.append(f"Copied, but unreadable in the source too: {', '.join(unreadable)}.")
    lines += [
        f"Host key: {key.get_fingerprint()}{'' if own_key else ', new, as the folder had none'}.",
        f"Banned addresses: {len(banned)}.",
        note_moved(data, address),
    ]
    return "\n".join(lines)


async def _replayed(tables: TableStore, code: str) -> object:
    """What must be the same in both databases, or None if the table cannot be read."""
    try:
        saved = await tables.load(code)
        assert saved
        table = read_back(saved)
    except (Refused, StoreError, LookupError, TypeError, ValueError):
        return None
    return table.seating, table.listing(0, {}), table.state and table.state.record(), saved.chat
