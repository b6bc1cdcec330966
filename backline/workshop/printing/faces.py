"""What goes on a card, as the data that `pages.typ` draws."""

from collections.abc import Sequence
from typing import Any

from backline.workshop.printing.deck import count_copies
from backline_engine.game import Game
from backline_engine.loading import load_game
from backline_rules.cards import card, in_words, label_of
from backline_rules.ir.phrases import words_of
from backline_rules.ir.program import Program
from backline_rules.ir.types import NUMBER, ONGOING, Effect, Field, Kind, ListOf, Type
from backline_rules.text import plain

Face = dict[str, Any]


def faces(game: Game, kinds: Sequence[Kind], players: int | None) -> list[Face]:
    copies = count_copies(game, players)
    return [
        _face(kind, item, game.program) | {"copies": copies[kind, item_id]}
        for kind in kinds
        for item_id, item in kind.written().items()
        if copies[kind, item_id]
    ]


def changed_faces(game: Game, kinds: Sequence[Kind], players: int | None) -> list[Face]:
    """What someone who has printed the game without its mods still needs."""
    base = load_game(game.sources[:1])
    as_before = [base.program.kinds[it.name] for it in kinds if it.name in base.program.kinds]
    old = {face["id"]: face for face in faces(base, as_before, players)}
    changed = []
    for face in faces(game, kinds, players):
        was = old.get(face["id"])
        owned = was["copies"] if was and was == face | {"copies": was["copies"]} else 0
        if face["copies"] > owned:
            changed.append(face | {"copies": face["copies"] - owned})
    return changed


def _face(kind: Kind, item: int, program: Program) -> Face:
    it = card(kind, item, program)
    fields = (kind.fields[name] for name, _ in it.fields)
    numbers, facts, colors = [], [], [it.color]
    for label, words in it.facts:
        printed = next(fields)
        while label_of(printed) != label:
            printed = next(fields)
        if printed.type != NUMBER:
            facts.append({"label": label, **_fact(printed, item, words, program)})
            if isinstance(printed.type, Kind):
                colors.append(facts[-1]["chips"][0]["color"])
        elif printed.name != "copies":
            numbers.append({"label": label, "words": words})
    return {
        "id": f"{kind}.{it.id}",
        "kind": words_of(kind.name),
        "name": it.name,
        # A song with no colour of its own takes its genre's.
        "color": next(filter(None, colors), ""),
        "mark": _mark(kind, item, it.name),
        "numbers": numbers,
        "facts": facts,
        "text": it.text,
        "note": it.note,
    }


def _mark(kind: Kind, item: int, name: str) -> str:
    """Not the default glyph, as many cards would share their first letter."""
    given = kind.given[kind.written_ids[item]]
    chosen = (plain(kind.fields[it].values[item]) for it in ("short", "glyph") if given.get(it))
    return next(chosen, name)


def _fact(printed: Field, item: int, words: str, program: Program) -> dict[str, Any]:
    type_, value = printed.type, printed.values[item]
    if isinstance(type_, Kind):
        return {"chips": [_chip(type_, value)]}
    if isinstance(type_, ListOf) and isinstance(type_.of, Kind):
        return {"chips": [_chip(type_.of, entry) for entry in value]}
    if isinstance(type_, ListOf) and _is_effect(type_.of):
        return {"steps": [in_words(entry, type_.of, program) for entry in value]}
    return {"words": words}


def _is_effect(type_: Type) -> bool:
    return isinstance(type_, Effect) or type_ == ONGOING


def _chip(kind: Kind, item: int | None) -> dict[str, str]:
    if item is None:
        return {"name": "nothing", "color": ""}
    return {key: plain(kind.fields[key].values[item]) for key in ("name", "color")}
