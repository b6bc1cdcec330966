import pytest

from backline_engine.protocol import Refused
from backline_ui.plain.panels import IN_WORDS
from backline_ui.plain.question import Question
from backline_ui.presenting import lines as ln
from backline_ui.presenting.panel_evaluator import evaluator_for
from tests.support.boards import claiming, paving, skirmish, walking
from tests.support.table_screen import SeededTable


def read_out(game):
    snapshot = SeededTable(game).snapshot()
    evaluator = evaluator_for(snapshot, snapshot.view, IN_WORDS)
    panel = evaluator.panel(game.screen.look[0], evaluator.top)
    return [ln.text(line) for line in IN_WORDS.body(panel, 80)]


def test_a_grid_is_read_out_by_what_stands_on_it():
    assert read_out(walking()) == ["●: a1, b1, d1", "○: d4", "60 of 64 places are empty."]


def test_a_map_is_read_out_with_its_links():
    assert {"Damson", "Ash to Birch", "Ash to Cedar: 4"} <= {*read_out(paving())}


def test_a_move_is_given_by_its_places():
    table = SeededTable(walking())
    question = Question(table, table.snapshot(), table.snapshot().decision)

    assert {question.named(it).id for it in ("d1 e1", "D1-E1", "d1e1")} == {"walk:d1:e1"}
    assert question.named("dance") is None
    with pytest.raises(Refused, match="The board has no z9"):
        question.named("z9")
    with pytest.raises(Refused, match="No move begins at h8"):
        question.named("h8")
    with pytest.raises(Refused, match="Say which: walk:d1:d2, run:d1:d2"):
        question.named("d1 d2")
    with pytest.raises(Refused, match="a1 to b1: it is taken"):
        question.named("a1 b1")


def test_a_piece_is_named_by_its_id_or_by_its_place():
    table = SeededTable(skirmish())
    question = Question(table, table.snapshot(), table.snapshot().decision)

    assert question.named("b1 b2").id == question.named("scout_1 b2").id == "march:scout_1:b2"


def test_many_placing_moves_are_summed_up_and_keep_their_numbers():
    table = SeededTable(claiming("19 by 19"))
    question = Question(table, table.snapshot(), table.snapshot().decision)

    assert question.lines()[2:4] == ["1. Pass", '2 to 362. From "Claim a1" to "Claim s19"']
    assert question.answer([362]).id == question.named("s19").id == "place:s19"
    assert "362. Claim s19" in question.lines(in_full=True)
