"""Puts expressions into words, for the text of cards."""

import re
from collections.abc import Iterable, Sequence

from backline_rules.checking.pieces import AnyCopy
from backline_rules.checking.scope import FormulaName, Meaning, Runnable, Symbols
from backline_rules.diagnostics import listed
from backline_rules.ir.expressions import Const, Variable
from backline_rules.ir.phrases import Blank, words_of
from backline_rules.ir.types import NUMBER, TRUTH, Kind
from backline_rules.syntax.nodes import Node, parts_of
from backline_rules.text import plain

_LONGEST_VALUE = 300
"""A phrase may repeat its blanks, so phrases within phrases could otherwise grow without end."""
_COMMENT = re.compile(r"#[^\n]*")
_SIGNS = {
    "==": "is",
    "!=": "is not",
    "<": "is under",
    "<=": "is at most",
    ">": "is over",
    ">=": "is at least",
    "in": "is in",
    "not in": "is not in",
    "*": "×",
}
_FUNCTIONS = {
    ("count", 1): "the count of {}",
    ("copies", 2): "the copies of {} in {}",
    ("position", 2): "the position of {} in {}",
    ("sum", 1): "the total of {}",
    ("min", 1): "the lowest of {}",
    ("max", 1): "the highest of {}",
    ("min", 2): "the lower of {} and {}",
    ("max", 2): "the higher of {} and {}",
    ("first", 1): "the first of {}",
    ("first", 2): "the first {} of {}",
    ("next", 1): "the player after {}",
    ("next", 2): "the next after {} in {}",
    ("last", 1): "the last of {}",
    ("distinct", 1): "one of each in {}",
}


