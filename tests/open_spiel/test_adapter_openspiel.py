"""`backline.openspiel`: values, actions, chance, and copies."""

import copy
import gc
import os
import pickle
import subprocess
import sys
from collections import Counter
from math import prod
from random import Random

import pytest

import backline
from tests.support.shipped import GAMES, MODS
from tests.support.sketches import whole_game

pyspiel = pytest.importorskip("pyspiel", reason="run: make test-openspiel")

from open_spiel.python.algorithms import cfr, expected_game_score, exploitability, mcts  # noqa: E402

Type = pyspiel.GameType
POINTS = "each player has:\n    points: number\nrank players by points\n"


def sketched(rules, players=2, **settings):
    return backline.openspiel(whole_game(rules, f"[{players}]"), **settings)


def offered(state):
    return [state.action_to_string(action) for action in state.legal_actions()]


def after(game, *names):
    state = game.new_initial_state()
    for name in names:
        state.apply_action(state.string_to_action(name))
    return state


def odds(state):
    return {state.action_to_string(action): chance for action, chance in state.chance_outcomes()}


def every_state(state):
    yield state
    for action in state.legal_actions():
        yield from every_state(state.child(action))


def moves_within_reach(state):
    """The ids of the moves that the seat to act can spell from here."""
    for action, name in zip(state.legal_actions(), offered(state), strict=True):
        yield from moves_within_reach(state.child(action)) if name.endswith("...") else [name]


def test_cfr_solves_kuhn_poker_to_its_known_value():
    game = backline.openspiel("kuhn-poker", players=2)
    solver = cfr.CFRPlusSolver(game)
    for _ in range(150):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()

    value = expected_game_score.policy_value(game.new_initial_state(), [policy, policy])

    assert value == pytest.approx([-1 / 18, 1 / 18], abs=2e-4)
    assert exploitability.exploitability(game, policy) < 2e-3


@pytest.mark.parametrize("players", [2, 3])
def test_the_solvers_in_cpp_find_the_same_game_as_openspiels_own(players):
    def figures(game):
        solver = pyspiel.CFRSolver(game)
        for _ in range(3):
            solver.evaluate_and_update_policy()
        deciding = (it for it in every_state(game.new_initial_state()) if it.is_player_node())
        return (
            len({it.information_state_string() for it in deciding}),
            (game.min_utility(), game.max_utility(), game.max_game_length(), game.utility_sum()),
            round(pyspiel.nash_conv(game, solver.average_policy()), 9),
        )

    theirs = pyspiel.load_game(f"kuhn_poker(players={players})")

    assert figures(backline.openspiel("kuhn-poker", players)) == figures(theirs)


def test_openspiels_tree_search_takes_a_win():
    game = backline.openspiel("tic-tac-toe")
    state = after(game, "top_left", "left", "top", "centre")
    bot = mcts.MCTSBot(game, 2, 200, mcts.RandomRolloutEvaluator())

    state.apply_action(bot.step(state))

    assert state.returns() == [1, -1]


@pytest.mark.parametrize(
    ("name", "players", "chance", "information", "utility"),
    [
        ("chess", 2, "DETERMINISTIC", "PERFECT", "ZERO_SUM"),
        ("pig", 3, "EXPLICIT_STOCHASTIC", "PERFECT", "ZERO_SUM"),
        ("world-tour", 2, "EXPLICIT_STOCHASTIC", "IMPERFECT", "ZERO_SUM"),
        ("liars-dice", 2, "EXPLICIT_STOCHASTIC", "IMPERFECT", "ZERO_SUM"),
        ("soundcheck", 3, "EXPLICIT_STOCHASTIC", "IMPERFECT", "IDENTICAL"),
        ("werewolf", 5, "EXPLICIT_STOCHASTIC", "IMPERFECT", "GENERAL_SUM"),
    ],
)
def test_a_game_says_what_sort_it_is(name, players, chance, information, utility):
    it = backline.openspiel(name, players).get_type()

    assert it.chance_mode == getattr(Type.ChanceMode, chance)
    assert it.information == getattr(Type.Information, f"{information}_INFORMATION")
    assert it.utility == getattr(Type.Utility, utility)


