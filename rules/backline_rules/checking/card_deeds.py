"""Words one change to the position as a card would: who does what."""

import re
from collections.abc import Iterable

from backline_rules.checking.card_players import state_of
from backline_rules.checking.card_values import CardValues
from backline_rules.checking.scope import Symbols
from backline_rules.checking.value_text import agreeing, plural, with_article
from backline_rules.ir.expressions import Const
from backline_rules.ir.phrases import Blank
from backline_rules.ir.types import NUMBER, PLAYER, TRUTH
from backline_rules.syntax.nodes import Node, parts_of

_ZONE_VERBS = ("discard", "trash", "scrap", "exile", "banish")
"""A zone named after one of these lends its name to the deed."""


class CardDeeds(CardValues):
    def __init__(
        self, symbols: Symbols, item: Const | None, given: Iterable[str], *, short: bool
    ) -> None:
        super().__init__(symbols, item, given, short=short)
        self._deeds = 0
        """How many changes have been worded so far."""
        self._lets: dict[str, tuple[int, list[tuple[Node, str]]]] = {}
        """For each `let`, the changes before it, and the flaw in its value's words."""
        self._has_x = False
        self._x_means = ""
        """What the X of the clause in hand stands for."""

    def _does(self, player: Node | None, verb: str, rest: str) -> str:
        return self._done_by(self._subject(player), verb, rest)

    def _subject(self, player: Node | None) -> str:
        pick = self.pick_of(player)
        is_chosen = pick and pick.type == PLAYER and pick.introduction.startswith("a ")
        return self.who(player) + " of your choice" * bool(is_chosen)

    def _done_by(self, subject: str, verb: str, rest: str) -> str:
        return (
            f"{verb} {rest}" if subject == "you" else f"{subject} {plural(verb)} {rest}"
        ).strip()

    def _number(self, node: Node) -> str:
        """Words that can stand before a noun."""
        words = self.value(node)
        if re.fullmatch(r"(up to )?-?\d+( to \d+)?|that many|X", words):
            return words
        self._x_means = words
        return self._x(node)

    def _x(self, node: Node) -> str:
        if self._has_x or node.kind == "number_range":
            self.flaw(node, "it has more amounts to work out than a card can explain")
        self._has_x = True
        return "X"

    def _pair(self, node: Node, after: Node) -> str:
        """Two statements that a card says in one."""
        if {node.kind, after.kind} == {"gain", "lose"}:
            gain, loss = (node, after) if node.kind == "gain" else (after, node)
            (won, taker), (lost, giver) = self.place(gain.parts[1]), self.place(loss.parts[1])
            is_same = won and won is lost and gain.parts[0].source == loss.parts[0].source
            is_plain = gain.parts[0].kind == "number" or self._is_capped(gain.parts[0])
            if won and is_same and is_plain and bool(taker) != bool(giver):
                subject, what = self._subject(None), self.amount(won, self.value(gain.parts[0]))
                self._deeds += 1
                verb, link = ("take", "from") if giver else ("give", "to")
                return self._done_by(subject, verb, f"{what} {link} {self.who(giver or taker)}")
        if node.kind == "move" and after.kind == "shuffle" and self.place(node.parts[0])[0]:
            what, origin, _, target = node.parts
            if not origin and self.same_place(target) == self.same_place(after.parts[0]):
                subject = self._subject(None)
                return self._done_by(
                    subject, "shuffle", f"{self.value(what)} into {self.value(target)}"
                )
        return ""

    def _is_capped(self, amount: Node) -> bool:
        return self.stand_ins.get(amount.source, "").startswith("up to ")

    def _is_silent(self, node: Node) -> bool:
        """Whether it only keeps the rules' own notes, in a name that begins with _."""
        at = {"set": 0, "clear": 0, "gain": 1, "lose": 1}.get(node.kind)
        variable = None if at is None else self.place(node.parts[at])[0]
        return bool(variable and variable.name.startswith("_"))

    def _is_look(self, deed: Node) -> bool:
        is_reveal = deed.kind == "run" and deed.parts[0].source == "reveal"
        return is_reveal and "reveal" not in self.symbols.procedures

    def _let(self, name: Node, value: Node) -> str:
        """Says nothing: the value is worded where the name is used."""
        known = len(self.flaws)
        given = parts_of(value.parts[1]) if value.kind == "call" else []
        bounds = [it for it in given if it.kind == "number"]
        has_counter = any(self.place(it)[0] for it in given)
        if bounds and has_counter and value.parts[0].source == "min":
            words = f"up to {bounds[0].source}"
        else:
            words = self.value(value)
            words = f"({words})" if value.kind in ("arithmetic", "conditional") else words
        self._lets[name.source] = self._deeds, self.flaws[known:][:1]
        del self.flaws[known:]
        self.stand_ins[name.source], self.aliases[name.source] = words, value
        return ""

    def _named_value(self, name: Node, arguments: Node | None) -> str:
        if name.source in self._lets and name.source in self.stand_ins:
            deeds, flaws = self._lets[name.source]
            self.flaws += flaws
            if deeds != self._deeds and self.aliases[name.source].kind not in ("number", "you"):
                self.flaw(name, f'"{name.source}" holds a value from before a change')
        return super()._named_value(name, arguments)

    def _adjusted(self, node: Node) -> str:
        amount, counter = node.parts
        named, key = counter.parts if counter.kind == "index" else (counter, None)
        variable, owner = self.place(named)
        if not variable and named.kind == "attribute" and node.kind != "pay" and not self.short:
            verb, subject = "raise" if node.kind == "gain" else "lower", self._subject(None)
            return self._done_by(subject, verb, f"{self.value(counter)} by {self.value(amount)}")
        if not (variable and variable.shown_as) or (self.short and not (owner or self.actor)):
            return self._adjustment(node.kind, amount, counter)
        is_unworded = variable.shown_as.long == (Blank("n"), f" {variable.label}")
        if variable.owner == "table" and is_unworded:
            verb, link = ("add", "to") if node.kind == "gain" else ("remove", "from")
            subject, number = self._subject(None), self._number(amount)
            return self._done_by(subject, verb, f"{number} {link} the {variable.label}")
        subject, place = self._subject(owner), self.value(key) if key else ""
        if place == "it" and (pick := self.pick_of(key)):
            place = f"that {pick.noun}"
        each, counted = "1", amount
        if amount.kind == "arithmetic" and amount.parts[1].source == "*":
            factor, counted = sorted(amount.parts[::2], key=lambda it: it.kind != "number")
            each = factor.source if factor.kind == "number" else ""
        is_x = self.stand_ins.get(amount.source) == "X"
        if amount.kind in ("number", "negative") or self._is_capped(amount) or is_x:
            words = self.amount(variable, self.value(amount), place)
            if words == f"1 {variable.label}" and re.search(r"\ws ", variable.label):
                self.flaw(counter, f'{variable.name} has no "shown as"')
        elif (
            each
            and not self.pick_of(_argument(counted))
            and (things := self.counted(counted, "each"))
        ):
            words = f"{self.amount(variable, each, place)} for {things}"
        elif each and (pick := self.pick_of(_argument(counted))) and pick.is_several:
            words = (
                f"{self.amount(variable, each, place)} for each of {self.value(_argument(counted))}"
            )
        else:
            words = f"{variable.label}{place and ' at '}{place} equal to {self.value(amount)}"
        return self._done_by(subject, node.kind, words)

    def _taken(self, what: Node, origin: Node | None) -> str:
        """The thing, and where it comes from unless that has been said."""
        pick = self.pick_of(what)
        is_said = not origin or (pick and pick.origin == self.same_place(origin))
        if origin and self.same_place(what) == self.same_place(origin):
            return f"all the {plural(self.contents(origin))} in {self.value(origin)}"
        words = self.value(what)
        if origin and what.kind == "call" and words.endswith(f" of {self.value(origin)}"):
            return words
        return words if is_said or not origin else f"{words} from {self.value(origin)}"

    def _moved(
        self, what: Node, origin: Node | None, side: Node, target: Node, *, is_new: bool = False
    ) -> str:
        (source, giver), (zone, taker) = self.place(origin or what), self.place(target)
        is_held = bool(source and source.owner == "player" and not is_new)
        verb = next((it for it in _ZONE_VERBS if zone and zone.label.lower().startswith(it)), "")
        if verb and (is_held or verb != "discard") and not is_new:
            subject = self._subject(None if self.pick_of(what) else giver)
            words = self._taken(what, origin)
            if verb == "discard":
                words = re.sub(r" from (your|their) hand$" if not giver else "$^", "", words)
            return self._done_by(subject, verb, words)
        subject, words = self._subject(None), self._taken(what, origin)
        if zone and zone is source and is_held and bool(giver) != bool(taker):
            if giver:
                return self._done_by(subject, "take", words)
            return self._done_by(subject, "give", f"{words} to {self.who(taker)}")
        link = "on top of" if side.source == "onto" else "into"
        if (
            zone
            and zone.zone == "pile"
            and zone.secret
            and side.source == "to"
            and zone.name != "hand"
        ):
            link = "at the bottom of"
        return self._done_by(subject, "put", f"{words} {link} {self.value(target)}")

    def _dealt(self, amount: Node, origin: Node, side: Node, target: Node) -> str:
        (pile, giver), (zone, taker) = self.place(origin), self.place(target)
        is_drawn = bool(zone and zone.owner == "player" and zone.name == "hand")
        subject, number = self._subject(taker if is_drawn else None), self._number(amount)
        noun = self.contents(origin)
        things = with_article(noun) if number == "1" else f"{number} {plural(noun)}"
        if is_drawn:
            is_usual = pile and pile.name == "deck" and _source(giver) in ("", _source(taker))
            return self._done_by(
                subject,
                "take" if pile is zone else "draw",
                things if is_usual else f"{things} from {self.value(origin)}",
            )
        top = f"the top {noun if number == '1' else things} of {self.value(origin)}"
        link = "on top of" if side.source == "onto" else "into"
        return self._done_by(subject, "put", f"{top} {link} {self.value(target)}")

    def _assigned(self, node: Node) -> str:
        variable, owner = self.place(node.parts[0])
        value = node.parts[1] if node.kind == "set" else None
        if variable and variable.owner == "player" and variable.type == TRUTH:
            if value is None or value.kind in ("true", "false"):
                verb, state = state_of(variable.label, holds=True)
                when = "now" if value and value.kind == "true" else "no longer"
                subject = self._subject(owner)
                verb = agreeing(verb) if subject == "you" else verb
                if not state.endswith(("ed", "en", "ing")) and variable.label == state:
                    self.flaw(node, f"{variable.name} means nothing to a player")
                words = f"{when} {verb}" if verb.startswith("ha") else f"{verb} {when}"
                return f"{subject} {words} {state}"
        elif variable and variable.owner == "player" and variable.type == NUMBER:
            if value is None and variable.initial == 0:
                subject = self._subject(owner)
                whose = "your" if subject == "you" else "their"
                return self._done_by(subject, "lose", f"all {whose} {variable.label}")
            counter = node.parts[0].source
            if value and value.source.replace(" ", "") in (f"{counter}*2", f"2*{counter}"):
                return self._does(None, "double", self.value(node.parts[0]))
            return super()._statement(node)
        if not (variable and value and variable.label != variable.name.replace("_", " ")):
            self.flaw(node)
        return super()._statement(node)

    def _ran(self, node: Node) -> str:
        name, given = node.parts[0], parts_of(node.parts[1])
        if self._is_look(node):
            subject, what = self._subject(None), self.value(given[0])
            if len(given) == 1:
                return self._done_by(subject, "reveal", what)
            if given[1].kind == "you":
                return self._done_by(subject, "look", f"at {what}")
            return self._done_by(subject, "show", f"{what} to {self.value(given[1])}")
        procedure = self.symbols.procedures.get(name.source)
        if procedure is None:
            self.flaw(node)
            return node.source
        parameters = procedure.routine.parameters
        is_number = len(given) == 1 and given[0].kind == "number" and "_" not in name.source
        if not procedure.phrase and is_number:
            return self._does(None, name.source, given[0].source)
        if given and not procedure.phrase:
            self.flaw(node, f"the procedure {name.source} has no words in quotes")
        wording = procedure.phrase.long if procedure.phrase else ()
        has_subject = bool(wording) and isinstance(wording[0], Blank)
        subject = "you" if has_subject else self._subject(None)
        values = [
            self._number(value) if parameter.type == NUMBER else self.value(value)
            for parameter, value in zip(parameters, given, strict=True)
        ]
        words = self._run(name, values)
        if has_subject:
            return re.sub(r"^you (\w+)", lambda it: f"you {agreeing(it[1])}", words)
        if subject == "you":
            return words
        verb, _, rest = re.sub(r"\byour\b", "their", words).partition(" ")
        if re.search(r"\byou\b", rest) or not verb.isalpha():
            self.flaw(node, f"the words of {name.source} cannot be said of another player")
        return self._done_by(subject, verb, rest)


def _source(node: Node | None) -> str:
    return node.source if node else ""


def _argument(call: Node) -> Node:
    """What a `count` counts, or else the node itself."""
    is_count = call.kind == "call" and call.parts[0].source == "count" and parts_of(call.parts[1])
    return call.parts[1].parts[0] if is_count else call
