"""Checks statements and lays them out as instructions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from backline_rules.checking import changes, outcomes, secrets
from backline_rules.checking.declarations import read_type
from backline_rules.checking.functions import shown
from backline_rules.checking.scope import FormulaName, Runnable, Scope, Symbols
from backline_rules.checking.value_text import plural, with_article
from backline_rules.checking.values import (
    check,
    check_arguments,
    check_condition,
    check_list,
    check_template,
    words,
)
from backline_rules.content.manifest import checked_prose
from backline_rules.diagnostics import Mistake, Place
from backline_rules.ir.expressions import YOU, Const, Expr, Local, Operation, Query, Read
from backline_rules.ir.instructions import (
    NO_PICK,
    Assign,
    Branch,
    Call,
    Choose,
    EndAnswer,
    Gather,
    Instruction,
    Jump,
    Label,
    MarkTurn,
    Next,
    Require,
    Return,
    Reveal,
    Roll,
    Routine,
    Say,
)
from backline_rules.ir.phrases import words_of
from backline_rules.ir.types import (
    NOTHING,
    NUMBER,
    PLAYER,
    TRUTH,
    Effect,
    ListOf,
    Type,
    described,
    fits,
    is_choosable,
)
from backline_rules.syntax.nodes import Node, parts_of


@contextmanager
def writing(routine: Routine, symbols: Symbols) -> Iterator["Writer"]:
    """Makes what is written inside the block the body of `routine`."""
    writer = Writer(routine, symbols)
    writer.mark(routine.entry)
    with symbols.problems.collecting():
        yield writer
    writer.emit(Return(routine.place))
    routine.length = len(symbols.program.code) - routine.entry.at


class Writer:
    def __init__(self, routine: Routine, symbols: Symbols) -> None:
        self._routine = routine
        self._symbols = symbols
        self._on_leaving: list[Callable[[], None]] = []
        """What `stop` must undo first: the open `as` and `turn of` blocks."""

    def emit(self, instruction: Instruction) -> None:
        self._symbols.program.code.append(instruction)

    def mark(self, label: Label) -> None:
        label.at = len(self._symbols.program.code)

    def block(self, statements: Sequence[Node], scope: Scope) -> None:
        inner = scope.inner()
        for statement in statements:
            with self._symbols.problems.collecting():
                self._statement(statement, inner)

    def _statement(self, node: Node, scope: Scope) -> None:
        self._symbols.observer.entered(node, scope)
        if change := changes.CHECKS.get(node.kind):
            self.emit(change(node, scope, self._routine))
        else:
            getattr(self, f"_{node.kind}")(node, scope)

    def _credited(self, node: Node, scope: Scope) -> None:
        deed, label = node.parts
        self._statement(deed, scope)
        credit = checked_prose(label.quoted.text, label.place).strip()
        if not credit or "{" in credit:
            raise Mistake(label.place, 'say in plain words what this is for, as in for "the album"')
        self._symbols.program.code[-1].credit = credit

    @contextmanager
    def only_if(self, condition: Expr | None, place: Place) -> Iterator[None]:
        skip = Label()
        if condition:
            self.emit(Jump(place, skip, unless=condition))
        yield
        self.mark(skip)

    @contextmanager
    def loop(self, each: Local, values: Expr, place: Place) -> Iterator[None]:
        held, position = self._keep(values, place), self._keep(Const(NUMBER, 0), place)
        again, done = Label(), Label()
        self.mark(again)
        self.emit(Next(place, each, held, position, done))
        yield
        self.emit(Jump(place, again))
        self.mark(done)

    @contextmanager
    def times(self, count: Expr, place: Place) -> Iterator[None]:
        numbers = Operation(ListOf(NUMBER), "counting", (count,))
        with self.loop(self._own(Local(NUMBER, "")), numbers, place):
            yield

    def _own(self, local: Local) -> Local:
        self._routine.locals.append(local)
        return local

    def _keep(self, value: Expr, place: Place) -> Local:
        local = self._own(Local(value.type, ""))
        self.emit(Assign(place, local, value))
        return local

    @contextmanager
    def _naming(self, name: Node, scope: Scope) -> Iterator[None]:
        """If the statement that names something has a mistake, its later uses are let pass."""
        try:
            yield
        except Exception:
            scope.names[name.source] = None
            raise

    def _let(self, node: Node, scope: Scope) -> None:
        name, type_node, value_node = node.parts
        with self._naming(name, scope):
            wanted = read_type(type_node, self._symbols) if type_node else None
            value = check(value_node, scope, wanted)
            type_ = wanted or value.type
            if type_ in (NOTHING, ListOf(NOTHING)):
                example = "player" if type_ == NOTHING else "list of number"
                raise Mistake(
                    name.place, f'say what it will hold, as in "let {name.source}: {example} = …"'
                )
        self.emit(Assign(node.place, self._own(scope.bind(name, type_)), value))

    def _if(self, node: Node, scope: Scope) -> None:
        *arms, otherwise = node.parts
        done = Label()
        for condition, block in zip(arms[::2], arms[1::2], strict=True):
            with self.only_if(self._condition(condition, scope), condition.place):
                self.block(block.parts, scope)
                if otherwise or block is not arms[-1]:
                    self.emit(Jump(node.place, done))
        self.block(parts_of(otherwise), scope)
        self.mark(done)

    def _condition(self, node: Node | None, scope: Scope) -> Expr | None:
        """A mistake in a condition does not hide those in its block."""
        with self._symbols.problems.collecting():
            return check_condition(node, scope)
        return None

    def _for_each(self, node: Node, scope: Scope) -> None:
        binding, where, block = node.parts
        values, entry = check_list(binding.parts[1], scope)
        inner = scope.inner()
        each = self._own(inner.bind(binding.parts[0], entry))
        with (
            self.loop(each, values, binding.place),
            self.only_if(self._condition(where, inner), binding.place),
        ):
            self.block(block.parts, inner)

    def _repeat(self, node: Node, scope: Scope) -> None:
        count, block = node.parts
        with self.times(check(count, scope, NUMBER), count.place):
            self.block(block.parts, scope)

    def _while(self, node: Node, scope: Scope) -> None:
        condition, block = node.parts
        again = Label()
        self.mark(again)
        with self.only_if(self._condition(condition, scope), condition.place):
            self.block(block.parts, scope)
            self.emit(Jump(condition.place, again))

    def _as(self, node: Node, scope: Scope) -> None:
        player, block = node.parts
        is_turn, place = node.kind == "turn", player.place
        before = self._keep(YOU, place)
        if check(player, scope).type == ListOf(PLAYER):
            advice = f'for all at once, write "as each of {player.source}:"'
            raise Mistake(place, f"this is a list of player, not a player; {advice}")
        self.emit(Assign(place, YOU, check(player, scope, PLAYER), end := Label()))
        if is_turn:
            self.emit(MarkTurn(place, begins=True))

        def leave() -> None:
            if is_turn:
                self.emit(MarkTurn(place, begins=False))
            self.emit(Assign(place, YOU, before))

        self._on_leaving.append(leave)
        self.block(block.parts, scope)
        self.mark(end)
        self._on_leaving.pop()()

    _turn = _as

    def _as_each(self, node: Node, scope: Scope) -> None:
        listed, block = node.parts
        place, type_ = listed.place, ListOf(PLAYER)
        players = Operation(type_, "distinct", (check(listed, scope, type_),))
        held, before = self._keep(players, place), self._keep(YOU, place)
        self.emit(gather := Gather(place, held, Label(), Label()))

        def leave() -> None:
            raise Mistake(
                place,
                'a "stop" in this block would leave out the other players;'
                ' use "if", or put the lines in a procedure of their own',
            )

        with self.loop(each := self._own(Local(PLAYER, "")), held, place):
            self.emit(Assign(place, YOU, each))
            self.mark(gather.block)
            self._on_leaving.append(leave)
            self.block(block.parts, scope)
            self._on_leaving.pop()
            self.emit(Jump(place, end := Label()))
            self.mark(gather.idle)
            go_on = Branch(NO_PICK, (), None, words("Continue"), end)
            self.emit(Choose(place, words("You have nothing to choose this time"), [go_on]))
            self.mark(end)
            self.emit(EndAnswer(place))
        self.emit(Assign(place, YOU, before))

    def _stop(self, node: Node, scope: Scope) -> None:
        for leave in reversed(self._on_leaving):
            leave()
        self.emit(Return(node.place))

    def _end_game(self, node: Node, scope: Scope) -> None:
        self.emit(outcomes.check_ending(node, scope))

    def _reveal(self, reveal: Reveal) -> None:
        """A list of places is gone through, so that each is revealed as a place."""
        match reveal.what:
            case Query(each=each, select=Read() as place) as query:
                entries = replace(query, type=ListOf(each.type), select=None)
                with self.loop(self._own(each), entries, reveal.place):
                    self.emit(replace(reveal, what=place))
            case _:
                self.emit(reveal)

    def _require(self, node: Node, scope: Scope) -> None:
        condition, reason = node.parts
        self.emit(
            Require(
                node.place, check(condition, scope, TRUTH), check_template(reason.quoted, scope)
            )
        )

    def _say(self, node: Node, scope: Scope) -> None:
        text, name, arguments = node.parts
        say = Say(node.place, check_template(text.quoted, scope))
        if name:
            moments = self._symbols.program.moments
            if name.source not in moments:
                self._symbols.unknown(name, "moment", moments)
            self._symbols.observer.used("moment", name)
            wanted = [(parameter.name, parameter.type) for parameter in moments[name.source]]
            say.moment, say.values = name.source, check_arguments(name, arguments, wanted, scope)
        self.emit(say)

    def _tell(self, node: Node, scope: Scope) -> None:
        player, text = node.parts
        self.emit(Say(node.place, check_template(text.quoted, scope), check(player, scope, PLAYER)))

    def _run(self, node: Node, scope: Scope) -> None:
        name = node.parts[0]
        if name.source in self._symbols.events and name.source not in self._symbols.procedures:
            raise Mistake(name.place, f'{name.source} is an event; write "announce {node.source}"')
        # A game's own procedures come first, so that a new built-in one never breaks a game.
        if name.source == "reveal" and name.source not in self._symbols.procedures:
            self._reveal(secrets.check_reveal(node, scope))
        else:
            self._call(self._symbols.procedures, "procedure", node, scope)

    def _announce(self, node: Node, scope: Scope) -> None:
        self._call(self._symbols.events, "event", node, scope)

    def _call(self, known: dict[str, Runnable], what: str, node: Node, scope: Scope) -> None:
        name, arguments = node.parts
        if name.source not in known:
            self._symbols.unknown(name, what, known)
        self._symbols.observer.used(what, name)
        routine = known[name.source].routine
        wanted = [(parameter.name, parameter.type) for parameter in routine.parameters]
        self.emit(Call(node.place, routine, check_arguments(name, arguments, wanted, scope)))

    def _do(self, node: Node, scope: Scope) -> None:
        target, arguments, if_possible = node.parts
        # The grammar hands `a.b(c)` and `a(c)` their own brackets.
        if not arguments and target.kind in ("attribute", "call") and not _applies(target, scope):
            *parts, arguments = target.parts
            kind = "name" if target.kind == "call" else target.kind
            target = Node(kind, parts, target.excerpt, target.start, parts[-1].end)
        effect = check(target, scope)
        if not isinstance(effect.type, Effect):
            raise Mistake(target.place, f"this is {described(effect.type)}, not an effect")
        given = check_arguments(target, arguments, effect.type.parameters, scope)
        self.emit(Call(node.place, effect, given, bool(if_possible)))

    def _choosable(self, node: Node, scope: Scope) -> tuple[Expr, Type]:
        values, entry = check_list(node, scope)
        if not is_choosable(entry):
            raise Mistake(
                node.place, f"this must list items, numbers or players; it is a {values.type}"
            )
        return values, entry

    def _roll(self, node: Node, scope: Scope) -> None:
        times, name, source = node.parts
        with self._naming(name, scope):
            faces, face = self._choosable(source, scope)
            count = check(times, scope, NUMBER) if times else None
        result = self._own(scope.bind(name, ListOf(face) if times else face))
        self.emit(Roll(node.place, result, faces, count))

    def _choose(self, node: Node, scope: Scope) -> None:
        optional, amount, name, source, where, asking, showing = node.parts
        with self._naming(name, scope):
            values, entry = self._choosable(source, scope)
            amounts = self._amounts(amount, scope) if amount else None
            prompt = check_template(asking.quoted, scope) if asking else None
            if optional and not amounts and entry == NUMBER:
                raise Mistake(optional.place, 'a number is never "nothing"; offer 0 as a choice')
        chosen = self._own(scope.bind(name, ListOf(entry) if amounts else entry))
        label = check_template(showing.quoted, scope) if showing else shown(chosen)
        done, declined = Label(), Label()
        branches = [
            Branch(None, ((chosen, values),), check_condition(where, scope), label, done, amounts)
        ]
        if optional:
            branches.append(Branch(NO_PICK, (), None, words("None"), declined))
        asked = f"Choose {'' if amounts else 'the '}{words_of(name.source)}"
        if len(name.source) < 3 and name.source.isascii():
            # A name such as `c` would mean nothing to a player.
            noun = words_of(str(entry))
            asked = f"Choose {plural(noun) if amounts else with_article(noun)}"
        self.emit(Choose(node.place, prompt or words(asked), branches))
        if optional:
            self.mark(declined)
            self.emit(Assign(node.place, chosen, Const(chosen.type, () if amounts else None)))
        self.mark(done)

    def _amounts(self, node: Node, scope: Scope) -> Expr:
        amount = check(node, scope)
        if amount.type == NUMBER:
            return Operation(ListOf(NUMBER), "list", (amount,))
        if not fits(amount.type, ListOf(NUMBER)):
            raise Mistake(node.place, "say how many to choose: a number, or a range such as 1..3")
        return amount

    def _menu(self, node: Node, scope: Scope) -> None:
        asking, *entries, no_move = node.parts
        prompt = check_template(asking.quoted, scope) if asking else words("Choose one")
        menu = Choose(node.place, prompt, [])
        self.emit(menu)
        if entries[0].kind == "last_resort":
            message = '"else" stands in for the line above it, so it cannot come first'
            self._symbols.problems.add(entries[0].parts[0].place, message)
        done = Label()
        for entry in entries:
            with self._symbols.problems.collecting():
                self._entry(menu, entry, scope.inner())
                self.emit(Jump(entry.place, done))
        if no_move:
            branch = Branch(NO_PICK, (), None, words("Continue"), Label(), is_automatic=True)
            menu.branches.append(branch)
            self.mark(branch.target)
            self.block(no_move.parts[0].parts, scope)
        self.mark(done)

    def _entry(self, menu: Choose, node: Node, scope: Scope) -> None:
        name, label, binding_nodes, where, block = node.parts
        if name.source in (branch.name for branch in menu.branches):
            raise Mistake(name.place, f'this menu has a "{name.source}" already')
        self._symbols.observer.named("move", name.source, name.place, declares=True)
        bindings = []
        for binding in parts_of(binding_nodes):
            values, entry = self._choosable(binding.parts[1], scope)
            bindings.append((self._own(scope.bind(binding.parts[0], entry)), values))
        text = check_template(label.quoted, scope)
        branch = Branch(name.source, tuple(bindings), self._condition(where, scope), text, Label())
        branch.is_last_resort = node.kind == "last_resort"
        menu.branches.append(branch)
        self.mark(branch.target)
        self.block(block.parts, scope)


def _applies(node: Node, scope: Scope) -> bool:
    """Whether the brackets in `a(c)` or `a.b(c)` hold the values of a formula."""
    *owner, name, _ = node.parts
    meaning = scope.symbols.values.get(name.source)
    if not (isinstance(meaning, FormulaName) and meaning.parameters):
        return False
    return check(owner[0], scope).type == PLAYER if owner else name.source not in scope.names
