"""Which move ids a choice could ever offer, whatever the position."""

from collections.abc import Iterator

from backline_rules.ir.instructions import NO_PICK, Branch, Choose
from backline_rules.ir.program import Program
from backline_rules.ir.types import PLAYER, Kind, ListOf, Type


def choices(program: Program) -> Iterator[Choose]:
    return (instruction for instruction in program.code if isinstance(instruction, Choose))


def could_offer(choice: Choose, move: str) -> bool:
    return any(_spells(branch, move) for branch in choice.branches)


def words_in_moves(program: Program) -> list[str]:
    entries = [branch.name for it in choices(program) for branch in it.branches if branch.name]
    return entries + [item for kind in program.kinds.values() for item in kind.ids]


def _spells(branch: Branch, move: str) -> bool:
    types = [local.type for local, _ in branch.bindings]
    if branch.amounts:
        return move == NO_PICK or all(_is_id(word, types[0]) for word in move.split("+"))
    words = move.split(":")
    if branch.name and words.pop(0) != branch.name:
        return False
    return len(words) == len(types) and all(map(_is_id, words, types))


def _is_id(word: str, type_: Type) -> bool:
    if isinstance(type_, ListOf):
        return _is_id(word, type_.of)
    if isinstance(type_, Kind):
        return word in type_.ids
    if type_ == PLAYER:
        return word.startswith("seat") and word.removeprefix("seat").isdecimal()
    return word.removeprefix("-").isdecimal()
