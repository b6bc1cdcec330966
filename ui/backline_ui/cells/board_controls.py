"""The keys that play on a board."""

from backline_engine.messages import Move
from backline_engine.protocol import Refused
from backline_rules.text import plain
from backline_ui.cells.footer import FooterInput, KeyHint
from backline_ui.cells.scene import Scene
from backline_ui.presenting.pointer import DIRECTIONS, Pointer

_LONGEST_NAME, _LONGEST_HINT = 40, 8
_TABLE_KEYS = {
    **{"c": "chat", "h": "hint", "i": "details", "l": "log"},
    **{"m": "menu", "q": "leave", "s": "signs", "u": "undo", "w": "why not"},
}
_ALSO_MOVING = {"k": "up", "j": "down"}


def carry_over(before: Scene, scene: Scene) -> None:
    """Lets each board follow on from the one that it replaces."""
    earlier = [it for it in before.boxes if it.board]
    for box in scene.boxes if earlier else ():
        was = next((it for it in earlier if it.name == box.name), None)
        if box.board and was and was.board:
            earlier.remove(was)
            box.board.follow(was.board)


def scroll(scene: Scene, key: str) -> bool:
    """Whether `key` was an arrow, with or without shift, and there is a board to scroll."""
    way = DIRECTIONS.get(key.removeprefix("shift+"))
    boards = [box.board for box in scene.boxes if box.board]
    for board in boards:
        if way:
            board.scroll(*way)
    return bool(way and boards)


class BoardControls:
    def __init__(self) -> None:
        self.draft: FooterInput | None = None
        """The name of a place, as it is typed."""
        self._held = ""

    def hold(self, pointer: Pointer, key: str) -> bool:
        """Whether `key` is both the table's and a column's, so that the next must tell which."""
        if not (key in _TABLE_KEYS and pointer.is_on_board and pointer.is_column(key)):
            return False
        self._held, self.draft = key, FooterInput("Go to", _TABLE_KEYS[key], _LONGEST_NAME)
        self.draft.add(key)
        return True

    def release(self, key: str) -> str:
        """The key that was held, if `key` shows that it was meant for the table."""
        held, self._held = self._held, ""
        if not (held and self.draft and self.draft.text == held):
            return ""
        if key.isdecimal() or key in ("escape", "backspace", *DIRECTIONS):
            self.draft = FooterInput("Go to", "pick", _LONGEST_NAME)
            self.draft.add(held)
            return ""
        self.draft = None
        return held

    def hints(self, pointer: Pointer) -> list[KeyHint]:
        hints = [KeyHint("←↑↓→" if pointer.is_on_board else "↑↓", "move", briefly="")]
        hints.append(KeyHint("enter", "play" if pointer.enter_plays else "pick"))
        if pointer.chooser.several:
            is_dropping = pointer.chooser.cursor in pointer.chooser.picked
            back = (
                "board" if not pointer.is_on_board else "back" if pointer.chooser.picked else "list"
            )
            return [*hints, *[KeyHint("space", "drop")] * is_dropping, KeyHint("esc", back)]
        if pointer.picked:
            return [*hints, KeyHint("esc", "back")]
        if not pointer.is_on_board:
            return [*hints, KeyHint("space", "board")]
        hints += [KeyHint("A-Z", "go to", optional=pointer.digits_play)] * pointer.has_names
        labels = [plain(move.label) for move in pointer.off_board[:2]]
        if len(labels) == 1 and len(labels[0]) <= _LONGEST_HINT:
            return [*hints, KeyHint("space", f"to {labels[0]}")]
        return [*hints, KeyHint("space", "list", optional=not labels)]

    def steer(self, pointer: Pointer, key: str, *, is_early: bool) -> bool:
        """Whether `key` was one of those that cannot make a move. An early one begins no name."""
        is_name = len(key) == 1 and not (is_early or (key.isdecimal() and pointer.digits_play))
        if not pointer.has_places:
            return False
        if key == "escape":
            pointer.back()
        elif key == "space":
            pointer.switch()
        elif not pointer.is_on_board:
            return False
        elif (
            is_name
            and pointer.has_names
            and (key.isupper() or pointer.is_column(key) or pointer.named(key))
        ):
            self.draft = FooterInput("Go to", "pick", _LONGEST_NAME)
            self.typed(pointer, key, key)
        elif (direction := _ALSO_MOVING.get(key, key)) in DIRECTIONS:
            pointer.move(direction)
        else:
            return False
        return True

    def typed(self, pointer: Pointer, key: str, character: str) -> Move | None:
        """The move to play, once `enter` has settled it. Raises Refused."""
        assert self.draft
        draft, before = self.draft, self.draft.text
        if key in ("escape", "enter", *DIRECTIONS):
            self.draft = None
            if key in DIRECTIONS:
                pointer.move(key)
            elif key == "enter" and pointer.jump(before):
                return pointer.pick()
            elif key == "enter" and before.strip():
                raise Refused(f'No move is at "{before.strip()}".')
            return None
        draft.edit(key, character)
        # In e2e4, the second e can only begin the next place.
        is_next = character.isalnum() and not pointer.named(draft.text) and pointer.jump(before)
        if is_next and not (pointer.enter_plays or pointer.refusal):
            pointer.pick()
            draft.clear()
            draft.add(character)
        if pointer.is_on_board:
            pointer.jump(draft.text)
        else:
            self.draft = None
        return None
