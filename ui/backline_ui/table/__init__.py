"""The screens on which a game is played, taught and replayed."""

from backline_ui.textual.table.guide import GuideScreen
from backline_ui.textual.table.live import TableScreen
from backline_ui.textual.table.replay import Replay, ReplayScreen

__all__ = ["GuideScreen", "Replay", "ReplayScreen", "TableScreen"]
