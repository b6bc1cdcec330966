import pytest

from tests.support.bazaar import FILES, load, refusal

SETTINGS = FILES["game.toml"] + "[option.quick_start]\n"


@pytest.fixture
def manifest():
    return load(files={"game.toml": SETTINGS}).manifest


def test_what_is_left_out_has_a_default(manifest):
    assert (manifest.seat_word, manifest.about) == ("player", "")
    assert manifest.options["quick_start"].name == "Quick start"
    assert manifest.settle(2, {}) == {"rounds": 2, "quick_start": False}


@pytest.mark.parametrize(
    ("option", "typed", "value"),
    [("rounds", " 4 ", 4), ("quick_start", "Yes", True), ("quick_start", "0", False)],
)
def test_an_option_is_read_as_people_type_it(manifest, option, typed, value):
    assert manifest.options[option].parse(typed) is value


@pytest.mark.parametrize(
    ("players", "options", "message"),
    [
        (4, {}, "Bazaar is for 2 or 3 players, not 4"),
        (2.0, {}, "not 2.0"),
        (2, {"rounds": 3}, "the option rounds is 2 or 4, not 3"),
        (2, {"quick_start": 1}, "is false or true, not 1"),
        (2, {"ruonds": 2}, 'did you mean "rounds"'),
    ],
)
def test_a_table_that_cannot_be_is_refused(manifest, players, options, message):
    with pytest.raises(ValueError, match=message):
        manifest.settle(players, options)


@pytest.mark.parametrize("players", ["[]", "[0]", "[13]", "[true]", "2", '["2"]'])
def test_players_must_list_possible_numbers(players):
    error = refusal(files={"game.toml": SETTINGS.replace("[2, 3]", players)})

    assert [(it.line, it.column) for it in error.diagnostics] == [(3, 11)]


def test_a_long_text_becomes_one_line():
    text = 'about = """\nBuy low,\n  sell high.\n"""\n' + SETTINGS

    assert load(files={"game.toml": text}).manifest.about == "Buy low, sell high."


@pytest.mark.parametrize("minutes", ["0", "-5", '"20"', "2.5", "[10, 20]", "99999"])
def test_minutes_is_a_likely_whole_number(minutes):
    error = refusal(files={"game.toml": f"minutes = {minutes}\n{SETTINGS}"})

    assert [(it.line, it.column) for it in error.diagnostics] == [(1, 11)]


def test_a_game_may_still_have_a_kind_called_minutes():
    game = load(files={"game.toml": SETTINGS + "[minutes.first]\n", "m.rules": "kind minutes\n"})

    assert game.manifest.minutes is None
    assert list(game.program.kinds["minutes"].ids) == ["first"]
