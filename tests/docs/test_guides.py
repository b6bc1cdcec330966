"""The samples of the designer's guides, run as a reader would."""

import re

import pytest

import backline
from backline.workshop.conformance import check_games
from backline.workshop.starters import game_files
from tests.support.samples import DOCS, blocks, run_page


@pytest.mark.slow
@pytest.mark.parametrize("page", ["modding.md", "testing.md", "workshop.md"])
def test_every_sample_runs(page, tmp_path):
    run_page(page, tmp_path)


@pytest.mark.slow
def test_the_cookbook_holds_ten_sound_games(tmp_path):
    run_page("cookbook.md", tmp_path)
    games = [backline.load(folder) for folder in tmp_path.iterdir()]
    assert len(games) == 10
    assert [failure for game in games for failure in check_games(game, 2)] == []


def test_the_tutorial_quotes_the_starter_game_and_ends_in_a_sound_one(tmp_path):
    run_page("first-game.md", tmp_path)
    path = tmp_path / "dig" / "game.rules"
    rules = path.read_text(encoding="utf-8")
    assert re.sub("# dig/.*", "", rules).split() == game_files("dig")["game.rules"].split()

    (edit,) = [text for language, text in blocks(DOCS / "first-game.md") if language == "text"]
    start, end = rules.index("to set_up:"), rules.index("to take_turn:")
    path.write_text(rules[:start] + edit + rules[end:], encoding="utf-8")

    game = backline.load(tmp_path / "dig")
    assert game.new(2).view(0)["seats"][0]["secret_goal"] in (["miser"], ["tinker"])
    assert list(check_games(game, 2)) == []
