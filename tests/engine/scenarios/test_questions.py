from textwrap import indent

import pytest

from backline_engine.scenarios import guide_scenarios, run_scenario
from backline_rules.diagnostics import ContentError
from tests.support.fairground import fairground

WRONG = 'wrong "*" because "No."'


def guide(*scenarios):
    text = (
        f'scenario "Part {at}" for 2 players:\n{indent(steps, "    ")}\n'
        for at, steps in enumerate(scenarios)
    )
    return fairground(more={"scenarios/guide.rules": "".join(text)})


def ask(*lines):
    return 'ask "Which?":\n' + indent("\n".join(lines), "    ")


def failure(steps):
    game = guide(steps)
    return run_scenario(game, game.program.scenarios[0])


def test_a_sound_question_passes():
    assert failure(ask('right "sell"', WRONG)) is None


@pytest.mark.parametrize(
    ("steps", "line", "message"),
    [
        (ask('right "sel"', WRONG), 2, "no right answer can be played"),
        (ask('right "sell", "fly"', WRONG), 3, '"fly" is never on offer'),
        (ask('right "sell"', 'wrong "swim" because "No."'), 4, '"swim" is never on offer'),
        (ask('right "sell"', 'wrong "sell" because "No."'), 4, "answered already"),
        (
            ask('right "sell", "visit:wheel"', WRONG) + "\nexpect deciding is you",
            5,
            "after the answers visit:wheel",
        ),
    ],
)
def test_a_faulty_question_is_reported_at_its_line(steps, line, message):
    found = failure(steps)

    assert message in found.message
    assert found.line == line


def test_a_question_needs_both_kinds_of_answer():
    with pytest.raises(ContentError, match='needs a "right" line and a "wrong" line'):
        guide(ask('right "sell"'))


def test_only_a_guide_that_asks_has_more_than_one_chapter():
    told, asked = 'teach "Hello."', ask('right "sell"', WRONG)

    assert [it.name for it in guide_scenarios(guide(told, told))] == ["Part 0"]
    assert [it.name for it in guide_scenarios(guide(told, asked))] == ["Part 0", "Part 1"]


def test_the_words_of_a_question_can_still_be_names():
    rules = "define ask = 1\ndefine right = 2\ndefine wrong = ask + right\n"
    scenario = 'scenario "Sum" for 2 players:\n    expect wrong == 3\n'
    game = fairground(more={"more.rules": rules, "scenarios/sum.rules": scenario})

    assert run_scenario(game, game.program.scenarios[0]) is None
