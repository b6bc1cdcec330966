"""The screen of a game that has no screen.toml: every variable that a viewer may see.

It is written as a screen.toml, so that it is checked and drawn like any other.
"""

import json
from collections.abc import Iterable
from typing import Any

from backline_rules.content.toml_file import TomlFile
from backline_rules.diagnostics import File
from backline_rules.ir.expressions import Variable
from backline_rules.ir.program import Program
from backline_rules.ir.types import NUMBER, Kind, Per, Type

# The loop variables start with an underscore, to keep clear of the game's own names.
_ITEM, _KEY = "_item", "_key"


def default_screen(program: Program) -> TomlFile:
    writer = _ScreenWriter()
    by_owner: dict[Kind | str, list[Variable]] = {}
    for variable in program.variables:
        by_owner.setdefault(variable.owner, []).append(variable)
    of_players = by_owner.pop("player", [])
    of_table = by_owner.pop("table", [])

    shared = []
    if of_table:
        lines = writer.labelled(of_table, "")
        shared.append(writer.panel("text", title="Table", lines=lines, wrap=True))
    for kind, variables in by_owner.items():
        entry = "{_item}: " + ", ".join(writer.labelled(variables, f"{_ITEM}.", separator=" "))
        items = writer.panel("text", repeat=f"{_ITEM} in every {kind}", lines=entry + ";")
        title = _literal(str(kind))
        shared.append(writer.panel("text", title=title, lines=f"<{items}> ", wrap=True))
    seats = writer.panel(
        "text",
        repeat="you in seats",
        title="{you}",
        corner="{'to move' if deciding == you else ''}",
        color="you",
        lines=writer.labelled(of_players, "you.") or "",
        wrap=True,
        across=min(program.most_seats, 2 if program.most_seats < 5 else 3),
    )
    counters = [v for v in (*of_players, *of_table) if v.type == NUMBER and not v.secret]
    top = {
        "narrow": [*([", ".join(shared)] if shared else []), seats, "moves | log"],
        "preview": writer.labelled([v for v in counters if not v.zone], "", separator=" "),
    }
    text = "\n".join((*_pairs(top), *writer.lines))
    return TomlFile(File("(the default screen)", "(the default screen)", text))


class _ScreenWriter:
    def __init__(self) -> None:
        self.lines: list[str] = []

    def panel(self, kind: str, **keys: Any) -> str:
        name = f"panel_{len(self.lines)}"
        self.lines += [f"[{kind}.{name}]", *_pairs(keys)]
        return name

    def labelled(self, variables: list[Variable], owner: str, separator: str = ": ") -> list[str]:
        return [_literal(v.label) + separator + self._variable(v, owner) for v in variables]

    def _variable(self, variable: Variable, owner: str) -> str:
        return self._keyed(variable, owner + variable.name, variable.whole_type, _KEY)

    def _keyed(self, variable: Variable, path: str, type_: Type, key: str) -> str:
        if not isinstance(type_, Per):
            return self._value(variable, path)
        keys = type_.keys
        over = f"every {keys}" if isinstance(keys, Kind) else f"{keys.start}..{keys.stop - 1}"
        entry = f"{{{key}}} ({self._keyed(variable, f'{path}[{key}]', type_.of, f'{key}2')})"
        return f"<{self.panel('text', repeat=f'{key} in {over}', lines=entry)}>"

    def _value(self, variable: Variable, path: str) -> str:
        seen = f"{{{path}}}"
        if not variable.secret:
            return seen
        unseen = f"{{count({path})}} hidden" if variable.zone else "hidden"
        if variable.top_face_up:
            unseen = f"{{count({path})}}, with {{first({path})}} on top"
        if variable.seen_by == "nobody":
            return unseen
        mine = self.panel("text", when="viewer == you", lines=seen)
        theirs = self.panel("text", when="viewer != you", lines=unseen)
        return f"<{mine}><{theirs}>"


def _pairs(keys: dict[str, Any]) -> Iterable[str]:
    return (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items())


def _literal(label: str) -> str:
    """`label` as a template that says only itself."""
    label = label.replace("_", " ").translate(str.maketrans("{}<>", "()()"))
    return label[:1].upper() + label[1:]
