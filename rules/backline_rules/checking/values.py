"""Checks expressions."""

from collections.abc import Callable, Sequence

from backline_rules import limits
from backline_rules.checking import functions, space
from backline_rules.checking.pieces import AnyCopy
from backline_rules.checking.scope import FormulaName, Meaning, Scope
from backline_rules.diagnostics import AlreadyReported, Excerpt, Mistake, counted, suggest
from backline_rules.ir.expressions import (
    YOU,
    Apply,
    Const,
    Expr,
    Formula,
    Operation,
    Outline,
    Pairs,
    Printed,
    Query,
    Read,
    Variable,
)
from backline_rules.ir.types import (
    NOTHING,
    NUMBER,
    PLAYER,
    TEXT,
    TRUTH,
    Kind,
    ListOf,
    Per,
    Type,
    common,
    described,
    fits,
    is_choosable,
)
from backline_rules.ir.walk import entry_type
from backline_rules.syntax.nodes import Node, parts_of
from backline_rules.syntax.parser import parse
from backline_rules.syntax.templates import split_template
from backline_rules.text import text_of


def check(node: Node, scope: Scope, wanted: Type | None = None) -> Expr:
    value = check_any_copy(node, scope)
    if isinstance(value, AnyCopy):
        raise value.refusal(node.place)
    if wanted is not None and not fits(value.type, wanted):
        raise Mistake(node.place, f"this is {described(value.type)}, not {described(wanted)}")
    return value


def check_any_copy(node: Node, scope: Scope) -> Expr:
    """For where the id that the copies of a piece share can stand."""
    scope.symbols.observer.entered(node, scope)
    return _CHECKS[node.kind](node, scope)


def check_list(node: Node, scope: Scope) -> tuple[Expr, Type]:
    """A list, and the type of its entries."""
    value = check(node, scope)
    if not isinstance(value.type, ListOf | Per):
        raise Mistake(node.place, f"this is {described(value.type)}, not a list")
    return value, value.type.of


def check_players(node: Node, scope: Scope) -> Expr:
    """One player or a list of them, as a list."""
    value = check(node, scope)
    if value.type == PLAYER:
        return Operation(ListOf(PLAYER), "list", (value,))
    if not fits(value.type, ListOf(PLAYER)):
        raise Mistake(
            node.place, f"this is {described(value.type)}, not a player or a list of them"
        )
    return value


def check_condition(node: Node | None, scope: Scope) -> Expr | None:
    return check(node, scope, TRUTH) if node else None


def check_arguments(
    name: Node, arguments: Node | None, wanted: Sequence[tuple[str, Type]], scope: Scope
) -> tuple[Expr, ...]:
    given = parts_of(arguments)
    if len(given) != len(wanted):
        names = f" ({', '.join(parameter for parameter, _ in wanted)})" if wanted else ""
        raise Mistake(
            (arguments or name).place,
            f"{name.source} takes {counted(len(wanted), 'value')}{names}, not {len(given)}",
        )
    return tuple(check(node, scope, type_) for node, (_, type_) in zip(given, wanted, strict=True))


def check_template(template: Excerpt, scope: Scope) -> Expr:
    scope.symbols.observer.read(template, is_template=True)
    parts: list[Expr] = []
    for piece in split_template(template):
        if isinstance(piece, str):
            parts.append(words(piece))
            continue
        node = parse(piece.value, "snippet").parts[0]
        if piece.singular_and_plural:
            is_one = Operation(TRUTH, "==", (check(node, scope, NUMBER), Const(NUMBER, 1)))
            parts.append(Operation(TEXT, "if", (is_one, *map(words, piece.singular_and_plural))))
        elif isinstance(value := check_any_copy(node, scope), AnyCopy) and not piece.form:
            parts.append(Operation(TEXT, "paint_as", (words(value.name), value)))
        else:
            parts.append(functions.shown(value, piece.form))
    return Operation(TEXT, "text", tuple(parts)) if parts[1:] else (*parts, words(""))[0]


def words(text: str) -> Const:
    return Const(TEXT, text_of(text))


def whole_number(node: Node) -> int:
    if len(node.source) > len(str(limits.NUMBER)) or int(node.source) > limits.NUMBER:
        raise Mistake(node.place, f"a number is at most {limits.NUMBER:,}")
    return int(node.source)


