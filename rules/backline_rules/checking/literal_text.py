"""Words an effect statement by statement. Snapshots hold these words, so they never change."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile

from backline_rules import limits
from backline_rules.checking.scope import FormulaName
from backline_rules.checking.value_text import ValueWriter, shortened, with_article
from backline_rules.diagnostics import Excerpt, File, Problems, listed
from backline_rules.ir.expressions import Variable
from backline_rules.ir.instructions import Require, Routine
from backline_rules.ir.phrases import Blank, words_of
from backline_rules.syntax.nodes import Node, parts_of
from backline_rules.syntax.recovery import parse_readable

SILENT = ("say", "tell", "announce")
_SIGNS = {"gain": "+", "lose": "-", "pay": "pay "}
_PLAIN_AMOUNTS = ("number", "negative")
_CONDITION = re.compile(r"\b(if|unless)\b", re.IGNORECASE)
"""A procedure whose own words have one is taken to state its conditions."""
_MOST_NEEDS = 8
_LONGEST_NEED = 300


@lru_cache(maxsize=256)
def _conditions_in(line: str) -> list[Node]:
    """Of a `require`. Many cards may run the same procedure."""
    tree = parse_readable(Excerpt(line, File("", "", line)), "effect", Problems(), set())
    return [statement.parts[0] for statement in tree.parts]


class LiteralWriter(ValueWriter):
    def statements(self, nodes: Iterable[Node]) -> str:
        needs, sentences = list[Node](), list[str]()
        for node in nodes:
            if node.kind == "require" and not sentences:
                needs.append(node.parts[0])
            elif text := self._statement(node):
                sentences.append(text)
        has_clauses = any(":" in sentence or "," in sentence for sentence in sentences)
        are_signs = self.short and all(sentence.count(" ") < 2 for sentence in sentences)
        text = ("; " if has_clauses else " " if are_signs else ", ").join(sentences)
        if needs:
            text = f"only if {self.all_of(needs)}{': ' if text else ''}{text}"
        return shortened(text, limits.TEXT_LENGTH)

    def _statement(self, node: Node) -> str:
        parts = node.parts
        match node.kind:
            case kind if kind in SILENT:
                return ""
            case "credited":
                return self._statement(parts[0])
            case "gain" | "lose" | "pay":
                return self._adjustment(node.kind, *parts)
            case "run" if parts[0].source in self.symbols.procedures:
                return self._run(parts[0], self.arguments(parts[1]))
            case "run" if parts[0].source == "reveal":
                what, *to = self.arguments(parts[1])
                return f"show {what} to {to[0]}" if to else f"reveal {what}"
            case "run":
                return node.source
            case "as_each":
                return self._headed(f"each of {self.value(parts[0])}, at once", parts[1])
            case "end_game":
                verdict = f" in {parts[0].source}" if parts[0] else ""
                return f"end the game{verdict}{f' for {self.value(parts[1])}' if parts[1] else ''}"
            case "trigger":
                return self._trigger(*parts)
            case "modifier":
                return self._modifier(*parts)
            case "if":
                return self._if(parts[:-1], parts[-1])
            case "menu":
                options = [self._entry(entry) for entry in parts[1:-1]]
                if parts[-1]:
                    otherwise = self._block(parts[-1].parts[0]) or "do nothing"
                    options.append(f"if you cannot, {otherwise}")
                separator = "; or " if any("," in option for option in options) else " or "
                return f"choose one: {separator.join(options)}"
            case "choose":
                return self._choice(*parts[:5])
            case "roll":
                times, name, faces = parts
                die = self.value(faces)
                what = f"{self.value(times)} {words_of(name.source)}" if times else ""
                self.name(name)
                return f"roll {what or with_article(words_of(name.source))} ({die})"
            case "let":
                value = self.value(parts[2])
                return f"let {self.name(parts[0])} be {value}"
            case "require":
                return f"only if {self.value(parts[0])}"
            case "do":
                given = f" with {listed(self.arguments(parts[1]), 'and')}" * bool(
                    parts_of(parts[1])
                )
                return f"carry out {self.value(parts[0])}{given}{' if possible' * bool(parts[2])}"
            case "for_each":
                return self._headed(f"for each {self.each(parts[0], parts[1])}", parts[2])
            case "repeat":
                return self._headed(f"{self.value(parts[0])} times", parts[1])
            case "while" | "as" | "turn":
                return self._headed(self.reworded(node, parts[-1].start), parts[-1])
        return self.reworded(node, node.end)

    def _headed(self, head: str, block: Node) -> str:
        body = self._block(block)
        return body and f"{head}: {body}"

    def _block(self, block: Node | None, *, is_arm: bool = False) -> str:
        """Brackets show where a block of several statements ends, and whose "otherwise" follows."""
        nodes = [it for it in parts_of(block) if it.kind not in SILENT]
        body = self.statements(nodes)
        has_many = "; " in body and len(nodes) > 1
        is_open = is_arm and any(it.kind == "if" for it in nodes)
        return f"({body})" if body and (has_many or is_open) else body

    def _if(self, arms: list[Node], otherwise: Node | None) -> str:
        heads = [f"if {self.value(condition)}" for condition in arms[::2]]
        bodies = [self._block(block, is_arm=True) for block in arms[1::2]]
        last = self._block(otherwise)
        if not (any(bodies) or last):
            return ""
        texts = [f"{head}: {body or 'nothing'}" for head, body in zip(heads, bodies, strict=True)]
        return "; otherwise ".join([*texts, last] if last else texts)

    def _adjustment(self, verb: str, amount: Node, counter: Node) -> str:
        named, key = counter.parts if counter.kind == "index" else (counter, None)
        owner = self.value(named.parts[0]) if named.kind == "attribute" else "you"
        variable = self.meaning(named.parts[-1])
        if not (isinstance(variable, Variable) and variable.shown_as):
            if verb == "pay":
                return f"pay {self.value(amount)} from {self.value(counter)}"
            change = "raise" if verb == "gain" else "lower"
            return f"{change} {self.value(counter)} by {self.value(amount)}"
        number, place = self.value(amount), self.value(key) if key else ""
        if amount.kind in _PLAIN_AMOUNTS or self.short:
            number = number if amount.kind in _PLAIN_AMOUNTS else f"({number})"
            words = variable.shown_as.filled({"n": number, "key": place}, short=self.short)
        else:
            words = f"{variable.label}{f' at {place}' if key else ''} equal to {number}"
        if owner != "you":
            return f"{owner} {verb}s {words}"
        return _SIGNS[verb] + words if self.short else f"{verb} {words}"

    def _run(self, name: Node, given: list[str]) -> str:
        procedure = self.symbols.procedures[name.source]
        words = self.phrase(procedure, name, given)
        if not (self.short or _CONDITION.search(words)) and (
            needs := self._needs(procedure.routine, given)
        ):
            words += f" (only if {needs})"
        begins_with_name = procedure.phrase and isinstance(
            next(iter(procedure.phrase.long), ""), Blank
        )
        if begins_with_name or words[1:2].isupper():
            return words
        return words[:1].lower() + words[1:]

    def _needs(self, routine: Routine, given: list[str]) -> str:
        """The `require` lines that a procedure opens with."""
        code = self.symbols.program.code[routine.entry.at : routine.entry.at + _MOST_NEEDS]
        conditions = []
        for need in takewhile(lambda it: isinstance(it, Require), code):
            start, end = need.place.find()
            if end - start > _LONGEST_NEED:
                return "its conditions are met"
            conditions += _conditions_in(need.place.file.text[start:end])
        inside = ValueWriter(self.symbols, None, (), short=False)
        inside.stand_ins = {
            it.name: words for it, words in zip(routine.parameters, given, strict=True)
        }
        return inside.all_of(conditions)

    def _trigger(self, name: Node, names: Node | None, condition: Node | None, block: Node) -> str:
        event = self.symbols.events[name.source]
        return self._headed(f"when {self.occasion(event, name, names, condition)}", block)

    def _modifier(self, name: Node, names: Node | None, by: Node, condition: Node | None) -> str:
        formula = self.symbols.values[name.source]
        assert isinstance(formula, FormulaName)
        what = self.occasion(formula, name, names, condition)
        amount = self.value(by) if by.kind in _PLAIN_AMOUNTS else f"({self.value(by)})"
        return f"{'' if amount.startswith('-') else '+'}{amount} {what}"

    def _entry(self, entry: Node) -> str:
        bindings, condition, block = entry.parts[2:]
        picks = [with_article(self.each(binding)) for binding in parts_of(bindings)]
        pick = f"pick {' and '.join(picks)} and " if picks else ""
        provisos = [self.value(condition)] if condition else []
        if entry.kind == "last_resort":
            provisos.insert(0, "the choice before is not possible")
        proviso = f" (if {', and '.join(provisos)})" if provisos else ""
        return f"{pick}{self._block(block) or 'do nothing'}{proviso}"

    def _choice(
        self, may: Node | None, amount: Node | None, name: Node, source: Node, where: Node | None
    ) -> str:
        what = self.among(name, source, where)
        what = f"{self.value(amount)} {what}" if amount else with_article(what)
        return f"{'you may ' if may else ''}choose {what}"
