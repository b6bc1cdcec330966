import pytest

import backline
from backline.workshop.openings import load_opening
from tests.support.dicey import files, write

TWO = """
    scenario "A rich start" for 2 players:
        given: set coins to 40
        offers "throw"

    scenario "A poor start" for 3 players:
        given: set coins to 0
        offers "throw"
"""


@pytest.fixture
def file(tmp_path):
    return write(tmp_path / "dicey", files(TWO)) / "scenarios" / "all.rules"


def test_words_from_its_name_pick_a_scenario(file):
    game = load_opening(f"{file}:POOR")

    assert game.new(game.opening.players).view(0)["seats"][0]["coins"] == 0


def test_a_mod_is_laid_over_it(file, tmp_path):
    mod = write(tmp_path / "mod", {"mod.toml": 'format = 1\ngame = "dicey"\n'})

    game = load_opening(f"{file}:rich", [mod])

    assert [source.name for source in game.sources] == ["dicey", "mod"]
    assert game.opening.name == "A rich start"


@pytest.mark.parametrize("words", ["", ":start", ":middling"])
def test_an_unclear_choice_is_answered_with_the_names(file, words):
    with pytest.raises(backline.ContentError, match='"A rich start" or "A poor start"'):
        load_opening(f"{file}{words}")


def test_a_missing_or_stray_file_is_named(file, tmp_path):
    with pytest.raises(backline.ContentError, match="no such file"):
        load_opening(tmp_path / "none.rules")
    with pytest.raises(backline.ContentError, match='in the "scenarios" folder'):
        load_opening(file.rename(tmp_path / "stray.rules"))
