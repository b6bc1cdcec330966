"""Callbacks that wait for an object in this process to change."""

import logging
from collections.abc import Callable

from backline_engine.protocol import Unsubscribe

log = logging.getLogger(__name__)


class Subscribers:
    def __init__(self) -> None:
        self._callbacks: dict[object, Callable[[], object]] = {}

    def add(self, callback: Callable[[], object]) -> Unsubscribe:
        key = object()
        self._callbacks[key] = callback
        return lambda: self._callbacks.pop(key, None)

    def notify(self) -> None:
        for callback in list(self._callbacks.values()):
            try:
                callback()
            except Exception:
                # One broken screen must not keep a move from the others.
                log.exception("A subscriber failed")
