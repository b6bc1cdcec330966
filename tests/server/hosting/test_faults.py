"""What can go wrong around a real server process, and in it."""

import contextlib
import re
import resource
import sqlite3
import sys

import psutil
import pytest

from backline_server.store.sqlite import FILE_NAME
from tests.support import marathon
from tests.support.marathon import ASKED, play_a_move
from tests.support.openssh import Server, wait_until

pytestmark = pytest.mark.slow

AGAINST_A_BOT = ("new", "marathon", "--bots", "1", "--level", "random")

# `backline`, with a fault in the screen of one player.
WITH_A_FAULTY_SCREEN = """
from backline.cli import main
from backline_server.ssh.session import dispatch

class Faulty(dispatch.BacklineApp):
    async def on_event(self, event):
        if getattr(event, "character", "") == "!":
            hand = "-".join(["hidden", "card"])
            raise RuntimeError(f"broken with {len(hand)} letters in hand")
        await super().on_event(event)

dispatch.BacklineApp = Faulty
if __name__ == "__main__":
    main()
"""


def test_a_killed_server_keeps_every_move_that_was_seen_and_deals_nothing_anew(own_server):
    assert marathon.kill_in_mid_play(own_server, times=3, seed=1) >= 12


@contextlib.contextmanager
def full_disk(server):
    """No file of the server's can take another byte: not the database, and not the log."""
    if not hasattr(resource, "prlimit"):
        pytest.skip("another process's limits can be set only on Linux")
    pid, which = server.process.pid, resource.RLIMIT_FSIZE
    before = resource.prlimit(pid, which)
    resource.prlimit(pid, which, (0, before[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, which, before)


@contextlib.contextmanager
def locked_database(server):
    with contextlib.closing(sqlite3.connect(server.data / FILE_NAME, timeout=30)) as db:
        db.execute("BEGIN EXCLUSIVE")
        yield


@pytest.mark.parametrize("fault", [full_disk, locked_database])
def test_a_move_that_cannot_be_saved_is_refused_and_play_goes_on_afterwards(server, fault):
    name = fault.__name__
    player = server.talk(name, *AGAINST_A_BOT)
    code = player.table_code()
    play_a_move(player)
    player.wait_for(ASKED)
    before, seen = server.tables(name), marathon.logged(player.text)

    with fault(server):
        player.type(1)
        player.wait_for("Nothing was changed, as the database")
        assert server.tables(name) == before
        assert "Your move" in server.run(name, "join", code).stdout

    assert marathon.logged(player.text) == seen
    assert play_a_move(player).startswith(f"#{len(seen)} {name} throws")


def test_a_broken_rule_stops_its_own_table_and_no_other(server):
    sound = server.talk("sound", *AGAINST_A_BOT)
    sound.table_code()

    broken = server.run("broken", *AGAINST_A_BOT, "--option", "broken=yes", typed="1\n1\n")

    assert re.search(r"game\.rules:\d+", broken.stdout + broken.stderr)
    assert str(server.folder) not in broken.stdout + broken.stderr
    assert "sound throws" in play_a_move(sound)


def test_a_crash_in_a_screen_or_a_bots_process_leaves_the_others_playing(tmp_path):
    (tmp_path / "faulty.py").write_text(WITH_A_FAULTY_SCREEN)
    content = marathon.write_content(tmp_path / "content")
    with Server(tmp_path, "--content", content, program=[sys.executable, "faulty.py"]) as server:
        server.expected_crashes = 1
        ann = server.talk("ann", "new", "marathon", "--bots", "1", "--level", "easy")
        play_a_move(ann)
        bob = server.connect("bob", *AGAINST_A_BOT)
        bob.wait_for("Your move")

        bob.press("!")
        assert bob.exit_status() == 1
        assert "Something went wrong" in bob.text
        assert "hidden-card" not in server.wait_for_log("RuntimeError: broken")

        play_a_move(ann)
        ann.wait_for(ASKED)
        for bot in bot_processes(server):
            bot.kill()
        ann.type(1)
        assert "ann throws" in play_a_move(ann)

        ann.wait_for(ASKED)
        orphans = bot_processes(server)
        server.process.kill()
        wait_until(lambda: not any(map(is_alive, orphans)), [], "the bots to exit")


def bot_processes(server):
    children = psutil.Process(server.process.pid).children()
    bots = [child for child in children if is_alive(child) and "spawn_main" in str(child.cmdline())]
    assert bots
    return bots


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
