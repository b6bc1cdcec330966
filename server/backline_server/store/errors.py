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


class UnknownOutcome(StoreError):
    """The connection was lost during a commit, so the change may have been made after all."""


class Unreachable(StoreError):
    """The message says where the database is and who logs in to it, which is for the host alone."""


class StoreRefused(Refused):
    """A refusal that is no fault of the player's."""


@contextmanager
def refusing_store_errors() -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        log.warning("The store failed: %s", error)
        result = "That may not be saved" if type(error) is UnknownOutcome else "Nothing was changed"
        cause = "it cannot be reached" if isinstance(error, Unreachable) else error
        raise StoreRefused(f"{result}, as the database failed: {cause}.") from error
