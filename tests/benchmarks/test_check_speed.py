"""How long `backline check` takes, and how soon it refuses too much. All in CPU time."""

import re
import resource
import shutil
import subprocess
import sys
import time

import pytest

from backline import RuleError, library
from tests.benchmarks.baselines import hold, sized
from tests.support import bazaar, runaways
from tests.support.excess import EXCESSES, RUNAWAYS, run_away
from tests.support.sketches import turn

GAME = library.game_folder("garage-rock")
COMMAND = [sys.executable, "-c", "from backline.cli import main; main()", "check"]


def seconds_to_check(folder):
    """The best of three new processes, start-up included."""
    times = []
    for _ in range(sized(3, quick=1)):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([*COMMAND, folder], check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def with_more_cards(times, folder):
    """Copies of the gigs, offers, abilities and bot cards. Comments make each effect distinct."""
    shutil.copytree(GAME, folder)
    for file in ("gigs", "abilities", "bot_cards", "shops"):
        text = (GAME / f"{file}.toml").read_text("utf-8")
        text = text[text.index("[offer]") :] if file == "shops" else text
        # The game allows only two Dive Bars.
        text = text.replace("level = 0", "level = 1")
        for n in range(1, times):
            copy = re.sub(r"(?m)^(\[\w+\.\w+|\w+(?= = \{ (?:name|location) ))", rf"\1_c{n}", text)
            copy = re.sub(r'"(gain \d \w+|\w+\(\d\))"', rf'"\1 # {n}"', copy)
            (folder / f"{file}_{n}.toml").write_text(copy, "utf-8")
    return folder


def test_checking_garage_rock_with_more_and_more_cards(tmp_path):
    once, tenfold, fiftyfold = (
        seconds_to_check(with_more_cards(times, tmp_path / f"times{times}" / GAME.name))
        for times in (1, 10, 50)
    )
    print(f"\ncards ×1 {once:.2f} s, ×10 {tenfold:.2f} s, ×50 {fiftyfold:.2f} s")
    hold("check: seconds", once)
    hold("check: 10 times the cards, in checks", tenfold / once)
    hold("check: 50 times the cards, in checks", fiftyfold / once)


@pytest.mark.parametrize("excess", EXCESSES)
def test_too_much_is_refused_within_a_second(excess):
    bazaar.load()
    too_much, _ = EXCESSES[excess]()
    start = time.process_time()
    bazaar.refusal(too_much)
    hold("seconds to refuse too much", time.process_time() - start)


@pytest.mark.parametrize("runaway", RUNAWAYS)
def test_a_rule_that_runs_away_is_stopped_within_a_second(runaway):
    start = time.process_time()
    with pytest.raises(RuleError):
        run_away(RUNAWAYS[runaway][0])
    hold("seconds to refuse too much", time.process_time() - start)


@pytest.mark.parametrize("runaway", runaways.RUNAWAYS)
def test_a_turn_that_runs_away_is_stopped_within_a_second(runaway):
    body, rules, _ = runaways.RUNAWAYS[runaway]
    start = time.process_time()
    with pytest.raises(RuleError):
        turn(body, rules).moves()
    hold("seconds to refuse too much", time.process_time() - start)
