from backline_engine.messages import Decision, Move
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
