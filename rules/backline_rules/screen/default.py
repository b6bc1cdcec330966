"""The screen of a game that has no screen.toml: every variable that a viewer may see.

It is written as a screen.toml, so that it is checked and drawn like any other.
"""

import json
from collections.abc import Container, Iterable
from typing import Any

from backline_rules.content.toml_file import TomlFile
from backline_rules.diagnostics import File
from backline_rules.ir.expressions import Variable
from backline_rules.ir.program import Program
from backline_rules.ir.types import NUMBER, Kind, Per, Type
from backline_rules.screen.default_board import board_keys, is_drawn, seat_sign

# The loop variables start with an underscore, to keep clear of the game's own names.
_ITEM, _KEY, _CARD = "_item", "_key", "_card"
_MOST_IN_A_LINE = 8
_FEW = 8
"""A zone that is partly seen is listed, with a ? for each unseen card, up to this size."""


def default_screen(program: Program, own_names: Container[str]) -> TomlFile:
    """`own_names` are the game's, which come before the names that screens are given."""
    writer = _ScreenWriter()
    by_owner: dict[Kind | str, list[Variable]] = {}
    for variable in sorted(program.variables, key=_place_in_box):
        if not is_drawn(variable, program):
            by_owner.setdefault(variable.owner, []).append(variable)
    of_players = by_owner.pop("player", [])
    of_table = by_owner.pop("table", [])

    shared = []
    if of_table:
        # The table's box may get only a line or two, so its first counters share one.
        few = [v for v in of_table if v.whole_type == NUMBER and not v.secret][:_MOST_IN_A_LINE]
        lines = [", ".join(writer.labelled(few, ""))] if few else []
        lines += writer.labelled([v for v in of_table if v not in few], "")
        shared.append(writer.panel("text", title="Table", lines=lines, wrap=True))
    for kind, variables in by_owner.items():
        entry = "{_item}: " + ", ".join(writer.labelled(variables, f"{_ITEM}.", separator=" "))
        # Beside a board the box is narrow, so each has a line of its own.
        end, gap = ("", "") if program.boards else (";", " ")
        items = writer.panel("text", repeat=f"{_ITEM} in every {kind}", lines=entry + end)
        title = _literal(str(kind))
        shared.append(writer.panel("text", title=title, lines=f"<{items}>{gap}", wrap=True))
    is_to_move = "deciding == you" if "waiting_for" in own_names else "you in waiting_for"
    if program.boards:
        boards = [
            writer.panel("board", **board_keys(it, program)) for it in program.boards.values()
        ]
        mark = f"{{'▶' if {is_to_move} else ' '}} {{{seat_sign('you', program)}}} {{you}} "
        seat = mark + ", ".join(writer.labelled(of_players, "you.", separator=" "))
        each = writer.panel("text", repeat="you in seats", lines=seat, wrap=True)
        seats = writer.panel("text", title="Players", lines=f"<{each}>")
        rows = [f"{', '.join(boards)} 60% | {', '.join((seats, *shared))}, moves, log"]
    else:
        seats = writer.panel(
            "text",
            repeat="you in seats",
            title="{you}",
            corner=f"{{'to move' if {is_to_move} else ''}}",
            color="you",
            lines=writer.labelled(of_players, "you.") or "",
            wrap=True,
            across=min(program.most_seats, 2 if program.most_seats < 5 else 3),
        )
        rows = [*([", ".join(shared)] if shared else []), seats, "moves | log"]
    known = (v for v in (*of_players, *of_table) if v.seen_by not in ("others", "nobody"))
    counters = [v for v in known if v.type == NUMBER]
    top = {
        "narrow": rows,
        "preview": writer.labelled([v for v in counters if not v.zone], "", separator=" "),
    }
    text = "\n".join((*_pairs(top), *writer.lines))
    return TomlFile(File("(the default screen)", "(the default screen)", text, is_generated=True))


def _place_in_box(variable: Variable) -> tuple[bool, bool]:
    """A box that is short of room loses its last lines, so those should say the least."""
    return variable.seen_by == "nobody", bool(variable.zone)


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
        listed = f"{{{path}}}"
        if not (variable.secret and variable.zone):
            return listed
        # An unseen card has no text. Asking for nothing would not do, as a number never is.
        size, seen = f"count({path})", f"(every {_CARD} in {path} where '{{{_CARD}}}' != '')"
        on_view, unseen = int(variable.top_face_up), f"{{{size}}} hidden"
        if variable.top_face_up:
            unseen = f"{{{size}}}, with {{first({path})}} on top"
        is_shown = f"count({seen}) > {on_view}"
        is_listed = f"count({seen}) == {size} or ({is_shown} and {size} <= {_FEW})"
        ways = {
            is_listed: listed,
            f"not ({is_listed}) and {is_shown}": f"{{{size}}}, among them {{{seen}}}",
            f"not ({is_listed}) and not ({is_shown})": unseen,
        }
        return "".join(f"<{self.panel('text', when=it, lines=ways[it])}>" for it in ways)


def _pairs(keys: dict[str, Any]) -> Iterable[str]:
    return (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items())


def _literal(label: str) -> str:
    """`label` as a template that says only itself."""
    label = label.replace("_", " ").translate(str.maketrans("{}<>", "()()"))
    return label[:1].upper() + label[1:]