def _value_of(meaning: Meaning, name: Node, arguments: Node | None, scope: Scope) -> Expr:
    if isinstance(meaning, FormulaName):
        wanted = [(parameter.name, parameter.type) for parameter in meaning.parameters]
        given = check_arguments(name, arguments, wanted, scope)
        formula = meaning.resolve(name)
        return Apply(formula.body.type, formula, given)
    if arguments:
        raise Mistake(arguments.place, f"{name.source} is not a formula, so it takes no values")
    if isinstance(meaning, Variable):
        return Read(meaning.whole_type, meaning, YOU if meaning.owner == "player" else None)
    return meaning


def _name(node: Node, scope: Scope) -> Expr:
    (name,) = node.parts
    return _value_of(scope.meaning(name), name, None, scope)


def _call(node: Node, scope: Scope) -> Expr:
    name, arguments = node.parts
    # A game's own formulas come first, so that a new built-in function never breaks a game.
    meaning = scope.symbols.values.get(name.source)
    if isinstance(meaning, FormulaName):
        scope.symbols.observer.used("value", name)
        return _value_of(meaning, name, arguments, scope)
    if name.source == "pairs":
        return _pairs(arguments, scope)
    if name.source == "seen":
        return _seen(arguments, scope)
    program = scope.symbols.program
    kind = program.kinds.get(name.source)
    if kind and (board := program.boards.get(kind)) and board.shape != "map":
        scope.symbols.observer.used("kind", name)
        given = [check(argument, scope) for argument in arguments.parts]
        return space.located(board, given, program, node.place)
    if name.source in space.FUNCTIONS:
        named = [_value_or_formula(argument, scope) for argument in arguments.parts]
        return space.applied(name.source, named, program, node.place)
    if name.source not in functions.FUNCTIONS:
        if name.source in scope.symbols.procedures:
            raise Mistake(name.place, f"{name.source} is a procedure, so it gives no value")
        formulas = [key for key, it in scope.symbols.values.items() if isinstance(it, FormulaName)]
        built_in = [*functions.FUNCTIONS, "pairs", *(space.FUNCTIONS if program.boards else ())]
        scope.symbols.unknown(name, "formula", [*formulas, *built_in])
    if name.source == "copies" and len(arguments.parts) == 2:
        sort, values = check_any_copy(arguments.parts[0], scope), check(arguments.parts[1], scope)
        made = functions.applied(name.source, [sort, values], node.place)
        return functions.size_of(sort.among(values)) if isinstance(sort, AnyCopy) else made
    operands = [check(argument, scope) for argument in arguments.parts]
    return functions.applied(name.source, operands, node.place)


def _value_or_formula(node: Node, scope: Scope) -> Expr | Formula:
    meaning = scope.meaning(node.parts[0]) if node.kind == "name" else None
    if isinstance(meaning, FormulaName) and meaning.parameters:
        return meaning.resolve(node.parts[0])
    return check(node, scope)


def _seen(arguments: Node, scope: Scope) -> Expr:
    match [check(argument, scope) for argument in arguments.parts]:
        case [Read(type=type_) as place] if not isinstance(type_, Per):
            return Outline(TRUTH, "seen", place) if place.variable.secret else Const(TRUTH, True)
    raise Mistake(arguments.place, "seen takes one value or zone, as in seen(rival.role)")


def _pairs(arguments: Node, scope: Scope) -> Expr:
    if len(arguments.parts) == 3 and arguments.parts[2].kind == "name":
        (left, left_entry), (right, right_entry) = (
            check_list(argument, scope) for argument in arguments.parts[:2]
        )
        (name,) = arguments.parts[2].parts
        meaning = scope.meaning(name, "formula")
        if isinstance(meaning, FormulaName):
            test = meaning.resolve(name)
            takes = [parameter.type for parameter in test.parameters]
            if takes == [left_entry, right_entry] and test.body.type == TRUTH:
                return Pairs(NUMBER, left, right, test)
    raise Mistake(
        arguments.place,
        "pairs takes two lists and the name of a formula"
        " that says whether an entry of the first goes with an entry of the second",
    )


def _is_a_players(meaning: Meaning) -> bool:
    return (
        meaning.owner == "player"
        if isinstance(meaning, Variable)
        else isinstance(meaning, FormulaName)
    )


