"""Finds, among the things drawn on a screen, the one that stands for each move."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, compress, count, pairwise, permutations, starmap
from operator import attrgetter

from backline_engine.messages import Move, Refusal
from backline_ui.presenting import lines as ln

_MOST_NAMED = 3
"""How many of the items that one move names are looked for."""
_WIDEST_GAP = 2
_company = attrgetter("group", "is_tile")


@dataclass(eq=False, slots=True)
class Thing:
    """A slot, a card, a die, a name in a table: anything drawn that is about something."""

    about: tuple[str, ...]
    spans: tuple[tuple[int, int, int], ...]
    """The column, row and width of its part of each line."""
    box: tuple[int, int]
    """The corner of the box that it is in."""
    owner: str = ""
    """The tag of the player whose line or box it is in."""
    is_tile: bool = False
    group: tuple[tuple[int, int], str] = field(init=False)

    def __post_init__(self) -> None:
        self.group = self.box, self.owner

    @property
    def x(self) -> int:
        return self.spans[0][0]

    @property
    def y(self) -> int:
        return self.spans[0][1]


def _lie_apart(first: Thing, second: Thing) -> bool:
    return first.y != second.y or second.x - first.x - first.spans[0][2] > _WIDEST_GAP


def named_by(move: Move | Refusal) -> tuple[str, ...]:
    return (*move.touches, *map(ln.seat_tag, move.seats))[:_MOST_NAMED]


@lru_cache(maxsize=4096)
def kind_of(tag: str) -> str:
    """What the tags of all the items of one kind have in common."""
    return "&".join(it.partition(".")[0] if "." in it else "" for it in tag.split("&"))


class ThingIndex:
    """One item may be drawn in many places, such as a card in a hand and in a rival's pile."""

    def __init__(self, things: Sequence[Thing], seat: int) -> None:
        self.things = things
        self.order = dict(zip(things, count()))
        self._own = ("", ln.seat_tag(seat))
        self._by_tag: dict[str, list[Thing]] = {}
        for thing in things:
            for tag in thing.about:
                self._by_tag.setdefault(tag, []).append(thing)

    def is_drawn(self, tag: str) -> bool:
        return tag in self._by_tag

    def tags_for(self, moves: Sequence[Move], refusals: Sequence[Refusal]) -> dict[str, str]:
        """By the id of each of these moves, which name the same kinds, the tag to point at.

        It is empty unless every legal move is drawn: half a choice on the board would mislead.
        """
        both: list[Move | Refusal] = [*moves, *refusals]
        named = {it.id: named_by(it) for it in both}
        places = range(len(next(iter(named.values()))))
        ways = [
            *(
                {id_: ln.both(of[a], of[b]) for id_, of in named.items()}
                for a, b in permutations(places, 2)
            ),
            *({id_: of[at] for id_, of in named.items()} for at in places),
        ]
        drawn = ({id_: tag for id_, tag in way.items() if self.is_drawn(tag)} for way in ways)
        whole = (way for way in drawn if all(move.id in way for move in moves))
        return max(whole, key=lambda way: len(set(way.values())), default={})

    def homes(self, tags: Iterable[str]) -> dict[str, list[Thing]]:
        """For each tag, its thing and the copies beside it, from where most of the tags are."""
        tags = set(tags)
        held = Counter(group for tag in tags for group in {it.group for it in self._by_tag[tag]})
        kinds = set(map(kind_of, tags))
        is_alike = map(kinds.__contains__, map(kind_of, self._by_tag))
        alike_things = {*chain.from_iterable(compress(self._by_tag.values(), is_alike))}
        others = Counter(it.group for it in alike_things if tags.isdisjoint(it.about))
        found = {}
        for tag in tags:
            best = max(
                self._by_tag[tag], key=lambda it: self._rank(it, held[it.group], others[it.group])
            )
            alike = (it for it in self._by_tag[tag] if it.group == best.group)
            found[tag] = [it for it in alike if (it.is_tile if best.is_tile else it.y == best.y)]
        return found

    def one_each(self, wanted: Sequence[str]) -> list[Thing]:
        """A thing for each tag, and another for each copy as far as they go."""
        groups: dict[object, list[Thing]] = {}
        kinds = set(map(kind_of, wanted))
        for thing in self.things:
            if not kinds.isdisjoint(map(kind_of, thing.about)):
                groups.setdefault((thing.group, thing.is_tile), []).append(thing)
        counts = Counter(wanted)

        def matched(things: Sequence[Thing]) -> int:
            return (counts & Counter(tag for it in things for tag in it.about)).total()

        group = max(groups.values(), key=lambda it: self._rank(it[0], matched(it), len(it)))
        # What is chosen from lies together, apart from the rest. Loose dice come after the others.
        size, gaps = len(wanted), [True, *starmap(_lie_apart, pairwise(group)), True]

        def fit(at: int) -> tuple[int, int]:
            ends = gaps[at] + gaps[min(at + size, len(group))]
            return matched(group[at : at + size]), ends - sum(gaps[at + 1 : at + size])

        start = max(reversed(range(max(len(group) - size, 0) + 1)), key=fit)
        free = group[start : start + size]
        free += [it for it in group if it not in free]
        found, homes = [], self.homes(wanted)
        for tag in wanted:
            if copy := next((it for it in free if tag in it.about), None):
                free.remove(copy)
            found.append(copy or homes[tag][0])
        return found

    def peers(self, tags: Iterable[str], homes: Iterable[Thing]) -> Iterator[tuple[Thing, str]]:
        """The things of these tags' kinds that are drawn with `homes`, on offer or not."""
        kinds, groups = set(map(kind_of, tags)), set(map(_company, homes))
        for thing in compress(self.things, map(groups.__contains__, map(_company, self.things))):
            own = [tag for tag in thing.about if kind_of(tag) in kinds]
            if len(own) == 1:
                yield thing, own[0]

    def _rank(self, thing: Thing, held: int, others: int) -> tuple[int, ...]:
        """`held` is how much of the choice lies with `thing`, and `others` how much else does."""
        is_in_border = thing.y == thing.box[1]
        return (
            held,
            thing.owner in self._own,
            thing.is_tile,
            not is_in_border,
            -others,
            not thing.owner,
        )
