"""A player's own settings, name and keys. Each change takes effect, and is saved, at once."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from backline_engine.protocol import LABEL_LIMIT, Preferences, Visitor
from backline_ui.cells.row_list import CHANGES, GAP, Row, setting
from backline_ui.presenting.lines import muted, paragraphs, strong
from backline_ui.textual.alerts import AlertsDialog
from backline_ui.textual.dialogs import MenuDialog, Note, Prompt

_ON_OFF = {True: "on", False: "off"}
_SETTINGS: dict[str, tuple[str, dict[Any, str], str]] = {
    "theme": (
        "Colours",
        {"dark": "dark", "light": "light", "mono": "none"},
        "With none, the screen uses your terminal's own.",
    ),
    "ascii": (
        "Characters",
        {False: "Unicode", True: "ASCII"},
        "Choose ASCII if borders or symbols look broken.",
    ),
    "moments": ("Animations", _ON_OFF, "Rolling dice and the like. Any key skips one."),
    "bell": ("Bell", _ON_OFF, "Rings when it becomes your turn."),
    "pace": (
        "Bots' pace",
        {"slow": "slow", "normal": "normal", "fast": "fast"},
        "A table keeps to the slowest that its players choose.",
    ),
    "invisible": (
        "Invisible",
        _ON_OFF,
        "Others cannot see that you are online, except at a table where you play.",
    ),
}
_ALERTS_ROW = Row("alerts", "Turn alerts…", about="Hear of your move while you are not connected.")
LINK_CODE_LIMIT = 20
_KEY_ROWS = [
    Row("give", "Add another key…", about="Get a code to type in on your other computer."),
    Row(
        "link",
        "I have a link code…",
        about="Make this key, with its games, part of the account that gave you the code.",
    ),
]
_BROWSER_ROW = Row(
    "link",
    "I have a link code…",
    about='Join this browser to your account. Over SSH, "Your name and keys" gives the code.',
)


class SettingsDialog(MenuDialog[None]):
    def __init__(
        self,
        preferences: Preferences,
        save: Callable[[Preferences], Awaitable[None]],
        visitor: Visitor | None = None,
    ) -> None:
        """With `visitor`, it also leads to their alerts."""
        super().__init__("Settings", ("←→", "change"))
        self._preferences = preferences
        self._save = save
        self._visitor = visitor

    def rows(self) -> list[Row]:
        rows = [
            Row(name, label, setting(words[getattr(self._preferences, name)]), about)
            for name, (label, words, about) in _SETTINGS.items()
        ]
        if self._visitor and not self._visitor.is_local:
            rows.append(_ALERTS_ROW)
        return [*rows, GAP, Row("done", "Done")]

    async def choose(self, key: str) -> None:
        if key == "alerts" and self._visitor:
            self.app.push_screen(AlertsDialog(self._visitor))
        else:
            self.end(None)

    async def press(self, key: str, character: str) -> None:
        name = self.menu.cursor
        if name not in _SETTINGS or not (key in CHANGES or key == "enter"):
            await super().press(key, character)
            return
        values = list(_SETTINGS[name][1])
        at = values.index(getattr(self._preferences, name)) + CHANGES.get(key, 1)
        self._preferences = replace(self._preferences, **{name: values[at % len(values)]})
        await self._save(self._preferences)


class AccountDialog(MenuDialog[None]):
    def __init__(self, visitor: Visitor) -> None:
        super().__init__("Your name" if visitor.is_guest else "Your account")
        self._visitor = visitor

    def rows(self) -> list[Row]:
        about = "New seats take this name. Those that you have keep theirs."
        name = Row("name", "Change your name…", muted(self._visitor.name), about)
        keys = [_BROWSER_ROW] * self._visitor.can_link if self._visitor.is_guest else _KEY_ROWS
        return [name, *keys, GAP, Row("done", "Done")]

    async def choose(self, key: str) -> None:
        visitor, push = self._visitor, self.app.push_screen
        if key == "name":
            push(Prompt("Your name", visitor.rename, LABEL_LIMIT, visitor.name))
        elif key == "give":
            text = paragraphs(
                strong(await visitor.link_code(), "accent"),
                'Connect with the other key or in a browser, open "Your name", and give it there.',
                "It works once, for ten minutes. Whoever has it can play as you.",
            )
            push(Note("Your link code", text))
        elif key == "link":
            about = "Use only a code that you got yourself: its account gets all your seats."
            push(Prompt("Link code", self._link, LINK_CODE_LIMIT, about=about))
        else:
            self.end(None)

    async def _link(self, code: str) -> None:
        what = "browser" if self._visitor.is_guest else "key"
        await self._visitor.link(code)
        self.notify(f"This {what} now plays as {self._visitor.name}.", markup=False)
