"""The lab, checked against games whose answers are known."""

from collections import Counter

import pytest

import backline
from backline_engine.game import Game
from backline_engine.lab import statistics
from backline_engine.lab.comparison import compare_games, comparison_report
from backline_engine.lab.playtest import Playtest
from backline_engine.lab.report import report
from backline_engine.lab.tally import MOST_RECORDS, Tally, tally_games
from backline_engine.lab.variations import swept, with_and_without_mods
from tests.support.drafting import WARES, game_of, market


def simulated(game, games, bots=("random", "random"), **settings):
    playtest = Playtest(game, bots, **settings)
    return report(playtest, tally_games(playtest, range(games)))


def compared(versions, games):
    return comparison_report(versions, compare_games(versions, range(games)))


def measure(version, name):
    return next(it for it in version["measures"] if it["name"] == name)


def flags(found):
    return {it["id"]: it["flags"] for it in found["items"] if it["flags"]}


def test_random_tic_tac_toe_comes_out_as_the_mathematics_says():
    found = simulated(backline.load("tic-tac-toe"), 2_000)

    first, second = found["seats"]
    # Three standard errors.
    assert first["sole_win_rate"] == pytest.approx(0.585, abs=0.033)
    assert second["sole_win_rate"] == pytest.approx(0.288, abs=0.031)
    assert found["shared_win_rate"] == pytest.approx(0.127, abs=0.023)
    assert first["win_rate"] == pytest.approx(first["sole_win_rate"] + found["shared_win_rate"] / 2)
    assert first["beyond_noise"]
    assert (found["turns"]["min"], found["turns"]["max"]) == (5, 9)


def test_a_planted_strong_card_and_a_planted_dead_one_are_flagged():
    game = market("[ware.silk]\nvalue = 12\n[ware.salt]\nvalue = -9", "worth = coins\n")

    found = simulated(game, 120, ("easy", "easy"))

    flagged = flags(found)
    assert flagged.pop("ware.silk") == ["nearly always taken", "takers win more"]
    assert flagged.pop("ware.salt") == ["never taken"]
    # Whoever took an ordinary ware missed the silk that turn.
    assert all(it == ["takers win less"] for it in flagged.values())
    assert found["never_chosen"] == ["ware.salt"]


def test_declining_a_choice_is_not_listed_as_an_action():
    game = game_of(
        "kind card\neach player has:\n    points: number\nrank players by points\nto play:\n"
        "    turn of players[1]:\n        may choose card from every card\n"
        "        gain (0 if card is nothing else 1) points\n",
        items="[card]\nace = {}\n",
    )

    found = simulated(game, 3, ("medium",) * 2)

    assert [it["id"] for it in found["items"]] == ["card.ace"]
    assert [it["what"] for it in found["never_reached"]] == ["the case in which nothing is chosen"]


def test_a_fair_game_shows_nothing_but_noise():
    found = simulated(market(), 400, ("random",) * 3)

    assert flags(found) == {}
    assert not any(seat["beyond_noise"] for seat in found["seats"])
    assert found["never_reached"] == []
    sources = {it["source"]: it["mean"] for it in found["point_sources"]}
    assert sources == {"wares": 6, "luck": pytest.approx(7, abs=0.25)}
    for item in found["items"]:
        assert item["offered"] == pytest.approx(400 * 6 * 3 / len(WARES), rel=0.1)
        assert item["take_rate"] == pytest.approx(1 / 3, abs=0.06)


