"""The bottom line: the keys that work now, a remark, or the line being typed."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from backline_ui.cells.boxes import Area, Block, bare
from backline_ui.cells.fitting import width_of
from backline_ui.cells.line_editor import LineEditor
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line

KEY_TAG = "key:"
"""Text tagged with this and a key's name presses that key when it is clicked."""
_KEY_NAMES = {
    "?": "question_mark",
    "/": "slash",
    "esc": "escape",
    "←": "left",
    "→": "right",
    "PgUp": "pageup",
    "PgDn": "pagedown",
}


class KeyHint(NamedTuple):
    key: str
    meaning: str
    optional: bool = False
    """Whether a narrow screen can do without it."""
    briefly: str | None = None
    """What a narrow screen says in place of `meaning`."""
    spare: bool = False
    """Whether it should go, rather than leave another key without its meaning."""


def pressing(key: str, line: Line) -> Line:
    return ln.tagged(line, (KEY_TAG + _KEY_NAMES.get(key, key.replace("^", "ctrl+")),))


def key_in(tags: Sequence[str]) -> str:
    """The key that `pressing` gave to text with these tags, if any."""
    return next((tag.removeprefix(KEY_TAG) for tag in tags if tag.startswith(KEY_TAG)), "")


@lru_cache(maxsize=256)
def keys(hints: tuple[KeyHint, ...], room: int, remark: str = "") -> Line:
    """To fit, optional hints go first, then longer wordings, spare hints and last meanings."""
    tail = (ln.SPRING, *ln.words(f"{remark} ", "accent", bold=True)) if remark else ()
    for shown in _ever_shorter(hints):
        for gap in (3, 2):
            if width_of(line := _listed(shown, gap) + tail) < room:
                return line
    return line


def _ever_shorter(hints: Sequence[KeyHint]) -> Iterator[Sequence[KeyHint]]:
    optional = [hint for hint in hints if hint.optional]
    for kept in range(len(optional), -1, -1):
        yield (shown := [hint for hint in hints if hint not in optional[kept:]])
    yield (shown := [it if it.briefly is None else it._replace(meaning=it.briefly) for it in shown])
    for hint in reversed([it for it in shown if it.spare]):
        shown.remove(hint)
        yield shown
    for at in reversed(range(len(shown))):
        shown[at] = shown[at]._replace(meaning="")
        yield shown


def _listed(hints: Sequence[KeyHint], gap: int) -> Line:
    parts = (
        pressing(it.key, ln.words(it.key, "accent") + ln.words(f" {it.meaning}".rstrip(), "grey"))
        for it in hints
    )
    return ln.spaces(1) + ln.join(parts, ln.spaces(gap))


@lru_cache(maxsize=256)
def drawn(area: Area, line: Line) -> Block:
    return bare(area, [line])


def refusal(reason: str) -> Line:
    return ln.words(f" ✗ {reason}", "red", bold=True)


class FooterInput(LineEditor):
    """A line that is being typed in the footer."""

    def __init__(self, label: str, enter: str, limit: int) -> None:
        super().__init__(limit)
        self._label = ln.words(f" {label}: ", "accent")
        self._hints = (KeyHint("enter", enter), KeyHint("esc", "cancel"))

    def line(self, room: int) -> Line:
        hints = keys(self._hints, room) + ln.spaces(1)
        field = self.field(room - width_of(self._label + hints) - 1)
        return (*self._label, *field, ln.SPRING, *hints)