def _of_player(player: Expr, name: Node, arguments: Node | None, scope: Scope) -> Expr:
    values = scope.symbols.values
    meaning = values.get(name.source)
    if meaning is None or not _is_a_players(meaning):
        if name.source in scope.symbols.broken:
            raise AlreadyReported
        theirs = [key for key, it in values.items() if _is_a_players(it)]
        raise Mistake(name.place, f'a player has no "{name.source}"{suggest(name.source, theirs)}')
    scope.symbols.observer.used("value", name)
    value = _value_of(meaning, name, arguments, scope)
    if isinstance(value, Read):
        return Read(value.type, value.variable, player)
    assert isinstance(value, Apply)
    return Apply(value.type, value.formula, value.arguments, None if player is YOU else player)


def _attribute(node: Node, scope: Scope) -> Expr:
    owner_node, name = node.parts[:2]
    arguments = node.parts[2] if len(node.parts) > 2 else None
    owner = check_any_copy(owner_node, scope)
    kind = owner.type
    if kind == PLAYER:
        return _of_player(owner, name, arguments, scope)
    if not isinstance(kind, Kind):
        raise Mistake(name.place, f'{described(kind)} has no "{name.source}"')
    if arguments:
        raise Mistake(arguments.place, f'to carry out an effect, write "do {node.source}"')
    scope.symbols.observer.used(f"field of {kind}", name)
    if field := kind.fields.get(name.source):
        return Printed(field.type, field.values, owner)
    variables = scope.symbols.item_variables
    if variable := variables.get((kind, name.source)):
        if isinstance(owner, AnyCopy):
            raise owner.refusal(owner_node.place)
        return Read(variable.whole_type, variable, owner)
    if name.source in scope.symbols.broken:
        raise AlreadyReported
    known = [*kind.fields, *(key for of, key in variables if of is kind)]
    raise Mistake(
        name.place, f'{described(kind)} has no "{name.source}"{suggest(name.source, known)}'
    )


def _index(node: Node, scope: Scope) -> Expr:
    values, entry = check_list(node.parts[0], scope)
    if not isinstance(values.type, Per):
        return Operation(entry, "entry", (values, check(node.parts[1], scope, NUMBER)))
    keys = values.type.keys
    key = check(node.parts[1], scope, keys if isinstance(keys, Kind) else NUMBER)
    if isinstance(values, Read):
        if values.variable.key_pair:
            key = functions.key_of_pair(values.type, key, values.key)
        return Read(entry, values.variable, values.owner, key)
    if isinstance(keys, range):
        position = Operation(NUMBER, "-", (key, Const(NUMBER, keys.start - 1)))
        return Operation(entry, "entry", (values, position))
    return Operation(entry, "for_key", (values, key))


def _query(
    name: Node, source: tuple[Expr, Type], where: Node | None, ordering: Node | None, scope: Scope
) -> Query:
    """Binds `name` in `scope`."""
    values, entry = source
    each = scope.bind(name, entry)
    order = tuple(check(key, scope) for key in parts_of(ordering))
    for node, key in zip(parts_of(ordering), order, strict=True):
        if not (is_choosable(key.type) or key.type == TRUTH):
            raise Mistake(node.place, f"things cannot be ordered by {described(key.type)}")
    return Query(ListOf(entry), each, values, check_condition(where, scope), order)


def _list_query(node: Node, scope: Scope) -> Expr:
    name, source, where, ordering = node.parts
    return _query(name, check_list(source, scope), where, ordering, scope.inner())


def _kind_query(node: Node, scope: Scope) -> Expr:
    name, *clauses = node.parts
    where, ordering = (None, *clauses)[-2:]
    every = _every(node, scope)
    return _query(name, (every, entry_type(every.type)), where, ordering, scope.inner())


def _every(node: Node, scope: Scope) -> Expr:
    name, program = node.parts[0], scope.symbols.program
    sort = None if name.source in program.kinds else scope.symbols.values.get(name.source)
    if sort:
        scope.symbols.observer.used("value", name)
    if isinstance(sort, AnyCopy):
        return sort.copies
    if isinstance(sort, Const) and isinstance(sort.type, Kind) and sort.type.is_piece:
        return Const(ListOf(sort.type), (sort.value,))
    if isinstance(sort, Const) and isinstance(sort.type, Kind):
        message = f'{name.source} is one item; for copies of its own, write "piece {sort.type}"'
        raise Mistake(name.place, f'{message} in place of "kind {sort.type}"')
    return space.every(scope.symbols.kind(name), program)


def _mapping(node: Node, scope: Scope) -> Expr:
    select, binding, where = node.parts
    name, source = binding.parts
    inner = scope.inner()
    query = _query(name, check_list(source, scope), where, None, inner)
    query.select = check(select, inner)
    query.type = ListOf(query.select.type)
    return query


