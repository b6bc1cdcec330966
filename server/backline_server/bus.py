"""The one way by which a notice gets from one player to another.

A message may be missed once it has to cross processes. So whatever must not be lost is stored
first, and its message only says to look again.
"""

import json
import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from backline_engine.protocol import Unsubscribe
from backline_server.known_fields import from_known_fields
from backline_server.store.database import LONGEST_MESSAGE_BYTES, Channel

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Message:
    """A subclass holds strings, numbers, booleans, None and flat tuples of them. It names people
    by id and tables by code.

    Another release may read it: never rename a class or a field, and give a new field a default.
    """

    kinds: ClassVar[dict[str, type["Message"]]] = {}

    def __init_subclass__(cls) -> None:
        if Message.kinds.setdefault(cls.__name__, cls) is not cls:
            raise TypeError(f"another message is called {cls.__name__}")


@dataclass(frozen=True)
class Reconnected(Message):
    """This process may have missed messages, so whatever follows the store must look again."""


M = TypeVar("M", bound=Message)


def to_json(message: Message) -> str:
    text = json.dumps([type(message).__name__, vars(message)], separators=(",", ":"))
    if len(text) > LONGEST_MESSAGE_BYTES:
        raise ValueError(f"a {type(message).__name__} of {len(text)} bytes is too long to send")
    return text


def from_json(text: str) -> Message | None:
    """None for whatever this release cannot read. Unknown fields are dropped."""
    try:
        name, sent = json.loads(text)
        fields = {key: tuple(it) if isinstance(it, list) else it for key, it in sent.items()}
        return from_known_fields(Message.kinds[name], fields)
    except (AttributeError, KeyError, TypeError, ValueError):
        return None


class Bus:
    def __init__(self, channel: Channel | None = None) -> None:
        self._channel = channel
        self._callbacks: defaultdict[type, dict[object, Callable[[Any], object]]]
        self._callbacks = defaultdict(dict)

    def publish(self, message: Message) -> None:
        """Never waits. Subscribers in this process have been called when it returns."""
        # By way of JSON, so that what works in one process works in several.
        text = to_json(message)
        if self._channel:
            self._channel.send(text)
        self.deliver(text)

    def tell_others(self, message: Message) -> None:
        """Publish to the other processes alone, if there can be any."""
        if self._channel:
            self._channel.send(to_json(message))

    def listen(self) -> None:
        """Hear the other processes from now on."""
        if self._channel:
            self._channel.listen(self.deliver, self.look_again)

    def look_again(self) -> None:
        """Tell this process's subscribers that they may have missed messages."""
        self.deliver(to_json(Reconnected()))

    def subscribe(self, kind: type[M], callback: Callable[[M], object]) -> Unsubscribe:
        """`callback` runs in the publisher's task, so it should only note that there is work."""
        key, callbacks = object(), self._callbacks[kind]
        callbacks[key] = callback
        return lambda: callbacks.pop(key, None)

    def deliver(self, text: str) -> None:
        """Hand a published message to the subscribers in this process."""
        if (message := from_json(text)) is None:
            return
        for callback in list(self._callbacks[type(message)].values()):
            try:
                callback(message)
            except Exception:
                # One broken screen must not keep a notice from the others.
                log.exception("A subscriber to %s failed", type(message).__name__)
