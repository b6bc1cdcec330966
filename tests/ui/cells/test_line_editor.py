import pytest

from backline_ui.cells.fitting import width_of
from backline_ui.cells.line_editor import EDITING_KEYS, LineEditor


def after(*keys, limit=20):
    typed = LineEditor(limit)
    for key in keys:
        if key in EDITING_KEYS:
            typed.edit(key, "")
        else:
            typed.add(key)
    return typed


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        (["ac", "left", "b", "home", "0"], "0|abc"),
        (["ac", "ctrl+b", "b", "ctrl+a", "ctrl+f", "0", "ctrl+e"], "a0bc|"),
        (["abc", "home", "left", "backspace", "delete"], "|bc"),
        (["abc", "right", "delete", "left", "backspace"], "a|c"),
        (["abc", "left", "ctrl+u"], "|c"),
        (["abc", "left", "ctrl+k"], "ab|"),
        (["one two  ", "ctrl+w"], "one |"),
        (["one two", "ctrl+left", "ctrl+left", "ctrl+right"], "one| two"),
        (["one two", "home", "alt+d", "ctrl+d"], "|two"),
        (["日本語", "left", "backspace"], "日|語"),
        (["e\u0301x", "left", "left", "delete"], "|x"),
        (["a👩\u200d🎤", "backspace"], "a|"),
        (["x" * 18, "home", "a\nbc"], "a |" + "x" * 18),
    ],
)
def test_a_line_is_edited_at_its_cursor(keys, line):
    typed = after(*keys)

    assert f"{typed.before}|{typed.after}" == line


@pytest.mark.parametrize("room", [4, 5, 30])
def test_the_cursor_stays_in_sight_in_a_line_that_is_too_long(room):
    typed = after("a日本b語cdef", "home")
    for letter in "a日本b語cdef ":
        field = typed.field(room)
        assert [run.text for run in field if run.reverse] == [letter]
        assert width_of(field) <= room
        typed.edit("right", "")
