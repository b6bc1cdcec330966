"""`backline admin migrate`."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import asyncssh
import pytest
from typer.testing import CliRunner

from backline.cli import app
from backline_engine.catalogue import Catalogue
from backline_server.hall.hall import Hall
from backline_server.hosting.host_key import load_host_key
from backline_server.store import Store, schema, transfer
from tests.support.hall import move
from tests.support.postgres import PASSWORD, sql
from tests.support.releases import described

RELEASE = Path(__file__).parents[2] / "fixtures" / "0.1.0"
SAVED = json.loads((RELEASE / "expected.json").read_text())["tables"]
with closing(sqlite3.connect(f"file:{RELEASE}/backline.db?immutable=1", uri=True)) as fixture:
    (TABLES,) = fixture.execute("SELECT count(*) FROM tables").fetchone()
SQL_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"


@pytest.fixture
def data(tmp_path):
    shutil.copyfile(RELEASE / "backline.db", tmp_path / "backline.db")
    return tmp_path


def admin(data, url, *arguments, status=0):
    result = CliRunner().invoke(
        app, ["admin", *arguments, "--data", str(data), "--database", url], catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    assert PASSWORD not in result.output
    return result.output


def change(data, script):
    with closing(sqlite3.connect(data / "backline.db")) as db:
        db.executescript(script)


@pytest.mark.slow
def test_the_first_releases_server_carries_on_in_postgresql(data, postgres_url):
    key = load_host_key(data)
    (data / "banned_addresses").write_text("# spam\n192.0.2.0/24\n")
    before = {it.name: it.read_bytes() for it in data.iterdir()}

    said = admin(data, postgres_url, "migrate")

    assert f"{TABLES} of {TABLES}" in said
    assert {name: (data / name).read_bytes() for name in before} == before
    for command in (["admin", "ban", "ann"], ["admin", "backup", str(data / "copy")], ["serve"]):
        forgetful = CliRunner().invoke(app, [*command, "--data", str(data)])
        assert (forgetful.exit_code, "has moved to PostgreSQL" in forgetful.output) == (1, True)
    note = data / "moved_to_postgresql"
    assert PASSWORD not in note.read_text()
    note.unlink()
    assert "192.0.2.0/24" in admin(data, postgres_url, "list", "bans")
    assert "name an empty one" in admin(data, postgres_url, "migrate", status=1)

    async def carry_on():
        hall = Hall(store := Store(postgres_url), Catalogue([]), pace=0)
        try:
            assert asyncssh.import_private_key(await store.servers.host_key()) == key
            ann = await store.accounts.named("ann")
            visitor = await hall.visitor("ann", ann.fingerprints[0])
            for code, as_left in SAVED.items():
                table = await visitor.join(code)
                assert described(table) == as_left
                if as_left["moves"]:
                    await table.say("back again")
                    await move(table)
        finally:
            await hall.close()

    asyncio.run(carry_on())


def test_a_later_schemas_tables_are_copied_and_go_on_numbering(data, postgres_url, monkeypatch):
    later = """
        CREATE TABLE badges (id INTEGER PRIMARY KEY, owner TEXT REFERENCES accounts, art BLOB);
        CREATE TABLE weights (weight REAL);
    """
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, later))
    asyncio.run(Store(data).close())
    change(
        data,
        "INSERT INTO badges SELECT 7, min(id), x'00ff' FROM accounts;"
        " INSERT INTO weights VALUES (0.1), (0.1), (NULL);"
        f" UPDATE journal SET entry = '{{}}' WHERE code = '{min(SAVED)}' AND number = 1",
    )

    said = admin(data, postgres_url, "migrate")

    assert f"unreadable in the source too: {min(SAVED)}." in said
    assert sql(postgres_url, "SELECT id, art FROM badges") == [(7, b"\x00\xff")]
    assert sql(postgres_url, "SELECT * FROM weights ORDER BY 1") == [(0.1,), (0.1,), (None,)]
    assert sql(postgres_url, "INSERT INTO badges (art) VALUES ('') RETURNING id") == [(8,)]


def test_a_value_that_postgresql_refuses_leaves_it_empty(data, postgres_url):
    change(data, "UPDATE journal SET written = 'yesterday' WHERE number = 2")

    assert "cannot copy" in admin(data, postgres_url, "migrate", status=1)
    assert sql(postgres_url, SQL_TABLES) == []


def test_a_table_that_replays_differently_leaves_it_empty(data, postgres_url, monkeypatch):
    @contextmanager
    def spoiling(file, address):
        with copying(file, address) as copy:
            copy.tables._database.execute("UPDATE journal SET entry = replace(entry, 'ann', 'nan')")
            yield copy

    copying = transfer.copying
    monkeypatch.setattr(transfer, "copying", spoiling)

    assert "replays differently" in admin(data, postgres_url, "migrate", status=1)
    assert sql(postgres_url, SQL_TABLES) == []
