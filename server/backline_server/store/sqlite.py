"""The SQLite file: opening it safely, and running transactions off the event loop."""

import json
import logging
import sqlite3
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from backline_server.store import schema, wal
from backline_server.store.database import (
    LOCK_WAIT_SECONDS,
    Connection,
    DatabaseThread,
    Work,
    column,
)
from backline_server.store.errors import StoreError

T = TypeVar("T")
log = logging.getLogger(__name__)

FILE_NAME = "backline.db"
# Checking reads every page. A larger file is checked once the server is up, by `finish_check`.
CHECKED_AT_ONCE_BYTES = 32_000_000
_SMALLEST_PAGE = 512


class SqliteDatabase:
    """A `Database` in `folder`, or in memory alone if that is None."""

    channel = None

    def __init__(self, folder: Path | None) -> None:
        self._path = folder and folder / FILE_NAME
        self._writer = _ConnectionThread(
            _open(self._path) if self._path else _migrated(":memory:", 0)
        )
        self._reader = _ConnectionThread(_read_only(self._path)) if self._path else self._writer
        self._damage = ""

    async def close(self) -> None:
        if self._reader is not self._writer:
            await self._reader.close()
        await self._writer.close()

    async def read(self, work: Work[T], *, snapshot: bool = True) -> T:
        return await self._reader.transaction("BEGIN", work)

    async def write(self, work: Work[T], only: str = "") -> T:
        if self._damage:
            raise StoreError("it is damaged, and the host must restore a backup")
        return await self._writer.transaction("BEGIN IMMEDIATE", work)

    async def finish_check(self) -> None:
        """Check a file that was too large to check on opening. Damage stops every write."""
        if not self._path or self._path.stat().st_size <= CHECKED_AT_ONCE_BYTES:
            return
        checker = _ConnectionThread(_read_only(self._path))
        try:
            self._damage = await checker.transaction("BEGIN", _damage_in)
        except StoreError as error:
            log.warning("The database could not be checked: %s", error)
        finally:
            checker.connection.interrupt()
            await checker.close()
        if self._damage:
            log.error("%s. No more moves will be taken.", _damaged(self._path, self._damage))


def has_database(folder: Path) -> bool:
    """Raises OSError, or StoreError if only the database's WAL is left."""
    path = folder / FILE_NAME
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        if wal.size(path):
            raise StoreError(
                f"{path} is missing, but its latest changes are in {wal.path_of(path).name}; put"
                " it back, or move that away too and then restore a backup or start afresh"
            ) from None
        return False
    return True


def copy_database(folder: Path, target: Path) -> None:
    """Copy `folder`'s database, as it is at one instant, into a new file. It is only read, so it
    is not migrated, and a server may go on writing to it."""
    path = folder / FILE_NAME
    try:
        target.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise StoreError(f"cannot write {target}: {error.strerror}") from error
    try:
        _version(path)
        with closing(_read_only(path)) as db, closing(sqlite3.connect(target)) as copied:
            db.backup(copied)
            copied.execute("PRAGMA journal_mode = DELETE")
    except (sqlite3.Error, StoreError) as error:
        target.unlink()
        raise StoreError(str(error)) from error


class _ConnectionThread:
    """A connection, and the one thread that uses it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self._thread = DatabaseThread()

    async def close(self) -> None:
        await self._thread.close(self.connection.close)

    async def transaction(self, begin: str, work: Work[T]) -> T:
        # Counted from now, or each of fifty queued moves would wait out a lock in its turn.
        deadline = time.monotonic() + LOCK_WAIT_SECONDS

        def run() -> T:
            db, wait = self.connection, max(deadline - time.monotonic(), 0)
            try:
                with db:
                    db.execute(f"PRAGMA busy_timeout = {int(wait * 10) * 100}")
                    db.execute(begin)
                    return work(db)
            except (sqlite3.Error, json.JSONDecodeError) as error:
                raise StoreError(str(error)) from error

        return await self._thread.run(run)


def _open(path: Path) -> sqlite3.Connection:
    folder = path.parent
    try:
        # The journals hold every hidden hand.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not has_database(folder):
            _create(path.resolve())
        return _migrated(str(path), _version(path))
    except FileExistsError:
        raise StoreError(f"cannot keep data in {folder}: it is not a folder") from None
    except OSError as error:
        raise StoreError(f"cannot keep data in {folder}: {error.strerror}") from error
    except sqlite3.OperationalError as error:
        raise StoreError(f"cannot use {path}: {error}") from error
    except sqlite3.DatabaseError as error:
        raise _damaged(path, str(error)) from error


def _create(path: Path) -> None:
    """The file appears whole or not at all, so an empty one is never a start that crashed."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backline-") as scratch:
        draft = Path(scratch, FILE_NAME)
        draft.touch(mode=0o600)
        _migrated(str(draft), 0).close()
        try:
            # Unlike a rename, this cannot replace a file that another process has just made.
            path.hardlink_to(draft)
        except OSError:
            if not path.exists():
                draft.rename(path)