@pytest.mark.parametrize(
    ("ending", "utility", "returns"),
    [
        ("gain 5 first(players).points", None, [1, -0.5, -0.5]),
        ("lose 5 first(players).points", None, [-0.5, 0.25, 0.25]),
        ("gain 0 first(players).points", None, [0, 0, 0]),
        ("gain 5 first(players).points", "scores", [5, 0, 0]),
        ("end the game in victory for last(players)", None, [-0.5, -0.5, 1]),
        ("end the game in victory for first(2, players)", None, [1, 1, -1]),
        ("end the game in victory", None, [1, 1, 1]),
        ("end the game in defeat", None, [-1, -1, -1]),
    ],
)
def test_what_an_ending_is_worth(ending, utility, returns):
    rules = f"{POINTS}to play:\n    turn of first(players):\n        choose n from [1]\n"
    game = sketched(f"{rules}    {ending}\n", 3, utility=utility)

    assert after(game, "1").returns() == returns
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)


def test_a_game_that_is_too_long_is_cut_short_as_a_draw():
    game = backline.openspiel("chess", max_game_length=2)

    state = after(game, "go:e2:e4", "go:e7:e5")

    assert (state.is_terminal(), state.returns(), game.max_game_length()) == (True, [0, 0], 2)


@pytest.mark.parametrize(
    ("name", "options", "count"),
    [("tic-tac-toe", {}, 9), ("connect-four", {}, 7), ("pig", {}, 2), ("kuhn-poker", {}, 4)],
)
def test_a_plain_game_has_no_more_actions_than_moves(name, options, count):
    assert backline.openspiel(name, options=options).num_distinct_actions() == count


@pytest.mark.parametrize("name", GAMES)
def test_the_actions_spell_the_moves_on_offer_and_the_record_replays(name):
    game, random = backline.load(name), Random(1)
    state = backline.openspiel(game, game.player_counts[-1]).new_initial_state()
    is_spelling, decisions = False, 0
    while not state.is_terminal() and decisions < 120:
        if not (state.is_chance_node() or is_spelling):
            decisions += 1
            if decisions % 12 == 1:
                ours = backline.replay(state.record())
                assert state.current_player() == ours.deciding[0]
                assert sorted(moves_within_reach(state)) == sorted(ours.moves(ours.deciding[0]))
        action = random.choice(state.legal_actions())
        is_spelling = state.action_to_string(action).endswith("...")
        state.apply_action(action)

    assert decisions > 1


def test_a_selection_is_picked_one_card_at_a_time():
    game = sketched(f"""{POINTS}kind card is ant, bee, cat
to play:
    turn of first(players):
        choose 0..2 cards from [ant, ant, bee, cat]
""")

    assert offered(after(game)) == ["ant ...", "bee ...", "cat", "nothing"]
    assert offered(after(game, "ant ...")) == ["ant+ant", "ant+bee", "ant+cat", "ant"]
    assert after(game, "ant ...", "ant").record()["steps"] == ["ant"]


def test_a_huge_product_is_bound_one_name_at_a_time():
    game = sketched(f"""{POINTS}to play:
    turn of first(players):
        choose one:
            aim "Aim" for each x in 1..200, y in 1..200 where x <= 2 and y <= x:
                gain y points
            rest "Rest": gain 0 points
""")

    assert game.num_distinct_actions() == 202
    assert offered(after(game)) == ["aim: ...", "rest"]
    assert offered(after(game, "aim: ...")) == ["aim:1:1", "2 ..."]
    assert offered(after(game, "aim: ...", "2 ...")) == ["aim:2:1", "aim:2:2"]


def test_numbers_with_no_bounds_can_all_be_chosen_and_rolled():
    game = sketched(f"""{POINTS}to play:
    turn of first(players):
        gain 100 points
        choose one:
            take "Take" for each k in [3, points, points + 1, points * 10, -points]:
                gain k points
        choose n from [3, points, points + 1, points * 10, -points]
        roll luck from [points * 2, 5, points, points]
""")
    state = after(game, "take:3")

    assert sorted(moves_within_reach(after(game))) == sorted(
        f"take:{n}" for n in (3, 100, 101, 1000, -100)
    )
    assert sorted(map(int, moves_within_reach(state))) == [-103, 3, 103, 104, 1030]
    assert odds(after(game, "take:3", "3")) == {"5": 0.25, "103": 0.5, "206": 0.25}
    pyspiel.random_sim_test(game, num_sims=20, serialize=True, verbose=False)


@pytest.mark.parametrize(
    ("lines", "numbers"),
    [
        ("choose n from 1..count(players) * 2", [1, 2, 3, 4]),
        ("choose n from [min(every k in [7] where k < 0), 2 - 5, 7 % 4]", [-3, 0, 3]),
        ("set capped to 50\n        choose n from [capped]", [4]),
        ("let k = 1\n        repeat 7 times: set k to k * 2\n        choose n from [k]", [128]),
        ("let k = 0\n        repeat 9 times: lose 1 k\n        choose n from [-5 - k]", [4]),
    ],
)
def test_a_number_has_an_action_however_it_is_worked_out(lines, numbers):
    game = sketched(f"""{POINTS}the table has:
    capped: number from 2 to 4, extra is lost, starting at 2
to play:
    turn of first(players):
        {lines}
""")

    assert sorted(map(int, moves_within_reach(after(game)))) == numbers


