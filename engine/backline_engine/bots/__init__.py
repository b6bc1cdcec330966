"""Players that are not people. They know no game, and see only what their seat has seen."""

from backline_engine.bots.levels import DEFAULT_LEVEL, LEVELS, TIME_CAP, Bot, advise, bot, on_offer
from backline_engine.bots.question import Advice

__all__ = ["DEFAULT_LEVEL", "LEVELS", "TIME_CAP", "Advice", "Bot", "advise", "bot", "on_offer"]
