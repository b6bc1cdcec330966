"""Good play at Rock & Roll, worked out apart from the engine and its bots.

Within a turn the solver is exact: it tries every roll of the dice. It looks no further than the
turn, so it gives a song, a helper and each bonus a flat worth, and plans as if it held no helper.
"""

import re
import tomllib
from collections import Counter
from functools import cache
from itertools import combinations, product
from statistics import mean

from backline.library import CONTENT

FACES = ("vocals", "drums", "guitar", "bass", "solo", "gaffe")
FANS_FOR_NOTES = (0, 1, 2, 3, 5, 8, 12)
PENALTY = 1
SONG_WORTH, HELPER_WORTH = 2, 3
# For each 1 that a bonus names, the fans that it is worth in a usual turn.
BONUS_WORTH = {
    "win_fans": 1,
    "draw_helpers": HELPER_WORTH,
    "_steal_fans": 1.5,
    "_win_for_gaffes": 0.7,
    "_win_for_free_dice": 0.7,
    "_win_for_songs_of": 1,
    "_win_for_genres": 2.5,
    "_win_for_songs": 5,
    "_win_if_empty_handed": 0.4,
}
SONGS = tomllib.loads((CONTENT / "rock-and-roll/songs.toml").read_text("utf-8"))["song"]


@cache
def rolls(dice):
    """Each outcome, less its Gaffes, with its chance."""
    counts = Counter(
        tuple(sorted(face for face in roll if face != "gaffe"))
        for roll in product(FACES, repeat=dice)
    )
    return [(faces, count / 6**dice) for faces, count in counts.items()]


@cache
def bonus(song):
    parts = re.findall(r"(\w+)\(.*?(\d+)\)", SONGS[song]["bonus"])
    return sum(BONUS_WORTH[name] * int(amount) for name, amount in parts)


def payouts(song, mark, part, promised):
    """What stopping is worth after each number of notes."""
    length = len(SONGS[song]["notes"])
    return tuple(
        FANS_FOR_NOTES[min(notes, 6)]
        + (bonus(song) + promised) * (notes >= length)
        + SONG_WORTH * (notes > mark)
        for notes in range(len(part) + 1)
    )


def ending(fans, played, loose):
    gaffes = 6 - played - len(loose)
    return fans + HELPER_WORTH * (gaffes // 2)


def without(faces, others):
    left = list(faces)
    for face in others:
        if face in left:
            left.remove(face)
    return tuple(left)


@cache
def best(part, pays, played, loose, in_time):
    """The worth of the rest of a turn, and the dice to roll: None to end it."""
    while played < len(part) and part[played] in loose:
        loose, played, in_time = without(loose, [part[played]]), played + 1, True
    if not in_time:
        return ending(-PENALTY, played, loose), None
    choices = [(ending(pays[played], played, loose), None)]
    if played < len(part):
        useful = without(loose, without(loose, part[played:]))
        for count in range(min(len(useful) + 1, len(loose))):
            for kept in sorted(set(combinations(useful, count))):
                worth = rolling(part, pays, played, kept, len(loose) - count)
                choices.append((worth, without(loose, kept)))
    return max(choices, key=lambda choice: choice[0])


@cache
def rolling(part, pays, played, kept, dice):
    return sum(
        chance * best(part, pays, played, tuple(sorted(kept + faces)), False)[0]
        for faces, chance in rolls(dice)
    )


def plan(view, song=None):
    """`best` for the song being played, or for starting on `song`."""
    table = view["table"]
    song = song or table["current"]
    mark, notes = view["items"]["song"][song]["mark"], SONGS[song]["notes"]
    part = (*notes, *["solo"] * (mark + 1 - len(notes)))
    pays = payouts(song, mark, part, table["promised"])
    return best(part, pays, len(table["locked"]), tuple(sorted(table["loose"])), table["in_time"])


class Solver:
    def __init__(self):
        self._rolling = ()

    def choose(self, state):
        seat, moves = state.to_act, state.moves()
        view = state.view_for(seat).to_json()
        if moves[0] in SONGS:
            return max(moves, key=lambda song: plan(view, song)[0])
        if self._rolling:
            wanted, self._rolling = self._rolling, ()
            return next(move for move in moves if sorted(move.split("+")) == sorted(wanted))
        worth, dice = plan(view)
        helpers = {move: self._worth_after(state, move) for move in moves if "helper:" in move}
        if helpers and max(helpers.values()) - HELPER_WORTH > worth:
            return max(helpers, key=helpers.get)
        if dice is None:
            return "bow" if "bow" in moves else "give_up"
        loose = view["table"]["loose"]
        if len(dice) == len(loose):
            return "again"
        if sorted(dice) == sorted(
            without(loose, view["table"]["part"][len(view["table"]["locked"]) :])
        ):
            return "keep"
        self._rolling = dice
        return "pick"

    def _worth_after(self, state, move):
        seat = state.to_act
        tries = 12 if move in ("helper:roadie", "helper:second_take") else 1
        return mean(self._try(state.sample(seat, seed), move) for seed in range(tries))

    def _try(self, state, move):
        seat, turn = state.to_act, state.turn
        before = state.view_for(seat).to_json()["seats"][seat]
        state.play(move)
        view = state.view_for(seat).to_json()
        after = view["seats"][seat]
        won = after["fans"] - before["fans"]
        if state.over or state.turn != turn:
            drawn = len(after["hand"]) - (len(before["hand"]) - 1)
            return won + HELPER_WORTH * drawn + SONG_WORTH * (after["on_stage"] is not None)
        songs = [move for move in state.moves() if move in SONGS]
        return won + max(plan(view, song)[0] for song in songs or [None])


class Timid(Solver):
    """The same play, but it never rolls again."""

    def choose(self, state):
        move = super().choose(state)
        self._rolling = ()
        return "bow" if move in ("again", "keep", "pick") else move


class Reckless(Solver):
    """The same play, but it never stops while it can roll."""

    def choose(self, state):
        move = super().choose(state)
        onwards = [it for it in ("keep", "again") if it in state.moves()]
        return onwards[0] if move == "bow" and onwards else move
