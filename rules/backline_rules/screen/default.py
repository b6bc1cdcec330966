"""The screen of a game that has no screen.toml: each variable that means something to players.

It is written as a screen.toml, so that it is checked and drawn like any other.
"""

import json
from collections.abc import Container, Iterable
from typing import Any

from backline_rules.content.toml_file import TomlFile
from backline_rules.diagnostics import File
from backline_rules.ir.expressions import Read, Variable
from backline_rules.ir.instructions import Adjust, Assign
from backline_rules.ir.phrases import words_of
from backline_rules.ir.program import Program
from backline_rules.ir.types import NUMBER, TRUTH, Kind, Per, Type
from backline_rules.ir.walk import entry_type, expressions_of, within
from backline_rules.screen.default_board import board_keys, is_drawn, seat_sign

# The loop variables start with an underscore, to keep clear of the game's own names.
_ITEM, _KEY, _CARD, _RIVAL = "_item", "_key", "_card", "_rival"
_TALLYING = ("join", "copies", "distinct")
_MOST_SORTS_TALLIED = 60
_MOST_IN_A_LINE = 8
_FEW = 8
"""A zone that is partly seen is listed, with a ? for each unseen card, up to this size."""


def default_screen(program: Program, own_names: Container[str]) -> TomlFile:
    """`own_names` are the game's, which come before the names that screens are given."""
    writer = _ScreenWriter(can_tally=not any(it in own_names for it in _TALLYING))
    by_owner: dict[Kind | str, list[Variable]] = {}
    helpers = _helper_variables(program)
    for variable in sorted(program.variables, key=_place_in_box):
        if not (is_drawn(variable, program) or variable in helpers):
            by_owner.setdefault(variable.owner, []).append(variable)
    of_players = by_owner.pop("player", [])
    of_table = by_owner.pop("table", [])

    shared = []
    if of_table:
        lines = writer.box(of_table, "")
        shared.append(writer.panel("text", title="Table", lines=lines, wrap=True))
    for kind, variables in by_owner.items():
        entry = "{_item}: " + ", ".join(writer.labelled(variables, f"{_ITEM}.", separator=" "))
        # Beside a board the box is narrow, so each has a line of its own.
        end, gap = ("", "") if program.boards else (";", " ")
        items = writer.panel("text", repeat=f"{_ITEM} in every {kind}", lines=entry + end)
        title = _literal(str(kind))
        shared.append(writer.panel("text", title=title, lines=f"<{items}>{gap}", wrap=True))
    is_to_move = "deciding == you" if "waiting_for" in own_names else "you in waiting_for"
    larger: dict[str, list[str]] = {}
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
            lines=writer.box(of_players, "you.") or "",
            wrap=True,
            across=min(program.most_seats, 2 if program.most_seats < 5 else 3),
        )
        rows = [*([", ".join(shared)] if shared else []), seats, "moves | log"]
        if of_table and len(shared) > 1:
            larger["160x45"] = [f"{shared[0]} 35% | {', '.join(shared[1:])}", *rows[1:]]
    known = (v for v in (*of_players, *of_table) if v.seen_by not in ("others", "nobody"))
    counters = [v for v in known if v.type == NUMBER]
    preview = writer.labelled([v for v in counters if not v.zone], "", separator=" ")
    if rivals := [v for v in of_players if v.whole_type == NUMBER and not v.secret]:
        facts = [f"{{{_RIVAL}}}: {it}" for it in writer.labelled(rivals, f"{_RIVAL}.", " ")]
        each = f"{_RIVAL} in seats where {_RIVAL} is not you"
        preview.append(f"<{writer.panel('text', repeat=each, lines=facts[:_MOST_IN_A_LINE])}>")
    top = {"narrow": rows, **larger, "preview": preview}
    text = "\n".join((*_pairs(top), *writer.lines))
    return TomlFile(File("(the default screen)", "(the default screen)", text, is_generated=True))


