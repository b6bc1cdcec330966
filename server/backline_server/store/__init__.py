"""Everything that outlives the process, in SQLite. No other package holds SQL."""

from pathlib import Path

from backline_server.store.accounts import Account, Accounts
from backline_server.store.database import (
    FILE_NAME,
    Conflict,
    Database,
    StoreError,
    copy_database,
    has_database,
)
from backline_server.store.tables import Listing, Saved, Settings, Setup, Tables

__all__ = [
    "FILE_NAME",
    "Account",
    "Conflict",
    "Listing",
    "Saved",
    "Settings",
    "Setup",
    "Store",
    "StoreError",
    "copy_database",
    "has_database",
]


class Store:
    """Keeps its data in `folder`, or in memory alone if that is None. Raises `StoreError`."""

    def __init__(self, folder: Path | None) -> None:
        self.database = Database(folder)
        self.accounts = Accounts(self.database)
        self.tables = Tables(self.database)
