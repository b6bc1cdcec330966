import itertools
import textwrap

import pytest

from backline_engine.scenarios import run_scenario
from tests.support.dicey import dicey


def outcome(steps, head="for 2 players"):
    """None, or the number of the step's line, from 1, and what is wrong with it."""
    body = textwrap.indent(textwrap.dedent(steps).strip(), "    ")
    game = dicey(f'scenario "It" {head}:\n{body}\n')
    failure = run_scenario(game, game.program.scenarios[0])
    return failure and (failure.line - 1, failure.message)


@pytest.mark.parametrize(
    "steps",
    [
        'chance 4\nplay "throw"\nexpect coins == 6',
        "chance 4\nexpect coins == 6",
        'chance 4, 1\nplay "rest"\nexpect players[2].coins == 3',
        'chance 4\nexpect coins == 6\nplay "throw", "rest"\nexpect deciding is players[2]',
        'chance [cat, bee]\nplay "draw", "draw"\nexpect hand + players[2].hand == [cat, bee]',
        'given: add bee to hand\nplay "use:bee"\nexpect points == 3',
        'play "throw"\ngiven: add ant to hand\noffers "draw", "rest", "use:ant"',
        'offers "throw"\noffers "rest", "draw"',
        'given: add cat to hand\nchance 1\nrefuses "use:cat" because "needs 9 coins"',
        'refuses "use:ant"',
        'play "throw"\nrefuses "throw"',
        'chance 5\nsays "Player 1 throws a 5"',
        "start: do bee.effect\nexpect game_over and winners == [you]",
    ],
)
def test_a_true_scenario_passes(steps):
    assert outcome(steps) is None


@pytest.mark.parametrize(
    ("steps", "line", "message"),
    [
        (
            "chance 4\nexpect coins == 7",
            2,
            "coins is 6 (after moves that had no alternative: throw)",
        ),
        ("given: add [bee, ant] to hand\nexpect hand is empty", 2, "hand is [ant, bee]"),
        ("expect deciding is players[2]", 1, "deciding is seats[1] and players[2] is seats[2]"),
        ('play "drew"\nexpect true', 1, 'did you mean "draw"? (on offer: "draw", "rest")'),
        ('offers "draw"', 1, 'the moves on offer are "draw", "rest"'),
        ('refuses "rest"', 1, '"rest" is on offer'),
        ('refuses "use:bea"', 1, 'no choice in this game has a move "use:bea"'),
        ('refuses "drew"', 1, 'has a move "drew"; did you mean "draw"?'),
        ('refuses "use:ant" because "coins"', 1, 'the rules give no reason against "use:ant"'),
        ('given: add cat to hand\nrefuses "use:cat" because "fur"', 2, 'given is "needs 9 coins'),
        ('chance 5\nsays "throws a 6"', 2, "it ends: Player 1 throws a 5"),
        ("chance 7\nexpect true", 1, "7 never came up: this roll gives one of 1, 2, 3, 4, 5, 6"),
        ("chance 7\nexpect coins == 9", 2, "line 2 is still waiting: this roll gives one of"),
        ("expect true\nchance 3", 2, "3 never came up: nothing was left to chance"),
        ("given: set points to 100\nexpect true", 2, "nobody has 100 points"),
        ("start: set points to 100\nexpect true", 1, "nobody has 100 points"),
        ("given: end the game\nexpect true", 1, '"given" only changes the position'),
        ("given: remove cat from hand\nexpect true", 1, "is not in hand"),
        ('start: gain 1 points\nplay "rest"\nexpect true', 2, "the game is over"),
        ('teach "{1 / (coins - coins)}"\nplay "rest"', 2, "divides by zero"),
    ],
)
def test_a_false_scenario_fails_at_its_line_and_says_why(steps, line, message):
    found_line, found_message = outcome(steps)

    assert message in found_message
    assert found_line == line


def test_a_scenario_sets_the_players_and_options():
    assert (
        outcome("chance 1\nexpect players[3].coins == 12", "for 3 players with rich = true") is None
    )


def test_chance_that_a_scenario_leaves_open_is_what_the_record_format_says():
    numbers = splitmix64()
    cards = ["ant", "bee", "cat"] * 4
    deck = [cards.pop(next(numbers) % len(cards)) for _ in range(12)]
    first, second = (1 + next(numbers) % 6 for _ in range(2))

    steps = f"""
    expect deck == [{", ".join(deck)}] and coins == 2 + {first}
    play "rest"
    expect players[2].coins == 2 + {second}
    """

    assert outcome(steps) is None


def splitmix64():
    for count in itertools.count(1):
        mixed = count * 0x9E3779B97F4A7C15 % 2**64
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % 2**64
        yield mixed ^ mixed >> 31


@pytest.mark.parametrize(
    ("place", "faces", "passes"),
    [
        ("    shuffle deck\n", "[players[1]]", True),
        ("    shuffle deck\n", "[players[2]]", False),
        ("        turn of player:\n", "[players[1]]", False),
    ],
)
def test_only_a_roll_of_the_first_player_before_any_turn_can_give_another(place, faces, passes):
    indent = " " * (len(place) - len(place.lstrip()) + 4 * place.endswith(":\n"))
    roll = f'{place}{indent}roll it from {faces}\n{indent}say "{{it}} starts"\n'
    game = dicey(
        'scenario "It" for 3 players:\n    chance players[3]\n    says "Player 3 starts"\n',
        game_rules=(place, roll),
    )

    assert (run_scenario(game, game.program.scenarios[0]) is None) == passes