def test_what_is_bought_counts_for_the_shop_that_sells_it():
    game = game_of(
        "kind shop\nkind ware:\n    shop: shop\n    rival: shop\n"
        f"{PLAIN}to play:\n    as players[1]:\n"
        '        choose ware from every ware asking "Buy"\n',
        items="[shop]\nbaker = {}\ngrocer = {}\nshut = {}\n[ware]\n"
        'bun = { shop = "baker", rival = "shut" }\n'
        'fig = { shop = "grocer", rival = "shut" }\n'
        'yam = { shop = "grocer", rival = "shut" }\n',
    )

    found = simulated(game, 30)

    offered, taken = ({it["id"]: it[key] for it in found["items"]} for key in ("offered", "taken"))
    assert (offered["shop.baker"], offered["shop.grocer"], offered["shop.shut"]) == (30, 30, 0)
    assert taken["shop.baker"] == taken["ware.bun"] > 0
    assert taken["shop.grocer"] == 30 - taken["ware.bun"]
    assert {"name": "shop", "prompts": ["Buy"]} in found["counted_at"]


def test_a_rule_that_never_runs_is_listed():
    game = market('[ware.fig]\neffect = """\nif coins > 99:\n    gain 1 coins\n"""')

    assert [it["place"] for it in simulated(game, 20)["never_reached"]] == ["change/more.toml:4"]


def test_the_early_leader_is_read_between_rounds():
    halfway = simulated(market(), 600)["early_leader"][1]

    # One die each decides the lead, so a sixth are ties. Counting all 1,296 rolls of four dice,
    # a leader then wins 79.2% of games, ties being halved.
    assert halfway["games"] == pytest.approx(500, abs=30)
    assert halfway["win_rate"] == pytest.approx(0.792, abs=0.05)


def test_batches_add_up_to_the_same_report_in_any_order():
    playtest = Playtest(market('[ware.fig]\neffect = "gain 6 / (coins - 3) coins"'), ["random"] * 3)
    pieces = Tally()
    for numbers in (range(50, 60), range(7), range(7, 50)):
        pieces.merge(tally_games(playtest, numbers))

    whole = tally_games(playtest, range(60))

    assert repr(report(playtest, pieces)) == repr(report(playtest, whole))
    assert pieces.failures.kept == whole.failures.kept != []


def test_rotation_gives_each_bot_each_seat():
    playtest = Playtest(market(), ["easy", "random", "random"], rotate=True)

    assert [playtest.seating(number).index("easy") for number in range(4)] == [0, 1, 2, 0]


PLAIN = "each player has:\n    points: number\nrank players by points\n"


@pytest.mark.parametrize(
    ("play", "problem"),
    [
        ("choose n from 1..2\n        gain n / points points", "divides by zero"),
        ("choose n from 1..2 where n > 2", "stuck"),
        (
            "while true:\n            choose n from 1..2\n            roll die from 1..n",
            "not over after 50 moves; it was last at the decision at trial/game.rules:7",
        ),
        (
            "choose n from 1..2\n        gain n points\nalways first(players).points == 0",
            "should always hold",
        ),
    ],
)
def test_a_game_that_crashes_sticks_or_runs_away_is_counted(play, problem):
    game = game_of(f"{PLAIN}to play:\n    turn of first(players):\n        {play}\n")

    found = simulated(game, 5, most_moves=50)

    assert (found["games"], found["failed"]) == (0, 5)
    assert problem in found["problems"][0]["message"]


def test_failures_past_those_kept_are_still_counted():
    game = game_of(
        f"{PLAIN}to play:\n    turn of first(players):\n        gain 1 / points points\n"
    )

    failures = tally_games(Playtest(game, ["random"] * 2), range(MOST_RECORDS + 9)).failures

    assert failures.counts.total() == MOST_RECORDS + 9
    assert [it.number for it in failures.kept] == list(range(MOST_RECORDS))


def test_an_empty_mod_makes_no_difference():
    versions = with_and_without_mods(Playtest(market(toml="# Nothing.\n"), ["easy", "random"]))

    (found,) = compared(versions, 30)["versions"]

    assert found["identical"]
    assert not found["differs"]
    assert {tuple(it["change_interval"]) for it in found["measures"]} == {(0, 0)}


