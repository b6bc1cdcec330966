"""Everything that outlives the process, in SQLite. No other package holds SQL."""

from pathlib import Path

from backline_server.clock import SYSTEM_CLOCK, Clock
from backline_server.store.accounts import AccountStore
from backline_server.store.database import Database
from backline_server.store.tables import TableStore
from backline_server.store.uploads import UploadStore


class Store:
    """All that a hall asks of a database. Any call may raise `StoreError`, as opening does."""

    def __init__(self, folder: Path | None, clock: Clock = SYSTEM_CLOCK) -> None:
        """Keeps its data in `folder`, or in memory alone if that is None."""
        database = Database(folder)
        self.accounts = AccountStore(database, clock)
        self.tables = TableStore(database, clock)
        self.uploads = UploadStore(database, clock)
        self.finish_check, self.close = database.finish_check, database.close
