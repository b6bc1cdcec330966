"""The other players: who is online, the lobby's chat, and inviting by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from backline_engine.protocol.common import Unsubscribe

Answer = Literal["", "accepted", "declined"]


@dataclass(frozen=True)
class OnlinePlayer:
    name: str
    """Nobody else has it. A guest's ends in a bracket that says so."""
    guest: bool
    doing: Literal["lobby", "playing", "watching"]
    code: str = ""
    """Of their table. It is empty for a private one, and so are `game` and `game_name`."""
    game: str = ""
    game_name: str = ""
    you: bool = False


@dataclass(frozen=True)
class LobbyLine:
    number: int
    """Later lines have higher ones."""
    speaker: str
    text: str
    said: float
    """The `time.time()`."""


class People(Protocol):
    """Whatever is awaited may raise `Refused`. A name may be given in any case."""

    async def arrive(self) -> None:
        """Be online until the visit ends. Whoever only runs a command does not arrive."""

    def online(self) -> Sequence[OnlinePlayer]:
        """By name, less the invisible."""

    def chat(self) -> Sequence[LobbyLine]:
        """The last day's, oldest first, less those of muted and banned players."""

    def speakers(self) -> Sequence[str]:
        """The others who have spoken in the lobby, muted or not."""

    def subscribe(self, changed: Callable[[], object]) -> Unsubscribe:
        """Call `changed` when `online` or `chat` may have. It runs in another task."""

    async def say(self, text: str) -> None: ...

    async def find(self, name: str) -> tuple[str, bool]:
        """The name as it is shown, and whether its owner is muted."""

    async def mute(self, name: str, muted: bool) -> str:
        """Hide, or show again, somebody's chat, invitations and notices. Returns their name."""

    async def invite(self, name: str, code: str) -> str:
        """To a waiting table at which the visitor sits. Returns the name of whoever is invited.

        An account need not be online: the invitation stands for as long as the table waits.
        """

    async def invited(self, code: str) -> Sequence[tuple[str, Answer]]:
        """Those whom the visitor has invited to a table, and who are not seated there."""
