"""Words tomli's complaints for someone who has never heard of TOML."""

import re

import tomli

from backline_rules import limits
from backline_rules.diagnostics import File, Mistake, Place, about_odd_character

_LONG_QUOTES = re.compile(r"\"\"\"|'''")
_OPENS_LONG_TEXT = re.compile(r"=[ \t]*(\"\"\"|''')\s*\Z")
_LONG_NUMBER = re.compile(r"(?<!\w)[0-9]\w{18,}")
_DEEP_LINE = re.compile(rf"^(?:[^\n\[{{.]*+[\[{{.]){{{limits.NESTING - 3}}}", re.MULTILINE)
_SEVERAL_NUMBERS = "for several numbers, list each one in brackets, as in [2, 3, 4]"

# The start of tomli's message, what the line holds up to the mistake and from it, and the cause.
_CAUSES = (
    ("Invalid value", "", r"\s*(#|$)", "this has no value after its ="),
    ("Invalid value", "", "(?i:true|false)", "write true and false in lower case"),
    ("Invalid value", "", "", 'a value is a number, true, false, "text in quotes" or a [list]'),
    (
        "Illegal character '\\n'",
        "",
        "",
        'this text has no closing quote on its line; for several lines, use """ at each end',
    ),
    ("Found invalid character '\\n'", "", "", "this text has no closing quote on its line"),
    ("Unterminated string", "", "", "this text has no closing quote"),
    ("Unescaped '\\'", "", "", "to show a backslash, write two"),
    ("Cannot overwrite a value", "", "", "this is already given above; keep only one of the two"),
    (
        "Cannot declare",
        "",
        "",
        "this heading is already used above; give a new item another id, or else merge the two",
    ),
    ("", r"\d$", r"\s*(-|\.\.|to)\s*\d", _SEVERAL_NUMBERS),
    ("Expected newline", r"\d$", r", +\d", _SEVERAL_NUMBERS),
    (
        "",
        r"^[^=]*",
        r"[^\W_0-9A-Za-z]",
        'a key with such letters goes in quotes, as in [card."café"]',
    ),
    ("Expected ']' at the end of a table", "", r"\w", "an id has no spaces; join its words with _"),
    ("Expected ']' at the end of a table", "", "", 'this heading has no closing "]"'),
    (
        "Expected '=' after a key",
        "",
        "",
        'write a key with no spaces in it, then "=" and its value',
    ),
    ("Expected newline", "", r"[,;]\s*$", "a line does not end with this; delete it"),
    (
        "Expected newline",
        r"\d$",
        r"[,.]?\s*\d",
        "write a whole number, with no separators or leading zeros",
    ),
    (
        "Expected newline",
        r"\"\s*$",
        "",
        "the text ended at the quote before this; inside it, use 'single' quotes",
    ),
    (
        "Expected newline",
        "",
        "",
        "the value ended before this; text goes in quotes, and each key on a line of its own",
    ),
    ("Unclosed array", "", "", 'the list needs a comma or its closing "]" before this'),
    ("Unclosed inline table", "", "", 'a comma or the closing "}" is missing before this'),
    ("Invalid statement", "", "```", "this is the fence round a sample; delete the line"),
    ("Invalid statement", "", "", "a line is a [heading], a key = value, or a # comment"),
)


def about_syntax(error: tomli.TOMLDecodeError, file: File) -> Mistake:
    text, at = file.text, error.pos
    if (opening := _unclosed_long_text(text, at)) is not None:
        message = f"this text is never closed with {text[opening : opening + 3]}"
        return Mistake(Place(file, lambda: (opening, opening + 3)), message)
    before, after = text[:at].rpartition("\n")[2][-200:], text[at:].partition("\n")[0][:200]
    causes = (
        cause
        for message, behind, ahead, cause in _CAUSES
        if error.msg.startswith(message) and re.search(behind, before) and re.match(ahead, after)
    )
    fallback = f"this is not valid TOML: {error.msg[:1].lower()}{error.msg[1:]}"
    cause = about_odd_character(after[:1]) or next(causes, fallback)
    if error.msg.startswith(("Cannot", "Duplicate")):
        # tomli notices a repeat only once it has read past it.
        start, end = text.rfind("\n", 0, at) + 1, at
        return Mistake(Place(file, lambda: (start, end)), cause)
    return Mistake(Place(file, lambda: (at, at + 1)), cause)


def about_size(file: File) -> Mistake:
    deep = _DEEP_LINE.search(file.text)
    if not deep and (number := _LONG_NUMBER.search(file.text)):
        return Mistake(Place(file, number.span), f"a number is at most {limits.NUMBER:,}")
    place = Place(file, deep.span) if deep else Place(file)
    return Mistake(place, f"a value is nested more than {limits.NESTING} deep")


def _unclosed_long_text(text: str, at: int) -> int | None:
    """Such a text runs to the end of the file, or to where the next one was meant to begin."""
    quotes = [found.start() for found in _LONG_QUOTES.finditer(text, 0, at)]
    if len(quotes) % 2:
        return quotes[-1] if at >= len(text) else None
    if quotes:
        line_start = text.rfind("\n", 0, quotes[-1]) + 1
        previous_line_end = max(text.rfind("\n", 0, at), quotes[-1] + 3)
        is_next = text.count("\n", quotes[-1], at) <= 1 and quotes[-2] < line_start
        if is_next and _OPENS_LONG_TEXT.search(text, line_start, previous_line_end):
            return quotes[-2]
    return None
