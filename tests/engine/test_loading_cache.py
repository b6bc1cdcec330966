import gc
from weakref import ref

from backline_engine.loading import load_game
from backline_rules.content.sources import Source


def padded(name, characters=0):
    manifest = 'format = 1\nname = "Padded"\nplayers = [2]\n'
    rules = "to play:\n    end the game\nrank players by 0\n"
    rules += f"#{'-' * 98}\n" * (characters // 100)
    return load_game([Source(name, {"game.toml": manifest, "game.rules": rules})])


def test_the_sixteen_games_that_were_last_asked_for_are_kept():
    first, second = ref(padded("first")), ref(padded("second"))
    for number in range(15):
        assert padded("first") is first()
        padded(f"other{number}")
    gc.collect()

    assert first() is not None
    assert second() is None


def test_fewer_are_kept_if_they_are_large():
    first, second, _ = (ref(padded(name, 400_000)) for name in "abc")
    gc.collect()

    assert second() is not None
    assert first() is None


def test_a_game_that_is_still_in_use_is_not_loaded_again():
    held = padded("held")
    for number in range(16):
        padded(f"other{number}")

    assert padded("held") is held
