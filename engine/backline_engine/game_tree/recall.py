"""In words: what a seat sees at a node, and all that it has seen and done on the way there.

The seat None is a spectator.
"""

import json
from itertools import groupby, takewhile
from typing import Any, NamedTuple

from backline_engine import log
from backline_engine.game_tree.tree import Node
from backline_engine.runtime.layout import LOG
from backline_engine.state import State
from backline_rules.text import plain

Facts = dict[str, Any]

_encoded = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class _Memory(NamedTuple):
    facts: Facts
    news: str
    """The lines that one move added."""
    earlier: "_Memory | None"


def observation(node: Node, seat: int | None) -> str:
    lines = [_viewer(seat), *_changes({}, _facts(node, seat))]
    return "\n".join(lines + _under_way(node, seat))


def information_state(node: Node, seat: int | None) -> str:
    if not node.tree.hides_something:
        return f"{_viewer(seat)}\nhistory {' '.join(map(str, node.history()))}".rstrip()
    news, memory = [], _memory(node.reached or node, seat)
    while memory:
        news.append(memory.news)
        memory = memory.earlier
    return "\n".join([_viewer(seat), *filter(None, reversed(news)), *_under_way(node, seat)])


def whole_truth(node: Node) -> str:
    """Every move and outcome so far, as in a record."""
    steps = [it if isinstance(it, str) else it["chance"] for it in node.state.steps()]
    steps += [move for moves in node.state.sealed.values() for move in moves]
    if node.draw:
        steps += [*filter(None, [node.move]), *map(list, node.draws), [*node.draw.drawn, "..."]]
    steps += _spelt(node)
    return " ".join(it if isinstance(it, str) else f"[{' '.join(it)}]" for it in steps)


def _viewer(seat: int | None) -> str:
    return "spectator" if seat is None else f"seat {seat}"


def _spelt(node: Node) -> list[str]:
    return [f"{node.tree.actions.names[it]} ..." for it in node.spelt]


def _under_way(node: Node, seat: int | None) -> list[str]:
    """What the seat has done since the last position was reached."""
    if node.state.deciding[:1] != [seat]:
        return []
    return [f"> {it}" for it in ([node.move] if node.draw else _spelt(node))]


def _memory(reached: Node, seat: int | None) -> _Memory | None:
    node: Node | None = reached
    missing = []
    while node and seat not in node.memories:
        missing.append(node)
        node = node.earlier
    memory: _Memory | None = node.memories[seat] if node else None
    for node in reversed(missing):
        facts, before = _facts(node, seat), node.earlier.state if node.earlier else None
        lines = [f"> {node.move}"] if before and before.deciding[0] == seat else []
        lines += _lines_read(node.state, before, seat)
        lines += _changes(memory.facts if memory else {}, facts)
        memory = node.memories[seat] = _Memory(facts, "\n".join(lines), memory)
    return memory


def _lines_read(state: State, before: State | None, seat: int | None) -> list[str]:
    last = next(log.newest_first(before.slots[LOG]), None) if before else None
    new = takewhile(lambda line: line is not last, log.newest_first(state.slots[LOG]))
    return [f"log {_encoded(plain(it.text))}" for it in new if it.only_for in (None, seat)][::-1]


def _changes(old: Facts, new: Facts) -> list[str]:
    changed = [
        f"{name} {_written(it)}" for name, it in new.items() if name not in old or old[name] != it
    ]
    # Of the names with a dot, only an item's can go missing.
    return changed + [f"{name} as at first" for name in old if name not in new and "." in name]


def _written(value: Any) -> str:
    """As JSON, but with each run of unseen cards counted."""
    if not (isinstance(value, list) and None in value):
        return _encoded(value)
    runs = ((is_unseen, [*run]) for is_unseen, run in groupby(value, lambda it: it is None))
    texts = (f"{len(run)} unseen" if is_unseen else _encoded(run)[1:-1] for is_unseen, run in runs)
    return f"[{','.join(texts)}]"


def _facts(node: Node, seat: int | None) -> Facts:
    """The seat's view, flat. An item's value is left out while it is as it began."""
    state = node.state
    view, blank = state.view(seat), node.tree.blank_items
    facts = {"turn": view["turn"], "deciding": view["deciding"]}
    facts |= {f"table.{name}": it for name, it in view["table"].items()}
    for number, values in enumerate(view["seats"]):
        facts |= {f"seat{number}.{name}": it for name, it in values.items()}
    for kind, items in view["items"].items():
        for item, values in items.items():
            if values != (first := blank[kind].get(item, {})):
                for name, it in values.items():
                    if name not in first or first[name] != it:
                        facts[f"{item}.{name}"] = it
    if decision := view["decision"]:
        facts["asked"] = decision["prompt"]
        facts["offered"] = {move["id"]: move["label"] for move in decision["moves"]}
    if state.over:
        facts["scores"], facts["winners"] = view["scores"], view["winners"]
    return facts
