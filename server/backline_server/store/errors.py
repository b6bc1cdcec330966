"""How a store fails, and how a player is told."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from backline_engine.protocol import Refused

log = logging.getLogger(__name__)


class StoreError(Exception):
    """The store could not do what was asked, and changed nothing. The message is one line."""


class Conflict(StoreError):
    """Another writer got there first."""


class StoreRefused(Refused):
    """A refusal that is no fault of the player's."""


@contextmanager
def refusing_store_errors() -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        log.warning("The store failed: %s", error)
        raise StoreRefused(f"Nothing was changed, as the database failed: {error}.") from error
