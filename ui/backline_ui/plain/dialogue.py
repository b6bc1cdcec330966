"""Questions and answers on a console, which is a terminal or a pipe."""

import asyncio
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Protocol

QUIT_WORDS = ("quit", "exit", "q")
_END_OF_PIPE_SECONDS = 0.25


class InputLine(NamedTuple):
    text: str
    at: float
    """The `time.monotonic()` of its arrival."""
    scripted: bool = False
    """Whether it came together with other lines, which a person's typing does not."""


class Console(Protocol):
    async def write(self, text: str) -> None:
        """Show whole lines. Returns once the reader is ready for more."""

    async def read(self) -> InputLine | None:
        """The next line, or None at the end of the input."""

    def bell(self) -> None: ...


class Quit(Exception):
    """The player has asked to go, or their input has ended."""


class Dialogue:
    def __init__(self, console: Console) -> None:
        self.console = console
        self.is_in_review = False
        """The lobby's commands are not understood there, and `next` means the next move."""
        self._reading: asyncio.Task[InputLine | None] | None = None
        self._following: asyncio.Task[InputLine | None] | None = None

    @property
    def next_line(self) -> "asyncio.Task[InputLine | None]":
        """Stays the same until `take` is called, so a line can be looked at and left for later."""
        self._reading = self._reading or asyncio.create_task(self.console.read())
        return self._reading

    async def ends_after_next_line(self) -> bool:
        """Whether the input ends at once after the line that has arrived, as a pipe's does."""
        self._following = self._following or asyncio.create_task(self.console.read())
        await asyncio.wait([self._following], timeout=_END_OF_PIPE_SECONDS)
        return self._following.done() and self._following.result() is None

    def take(self) -> None:
        self._reading, self._following = self._following, None

    def close(self) -> None:
        for task in filter(None, (self._reading, self._following)):
            task.cancel()

    async def say(self, *lines: str) -> None:
        if lines:
            await self.console.write("\n".join(lines))

    async def ask(self, *question: str) -> str:
        await self.say(*question)
        if (typed := await self.next_line) is None:
            raise Quit
        self.take()
        if first_word(typed.text) in QUIT_WORDS:
            raise Quit
        return typed.text.strip()

    async def choose(self, title: str, choices: Sequence[str]) -> int | None:
        """The index of a choice, or None for `back`."""
        question = menu(title, choices, "back")
        while first_word(answer := await self.ask(*question)) != "back":
            match numbers_in(answer):
                case [number] if 1 <= number <= len(choices):
                    return number - 1
            if answer:
                question = [f"That is not a choice. {choose_line(len(choices), 'back')}"]
        return None


def numbered(choices: Iterable[str]) -> list[str]:
    return [f"{number}. {choice}" for number, choice in enumerate(choices, 1)]


def menu(title: str, choices: Collection[str], other: str) -> list[str]:
    return [title, *numbered(choices), choose_line(len(choices), other)]


def choose_line(count: int, other: str) -> str:
    return f"Choose 1{f' to {count}' if count > 1 else ''}, or type {other}:"


def first_word(text: str) -> str:
    return next(iter(text.casefold().split()), "")


def numbers_in(text: str) -> list[int]:
    """Those of an answer such as `2`, `2.` or `1, 3`. Empty if it holds anything else."""
    words = re.split(r"[\s,]+", unicodedata.normalize("NFKC", text).strip(" \t,").removesuffix("."))
    return [int(word) for word in words] if all(word.isdecimal() for word in words) else []
