"""Everything that outlives the process, in SQLite. No other package holds SQL."""

from pathlib import Path

from backline_server.store.accounts import Account, AccountStore
from backline_server.store.database import (
    FILE_NAME,
    Conflict,
    Database,
    StoreError,
    copy_database,
    has_database,
)
from backline_server.store.tables import Listing, Saved, Setup, TableSettings, TableStore

__all__ = [
    "FILE_NAME",
    "Account",
    "Conflict",
    "Listing",
    "Saved",
    "Setup",
    "Store",
    "StoreError",
    "TableSettings",
    "copy_database",
    "has_database",
]


class Store:
    """Keeps its data in `folder`, or in memory alone if that is None. Raises `StoreError`."""

    def __init__(self, folder: Path | None) -> None:
        self.database = Database(folder)
        self.accounts = AccountStore(self.database)
        self.tables = TableStore(self.database)
