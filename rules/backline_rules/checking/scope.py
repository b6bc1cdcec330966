"""What each name means: throughout a game, and at one point in its rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, NoReturn

from backline_rules.content.file_names import SCENARIO_FOLDER
from backline_rules.content.toml_file import TomlFile
from backline_rules.diagnostics import (
    AlreadyReported,
    Excerpt,
    Mistake,
    Place,
    Problems,
    counted,
    suggest,
)
from backline_rules.ir.expressions import Const, Expr, Formula, Local, Variable
from backline_rules.ir.instructions import Routine
from backline_rules.ir.phrases import Phrase
from backline_rules.ir.program import Program
from backline_rules.ir.types import Kind, Type
from backline_rules.syntax.nodes import Node
from backline_rules.words import NAME, RESERVED_WORDS, reserved_message


class Rule(NamedTuple):
    """A trigger or a modifier, and the item that it is printed on, if any."""

    node: Node
    item: Const | None = None


@dataclass(eq=False)
class FormulaName:
    """A formula is checked when it is first used, as that is when its type is needed."""

    parameters: tuple[Local, ...]
    phrase: Phrase | None
    resolve: Callable[[Node], Formula]
    body: Node | None = None


@dataclass(eq=False)
class Runnable:
    """A procedure or an event."""

    routine: Routine
    phrase: Phrase | None


Meaning = Expr | Variable | FormulaName


class Observer:
    """Is told what the checker makes of each name. The language server overrides these.

    A `family` is a set of names that must differ, such as "value", "event" or "field of gig".
    """

    def began(
        self, symbols: Symbols, nodes: list[Node], items: list[TomlFile], screen: TomlFile | None
    ) -> None:
        """All files are parsed. `nodes` are the declarations in the rules and scenarios."""

    def named(self, family: str, name: str, place: Place, *, declares: bool = False) -> None:
        """`name` is somewhere in `place`, unless it only follows from what is written there."""

    def used(self, family: str, name: Node) -> None:
        pass

    def local(self, name: Node, local: Local, scope: Scope, *, declares: bool = False) -> None:
        pass

    def entered(self, node: Node, scope: Scope) -> None:
        """A statement or an expression is about to be checked."""

    def read(self, excerpt: Excerpt, *, is_template: bool = False) -> None:
        """A string is read as rules, or as text with {values} in it."""


@dataclass
class Symbols:
    program: Program
    problems: Problems
    values: dict[str, Meaning] = field(default_factory=dict)
    item_variables: dict[tuple[Kind, str], Variable] = field(default_factory=dict)
    procedures: dict[str, Runnable] = field(default_factory=dict)
    events: dict[str, Runnable] = field(default_factory=dict)
    broken: set[str] = field(default_factory=set)
    """Names whose declaration had a mistake. Their uses are not reported as well."""
    removed: dict[str, Place] = field(default_factory=dict)
    """The items that a mod takes out of the game, and where it does so."""
    observer: Observer = field(default_factory=Observer)
    _declared: dict[tuple[str, str], Place] = field(default_factory=dict)

    def claim(self, family: str, name: str, place: Place) -> None:
        """Notes that `name` is declared at `place`; no other of its family may have it."""
        check_name(name, place)
        if earlier := self._declared.get((family, name)):
            if name.startswith("_") and (earlier.file.layer == 0) != (place.file.layer == 0):
                self.problems.shared_names.add(name)
            if earlier.file.layer > place.file.layer:
                # A mod's item has the name, so each of the game's uses of it would seem wrong.
                self.problems.add(earlier, f'the name "{name}" is taken: it is declared at {place}')
                self.problems.raise_if_any()
            raise Mistake(place, f'the name "{name}" is taken: it is declared at {earlier}')
        self._declared[family, name] = place
        self.observer.named(family, name, place, declares=True)

    def define(self, name: str, meaning: Meaning, place: Place) -> None:
        if name in self.values and ("value", name) not in self._declared:
            raise Mistake(place, f'the name "{name}" is taken: every game has it')
        self.claim("value", name, place)
        self.values[name] = meaning

    def kind(self, name: Node) -> Kind:
        kinds = self.program.kinds
        if name.source not in kinds:
            self.unknown(name, "kind", kinds)
        self.observer.used("kind", name)
        return kinds[name.source]

    def refuse_if_gone(self, name: str, use: Place) -> None:
        """For a name that is unknown through no fault of its `use`."""
        if name in self.removed:
            message = f"{name} cannot be removed: it is used at {use}"
            if use.file.name.split("/")[1:2] == [SCENARIO_FOLDER]:
                message += "; that is only a scenario, so delete or edit its file"
            raise Mistake(self.removed[name], message)
        if name in self.broken:
            raise AlreadyReported

    def unknown(self, name: Node, what: str, known: Iterable[str], otherwise: str = "") -> NoReturn:
        """`otherwise` ends the message if nothing among `known` is a near miss."""
        self.refuse_if_gone(name.source, name.place)
        start = "nothing" if not what else f"no {what}"
        hint = suggest(name.source, known) or otherwise
        raise Mistake(name.place, f'{start} is called "{name.source}"{hint}')


def check_name(name: str, place: Place) -> None:
    if name in RESERVED_WORDS:
        raise Mistake(place, reserved_message(name))
    if not NAME.fullmatch(name):
        raise Mistake(
            place, f'"{name}" cannot be an id: use letters, digits and _, beginning with a letter'
        )


@dataclass
class Scope:
    symbols: Symbols
    names: dict[str, Local | None] = field(default_factory=dict)
    """None for a name whose value had a mistake."""
    this: Const | None = None
    unnamed: dict[str, str] = field(default_factory=dict)
    """For each value that this rule could have named, how the rule would then begin."""

    def inner(self) -> Scope:
        return replace(self, names=dict(self.names))

    def bind(self, name: Node, type_: Type) -> Local:
        check_name(name.source, name.place)
        self.names[name.source] = local = Local(type_, name.source)
        self.symbols.observer.local(name, local, self, declares=True)
        return local

    def alias(
        self, names: list[Node], parameters: tuple[Local, ...], verb: str, owner: str
    ) -> None:
        """Gives the first few of `owner`'s parameters the names that a rule knows them by."""
        if len(names) > len(parameters):
            raise Mistake(
                names[len(parameters)].place, f"{owner} has {counted(len(parameters), 'value')}"
            )
        for name, parameter in zip(names, parameters, strict=False):
            check_name(name.source, name.place)
            self.names[name.source] = parameter
            self.symbols.observer.local(name, parameter, self, declares=True)
        written = [name.source for name in names]
        for parameter in parameters[len(names) :]:
            written.append(parameter.name)
            self.unnamed[parameter.name] = f"{verb} {owner}({', '.join(written)})"

    def meaning(self, name: Node, what: str = "") -> Meaning:
        if name.source in self.names:
            if local := self.names[name.source]:
                self.symbols.observer.local(name, local, self)
                return local
            raise AlreadyReported
        if name.source not in self.symbols.values:
            if start := self.unnamed.get(name.source):
                raise Mistake(name.place, f'to use "{name.source}" here, name it: write "{start}"')
            if kind := self.symbols.program.kinds.get(name.source):
                own = [key for key, it in self.names.items() if it and it.type is kind][-1:]
                hint = "".join(f'; the one named here is "{it}"' for it in own)
                message = f'"{kind}" is a kind; for all of them, write "every {kind}"{hint}'
                raise Mistake(name.place, message)
            self.symbols.unknown(name, what, [*self.names, *self.symbols.values])
        self.symbols.observer.used("value", name)
        return self.symbols.values[name.source]
