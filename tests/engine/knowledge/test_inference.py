"""Samples that agree with the past. What is expected is worked out here from the rules."""

import itertools
import pickle
import random
from collections import Counter

import pytest

import backline
from backline_engine.bots import advise
from tests.support import secretive_games as games
from tests.support.drafting import game_of


def dealt(game, players, deck, *moves):
    return game.resume(players, {}, [{"chance": deck.split()}, *moves])


def own(state, name):
    return [state.view(seat)["seats"][seat][name] for seat in range(state.players)]


def at_random(game, players, moves, seed):
    state, dice = game.new(players, seed), random.Random(seed)
    for _ in range(moves):
        state.play(dice.choice(state.moves()))
    return state


def after_a_discard(deck="a1 a2 b1 c1  b2 b3 c2 c3  a3 a4 b4 c4"):
    """Seat 1 has not followed a lead of a1, and seat 2 has taken it with a3."""
    return dealt(games.tricks(ranks=4, each=4), 3, deck, "a1", "b2", "a3")


def test_every_deal_in_which_the_moves_were_legal_is_as_likely_as_any_other():
    state = dealt(
        games.tricks("abcd", ranks=3, each=3),
        3,
        "a1 b1 c1  b2 d1 d2  a3 b3 c2  a2 c3 d3",
        *("a1", "b2", "a3", "c2"),
    )
    unseen = {"a2", "b3", "c3", "d1", "d2", "d3"}
    possible = {
        (second, (third,))
        for second in itertools.combinations(sorted(unseen - {"a2"}), 2)
        for third in unseen - set(second)
    }

    hands = (own(state.sample(0, seed), "hand") for seed in range(600))
    counts = Counter((tuple(second), tuple(third)) for _, second, third in hands)

    assert set(counts) == possible
    expected = 600 / len(possible)
    # With 39 degrees of freedom, chance passes 72 once in a thousand times.
    assert len(possible) == 40
    assert sum((it - expected) ** 2 / expected for it in counts.values()) < 72


def test_a_player_who_did_not_follow_suit_in_spades_has_none_in_a_later_hand():
    state = at_random(backline.load("spades"), 4, 56 + 4, seed=2)
    dice, lacking = random.Random(0), set()
    for _ in range(36):
        trick, seat = state.view(None)["table"]["trick"], state.to_act
        state.play(card := dice.choice(state.moves()))
        if trick and suit_of(card) != suit_of(trick[0]):
            lacking.add((seat, suit_of(trick[0])))
    assert len({seat for seat, _ in lacking}) > 1

    for seed in range(8):
        sample = state.sample(seed % 4, seed)
        held = {(seat, suit_of(it)) for seat, hand in enumerate(own(sample, "hand")) for it in hand}
        assert not held & lacking
        assert sample.view(seed % 4) == state.view(seed % 4)


def suit_of(card):
    return card.rpartition("_")[2]


def test_a_clue_in_the_log_and_one_in_a_public_count_both_hold_after_a_card_is_drawn():
    hands = "green1 blue2 blue3 red4  red1 green2 red2 blue2"
    rest = Counter(f"{hue}{rank}" for hue in ("red", "green", "blue") for rank in [1, 2, 3, 4] * 2)
    rest -= Counter(hands.split())
    deck = f"{hands} {' '.join(rest.elements())}"
    moves = "name:red", "name:green", "tally:2", "lay:1", "tally:4"
    state = dealt(games.fireworks(), 2, deck, *moves)

    found = [state.sample(1, seed).view(0)["seats"][1]["hand"] for seed in range(40)]

    for hand in found:
        assert [it.startswith("red") for it in hand[:3]] == [False, True, False]
        assert sum(it.endswith("2") for it in hand[:3]) == 3
        assert not hand[3].endswith("4")
    assert len({hand[3] for hand in found}) > 4


def test_a_seat_remembers_the_hand_that_it_passed_on():
    state = games.draft().new(3, seed=1)
    first = set(own(state, "hand")[0])
    for seat in (0, 1, 2, 0, 1, 2):
        state.play(state.moves(seat)[0], seat)
    passed = first - set(own(state, "kept")[0])
    picks = set()

    for seed in range(30):
        sample = state.sample(0, seed)
        assert set(own(sample, "hand")[2]) < passed
        picks |= passed & set(own(sample, "kept")[1])

    assert picks == passed


