"""Checks that exchanging cards which a viewer has not seen changes nothing for that viewer."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import zip_longest
from random import Random
from typing import Any, NamedTuple

from backline_engine.errors import RuleError
from backline_engine.game import Game
from backline_engine.runtime.naming import namer
from backline_engine.state import State
from backline_engine.testing.conformance.exchange import (
    OtherShuffles,
    UnseenCard,
    exchanged,
    unseen,
)
from backline_rules.ir.types import Type
from backline_rules.text import plain

Draw = Callable[[State, int | None], Any]
"""Gives what one viewer's screen shows of a position, in any form that can be compared."""


class DrawnScreen(NamedTuple):
    drawn: Any
    """What `draw` gave for the real position."""
    draw: Draw


_MOST_PREVIEWS = 4
_ADVICE = 'to show a card, put it where all can see; to tell one player, use "tell"'


def leak_in_position(
    state: State, viewer: int | None, random: Random, screen: DrawnScreen | None = None
) -> str | None:
    """What gives a secret away in all that `viewer` is shown of `state`, if anything does."""
    if not (values := _shuffled(unseen(state, viewer), random)):
        return None
    twin = exchanged(state, values)
    if not _can_go_on(twin):
        return None
    fault = f"depends on a card that {_who(viewer)} has not seen"
    for (what, real), (_, other) in zip(_shown(state, viewer), _shown(twin, viewer), strict=False):
        if real != other:
            return f"{what} {fault}"
    if screen and screen.draw(twin, viewer) != screen.drawn:
        return f"the screen {fault}"
    if viewer is not None and state.sample(viewer, 0).view(viewer) != state.view(viewer):
        return "a bot's sample does not look like the game that it was taken from"
    return None


def leak_in_move(before: State, move: str, viewer: int | None, random: Random) -> str | None:
    """What `move` tells `viewer` of cards that stay hidden, if it tells anything.

    Whatever the rules put into the open position, they mean to show, and so is all at the end.
    """
    after = before.clone()
    after.play(move)
    still_unseen = unseen(after, viewer)
    cards = {at: card for at, card in unseen(before, viewer).items() if at in still_unseen}
    if after.over or not (values := _shuffled(cards, random)):
        return None
    twin = exchanged(before, values)
    if not _can_go_on(twin) or not (same_move := _counterpart(move, twin, cards, values)):
        return None
    try:
        twin.play(same_move)
    except RuleError:
        return None
    return _leak_between(after, twin, viewer, len(before.log(None)))


def leak_in_set_up(game: Game, state: State, seed: int, viewer: int | None) -> str | None:
    """The same for set-up. `state` is a new game from `seed`."""
    if state.over or not (cards := unseen(state, viewer)):
        return None
    chance = OtherShuffles(seed, cards)
    twin = game.before_set_up(state.players, state.options, chance, logged=True)
    try:
        game.begin(twin)
    except RuleError:
        return None
    return _leak_between(state, twin, viewer, 0)


def _leak_between(after: State, twin: State, viewer: int | None, old: int) -> str | None:
    """`old` is how many lines the two logs had before they could differ."""
    if not _can_go_on(twin) or twin.view_for(viewer).to_json() != after.view_for(viewer).to_json():
        return None
    for line, other in zip_longest(after.log(None, old), twin.log(None, old)):
        if line != other:
            words = plain((line or other).text)
            return f'the log line "{words}" gives away a card that stays hidden; {_ADVICE}'
    was_told = viewer is not None and after.log(viewer) != twin.log(viewer)
    if not was_told and after.view(viewer) != twin.view(viewer):
        return f"what is asked next depends on a card that {_who(viewer)} has not seen"
    return None


def _shown(state: State, viewer: int | None) -> Iterator[tuple[str, Any]]:
    if viewer is not None and viewer == state.to_act:
        yield "the list of moves", state.moves()
        yield "the wording of a choice", state.decision()
        for move in state.moves()[:_MOST_PREVIEWS]:
            yield "the preview of a move", state.preview(move).view_for(viewer).to_json()
    else:
        yield "whether a move is played automatically", state.forced_move()
    yield "the view", state.view(viewer)


def _shuffled(cards: Mapping[int, UnseenCard], random: Random) -> dict[int, int]:
    """New values for those of `cards` that a shuffle among their own kind changes."""
    by_type: dict[Type, list[int]] = defaultdict(list)
    for at in sorted(cards):
        by_type[cards[at].type].append(at)
    values = {}
    for places in by_type.values():
        random.shuffle(places)
        # Each takes the next one's value, so that two different cards always do change places.
        for at, source in zip(places, [*places[1:], places[0]], strict=True):
            if cards[at].value != cards[source].value:
                values[at] = cards[source].value
    return values


def _counterpart(
    move: str, twin: State, cards: Mapping[int, UnseenCard], values: Mapping[int, int]
) -> str | None:
    """The same move in `twin`, where a card that it names may have become another."""
    if move in twin.moves():
        return move
    became = defaultdict(set)
    for at, value in values.items():
        name = namer(cards[at].type)
        became[name(cards[at].value)].add(name(value))
    words = re.split("[:+]", move)
    for other in twin.moves():
        others = re.split("[:+]", other)
        if len(others) == len(words) and all(
            new == old or new in became[old] for old, new in zip(words, others, strict=True)
        ):
            return other
    return None


def _can_go_on(twin: State) -> bool:
    """An exchange can make a position that no real game reaches, which the rules need not allow."""
    try:
        twin.decision()
    except RuleError:
        return False
    return True


def _who(viewer: int | None) -> str:
    return "a spectator" if viewer is None else "the player"
