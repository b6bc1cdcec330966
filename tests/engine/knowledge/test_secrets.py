import json
from collections import Counter
from textwrap import dedent

import pytest

from tests.support.sketches import SHUFFLED, log, mine, played, reasons, sketch, turn

CARDS = ["ant", "bee", "cat", "dog", "elk"]
SEEDS = range(12)
DEALT = SHUFFLED + "    for each player in players: deal 2 from deck to player.hand\n"
ASK = "choose n from [1, 2]\n"


def deck_of(state):
    """Its order, found by playing a game whose last act lays the deck out."""
    state = state.clone()
    while not state.over:
        state.play(state.moves()[0])
    return state.view(None)["table"]["row"]


def test_a_view_names_only_the_cards_of_its_own_hand():
    state = turn(ASK, DEALT)
    order = state.record()["steps"][0]["chance"]

    def named(seat):
        return [card for card in CARDS if f'"{card}"' in json.dumps(state.view(seat))]

    assert (named(0), named(1), named(None)) == (sorted(order[:2]), sorted(order[2:4]), [])
    assert state.view(0)["seats"][1]["hand"] == [None, None]
    assert state.view(1)["decision"] is None


def test_a_face_up_top_card_is_seen_and_the_rest_are_not():
    state = turn(
        "add [bee, ant] to stack\n" + ASK,
        "the table has:\n    stack: pile of card, seen by nobody, top face up",
    )

    assert state.view(None)["table"]["stack"] == ["bee", None]


def test_a_private_line_is_for_its_reader_alone():
    state = turn('tell players[2] "psst"\nsay "hello"\n' + ASK)

    assert [log(state, seat) for seat in (0, 1, None)] == [["hello"], ["psst", "hello"], ["hello"]]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "roll luck from 1..6\ngain luck points"),
        ("", "deal 1 from deck to hand"),
        ("", "deal 1 from deck to row"),
        ("", "deal 1 from deck to picked"),
        ("", "set picked to first(deck)"),
        ("", "gain first(deck).value points"),
        ("", "gain first(players[2].hand).value points"),
        ("", "move players[2].hand to row"),
        ("", "if ant in deck: gain 1 points"),
        ("let top = first(deck)\n", "gain top.value points"),
        ("let top = first(deck)\n", "add top to row"),
        ("let theirs = players[2].hand\n", "if ant in theirs: gain 1 points"),
        ("let tops = first(2, deck)\n", "for each top in tops: gain top.value points"),
    ],
)
def test_a_preview_is_the_same_whatever_is_hidden(before, after):
    body = f"{before}{ASK}pay n coins\n{after}"
    rules = SHUFFLED + "    deal 2 from deck to players[2].hand"
    views = [turn(body, rules, seed=seed).preview("2").view(0) for seed in SEEDS]

    assert all(view == views[0] for view in views)
    assert views[0]["seats"][0]["coins"] == 1


def test_what_is_on_offer_does_not_depend_on_a_card_that_the_rules_hold_unseen():
    body = """
        let top = first(deck)
        choose bet from [1, 4]
        pay bet coins
        require top.value > 0 because "never"
        if top.value > 2: pay 9 coins
    """

    assert {tuple(turn(body, SHUFFLED, seed=seed).moves()) for seed in SEEDS} == {("1",)}


def test_a_reason_never_names_a_hidden_card():
    state = turn(ASK + 'require n == 1 because "{first(deck)} says no"', SHUFFLED)

    assert reasons(state) == {"2": "the rules do not allow it"}


def test_look_ahead_may_use_the_players_own_hand():
    state = turn("add [ant, elk] to hand\nchoose card from hand\npay card.value coins")

    assert state.moves() == ["ant"]