def _read_only(path: Path, parameter: str = "") -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?mode=ro&{parameter}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)


def _version(path: Path) -> int:
    """The file's schema version. A refused file stays as it was, and so do those beside it."""
    # SQLite would take such a file for a new database, and delete its WAL.
    if (size := path.stat().st_size) < _SMALLEST_PAGE:
        raise _damaged(path, "it is cut short" if size else "it is empty")
    # Even a reader makes a WAL and rewrites its index, unless it is told not to.
    careful = "readonly_shm=1" if wal.path_of(path).exists() else "immutable=1"
    with suppress(sqlite3.OperationalError), closing(_read_only(path, careful)) as db:
        return _checked_version(db, path)
    # The index is missing, or needs a writer's help.
    with closing(_read_only(path)) as db:
        return _checked_version(db, path)


def _checked_version(db: sqlite3.Connection, path: Path) -> int:
    if not column(db, "SELECT count(*) FROM sqlite_master")[0]:
        return 0
    if column(db, "PRAGMA application_id") != [schema.APPLICATION_ID]:
        raise StoreError(f"{path} is another program's database; choose another data folder")
    version: int = column(db, "PRAGMA user_version")[0]
    schema.refuse_newer(version, path)
    if _is_cut_short(db, path):
        raise _damaged(path, "it is cut short")
    whole = path.stat().st_size <= CHECKED_AT_ONCE_BYTES or version < len(schema.MIGRATIONS)
    for table in ["1"] if whole else ["running", "sources"]:
        if damage := _damage_in(db, table):
            raise _damaged(path, damage)
    return version


def _is_cut_short(db: sqlite3.Connection, path: Path) -> bool:
    """SQLite reads missing bytes as zeros, which its own check can take for data."""
    # In this order, as a running server moves pages from the WAL into the file.
    count, page_size = column(db, "PRAGMA page_count")[0], column(db, "PRAGMA page_size")[0]
    in_wal = wal.pages(path, page_size)
    in_file = path.stat().st_size // page_size
    return any(page not in in_wal for page in range(in_file + 1, count + 1))


def _damage_in(db: Connection, table: str = "1") -> str:
    """What is wrong with one table or, given 1, the first thing that is wrong with any."""
    try:
        verdict: str = column(db, f"PRAGMA quick_check({table})")[0]
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        return str(error)
    return "" if verdict == "ok" else verdict.splitlines()[-1]


def _damaged(path: Path, cause: str) -> StoreError:
    beside = f", with {wal.path_of(path).name}" if wal.size(path) else ""
    return StoreError(f"{path} is damaged ({cause}); restore a backup or move it away{beside}")


def _migrated(name: str, version: int) -> sqlite3.Connection:
    db = sqlite3.connect(
        name, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
    )
    # PostgreSQL's name for it, so that one query serves both.
    db.create_function("greatest", 2, max, deterministic=True)
    try:
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"
        )
        # Run even with nothing to migrate: the write shows at start-up that writing is possible.
        db.executescript(
            f"BEGIN IMMEDIATE; {';'.join(schema.MIGRATIONS[version:])};"
            f" PRAGMA application_id = {schema.APPLICATION_ID};"
            f" PRAGMA user_version = {len(schema.MIGRATIONS)}; COMMIT"
        )
    except sqlite3.Error:
        db.close()
        raise
    return db
