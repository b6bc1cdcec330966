"""What the adapters show a seat: all that it may see, and no more."""

from random import Random

import pytest

import backline
from backline_engine.game_tree import recall
from backline_engine.game_tree.tensors import tensors_of
from backline_engine.game_tree.tree import tree_of
from tests.support.shipped import GAMES
from tests.support.sketches import whole_game

pyspiel = pytest.importorskip("pyspiel", reason="run: make test-openspiel")

import numpy as np  # noqa: E402
from open_spiel.python.observation import make_observation  # noqa: E402

POINTS = "each player has:\n    points: number\nrank players by points\n"
PUBLIC = {"public_info": True, "private_info": pyspiel.PrivateInfoType.NONE}


def after(game, *names):
    state = game.new_initial_state()
    for name in names:
        state.apply_action(state.string_to_action(name))
    return state


def seen(state, seat):
    return (
        state.information_state_string(seat),
        state.observation_string(seat),
        state.observation_tensor(seat),
    )


def parts(state, seat):
    observation = make_observation(state.get_game())
    observation.set_from(state, seat)
    return {name: part.tolist() for name, part in observation.dict.items()}


@pytest.mark.parametrize("name", GAMES)
def test_a_seat_observes_the_same_in_a_game_and_in_its_samples(name):
    game, random = backline.load(name), Random(2)
    tree = tree_of(game, game.player_counts[-1], None, None, 150)
    tensors, node, compared, changed = tensors_of(tree), tree.root, 0, 0

    def observed(node, seat):
        tensor = np.zeros(tensors.size, np.float32)
        tensors.write(tensors.parts(tensor), node, seat)
        return tensor.tobytes(), recall.observation(node, seat)

    while not node.is_terminal:
        if not node.draw and (node.length < 3 or random.random() < 0.1):
            for seat in {node.seat, random.randrange(tree.players)}:
                twin = object.__new__(type(node))
                vars(twin).update(vars(node), state=node.state.sample(seat, seed=node.length))
                assert observed(twin, seat) == observed(node, seat)
                compared += 1
                changed += any(
                    twin.state.view(it) != node.state.view(it) for it in range(tree.players)
                )
        node = node.child(random.choice(list(node.offered)))

    assert compared >= 3
    assert changed or name not in ("kuhn-poker", "label-legends", "spades", "werewolf")


@pytest.mark.parametrize(
    ("name", "players", "one", "other"),
    [
        ("kuhn-poker", 2, "jack queen check bet", "jack king check bet"),
        (
            "liars-dice",
            2,
            "ones ones ones ones ones twos twos twos twos twos bid:ones 1",
            "ones ones ones ones ones twos fours fives twos stars bid:ones 1",
        ),
    ],
)
def test_games_that_differ_in_a_rivals_hand_look_alike_at_every_step(name, players, one, other):
    game = backline.openspiel(name, players)
    for steps in range(len(one.split()) + 1):
        first, second = (after(game, *it.split()[:steps]) for it in (one, other))
        assert seen(first, 0) == seen(second, 0)

    assert all(a != b for a, b in zip(seen(first, 1), seen(second, 1), strict=True))


def test_a_sealed_answer_is_hidden_until_all_are_in():
    game = backline.openspiel("goofspiel", 3, {"cards": 4})
    low, high = (after(game, "1", "2", "3", bid) for bid in ("1", "4"))

    assert low.current_player() == 1
    assert [seen(low, seat) == seen(high, seat) for seat in range(3)] == [False, True, True]
    for state in (low, high, low, high):
        state.apply_action(state.string_to_action("2"))
    assert seen(low, 1) != seen(high, 1)


def test_how_many_choices_a_sealed_answer_took_is_hidden_too():
    rules = f"""{POINTS}kind card is ant, bee
to play:
    repeat 2 times:
        as each of players:
            choose n from 1..2
            if n == 2: choose 1..2 cards from every card
"""
    game = backline.openspiel(whole_game(rules, "[2]"))
    begun = [after(game, "1", "1", *names) for names in ([], ["2"], ["2", "ant ..."])]
    done = [after(game, "1", "1", *names) for names in (["1"], ["2", "ant ...", "ant+bee"])]

    assert seen(begun[0], 1) == seen(begun[1], 1) == seen(begun[2], 1)
    assert seen(done[0], 1) == seen(done[1], 1)
    assert len({it.information_state_string(0) for it in begun + done}) == 5
    assert len({tuple(it.observation_tensor(0)) for it in begun}) == 3


def test_a_seat_recalls_its_moves_what_it_was_told_and_what_it_no_longer_sees():
    rules = f"""{POINTS}the table has:
    shown: number
to play:
    roll clue from 1..2
    tell first(players) "The clue is {{clue}}"
    roll face from 1..2
    set shown to face
    turn of first(players):
        choose n from 1..2
        clear shown
        choose m from 1..2
"""
    game = backline.openspiel(whole_game(rules, "[2]"))
    states = [after(game, clue, face, n) for clue in "12" for face in "12" for n in "12"]
    spectator = make_observation(game, pyspiel.IIGObservationType(perfect_recall=True, **PUBLIC))

    assert len({it.observation_string(0) for it in states}) == 1
    assert len({it.information_state_string(0) for it in states}) == 8
    assert len({it.information_state_string(1) for it in states}) == 2
    assert len({spectator.string_from(it, 0) for it in states}) == 2
    assert 'log "The clue is 2"' in states[-1].information_state_string(0)


def test_the_parts_of_a_tensor_have_names():
    found = parts(after(backline.openspiel("kuhn-poker"), "king", "jack", "bet"), 1)

    assert (found["seat"], found["deciding"], found["seats.stake"]) == ([0, 1], [0, 1], [2, 1])
    assert found["seats.hand"] == [[0, 0, 0, 0], [1, 0, 0, 0]]
    assert (found["seats.hand.size"], found["table.deck.size"]) == ([1, 1], [1])
    assert not np.any(found["table.deck"]) and not np.any(found["table.deck.order"])


def test_a_pile_keeps_its_order():
    found = parts(after(backline.openspiel("connect-four"), "3", "3", "3", "4"), 0)

    assert found["table.discs.order"][2] == [[1, 0], [0, 1], [1, 0], [0, 0], [0, 0], [0, 0]]
    assert found["table.discs.size"] == [0, 0, 3, 1, 0, 0, 0]


def test_a_secret_value_and_the_words_of_a_question_reach_only_their_seat():
    rules = f"""{POINTS}kind card is ant, bee
each player has:
    luck: number, seen by owner
    pet: card, seen by owner
to play:
    turn of first(players):
        roll n from 5..6
        set luck to n
        choose card from every card
        set pet to card
        choose m from 1..2 asking "Feed {{card}} how many of {{luck}}?"
"""
    state = after(backline.openspiel(whole_game(rules, "[2]")), "6", "bee")
    mine, theirs = parts(state, 0), parts(state, 1)
    names = ("seats.luck", "seats.luck.unseen", "seats.pet", "question.card", "question.number")

    assert [mine[it] for it in names] == [[6, 0], [0, 1], [[0, 1], [0, 0]], [0, 1], [6]]
    assert [theirs[it] for it in names] == [[0, 0], [1, 0], [[0, 0], [0, 0]], [0, 0], [0]]
    assert (mine["last_move.card"], theirs["last_move.card"]) == ([0, 1], [0, 0])
