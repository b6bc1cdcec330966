"""Real servers that share a PostgreSQL database. Only `make test-postgres` starts them."""

import asyncio
import re
import signal
import subprocess

import aiohttp
import psutil
import pytest

from backline_server.hosting.host_key import load_host_key
from tests.server.hosting.test_admin import admin as admin_of
from tests.server.hosting.test_admin import public_key
from tests.support import marathon
from tests.support.marathon import ASKED, play_a_move
from tests.support.openssh import BACKLINE, Server, wait_until
from tests.support.pages import Page, new_secret
from tests.support.postgres import PASSWORD, outage, sql

pytestmark = pytest.mark.usefixtures("many_processes")


@pytest.fixture
def serve(tmp_path, postgres_url):
    """Servers with data folders of their own, whose players share keys and known hosts."""
    content = marathon.write_content(tmp_path / "content")

    def server(name, *arguments, port=0):
        (folder := tmp_path / name).mkdir()
        made = Server(folder, "--database", postgres_url, "--content", content, *arguments)
        made.port, made.key_of = port, Server(tmp_path).key_of
        (folder / "known_hosts").symlink_to(tmp_path / "known_hosts")
        return made

    return server


@pytest.fixture
def admin(tmp_path, postgres_url):
    return lambda *words, **how: admin_of(
        Server(tmp_path), *words, "--database", postgres_url, **how
    )


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def name_of(server):
    return re.search(r"this is server (\w+)", server.announcement)[1]


def test_workers_share_a_port_are_replaced_and_never_outlive_their_parent(serve, admin):
    def listed():
        rows = [line.split() for line in admin("list", "servers").splitlines()[1:]]
        return {int(row[4]): int(row[6]) for row in rows}

    with serve("one", "--workers", "2") as server:
        parent = psutil.Process(server.process.pid)
        first, second = parent.children()
        for process in (parent, first, second):
            assert PASSWORD not in " ".join(process.cmdline())
        code = server.talk("ann", "new", "marathon", "--bots", "1", "--level", "easy").table_code()
        for _ in range(30):
            if all(listed().values()):
                break
            server.talk("bob", "watch", code).table_code()
        assert listed().keys() == {first.pid, second.pid} and all(listed().values())

        first.kill()
        second.kill()
        wait_until(lambda: len(listed().keys() - {first.pid, second.pid}) == 2, [], "new workers")
        ann = server.talk("ann", "join", code)
        for _ in range(2):
            play_a_move(ann)
        assert "it got signal 9" in server.log
        came = re.findall(r"INFO \[worker (\d), pid (\d+)\] '\w+' came", server.log)
        assert {("1", str(first.pid)), ("2", str(second.pid))} <= set(came)

        family = parent.children(recursive=True)
        parent.kill()
        ann.wait_for("The server is stopping")
        wait_until(lambda: all(map(is_gone, family)), [], "every process to end")
    assert PASSWORD not in server.log + server.announcement


def test_the_key_bans_lists_and_limits_cross_servers(serve, admin, postgres_url):
    limit = ("--limit", "connections_per_address=3")
    one, two = serve("one", *limit), serve("two", *limit, "--workers", "2")
    one.data.mkdir()
    public = load_host_key(one.data).export_public_key().decode().split()[1]
    (one.data / "banned_addresses").write_text("192.0.2.1\n")
    with one, two:
        ann = one.talk("ann", "new", "marathon")
        bob = two.talk("bob", "join", ann.table_code())
        cat = two.talk("cat")
        cat.wait_for("Lobby")
        bob.table_code()
        assert (one.folder / "known_hosts").read_text().count(public) == 2
        assert {"ann", "bob", "cat"} <= set(admin("list", "connections").split())
        wait_until(lambda: "already has 3" in one.run("di", "help").stderr, [], "the limit")

        admin("ban", "bob")
        bob.wait_for("banned you")
        admin("key", "cat", public_key(one, "kitten"))
        cat.wait_for("new key")
        ed = two.talk("ed")
        ed.wait_for("Lobby")
        # As if `admin ban` had been cut off before it gave its order.
        sql(postgres_url, "UPDATE accounts SET banned = 1 WHERE name = 'ed'")
        ed.wait_for("banned you")
        admin("ban", "--address", "127.0.0.1")
        ann.wait_for("address is banned")
        assert "address is banned" in two.run("di", "help").stderr
        assert {"bob", "192.0.2.1/32", "127.0.0.1/32"} <= set(admin("list", "bans").split())
        admin("unban", "--address", "127.0.0.1")
        wait_until(lambda: two.run("di", "help").returncode == 0, [], "to be let in")

        assert "name one of" in admin("drain", status=1)
        di = two.talk("di", "new", "marathon", "--bots", "1", "--level", "easy")
        for _ in range(2):
            play_a_move(di)
        parent = psutil.Process(two.process.pid)
        family = parent.children(recursive=True)
        # As Ctrl-C does.
        for process in (parent, *parent.children()):
            process.send_signal(signal.SIGINT)
        assert two.process.wait(60) == 0
        wait_until(lambda: all(map(is_gone, family)), [], "every process to end")
        assert two.log.count("Every table is saved") == 2 and "leaked" not in two.log


def test_a_new_server_takes_over_the_ports_while_the_old_one_drains(serve, admin):
    with serve("old", "--workers", "2") as old:
        ann = old.talk("ann", "new", "marathon")
        code = ann.table_code()
        with serve("new", "--drain-seconds", "0", "--web", "0", port=old.port) as new:
            admin("drain", name_of(old))
            wait_until(lambda: old.log.count("Draining") == 2, [], "both workers to drain")

            bob = new.talk("bob", "join", code)
            mover = wait_until(
                lambda: next((it for it in (ann, bob) if it.has_heard(ASKED)), None),
                [ann, bob],
                "a turn",
            )
            mover.type(1)
            for player in (ann, bob):
                player.wait_for("#0 .* throws")
            assert "'bob' came" in new.log and old.process.poll() is None
            ann.type("quit")
            assert old.process.wait(60) == 0

            async def browse():
                headers = {"Origin": new.url.rstrip("/"), "Cookie": f"backline={new_secret()}"}
                async with aiohttp.ClientSession() as client:
                    page = Page(await client.ws_connect(f"{new.url}socket", headers=headers))
                    await page.send("hello", columns=80, rows=24)
                    new.process.send_signal(signal.SIGUSR1)
                    return await page.ending()

            assert asyncio.run(browse())[1] == "wait"
            bob.wait_for("connect again")
            assert new.process.wait(60) == 0


def test_a_worker_is_tried_ever_more_slowly_and_begins_even_after_a_migration(serve, postgres_url):
    with serve("one", "--workers", "2") as server:
        sql(postgres_url, "UPDATE backline SET version = version + 1")

        with outage(postgres_url):
            for worker in psutil.Process(server.process.pid).children():
                worker.kill()
            server.wait_for_log("replaced in 0.4 s, as cannot reach postgresql://")

        wait_until(lambda: server.run("ann", "help").returncode == 0, [], "a new worker")


@pytest.mark.parametrize(
    "words", ["serve --database URL", "admin list --database=URL", "serve URL"]
)
def test_no_error_shows_the_password(words, postgres, tmp_path):
    command = words.replace("URL", postgres.url("missing")).split()

    done = subprocess.run([BACKLINE, *command, "--data", tmp_path], capture_output=True, text=True)

    assert done.returncode and len(done.stderr.splitlines()) == 1
    assert PASSWORD not in done.stdout + done.stderr