def test_a_change_is_measured_game_against_game():
    versions = with_and_without_mods(Playtest(market("[ware.fig]\nvalue = 11"), ["random"] * 2))

    (found,) = compared(versions, 300)["versions"]

    # Each of a player's two picks is the fig one time in eight, and it pays 8 more.
    low, high = measure(found, "Mean score")["change_interval"]
    assert low < 2 < high < low + 1
    assert measure(found, "wares")["beyond_noise"]
    assert measure(found, "luck")["change"] == 0
    assert not measure(found, "Seat 1 wins")["beyond_noise"]
    (fig,) = found["changed_items"]
    assert fig["after"]["in_play_rate"] == pytest.approx(1 - (5 / 8) ** 4, abs=0.06)
    assert fig["after"]["takers_win_interval"][0] > fig["before"]["takers_win_interval"][1]


def test_added_and_removed_items_count_as_changed():
    game = market("[ware.fig]\nremove = true\n[ware.tea]\nvalue = 3")
    versions = with_and_without_mods(Playtest(game, ["random"] * 2, force=["ware.tea"]))

    fig, tea = compared(versions, 20)["versions"][0]["changed_items"]

    assert fig["before"]["in_play_rate"] > fig["after"]["in_play_rate"] == 0
    assert (tea["before"]["in_play_rate"], tea["after"]["in_play_rate"]) == (0, 1)


@pytest.mark.parametrize(
    ("sweep", "names"),
    [
        (" ware.fig.value = 1, 5,5, ", ["1", "5"]),
        ('ware.fig.name="Figs, dried",Dates', ['"Figs, dried"', "Dates"]),
        ("ware.fig.effect=gain 1 coins,gain 2 coins", ["gain 1 coins", "gain 2 coins"]),
        ("option.rounds=1,2", ["1", "2"]),
    ],
)
def test_a_sweep_has_a_version_for_each_value(sweep, names):
    _, *versions = swept(Playtest(market(), ["random"]), sweep)

    assert [it.name.partition(" = ")[2] for it in versions] == names


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ("fig=3", "write KIND.ITEM.FIELD"),
        ("ware.fig.value=", "write KIND.ITEM.FIELD"),
        ("wear.fig.value=3", 'no kind is called "wear"'),
        ("ware.figg.value=3", 'did you mean "fig"'),
        ("ware.fig.valu=3", 'did you mean "value"'),
        ("ware.fig.value=3,many", "value needs a whole number"),
        ("ware.fig.value=[3,4", "not a whole value"),
        ("option.rounds=7", "1 or 2"),
    ],
)
def test_a_bad_sweep_is_refused_with_its_cause(sweep, message):
    with pytest.raises(ValueError, match=message):
        swept(Playtest(market(), ["random"]), sweep)


def test_intervals_agree_with_published_tables():
    # The usual worked examples of the score interval, and a t table at 19 degrees of freedom.
    assert statistics.wilson(81, 263) == pytest.approx([0.2553, 0.3662], abs=1e-4)
    assert statistics.wilson(0, 20) == pytest.approx([0, 0.1611], abs=1e-4)
    assert statistics.critical_for_mean(20) == pytest.approx(2.093, abs=1e-3)
    assert statistics.critical_for_mean(20, comparisons=50) == pytest.approx(3.883, abs=5e-3)


def test_a_distribution_gives_its_quantiles():
    found = statistics.distribution(Counter(range(1, 101)))

    assert [found[it] for it in ("min", "p10", "median", "p90", "max")] == [1, 10, 50, 90, 100]
    assert found["mean"] == 50.5


@pytest.mark.parametrize("name", ["garage-rock", "rock-and-roll", "label-legends"])
def test_a_game_goes_the_same_whatever_its_process_played_before(name):
    sources = backline.load(name).sources
    playtest = Playtest(Game(sources), ["easy"] * 3, most_moves=40)

    first, _, again = map(playtest.play, (0, 1, 0))

    assert first.steps == again.steps
