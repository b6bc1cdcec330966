import pytest

from backline import RuleError
from backline_engine.closures.memo import Memo
from tests.support.runaways import RUNAWAYS, STEPS
from tests.support.sketches import log, played, sketch, turn


def stopped_by(action):
    with pytest.raises(RuleError, match=r"^sketch/game\.rules:\d+: ") as caught:
        action()
    return str(caught.value)


@pytest.mark.slow
@pytest.mark.parametrize(("body", "rules", "words"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_runaway_rules_stop_with_their_file_and_line(body, rules, words):
    assert words in stopped_by(lambda: turn(body, rules).moves())


def test_rules_too_tangled_to_analyse_are_still_played_rightly():
    rules = "the table has:\n" + "".join(f"    v{n}: number\n" for n in range(401))
    chain = (f"to p{n}:\n    gain v{n + 1} v{n}\n    p{n + 1}\n" for n in reversed(range(400)))
    rules += "".join(chain)
    state = turn("choose n from [1, 4]\nif n == 7: p0\npay n coins", rules + "to p400: stop")

    assert state.machine.compiled.irrelevant == set()
    assert state.moves() == ["1"]


def test_remembered_answers_are_kept_within_a_fixed_size():
    memory, answers = Memo(), {}
    remember = memory.table(answers)

    for key in range(5000):
        remember(key, "answer", 100)

    assert 0 < len(answers) <= 600


def test_a_log_that_runs_away_stops_too():
    game = sketch('to play:\n    while true: say "{sum(n for each n in 1..2000)}"')

    assert STEPS in stopped_by(lambda: game.new(2, 0, logged=True))


def test_the_labels_of_one_decision_share_a_budget():
    state = turn('choose n from 1..2000 showing "{sum(n + m for each m in 1..2000)}"')

    assert STEPS in stopped_by(state.decision)


def test_remembered_answers_cost_the_same_steps_as_new_ones():
    game = sketch("""
        define total = sum(n + points for each n in 1..50)
        to play:
            as players[1]:
                choose n from [1]
                set points to total
                choose m from [1]
    """)
    efforts = []
    for _ in range(3):
        state = game.new(2, 0)
        state.play("1")
        efforts.append(state.effort)

    assert efforts[0] > 50
    assert len(set(efforts)) == 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("gain 1 / points points", "this line divides by zero"),
        ("gain picked.value points", 'this line needs a value that is "nothing"'),
        ("add picked to row", 'this line needs a value that is "nothing"'),
        ("add picked to hand", 'this line needs a value that is "nothing"'),
        ("gain [1, 2][3 + points] points", "a list of 2 has no entry number 3"),
        ("gain [1, points][0] points", "a list of 2 has no entry number 0"),
        ("remove ant from row", "ant is not in row"),
        ("remove ant from hand", "that card is not in hand"),
        ("set coins to 10", "10 is outside the limits of coins"),
        ("roll card from row", "there is nothing to roll"),
    ],
)
def test_an_impossible_line_is_named(line, words):
    with pytest.raises(RuleError, match=rf"game\.rules:4: {words}"):
        turn(f'say "first"\n{line}')


FINITE = """
    to play:
        as players[1]:
            choose n from [1, 2]
            roll die from 1..6
            gain sum(sum(a - b for each a in 1..500) for each b in 1..500) points
            for each a in 1..100:
                set points to sum(a + b for each b in 1..1000)
"""


@pytest.mark.parametrize("logged", [False, True])
def test_the_step_limit_names_the_lines_that_used_most_of_it(logged):
    state = sketch(FINITE).new(2, logged=logged)

    # Line 5 takes a step for each of 250,000 terms, and a sixteenth of one to add it.
    assert stopped_by(lambda: state.play("1")).endswith(
        f"{STEPS}, which is the limit; most went on sketch/game.rules:5 (89%),"
        " sketch/game.rules:7 (11%)"
    )


def test_the_costly_lines_are_named_in_set_up_and_in_look_ahead():
    work = "set points to sum(b % (coins + 1) for each b in 1..1000)"
    in_set_up = f"repeat 400 times:\n    {work}"
    ahead = f'choose n from 1..400\n{work}\nrequire points + n > 0 because "no"'

    assert "most went on sketch/game.rules:4 (" in stopped_by(lambda: turn(in_set_up))
    assert "most went on sketch/game.rules:4 (" in stopped_by(turn(ahead).moves)


def test_a_log_of_long_lines_is_kept_within_its_bytes():
    state = turn(f'repeat 4 times:\n    repeat 2000 times: say "{"x" * 2000}"\nsay "last"')

    lines = log(state, 0)

    assert lines[-1] == "last"
    assert 1_000_000 < sum(map(len, lines)) <= 4_000_000


def test_a_review_that_cannot_trace_every_point_still_adds_up():
    state = played(turn("repeat 15 times:\n    repeat 2000 times: gain 1 points"), "rest")

    sources = state.review().sources[0]

    assert sum(sources.values()) == 30_000
    assert 0 < sources["long moves"] < 30_000
