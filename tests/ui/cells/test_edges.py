import pytest

from backline_ui.cells.boxes import on_edge
from backline_ui.presenting import lines as ln


@pytest.mark.parametrize(
    ("edge", "expected"),
    [
        ("╰────────╯╰────────╯", "╰────────╯╰LONGLONG╯"),
        ("╰────────╯╰─ more ─╯", "╰───LONGLONG more ─╯"),
        ("╰── a ───╯╰─ more ─╯", "╰── a ───╯ab more ─╯"),
        ("╰─ aaaaa ╯╰ bbbbbb ╯", "╰─ aaaaa ╯╰ bbbbbab╯"),
    ],
)
def test_the_longest_wording_that_covers_no_label_is_laid_on_an_edge(edge, expected):
    area, [line] = on_edge(ln.words(edge), 0, [ln.words("LONGLONG"), ln.words("ab")])

    laid = edge[: area.x] + ln.text(line) + edge[area.x + area.width :]

    assert laid == expected
