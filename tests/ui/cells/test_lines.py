from hypothesis import given
from hypothesis import strategies as st

from backline_rules.text import Span
from backline_ui.cells.appearance import ASCII_STAND_INS, Appearance
from backline_ui.cells.boxes import Area, boxed
from backline_ui.cells.fitting import CARD_EDGE, fit, width_of, wrap
from backline_ui.cells.panels import abbreviations, aligned_table
from backline_ui.presenting import lines as ln
from backline_ui.presenting.previews import changes

labels = st.text("ab 日本é🎸[/]\x1b\n", max_size=30).map(ln.words)


def texts(lines):
    return [ln.text(line) for line in lines]


@given(labels, labels, labels, st.integers(0, 40))
def test_no_text_breaks_a_border(title, corner, content, width):
    line = (*content, ln.SPRING, *corner)

    block = boxed(Area(0, 0, width, 3), [line], title, corner, foot=content)

    assert [width_of(line) for line in block.lines] == [width] * 3
    if width >= 4:
        assert [text[0] + text[-1] for text in texts(block.lines)] == ["╭╮", "││", "╰╯"]


@given(labels, st.integers(4, 20))
def test_wrapping_loses_nothing_and_stays_within_its_room(line, room):
    wrapped = wrap(line, room)

    assert "".join(texts(wrapped)).replace(" ", "") == ln.text(line).replace(" ", "")
    assert max(map(width_of, wrapped)) <= room


def test_a_word_that_changes_colour_is_not_broken():
    line = ln.styled((Span("It is "), Span("?", seat=0), Span("'s turn")), ["Moth"])

    assert texts(wrap(line, 11, hang=0)) == ["It is", "Moth's turn"]


def test_a_name_that_can_be_pointed_at_is_not_broken():
    line = ln.words("hand ") + ln.tagged(ln.words("Second Take"), ("helper.second_take",))

    assert [ln.text(it) for it in wrap(line, 14, hang=0)] == ["hand", "Second Take"]


def test_a_card_keeps_its_edge_on_a_wrapped_line():
    line = ln.words(CARD_EDGE, "red") + ln.words("pays 9 for a song")

    assert texts(wrap(line, 11, hang=0)) == ["▌pays 9 for", "▌a song"]


def test_control_characters_never_reach_a_line():
    assert ln.text(ln.words("a\x1b[31m\u202eb\nc")) == "a[31mb c"


def test_what_is_pushed_right_is_the_last_to_be_cut():
    line = (*ln.words("needs a great deal"), ln.SPRING, *ln.words("✓"))

    assert ln.text(fit(line, 12)) == "needs a g… ✓"


def test_a_table_sets_figures_to_the_right_and_drops_empty_columns():
    rows = [[ln.words(cell) for cell in row] for row in [("Al", "", "7"), ("Beth", "", "12")]]

    assert texts(aligned_table((), rows, 20)) == ["Al     7", "Beth  12"]


def test_a_table_that_is_too_wide_cuts_its_widest_column():
    rows = [[ln.words("A very long name"), ln.words("12")]]

    assert texts(aligned_table((), rows, 10)) == ["A very… 12"]


def test_names_that_start_alike_stay_apart_in_a_small_slot():
    assert abbreviations(("The Moths", "Kiln (bot)", "The Wasps"), 4) == (
        "The1",
        "Kiln",
        "The3",
    )


def test_a_name_that_is_too_long_goes_by_its_last_word_if_that_fits():
    assert abbreviations(("Band Bot", "The Owls", "Player 2", "Al"), 4) == (
        "Bot",
        "Owls",
        "Play",
        "Al",
    )


def test_a_preview_tells_what_changed_without_repeating_itself():
    before = {"money": "$6", "image": "Image 1", "same": "3 songs", "news": "", "gone": "Tired"}
    after = {"money": "$3", "image": "Image 2", "same": "3 songs", "news": "A star!", "gone": ""}

    told = changes(*({key: ln.words(t) for key, t in facts.items()} for facts in (before, after)))

    assert texts(told) == ["$6 → $3", "Image 1 → 2", "A star!"]


def test_every_glyph_is_one_column_wide():
    assert {width_of(ln.words(glyph)) for glyph in ASCII_STAND_INS} == {1}


def test_ascii_keeps_every_width_and_prefers_the_games_own_stand_ins():
    assert Appearance(ascii=True).spell("╭─ Zoë 日 3♥", {"♥": "f"}) == "+- Zoe ?? 3f"
