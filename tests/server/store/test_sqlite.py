import asyncio
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import fields
from pathlib import Path

import pytest

from backline_server.store import Store, schema, sqlite
from backline_server.store.errors import StoreError
from backline_server.store.sqlite import copy_database
from backline_server.store.tables import Listing, TableSettings
from backline_server.tables.chat import ChatEntry


def account(folder, fingerprint="SHA256:ann", new_id="first"):
    async def main():
        opened = Store(folder)
        try:
            return (await opened.accounts.create(new_id, fingerprint, ["ann", "bob"])).id
        finally:
            await opened.close()

    return asyncio.run(main())


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "backline.db", isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def assert_refused_untouched(folder, cause):
    before = (folder / "backline.db").read_bytes()
    with pytest.raises(StoreError, match=cause) as refusal:
        Store(folder)
    assert "\n" not in str(refusal.value)
    assert (folder / "backline.db").read_bytes() == before


def test_a_key_keeps_its_account_and_another_key_gets_its_own(tmp_path):
    folder = tmp_path / "spaces, ?#% and é"

    assert account(folder) == "first"
    assert account(folder, new_id="second") == "first"
    assert account(folder, "SHA256:bob", "third") == "third"


def test_only_the_host_can_read_a_new_database(tmp_path):
    account(tmp_path)

    assert (tmp_path / "backline.db").stat().st_mode & 0o077 == 0


def test_an_older_database_is_migrated_and_keeps_its_rows(tmp_path, monkeypatch):
    account(tmp_path)
    later = (*schema.MIGRATIONS, "ALTER TABLE accounts ADD COLUMN theme TEXT DEFAULT 'dark'")
    monkeypatch.setattr(schema, "MIGRATIONS", later)

    assert account(tmp_path, new_id="second") == "first"
    assert sql(tmp_path, "SELECT theme FROM accounts") == [("dark",)]
    assert sql(tmp_path, "PRAGMA user_version") == [(len(later),)]


def test_a_migration_that_fails_halfway_changes_nothing(tmp_path, monkeypatch):
    account(tmp_path)
    failing = (*schema.MIGRATIONS, "DROP TABLE chat; DROP TABLE missing")
    monkeypatch.setattr(schema, "MIGRATIONS", failing)

    assert_refused_untouched(tmp_path, "missing")


def test_a_newer_database_is_refused_untouched(tmp_path):
    account(tmp_path)
    sql(tmp_path, "PRAGMA user_version = 99")

    assert_refused_untouched(tmp_path, "newer Backline")


def test_another_programs_database_is_refused_untouched(tmp_path):
    sql(tmp_path, "CREATE TABLE recipes (name)")

    assert_refused_untouched(tmp_path, "another program's")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database, " * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + b"\xff" * 4096 + data[8192:],
    ],
    ids=["replaced", "cut short", "a page overwritten"],
)
def test_a_damaged_database_is_refused_untouched(tmp_path, damage):
    account(tmp_path)
    path = tmp_path / "backline.db"
    path.write_bytes(damage(path.read_bytes()))

    assert_refused_untouched(tmp_path, "damaged")


def test_a_large_database_is_checked_after_opening_and_then_takes_no_writes(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "CHECKED_AT_ONCE_BYTES", 0)
    account(tmp_path)
    [(page,)] = sql(tmp_path, "SELECT rootpage FROM sqlite_master WHERE name = 'journal'")
    with (tmp_path / "backline.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)

    async def main():
        opened = Store(tmp_path)
        await opened.finish_check()
        with pytest.raises(StoreError, match="damaged"):
            await opened.accounts.rename("first", "bea")
        await opened.close()

    asyncio.run(main())


@pytest.mark.parametrize("folder", ["file", "file/inside"])
def test_a_data_folder_that_cannot_be_made_gives_the_cause(tmp_path, folder):
    (tmp_path / "file").touch()

    with pytest.raises(StoreError, match=r"cannot keep data in .*[Nn]ot a (folder|directory)"):
        Store(tmp_path / folder)


@pytest.mark.parametrize(
    ("column", "stored"),
    [("tables.settings", TableSettings), ("tables.listing", Listing), ("chat.line", ChatEntry)],
)
def test_the_docs_list_every_stored_field(column, stored):
    page = (Path(__file__).parents[3] / "docs" / "storage.md").read_text()
    (row,) = (line for line in page.splitlines() if line.startswith(f"| `{column}` |"))

    assert [it.name for it in fields(stored) if f"`{it.name}`" not in row] == []


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def crashed(tmp_path):
    """The folder of a server that was killed: one account is in the file, and one in its WAL."""
    account(live := tmp_path / "live")
    sql(live, f"INSERT INTO sources VALUES ('last', '{'x' * 20_000}')")
    with closing(sqlite3.connect(live / "backline.db", isolation_level=None)) as db:
        db.execute("INSERT INTO accounts (id, name, folded_name, created) VALUES (2, 'b', 'b', 0)")
        return shutil.copytree(live, tmp_path / "crashed")


@pytest.mark.parametrize("stop", ["crashed", "live"], ids=["with a WAL", "without"])
@pytest.mark.parametrize("kept", [0, 1, 100, 600, 4096, 8192, -4096, -1])
def test_a_database_cut_anywhere_is_refused_and_no_file_changes(crashed, stop, kept):
    folder = crashed.with_name(stop)
    path = folder / "backline.db"
    path.write_bytes(path.read_bytes()[:kept])
    before = files_in(folder)

    with pytest.raises(StoreError, match="damaged"):
        Store(folder)
    with pytest.raises(StoreError):
        copy_database(folder, copy := crashed.with_name("copy.db"))

    assert files_in(folder) == before
    assert not copy.exists()


def test_a_wal_whose_database_is_missing_is_refused_and_kept(crashed):
    (crashed / "backline.db").unlink()
    before = files_in(crashed)

    with pytest.raises(StoreError, match=r"is missing.*backline\.db-wal"):
        Store(crashed)

    assert files_in(crashed) == before


@pytest.mark.parametrize("index", ["kept", "lost"])
def test_a_crash_loses_nothing_even_of_pages_that_only_the_wal_holds(crashed, index):
    with closing(sqlite3.connect(crashed / "backline.db", isolation_level=None)) as db:
        db.execute("INSERT INTO sources VALUES ('new', ?)", ["y" * 50_000])
        again = shutil.copytree(crashed, crashed.with_name("again"))
    if index == "lost":
        (again / "backline.db-shm").unlink()

    assert account(again, new_id="other") == "first"
    assert sql(again, "SELECT count(*) FROM accounts") == [(2,)]
    assert sql(again, "SELECT length(body) FROM sources WHERE digest = 'new'") == [(50_000,)]


def test_a_first_start_that_is_killed_while_making_the_file_is_no_obstacle(tmp_path):
    dying = (
        "import os, pathlib, sqlite3; from backline_server.store import Store;"
        f"sqlite3.connect = lambda *_, **__: os._exit(9); Store(pathlib.Path({str(tmp_path)!r}))"
    )
    assert subprocess.run([sys.executable, "-c", dying], check=False).returncode == 9

    assert account(tmp_path) == "first"
