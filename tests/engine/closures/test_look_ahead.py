import pytest

from backline import IllegalMove, RuleError
from tests.support.sketches import SHUFFLED, mine, played, reasons, sketch, turn

BUY = """
choose card from every card
pay card.value coins
"""


def test_a_move_that_cannot_be_paid_for_is_refused_with_its_price():
    state = turn(BUY)

    assert state.moves() == ["ant", "bee", "cat"]
    assert reasons(state) == {"dog": "needs $4, you have $3", "elk": "needs $5, you have $3"}


def test_playing_a_refused_move_gives_the_reason_and_changes_nothing():
    state = turn(BUY)
    before = state.view(0), state.record()

    with pytest.raises(IllegalMove, match=r'"dog" cannot be played: needs \$4, you have \$3'):
        state.play("dog")

    assert (state.view(0), state.record()) == before


def test_a_first_choice_is_offered_only_if_a_second_can_follow():
    state = turn("""
        choose one_card from every card
        pay one_card.value coins
        choose other from every card - [one_card] showing "buy {other}"
        pay other.value coins
    """)

    assert state.moves() == ["ant", "bee"]
    assert reasons(state)["cat"] == "then buy Ant (needs $1, you have $0)"
    assert played(state, "ant").moves() == ["bee"]


def test_a_move_that_leads_to_an_empty_choice_is_refused():
    state = turn("""
        choose low from every card
        choose high from every card where high.value > low.value
    """)

    assert reasons(state) == {"elk": "there is nothing to choose"}


def test_the_limits_of_counters_and_zones_refuse_moves():
    state = turn("""
        choose one:
            rich "Rich": gain 7 coins
            full "Full": add [ant, bee, cat] to shelf
            fine "Fine": gain 6 coins
    """)

    assert reasons(state) == {"rich": "the most you can have is $9", "full": "shelf holds only 2"}


def test_a_requirement_of_the_caller_sees_what_the_callee_changed():
    state = turn(
        """
        spend
        require coins >= 2 because "keep {2 - coins} more"
        """,
        """
        to spend:
            roll luck from 1..6
            choose amount from 0..3
            lose amount coins
        """,
    )

    assert state.moves() == ["0", "1"]
    assert reasons(state)["3"] == "keep 2 more"


def test_look_ahead_runs_effects_and_triggers():
    state = turn(
        """
        choose deed from every deed
        do deed.effect
        """,
        """
        kind deed:
            effect: effect
        event taxed
        when taxed: pay 4 coins
        """,
        """
        [deed]
        idle.effect = ""
        earn.effect = "gain 1 coins\\nannounce taxed"
        owe.effect = "announce taxed"
        """,
    )

    assert state.moves() == ["idle", "earn"]


DEEDS = """
[deed]
cheap.effect = "pay 1 coins\\ngain 1 points"
dear.effect = "gain 1 points\\npay 4 coins"
some.effect = "choose n from 3..4\\npay n coins\\ngain 1 points"
none.effect = "gain 1 points\\nchoose n from 4..5\\npay n coins"
"""


@pytest.mark.parametrize(
    ("deed", "moves", "points"),
    [("cheap", ["rest"], 1), ("dear", ["rest"], 0), ("some", ["3"], 0), ("none", ["rest"], 0)],
)
def test_an_effect_that_cannot_be_completed_may_be_passed_over_whole(deed, moves, points):
    body = f'roll luck from 1..6\ndo {deed}.effect if possible for "luck"'
    state = turn(body, "kind deed:\n    effect: effect", DEEDS)

    assert (state.moves(), state.scores[0]) == (moves, points)


def test_look_ahead_goes_on_through_an_effect_that_is_done_if_possible():
    body = "choose deed from every deed\ndo deed.effect if possible\npay 3 coins"

    assert turn(body, "kind deed:\n    effect: effect", DEEDS).moves() == ["dear", "none"]


def test_an_else_line_is_offered_only_when_the_line_above_has_no_move():
    menu = """
        set coins to {}
        choose one:
            buy "Buy" for each card in every card: pay card.value + 1 coins
            else beg "Beg": pay 1 coins
            else pass "Pass": stop
            wait "Wait": stop
    """

    assert turn(menu.format(2)).moves() == ["buy:ant", "wait"]
    assert turn(menu.format(1)).moves() == ["beg", "wait"]
    assert turn(menu.format(0)).moves() == ["pass", "wait"]


def test_look_ahead_finds_the_way_out_of_choices_that_go_round_in_circles():
    state = turn("""
        while true:
            choose one:
                left "Left" if points > 0: lose 1 points
                right "Right" if points < 3: gain 1 points
                leave "Leave" if points > 1:
                    require points == 3 because "the door is at 3"
                    end the game
    """)

    assert played(state, "right", "right").moves() == ["left", "right"]


def test_identical_cards_make_one_move():
    assert turn("choose card from [bee, ant, bee]").moves() == ["bee", "ant"]
    assert turn("choose 1..2 cards from [bee, ant, bee]").moves() == [
        *("ant+bee", "bee+bee", "ant", "bee")
    ]


def test_the_engine_waits_even_at_a_decision_with_one_move():
    state = turn("choose card from [ant]")

    assert (state.moves(), state.forced_move(), state.to_act) == (["ant"], "ant", 0)


@pytest.mark.parametrize(
    "barrier",
    [
        "roll luck from 1..6",
        "shuffle deck",
        "let top = first(deck)",
        "turn of you: gain 1 points",
    ],
)
def test_a_requirement_that_look_ahead_cannot_reach_is_an_error_at_its_line(barrier):
    state = turn(f"choose n from [1]\n{barrier}\npay 4 coins", SHUFFLED)

    with pytest.raises(RuleError, match=r"game\.rules:5: a requirement failed where look-ahead"):
        state.play("1")

    assert (state.moves(), state.over) == ([], False)
    with pytest.raises(IllegalMove, match="cannot go on"):
        state.play("1")


def test_look_ahead_does_not_choose_for_another_player():
    state = turn("""
        choose n from [1]
        as players[2]: choose reply from every card where reply in row
    """)

    assert state.moves() == ["1"]


def test_a_decision_with_no_move_is_an_error_at_its_line():
    with pytest.raises(RuleError, match=r"game\.rules:3: the game is stuck"):
        turn("choose n from [4, 5]\npay n coins").moves()


def test_a_search_with_no_end_is_an_error():
    state = turn("while true:\n    choose n from [1] where points >= 0\n    gain 1 points")

    with pytest.raises(RuleError, match=r"game\.rules:4: look-ahead went through 100 choices"):
        state.moves()


def test_a_scripted_seat_takes_its_first_move_that_can_be_completed():
    game = sketch("""
        scripted seat robot "Robot"
        to play:
            turn of robot:
                choose card from reversed(every card)
                pay card.value coins
                set picked to card
            turn of players[1]: choose n from [1]
    """)
    state = game.new(2, 0)

    assert (state.view(0)["table"]["picked"], state.to_act, len(state.scores)) == ("cat", 0, 2)
    assert state.record()["steps"] == []


def test_a_preview_shows_the_cost_and_follows_forced_choices_only():
    state = turn("""
        choose card from [bee]
        pay card.value coins
        choose bonus from [4]
        gain bonus points
        choose more from [1, 2]
        gain 100 points
    """)

    preview = state.preview("bee")

    assert (mine(preview, "coins"), mine(preview, "points")) == (1, 4)
    assert (mine(state, "coins"), preview.moves()) == (3, [])
