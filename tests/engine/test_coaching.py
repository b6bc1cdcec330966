import pytest

from backline_engine import coaching
from backline_engine.bots import Advice, advise
from backline_engine.loading import load_game
from backline_rules.content.sources import Source
from backline_rules.text import plain

CARDS = "".join(f'[card.c{n}]\nname = "Card {n}"\nvalue = {n}\n' for n in range(1, 9))
ERRANDS = """
kind card:
    value: number
each player has:
    hand: group of card, seen by owner
    points: number
the table has:
    deck: pile of card, seen by nobody
rank players by points
worth = points
to play:
    for each c in every card:
        add c to deck
    shuffle deck
    turn of first(players):
        choose one:
            work "Work":
                choose one:
                    wait "Wait": gain 0 points
                choose n from 1..3 asking "How many hours?"
                gain n points
            dig "Dig":
                deal 2 from deck to your hand
                choose c from your hand
                gain c.value points
            cull "Cull":
                choose 2 gone from every card asking "Which?" showing "Drop {count(gone)}"
                choose 2 kept from every card asking "And?" showing "Keep {kept}"
"""
DOOR = """
the table has:
    steps: number
worth = steps
to play:
    repeat 30 times:
        for each p in players:
            turn of p:
                choose one:
                    walk "Walk": set steps to steps + 1
                    rest "Rest": set steps to steps
    roll luck from 1..10
    if luck <= ODDS:
        end the game in victory
    end the game in defeat
"""


def game_of(rules, **files):
    files |= {"game.toml": 'format = 1\nname = "Sketch"\nplayers = [2]\n', "game.rules": rules}
    return load_game([Source("sketch", files)])


def plan_of(monkeypatch, *moves):
    monkeypatch.setattr(coaching, "advise", lambda *_, **__: [Advice(moves[0], 0.5, moves[1:])])
    state = game_of(ERRANDS, **{"cards.toml": CARDS}).new(2, seed=1)
    (found,) = coaching.suggest(state)
    return [(plain(it.prompt), plain(it.label)) for it in (found.move, *found.then)]


def test_a_plan_leaves_out_forced_moves_and_gives_a_bare_choice_its_question(monkeypatch):
    assert plan_of(monkeypatch, "work", "wait", "3") == [("", "Work"), ("How many hours?", "3")]


def test_a_choice_of_several_names_its_picks_if_its_label_does_not(monkeypatch):
    assert plan_of(monkeypatch, "cull", "c2+c5", "c1+c3")[1:] == [
        ("Which?", "Drop 2 (Card 2, Card 5)"),
        ("And?", "Keep Card 1, Card 3"),
    ]


@pytest.mark.parametrize("card", range(1, 9))
def test_a_plan_stops_at_a_card_that_its_player_has_not_seen(monkeypatch, card):
    assert plan_of(monkeypatch, "dig", f"c{card}") == [("", "Dig")]


@pytest.mark.parametrize("odds", [1, 9])
def test_with_no_rivals_the_chance_is_that_of_winning_and_not_of_gaining(odds):
    state = game_of(DOOR.replace("ODDS", str(odds))).new(2, seed=1)

    assert advise(state, seed=1)[0].chance == pytest.approx(odds / 10, abs=0.15)
