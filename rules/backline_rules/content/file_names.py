"""What a file in a game's or mod's folder is meant as, going by its name."""

import re
from pathlib import PurePath

from backline_rules.content.manifest import GAME_FILE, MOD_FILE

SCENARIO_FOLDER = "scenarios"
HELP_FILE = "help.md"
ESTIMATE_FILE = "trained-bots.json"
SCREEN_FILE = "screen.toml"
SETTINGS_FILES = (GAME_FILE, MOD_FILE, SCREEN_FILE)
"""The TOML files that hold something besides items."""

_CONTENT_SUFFIXES = (".toml", ".rules")
# Looks past the endings that editors add unasked.
_SUFFIX = re.compile(r"(\.[a-z]+?)(?:\.txt|\.rtf)?\Z")
_TEXT_SUFFIXES = {"", "txt", "text", "rtf", "doc", "docx", "odt", "md", "markdown", "mdown", "rst"}
_TEXT_SUFFIXES |= {"yaml", "yml", "json", "ini", "cfg"}
_TELLING_STEMS = {"game", "mod", "screen", "rules", "cards", "items"}
_CONTENT_LINE = re.compile(
    r"""^\ufeff?(\[\w+\.[\w"]+\]|(kind|scenario) \S.*:|(open |replace )?(to|when) \w+(\(.*)?:"""
    r"""|(open |replace )?define \w.*=.*|change \w.* by .*|each \w+ has:)\s*$""",
    re.MULTILINE,
)


def suffix_meant(name: str) -> str | None:
    """A near miss counts, so that such a file is refused and not passed over in silence."""
    found = _SUFFIX.search(name.lower())
    return next((it for it in _CONTENT_SUFFIXES if found and _within_a_slip(found[1], it)), None)


def is_litter(name: str) -> bool:
    """Editors and archivers leave copies beside the real files."""
    return name.startswith((".", "~$")) or name == "__MACOSX"


def is_plain_text(name: str) -> bool:
    return PurePath(name.lower()).suffix in ("", ".txt", ".text")


def advice_on_unread(name: str, start: str) -> str:
    """How to get this file read, if its name or the `start` of its text looks like content."""
    stem, *suffixes = (part.strip() for part in name.lower().split("."))
    last = suffixes[-1] if suffixes else ""
    is_text = last in _TEXT_SUFFIXES
    if name.endswith("~"):
        return ""
    if (stem == "help" and is_text) or _within_a_slip(name.lower(), HELP_FILE):
        return f"players' help is read only from {HELP_FILE}, beside the game's {GAME_FILE}"
    for suffix in _CONTENT_SUFFIXES:
        if suffix[1:] == last or (is_text and suffix[1:] in suffixes):
            return f"to be read, it must be plain text with a name that ends in {suffix}"
    if (is_text and stem in _TELLING_STEMS) or _CONTENT_LINE.search(start):
        return f"rules go in .rules files, items in .toml files, and players' help in {HELP_FILE}"
    return ""


def _within_a_slip(typed: str, meant: str) -> bool:
    """Whether at most one letter is missing, extra, wrong, or swapped with the next."""
    a, b = typed, meant
    while a and a[:1] == b[:1]:
        a, b = a[1:], b[1:]
    return a == b[1:] or a[1:] in (b, b[1:]) or a[:2][::-1] + a[2:] == b
