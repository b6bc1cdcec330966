"""Who is online, beside the whole of the lobby's chat."""

from dataclasses import replace
from typing import NamedTuple

from textual import work

from backline_engine.protocol import TableHandle, Visitor
from backline_engine.protocol.people import OnlinePlayer
from backline_ui.cells.boxes import Area, Block, boxed
from backline_ui.cells.fitting import wrap
from backline_ui.cells.footer import pressing
from backline_ui.cells.row_list import GAP, Row, heading, setting
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import muted, strong
from backline_ui.presenting.people import whereabouts
from backline_ui.textual.dialogs import Pick, Prompt
from backline_ui.textual.lobby.chat_page import ChatPage, chat_lines
from backline_ui.textual.lobby.invitations import NAME_LIMIT
from backline_ui.textual.lobby.ratings import ProfilePage
from backline_ui.textual.menu_screen import SideText, banner

_ABOUT_HEIGHT = 4


class Invitee(NamedTuple):
    """Somebody to open a table for."""

    name: str


class PlayersPage(ChatPage[TableHandle | Invitee]):
    def __init__(self, visitor: Visitor) -> None:
        super().__init__("Players", visitor)
        self._online: dict[str, OnlinePlayer] = {}
        self._lines_back = 0

    def shown(self) -> object:
        return self.visitor.people.online(), self.visitor.people.chat()

    def draw(self) -> None:
        self._online = {it.name: it for it in self.visitor.people.online() if not it.you}
        self.menu.show(self._rows())
        super().draw()

    def top(self, width: int) -> list[Block]:
        return [banner(width, "Players and chat", "", strong(self.visitor.name))]

    def beside(self) -> SideText:
        hints = [("enter", "confirm"), ("c", "chat"), ("PgUp", "earlier chat"), ("esc", "back")]
        return SideText(ln.text(self.menu.row.line).rstrip("…"), [], hints)

    def side(self, area: Area, beside: SideText) -> list[Block]:
        about = area._replace(height=min(_ABOUT_HEIGHT, area.height))
        text = wrap(ln.words(self.menu.row.about), max(about.inner_width, 1), hang=0)
        chat = area._replace(y=area.y + about.height, height=area.height - about.height)
        wanted = chat.inner_height + self._lines_back
        lines = chat_lines(self.visitor.people.chat(), chat.inner_width, wanted)
        self._lines_back = max(len(lines) - chat.inner_height, 0)
        more = pressing("PgDn", muted("PgDn for later" if self._lines_back else ""))
        return [
            boxed(about, text, ln.words(beside.title)),
            boxed(
                chat,
                lines or [muted("Nobody has spoken today.")],
                ln.words("Lobby chat"),
                foot=more,
            ),
        ]

    async def command(self, key: str, character: str) -> None:
        if key in ("pageup", "pagedown"):
            step = self.app.size.height // 2 * (1 if key == "pageup" else -1)
            self._lines_back = max(self._lines_back + step, 0)
        else:
            await super().command(key, character)

    async def choose(self, key: str) -> None:
        visitor = self.visitor
        if key == "say":
            self.begin_chat()
        elif key == "invisible":
            now = visitor.preferences
            await visitor.prefer(replace(now, invisible=not now.invisible))
        elif key == "name":
            prompt = Prompt("Whose name?", visitor.people.find, NAME_LIMIT)
            self.app.push_screen(prompt, self._found)
        elif key == "back":
            self.end(None)
        else:
            self._offer(*await visitor.people.find(key.removeprefix("player ")))

    def _found(self, found: tuple[str, bool] | None) -> None:
        if found:
            self._offer(*found)

    @work
    async def _offer(self, name: str, is_muted: bool) -> None:
        await self.attempt(self._act_on(name, is_muted))

    async def _act_on(self, name: str, is_muted: bool) -> None:
        visitor, player = self.visitor, self._online.get(name)
        rows = [
            Row(f"invite {it.code}", f"Invite to {it.game_name}", muted(it.code))
            for it in await visitor.tables()
            if it.yours and it.status == "waiting"
        ]
        rows.append(Row("new", "Invite to a new game…"))
        if player and player.code:
            rows.append(
                Row(f"watch {player.code}", f"Watch {player.game_name}", muted(player.code))
            )
        if not (player and player.guest):
            rows.append(Row("profile", "Profile", about="Their ratings and results."))
        about = "A mute hides their chat and invitations from you. They are not told."
        rows.append(Row("mute", "Unmute" if is_muted else "Mute", about=about))
        match (await self.app.push_screen_wait(Pick(name, rows)) or "").split():
            case ["invite", code]:
                await visitor.people.invite(name, code)
                self.end(await visitor.join(code))
            case ["new"]:
                self.end(Invitee(name))
            case ["watch", code]:
                self.end(await visitor.watch(code))
            case ["profile"]:
                self.app.push_screen(ProfilePage(await visitor.ratings.profile(name)))
            case ["mute"]:
                await visitor.people.mute(name, not is_muted)

    def _rows(self) -> list[Row]:
        def row(name: str, note: str, about: str) -> Row:
            return Row(f"player {name}", name, muted(note), about)

        online = [
            row(name, _briefly(it), f"Now {whereabouts(it)}.") for name, it in self._online.items()
        ]
        gone = [
            row(name, "", "Spoke here earlier.")
            for name in self.visitor.people.speakers()
            if name not in self._online
        ]
        seen = setting("no" if self.visitor.preferences.invisible else "yes", changeable=False)
        return [
            heading("Online" if online else "Nobody else is online"),
            *online,
            *([GAP, heading("Earlier"), *gone] if gone else []),
            GAP,
            Row("say", "Say something…", about="Everyone in the lobby can read it, for a day."),
            Row("name", "Find by name…", about="Invite or mute a player who is not listed."),
            Row("invisible", "Show that you are online", seen, "If not, you still see everyone."),
            Row("back", "Back"),
        ]


def _briefly(player: OnlinePlayer) -> str:
    return "lobby" if player.doing == "lobby" else f"{player.doing} {player.code}".strip()