def test_a_shuffle_draws_one_card_at_a_time_with_copies_merged():
    game = sketched(f"""{POINTS}kind card is ant, bee
the table has:
    deck: pile of card
to play:
    add [ant, ant, ant, bee] to deck
    shuffle deck
    roll 2 dice from [1, 1, 2]
""")
    orders = Counter()
    for end in (it for it in every_state(after(game)) if it.is_terminal()):
        state, chances = after(game), []
        for action in end.history():
            chances.append(dict(state.chance_outcomes())[action])
            state.apply_action(action)
        orders[tuple(backline.replay(end.record()).view(0)["table"]["deck"])] += prod(chances)

    assert odds(after(game)) == {"ant": 3 / 4, "bee": 1 / 4}
    assert odds(after(game, "ant")) == {"ant": 2 / 3, "bee": 1 / 3}
    assert odds(after(game, "bee")) == odds(after(game, "bee", "2")) == {"1": 2 / 3, "2": 1 / 3}
    assert list(orders.values()) == pytest.approx([1 / 4] * 4)


def test_an_action_that_is_not_on_offer_changes_nothing():
    state = after(backline.openspiel("tic-tac-toe"), "centre")

    with pytest.raises(backline.IllegalMove, match="action 4 is not on offer"):
        state.apply_action(4)

    assert (state.history(), str(state)) == ([4], "centre")


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_goes_its_own_way_even_once_nobody_holds_its_game(duplicate):
    state = after(backline.openspiel("kuhn-poker"), "king")
    gc.collect()

    twin = duplicate(state)
    gc.collect()
    twin.apply_action(twin.clone().string_to_action("jack"))

    assert (str(state), str(twin)) == ("[king ...]", "[king jack queen]")
    assert (len(state.history()), len(twin.history())) == (1, 2)


def test_another_process_has_the_same_numbers_and_reads_what_this_one_wrote():
    modded = backline.load("garage-rock", [next(iter(MODS.values()))])
    states = [backline.openspiel(it, 3).new_initial_state() for it in (modded, "rock-and-roll")]
    for state in states:
        for _ in range(250):
            state.apply_action(Random(len(state.history())).choice(state.legal_actions()))
    texts = [pyspiel.serialize_game_and_state(it.get_game(), it) for it in states]
    script = """
import pickle, sys, backline, pyspiel
pickled, (modded, shipped) = pickle.load(sys.stdin.buffer)
backline.openspiel("pig")
try:
    pyspiel.deserialize_game_and_state(modded)
except ValueError as error:
    refusal = str(error)
states = pickle.loads(pickled), pyspiel.deserialize_game_and_state(shipped)[1]
seen = [(str(it), it.information_state_string(1), it.observation_tensor(1)) for it in states]
pickle.dump((refusal, seen), sys.stdout.buffer)
"""

    done = subprocess.run(
        [sys.executable, "-c", script],
        input=pickle.dumps((pickle.dumps(states[0]), texts)),
        env=os.environ | {"PYTHONHASHSEED": "7"},
        capture_output=True,
        timeout=200,
    )

    assert done.returncode == 0, done.stderr.decode()
    refusal, seen = pickle.loads(done.stdout)
    assert "give that game to backline.openspiel first" in refusal
    assert seen == [
        (str(it), it.information_state_string(1), it.observation_tensor(1)) for it in states
    ]


def test_openspiel_loads_a_game_by_its_parameters():
    ours = backline.openspiel("hex", options={"size": 5, "swap_rule": True})

    loaded = pyspiel.load_game("backline(game=hex,options=size:5;swap_rule:true)")

    assert str(loaded) == str(ours) == str(pickle.loads(pickle.dumps(ours)))
    assert len(loaded.new_initial_state().legal_actions()) == 25


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"players": 9}, "is for 2, 3 or 4 players"),
        ({"options": {"gaol": 20}}, 'did you mean "goal"'),
        ({"utility": "chips"}, '"wins" or "scores"'),
        ({"max_game_length": 0}, "from 1 to"),
    ],
)
def test_a_wrong_argument_says_what_is_allowed(settings, words):
    with pytest.raises(ValueError, match=words):
        backline.openspiel("pig", **settings)
