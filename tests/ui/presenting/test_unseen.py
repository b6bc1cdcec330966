import pytest

from backline_engine.loading import load_game
from backline_engine.protocol import Preferences
from backline_rules.content.sources import Source
from backline_rules.text import plain
from backline_ui.plain.panels import IN_WORDS
from backline_ui.plain.speech import topic_lines
from backline_ui.presenting.offline import snapshot_of
from backline_ui.presenting.topics import board_topics

FILES = {
    "game.toml": 'format = 1\nname = "Masks"\nplayers = [3]\n',
    "roles.toml": "[role.wolf]\npower = 4\n[role.seer]\npower = 1\n",
    "game.rules": """
kind role:
    power: number
each player has:
    role: role, seen by owner
    gold: number, starting at 3, seen by team
    hand: pile of number, seen by others
the table has:
    deck: pile of number, seen by nobody
    partner: player
define team = 1 if you is last(players) else 0
to play:
    add 1..20 to deck
    for each p in players:
        set p.role to wolf if p is last(players) else seer
        deal 2 from deck to p.hand
    reveal(last(players).role, first(players))
    reveal(first(1, deck), first(players))
    as first(players):
        choose n from 1..2
rank players by gold
""",
}


def board(panel=None, viewer=0):
    screen = {"screen.toml": f'narrow = ["a", "moves | log"]\n{panel}'} if panel else {}
    state = load_game([Source("masks", FILES | screen)]).new(3, seed=1, logged=True)
    snapshot = snapshot_of(state, ["Moth", "Wasp", "Sleet"], viewer, Preferences(), 0)
    return [topic_lines(topic)[1:] for topic in board_topics(snapshot, IN_WORDS)]


def test_the_default_screen_shows_each_secret_that_the_viewer_has_seen():
    assert board() == [
        ["Deck: 14, among them 7"],
        ["Role: Seer", "Gold: 3", "Hand: 2 hidden"],
        ["Role: ?", "Gold: 3", "Hand: 3, 4"],
        ["Role: Wolf", "Gold: ?", "Hand: 5, 6"],
    ]


def test_the_default_screen_shows_a_spectator_no_secret():
    table, *players = board(viewer=None)

    assert table[-1] == "Deck: 14 hidden"
    assert players == [["Role: ?", "Gold: ?", "Hand: 2 hidden"]] * 3


def test_what_is_worked_out_from_an_unseen_value_is_a_question_mark():
    panel = '[text.a]\nrepeat = "p in players"\nlines = "{p}: {p.role.power}, {p.gold + 1}"'

    assert board(panel) == [["Moth: 1, 4"], ["Wasp: ?, 4"], ["Sleet: 4, ?"]]


def test_a_condition_that_needs_an_unseen_value_does_not_hold():
    panel = '[text.a]\nrepeat = "p in players"\nwhen = "p.role.power > 0"\nlines = "{p}"'

    assert board(panel) == [["Moth"], ["Sleet"]]


@pytest.mark.parametrize("show", ["{card}", "{card + 1}"])
def test_an_unseen_number_card_is_a_question_mark(show):
    assert board(f'[hand.a]\neach = "card in hand"\nshow = "{show}"') == [["?  ?"]]


def test_the_use_of_an_open_value_that_is_nothing_is_still_reported():
    assert "needs a value" in board('[text.a]\nlines = "{next(partner)}"\n', viewer=1)[0][0]


def test_the_default_screen_puts_counters_first_and_closed_piles_last():
    rules = """
each player has:
    hand: group of number, seen by owner
    points: number
the table has:
    deck: pile of number, seen by nobody
    wins: number
    losses: number
to play:
    as first(players): choose n from 1..2
rank players by points
"""
    files = {"game.toml": FILES["game.toml"], "game.rules": rules}
    state = load_game([Source("masks", files)]).new(3, seed=1, logged=True)
    snapshot = snapshot_of(state, ["Moth", "Wasp", "Sleet"], 0, Preferences(), 0)
    table, own, *_ = (topic_lines(it)[1:] for it in board_topics(snapshot, IN_WORDS))

    assert (table, own) == (["Wins: 0, Losses: 0", "Deck: none"], ["Points: 0", "Hand: none"])


def test_the_default_screen_leaves_out_the_rules_own_notes():
    rules = """
kind fruit is fig, plum
each player has:
    points: number
    safe: truth
    stunned: truth
the table has:
    last_asked: player
    leader "Leader": player
    steps: number
    round: number
    _left: number
    quiet "": number
    stall: group of fruit
to play:
    add [fig, fig, plum] to stall
    set round to 2
    set leader to first(players)
    set last_asked to leader
    clear steps
    gain 1 steps
    as first(players):
        set safe to true
        if safe or stunned: choose n from 1..2
rank players by points
"""
    files = {"game.toml": FILES["game.toml"], "game.rules": rules}
    state = load_game([Source("masks", files)]).new(3, seed=1, logged=True)
    snapshot = snapshot_of(state, ["Moth", "Wasp", "Sleet"], 0, Preferences(), 0)
    table, own, *_ = (topic_lines(it)[1:] for it in board_topics(snapshot, IN_WORDS))

    assert table == ["Round: 2", "Leader: Moth", "Stall: Fig×2, Plum"]
    assert [" ".join(it.split()) for it in own] == ["Points: 0 ✓ Safe"]


@pytest.mark.parametrize(
    ("question", "sequel"),
    [
        ("How many?", "next: How many?"),
        ("Beat {first(deck)}?", "what follows is not known yet"),
        ("Beat {top}?", "what follows is not known yet"),
    ],
)
def test_a_preview_gives_the_next_question_unless_that_names_a_secret(question, sequel):
    rules = f"""
the table has:
    deck: pile of number, seen by nobody
to play:
    add 1..9 to deck
    shuffle deck
    let top = first(deck)
    as first(players):
        choose way from 1..2
        choose amount from 1..2 asking "{question}"
rank players by 0
"""
    files = {"game.toml": FILES["game.toml"], "game.rules": rules}
    state = load_game([Source("masks", files)]).new(3, seed=1)

    assert plain(state.preview("1").view_for(0).sequel) == sequel
