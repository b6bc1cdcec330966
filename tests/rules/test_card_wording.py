import json

import pytest
from typer.testing import CliRunner

from backline.cli import app
from backline_engine.loading import load_game
from backline_rules.cards import cards
from backline_rules.content.sources import Source

MANIFEST = 'format = 1\nname = "Raid"\nplayers = [2]\n'
RULES = """
kind type is action, land
kind card:
    cost: number = 1
    type: type = action
    effect: effect = ""
each player has:
    coins: number from 0
    hand: group of card, seen by owner
    shielded: truth
each card has:
    charge: number
the table has:
    deck: pile of card, seen by nobody
    discards: pile of card
    market: group of card
    pot: number
    target: player
    _target: player
define targets = every p in players where p is not you and not p.shielded
define richer = every p in players where p.coins > coins
to draw(n: number) "Draw {n} {n:card|cards}": deal n from deck to hand
to oust(p: player) "{p} is out": set p.shielded to true
to swap(p: player): stop
to play: stop
rank players by coins
"""
RIVAL = "choose p from players where p is not you\n"
FIT = {
    "if targets is not empty:\n choose rival from targets\n reveal(rival.hand, you)": (
        "Look at a rival's hand"
    ),
    "choose p from richer\nlose 1 p.coins": (
        "Choose a player who has more coins than you. That player loses 1 coin"
    ),
    RIVAL + "set _target to p\nlose 2 p.coins": "A rival of your choice loses 2 coins",
    RIVAL + "lose 2 p.coins\ngain 2 coins": "Take 2 coins from a rival",
    RIVAL + "roll c from p.hand\nmove c from p.hand to hand": (
        "Choose a rival. Take a random card from their hand"
    ),
    "for each p in targets:\n as p:\n  choose c from hand\n  move c from hand to discards": (
        "Each rival discards a card"
    ),
    "for each p in players:\n as p: draw(2)": "Each player draws 2 cards",
    "for each p in players:\n as p: gain 1 pot": "Each player adds 1 to the pot",
    "choose 0..count(hand) cs from hand\nmove cs from hand to discards\ndraw(count(cs))": (
        "Discard any number of cards. Draw that many cards"
    ),
    "may choose c from hand\nif c is not nothing:\n move c from hand to discards\n gain 3 coins": (
        "You may discard a card. If you do, gain 3 coins"
    ),
    "if hand is not empty:\n choose c from hand\n move c from hand to discards\n gain 3 coins": (
        "Discard a card. If you do, gain 3 coins"
    ),
    "choose c from market where c.cost <= 4 and c.type is land\nmove c from market to hand": (
        "Put a Land card from the market whose cost is at most 4 into your hand"
    ),
    "gain 2 * count(every c in hand where c.type is land) coins": (
        "Gain 2 coins for each Land card in your hand"
    ),
    "draw(count(market))": "Draw X cards, where X is the number of cards in the market",
    "choose n from 1..3\npay n coins\ndraw(n)": (
        "Choose a number X from 1 to 3. Pay X coins. Draw X cards"
    ),
    "choose c from market\ngain 2 c.charge": (
        "Choose a card from the market. Raise that card's charge by 2"
    ),
    "move market from market to discards": "Put all the cards in the market into the discards",
    "lose coins / 2 coins": "Lose coins equal to half your coins, rounded down",
    "for each c in market: gain 1 c.charge": "Raise the charge of each card in the market by 1",
    "roll a from 1..6\nroll b from 1..6\ngain a - b coins": (
        "Roll a die, roll another die, gain coins equal to the first roll minus the second roll"
    ),
    "choose c from hand where c.type is not land\nmove c from hand to discards": (
        "Discard a non-Land card"
    ),
    "set coins to coins * 2": "Double your coins",
    "gain count(c for each c in discards where c.cost > 4) coins": (
        "Gain 1 coin for each card in the discards whose cost is over 4"
    ),
    RIVAL + "if count(hand) > count(p.hand): gain 2 coins": (
        "Choose a rival. If you have more cards in your hand than that rival, gain 2 coins"
    ),
    "if coins > pot: gain 1 coins": "If your coins are over the pot, gain 1 coin",
    "reveal(first(3, deck), you)": "Look at the top 3 cards of the deck",
    "move discards to deck\nshuffle deck": "Shuffle the discards into the deck",
    "roll die from 1..6\nif die > 3: set shielded to true\nelse: oust(you)": (
        "Roll a die. If the roll is over 3, you are now shielded; otherwise you are out"
    ),
}
UNFIT = {
    RIVAL + "set target to p": (4, '"set target to p" has no plain wording'),
    RIVAL + "swap(p)": (4, "the procedure swap has no words in quotes"),
    "while coins > 0: lose 1 coins": (3, '"while coins > 0: lose 1 coins" has no plain wording'),
    "gain pot / 3 coins": (3, '"pot / 3" has no plain wording'),
    "for each c in market: pay 1 c.charge": (3, 'the words do not say what "c" is'),
    "let had = coins\nclear coins\ndraw(had)": (5, '"had" holds a value from before a change'),
}


def items(effect):
    return f'[card.raid]\neffect = """\n{effect}\n"""\n'


def game_of(toml):
    files = {"game.toml": MANIFEST, "game.rules": RULES, "cards.toml": toml}
    return load_game([Source("raid", files)])


def test_choices_targets_and_conditions_read_as_on_a_card():
    toml = "".join(f"card.c{n}.effect = {json.dumps(it)}\n" for n, it in enumerate(FIT))

    program = game_of(toml).program

    assert [it.text for it in cards(program) if it.kind == "card"] == list(FIT.values())
    assert program.texts_needed == []


@pytest.mark.parametrize("effect", UNFIT)
def test_check_says_where_a_card_needs_a_text(effect, tmp_path):
    for name, text in {"game.toml": MANIFEST, "game.rules": RULES, "a.toml": items(effect)}.items():
        (tmp_path / name).write_text(text)
    line, reason = UNFIT[effect]

    result = CliRunner().invoke(app, ["check", str(tmp_path)])

    assert result.exit_code == 0
    assert f"a.toml:{line}:" in result.output
    assert f"warning: card.raid needs a text, as {reason}" in result.output
    assert game_of(items(effect) + 'text = "Raid!"').program.texts_needed == []


def test_lists_built_on_lists_do_not_take_for_ever_to_word():
    lets = (
        f"let l{n + 1} = every c in hand where c.cost > count(l{n}) and c.cost < count(l{n})"
        for n in range(40)
    )

    program = game_of(items("\n".join(["let l0 = hand", *lets, "draw(count(l40))"]))).program

    assert "too intricate" in program.texts_needed[0][1].message
