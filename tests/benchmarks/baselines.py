"""What each benchmark is held to: a figure from docs/measurements.md, and a margin for noise.

BENCH_QUICK=1 shortens every benchmark to check that it runs, and holds no figure to its baseline.
"""

import math
import os
from typing import NamedTuple

QUICK = bool(os.environ.get("BENCH_QUICK"))


class Baseline(NamedTuple):
    figure: float
    lowest: float = -math.inf
    highest: float = math.inf


def may_fall(figure, share):
    return Baseline(figure, lowest=figure * (1 - share))


def may_rise(figure, share):
    return Baseline(figure, highest=figure * (1 + share))


def may_move(figure, share):
    return Baseline(figure, figure * (1 - share), figure * (1 + share))


def at_least(target):
    return Baseline(target, lowest=target)


def limit(figure):
    """For what is only bounded, with no measured figure on record."""
    return Baseline(figure, highest=figure)


BASELINES = {
    # A ratio within one run can differ by a fifth between machines.
    "tic-tac-toe: times OpenSpiel's rate": may_fall(3.8, 0.25),
    "garage-rock: times OpenSpiel's rate": may_fall(0.17, 0.25),
    "rock-and-roll: times OpenSpiel's rate": may_fall(0.57, 0.25),
    "label-legends: times OpenSpiel's rate": may_fall(0.69, 0.25),
    "garage-rock: playouts, in 0.1.0's": at_least(30),
    "rock-and-roll: playouts, in 0.1.0's": at_least(30),
    "label-legends: playouts, in 0.1.0's": at_least(30),
    "tic-tac-toe: playouts, in OpenSpiel's": at_least(1),
    "connect-four: playouts, in OpenSpiel's": at_least(1),
    "hex: playouts, in OpenSpiel's": at_least(1),
    "chess: playouts, in OpenSpiel's": at_least(0.3),
    "compiling, in checks": limit(2),
    "a clone, in moves": may_rise(3 / 196, 1),
    "a sample, in moves": may_rise(65 / 196, 1),
    "a view, in moves": may_rise(606 / 196, 1),
    "a late clone, in early ones": may_rise(1, 1),
    "chess: a move and the list of replies, ms": Baseline(4, highest=20),
    "a cursor key on a board, in those among things": may_rise(1.2, 0.4),
    "µs to show a move": limit(6000),
    "garage-rock: keys for a turn": Baseline(3.9, highest=5),
    "check: seconds": may_rise(0.6, 0.7),
    "check: 10 times the cards, in checks": may_rise(1.2 / 0.6, 0.5),
    "check: 50 times the cards, in checks": may_rise(2.9 / 0.6, 0.5),
    "lsp: seconds for a request": limit(0.3),
    "seconds to refuse too much": limit(1),
    "lab: a report with random bots, in 0.1.0's": at_least(20),
    "lab: a report with medium bots, in 0.1.0's": at_least(10),
    "lab: the lead of 0.1.0's medium over today's, in fans": limit(0),
    "lab: two cores, in ones": may_fall(1.73, 0.15),
    "lab: memory for ten times the games": may_rise(1, 0.05),
    "bots: longest thought, ms": limit(2000),
    "kuhn-poker: exploitability, top of the interval": limit(0.05),
    "leduc poker: exploitability": limit(0.05),
    "bluffing: longest thought, ms": limit(300),
    "points gained from the past, top of the interval": at_least(0),
    "easy: mean thought, ms": limit(3),
    "medium: mean thought, ms": limit(30),
    "hard: mean thought, ms": limit(300),
    "garage-rock for 2, hard against 0.1.0's: top of the interval": at_least(0.7),
    "rock-and-roll for 3, hard against 0.1.0's: top of the interval": at_least(1.5 / 3),
    "label-legends for 4, hard against 0.1.0's: top of the interval": at_least(1.5 / 4),
    "shipped training against worth: bottom of the interval": at_least(0.5),
    "trained hard against 0.1.0's medium: top of the interval": at_least(0.5),
    "connect-four, hard against OpenSpiel: top of the interval": at_least(0.55),
    "hex, hard against OpenSpiel: top of the interval": at_least(0.55),
    "a level in a main game: top of the interval, in even shares": at_least(1.5),
    "a level in another game: top of the interval, in even shares": at_least(1),
    "a level's gain in a common score: top of the interval": at_least(0),
    "pig, hard against the best possible: top of the interval": at_least(0.47),
    # To say "even" every time would score 0.25.
    **{
        f"coach: Brier score at {game}": limit(0.25)
        for game in ("soundcheck", "garage-rock", "liars-dice", "connect-four")
    },
    # Here the coach does no better than that.
    "coach: Brier score at werewolf": may_rise(0.247, 0.08),
    "coach: the slowest hint on a busy server, s": limit(2),
    # These games are seeded. The margins are for an edit that deals them differently.
    "garage-rock for 2: winners with a Rock Star": may_fall(0.70, 0.15),
    "garage-rock for 4: winners with a Rock Star": may_fall(0.76, 0.15),
    "rock-and-roll: turns with a risky reroll": may_move(0.38, 0.1),
    "rock-and-roll: minutes": may_move(14, 0.2),
    "rock-and-roll: games that leave a crowd": limit(0.05),
    "rock-and-roll: wins against Timid": may_fall(0.77, 0.12),
    "rock-and-roll: wins against Reckless": may_fall(0.62, 0.15),
    # Near a full core, a small drift in the machine's pace is a large one in lag.
    "200 players: key, 95%, ms": Baseline(20, highest=50),
    "200 players: key beside rough clients, 95%, ms": may_rise(250, 1),
    "200 players: a table's first frame, 95%, ms": may_rise(340, 1.5),
    "200 players: CPU for a move and viewer, ms": may_rise(4.3, 0.5),
    "CPU for a move and viewer, in 0.1.0's": may_rise(0.67, 0.15),
    "200 players: bytes for a key": may_rise(680, 0.25),
    "200 players: idle CPU, %": may_rise(0.7, 1),
    "200 players: memory, in processes for each": may_rise(1 / 44, 0.25),
    "load: moves made, of those due": may_fall(1, 0.05),
    "presence: load, in that without": limit(1.1),
    "presence: idle CPU, %": limit(1),
    "longest takeover, s": limit(5),
    "two processes: CPU for a move, in one's": limit(1.3),
    "a move seen on another process, 95%, ms": limit(50),
    "load: MB for rough clients": limit(50),
    "ceiling: moves a second": may_fall(40, 0.25),
    "heavy rows: seconds of wait": may_rise(0.2, 2),
    "heavy previews: seconds of wait": may_rise(0.3, 2),
    "heavy forced: seconds of wait": may_rise(0.2, 2),
    "heavy log: seconds of wait": may_rise(0.3, 2),
    "heavy games: MB of growth": may_rise(15, 1.5),
    "memory after many visits, in that after few": may_rise(129 / 128, 0.04),
    "starting with many games, in that with few": may_rise(1, 0.25),
    "the lobby with many games, in that with few": may_rise(49 / 40, 0.3),
}


def sized(full, *, quick):
    return quick if QUICK else full


def hold(name, figure):
    baseline = BASELINES[name]
    words = f"{name}: {figure:.4g}, against a baseline of {baseline.figure:.4g}"
    print(f"\n{words}", end="", flush=True)
    assert QUICK or baseline.lowest <= figure <= baseline.highest, words
