"""Splits what a terminal sends into text, pastes and whole escape sequences.

Keys, replies and reports share one stream. Each is delimited here by the grammar of ECMA-48 and
xterm, before anything asks what it means, so that no part of an unknown one passes for typing.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from backline_rules.text import CONTROL_CHARACTERS

ESC = "\x1b"


def _control(letters: str) -> str:
    """A pattern for controls in all their forms: after ESC, as a character, and as a lone byte."""
    codes = [ord(letter) + 0x40 for letter in letters]
    eight_bit = "".join(chr(code) + chr(0xDC00 + code) for code in codes)
    return f"(?:{ESC}[{re.escape(letters)}]|[{eight_bit}])"


_CSI, _SS3, _ST, _OSC = map(_control, "[O\\]")
_DCS_SOS_PM_APC = _control("PX^_")
_INTRODUCERS = tuple("[]PX^_\\")
_STARTS = r"\x1b\x80-\x9f\ud800-\udfff"
# CAN and SUB cancel a string, and ctrl+c must work whatever came before it.
_STRING_ENDS = r"\x1b\x9c\udc9c\x03\x18\x1a"
_STRING = rf"(?:{_OSC}[^\a{_STRING_ENDS}]*+|{_DCS_SOS_PM_APC}[^{_STRING_ENDS}]*+)"
_POSITION = r"[^\x1b\x01-\x1f]"
_TOKEN = re.compile(
    rf"""
      (?P<text> [^{_STARTS}]+ )
    | {_CSI}200~ (?: (?P<paste>.*?) {_CSI}201~ | (?P<open_paste>.*) )
    | (?P<string> {_STRING} (?:\a|{_ST}) )
    | (?P<open_string> {_STRING} \x1b? \Z )
    | (?P<cancelled> {_STRING} )
    # The older mouse reports go on past their final letter, as do the Linux console's F1 to F5.
    # In rxvt, `$` ends a shifted key.
    | (?P<open_csi>
        {_CSI} (?: M{_POSITION}{{,2}} | t{_POSITION}? | T{_POSITION}{{,5}} | \[
                 | (?![35-8]\$)[\ -?]*+ ) \Z )
    | (?P<csi>
        {_CSI} (?P<body> M{_POSITION}{{,3}} | t{_POSITION}{{,2}} | T{_POSITION}{{,6}} | \[[A-E]
                       | [35-8]\$ | [\ -?]*+[@-~]? ) )
    | (?P<open_short> (?: {_SS3}[0-9;]*+ | \x1b[\ -/]*+ ) \Z )
    | {_SS3} (?P<ss3> [0-9;]*+[@-~]? )
    | (?P<other> {_ST} | \x1b[\ -/]++[0-~] )
    | (?P<alt> \x1b[^{_STARTS}]? )
    # The bytes of a character that was cut short are no controls.
    | (?P<noise> [\udce0-\udcf4][\udc80-\udcbf]{{,2}} | . )
    """,
    re.VERBOSE | re.DOTALL,
)
_LONGEST_MARK = len("\x1b[201~")


class Token(NamedTuple):
    kind: Literal["text", "paste", "sequence"]
    text: str
    """A sequence is given in its 7-bit form."""


class Splitter:
    """Takes text that was decoded with `surrogateescape`, in whatever pieces it arrives."""

    def __init__(self, longest_paste: int) -> None:
        self._longest_paste = longest_paste
        self._unfinished = ""
        self._state: str | None = None
        self.has_paused = False
        self._abandoned = ""

    @property
    def is_waiting(self) -> bool:
        return bool(self._unfinished)

    def feed(self, text: str) -> list[Token]:
        if not text:
            return []
        tokens = []
        start = self._unfinished or self._resumed_by(text)
        if start == ESC and not text.startswith(_INTRODUCERS + ("O",) * (not self.has_paused)):
            # Alt and a key are sent together, so these were two keys.
            tokens, start = [Token("sequence", ESC)] * (not self.has_paused), ""
        elif self._state == "open_string" and self.has_paused and text == "\r":
            # Alt and `]` look like the start of a reply, but this is somebody pressing enter.
            start = ""
        elif self._state == "open_string" and start.endswith(ESC) and not text.startswith("\\"):
            tokens, start = self._escape_before(text)
        self._unfinished, self._state, self.has_paused, self._abandoned = "", None, False, ""
        return [*tokens, *self._split(start + text)]

    def pause(self) -> list[Token]:
        """Nothing has come for longer than the parts of one key are ever apart."""
        self.has_paused = True
        if self._state != "open_short":
            return []
        key = Token("sequence", self._unfinished)
        # A lone ESC was the escape key, as far as anyone can tell. It is kept in case the rest of
        # a reply follows after all.
        self._unfinished = ESC if self._unfinished == ESC else ""
        return [key]

    def give_up(self) -> list[Token]:
        """Nothing has come for so long that what comes next is likely to be typed."""
        tokens = [] if self.has_paused else self.pause()
        start, state, self._unfinished, self._state = self._unfinished, self._state, "", None
        if state == "open_paste":
            mark, tilde, pasted = start.partition("~")
            tokens.append(self._paste(pasted))
            start = mark + tilde
        elif state == "open_string" and start.endswith(ESC):
            tokens.append(Token("sequence", start := ESC))
        self._abandoned = start
        return tokens

    def _escape_before(self, text: str) -> tuple[list[Token], str]:
        """An ESC that does not end a string cancels it, and is a key or starts a sequence."""
        return ([], ESC) if text.startswith(_INTRODUCERS) else ([Token("sequence", ESC)], "")

    def _resumed_by(self, text: str) -> str:
        """The sequence that was given up on, if `text` is plainly the rest of it."""
        found = _TOKEN.match(whole := self._abandoned + text) if self._abandoned else None
        if not found or found.end() - len(self._abandoned) < 2:
            return ""
        is_report = found.lastgroup == "csi" and whole[found.end() :][:1] in ("", ESC)
        return self._abandoned if is_report or found.lastgroup in ("string", "paste") else ""

    def _split(self, text: str) -> Iterator[Token]:
        for found in _TOKEN.finditer(text):
            match kind := found.lastgroup:
                case "text":
                    yield Token("text", found[0])
                case "paste":
                    yield self._paste(found["paste"])
                case "csi":
                    yield Token("sequence", f"{ESC}[{found['body']}")
                case "ss3":
                    yield Token("sequence", f"{ESC}O{found['ss3']}")
                case "alt":
                    yield Token("sequence", found[0])
                case "open_paste" | "open_string" | "open_csi" | "open_short":
                    self._state, self._unfinished = kind, self._shortened(found[0])

    def _shortened(self, start: str) -> str:
        """An endless sequence costs no memory. A colon may stand in the middle of any kind."""
        kept = _LONGEST_MARK + self._longest_paste
        if len(start) <= kept + _LONGEST_MARK:
            return start
        return f"{start[:kept]}:{start[-_LONGEST_MARK:]}"

    def _paste(self, pasted: str) -> Token:
        lines = pasted[: self._longest_paste].replace("\t", " ").splitlines()
        return Token("paste", CONTROL_CHARACTERS.sub("", " ".join(filter(None, lines))))


def without_sequences(line: str) -> str:
    """What was typed or pasted, of a line that a terminal has gathered by itself."""
    tokens = Splitter(len(line)).feed(line)
    return "".join(token.text for token in tokens if token.kind != "sequence")