@pytest.mark.parametrize(
    ("body", "forced"),
    [
        ("add [ant] to hand\nchoose card from hand", None),
        ("add [ant] to hand\nchoose n from 1..2 where n == 1 or bee in hand", None),
        ('add [ant] to hand\nchoose n from 1..2\nrequire n == 1 or bee in hand because "no"', None),
        ("choose n from 1..2 where n == 1 or bee in hand", "1"),
        ("add [ant] to hand\nchoose n from 1..2 where n == count(hand)", "1"),
        ("choose n from [1, 4]\npay n coins", "1"),
    ],
)
def test_a_move_is_forced_only_if_everyone_can_see_that_it_is(body, forced):
    state = turn(body)

    assert (len(state.moves()), state.forced_move()) == (1, forced)


@pytest.mark.parametrize(
    ("deed", "surprised", "revealed"),
    [
        ("gain 1 points", False, False),
        ("gain count(deck) points", False, False),
        ("deal 1 from deck to down", False, False),
        ("move first(hand) from hand to down", False, False),
        ("move first(hand) from hand to row", False, True),
        ("deal 1 from deck to players[2].hand", False, True),
        ('tell players[2] "psst"', False, True),
        ("roll luck from 1..6", True, True),
        ("shuffle deck", True, True),
        ("deal 1 from deck to hand", True, True),
        ("deal 1 from deck to row", True, True),
        ("if ant in players[2].hand: gain 1 points", True, True),
        ("choose card from deck", True, True),
    ],
)
def test_a_state_says_what_its_last_move_brought_to_light(deed, surprised, revealed):
    state = turn(ASK + deed, DEALT)
    assert (state.surprised, state.revealed) == (False, False)

    state.play("1")

    assert (state.surprised, state.revealed) == (surprised, revealed)
    assert state.clone().revealed == revealed


def laid_out(body, set_up=SHUFFLED, seed=0):
    return turn(f"{body}\n{ASK}move deck to row\nend the game", set_up, seed=seed)


def test_a_sample_looks_the_same_to_its_seat_and_deals_the_rest_evenly():
    state = laid_out("", DEALT)
    samples = [state.sample(0, seed) for seed in range(300)]

    assert all(sample.view(0) == state.view(0) for sample in samples[:20])
    last_cards = Counter(deck_of(sample)[0] for sample in samples)
    assert set(last_cards) == set(CARDS) - set(mine(state, "hand"))
    assert all(70 < count < 130 for count in last_cards.values())
    assert len({sample.key(0) for sample in samples} | {state.key(0)}) == 1


def test_a_sample_depends_on_nothing_but_what_its_seat_knows_and_its_seed():
    states = [laid_out("", DEALT, seed) for seed in range(80)]
    alike = [state for state in states if mine(state, "hand") == mine(states[0], "hand")]
    assert len({tuple(deck_of(state)) for state in alike}) > 1

    worlds = [state.sample(0, seed=5) for state in alike]

    assert len({(*deck_of(world), *mine(world, "hand", 1)) for world in worlds}) == 1


def test_a_sample_has_fresh_chance_and_no_record():
    state = turn(ASK + "roll luck from 1..1000\ngain luck points")

    assert len({played(state.sample(0, seed), "1").scores[0] for seed in SEEDS}) > 6
    with pytest.raises(ValueError, match="no record"):
        state.sample(0, 1).record()


def test_a_sample_keeps_the_order_of_a_decks_levels():
    set_up = """
        to set_up:
            for each level in [[ant, bee, cat], [dog, elk]]:
                add level to players[1].down
                shuffle players[1].down
                deal count(level) - 1 from players[1].down to deck
                move players[1].down to players[2].down
    """
    decks = {tuple(deck_of(laid_out("", set_up).sample(0, seed))) for seed in range(120)}

    low = ("ant", "bee", "cat")
    assert decks == {(a, b, c) for a in low for b in low if a != b for c in ("dog", "elk")}


