"""Leaky games and broken engines are caught, and what the rules mean to show is not."""

from textwrap import indent

import pytest

from backline_engine.closures import gathering
from backline_engine.knowledge import masks, sampling
from backline_engine.knowledge.visibility import Visibility
from backline_engine.loading import load_game
from backline_engine.runtime.layout import ANSWERS
from backline_engine.state import State
from backline_engine.testing.conformance import secrets
from backline_engine.testing.conformance.suite import Suite
from backline_rules.content.sources import Source

RULES = """\
kind sign is rock, paper, scissors
kind side is left, right
each player has:
    team: side
    role: sign, seen by owner
    brow: sign, seen by others
    plan: sign, seen by team
    pick: group of sign, seen by owner
    bid: number, seen by owner
    shown: sign
    coins: number
the table has:
    deck: pile of sign, seen by nobody
    hat: pile of sign, seen by nobody
to set_up:
    add (every sign) * 4 to deck
    shuffle deck
    set players[1].team to left
    set players[2].team to left
    set players[3].team to right
    for each p in players:
        deal 1 from deck to p.role
        deal 1 from deck to p.brow
        deal 1 from deck to p.plan
to play:
PLAY
    for each p in players:
        turn of p:
            choose n from 1..2
            say "{you} counts {n}"
            reveal(first(deck))
    end the game in defeat
"""
FIRST_LINE = RULES.splitlines().index("PLAY") + 1
CHOOSE = "as players[1]:\n    choose sign from every sign\n"
PICK = CHOOSE + "    add sign to pick\n"
BID = "as each of players:\n    choose n from 1..3\n    set bid to n\n"
TOTAL = 'say "Together you bid {sum(p.bid for each p in players)}"'
TALLY = "\nif rock in players[1].pick: gain 1 players[1].coins"
HAT = "as each of players:\n    choose sign from every sign\n    add sign to hat\n"
DRAW = "\nshuffle hat\nreveal(hat)"
ROLL = "roll die from 1..6\n"


def asks(prompt):
    return f'as players[2]: choose reply from 1..2 asking "{prompt}"'


def failures(play):
    rules = RULES.replace("PLAY", indent(play, "    "))
    manifest = 'format = 1\nname = "Signs"\nplayers = [3]\n'
    game = load_game([Source("signs", {"game.toml": manifest, "a.rules": rules})])
    return Suite(game).failures(8)


@pytest.fixture
def closures_alone(monkeypatch):
    """Or a fault put into the closures would first show as a disagreement of the two engines."""
    monkeypatch.setattr("backline_engine.wasm.backend.Backend.sandbox", lambda _: None)


def assert_caught(play, words, promise="secrets stay secret"):
    assert any(it.promise == promise and words in it.message for it in failures(play))


@pytest.mark.parametrize(
    ("play", "line", "words"),
    [
        (PICK + '    say "{you} picks {sign}"', 3, "the log line"),
        (PICK + '    say "{you} picks {pick}"', 3, "the log line"),
        (PICK + asks("Beat {first(players[1].pick)}"), 3, "the wording of a choice"),
        (PICK + "    " + asks("Beat {sign}"), 3, "the wording of a choice"),
        (
            PICK + "as players[2]: choose n from 1..(2 if rock in players[1].pick else 3)",
            3,
            "the list of moves",
        ),
        (PICK + '    say "{you} picks {pick}"' + TALLY, 3, "the log line"),
        (
            PICK
            + 'say "{count(players[1].pick)} {rock in players[1].pick}"\nsay "{players[1].pick}"',
            4,
            "the log line",
        ),
        (HAT + '    say "{you} adds {sign}"' + DRAW, 3, "the log line"),
        (HAT + "    set role to sign" + DRAW + '\nsay "{players[1].role}"', 6, "the log line"),
        (BID + 'say "The first bid {players[1].bid}"', 3, "the log line"),
        (ROLL + 'set players[1].bid to die\nsay "It was {die}"', 2, "the log line"),
        ('say "{players[1].role} leads"', 0, "the log line"),
        ('say "{every p in players where p.role is rock} lead"', 0, "the log line"),
        (asks("You wear {brow}"), 0, "the wording of a choice"),
        (asks("They plan {players[3].plan}"), 0, "the wording of a choice"),
        ("reveal(players[1].role, players[3])\n" + asks("{players[1].role}"), 1, "the wording"),
        (
            "for each p in players where p.role is rock:\n    as p: choose n from 1..2",
            None,
            "asked",
        ),
    ],
)
def test_a_leak_is_reported_at_its_line(play, line, words):
    assert_caught(play, words if line is None else f"signs/a.rules:{FIRST_LINE + line}: {words}")


