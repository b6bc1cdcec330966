"""Names and chat, made fit to put before other players."""

import re
import unicodedata
from itertools import dropwhile

from rich.cells import cell_len

from backline_engine.protocol import LABEL_LIMIT, Refused
from backline_rules.text import CONTROL_CHARACTERS

TITLE_LIMIT = 100
# Persian and the Indic scripts are spelt with these; other format characters only hide things.
_JOINERS = "\u200c\u200d"
# The rest of Unicode's default-ignorable characters, and its non-characters. Variation selectors
# stay, as they choose how the character before them is drawn.
_IGNORABLE = re.compile(
    "[\u034f\u17b4\u17b5\u2065\ufdd0-\ufdef\ufff0-\ufff8\ufffe\uffff"
    "\U000e0000-\U000e00ff\U000e01f0-\U000e0fff]"
)
# Drawn as a gap, though Unicode does not call them spaces: the Hangul fillers, the empty Braille
# cell, the stand-in for an object, two hieroglyphic blanks and the null notehead.
_BLANK = re.compile("[\u115f\u1160\u3164\uffa0\u2800\ufffc\U00013441\U00013442\U0001d159]")


def one_line(text: str) -> str:
    """`text` with single spaces, and nothing that a terminal would obey or hide.

    It is empty, or begins with something that can be seen.
    """
    text = CONTROL_CHARACTERS.sub("", " ".join(text.split()))
    text = _BLANK.sub(" ", _IGNORABLE.sub("", text))
    kept = "".join(c for c in text if c in _JOINERS or unicodedata.category(c) not in ("Cf", "Cs"))
    words = unicodedata.normalize("NFC", kept).split()
    line = " ".join(word for word in words if not all(map(_needs_a_base, word)))
    return "".join(dropwhile(_needs_a_base, line)).rstrip(_JOINERS)


def _needs_a_base(character: str) -> bool:
    """Whether it only alters the character before it, as an accent or a joiner does."""
    return unicodedata.category(character).startswith("M") or not cell_len(character)


def quoted(text: str) -> str:
    """What a visitor typed, made fit to repeat in a refusal."""
    return one_line(text[:60])


def short_title(text: str) -> str:
    """A game's name, which may be of any length, made fit for a notice."""
    return one_line(text[:TITLE_LIMIT])


def suggested_name(text: str) -> str:
    """A name that nobody typed for us, such as an SSH user name, is cut rather than refused."""
    return one_line(one_line(text[: 8 * LABEL_LIMIT])[:LABEL_LIMIT]) or "guest"


def typed(text: str, what: str, limit: int) -> str:
    """A line that a player typed, cleaned. It may be empty."""
    if len(text) > 8 * limit or len(line := one_line(text)) > limit:
        raise Refused(f"A {what} can have at most {limit} characters.")
    return line


def typed_name(text: str) -> str:
    if not (name := typed(text, "name", LABEL_LIMIT)):
        raise Refused("A name needs at least one character that can be seen.")
    return name