class ValueWriter:
    def __init__(
        self, symbols: Symbols, item: Const | None, given: Iterable[str], *, short: bool
    ) -> None:
        self.symbols = symbols
        self.short = short
        self._item = item
        self._named = set(given)
        self.stand_ins: dict[str, str] = {}
        """Words to use for some names, such as a procedure's parameters."""

    def name(self, name: Node) -> str:
        """Notes a name that the effect itself gives to something, and says how it reads."""
        self._named.add(name.source)
        return self.value(name)

    def meaning(self, name: Node) -> Meaning | None:
        is_own = name.source in self._named or name.source in self.stand_ins
        return None if is_own else self.symbols.values.get(name.source)

    def all_of(self, conditions: Sequence[Node], joiner: str = "and") -> str:
        """Brackets keep an "and" and an "or" apart."""
        loose = {"and", "or", "conditional"} - {joiner} if len(conditions) > 1 else set()
        words = (f"({self.value(it)})" if it.kind in loose else self.value(it) for it in conditions)
        return f" {joiner} ".join(words)

    def value(self, node: Node) -> str:
        return shortened(self._value(node), _LONGEST_VALUE)

    def _value(self, node: Node) -> str:
        parts = node.parts
        match node.kind:
            case "this" if self._item:
                return name_of(self._item)
            case "template":
                return node.source
            case "NAME":
                return self._named_value(node, None)
            case "name" | "your" | "call":
                return self._named_value(parts[0], (*parts, None)[1])
            case "attribute":
                owner, meaning = self.value(parts[0]), self.symbols.values.get(parts[1].source)
                label = meaning.label if isinstance(meaning, Variable) else parts[1].source
                given = self.arguments((*parts, None)[2])
                details = f" with {listed(given, 'and')}" if given else ""
                whose = "your" if owner == "you" else f"{owner}'s"
                return f"{whose} {words_of(label)}{details}"
            case "and" | "or":
                return self.all_of(parts, node.kind)
            case "not" if parts[0].kind in ("and", "or", "conditional", "compare"):
                return f"not ({self.value(parts[0])})"
            case "negative" if parts[0].kind in ("arithmetic", "conditional"):
                return f"-({self.value(parts[0])})"
            case "index":
                return self._values(parts, " at ")
            case "number_range":
                return self._values(parts, " to ")
            case "list":
                return self._values(parts, ", ")
            case "arithmetic":
                left, right = (self._term(side, node) for side in parts[::2])
                return f"{left} {_SIGNS.get(parts[1].source, parts[1].source)} {right}"
            case "compare":
                return self._comparison(*parts)
            case "every":
                return f"every {words_of(parts[0].source)}"
            case "query":
                return f"every {self.among(parts[0], parts[1], parts[2])}{self._order(parts[3])}"
            case "kind_query":
                self.name(parts[0])
                where = self.value(parts[1])
                return f"every {words_of(parts[0].source)} where {where}{self._order(parts[2])}"
            case "mapping":
                each = self.each(parts[1], parts[2])
                return f"{self.value(parts[0])}, for each {each}"
        return self.reworded(node, node.end)

    def _order(self, ordering: Node | None) -> str:
        return f", ordered by {self._values(ordering.parts, ' then ')}" if ordering else ""

    def _named_value(self, name: Node, arguments: Node | None) -> str:
        if name.source in self.stand_ins:
            return self.stand_ins[name.source]
        meaning, given = self.meaning(name), self.arguments(arguments)
        if isinstance(meaning, FormulaName):
            return self.phrase(meaning, name, given)
        if arguments and name.source in ("any", "all") and ", for each " in given[0]:
            return given[0].replace(
                ", for each ", " for some " if name.source == "any" else " for every "
            )
        if arguments:
            default = f"{words_of(name.source)} of {' and '.join(['{}'] * len(given))}"
            return _FUNCTIONS.get((name.source, len(given)), default).format(*given)
        if isinstance(meaning, Const):
            return name_of(meaning)
        if isinstance(meaning, Variable):
            if meaning.owner == "player":
                return f"your {meaning.label}"
            return meaning.label if meaning.type in (NUMBER, TRUTH) else f"the {meaning.label}"
        return words_of(name.source) if self.short else f"the {words_of(name.source)}"

    def arguments(self, arguments: Node | None) -> list[str]:
        return [
            f"({self.value(it)})" if it.kind in ("arithmetic", "conditional") else self.value(it)
            for it in parts_of(arguments)
        ]

    def _term(self, side: Node, whole: Node) -> str:
        is_sum = side.kind == "arithmetic" and side.parts[1].source in "+-"
        is_leading = side is whole.parts[0] and whole.parts[1].source in "+-"
        is_later_product = side.kind == "arithmetic" and side is whole.parts[2]
        needs_brackets = (
            side.kind == "conditional"
            or (is_sum and not is_leading)
            or (is_later_product and whole.parts[1].source not in "+-")
        )
        return f"({self.value(side)})" if needs_brackets else self.value(side)

    def _comparison(self, left: Node, sign: Node, right: Node) -> str:
        symbol = " ".join(part.source for part in sign.parts)
        if right.kind == "list" and symbol in ("in", "not in"):
            verb = "is" if symbol == "in" else "is not"
            return f"{self.value(left)} {verb} {self._values(right.parts, ' or ')}"
        counter = self.meaning(left.parts[0]) if left.kind in ("name", "your") else None
        is_yours = isinstance(counter, Variable) and counter.owner == "player"
        if isinstance(counter, Variable) and is_yours and counter.type == NUMBER:
            bound = _SIGNS.get(symbol, symbol).removeprefix("is").strip() or "exactly"
            if right.kind == "number" and counter.shown_as and not counter.keys:
                return f"you have {bound} {counter.shown_as.filled({'n': right.source})}"
        return f"{self.value(left)} {_SIGNS.get(symbol, symbol)} {self.value(right)}"

    def _values(self, nodes: Sequence[Node], separator: str) -> str:
        return separator.join(map(self.value, nodes))

    def each(self, binding: Node, where: Node | None = None) -> str:
        name, source = binding.parts
        return self.among(name, source, where)

    def among(self, name: Node, source: Node, where: Node | None) -> str:
        """Such as "fruit in your hand where …", to follow "a" or "each"."""
        words = words_of(name.source)
        origin = self.value(source)
        if source.kind == "list":
            words += f" ({listed(map(self.value, source.parts))})"
        elif source.kind == "number_range":
            words += f" ({origin})"
        elif origin not in (f"every {words}", f"the {words}s"):
            words += f" from {origin}"
        self.name(name)
        return f"{words} where {self.value(where)}" if where else words

    def phrase(self, owner: Runnable | FormulaName, name: Node, given: Sequence[str]) -> str:
        if owner.phrase is None:
            return words_of(name.source) + (f" with {listed(given, 'and')}" if given else "")
        values = {it: with_article(words_of(it)) for it in parameters_of(owner)}
        values |= zip(values, given, strict=False)
        return owner.phrase.filled(values, short=self.short)

    def occasion(
        self, owner: Runnable | FormulaName, name: Node, names: Node | None, test: Node | None
    ) -> str:
        """An event or a formula, narrowed by the condition of a trigger or a change."""
        aliases = [alias.source for alias in parts_of(names)]
        self._named.update(aliases)
        if not owner.phrase:
            return words_of(name.source) + (f", if {self.value(test)}" if test else "")
        given = [with_article(words_of(alias)) for alias in aliases]
        # "when you sell a fruit, if the fruit is Plum" reads better as "when you sell Plum".
        if test and test.kind == "compare" and test.parts[0].source in aliases:
            at, sign, right = aliases.index(test.parts[0].source), *test.parts[1:]
            is_mentioned = Blank(parameters_of(owner)[at]) in owner.phrase.long and not self.short
            if is_mentioned and sign.source in ("is", "=="):
                given[at], test = self.value(right), None
            elif is_mentioned and sign.source == "in" and right.kind == "list":
                given[at], test = self._values(right.parts, " or "), None
        return self.phrase(owner, name, given) + (f", if {self.value(test)}" if test else "")

    def reworded(self, node: Node, end: int) -> str:
        """The rule's own words, which read as English, with its values put into words."""
        text, at, pieces = node.excerpt.text, node.start, []
        for part in node.parts:
            if part and part.start < part.end <= end:
                is_word = part.kind not in ("NAME", "STRING") and part.kind.isupper()
                pieces.append(_COMMENT.sub("", text[at : part.start]))
                pieces.append(part.source if is_word else self.value(part))
                at = part.end
        return " ".join("".join([*pieces, _COMMENT.sub("", text[at:end])]).split())


def parameters_of(owner: Runnable | FormulaName) -> list[str]:
    parameters = owner.routine.parameters if isinstance(owner, Runnable) else owner.parameters
    return [parameter.name for parameter in parameters]


def name_of(item: Const) -> str:
    assert isinstance(item.type, Kind)
    if isinstance(item, AnyCopy):
        return item.name
    return plain(item.type.fields["name"].values[item.value])


def with_article(words: str) -> str:
    return f"{'an' if words[:1].lower() in 'aeiou' else 'a'} {words}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def plural(word: str) -> str:
    """Of a noun. It is also the form that a verb takes after "he" or "she"."""
    if word.endswith(("s", "x", "ch", "sh")) or word in ("do", "go", "hero"):
        return f"{word}es"
    return f"{word[:-1]}ies" if word[-1:] == "y" and word[-2:-1] not in "aeiou" else f"{word}s"


def agreeing(verb: str) -> str:
    """The form of "is", "has" or "draws" that follows "you"."""
    if verb.endswith(("sses", "shes", "ches", "oes")):
        return verb[:-2]
    return {"is": "are", "has": "have"}.get(verb) or verb.removesuffix("s")
