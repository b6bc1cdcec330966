"""A player's terminal, used directly. Only here does the UI use Textual's private names."""

from typing import Any

from textual import events
from textual.app import App
from textual.screen import Screen
from textual.widget import Widget

from backline_rules.text import CONTROL_CHARACTERS

_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;0t", "\x1b[23;0t"


def write(app: App[Any], data: str) -> None:
    if data and app.is_running and (driver := app._driver):
        driver.write(data)
        driver.flush()


def is_uncovered(app: App[Any], widget: Widget) -> bool:
    """Whether its screen is on top, with no toast over it, which a direct write would deface."""
    # Textual's own ways to ask this cost more than a small frame.
    node: object = widget
    while isinstance(node, Widget) and not isinstance(node, Screen):
        node = node._parent
    return not app._exit and app._screen_stack[-1:] == [node] and not app._notifications


def forget_painting(widget: Widget) -> None:
    """Drops the lines that Textual has kept for `widget` and for whatever it is in."""
    for node in widget.ancestors_with_self:
        if isinstance(node, Widget):
            node._styles_cache.clear()


def is_closing(app: App[Any]) -> bool:
    return app._exit


def crash(app: App[Any], error: Exception) -> None:
    """Ends the app as an error in one of its handlers would."""
    app._handle_exception(error)


class WindowTitle:
    """Borrows the title of the terminal's window."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._title = ""

    def show(self, title: str) -> None:
        if title != self._title:
            write(self._app, ("" if self._title else _SAVE_TITLE) + _naming(title))
            self._title = title

    def give_back(self) -> None:
        if self._title and (driver := self._app._driver):
            # Not every terminal can restore a title, and none should be left with a stale one.
            driver.write(_naming(self._app.title) + _RESTORE_TITLE)
        self._title = ""


def _naming(title: str) -> str:
    return f"\x1b]2;{CONTROL_CHARACTERS.sub('', title)}\x1b\\"


def character_of(event: events.Key) -> str:
    """What a key types, if anything. Wide spaces and joiners count, though they don't print."""
    return CONTROL_CHARACTERS.sub("", event.character or "").replace("\n", "")
