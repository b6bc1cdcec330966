from backline_engine.messages import Decision, Move
from backline_rules.text import text_of
from backline_ui.cells.boxes import Area
from backline_ui.cells.move_list import MoveList
from backline_ui.presenting import lines as ln


def test_a_preview_with_too_little_room_is_cut_between_changes():
    moves = tuple(Move(str(number), ()) for number in range(9))
    changes = [ln.words(it) for it in ("coins 9 → 7", "fans 10 → 12", "songs 0 → 1")]
    listed = MoveList(Decision(0, (), moves), (), lambda _: changes)

    # The first two changes would fill the box's 26 columns exactly.
    last_line = listed.draw(Area(0, 0, 30, 6)).lines[-2]

    assert ln.text(last_line).strip("│ ") == "coins 9 → 7 …"


def test_the_highlighted_move_is_read_whole_in_its_place_when_the_others_are_cut():
    labels = [f"{name} does one thing, and then another" for name in ("Ash", "Elm", "Oak")]
    moves = tuple(Move(it, text_of(it)) for it in labels)
    listed = MoveList(Decision(0, (), moves), (), lambda _: ())
    listed.chooser.step(1)

    rows = [ln.text(it).strip("│ ") for it in listed.draw(Area(0, 0, 34, 7)).lines[1:5]]

    assert rows == [
        "1 Ash does one thing, and t…",
        "▶ 2 Elm does one thing, and",
        "then another",
        "3 Oak does one thing, and t…",
    ]
