"""Words an effect as a printed card would: a choice and what is done with it make one sentence."""

import re
from collections.abc import Iterable, Sequence

from backline_rules import limits
from backline_rules.checking.card_deeds import CardDeeds
from backline_rules.checking.card_players import Pick, TooIntricate, sign_of
from backline_rules.checking.literal_text import SILENT
from backline_rules.checking.value_text import capitalised, shortened
from backline_rules.ir.types import PLAYER
from backline_rules.syntax.nodes import Node, parts_of

_DEEDS = ("gain", "lose", "pay", "move", "deal", "add", "remove", "run", "do", "set", "clear")
_ACTS = ("choose", "menu", "roll", "shuffle")
_AS_WRITTEN = ("menu", "trigger", "modifier", "end_game", "require", "as_each")
_MOST_NESTING = 3
_SPARE_STEPS = 50
_MOST_LOOKED_AT = 20


class CardWriter(CardDeeds):
    _depth = 0

    def effect(self, tree: Node) -> str:
        """Empty if it cannot be worded in steps that are in proportion to its length."""
        self.steps_left = _SPARE_STEPS + tree.end - tree.start
        try:
            text = self.statements(tree.parts)
        except (TooIntricate, RecursionError):
            self.flaws = [(tree.parts[0], "it is too intricate for a card")]
            return ""
        said = text.casefold()
        for name, words in self.introduced:
            # A discard goes without its "from your hand".
            if words.casefold().partition(" from ")[0] not in said:
                self.flaw(name, f'the words do not say what "{name.source}" is')
        return text

    def statements(self, nodes: Iterable[Node]) -> str:
        rest = [it for it in _spoken(nodes) if not self._is_silent(it)]
        needs = []
        while rest and rest[0].kind == "require":
            needs.append(rest.pop(0).parts[0])
        head = f"only if {self.all_of(needs)}" if needs else ""
        self._depth += 1
        if self._depth > _MOST_NESTING and rest:
            self.flaw(rest[0], "its blocks are nested too deeply")
        clauses = self._clauses(rest)
        self._depth -= 1
        if self._depth and rest and any(map(_is_open, clauses[:-1])):
            self.flaw(rest[0], "it is unclear where a condition ends")
        text = ": ".join(
            filter(None, [head, self._joined(clauses, is_whole=not (self._depth or needs))])
        )
        return shortened(text, limits.TEXT_LENGTH)

    def _joined(self, clauses: Sequence[str], *, is_whole: bool) -> str:
        is_simple = not any(
            "," in it or ":" in it or it.startswith(("choose ", "each ", "you may ", "that "))
            for it in clauses
        )
        if is_simple and not (self.picks and is_whole):
            return (" and " if self._depth and len(clauses) == 2 else ", ").join(clauses)
        if not is_whole:
            return "; ".join(clauses)
        return ". ".join([*clauses[:1], *map(capitalised, clauses[1:])])

    def _block(self, block: Node | None, *, is_arm: bool = False) -> str:
        outer, self._depth = dict(self.picks), max(self._depth, 1)
        text = self.statements(parts_of(block))
        self.picks = outer
        return text

    def _clauses(self, nodes: Sequence[Node]) -> list[str]:
        clauses: list[str] = []
        # Reversed, so that a step can take the statements that it has worded off the end.
        ahead = [*reversed(nodes)]
        while ahead:
            clauses += filter(None, self._step(ahead.pop(), ahead))
            if self._x_means and clauses:
                clauses[-1] += f", where X is {self._x_means}"
                self._x_means = ""
        return clauses

    def _step(self, node: Node, ahead: list[Node]) -> list[str]:
        if node.kind == "if" and (guarded := self._guarded(node, ahead)):
            return self._if_you_do(guarded)
        if node.kind == "choose" or (node.kind == "roll" and self.place(node.parts[2])[0]):
            return self._picking(node, ahead)
        if ahead and (both := self._pair(node, ahead[-1])):
            ahead.pop()
            return [both]
        text = self._statement(node)
        self._deeds += node.kind in _DEEDS
        return [text]

    # Choices

    def _guarded(self, node: Node, ahead: list[Node]) -> list[Node]:
        """What follows a test that only makes sure that there is something to pick."""
        test, block, *others = node.parts
        if others != [None] or test.kind not in ("is_empty", "is_not_empty"):
            return []
        body = _spoken(block.parts)
        stops = test.kind == "is_empty" and [it.kind for it in body] == ["stop"] and self._depth < 2
        body = ahead[::-1] if stops else body * (test.kind == "is_not_empty")
        source = body and {"choose": 3, "roll": 2}.get(body[0].kind)
        if not source or self.same_place(body[0].parts[source]) != self.same_place(test.parts[0]):
            return []
        if stops:
            ahead.clear()
        return body

    def _if_you_do(self, body: list[Node]) -> list[str]:
        """`body` opens with a pick that may not happen, and the rest depends on that."""
        name = body[0].parts[2 if body[0].kind == "choose" else 1]
        ahead = body[:0:-1]
        clauses = self._picking(body[0], ahead)
        if not all(it.kind in ("choose", "let") or _mentions(it, name) for it in ahead):
            return [*clauses, self._afterwards(ahead[::-1])]
        return clauses + self._clauses(ahead[::-1])

    def _afterwards(self, nodes: list[Node]) -> str:
        text = self.statements(nodes)
        return text and f"if {'they' if self.actor else 'you'} do, {text}"

    def _picking(self, node: Node, ahead: list[Node]) -> list[str]:
        if node.kind == "roll":
            may, where, (amount, name, source) = None, None, node.parts
        else:
            may, amount, name, source, where = node.parts[:5]
        body = ahead
        if may and ahead and _is_test_for(ahead[-1], name):
            body = _spoken(ahead.pop().parts[1].parts)[::-1]
        pool = self.narrowed(self.pool(source), name, where)
        if source.kind == "number_range" and not (amount or may or where):
            self.stand_ins[name.source] = self._x(node)
            return [self._does(None, "choose", f"a number X from {self.value(source)}")]
        later = " ".join(it.source for it in body[-_MOST_LOOKED_AT:])
        pool.tests = [it for it in pool.tests if not _goes_without_saying(*it, name, later)]
        count = self._how_many(amount, source) if amount else ""
        if node.kind == "roll":
            count = f"{count or 'a'} random"
        several = bool(amount and not amount.source.endswith(("..1", " 1")) and count != "1")
        pick = self.described(pool, name, count, several=several)
        self.remember(name, pick)
        is_used = bool(body) and self._can_introduce(body[-1], name, pick)
        if is_used and not (may and body is ahead):
            clauses = self._step(body.pop(), body)
        else:
            verb = "pick" if node.kind == "roll" else "choose"
            clauses = [self._does(None, verb, self.value(name))]
        if may:
            is_imperative = not self.actor and not clauses[0].startswith(("a ", "an "))
            if not is_imperative:
                self.flaw(node)
            clauses[0] = f"you may {clauses[0]}" if is_imperative else f"if wished, {clauses[0]}"
        return clauses if body is ahead else [*clauses, self._afterwards(body[::-1])]

    def _can_introduce(self, deed: Node, name: Node, pick: Pick) -> bool:
        """Whether "choose a card, discard it" can be "discard a card"."""
        if deed.kind not in _DEEDS or not _mentions(deed, name):
            return False
        if pick.type == PLAYER:
            return (not pick.is_qualified and deed.kind != "run") or self._is_look(deed)
        return deed.kind in ("move", "remove", "add") and deed.parts[0].source == name.source

    def _how_many(self, amount: Node, source: Node) -> str:
        def is_all(node: Node) -> bool:
            given = parts_of(node.parts[1]) if node.kind == "call" else []
            is_count = len(given) == 1 and node.parts[0].source == "count"
            return is_count and self.same_place(given[0]) == self.same_place(source)

        if amount.kind == "number_range":
            least, most = amount.parts
            if is_all(most) and least.source in ("0", "1"):
                return "any number of" if least.source == "0" else "one or more"
            if least.source == "0":
                return f"up to {self._number(most)}"
        if (
            amount.kind == "arithmetic"
            and is_all(amount.parts[0])
            and amount.parts[1].source == "-"
        ):
            return f"all but {self._number(amount.parts[2])}"
        return self._number(amount)

    # Statements and their blocks

    def _statement(self, node: Node) -> str:
        parts = node.parts
        if self._is_silent(node):
            return ""
        match node.kind:
            case "gain" | "lose" | "pay":
                return self._adjusted(node)
            case "move":
                return self._moved(*parts)
            case "deal":
                return self._dealt(*parts)
            case "add":
                return self._moved(parts[0], None, *parts[1:], is_new=True)
            case "remove":
                subject = self._subject(None)
                return self._done_by(subject, "remove", f"{self._taken(*parts)} from the game")
            case "shuffle":
                return self._done_by(self._subject(None), "shuffle", self.value(parts[0]))
            case "set" | "clear":
                return self._assigned(node)
            case "run":
                return self._ran(node)
            case "do" if parts[0].kind == "attribute" and not parts[1]:
                subject = self._subject(None)
                return self._done_by(
                    subject, "carry", f"out {self.owned(parts[0].parts[0], 'effect')}"
                )
            case "let":
                return self._let(parts[0], parts[2])
            case "roll" if not parts[0] and parts[2].kind == "number_range":
                earlier = [name for name, it in self.stand_ins.items() if it.endswith(" roll")]
                if len(earlier) > 1:
                    self.flaw(node, "it has too many rolls to tell apart")
                self.stand_ins |= dict.fromkeys(earlier, "the first roll")
                self.stand_ins[parts[1].source] = "the second roll" if earlier else "the roll"
                sides = "" if parts[2].source == "1..6" else f" ({self.value(parts[2])})"
                return self._does(None, "roll", f"{'another' if earlier else 'a'} die{sides}")
            case "if":
                return self._conditional(parts[:-1], parts[-1])
            case "for_each":
                return self._for_each(*parts)
            case "as":
                return self._as(*parts)
            case "repeat":
                times, body = self._number(parts[0]), self._block(parts[1])
                times = "twice" if times == "2" else f"{times} times"
                is_one = len(parts[1].parts) == 1 and not _is_open(body)
                return body and (f"{body} {times}" if is_one else f"{times}: {body}")
            case "menu" if self.actor:
                subject, actor, self.actor = self._subject(None), self.actor, None
                options, self.actor = super()._statement(node), actor
                if re.search(r"\byour?\b", options):
                    self.flaw(node, 'it is unclear who "you" is in another player\'s choice')
                return self._done_by(subject, "choose", options.removeprefix("choose "))
            case kind if kind not in _AS_WRITTEN:
                self.flaw(node)
        return super()._statement(node)

    def _conditional(self, arms: list[Node], otherwise: Node | None) -> str:
        texts = []
        for test, block in zip(arms[::2], arms[1::2], strict=True):
            condition, body = self.value(test), self._block(block)
            if _is_open(body) and (otherwise or len(arms) > 2):
                self.flaw(block, "it is unclear where a condition ends")
                body = f"({body})"
            is_merged = body.startswith("if ") and "otherwise" not in body and test.kind != "or"
            is_merged = is_merged and len(_spoken(block.parts)) == 1
            texts.append((f"if {condition}{' and ' if is_merged else ', '}", body[3 * is_merged :]))
        texts += [("", last)] if (last := self._block(otherwise)) else []
        if not any(body for _, body in texts):
            return ""
        return "; otherwise ".join(head + (body or "do nothing") for head, body in texts)

    def _for_each(self, binding: Node, where: Node | None, block: Node) -> str:
        name, source = binding.parts
        pool, body = self.narrowed(self.pool(source), name, where), _spoken(block.parts)
        if len(body) == 1 and body[0].kind == "if" and body[0].parts[2:] == [None]:
            pool, block = self.narrowed(pool, name, body[0].parts[0]), body[0].parts[1]
            body = _spoken(block.parts)
        later = block.source
        pool.tests = [it for it in pool.tests if not _goes_without_saying(*it, name, later)]
        outer = dict(self.picks)
        self.remember(name, pick := self.described(pool, name, "each", "in"))
        is_steal = {it.kind for it in body} == {"gain", "lose"} and len(body) == 2
        is_about_it = all(_mentions(it, name) for it in body) or is_steal
        is_direct = all(it.kind in (*_DEEDS, "as") for it in body)
        if is_steal and (text := self._pair(*body)):
            pass
        elif is_direct and not is_steal and is_about_it:
            text = self._block(block)
        else:
            head = self.value(name)
            text = (text := self._block(block)) and f"for {head}, {text}"
        if pick.introduction and text:
            text = f"for {pick.introduction}, {text}"
        self.picks = outer
        return text

    def _as(self, player: Node, block: Node) -> str:
        outer, body = self.actor, _spoken(block.parts)
        if outer:
            self.flaw(player, "it passes from one player to another too often")
        self.actor = outer if player.kind == "you" else player
        head = ""
        pick = self.pick_of(player)
        if pick and pick.introduction and len(body) == 1 and body[0].kind == "if":
            test, inner, *others = body[0].parts
            said = self._predicate(test) if others == [None] else None
            if said and said[0] is None:
                pick.introduction += f" {'and' if pick.is_qualified else 'who'} {said[1]} {said[2]}"
                pick.is_qualified, block, body = True, inner, _spoken(inner.parts)
        opening = self._guarded(body[0], []) if body and body[0].kind == "if" else body
        is_direct = bool(opening) and opening[0].kind in (*_DEEDS, *_ACTS)
        if pick and pick.introduction and not is_direct:
            head = f"for {self.value(player)}, "
        text = self._block(block)
        self.actor = outer
        return text and head + text


