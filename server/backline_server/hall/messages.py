"""What is published about the lobby's chat and invitations."""

from dataclasses import dataclass

from backline_server.bus import Message


@dataclass(frozen=True)
class LobbyChatChanged(Message):
    pass


@dataclass(frozen=True)
class InvitationsChanged(Message):
    people: tuple[str, ...]
    """Those who sent or got one of them."""
