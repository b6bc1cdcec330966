"""How long a player at another table waits while a game asks for all that it may."""

import time

import psutil
import pytest

from tests.benchmarks.baselines import hold, sized
from tests.benchmarks.hosting.rig import MEGABYTE
from tests.support import heavy
from tests.support.openssh import Server

CASES = {"rows": heavy.ROWS, "previews": heavy.PREVIEWS, "forced": heavy.FORCED, "log": heavy.TALK}
SECONDS = sized(5, quick=1)


@pytest.mark.parametrize("case", CASES)
def test_another_table_still_answers(tmp_path, case):
    for game, files in {"heavy": CASES[case], "light": heavy.files()}.items():
        (folder := tmp_path / "games" / game).mkdir(parents=True)
        for name, text in files.items():
            (folder / name).write_text(text)
    with Server(tmp_path, "--content", str(tmp_path / "games")) as server:
        other = server.talk("other", "new", "light")
        other.wait_for("Your move")
        memory = psutil.Process(server.process.pid).memory_info
        before, waits, moves = memory().rss, [], 0
        # Only plain play lists thirty previews at once, and only a terminal draws the board.
        player = (server.connect if case == "rows" else server.talk)("ann", "new", "heavy")
        end = time.monotonic() + SECONDS
        while (began := time.monotonic()) < end:
            player.read()
            if case == "rows":
                player.press("1")
            elif moves < 30:
                player.type("1")
                moves += 1
            other.type("1")
            other.wait_for("Your move")
            waits.append(time.monotonic() - began)
            time.sleep(0.1)
        growth = (memory().rss - before) / MEGABYTE

    hold(f"heavy {case}: seconds of wait", max(waits))
    hold("heavy games: MB of growth", growth)
