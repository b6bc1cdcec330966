"""What is remembered of a person between visits: by the store, or by a guest's browser."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any, get_args, get_type_hints

from backline_engine.protocol import Preferences
from backline_server.accounts.person import Person

MUTES_KEPT = 200
ALLOWED = {
    name: get_args(hint) or (False, True) for name, hint in get_type_hints(Preferences).items()
}


def profile_of(person: Person) -> dict[str, Any]:
    return {
        "preferences": asdict(person.preferences),
        "muted": person.muted,
        "learned": dict(person.learned),
    }


def load_profile(person: Person, profile: Mapping[str, Any]) -> None:
    """Whatever does not fit is left out: a browser may send anything."""
    chosen = _entries(profile.get("preferences"))
    known = {name: it for name, value in chosen for it in ALLOWED.get(name, ()) if it == value}
    person.preferences = replace(Preferences(), **known)
    person.muted = _texts(profile.get("muted"))[-MUTES_KEPT:]
    person.learned = {game: _texts(done) for game, done in _entries(profile.get("learned"))}


def _entries(value: object) -> list[tuple[str, Any]]:
    return [*value.items()] if isinstance(value, dict) else []


def _texts(value: object) -> tuple[str, ...]:
    return tuple(it for it in value if isinstance(it, str)) if isinstance(value, list) else ()
