"""Making a decision by pointing at cards, dice, slots and rows, in whichever boxes they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from backline_engine.messages import Decision, Move, Refusal
from backline_ui.presenting import lines as ln
from backline_ui.presenting.chooser import Chooser
from backline_ui.presenting.pointer import DIRECTIONS, Pointer
from backline_ui.presenting.things import Thing, ThingIndex, kind_of, named_by

DIRECT_KEYS = "123456789abdefoprtxyz"
"""The letters are those that the table does not use."""
_MOST_ROWS = 300


class Choice(NamedTuple):
    """A move, a refused one or a candidate to pick, with the things that stand for it."""

    number: int
    """Its place in the decision's own list. That of a refusal is negative."""
    things: Sequence[Thing] = ()
    tag: str = ""
    refusal: Refusal | None = None
    key: str = ""

    @property
    def thing(self) -> Thing | None:
        return self.things[0] if self.things else None


class ThingPointer(Pointer):
    """The list keeps every move, in the order of the screen, and has the same cursor."""

    def __init__(self, decision: Decision, things: Sequence[Thing]) -> None:
        super().__init__(decision)
        self.things = things
        index = ThingIndex(things, decision.seat)
        is_several = bool(decision.candidates)
        choices = _candidates(self.chooser, index) if is_several else _moves(decision, index)
        self.choices = [it._replace(key="") for it in choices] if self.chooser.numbers else choices
        self.rows = [it for it in self.choices if not it.refusal]
        """Those that the list shows."""
        placed = sum(bool(it.things) for it in self.rows)
        self.has_things = placed > 0
        # A few legal things would be lost among many refused ones.
        has_few_refused = len(self.choices) - len(self.rows) <= placed
        self._route = self.choices if has_few_refused else self.rows
        self._refused_here: Choice | None = None
        self._column: int | None = None
        if not self.has_things:
            return
        if is_several:
            candidates = tuple(decision.candidates[it.number] for it in self.rows[:-1])
            listed = replace(decision, candidates=candidates)
        else:
            listed = replace(decision, moves=tuple(decision.moves[it.number] for it in self.rows))
        self.chooser = self._whole_list = Chooser(listed)
        # The rules put their likeliest move first. Candidates come in no such order.
        self.chooser.cursor = 0 if is_several else [it.number for it in self.rows].index(0)

    @property
    def here(self) -> Choice:
        return self._refused_here or self.rows[self.chooser.cursor]

    @property
    def refusal(self) -> Refusal | None:
        return self.here.refusal

    def go(self, choice: Choice) -> None:
        self._refused_here, self._column = choice if choice.refusal else None, None
        if not choice.refusal:
            self.chooser.cursor = self.rows.index(choice)

    def go_to(self, move_id: str) -> bool:
        self._refused_here = None
        return self.chooser.go_to(move_id)

    def with_key(self, key: str) -> Choice | None:
        return next((it for it in self.choices if it.key == key), None)

    def at_cell(self, x: int, y: int, box: tuple[int, int]) -> list[Choice]:
        """Those of the thing in that cell or behind that key, or else alone on that line."""
        spans = [
            (choice, left, width)
            for choice in self.choices
            for thing in choice.things
            for left, row, width in thing.spans
            if row == y and thing.box == box
        ]
        for margin in (0, 2):
            if found := [it for it, left, width in spans if left - margin <= x < left + width]:
                return found
        is_alone = len({left for _, left, _ in spans}) == 1 and not spans[0][0].things[0].is_tile
        return [it for it, _, _ in spans if is_alone and not it.refusal]

    def move(self, direction: str) -> None:
        """Left and right go through everything in turn, so that nothing is out of reach."""
        (across, down), here = DIRECTIONS[direction], self.here
        route = self._route if here in self._route else self.choices
        at, step = route.index(here), across or down
        following = route[(at + step) % len(route)]
        if across or here.thing is None or following.thing is here.thing:
            self.go(following)
            return
        column = _middle(here.thing) if self._column is None else self._column
        level = here.thing.y
        ahead = [it for it in route[::step] if it.thing and (it.thing.y - level) * step > 0]
        if ahead:
            self.go(min(ahead, key=lambda it: _distance(it.things[0], column, level)))
            self._column = column
            return
        # The last line of things is like a list, which runs on to the moves that have none.
        onwards = [it for it in route[at::step][1:] if it.thing is None or it.thing.y == level]
        placeless = [it for it in route[::step] if it.thing is None]
        farthest = min(route[::step], key=lambda it: it.thing.y * step if it.thing else 0)
        self.go((onwards or placeless or [farthest])[0])