def test_a_wrecked_mission_had_a_mole_in_it_and_a_clean_one_proves_nothing():
    moves = "seat1+seat2", "wreck", "help", "seat3+seat4", "help", "help"
    state = dealt(games.missions(), 5, "crew mole crew mole crew", *moves)

    roles = [own(state.sample(0, seed), "role") for seed in range(60)]

    moles = {tuple(seat for seat, it in enumerate(each) if it == "mole") for each in roles}
    assert moles == set(itertools.combinations(range(1, 5), 2)) - {(3, 4)}


def test_whoever_is_the_werewolf_in_a_sample_hunted_the_victim():
    night = [f"seat{(seat + 1) % 6}" for seat in range(6)]
    votes = ["seat5", "seat5", "seat5", "seat1", "seat2", "seat0", {"chance": ["seat5"]}]
    hunt = ["seat1", "seat4", "seat0", "seat0", "seat0", {"chance": ["seat4"]}]
    roles = "villager werewolf seer healer villager villager"
    state = dealt(backline.load("werewolf"), 6, roles, *night, *votes, *hunt)
    suspects = set()

    for seed in range(20):
        sample = state.sample(0, seed)
        suspects.add(wolf := own(sample, "role").index("werewolf"))
        assert own(sample, "target")[wolf] == own(state, "target")[1]
        assert sample.view(0) == state.view(0)

    assert suspects == {1, 2, 3}


def test_a_code_fits_every_answer():
    guesses = [(1, 1, 2, 2), (3, 1, 1, 6)]
    steps = [{"chance": list("3126")}, *(str(peg) for guess in guesses for peg in guess)]
    state = games.code_breaking().resume(1, {}, steps)
    slot = state.machine.layout.secret.start

    codes = {state.sample(0, seed).slots[slot] for seed in range(120)}

    def answers(code):
        return [sum(a == b for a, b in zip(code, it, strict=True)) for it in guesses]

    everything = itertools.product(range(1, 7), repeat=4)
    assert codes == {it for it in everything if answers(it) == answers((3, 1, 2, 6))}


def test_deals_that_a_seat_cannot_tell_apart_give_the_same_samples_and_moves():
    one, twin = after_a_discard(), after_a_discard("c1 b1 a2 a1  b2 b3 c4 c3  a3 a4 b4 c2")
    for state in (one, twin):
        state.play("b4")

    assert one.past(0) == twin.past(0)
    assert one.past(1) != twin.past(1)
    for seed in range(6):
        assert own(one.sample(0, seed), "hand") == own(twin.sample(0, seed), "hand")
        assert advise(one, level="medium", seed=seed) == advise(twin, level="medium", seed=seed)


def test_a_sample_keeps_the_past_in_another_process_until_it_is_played():
    state = after_a_discard()
    sent = pickle.loads(pickle.dumps(state.for_bot(2, 0)))

    for seed in range(10):
        assert own(sent.sample(2, seed), "hand") == own(state.sample(2, seed), "hand")
    assert sent.past(0) is None
    sent.play(sent.moves()[0])
    assert sent.past(2) is None


def test_a_game_read_from_its_record_or_unpickled_infers_the_same():
    state = after_a_discard()

    assert pickle.loads(pickle.dumps(state)).past(0) == state.past(0) is not None


def test_a_position_changed_from_outside_as_by_a_scenario_is_dealt_afresh():
    state = backline.load("spades").new(4, seed=1)
    state.slots[state.machine.layout.public.stop - 1] = True

    assert state.past(0) is None
    assert state.sample(0, 1).view(0) == state.view(0)


def test_a_bot_acts_on_a_clue():
    rules = """
kind card is ant, bee, cat, dog
the table has:
    deck: pile of card, seen by nobody
    shown: pile of card
to play:
    add every card to deck
    shuffle deck
    say "{'It has wings' if first(deck) is bee else 'It has none'}"
    turn of first(players):
        choose guess from every card
        deal 1 from deck to shown
        if guess is first(shown): end the game in victory
    end the game in defeat
"""
    state = dealt(game_of(rules, 1), 1, "bee ant cat dog")

    for level in ("medium", "hard"):
        assert {backline.bot(level, seed, time_cap=0.01).choose(state) for seed in range(6)} == {
            "bee"
        }


@pytest.mark.parametrize("name", ["rock-and-roll", "label-legends", "goofspiel"])
def test_a_game_whose_past_tells_nothing_is_not_played_again(name):
    assert not backline.load(name).new().leaves_evidence
