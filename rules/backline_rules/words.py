"""Which words can be names."""

import re

# Fixed for format 1: a word added here would break the content that uses it as a name.
RESERVED_WORDS = frozenset(
    """
    add and announce as asking because by change choose clear deal do each else empty end every
    false for from gain if in is let lose may move not nothing of one onto or ordered pay per
    remove repeat require roll say set showing shuffle stop tell then this times to true turn
    when where while you your
    """.split()  # noqa: SIM905
)

# As in grammar.lark. `\w` leaves out the vowel signs that many scripts cannot be written without.
NAME = re.compile(r"[^\W\d][\w\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u109f]*")


def reserved_message(word: str) -> str:
    return f'"{word}" is a word of the language, so it cannot be a name; pick another'
