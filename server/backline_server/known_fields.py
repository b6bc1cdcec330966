"""Reading what another release wrote. During an upgrade, that may be a later one."""

from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


def from_known_fields(kind: type[T], stored: Mapping[str, Any]) -> T:
    """A dataclass, made without the fields that this release does not know."""
    known = _names(kind)  # type: ignore[arg-type]
    return kind(**{name: value for name, value in stored.items() if name in known})


@cache
def _names(kind: Any) -> frozenset[str]:
    return frozenset(it.name for it in fields(kind))
