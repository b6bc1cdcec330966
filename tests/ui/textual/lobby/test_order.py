from backline import library
from backline_engine.catalogue import Catalogue


def test_the_main_games_are_offered_before_the_examples():
    offered = [game.id for game in Catalogue([library.CONTENT]).games]

    assert offered[:4] == ["garage-rock", "label-legends", "rock-and-roll", "chess"]