def _shared_type(nodes: Sequence[Node], values: Sequence[Expr]) -> Type:
    shared = values[0].type if values else NOTHING
    for node, value in zip(nodes, values, strict=True):
        widened = common(shared, value.type)
        if widened is None:
            raise Mistake(
                node.place, f"this is {described(value.type)}, but {described(shared)} came before"
            )
        shared = widened
    return shared


def _list(node: Node, scope: Scope) -> Expr:
    entries = tuple(check(part, scope) for part in node.parts)
    return functions.list_of(ListOf(_shared_type(node.parts, entries)), entries)


def _with_all_copies(node: Node, scope: Scope) -> Expr:
    """After `in`, `[goblin, orc]` holds every copy of each."""
    if node.kind != "list":
        return check(node, scope)
    written = [check_any_copy(part, scope) for part in node.parts]
    entries: list[Expr] = []
    for it in written:
        entries += (
            [Const(it.type, at) for at in it.copies.value] if isinstance(it, AnyCopy) else [it]
        )
    return functions.list_of(ListOf(_shared_type(node.parts, written)), tuple(entries))


def _conditional(node: Node, scope: Scope) -> Expr:
    then, condition, otherwise = node.parts
    results = check(then, scope), check(otherwise, scope)
    type_ = _shared_type((then, otherwise), results)
    return Operation(type_, "if", (check(condition, scope, TRUTH), *results))


def _compare(node: Node, scope: Scope) -> Expr:
    symbols = [token.source for token in node.parts[1].parts]
    left, is_equality = check_any_copy(node.parts[0], scope), symbols[0] in ("==", "!=", "is")
    right = (check_any_copy if is_equality else _with_all_copies)(node.parts[2], scope)
    result = functions.compared("==" if is_equality else symbols[-1], left, right, node.place)
    return functions.negated(result) if "not" in symbols or "!=" in symbols else result


def _is_empty(node: Node, scope: Scope) -> Expr:
    value = check(node.parts[0], scope)
    if not (isinstance(value.type, ListOf) or value.type == TEXT):
        raise Mistake(
            node.place, f'only a list is ever empty; for {described(value.type)}, use "is nothing"'
        )
    symbol = "==" if node.kind == "is_empty" else ">"
    return Operation(TRUTH, symbol, (functions.size_of(value), Const(NUMBER, 0)))


def _arithmetic(node: Node, scope: Scope) -> Expr:
    left, symbol, right = node.parts
    return functions.applied(symbol.source, [check(left, scope), check(right, scope)], node.place)


def _negative(node: Node, scope: Scope) -> Expr:
    value = check(node.parts[0], scope, NUMBER)
    if isinstance(value, Const):
        return Const(NUMBER, -value.value)
    return Operation(NUMBER, "-", (Const(NUMBER, 0), value))


def _this(node: Node, scope: Scope) -> Expr:
    if scope.this is None:
        raise Mistake(node.place, '"this" means an item, so it belongs in one of its effects')
    return scope.this


def _uniform(name: str, operand: Type, result: Type) -> Callable[[Node, Scope], Expr]:
    return lambda node, scope: Operation(
        result, name, tuple(check(part, scope, operand) for part in node.parts)
    )


_CHECKS: dict[str, Callable[[Node, Scope], Expr]] = {
    "name": _name,
    "call": _call,
    "your": lambda node, scope: _of_player(YOU, node.parts[0], (*node.parts, None)[1], scope),
    "attribute": _attribute,
    "index": _index,
    "query": _list_query,
    "kind_query": _kind_query,
    "kind_ordering": _kind_query,
    "mapping": _mapping,
    "every": _every,
    "list": _list,
    "conditional": _conditional,
    "compare": _compare,
    "is_empty": _is_empty,
    "is_not_empty": _is_empty,
    "arithmetic": _arithmetic,
    "negative": _negative,
    "and": _uniform("and", TRUTH, TRUTH),
    "or": _uniform("or", TRUTH, TRUTH),
    "not": _uniform("not", TRUTH, TRUTH),
    "number_range": _uniform("range", NUMBER, ListOf(NUMBER)),
    "number": lambda node, scope: Const(NUMBER, whole_number(node)),
    "template": lambda node, scope: check_template(node.quoted, scope),
    "true": lambda node, scope: Const(TRUTH, True),
    "false": lambda node, scope: Const(TRUTH, False),
    "nothing": lambda node, scope: Const(NOTHING, None),
    "you": lambda node, scope: YOU,
    "this": _this,
}
