"""screen.toml: how a game arranges general panels on the table screen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from backline_rules.content.toml_file import TomlFile
from backline_rules.screen.default import default_screen
from backline_rules.screen.model import Screen
from backline_rules.screen.pages import read_pages

if TYPE_CHECKING:
    from backline_rules.checking.checker import Checker

__all__ = ["Screen", "read_screen"]


def read_screen(file: TomlFile | None, checker: Checker) -> Screen:
    """The checked screen; with no file, a plain one. Mistakes go to `checker.problems`."""
    return read_pages(file or default_screen(checker.program), checker)
