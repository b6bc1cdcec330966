"""From what the store holds of a table to its state. Whatever fails here raises `Refused`."""

import logging
from collections.abc import Container, Iterator
from contextlib import contextmanager

from backline_engine.errors import BadRecord, IllegalMove, RuleError
from backline_engine.loading import load_game
from backline_engine.protocol import Refused
from backline_rules.diagnostics import ContentError
from backline_server.store.tables import Latest, SavedTable
from backline_server.tables import journal
from backline_server.tables.table_state import Change, TableState

log = logging.getLogger(__name__)


def read_back(saved: SavedTable) -> TableState:
    with reading(saved.setup.code):
        return followed(TableState.empty(load_game(saved.setup.sources), saved.setup), saved).after


def followed(current: TableState, latest: Latest, elsewhere: Container[str] = ()) -> Change:
    with reading(current.setup.code):
        entries = [*map(journal.from_json, latest.journal)]
        return Change(entries, current.followed(entries)).prepared(elsewhere)


@contextmanager
def reading(code: str) -> Iterator[None]:
    try:
        yield
    except ContentError as error:
        raise Refused(f"Table {code} cannot be read back: {error.summary}") from error
    except journal.UnknownKind as error:
        raise Refused(f"Table {code} needs a newer version of Backline. Connect again.") from error
    except (BadRecord, IllegalMove, RuleError, LookupError, TypeError, ValueError) as error:
        # The cause may quote the record, which holds every hand.
        log.warning("Table %s cannot be read back: %s", code, type(error).__name__)
        raise Refused(f"Table {code} cannot be read back: its journal is damaged.") from error
