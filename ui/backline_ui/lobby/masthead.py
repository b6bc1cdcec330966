"""The top of the lobby: the name in large letters, and who is visiting."""

from backline_engine.protocol import Visitor
from backline_ui.board import lines as ln
from backline_ui.board.boxes import Area, Block, bare
from backline_ui.lobby.parts.text import muted, strong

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
    right = [muted("board games in the terminal"), who, ()]
    edge = ln.spaces(2)
    rows = [(*edge, *a, ln.SPRING, *b, *edge) for a, b in zip(left, right, strict=True)]
    return bare(Area(0, 0, width, len(rows) + roomy), [()] * roomy + rows)
