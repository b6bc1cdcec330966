"""A player's own settings. Each change takes effect, and is saved, at once."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from backline_engine.protocol import Preferences
from backline_ui.lobby.parts.dialogs import MenuDialog
from backline_ui.lobby.parts.menu import CHANGES, GAP, Row, setting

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
}


class SettingsDialog(MenuDialog[None]):
    def __init__(
        self, preferences: Preferences, save: Callable[[Preferences], Awaitable[None]]
    ) -> None:
        super().__init__("Settings", ("←→", "change"))
        self._preferences = preferences
        self._save = save

    def rows(self) -> list[Row]:
        rows = [
            Row(name, label, setting(words[getattr(self._preferences, name)]), about)
            for name, (label, words, about) in _SETTINGS.items()
        ]
        return [*rows, GAP, Row("done", "Done")]

    async def choose(self, key: str) -> None:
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
