import pytest

import backline
from backline_engine.coaching import Judgement, PlannedMove, Suggestion
from backline_engine.loading import load_game
from backline_engine.protocol import Refused
from backline_rules.content.sources import Source
from backline_rules.text import text_of
from backline_ui.presenting.replay import Replay
from backline_ui.textual.table.replay import ReplayScreen
from tests.support.fairground import fairground
from tests.support.hall import ladder
from tests.support.table_screen import SeededTable, in_a_loop, showing, viewing


def planned(move):
    return PlannedMove(move, text_of(move.capitalize()))


class GivenAnalysis:
    is_partial = False

    def __init__(self):
        self.judgements, self.progress, self.listeners, self.looked_at = {}, 0.25, [], []

    def has_seen(self, move):
        return move in self.judgements

    def subscribe(self, changed):
        self.listeners.append(changed)
        return self.listeners.clear

    def look_at(self, move):
        self.looked_at.append(move)

    def add(self, at, seat, played, best):
        better = Suggestion(planned("leap"), best, (planned("gamble"),))
        self.judgements[at] = Judgement(seat, Suggestion(planned("step"), played), better)
        self.listeners[0]()


def replay():
    table = SeededTable(ladder(), rivals_move=False)
    for _ in range(12):
        table.play_once("step")
    return Replay(table.record())


@in_a_loop
async def test_h_goes_round_a_hints_moves_and_enter_follows_the_plan_of_one():
    table = SeededTable(ladder())
    table.plans["leap"] = (planned("gamble"),)
    async with viewing(table) as viewer:
        await viewer.press("h")
        await viewer.sees("▶  62% Gamble")
        assert "7% Step" in viewer.text and "then Gamble" in viewer.text

        await viewer.press("h")
        assert "▶  50% Leap" in viewer.text
        await viewer.press("enter")
        assert "The plan" in viewer.text
        await viewer.press("enter")

        assert table.played == ["leap", "gamble"]
        assert "chance to win" not in viewer.text


@in_a_loop
async def test_a_suggestion_is_played_by_two_clicks_and_esc_closes_a_hint():
    table = SeededTable(fairground())
    async with viewing(table) as viewer:
        await viewer.press("h")
        await viewer.sees("62%")
        await viewer.press("escape")
        assert "62%" not in viewer.text

        wanted = table.state.moves()[-2]
        await viewer.press("h")
        await viewer.sees("50%")
        await viewer.click("50%")
        assert not table.played
        await viewer.click("50%")
        assert table.played == [wanted]


@in_a_loop
async def test_a_hint_and_a_replay_tell_apart_picks_that_have_the_same_label():
    files = {
        "game.toml": 'format = 1\nname = "Pack"\nplayers = [1]\n',
        "game.rules": """
kind thing is rope, lamp, map
to play:
    turn of first(players):
        choose 2 things from every thing showing "Pack {count(things)}"
    end the game in victory
""",
    }
    table = SeededTable(load_game([Source("pack", files)]), players=1)
    async with viewing(table) as viewer:
        await viewer.press("h")
        await viewer.sees("Pack 2 (Rope, Lamp)")
        assert "Pack 2 (Lamp, Map)" in viewer.text

    table.play_once("rope+map")
    async with showing(lambda: ReplayScreen(Replay(table.record()))) as viewer:
        assert "▶ Pack 2 (Rope, Map)" in viewer.text


@in_a_loop
async def test_the_replay_fills_in_and_m_goes_to_the_seats_costliest_move_first():
    analysis = GivenAnalysis()
    async with showing(lambda: ReplayScreen(replay(), seat=0, analysis=analysis)) as viewer:
        await viewer.press("m")
        assert "No costly move by Moth so far: 25% judged." in viewer.text

        analysis.progress = 0.5
        analysis.add(0, 0, 0.5, 0.52)
        await viewer.sees("As good as any: 50% to win")
        assert "so far: 50% judged." in viewer.footer
        analysis.add(1, 0, 0.4, 0.5)
        await viewer.sees("q leave")
        analysis.add(2, 1, 0.1, 0.6)
        analysis.add(8, 0, 0.6, 0.9)
        await viewer.press("m")
        assert "Move 9 of 12" in viewer.text
        assert "Costly: 90% → 60% to win" in viewer.text
        assert "Better, 90%: Leap, then: Gamble" in viewer.text

        await viewer.press("c", "m")
        assert "▶ Move 2, Moth, 50% → 40%: Step" in viewer.text
        assert "Move 3, Wasp" not in viewer.text
        assert analysis.looked_at == [8, 1]
        await viewer.click("Move 9, Moth")
        assert "Move 9 of 12" in viewer.text

        await viewer.press("q")
    assert not analysis.listeners


@pytest.mark.parametrize("size", [(80, 24), (80, 25)])
@in_a_loop
async def test_the_chart_marks_an_even_chance_and_turns_at_the_mark_of_a_move(size):
    analysis = GivenAnalysis()
    async with showing(lambda: ReplayScreen(replay(), seat=0, analysis=analysis), size) as viewer:
        analysis.add(0, 0, 0, 0)
        analysis.add(5, 0, 0, 1)
        await viewer.press("c", "m")

        top, middle, axis = (
            next(line for line in viewer.text.splitlines() if mark in line)
            for mark in ("100%┤", "50%┤", "▲")
        )
        assert top[axis.index("▲")] + middle[axis.index("▲")] == "╭│"


@in_a_loop
async def test_narrow_boxes_keep_whole_titles_and_say_whose_view_it_is():
    table = SeededTable(backline.load("liars-dice")).play_until(lambda state: state.turn > 2)
    analysis = GivenAnalysis()
    analysis.progress = 1
    async with showing(lambda: ReplayScreen(Replay(table.record()), analysis=analysis)) as viewer:
        assert "─ spectator ─" in viewer.text and "─ Chance to win ─" in viewer.text
        await viewer.press("p")
        assert "─ Moth's view ─" in viewer.text


@in_a_loop
async def test_t_plays_on_in_the_seat_being_looked_at_or_says_why_not():
    async def play_from(moves, seat):
        if not moves:
            raise Refused("Not from here.")
        return moves, seat

    async with showing(lambda: ReplayScreen(replay(), play_from=play_from)) as viewer:
        await viewer.press("t")
        assert "Not from here." in viewer.footer

        await viewer.press("right", "p", "p", "t")
        assert viewer.app.left_with == (1, 1)
