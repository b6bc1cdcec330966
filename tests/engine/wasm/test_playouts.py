from collections import Counter
from statistics import fmean
from textwrap import indent

import pytest

import backline
from backline_engine.chance import SeededChance
from backline_engine.errors import RuleError
from backline_engine.wasm import abi
from tests.support import bazaar, excess, heavy
from tests.support.runaways import RUNAWAYS
from tests.support.sketches import SHUFFLED, sketch, turn

pytestmark = pytest.mark.filterwarnings("error::backline_engine.wasm.errors.SlowEngineWarning")

LIMITS = {name: it[:2] for name, it in RUNAWAYS.items()} | {
    "a sum past the largest number": ("gain sum([999999999, coins]) points", ""),
    "a zone past the longest list": ("add [ant] * 2000 to row\nadd bee to row", ""),
    "too many moves of several names": (
        'choose one:\n    go "Go" for each a in 1..80, b in 1..80: stop',
        "",
    ),
    "too many moves of several lines": (
        "choose one:\n" + "".join(f'    {it} "Go" for each n in 1..2000: stop\n' for it in "abc"),
        "",
    ),
    "steps just past the limit": ("repeat 150 times:\n    repeat 2000 times: gain 0 points", ""),
}


def message_of(work):
    with pytest.raises(RuleError) as caught:
        work()
    return str(caught.value)


def one_turn(body, rules=""):
    return sketch(f"to play:\n    turn of players[1]:\n{indent(body, ' ' * 8)}\n{rules}")


def assert_even(counts, kinds):
    """Within four standard deviations each."""
    expected = counts.total() / len(kinds)
    assert set(counts) == set(kinds)
    assert all(abs(it - expected) < 4 * expected**0.5 for it in counts.values()), counts


def test_random_tic_tac_toe_has_its_known_odds():
    batch = backline.load("tic-tac-toe").playouts(30_000, seed=1)

    outcomes = Counter(map(tuple, batch.returns))
    odds = {(1, 0): 737 / 1260, (0, 1): 121 / 420, (0.5, 0.5): 8 / 63}
    assert {it: count / 30_000 for it, count in outcomes.items()} == pytest.approx(odds, abs=0.012)
    assert batch.moves / 30_000 == pytest.approx(7.626, abs=0.03)


def test_a_seed_gives_the_same_games_however_many_are_asked_for():
    game = backline.load("pig")

    assert game.playouts(50, seed=-3).returns[:20] == game.playouts(20, seed=-3).returns
    assert game.playouts(50, seed=1) != game.playouts(50, seed=2)
    assert game.playouts(0) == (0, [])


def test_players_and_options_are_heeded():
    game = backline.load("pig")
    low, *_, high = sorted(game.manifest.options["goal"].values)

    short, long = (game.playouts(50, 3, 1, {"goal": it}) for it in (low, high))

    assert short.moves < long.moves
    assert {len(it) for it in short.returns} == {3}
    assert fmean(map(sum, short.returns)) == pytest.approx(1)


@pytest.mark.parametrize(
    "given", [{"games": -1}, {"games": 1.5}, {"players": 9}, {"seed": "a"}, {"options": {"a": 1}}]
)
def test_bad_arguments_are_refused(given):
    with pytest.raises(ValueError):
        backline.load("tic-tac-toe").playouts(**{"games": 1} | given)


@pytest.mark.slow
@pytest.mark.parametrize(("body", "rules"), LIMITS.values(), ids=LIMITS)
def test_a_limit_stops_a_playout_with_the_words_of_a_move(body, rules):
    game = one_turn(body, rules)

    assert message_of(lambda: game.playouts(1)) == message_of(lambda: game.new().moves())


def test_asking_nobody_breaks_a_playout_as_it_does_a_move():
    asked = "[first(every p in players where p.coins > 5)]"
    game = one_turn(f"as each of {asked}: gain 0 players[1].points")

    assert message_of(lambda: game.playouts(1)) == message_of(game.new)


def test_a_mod_that_runs_away_in_mid_game_is_named():
    rules, _ = excess.RUNAWAYS["huge number"]
    game = bazaar.load(bazaar.mod(rules=rules))

    expected = message_of(lambda: excess.run_away(rules))
    assert message_of(lambda: game.playouts(50, 2, seed=1)) == expected


def test_a_game_that_never_ends_is_stopped():
    message = message_of(lambda: heavy.heavy(heavy.files()).playouts(1))

    assert message.startswith("heavy/play.rules:4: the game was not over after 10,000 random moves")


def test_a_move_that_comes_near_the_limit_on_steps_is_still_made():
    game = heavy.heavy(heavy.files("set points to heavy(tick)\nend the game"))

    assert game.playouts(1) == (1, [[1]])


def test_a_random_move_is_any_legal_one_with_equal_chance():
    game = one_turn(
        "choose one:\n"
        '    buy "Buy" for each n in 1..9: pay n coins\n'
        '    else beg "Beg": stop\n'
        '    sell "Sell" for each n in 4..5: pay n coins\n'
        '    else swap "Swap" for each a in [ant, ant, bee], b in 1..2 where a.value != b: stop\n'
        '    rest "Rest": stop'
    )

    assert_even(first_moves(game), ["buy:1", "buy:2", "buy:3", "swap:ant:2", "swap:bee:1", "rest"])


def test_a_random_selection_is_any_legal_one_with_equal_chance():
    game = one_turn(
        "choose 1..3 cards from [ant, ant, bee, cat] where cards != [bee]\n"
        "pay sum(card.value for each card in cards) coins"
    )

    assert_even(first_moves(game), ["ant", "cat", "ant+ant", "ant+bee"])


def first_moves(game):
    sandbox = game.backend.sandbox()
    start = sandbox.place(game.before_set_up(2, {}, SeededChance(0)).slots)
    results = sandbox.reserve(4 * 3 * 6_000)
    sandbox.set_registers(noted=abi.STEPS_AT)
    sandbox.call("playouts", start, 1, 0, 6_000, results, 10**9)
    steps = sandbox.read(abi.STEPS_AT, sandbox.register("noted"))
    return Counter(move for move, _ in sandbox.steps.moves(steps))


def test_a_sample_keeps_what_the_seat_sees_and_deals_the_rest_evenly():
    dealing = "for each p in players: deal 1 from deck to p.hand\ndeal 1 from deck to row\n"
    state = turn(dealing + "choose n from 1..2", SHUFFLED)
    sandbox, seen = state.game.backend.sandbox(), state.view(0)
    start, hands = sandbox.place(state.slots), Counter()
    own_key, others_keys = sandbox.call("key_of_seat", 0), set()

    for seed in range(300):
        sandbox.call("load", start)
        sandbox.call("sample_for", 0, seed)
        world = state._with(sandbox.slots())
        assert (world.view(0), sandbox.call("key_of_seat", 0)) == (seen, own_key)
        hands.update(world.view(1)["seats"][1]["hand"])
        others_keys.add(sandbox.call("key_of_seat", 1))

    unseen = {"ant", "bee", "cat", "dog", "elk"} - {
        *seen["seats"][0]["hand"],
        *seen["table"]["row"],
    }
    assert_even(hands, unseen)
    assert len(others_keys) == len(unseen)
