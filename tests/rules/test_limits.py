import pytest

import backline
from tests.support.bazaar import card, load, mod, refusal
from tests.support.excess import EXCESSES, RUNAWAYS, run_away


@pytest.mark.slow
@pytest.mark.parametrize("excess", EXCESSES)
def test_too_much_is_refused_in_a_message_short_enough_to_read(excess):
    too_much, cause = EXCESSES[excess]()

    error = refusal(too_much)

    assert cause in str(error)
    assert len(error.diagnostics) <= 51
    assert max(len(str(it)) for it in error.diagnostics) < 600


def test_phrases_within_phrases_cannot_make_a_huge_card():
    effect = "gain " + "twice(" * 25 + "1" + ")" * 25 + " coins"
    game = load(mod(f"ware.carpet.used = '{effect}'", 'define twice(n: number) "{n} and {n}" = n'))

    assert len(card(game, "carpet").text) <= 2_000


@pytest.mark.parametrize("runaway", RUNAWAYS)
def test_a_rule_that_runs_away_stops_its_game_and_names_its_line(runaway):
    rules, cause = RUNAWAYS[runaway]

    with pytest.raises(backline.RuleError, match=rf"^mod/mod.rules:\d+: .*{cause}"):
        run_away(rules)


@pytest.mark.parametrize(
    "rules",
    [
        'when bought: say "@"',
        'when bought: gain 1 points for "@"',
        'to wait "@": stop',
        'each player has:\n    luck "@": number',
        'scripted seat dealer "@"',
        "always (false # @\n)",
    ],
)
@pytest.mark.parametrize("code", ["\x1b[2J", "\x9b2J", "\x07", "\u202e"])
def test_no_text_in_the_rules_can_hold_a_terminal_code(rules, code):
    told = str(refusal(mod(rules=rules.replace("@", code))))

    assert f"control character U+{ord(code[0]):04X}" in told
    assert code not in told