def _spoken(nodes: Iterable[Node]) -> list[Node]:
    deeds = (it.parts[0] if it.kind == "credited" else it for it in nodes)
    return [it for it in deeds if it.kind not in SILENT]


def _is_open(clause: str) -> bool:
    """Whether words that follow it could be taken as part of it."""
    return clause.startswith(("if ", "for ", "choose one")) or "; if " in clause


def _mentions(node: Node, name: Node) -> bool:
    return bool(re.search(rf"(?<![\w.]){re.escape(name.source)}\b", node.source))


def _is_test_for(node: Node, name: Node) -> bool:
    """Whether it is `if NAME is not nothing`, with no `else`."""
    if node.kind != "if" or node.parts[2:] != [None] or (test := node.parts[0]).kind != "compare":
        return False
    sides = [it.source for it in test.parts[::2]]
    return sides == [name.source, "nothing"] and sign_of(test) in ("is not", "!=")


def _goes_without_saying(entry: str, test: Node, name: Node, later: str) -> bool:
    """Whether `test` only asks that the one picked has some of what is then taken."""
    is_some = test.kind == "compare" and sign_of(test) == ">" and test.parts[2].source == "0"
    if not (is_some or test.kind == "is_not_empty") or test.parts[0].kind != "attribute":
        return False
    owner, held = test.parts[0].parts[:2]
    taken = rf"\b(lose \S+|from) {re.escape(name.source)}\.{re.escape(held.source)}\b"
    return owner.source == entry and bool(re.search(taken, later))
