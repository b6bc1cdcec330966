"""When the server looks for garbage. Every player's screen waits while it does."""

import gc
import sys

# Smaller young generations would pause more briefly, but cost more time in all.
_YOUNG = (2_000, 0)
_NEVER = 2**30
_GROWTH = 1.25


class _FullCollections:
    """Allows a full collection only once memory has really grown.

    A closed app is a web of cycles that nothing less frees, but with 200 players one takes most of
    a second. Python would run it whenever a quarter of the objects are new, and play renews them
    that fast without leaving garbage.
    """

    def __init__(self) -> None:
        self._blocks_after_last = sys.getallocatedblocks()

    def __call__(self, phase: str, collection: dict[str, int]) -> None:
        if phase == "stop" and collection["generation"] > 0:
            blocks = sys.getallocatedblocks()
            if collection["generation"] == 2:
                self._blocks_after_last = blocks
            has_grown = blocks > _GROWTH * self._blocks_after_last
            gc.set_threshold(*_YOUNG, 0 if has_grown else _NEVER)


def keep_pauses_short() -> None:
    """Call once start-up is over: what is loaded by then is never walked again."""
    gc.freeze()
    gc.set_threshold(*_YOUNG, _NEVER)
    gc.callbacks.append(_FullCollections())
