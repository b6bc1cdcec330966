"""Everything that outlives the process, in SQLite or PostgreSQL. No other package holds SQL."""

from pathlib import Path

from backline_server.clock import SYSTEM_CLOCK, Clock
from backline_server.store.accounts import AccountStore
from backline_server.store.alerts import AlertStore
from backline_server.store.database import Database
from backline_server.store.errors import StoreError
from backline_server.store.invitations import InvitationStore
from backline_server.store.lobby_chat import LobbyChatStore
from backline_server.store.presence import PresenceStore
from backline_server.store.processes import ProcessStore
from backline_server.store.profiles import ProfileStore
from backline_server.store.ratings import RatingStore
from backline_server.store.running import RunningStore
from backline_server.store.seats import SeatStore
from backline_server.store.servers import ServerStore
from backline_server.store.sqlite import SqliteDatabase
from backline_server.store.tables import TableStore
from backline_server.store.uploads import UploadStore


class Store:
    """All that a hall asks of a database. Any call may raise `StoreError`, as opening does."""

    def __init__(
        self, place: Path | str | None, clock: Clock = SYSTEM_CLOCK, *, joined: bool = False
    ) -> None:
        """`place` is a folder, a PostgreSQL URL, or None to keep the data in memory alone.

        `joined` if this server has opened that URL before. A later release may have migrated the
        database since, which is no reason to refuse the worker that replaces a dead one.
        """
        database = _postgres(place, joined) if isinstance(place, str) else SqliteDatabase(place)
        self.accounts = AccountStore(database, clock)
        self.alerts = AlertStore(database, clock)
        self.invitations = InvitationStore(database, clock)
        self.lobby_chat = LobbyChatStore(database, clock)
        self.processes = ProcessStore(database, clock)
        self.presence = PresenceStore(database, clock, self.processes.own)
        self.profiles = ProfileStore(database)
        self.ratings = RatingStore(database)
        self.running = RunningStore(database, clock, self.processes.own)
        self.seats = SeatStore(database, clock)
        self.servers = ServerStore(database, clock, self.processes.own)
        self.tables = TableStore(database, clock, self.processes.own)
        self.uploads = UploadStore(database, clock)
        self.channel = database.channel
        self.finish_check, self.close = database.finish_check, database.close


def require_postgres() -> None:
    try:
        import backline_server.store.postgres  # noqa: F401
    except ImportError as error:
        raise StoreError(
            "PostgreSQL needs Backline's postgres extra; in Backline's folder, run:"
            " make install-postgres (or pip install '.[postgres]')"
        ) from error


def _postgres(url: str, joined: bool) -> Database:
    require_postgres()
    from backline_server.store.postgres import PostgresDatabase

    return PostgresDatabase(url, joined=joined)