def _middle(thing: Thing) -> int:
    return thing.x + thing.spans[0][2] // 2


def _distance(thing: Thing, column: int, level: int) -> int:
    """A character is about twice as tall as it is wide."""
    left, _, width = thing.spans[0]
    return 2 * abs(thing.y - level) + max(left - column, column - left - width + 1, 0)


def _candidates(chooser: Chooser, index: ThingIndex) -> list[Choice]:
    """The last is the row that confirms."""
    candidates = chooser.decision.candidates
    tags = [
        next(
            filter(index.is_drawn, (ln.move_tag(it.id), *sorted(chooser.touched_by(row)), it.id)),
            "",
        )
        for row, it in enumerate(candidates)
    ]
    if not all(tags) or len(tags) > _MOST_ROWS:
        return []
    placed = [Choice(row, [it], tags[row]) for row, it in enumerate(index.one_each(tags))]
    placed.sort(key=lambda it: index.order[it.things[0]])
    keys = iter(DIRECT_KEYS)
    return [*(it._replace(key=next(keys, "")) for it in placed), Choice(len(tags))]


def _moves(decision: Decision, index: ThingIndex) -> list[Choice]:
    """Each kind of thing in the screen's order, between the moves that have none."""
    if len(decision.moves) > _MOST_ROWS:
        return []
    families = list(_families(decision, index))
    placed = {it.number for family in families for it in family if not it.refusal}
    first = min(placed, default=0)
    before = [Choice(number) for number in range(first)]
    after = [Choice(it) for it in range(first, len(decision.moves)) if it not in placed]
    line = [*before, *(it for family in families for it in _with_gaps(family, index)), *after]
    if len(line) > len(DIRECT_KEYS):
        line = [it for it in line if it and not it.refusal]
    keys = {it.number: key for it, key in zip(line, DIRECT_KEYS, strict=False) if it}
    choices = (*before, *(it for family in families for it in family), *after)
    return [Choice(*it[:4], keys.get(it.number, "")) for it in choices]


def _families(decision: Decision, index: ThingIndex) -> Iterator[list[Choice]]:
    """The choices that have things, by the kinds that they name."""
    refusals = [it for it in decision.refusals[:_MOST_ROWS] if it.reason]
    numbered: list[tuple[int, Move | Refusal]] = [*enumerate(decision.moves)]
    numbered += ((-number, it) for number, it in enumerate(refusals, 1))
    by_kinds: dict[tuple[str, ...] | None, dict[int, Move | Refusal]] = {}
    for number, move in numbered:
        is_bound = index.is_drawn(ln.move_tag(move.id))
        kinds = None if is_bound else tuple(map(kind_of, named_by(move)))
        by_kinds.setdefault(kinds, {})[number] = move
    taken: set[Thing] = set()
    for kinds, family in by_kinds.items():
        legal = [it for it in family.values() if isinstance(it, Move)]
        refused = [it for it in family.values() if isinstance(it, Refusal)]
        if kinds is None:
            tags = {it.id: ln.move_tag(it.id) for it in family.values()}
        else:
            tags = index.tags_for(legal, refused)
        homes, choices = index.homes(tags.values()), []
        for number, move in family.items():
            refusal = move if isinstance(move, Refusal) else None
            if (tag := tags.get(move.id)) and not (refusal and homes[tag][0] in taken):
                taken.add(homes[tag][0])
                choices.append(Choice(number, homes[tag], tag, refusal))
        yield sorted(choices, key=lambda it: index.order[it.things[0]])


def _with_gaps(family: Sequence[Choice], index: ThingIndex) -> Sequence[Choice | None]:
    """With a gap for each such thing that is not on offer, so that a key keeps its meaning."""
    if all(it.refusal for it in family):
        return []
    tags = {it.tag for it in family}
    if len(tags) < len(family):
        return family
    line: list[tuple[int, Choice | None]] = [(index.order[it.things[0]], it) for it in family]
    for thing, tag in index.peers(tags, (it.things[0] for it in family)):
        if tag not in tags:
            tags = tags | {tag}
            line.append((index.order[thing], None))
    return [choice for _, choice in sorted(line, key=lambda it: it[0])]
