"""The top of the lobby."""

from backline_engine.protocol import Visitor
from backline_ui.cells.boxes import Area, Block, bare
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import muted, strong

_LETTERS = (
    ("█▀▀▄", "▄▀▀▄", "▄▀▀▀", "█ ▄▀", "█   ", "▀█▀", "█▄  █", "█▀▀▀"),
    ("█▀▀▄", "█▄▄█", "█   ", "█▀▄ ", "█   ", " █ ", "█ ▀▄█", "█▀▀ "),
    ("▀▀▀ ", "▀  ▀", " ▀▀▀", "▀  ▀", "▀▀▀▀", "▀▀▀", "▀   ▀", "▀▀▀▀"),
)
_IN_ASCII = ("", "BACKLINE", "")
_INKS = ("red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink")


def masthead(visitor: Visitor, width: int, *, roomy: bool) -> Block:
    letters = _IN_ASCII if visitor.preferences.ascii else _LETTERS
    left = [ln.join(map(strong, row, _INKS), ln.spaces(1)) for row in letters]
    who = strong(visitor.name) + muted(" (guest)" if visitor.is_guest else "")
    who += muted(", invisible" * visitor.preferences.invisible)
    right = [muted("board games in the terminal"), who, ()]
    edge = ln.spaces(2)
    rows = [(*edge, *a, ln.SPRING, *b, *edge) for a, b in zip(left, right, strict=True)]
    return bare(Area(0, 0, width, len(rows) + roomy), [()] * roomy + rows)