def _helper_variables(program: Program) -> set[Variable]:
    """Those that only keep the rules' own notes. A label in quotes overrules the guess."""
    reset, counted = set[Variable](), set[Variable]()
    read = [it.body for it in (*program.ranking, program.team, program.worth) if it]
    for instruction in program.code:
        places = expressions_of(instruction)
        if isinstance(instruction, Assign) and isinstance(instruction.target, Read):
            reset.add(instruction.target.variable)
            places = [instruction.value]
        elif isinstance(instruction, Adjust) and instruction.how != "pay":
            places = [instruction.amount]
            counted.update(it.variable for it in [instruction.counter] if isinstance(it, Read))
        read += places
    # What no rule looks at is a note left over, unless it is a number that is set to be shown.
    unread = reset - {it.variable for it in within(*read) if isinstance(it, Read)}
    notes = {
        it
        for it in unread
        if not (it.zone or it.secret or isinstance(it.owner, Kind))
        and (it.type != NUMBER or it in counted)
    }
    return {
        it
        for it in program.variables
        if not it.label or (it.label == words_of(it.name) and (it.name[0] == "_" or it in notes))
    }


def _place_in_box(variable: Variable) -> tuple[bool, bool, bool]:
    """A box that is short of room loses its last lines, so those should say the least."""
    return (
        variable.seen_by == "nobody",
        bool(variable.zone),
        bool(variable.zone and not variable.secret),
    )


class _ScreenWriter:
    def __init__(self, *, can_tally: bool) -> None:
        self.lines: list[str] = []
        self._can_tally = can_tally

    def panel(self, kind: str, **keys: Any) -> str:
        name = f"panel_{len(self.lines)}"
        self.lines += [f"[{kind}.{name}]", *_pairs(keys)]
        return name

    def box(self, variables: list[Variable], owner: str) -> list[str]:
        """A box may get only a line or two, so its first counters and truths share one."""
        single = [v for v in variables if not (v.secret or v.keys)]
        few = [v for v in single if v.type == NUMBER][:_MOST_IN_A_LINE]
        truths = [v for v in single if v.type == TRUTH][:_MOST_IN_A_LINE]
        first = ", ".join(self.labelled(few, owner))
        for it in truths:
            words = " " * 2 * bool(first) + f"✓ {_literal(it.label)}"
            first += f"<{self.panel('text', when=owner + it.name, lines=words)}>"
        lines = [first] * bool(first)
        for it in (v for v in variables if v not in (*few, *truths)):
            (line,) = self.labelled([it], owner)
            if it in single and not it.zone and it.type not in (NUMBER, TRUTH):
                line = (
                    f"<{self.panel('text', when=f'{owner}{it.name} is not nothing', lines=line)}>"
                )
            lines.append(line)
        return lines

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
        if not variable.zone:
            return listed
        none = f"{{'none' if {path} is empty else ''}}"
        if not variable.secret:
            return none + (_tally(path) if self._can_tally and _has_copies(variable) else listed)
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
        return none + "".join(f"<{self.panel('text', when=it, lines=ways[it])}>" for it in ways)


def _has_copies(zone: Variable) -> bool:
    """Whether it is a group of few enough sorts of item to count the copies of each."""
    kind = entry_type(zone.type)
    is_few = isinstance(kind, Kind) and not kind.is_piece and len(kind.ids) <= _MOST_SORTS_TALLIED
    return is_few and zone.zone == "group"


def _tally(path: str) -> str:
    copies = f"copies({_CARD}, {path})"
    entry = f"'{{{_CARD}}}' + ('' if {copies} == 1 else '×{{{copies}}}')"
    return f"{{join([{entry} for each {_CARD} in distinct({path})], ', ')}}"


def _pairs(keys: dict[str, Any]) -> Iterable[str]:
    return (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items())


def _literal(label: str) -> str:
    """`label` as a template that says only itself."""
    label = label.replace("_", " ").translate(str.maketrans("{}<>", "()()"))
    return label[:1].upper() + label[1:]
