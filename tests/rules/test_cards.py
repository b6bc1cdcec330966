import pytest

from tests.support.bazaar import card, load, mod

LITERAL = {
    "gain 1 coins\nlose 2 points": "Gain 1 coin, lose 2 points",
    "gain 2 points for 'rugs'\nsay 'Done'": "Gain 2 points",
    "gain 1 fame[winter]": "Gain 1 fame at Winter",
    "gain count(hand) * (1 + this.price) points": (
        "Gain points equal to the count of your hand × (1 + Carpet's price)"
    ),
    "restock(1)\nrestock(2)": "Turn up 1 ware, turn up 2 wares",
    "require coins >= 2 because 'no'\nrequire stall is empty because 'no'\nrestock(1)": (
        "Only if you have at least 2 coins and the stall is empty: turn up 1 ware"
    ),
    "if hand is empty: gain 3 coins\nelse: gain 1 coins": (
        "If your hand is empty: gain 3 coins; otherwise gain 1 coin"
    ),
    "if coins > 1: say 'Rich'": "",
    "choose one:\n a 'A': gain 1 coins\n b 'B' if coins < 1: gain 1 points": (
        "Choose one: gain 1 coin or gain 1 point (if you have under 1 coin)"
    ),
    "choose rival from players where rival is not you\nlose 2 rival.coins": (
        "Choose a rival from the players where the rival is not you, the rival loses 2 coins"
    ),
    "may choose ware from stall\nif ware is not nothing: move ware from stall to hand": (
        "You may choose a ware from the stall;"
        " if the ware is not nothing: move the ware from the stall to your hand"
    ),
    "choose season from every season\ngain 1 fame[season]": (
        "Choose a season, gain 1 fame at the season"
    ),
    "roll die from 1..6\ngain die coins": "Roll a die (1 to 6), gain coins equal to the die",
    "for each player in players: gain 1 player.coins": "For each player: the player gains 1 coin",
    "repeat 2 times: restock(1)": "2 times: turn up 1 ware",
    "deal 1 from deck to hand # a comment": "Deal 1 from the deck to your hand",
    "do saffron.used": "Carry out Saffron's used",
    "require coins > 1 or points > 1 because 'no'\nrequire stall is empty because 'no'": (
        "Only if (you have over 1 coin or you have over 1 point) and the stall is empty"
    ),
    "if not (hand is empty or stall is empty): restock(1)": (
        "If not (your hand is empty or the stall is empty): turn up 1 ware"
    ),
    "if (hand is empty or deck is empty) and stall is empty: restock(1)": (
        "If (your hand is empty or the deck is empty) and the stall is empty: turn up 1 ware"
    ),
    "if hand is empty:\n if stall is empty: restock(1)\nelse: restock(2)": (
        "If your hand is empty: (if the stall is empty: turn up 1 ware); otherwise turn up 2 wares"
    ),
    "choose one:\n a 'A': pay 1 coins\n else b 'B': lose 1 points": (
        "Choose one: pay 1 coin or lose 1 point (if the choice before is not possible)"
    ),
    "add first(every ware in stall ordered by ware.price) to hand": (
        "Add the first of every ware from the stall, ordered by the ware's price to your hand"
    ),
    "gain you.cost(saffron) points": "Gain points equal to your cost with Saffron",
}
ONGOING = {
    "change cost by 2": "+2 to the cost of a ware",
    "change cost(w) by -1 if w is saffron": "-1 to the cost of Saffron",
    "when bought(w) if w in (carpet, lantern): gain 1 coins": (
        "When you buy Carpet or Brass lantern: gain 1 coin"
    ),
    "when bought(ware) if ware.price > 2: gain 1 coins": (
        "When you buy a ware, if the ware's price is over 2: gain 1 coin"
    ),
}


@pytest.mark.parametrize("effect", LITERAL)
def test_snapshots_keep_the_literal_words_of_an_effect(effect):
    wares = load(mod(f'ware.carpet.used = """\n{effect}\n"""')).program.kinds["ware"]

    assert wares.literal_texts[wares.ids.index("carpet")] == LITERAL[effect]


@pytest.mark.parametrize("effect", ONGOING)
def test_an_ongoing_effect_is_put_into_words(effect):
    assert card(load(mod(f"charm.amulet.power = '{effect}'")), "amulet").text == ONGOING[effect]


def test_the_short_form_uses_signs():
    program = load().program
    used = program.kinds["ware"].fields["used"].values

    assert program.routines[used[2]].short_text == "pay $1 +4 points"


def test_an_items_own_text_replaces_the_one_from_its_effects():
    assert card(load(mod("ware.carpet.text = 'Fly.'")), "carpet").text == "Fly."


def test_a_card_shows_the_fields_that_have_something_to_say():
    assert str(card(load(mod("ware.lantern.note = 'Ours.'")), "lantern")).splitlines() == [
        "Brass lantern [ware.lantern]",
        "  price: 1",
        "  copies: 2",
        "  goes_with: Carpet",
        "  extras: Gain 1 coin | Turn up 1 ware",
        "  (Ours.)",
    ]


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("Take {ware}", "Take Saffron (only if Saffron is in the stall and your hand is empty)"),
        ("Take {ware}, if you hold none", "Take Saffron, if you hold none"),
    ],
)
def test_what_a_procedure_requires_is_on_the_card_unless_its_own_words_say_it(phrase, text):
    rules = f"""
    to take(ware: ware) "{phrase}":
        require ware in stall because "no"
        require hand is empty because "no"
        move ware from stall to hand
    """

    assert card(load(mod("ware.carpet.used = 'take(saffron)'", rules)), "carpet").text == text


LABELLED = """
kind relic:
    worth "Sells for": number = 0
    weight: number = 0
    secret "": number = 1
    _order: number = 2
    cursed "Cannot be sold": truth = true
    broken: truth = false
    twin: relic = urn
    fame: number per season = 0
    steps: list of effect = []
    found "When found": effect = ""
"""


def test_players_read_labels_and_names_but_no_hidden_or_empty_field():
    urn = """
    [relic.urn]
    worth = 3
    weight = 2
    fame = { winter = 1 }
    steps = ["", "gain 1 coins"]
    found = "gain 2 coins"
    """

    assert card(load(mod(urn, LABELLED)), "urn").summary == (
        "When found: Gain 2 coins. Sells for: 3. Weight: 2. Cannot be sold. Fame: Winter 1."
        " Steps: (2) Gain 1 coin."
    )


def test_players_are_told_of_a_mods_cards_but_not_of_its_rule_source():
    rules = "when bought(ware): gain 1 coins\nchange cost by 1"

    (manifest,) = load(mod("ware.lantern.price = 2", rules)).program.mods

    assert manifest.summary == ("Brass lantern (ware): Price 1 → 2", "Changes some rules")
