"""Board games as content: load one, play it, and replay its record. See docs/python.md."""

from backline.adapters import openspiel, pettingzoo
from backline.library import load
from backline_engine.bots import bot
from backline_engine.errors import BadRecord, IllegalMove, RuleError
from backline_engine.game import Game
from backline_engine.records.reader import replay
from backline_engine.state import State
from backline_rules.diagnostics import ContentError

__all__ = [
    "BadRecord",
    "ContentError",
    "Game",
    "IllegalMove",
    "RuleError",
    "State",
    "bot",
    "load",
    "openspiel",
    "pettingzoo",
    "replay",
]
