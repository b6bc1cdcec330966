from backline.workshop import conformance
from backline.workshop.conformance import check_games
from backline_engine.loading import load_game
from backline_engine.state import State
from backline_rules.content.sources import Source
from tests.support.dicey import FILES, dicey, files

SCREEN = 'narrow = ["purse", "moves | log"]\n[text.purse]\nlines = ["{%s}"]\n'


def found(game):
    return {(it.promise, it.message) for it in check_games(game, 2)}


def test_a_screen_that_breaks_in_some_position_is_reported_with_its_line():
    game = load_game([Source("dicey", FILES | {"screen.toml": SCREEN % "1 / (0 * coins)"})])

    assert found(game) == {
        ("the screen can be drawn", "dicey/screen.toml:3: this line divides by zero")
    }


def test_a_moment_that_cannot_be_drawn_is_reported():
    contents = files(game_rules=('a {wage}"', 'a {wage}" showing thrown'))
    moment = '[moment.thrown]\nshow = "die"\n[text.die]\nlines = ["{1 / (0 * frame)}"]\n'
    contents |= {"more.rules": "moment thrown", "screen.toml": SCREEN % "coins" + moment}

    assert found(load_game([Source("dicey", contents)])) == {
        ("the screen can be drawn", "dicey/screen.toml:7: this line divides by zero")
    }


def test_a_hidden_card_on_the_real_screen_is_caught(monkeypatch):
    """The screen is given the first seat's sight, while views and logs stay honest."""
    sight, draw = State.view_for, conformance.draw

    def leaky_draw(state, viewer):
        with monkeypatch.context() as patch:
            patch.setattr(State, "view_for", lambda state, seat: sight(state, 0))
            return draw(state, viewer)

    monkeypatch.setattr(conformance, "draw", leaky_draw)

    failures = check_games(dicey(), 20)

    assert any("the screen depends on a card" in it.message for it in failures)
