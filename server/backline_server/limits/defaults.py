"""What one client or player may cost the server. docs/hosting.md lists each figure."""

from dataclasses import dataclass

KILOBYTE = 1024
DEFAULT_PACE, LONGEST_PACE = 0.8, 60
"""The pause between automatic moves, in seconds."""


@dataclass(frozen=True)
class ClientLimits:
    connections: int = 500
    connections_per_address: int = 64
    channels_per_connection: int = 4

    processor_per_connection: float = 0.15
    """The part of the server's time that a client may keep taking before its input waits."""
    processor_per_address: float = 0.2
    """Counted only while another address is connected too."""
    processor_burst_seconds: float = 10
    """For how long a client may have saved up its part."""

    login_seconds: float = 30
    """To log in; and the longest that a connection may then stay with nothing running."""
    keepalive_seconds: float = 45
    keepalives_missed: int = 3

    command_length: int = 1000
    columns: int = 400
    rows: int = 120
    resize_seconds: float = 0.1
    """Between one redraw for a new size and the next."""

    keys_per_second: float = 100
    """Also lines a second, in plain play."""
    key_burst: int = 200
    typed_ahead: int = 4000
    """Characters that may wait their turn. Further ones are dropped."""
    paste_length: int = 1000
    """Characters kept from one paste, and the longest line in plain play."""
    paste_seconds: float = 2
    """The silence that ends a paste whose closing mark never came."""
    input_bytes_per_second: float = 512 * KILOBYTE
    input_window: int = 32 * KILOBYTE
    upload_bytes: int = 1_000_000
    upload_seconds: float = 60

    unread_output: int = 64 * KILOBYTE
    """Past this, frames are dropped until the client catches up."""
    unsent_output: int = 1024 * KILOBYTE
    """Past this much in the socket's queue, the connection is cut."""

    stop_seconds: float = 5
    """The longest wait for an app to close, or for clients to leave when the server stops."""


@dataclass(frozen=True)
class HallLimits:
    tables_per_player: int = 20
    """Unfinished tables at which one player has a seat."""
    tables_per_address: int = 100
    """Unfinished tables opened from one address."""
    guest_seats_per_address: int = 16
    """Seats that guests from one address hold at public tables that they joined."""
    chat_lines_per_minute: float = 20
    chat_burst: int = 8
    invitations_per_minute: float = 6
    invitation_burst: int = 10
    nudges_per_minute: float = 2
    nudge_burst: int = 2
    changes_per_minute: float = 120
    """Whatever else is written at a player's word, moves aside: tables, seats, names, undos."""
    change_burst: int = 60
    wrong_codes_per_minute: float = 2
    """Table codes, tickets and link codes that fit nothing, from one address."""
    wrong_code_burst: int = 10
    idle_seconds: float = 60
    """How long a table stays in memory with nobody at it."""
    close_after_days: float = 30
    """How long an unfinished table may go unchanged while the server is up."""
    uploads_per_player: int = 10
    uploads_in_all: int = 100
    sends_per_minute: float = 4
    """Fetches count too."""
    send_burst: int = 12
    sends_at_once_per_address: int = 3
    """Checks take turns, so this keeps one address from filling their queue."""
    upload_check_seconds: int = 5
    """Of processor time."""
    upload_check_megabytes: int = 100
    """What passes stays in the server's memory, so this bounds that too."""
    played_bytes_per_player: int = 30_000_000
    """Of the versions of uploads that tables have played, which are kept, in 30 days."""
    played_bytes_in_all: int = 300_000_000
    notes_per_seat: int = 50
    bot_processes: int = 2
    """For hard bots. The other bots have as many again, and so have hints."""
    analyses_per_minute: float = 2
    """Finished games whose moves one player has judged."""
    analysis_burst: int = 10
    moves_judged: int = 600
    """Of one game, beside those that a viewer stops at."""
