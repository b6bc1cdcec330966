"""Shown between people at one keyboard, while the table behind it shows only what is public."""

import time
from typing import Literal

from backline_engine.protocol import Snapshot
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, muted, seat_ink, strong
from backline_ui.textual.dialogs import Dialog

Answer = Literal["ready", "undo", "leave"]
QUIET_SECONDS = 0.6


class PassKeyboard(Dialog[Answer]):
    def __init__(self, snapshot: Snapshot, seat: int, *, paced: bool) -> None:
        undo = [("u", "undo")] * snapshot.can_undo
        super().__init__("Pass the keyboard", ("enter", "I have it"), *undo, ("q", "leave"))
        self.item_colors = snapshot.game.screen.item_colors
        self._player = strong(snapshot.labels[seat], seat_ink(seat))
        self._quiet_seconds = QUIET_SECONDS * paced
        self._last_key = time.monotonic()

    def body(self, width: int, height: int) -> list[Line]:
        turn = ln.words("It is ") + self._player + ln.words("'s move.")
        return [turn, muted("Everyone else, look away.")]

    async def press(self, key: str, character: str) -> None:
        # The enter that ended a turn may be doubled or held, and must not show the next hand.
        earlier, self._last_key = self._last_key, time.monotonic()
        if key == "enter" and self._last_key - earlier >= self._quiet_seconds:
            self.end("ready")
        elif key in ("u", "q"):
            self.end("undo" if key == "u" else "leave")
