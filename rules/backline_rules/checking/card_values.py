"""Words values, conditions and whatever a player picks as a printed card would."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from backline_rules.checking.card_players import CardPlayers, Pick, is_plural, sign_of, state_of
from backline_rules.checking.scope import FormulaName, Runnable
from backline_rules.checking.value_text import (
    agreeing,
    name_of,
    parameters_of,
    plural,
    with_article,
)
from backline_rules.diagnostics import listed
from backline_rules.ir.expressions import Const, Local, Variable
from backline_rules.ir.phrases import words_of
from backline_rules.ir.types import NUMBER, PLAYER, TRUTH, ListOf, Type
from backline_rules.syntax.nodes import Node, parts_of

_MOST_ALIASES = 4
_FORMULAS = ("query", "kind_query", "kind_ordering", "mapping", "conditional", "not")
_SUMS = {"+": "plus", "-": "minus"}
_READABLE_FUNCTIONS = ("min", "max", "next")


@dataclass
class Pool:
    """What a choice, a roll or a loop picks from."""

    type: Type | None
    origin: Node | None = None
    """The zone or the list, unless it is every one of a sort."""
    tests: list[tuple[str, Node]] = field(default_factory=list)
    """Each condition, with the name that it gives to the entry."""
    has_you: bool = True


class CardValues(CardPlayers):
    # Picking

    def contents(self, zone: Node) -> str:
        return self.noun(self.pool(zone).type)

    def pool(self, source: Node, depth: int = 0) -> Pool:
        parts = source.parts
        if source.kind == "query" and not parts[3]:
            return self.narrowed(self.pool(parts[1], depth), parts[0], parts[2])
        if source.kind in ("every", "kind_query") and not (*parts, None, None)[2]:
            kind = self.symbols.program.kinds.get(parts[0].source, PLAYER)
            return self.narrowed(Pool(kind), parts[0], (*parts, None)[1])
        if source.kind == "mapping" and parts[0].source == parts[1].parts[0].source:
            name, among = parts[1].parts
            return self.narrowed(self.pool(among, depth), name, parts[2])
        if source.kind == "arithmetic" and source.source.replace(" ", "") == "players-[you]":
            return Pool(PLAYER, has_you=False)
        meaning = self.meaning(parts[0]) if source.kind == "name" else None
        if source.kind == "name" and source.source in self.aliases and depth < _MOST_ALIASES:
            return self.pool(self.aliases[source.source], depth + 1)
        if isinstance(meaning, Local) and meaning.type == ListOf(PLAYER):
            return Pool(PLAYER)
        if isinstance(meaning, FormulaName):
            return self._pool_of_formula(source, meaning, depth)
        if (pick := self.pick_of(source)) and pick.is_several:
            return Pool(pick.type, source)
        variable, _ = self.place(source)
        if variable and isinstance(variable.type, ListOf):
            return Pool(variable.type.of, source)
        if source.kind == "call" and parts[0].source == "first" and len(parts_of(parts[1])) == 2:
            return Pool(self.pool(parts[1].parts[1], depth).type, source)
        return Pool(NUMBER if source.kind == "number_range" else None, source)

    def _pool_of_formula(self, source: Node, formula: FormulaName, depth: int) -> Pool:
        type_ = formula.resolve(source.parts[0]).body.type
        named = Pool(type_.of if isinstance(type_, ListOf) else None, source)
        if formula.phrase or formula.body is None or depth >= _MOST_ALIASES:
            return named
        pool = self.pool(formula.body, depth + 1)
        if pool.type == PLAYER:
            # Who is out or protected is a rule of the whole game, which no card repeats.
            pool.tests = [
                (name, it)
                for name, it in pool.tests
                if not (it.kind == "not" and self._flag(it.parts[0], name))
            ]
        return pool if pool.type else named

    def _flag(self, node: Node, of: str) -> Variable | None:
        variable, owner = self.place(node)
        is_it = variable and variable.type == TRUTH and owner and owner.source == of
        return variable if is_it else None

    def narrowed(self, pool: Pool, name: Node, where: Node | None) -> Pool:
        for test in _conjuncts(where):
            sides = {it.source for it in test.parts[::2]} if test.kind == "compare" else None
            if sides == {name.source, "you"} and sign_of(test) in ("is not", "!="):
                pool.has_you = False
            else:
                pool.tests.append((name.source, test))
        return pool

    def described(
        self, pool: Pool, name: Node, count: str, link: str = "from", *, several: bool = False
    ) -> Pick:
        """Such as "up to 2 cards from your hand". An empty `count` is "a" or "an"."""
        noun = self.noun(pool.type) if pool.type else words_of(name.source)
        noun = noun if pool.has_you else "rival"
        adjectives, qualifiers = [], []
        for entry, test in pool.tests:
            self._step_taken()
            if pool.type != PLAYER and (adjective := self._adjective(entry, test)):
                adjectives.append(adjective)
            else:
                qualifiers.append(self._qualifier(entry, test, pool.type))
        words = " ".join([*adjectives, plural(noun) if several else noun])
        words = f"{count} {words}" if count else with_article(words)
        origin = pool.origin
        if origin and origin.kind == "list":
            options = listed(map(self.value, origin.parts))
            words = f"{count} of {options}" if count else options
        elif origin and origin.kind == "call" and not (adjectives or count == "each"):
            words = f"{count or 'one'} of {self.value(origin)}"
        elif origin:
            is_some = self.pick_of(origin) or origin.kind == "call"
            link = "among" if is_some or _is_state(self.place(origin)[0]) else link
            words += f" {link} {self.value(origin)}"
        words += " " * bool(qualifiers) + " and ".join(qualifiers).replace(" and who ", " and ")
        if origin and origin.kind == "call" and origin.parts[0].source == "first":
            origin = origin.parts[1].parts[-1]
        place = self.same_place(origin) if origin else ""
        return Pick(noun, pool.type, words, place, several, bool(qualifiers))

    def remember(self, name: Node, pick: Pick) -> None:
        self._named.add(name.source)
        self.stand_ins.pop(name.source, None)
        self.picks.pop(name.source, None)
        self.picks[name.source] = pick

    def _adjective(self, entry: str, test: Node) -> str:
        """`card.type is action` makes an Action card, and `card.is_red` a red card."""
        truth = test.parts[0] if test.kind == "not" else test
        if truth.kind == "attribute" and truth.parts[0].source == entry:
            word = truth.parts[1].source.removeprefix("is_")
            return "" if "_" in word else "non-" * (test is not truth) + word
        if test.kind != "compare" or sign_of(test) not in ("is", "==", "is not", "!="):
            return ""
        left, _, right = test.parts
        item = self.meaning(right.parts[0]) if right.kind == "name" else None
        is_own = left.kind == "attribute" and left.parts[0].source == entry
        non = "non-" * (sign_of(test) in ("is not", "!="))
        return non + name_of(item) if is_own and isinstance(item, Const) else ""

    def _qualifier(self, entry: str, test: Node, type_: Type | None) -> str:
        relative = "who" if type_ == PLAYER else "that"
        if (said := self._predicate(test)) and said[0] and said[0].source == entry:
            return f"{relative} {said[1]} {said[2]}"
        if test.kind == "compare":
            left, _, right = test.parts
            if left.source == entry and sign_of(test) in ("is not", "!="):
                return f"other than {self.value(right)}"
            if left.kind == "attribute" and left.parts[0].source == entry:
                whole = self._comparison(left.parts[1], test.parts[1], right)
                tail = whole[whole.index(" is ") :]
                return f"whose {words_of(left.parts[1].source)}{tail}"
        is_negated = test.kind == "not"
        truth = test.parts[0] if is_negated else test
        if truth.kind == "attribute" and truth.parts[0].source == entry and not truth.parts[2]:
            verb, rest = state_of(words_of(truth.parts[1].source), holds=not is_negated)
            return f"{relative} {verb} {rest}"
        self.flaw(test)
        self._named.add(entry)
        return f"where {self.value(test)}"

    def _mention(self, node: Node, pick: Pick) -> str:
        if words := pick.introduction:
            pick.introduction = ""
            self.introduced.append((node, words))
            return words
        is_player = pick.type == PLAYER
        alike = [it for it in self.picks.values() if (it.type == PLAYER) == is_player]
        if len(alike) == 1:
            return f"that {pick.noun}" if is_player else "them" if pick.is_several else "it"
        if len(alike) > 2:
            self.flaw(node, "it picks too many things to tell apart")
        is_unique = sum(it.noun == pick.noun for it in alike) == 1
        noun = plural(pick.noun) if pick.is_several else pick.noun
        return (
            f"the {noun}"
            if is_unique
            else f"the {'first' if pick is alike[0] else 'second'} {noun}"
        )

    # Values and conditions

    def _value(self, node: Node) -> str:
        self._step_taken()
        parts = node.parts
        if node.kind == "you":
            return self.who(None)
        if node.kind in ("name", "NAME") and node.source in self.picks:
            return self._mention(node, self.picks[node.source])
        variable, owner = self.place(node)
        if variable and variable.owner == "player" and variable.type != TRUTH:
            things = f"{plural(self.contents(node))} " if _is_state(variable) else ""
            return self.owned(owner, things + variable.label)
        if variable and variable.owner == "table" and variable.type == NUMBER:
            return f"the {variable.label}"
        formula = self.meaning(parts[0]) if node.kind == "name" else None
        if isinstance(formula, FormulaName) and not formula.phrase:
            is_truth = formula.resolve(parts[0]).body.type == TRUTH
            if is_truth:
                self.flaw(node, f"the formula {node.source} has no words in quotes")
            return "the " * (not is_truth) + words_of(node.source)
        if said := self._predicate(node):
            subject = self.who(said[0])
            return f"{subject} {agreeing(said[1]) if subject == 'you' else said[1]} {said[2]}"
        if node.kind == "attribute" and not any(parts[2:]) and parts[0].kind != "this":
            if parts[0].kind == "name" and self._is_it(parts[0]):
                return f"that {self.picks[parts[0].source].noun}'s {words_of(parts[1].source)}"
            return self.owned(parts[0], words_of(parts[1].source))
        counter = self.place(parts[0])[0] if node.kind == "compare" else None
        if counter and counter.owner == "player" and is_plural(counter.label):
            return super()._value(node).replace(f"{counter.label} is ", f"{counter.label} are ", 1)
        if node.kind == "call" and (words := self._function(node)):
            return words
        if node.kind == "arithmetic" and (words := self._halved_or_doubled(*parts)):
            return words
        if node.kind == "arithmetic" and (sign := _SUMS.get(parts[1].source)) and not self.short:
            return f" {sign} ".join(self._term(side, node) for side in parts[::2])
        if node.kind in _FORMULAS or (node.kind == "arithmetic" and parts[1].source in ("/", "%")):
            self.flaw(node)
        return super()._value(node)

    def _halved_or_doubled(self, left: Node, sign: Node, right: Node) -> str:
        if sign.source == "*" and left.source == "2":
            left, right = right, left
        wording = {"/": "half {}, rounded down", "*": "twice {}"}.get(sign.source, "")
        is_plain = wording and right.source == "2" and left.kind != "arithmetic"
        return wording.format(self.value(left)).replace("half X", "half of X") if is_plain else ""

    def _is_it(self, name: Node) -> bool:
        """Whether `name` is the only item that was picked, and has been mentioned."""
        items = [it for it in self.picks.values() if it.type != PLAYER]
        return len(items) == 1 and self.pick_of(name) is items[-1] and not items[-1].introduction

    def occasion(
        self, owner: Runnable | FormulaName, name: Node, names: Node | None, test: Node | None
    ) -> str:
        """An event's own names for its values read better than a trigger's short ones."""
        pairs = [*zip((it.source for it in parts_of(names)), parameters_of(owner), strict=False)]
        self.stand_ins |= {alias: f"the {words_of(it)}" for alias, it in pairs}
        words = super().occasion(owner, name, names, test)
        for alias, parameter in pairs:
            vague = rf"\b{re.escape(with_article(words_of(alias)))}\b"
            words = re.sub(vague, with_article(words_of(parameter)), words)
        return words

    def _function(self, call: Node) -> str:
        name, given = call.parts[0].source, parts_of(call.parts[1])
        if isinstance(meaning := self.meaning(call.parts[0]), FormulaName):
            if given and not meaning.phrase:
                self.flaw(call, f"the formula {name} has no words in quotes")
            return ""
        if name == "count" and (pick := self.pick_of(given[0])) and not pick.introduction:
            return "that many"
        if name == "count" and (things := self.counted(call, "the number of", several=True)):
            return things
        zone, _ = self.place(given[-1]) if given else (None, None)
        if name == "first" and zone and zone.zone:
            noun, where = self.contents(given[-1]), self.value(given[-1])
            if len(given) == 2:
                noun = f"{self.value(given[0])} {noun if given[0].source == '1' else plural(noun)}"
            return f"the top {noun} of {where}" if zone.zone == "pile" else f"the {noun} in {where}"
        if name not in _READABLE_FUNCTIONS or any(it.kind == "call" for it in given):
            self.flaw(call)
        return ""

    def counted(self, node: Node, count: str, *, several: bool = False) -> str:
        """What `node` counts, if it is a count: "each Land card in your hand"."""
        if node.kind != "call" or self.meaning(node.parts[0]):
            return ""
        name, given = node.parts[0].source, parts_of(node.parts[1])
        if name == "copies" and given[0].kind in ("name", "this"):
            copy = "copies of " if several else ""
            return f"{count} {copy}{self.value(given[0])} in {self.value(given[1])}"
        if name != "count" or not (pool := self.pool(given[0])).type:
            return ""
        return self.described(pool, node.parts[0], count, "in", several=several).introduction


def _is_state(zone: Variable | None) -> bool:
    """Whether its label is no noun, as "in play" is not."""
    return bool(zone and zone.zone and zone.label.startswith(("in ", "on ")))


def _conjuncts(test: Node | None) -> Sequence[Node]:
    if test and test.kind == "and":
        return [it for part in test.parts for it in _conjuncts(part)]
    return [test] if test else []
