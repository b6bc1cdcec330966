"""What changed between two positions, as one seat sees them, in a few words."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from backline_engine.state import State
from backline_rules.ir.types import NUMBER, PLAYER, Kind, ListOf, Per, Type


def differences(before: State, after: State, you: int) -> list[str]:
    old = {name: value for name, _, value in _values(before, you)}
    return [
        f"{name} {_change(old[name], value, type_, you)}"
        for name, type_, value in _values(after, you)
        if value != old[name]
    ]


def _values(state: State, you: int) -> Iterator[tuple[str, Type, Any]]:
    seen = state.view_for(you).to_json()
    for variable in state.machine.program.variables:
        if isinstance(variable.owner, Kind):
            owners = {f"{item}.": it for item, it in seen["items"][variable.owner.name].items()}
        elif variable.owner == "player":
            owners = {f"{_seat(at, you)}." * (at != you): it for at, it in enumerate(seen["seats"])}
        else:
            owners = {"": seen["table"]}
        for owner, values in owners.items():
            name, value = owner + variable.name, values[variable.name]
            if isinstance(variable.whole_type, Per):
                yield from ((f"{name}[{key}]", variable.type, it) for key, it in value.items())
            else:
                yield name, variable.type, value


def _change(old: Any, new: Any, type_: Type, you: int) -> str:
    if type_ == NUMBER:
        return f"{new - old:+}"
    if not isinstance(type_, ListOf):
        return f"= {_word(new, type_, you)}"
    came, went = Counter(new) - Counter(old), Counter(old) - Counter(new)
    words = [
        f"{sign}{_word(value, type_.of, you) if value is not None else 'unseen'}"
        + f" x{count}" * (count > 1)
        for sign, counts in (("+", came), ("-", went))
        for value, count in counts.items()
    ]
    return " ".join(words) or "reordered"


def _word(value: Any, type_: Type, you: int) -> str:
    if value is None:
        return "nothing"
    return _seat(value, you) if type_ == PLAYER else str(value).lower()


def _seat(seat: int, you: int) -> str:
    return "you" if seat == you else f"seats[{seat + 1}]"