@pytest.mark.parametrize(
    "glimpse",
    [
        'tell you "the top card is {first(deck)}"',
        "set picked to first(deck)",
        "deal 1 from deck to row\nmove row onto deck",
        "deal 1 from deck to hand\nmove hand onto deck",
    ],
)
def test_a_sample_keeps_a_card_that_its_seat_has_seen(glimpse):
    state = laid_out(glimpse)
    decks = [deck_of(state.sample(0, seed)) for seed in SEEDS]

    assert {deck[0] for deck in decks} == {deck_of(state)[0]}
    assert len({deck[1] for deck in decks}) > 1


def test_what_one_seat_was_told_is_dealt_afresh_for_another():
    state = laid_out('tell you "{first(deck)}"')

    assert len({deck_of(state.sample(1, seed))[0] for seed in SEEDS}) > 1


def test_a_shuffle_makes_a_seat_forget():
    state = laid_out("set picked to first(deck)\nshuffle deck")
    seen = state.view(0)["table"]["picked"]

    assert len({deck_of(state.sample(0, seed)).index(seen) for seed in SEEDS}) > 1


def test_choosing_among_secret_cards_shows_them_to_the_chooser_alone():
    state = turn("choose card from first(2, deck)\nset picked to card", SHUFFLED)
    offered = tuple(state.moves())

    assert {tuple(state.sample(0, seed).moves()) for seed in SEEDS} == {offered}
    assert len({tuple(state.sample(1, seed).moves()) for seed in SEEDS}) > 1


@pytest.mark.parametrize(
    "removal", ["remove first(3, deck) from deck", "set deck to first(2, reversed(deck))"]
)
def test_cards_that_left_the_game_unseen_may_turn_up_in_a_sample(removal):
    state = laid_out(removal)

    assert {card for seed in range(30) for card in deck_of(state.sample(0, seed))} == set(CARDS)


def test_a_card_that_the_rules_removed_by_name_never_turns_up():
    state = laid_out("remove ant from deck")

    assert not any("ant" in deck_of(state.sample(0, seed)) for seed in SEEDS)


@pytest.mark.parametrize("depth", [0, 2])
def test_a_sample_replaces_the_cards_that_suspended_procedures_hold(depth):
    game = sketch(
        DEALT
        + f"""
to play:
    as players[2]:
        choose card from hand
        wait(card, {depth})
to wait(held: card, deeper: number):
    if deeper > 0:
        wait(first(hand - [held]), deeper - 1)
    else:
        as players[1]: choose n from [1]
    if deeper == {depth}:
        move held from hand to row
"""
    )
    state = game.new(2, 0)
    state.play(state.moves()[0])

    rows = set()
    for seed in range(20):
        sample = state.sample(0, seed)
        hand = mine(sample, "hand", 1)
        (shown,) = played(sample, "1").view(0)["table"]["row"]
        assert shown in hand
        rows.add(shown)
    assert rows == set(CARDS) - set(mine(state, "hand"))


def test_a_formula_hands_back_the_very_card_that_it_was_given():
    rules = (
        SHUFFLED + "define best(cards: list of card) = last(every c in cards ordered by c.value)"
    )
    body = "let prize = best(first(2, deck))\n" + ASK + "move prize from deck to row"
    for seed in range(40):
        sample = turn(body, rules, seed=seed).sample(0, 1)
        assert sample.key(0) == turn(body, rules, seed=seed).key(0)
        assert sample.preview("1").view(0)["table"]["row"] == []
    shown = {
        played(turn(body, rules).sample(0, seed), "1").view(0)["table"]["row"][0] for seed in SEEDS
    }
    assert len(shown) > 2


def test_which_card_was_passed_in_secret_is_not_given_away():
    body = """
        as players[2]:
            add [ant, bee] to hand
            choose card from hand
            move card from hand to deck
    """
    state = played(laid_out(dedent(body), set_up=""), "ant")

    assert {deck_of(state.sample(0, seed))[0] for seed in SEEDS} == {"ant", "bee"}
    assert {deck_of(state.sample(1, seed))[0] for seed in SEEDS} == {"ant"}
