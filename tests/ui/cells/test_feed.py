from dataclasses import replace

from backline_engine.messages import LogLine
from backline_engine.protocol import ChatLine, Notice
from backline_rules.text import text_of
from backline_ui.cells.boxes import Area
from backline_ui.cells.feed_box import feed_box, latest_lines
from backline_ui.presenting import lines as ln
from backline_ui.presenting.drawing_memo import DrawingMemo
from tests.support.hall import high_card, ladder
from tests.support.table_screen import SeededTable

RULE = "── since your last turn ──"


def after(*moves, seat=0):
    table = SeededTable(ladder(), seat=seat, rivals_move=False)
    for move in moves:
        table.play_once(move)
    return table.snapshot()


def read(snapshot, room=26):
    return [ln.text(line) for line in latest_lines(snapshot, room, 20)]


def test_lines_are_grouped_by_turn_and_the_news_is_marked():
    assert read(after("step", "leap", "leap", "step", "step")) == [
        "● Moth steps",
        "│ Moth leaps",
        RULE,
        "● Wasp leaps",
        "│ Wasp steps",
        "● Moth steps",
    ]


def test_there_is_no_news_before_a_first_turn_just_after_a_turn_or_for_a_spectator():
    assert RULE not in read(after("step", "step", seat=1))
    assert RULE not in read(after(*["step"] * 6))
    assert RULE not in read(after(*["step"] * 4, seat=None))


def test_a_box_says_when_the_news_runs_off_its_top():
    def foot(height):
        return ln.text(feed_box(Area(0, 0, 40, height), after(*["step"] * 4)).lines[-1])

    assert "more news" in foot(4)
    assert "more news" not in foot(5)


def test_chat_and_notices_do_not_break_a_turn_in_two():
    snapshot = after("step", "leap")
    first, second = snapshot.feed
    feed = (first, ChatLine("Wasp", 1, "hurry"), Notice("Wasp is away"), second)

    assert read(replace(snapshot, feed=feed))[1:] == [
        "<Wasp> hurry",
        "• Wasp is away",
        "│ Moth leaps",
    ]


def test_a_private_line_says_so_and_reaches_only_its_owner():
    (line,) = read(SeededTable(high_card()).snapshot(), room=80)

    assert line.startswith("You hold") and line.endswith("(only you see this)")
    assert read(SeededTable(high_card(), seat=None).snapshot()) == []


def test_viewers_who_share_a_memo_read_only_their_own_lines_and_news():
    area, memo = Area(0, 0, 40, 8), DrawingMemo()
    public = after("step", "leap", "leap", "step")
    secret = LogLine(text_of("the key is under the mat"), 2, 1, only_for=0)

    def shown(**fields):
        return "".join(map(ln.text, feed_box(area, replace(public, **fields), memo).lines))

    assert "under the mat" in shown(feed=(*public.feed, secret))
    assert "since your last turn" in shown()
    assert "under the mat" not in shown(seat=1)
    assert "since your last turn" not in shown(seat=None)
    assert "Wren" in shown(seats=(replace(public.seats[0], label="Wren"), public.seats[1]))
