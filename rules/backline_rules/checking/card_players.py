"""Words players, their things, and conditions about them as a printed card would."""

from collections.abc import Iterable
from dataclasses import dataclass

from backline_rules.checking.literal_text import LiteralWriter
from backline_rules.checking.scope import Symbols
from backline_rules.checking.value_text import (
    plural,
    with_article,
)
from backline_rules.ir.expressions import Const, Variable
from backline_rules.ir.phrases import words_of
from backline_rules.ir.types import NUMBER, PLAYER, TRUTH, Kind, ListOf, Type
from backline_rules.syntax.nodes import Node

_BOUNDS = {">": "more than ", ">=": "at least ", "<": "fewer than ", "<=": "at most "}
_BOUNDS |= {"==": "exactly ", "is": "exactly "}


class TooIntricate(Exception):
    """The words of named lists, each built on others, can double with each name."""


@dataclass
class Pick:
    """Something that an effect has given a name to."""

    noun: str
    type: Type | None
    introduction: str
    """How it reads when it is first mentioned. After that this is empty."""
    origin: str = ""
    """The rules' own words for the zone that the introduction says it is in."""
    is_several: bool = False
    is_qualified: bool = False


class CardPlayers(LiteralWriter):
    def __init__(
        self, symbols: Symbols, item: Const | None, given: Iterable[str], *, short: bool
    ) -> None:
        super().__init__(symbols, item, given, short=short)
        self.flaws: list[tuple[Node, str]] = []
        """Where the words are not fit for a player, and why."""
        self.picks: dict[str, Pick] = {}
        self.introduced: list[tuple[Node, str]] = []
        """The first mention of each pick, which the finished text must still hold."""
        self.aliases: dict[str, Node] = {}
        self.actor: Node | None = None
        """Who `you` is, inside an `as`."""
        self.steps_left = 0

    def flaw(self, node: Node, reason: str = "") -> None:
        line = node.source.partition("\n")[0].rstrip(":")
        self.flaws.append((node, reason or f'"{line[:40]}" has no plain wording'))

    def _step_taken(self) -> None:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise TooIntricate

    def who(self, player: Node | None) -> str:
        """None is `you`."""
        if player and player.kind != "you":
            return self.value(player)
        actor, self.actor = self.actor, None
        words = self.value(actor) if actor else "you"
        self.actor = actor
        return words

    def pick_of(self, node: Node | None) -> Pick | None:
        node = self.actor if node is None or node.kind == "you" else node
        return self.picks.get(node.source) if node and node.kind == "name" else None

    def owned(self, owner: Node | None, thing: str) -> str:
        if self.actor and (owner is None or owner.kind == "you"):
            return f"their {thing}"
        pick = self.pick_of(owner)
        is_long = bool(pick and pick.introduction and (pick.is_qualified or pick.origin))
        is_known = bool(pick and not pick.introduction)
        words = self.who(owner)
        if words in ("you", "it"):
            return f"{'your' if words == 'you' else 'its'} {thing}"
        if pick and is_known and pick.type == PLAYER and words.startswith("that "):
            return f"their {thing}"
        is_long = is_long or any(f" {it} " in words for it in ("of", "in", "after"))
        return f"the {thing} of {words}" if is_long else f"{words}'s {thing}"

    def place(self, node: Node) -> tuple[Variable | None, Node | None]:
        """The variable that `node` names, and its owner if one is written."""
        meaning = None
        if node.kind in ("name", "your"):
            meaning = self.meaning(node.parts[0])
        elif node.kind == "attribute":
            meaning = self.symbols.values.get(node.parts[1].source)
        if not isinstance(meaning, Variable) or (
            node.kind == "attribute" and meaning.owner != "player"
        ):
            return None, None
        owner = node.parts[0] if node.kind == "attribute" else None
        return meaning, None if owner and owner.kind == "you" else owner

    def same_place(self, one: Node) -> str:
        """Equal for two ways to write one zone."""
        variable, owner = self.place(one)
        return f"{owner.source if owner else ''}.{variable.name}" if variable else one.source

    def noun(self, type_: Type | None) -> str:
        return words_of(str(type_)) if isinstance(type_, Kind) or type_ == PLAYER else "number"

    def amount(self, variable: Variable, number: str, key: str = "") -> str:
        assert variable.shown_as
        words = variable.shown_as.filled({"n": number, "key": key}, short=self.short)
        label = variable.label
        is_one = words == f"1 {label}" and is_plural(label) and not self.short
        return words[:-1] if is_one else words

    def _predicate(self, test: Node) -> tuple[Node | None, str, str] | None:
        """A condition about one player: who, "is" or "has", and the rest."""
        holds = test.kind != "not"
        test = test if holds else test.parts[0]
        variable, owner = self.place(test)
        if variable and variable.owner == "player" and variable.type == TRUTH:
            return owner, *state_of(variable.label, holds=holds)
        if not holds or test.kind not in ("compare", "is_empty", "is_not_empty"):
            return None
        left, right = test.parts[0], test.parts[-1]
        is_count = left.kind == "call" and left.parts[0].source == "count"
        is_count = is_count and not self.meaning(left.parts[0])
        variable, owner = self.place(left.parts[1].parts[0] if is_count else left)
        if not variable or variable.owner != "player" or variable.keys:
            return None
        if test.kind != "compare":
            if not (owner and isinstance(variable.type, ListOf)):
                return None
            noun = self.noun(variable.type.of)
            some = f"no {noun}" if test.kind == "is_empty" else with_article(noun)
            return owner, "has", f"{some} in their {variable.label}"
        bound = _BOUNDS.get(sign_of(test))
        if bound and right.kind == "number" and is_count and isinstance(variable.type, ListOf):
            noun = self.noun(variable.type.of)
            things = f"{right.source} {noun if right.source == '1' else plural(noun)}"
            whose = "their" if owner or self.actor else "your"
            return owner, "has", f"{bound}{things} in {whose} {variable.label}"
        if is_count and right.kind == "call" and right.parts[0].source == "count":
            other, rival = self.place(right.parts[1].parts[0])
            more = {">": "more", "<": "fewer"}.get(sign_of(test))
            if more and other is variable and isinstance(variable.type, ListOf):
                whose = "their" if owner or self.actor else "your"
                things = f"{plural(self.noun(variable.type.of))} in {whose} {variable.label}"
                return owner, "has", f"{more} {things} than {self.who(rival)}"
        if not bound or variable.type != NUMBER:
            return None
        less = "fewer" if variable.label.endswith("s") else "less"
        if right.source == "0" and sign_of(test) in (">", "==", "is"):
            return owner, "has", f"{'any' if sign_of(test) == '>' else 'no'} {variable.label}"
        if right.kind == "number":
            return owner, "has", bound.replace("fewer", less) + self.amount(variable, right.source)
        other, rival = self.place(right)
        if other is variable and sign_of(test) in ("<", ">"):
            more = "more" if sign_of(test) == ">" else less
            return owner, "has", f"{more} {variable.label} than {self.who(rival)}"
        return None


def sign_of(comparison: Node) -> str:
    return " ".join(part.source for part in comparison.parts[1].parts)


def state_of(label: str, *, holds: bool) -> tuple[str, str]:
    """The truth `is_out`, `out` or `has_key`, as a verb and the rest."""
    verb, _, rest = label.partition(" ")
    if verb == "has" and rest:
        is_thing = not rest.partition(" ")[0].endswith(("ed", "en", "s"))
        if is_thing:
            return verb, with_article(rest) if holds else f"no {rest}"
        return verb, rest if holds else f"{'no' if rest.endswith('s') else 'not'} {rest}"
    return "is", ("" if holds else "not ") + (rest if verb == "is" and rest else label)


def is_plural(label: str) -> bool:
    return label.endswith("s") and not label.endswith(("ss", "us")) and " " not in label
