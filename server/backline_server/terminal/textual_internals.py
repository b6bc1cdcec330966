"""The server's uses of Textual's private names. The screens' are in `backline_ui.textual.terminal`.
Check both modules when Textual's pin moves.

Textual expects one app in a process, in front of the person who started it. Here many share a
process, and their users are strangers.
"""

import os
import sys
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from textual import constants, events
from textual._styles_cache import StylesCache
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.cache import LRUCache
from textual.css.model import RuleSet
from textual.css.stylesheet import Stylesheet
from textual.keys import Keys
from textual.strip import Strip

Press = events.Key | events.MouseEvent
_CLICKS = (
    events.MouseDown,
    events.MouseUp,
    events.MouseScrollUp,
    events.MouseScrollDown,
)


def share_process() -> None:
    """Ready the process for many apps, with none of the host's own terminal settings."""
    # A style caches its first rendering for every app, so all must have one colour depth.
    vars(constants)["COLOR_SYSTEM"] = "256"
    for name in ("NO_COLOR", "TEXTUAL"):
        os.environ.pop(name, None)
    Stylesheet._parse_rules = _parse_rules_once  # type: ignore[method-assign]
    Strip.divide = _divide_without_cycle  # type: ignore[method-assign]


_parse_rules = Stylesheet._parse_rules
_parsed: LRUCache[Hashable, list[RuleSet]] = LRUCache(512)


def _parse_rules_once(self: Stylesheet, *source: Any, **how: Any) -> list[RuleSet]:
    """Textual parses the same CSS for each app, which is a fifth of the time to a first frame."""
    key = (source, tuple(how.items()), frozenset(self._variables.items()))
    if (rules := _parsed.get(key)) is None:
        rules = _parsed[key] = _parse_rules(self, *source, **how)
    return rules


_divide = Strip.divide


def _divide_without_cycle(self: Strip, cuts: Iterable[int]) -> Sequence[Strip]:
    """Textual keeps an undivided strip in its own cache, for only the collector to free."""
    cuts = [cut for cut in cuts if cut <= self.cell_length]
    return [self] if cuts == [self.cell_length] else _divide(self, cuts)


def confine(app: App[Any]) -> None:
    """Keep `app` away from the server's console and disk.

    This patches the instance because a subclass would move the folder that an app's CSS paths are
    relative to.
    """
    app.use_command_palette = False
    vars(app).update(
        # Apps swap the process's streams for these, and swap them back in the wrong order.
        _capture_stdout=sys.stdout,
        _capture_stderr=sys.stderr,
        # Textual's crash report shows local variables, which can hold hidden cards.
        _fatal_error=app._close_messages_no_wait,
        _print_error_renderables=app._exit_renderables.clear,
    )


def crash_of(app: App[Any]) -> Exception | None:
    return app._exception


def forget_closed_apps() -> None:
    """Empty a process-wide cache that would keep what their widgets drew."""
    StylesCache.get_inner_outer.cache_clear()


class _UncachedParser(XTermParser):
    # The cache is keyed by parser and holds events, which refer to their app.
    _parse_extended_key = XTermParser._parse_extended_key.__wrapped__  # type: ignore[assignment]


_parser = _UncachedParser()


def presses_of(sequence: str) -> list[Press]:
    """What one character, or one whole sequence of a key or the mouse, stands for."""
    if click := _parser.parse_mouse_code(sequence):
        return [click] if isinstance(click, _CLICKS) else []
    if len(sequence) == 2 and sequence[1] not in "bf\t\x7f":
        # Alt and a key. The four left out have names of their own.
        keys = _parser._sequence_to_key_events(sequence[1])
        return [_with_alt(key) if key.is_printable else key for key in keys]
    try:
        return [key for key in _parser._sequence_to_key_events(sequence) if key.key != Keys.Ignore]
    except ValueError:
        # The number in a kitty key is no character's.
        return []


def _with_alt(key: events.Key) -> events.Key:
    return events.Key(f"alt+{'shift+' * key.key.isupper()}{key.key.lower()}", None)