@pytest.mark.slow
@pytest.mark.parametrize(
    "play",
    [
        BID,
        CHOOSE + '    say "{you} picks {sign}"\n    add sign to pick',
        PICK + '    reveal(pick)\n    say "{you} picks {sign}"',
        PICK + '    set shown to sign\n    say "{you} picks {sign}"',
        PICK + '    tell players[2] "{sign}"\n' + asks("Beat {first(players[1].pick)}"),
        CHOOSE + "    " + asks("Will you take {sign}?"),
        PICK + "as players[2]: choose seen_sign from players[1].pick",
        ROLL + 'say "It is {die}"\nset players[1].bid to die',
        BID + TOTAL,
        PICK + '    say "{you} picks {pick}"\n    reveal(pick)' + TALLY,
        PICK + '    say "{you} picks {pick}"\n    set shown to sign' + TALLY,
        CHOOSE + '    say "{you} picks {sign}"\n    add sign to pick\n    say "{pick}"' + TALLY,
        BID + '    say "{you} bids {bid}"\n    gain bid + 10 coins',
        HAT + DRAW + '\nsay "The hat held {hat}"',
        BID.replace("each of players", "players[1]") + TOTAL,
        'if players[1].role is players[2].role: say "Two are alike"',
        asks("You are {role}, they wear {players[1].brow}, and your mate plans {players[1].plan}"),
        "reveal(players[1].role, players[2])\n" + asks("They are {players[1].role}"),
        BID + "    if role is rock: choose more from 1..2",
        "as each of players:\n    choose n from 1..2\n    reveal(brow, you)\n"
        + '    choose m from 1..2 asking "You wear {brow}"',
    ],
)
def test_what_the_rules_mean_to_show_is_no_leak(play):
    assert [*map(str, failures(play))] == []


@pytest.mark.usefixtures("closures_alone")
def test_masks_that_take_a_shuffled_card_for_known_are_caught(monkeypatch):
    monkeypatch.setattr(masks, "mix", lambda *_: None)

    assert_caught(BID, "what a bot is given depends on a secret")


def test_a_sampler_that_deals_nothing_afresh_is_caught(monkeypatch):
    monkeypatch.setattr(sampling, "_dealt_afresh", lambda *_: {})

    assert_caught(BID, "what a bot is given depends on a secret")


@pytest.mark.usefixtures("closures_alone")
def test_a_reveal_that_reaches_everyone_is_caught(monkeypatch):
    reveal = masks.reveal
    monkeypatch.setattr(masks, "reveal", lambda s, cards, seat: reveal(s, cards, None))

    assert_caught("reveal(players[1].role, players[2])", "the view depends on a secret")


@pytest.mark.usefixtures("closures_alone")
def test_a_team_that_takes_in_its_rivals_is_caught(monkeypatch):
    monkeypatch.setattr(Visibility, "team_mates", lambda *_: (0, 1, 2))

    assert_caught(BID, "the view depends on a secret")


def test_a_log_with_what_others_were_told_is_caught(monkeypatch):
    log = State.log
    monkeypatch.setattr(State, "log", lambda it, seat, since=0: log(it, 0, since))

    assert_caught(
        'tell players[1] "You are {players[1].role}"', 'the log depends on a secret ("role"'
    )


def test_a_view_with_a_sealed_answer_is_caught(monkeypatch):
    view = State.view
    monkeypatch.setattr(State, "view", lambda it, seat: view(it, seat) | {"spy": it.sealed})

    assert_caught(BID, "the view depends on another player's sealed answer")


def test_a_sample_that_keeps_the_sealed_answers_is_caught(monkeypatch):
    sample = State.dealt_afresh

    def keeping(state, seat, seed):
        world = sample(state, seat, seed)
        world.slots[ANSWERS] = state.slots[ANSWERS]
        return world

    monkeypatch.setattr(State, "dealt_afresh", keeping)

    assert_caught(BID, "what a bot is given depends on another player's sealed answer")


@pytest.mark.usefixtures("closures_alone")
def test_a_game_that_depends_on_who_answered_last_is_caught(monkeypatch):
    answer = State._answer

    def noting(state, seat, *move):
        answer(state, seat, *move)
        if not state.sealed:
            variables = state.machine.program.variables
            shown = next(it for it in variables if it.name == "shown")
            state.slots[state.machine.layout.slot(shown)] = seat

    monkeypatch.setattr(State, "_answer", noting)

    assert_caught(BID, "in another order", "answers can come in any order")


def test_an_answer_that_stays_when_taken_back_is_caught(monkeypatch):
    monkeypatch.setattr(gathering, "withdraw", lambda *_: None)

    assert_caught(BID, "taken back is still there", "answers can come in any order")


def test_a_record_that_loses_sealed_answers_is_caught(monkeypatch):
    record = State.record
    monkeypatch.setattr(State, "record", lambda it: record(it) | {"sealed": {}})

    assert_caught(BID, "different sealed answers", "a record replays")


def test_a_defeat_that_pays_is_caught(monkeypatch):
    monkeypatch.setattr(State, "returns", property(lambda it: [1.0] * it.players))

    assert_caught(BID, "the winners are []", "the outcome is clear")


def test_a_sample_that_looks_different_is_reported_with_a_cure(monkeypatch):
    monkeypatch.setattr(State, "dealt_afresh", lambda it, *_: it.game.new(it.players, seed=0))

    assert_caught(BID, "take the secret out of this choice's words")


@pytest.mark.parametrize(
    "play", [BID + TOTAL, HAT + DRAW, PICK + TALLY, ROLL + "set players[1].bid to die"]
)
def test_a_seat_has_the_same_past_and_samples_in_every_twin(monkeypatch, play):
    given, compared = secrets._given, []

    def with_past(state, viewer):
        yield from given(state, viewer)
        if viewer in state.deciding:
            compared.append(past := state.past(viewer))
            yield "the past", past.observed
            yield "a sample", state.sample(viewer, 0).slots[state.machine.layout.secret]

    monkeypatch.setattr(secrets, "_given", with_past)

    assert not [it for it in failures(play) if "the past" in it.message or "a sample" in it.message]
    assert compared
