import asyncio
import errno
import socket
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from backline_server.store import Store, schema, watchdog
from backline_server.store.errors import StoreError, UnknownOutcome
from backline_server.store.postgres import PostgresDatabase
from tests.support.hall import until
from tests.support.postgres import PASSWORD, cut_connections, frozen, sql


def refusal(url):
    """All that a log could show of it."""
    with pytest.raises(StoreError) as refused:
        Store(url)
    assert "\n" not in str(refused.value)
    return "".join(traceback.format_exception(refused.value))


def test_of_processes_that_start_at_once_one_migrates(postgres_url, monkeypatch):
    Store(postgres_url)
    slow = "SELECT pg_sleep(0.2); CREATE TABLE later (x INTEGER); INSERT INTO later VALUES (1)"
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, slow))

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(Store, [postgres_url] * 3))

    assert sql(postgres_url, "SELECT x FROM later") == [(1,)]


def test_a_newer_releases_database_is_refused(postgres_url):
    Store(postgres_url)
    sql(postgres_url, "UPDATE backline SET version = version + 1")

    assert "written by a newer Backline" in refusal(postgres_url)


def test_a_server_that_is_running_can_still_start_a_worker_on_it(postgres_url):
    async def work():
        store = Store(postgres_url, joined=True)
        await store.processes.beat()
        await store.close()

    Store(postgres_url)
    sql(postgres_url, "UPDATE backline SET version = version + 1")

    asyncio.run(work())

    assert sql(postgres_url, "SELECT count(*) FROM processes") == [(1,)]


def test_another_programs_database_is_left_alone(postgres_url):
    sql(postgres_url, "CREATE TABLE invoices (total INTEGER)")

    assert "another program's database" in refusal(postgres_url)
    assert sql(postgres_url, "SELECT to_regclass('accounts')") == [(None,)]


def test_a_database_that_cannot_hold_every_name_is_refused(postgres):
    assert "UTF8" in refusal(postgres.new_database("ENCODING 'LATIN1' TEMPLATE template0"))


@pytest.mark.parametrize(
    ("password", "cause"),
    [
        ("tiger-lily", "password authentication failed"),
        ("tiger@lily", "written as %40"),
        ("tiger/lily", "written as %40"),
        ("tiger%lily", "written as %40"),
    ],
)
def test_no_error_shows_any_of_a_password(postgres, password, cause):
    said = refusal(postgres.url("postgres").replace(PASSWORD, password))

    assert cause in said
    assert "tiger" not in said
    assert "lily" not in said


def test_a_password_with_no_host_after_it_is_not_shown_as_a_port():
    assert "lily" not in refusal("postgresql://localhost:lily/backline")


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "backline_server.store.postgres", None)

    assert "pip install '.[postgres]'" in refusal("postgresql:///backline")


def test_a_lost_connection_fails_only_the_write_that_was_under_way(postgres_url):
    def note(db, cut=False):
        db.execute("INSERT INTO server VALUES (?)", (2 if cut else 1,))
        if cut:
            cut_connections(postgres_url)

    async def main():
        database = PostgresDatabase(postgres_url)
        await database.write(note)
        cut_connections(postgres_url)
        await database.write(note)
        with pytest.raises(StoreError):
            await database.write(lambda db: note(db, cut=True))
        await database.write(note)
        await database.close()

    asyncio.run(main())

    assert sql(postgres_url, "SELECT last_seen FROM server") == [(1,), (1,), (1,)]


@pytest.mark.parametrize(
    ("moment", "failure"), [("before", StoreError), ("commit", UnknownOutcome)]
)
def test_a_write_gives_up_on_a_frozen_database(postgres_url, monkeypatch, moment, failure):
    def note(db):
        db.execute("INSERT INTO server VALUES (1)")
        return db.execute("SELECT pg_backend_pid()").fetchone()[0]

    def freeze(pid):
        stack.enter_context(frozen(pid))
        stack.enter_context(monkeypatch.context()).setattr(watchdog, "ANSWER_SECONDS", 0.1)

    async def main():
        database = PostgresDatabase(postgres_url)
        pid = await database.write(note)
        with stack, pytest.raises(failure, match="it is not answering") as failed:
            if moment == "before":
                freeze(pid)
            await database.write(lambda db: freeze(note(db)))
        assert failed.type is failure
        assert await database.write(note) != pid
        await database.close()

    stack = ExitStack()
    asyncio.run(main())


def test_long_and_short_messages_all_arrive_in_order_but_not_at_their_sender(postgres_url):
    lines = [f"{number} {'x' * (7800 if number % 3 else 5)}" for number in range(40)]

    async def main():
        channels = [PostgresDatabase(postgres_url).channel for _ in range(2)]
        heard, connected = ([], []), []
        for channel, own in zip(channels, heard, strict=True):
            channel.listen(own.append, lambda: connected.append(True))
        await until(lambda: len(connected) == 2)
        for line in lines:
            channels[0].send(line)
        channels[1].send("back")
        await until(lambda: heard[0] and len(heard[1]) >= len(lines))
        for channel in channels:
            await channel.close()
        return heard

    assert asyncio.run(main()) == (["back"], lines)


def test_a_process_recovers_from_having_no_file_descriptor_to_spare(postgres_url, monkeypatch):
    refused = []

    def none_to_spare(descriptor):
        refused.append(descriptor)
        raise OSError(errno.EMFILE, "Too many open files")

    async def main():
        database, connected = PostgresDatabase(postgres_url), []
        try:
            with monkeypatch.context() as patch:
                patch.setattr(socket, "dup", none_to_spare)
                database.channel.listen(lambda _: None, lambda: connected.append(True))
                await until(lambda: refused)
                with pytest.raises(StoreError, match="Too many open files"):
                    await database.read(lambda db: db.execute("SELECT 1").fetchone())

            await until(lambda: connected)
            assert await database.read(lambda db: db.execute("SELECT 1").fetchone()) == (1,)
        finally:
            await database.close()

    asyncio.run(main())
