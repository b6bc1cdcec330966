"""The inks as Textual's themes."""

from dataclasses import replace

from textual.theme import BUILTIN_THEMES, Theme

from backline_ui.cells.appearance import PALETTES

_TERMINALS_OWN = "ansi_default"
_THEME_INKS = {
    "primary": "accent",
    "secondary": "cyan",
    "accent": "pink",
    "warning": "orange",
    "error": "red",
    "success": "green",
    "foreground": "",
    "background": "background",
    "surface": "surface",
    "panel": "panel",
}


def _colored(name: str) -> Theme:
    palette = PALETTES[name]
    return Theme(
        name=f"backline-{name}",
        dark=name == "dark",
        variables={"muted": palette["grey"], "frame": palette["frame"]},
        **{role: palette[ink] for role, ink in _THEME_INKS.items()},  # type: ignore[arg-type]
    )


def _monochrome() -> Theme:
    base = BUILTIN_THEMES["ansi-dark"]
    return replace(
        base,
        name="backline-mono",
        variables={**base.variables, "muted": _TERMINALS_OWN, "frame": _TERMINALS_OWN},
        **dict.fromkeys(_THEME_INKS, _TERMINALS_OWN),  # type: ignore[arg-type]
    )


THEMES = {"dark": _colored("dark"), "light": _colored("light"), "mono": _monochrome()}
