"""What keys and the mouse do to a decision: in the list, on things, or on a board."""

from backline_engine.messages import Move
from backline_ui.cells.board_controls import BoardControls
from backline_ui.cells.footer import KeyHint
from backline_ui.cells.move_list import NUMBER_KEYS, ROW_TAG, MoveList
from backline_ui.cells.scene import Scene
from backline_ui.presenting.chooser import CURSOR_KEYS
from backline_ui.presenting.pointer import DIRECTIONS
from backline_ui.presenting.thing_pointer import Choice, ThingPointer

_NUMBERS = {str(number + 1): number for number in range(NUMBER_KEYS)}
_ALSO_MOVING = {"k": "up", "j": "down"}


def hints(moves: MoveList, board: BoardControls) -> list[KeyHint]:
    chooser, things = moves.chooser, moves.things
    if moves.pointer.has_places:
        return board.hints(moves.pointer)
    pointing = KeyHint("←↑↓→", "point", optional=chooser.several, briefly="")
    found = [pointing if things else KeyHint("↑↓", "choose", optional=True)]
    if not chooser.several:
        return [*found, KeyHint("enter", "go back" if moves.pointer.refusal else "play")]
    is_picked = chooser.cursor in chooser.picked
    return [
        *found,
        KeyHint(
            "space", "drop" if is_picked else "pick", optional=chooser.enter_picks or is_picked
        ),
        KeyHint("enter", "pick" if chooser.enter_picks else "confirm"),
    ]


def has_pick(moves: MoveList) -> bool:
    """Whether `esc` has something to do within the decision."""
    pointer = moves.pointer
    if pointer.has_places and moves.chooser.several:
        return True
    return bool(pointer.picked or moves.chooser.picked)


def steer(moves: MoveList, key: str) -> bool:
    """Whether `key` was one that moves the cursor off a board, or drops a pick there."""
    chooser, things = moves.chooser, moves.things
    if key == "escape" and chooser.picked:
        chooser.cursor = chooser.picked.pop()
    elif things and (direction := _ALSO_MOVING.get(key, key)) in DIRECTIONS:
        things.move(direction)
    elif key in CURSOR_KEYS and not moves.pointer.is_on_board:
        chooser.step(CURSOR_KEYS[key])
        if things:
            things.go(things.rows[chooser.cursor])
    else:
        return False
    return True


def is_deliberate(moves: MoveList, key: str) -> bool:
    """Whether `key` names a move or confirms picks, so that it may be typed ahead."""
    if key == "enter":
        return bool(moves.chooser.picked) and not moves.chooser.enter_picks
    if moves.things:
        return (choice := moves.things.with_key(key)) is not None and not choice.refusal
    is_numbered = moves.pointer.digits_play and not moves.chooser.numbers
    return is_numbered and _NUMBERS.get(key, NUMBER_KEYS) < min(moves.chooser.rows, NUMBER_KEYS)


def answer(moves: MoveList, key: str) -> Move | None:
    """The move that `key` settles, if it settles one."""
    chooser, pointer, things = moves.chooser, moves.pointer, moves.things
    if key == "enter":
        if pointer.is_on_board:
            return pointer.pick()
        if things and things.refusal:
            # Back to the last legal move, so that `enter` alone always gets on.
            things.go(things.rows[chooser.cursor])
            return None
        return chooser.enter()
    if not pointer.digits_play:
        return None
    if chooser.numbers and key.isdecimal():
        move = chooser.type_digit(key)
        pointer.is_on_board &= move is not None
        if things:
            things.go(things.rows[chooser.cursor])
        return move
    if chooser.several and key in ("space", "left", "right"):
        chooser.toggle()
    elif things:
        choice = things.with_key(key)
        return choice and _take(things, choice)
    elif key in _NUMBERS and _NUMBERS[key] < chooser.rows - chooser.several:
        chooser.cursor = _NUMBERS[key]
        if not chooser.several:
            return chooser.move
        chooser.toggle()
    return None


def click(
    moves: MoveList, scene: Scene, x: int, y: int, tags: tuple[str, ...]
) -> tuple[bool, Move | None]:
    """Whether that cell is part of the decision, and the move if the click settles one.

    Off a board, one click highlights a move, and a click on the highlighted one plays it.
    """
    pointer, chooser, things = moves.pointer, moves.chooser, moves.things
    if pointer.has_places and pointer.is_stop(tags):
        return True, pointer.click(tags)
    row = next((int(it.removeprefix(ROW_TAG)) for it in tags if it.startswith(ROW_TAG)), None)
    if things:
        box = next((it.block.area[:2] for it in scene.boxes if it.block.area.holds(x, y)), None)
        found = [things.rows[row]] if row is not None else things.at_cell(x, y, box) if box else []
        return bool(found), _click_among(things, found) if found else None
    if row is None and (row := chooser.row_touching(tags)) is None:
        return False, None
    pointer.is_on_board = False
    was_highlighted, chooser.cursor = row == chooser.cursor, row
    if chooser.on_candidate:
        chooser.toggle()
        return True, None
    return True, chooser.move if was_highlighted or chooser.several else None


def wheel(moves: MoveList, step: int) -> None:
    key = "down" if step > 0 else "up"
    if moves.pointer.is_on_board:
        moves.pointer.move(key)
    elif moves.things:
        moves.things.move("right" if step > 0 else "left")
    else:
        steer(moves, key)


def _click_among(things: ThingPointer, choices: list[Choice]) -> Move | None:
    """Clicks on a thing that has several moves go through them, and play none."""
    here = things.here
    following = choices[(choices.index(here) + 1) % len(choices)] if here in choices else choices[0]
    if things.chooser.several or following == here:
        return _take(things, following)
    things.go(following)
    return None


def _take(things: ThingPointer, choice: Choice) -> Move | None:
    things.go(choice)
    if things.chooser.on_candidate:
        things.chooser.toggle()
        return None
    return None if choice.refusal else things.chooser.move
