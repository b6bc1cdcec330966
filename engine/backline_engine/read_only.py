"""Dataclasses that only the type checker holds frozen."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def read_only(cls: type[T]) -> type[T]:
    """For those made at every move: a frozen one takes five times as long. It has no hash."""
    return dataclass(cls)
