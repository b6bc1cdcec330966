"""Callbacks that wait for something to change."""

import logging
from collections.abc import Callable, Container

from backline_engine.protocol import Unsubscribe

log = logging.getLogger(__name__)


class Subscribers:
    def __init__(self) -> None:
        self._callbacks: dict[object, tuple[Callable[[], object], str]] = {}

    def add(self, callback: Callable[[], object], person: str = "") -> Unsubscribe:
        key = object()
        self._callbacks[key] = (callback, person)
        return lambda: self._callbacks.pop(key, None)

    def notify(self, people: Container[str] | None = None) -> None:
        """Call everyone back, or only those who subscribed as one of `people`."""
        for callback, person in list(self._callbacks.values()):
            try:
                if people is None or person in people:
                    callback()
            except Exception:
                # One broken screen must not keep a move from the others.
                log.exception("A subscriber failed")
