"""A player's name and keys."""

from backline_engine.protocol import LABEL_LIMIT, Visitor
from backline_ui.lobby.parts.dialogs import MenuDialog, Note, Prompt
from backline_ui.lobby.parts.menu import GAP, Row
from backline_ui.lobby.parts.text import muted, paragraphs, strong

LINK_CODE_LIMIT = 20

_KEY_ROWS = [
    Row("give", "Add another key…", about="Get a code to type in on your other computer."),
    Row(
        "link",
        "I have a link code…",
        about="Make this key, with its games, part of the account that gave you the code.",
    ),
]


class AccountDialog(MenuDialog[None]):
    def __init__(self, visitor: Visitor) -> None:
        super().__init__("Your name" if visitor.is_guest else "Your account")
        self._visitor = visitor

    def rows(self) -> list[Row]:
        about = "New seats take this name. Those that you have keep theirs."
        name = Row("name", "Change your name…", muted(self._visitor.name), about)
        return [name, *([] if self._visitor.is_guest else _KEY_ROWS), GAP, Row("done", "Done")]

    async def choose(self, key: str) -> None:
        visitor, push = self._visitor, self.app.push_screen
        if key == "name":
            push(Prompt("Your name", visitor.rename, LABEL_LIMIT, visitor.name))
        elif key == "give":
            text = paragraphs(
                strong(await visitor.link_code(), "accent"),
                'Connect with the other key, open "Your name and keys", and give this code there.',
                "It works once, for ten minutes. Whoever has it can play as you.",
            )
            push(Note("Your link code", text))
        elif key == "link":
            about = "Use only a code that you got yourself: its account gets all your seats."
            push(Prompt("Link code", self._link, LINK_CODE_LIMIT, about=about))
        else:
            self.end(None)

    async def _link(self, code: str) -> None:
        await self._visitor.link(code)
        self.notify(f"This key now plays as {self._visitor.name}.", markup=False)
