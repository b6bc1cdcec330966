"""The end of a game that was reached from the lobby: its chat goes on, and a rematch is agreed."""

import asyncio

from backline_engine.protocol import Refused, TableHandle
from backline_ui.plain import social, speech
from backline_ui.plain.coach import PlainReview
from backline_ui.plain.dialogue import Dialogue, InputLine, Quit, first_word, menu, numbers_in
from backline_ui.plain.social import Social
from backline_ui.plain.table_commands import COMMANDS, Leave, TableCommands
from backline_ui.presenting import rematch
from backline_ui.presenting.feed import new_entries

_LOBBY, _PLAY, _REVIEW = "Go to the lobby", "Play a rematch", "Review the game with a coach"
_DECLINE = "Decline a rematch"
_WAITING = "Type begin to start without them, withdraw, say TEXT or leave."
_WATCHING = "Stay, and you will follow any rematch. Type leave for the lobby."


class AfterGame:
    def __init__(self, table: TableHandle, dialogue: Dialogue, others: Social) -> None:
        self._table, self._dialogue, self._others = table, dialogue, others
        self._seen = table.snapshot()
        self._known_rematch = self._seen.rematch_code
        self._changed = asyncio.Event()
        self._asked: list[str] = []

    async def run(self) -> TableHandle | None:
        """Returns the table that the player goes on to, if any."""
        if self._seen.seat is None and self._known_rematch:
            await self._dialogue.say(f"Its rematch is at table {self._known_rematch}.")
            return None
        unsubscribe = self._table.subscribe(self._changed.set)
        try:
            while True:
                self._changed.clear()
                await self._report()
                if rematch.is_led_on(self._seen, self._known_rematch):
                    return await self._table.rematch()
                try:
                    if (typed := await self._next_line()) and (table := await self._obey(typed)):
                        return table
                except Refused as refusal:
                    await self._dialogue.say(str(refusal), *self._asked[-1:])
        except Leave:
            return None
        finally:
            unsubscribe()

    @property
    def _choices(self) -> list[str]:
        has_company = sum(seat.kind == "person" for seat in self._seen.seats) > 1
        return [_LOBBY, _PLAY, _REVIEW, *[_DECLINE] * has_company]

    async def _report(self) -> None:
        before, self._seen = self._seen, self._table.snapshot()
        lines = speech.told(new_entries(before.feed, self._seen.feed), self._seen)
        question = self._question()
        if question != self._asked and not rematch.is_led_on(self._seen, self._known_rematch):
            lines += question
        self._asked = question
        await self._dialogue.say(*lines)

    def _question(self) -> list[str]:
        snapshot = self._seen
        if snapshot.seat is None:
            return [_WATCHING]
        if not self._is_waiting:
            return menu("What next?", self._choices, "back")
        others = rematch.not_accepted(snapshot)
        answers = ", ".join(f"{it.label} ({rematch.answer_of(it, snapshot)})" for it in others)
        return [f"The rematch waits for {answers or 'its table'}.", _WAITING]

    @property
    def _is_waiting(self) -> bool:
        return bool(rematch.own_answer(self._seen)) and not self._seen.rematch_code

    async def _next_line(self) -> InputLine | None:
        """None if the table changes first. The line is left for whoever takes it."""
        line, change = self._dialogue.next_line, asyncio.create_task(self._changed.wait())
        try:
            await asyncio.wait([line, change], return_when=asyncio.FIRST_COMPLETED)
        finally:
            change.cancel()
        if self._changed.is_set():
            return None
        if (typed := line.result()) is None:
            raise Quit
        return typed

    async def _obey(self, typed: InputLine) -> TableHandle | None:
        text, word, snapshot = typed.text.strip(), first_word(typed.text), self._seen
        is_command = word in COMMANDS or word in social.COMMANDS
        if snapshot.seat is None and word not in ("say", "mute", "unmute", "leave"):
            # The lobby takes it, as a script expects to be there once the game is over.
            raise Leave
        if self._is_waiting and word == "bots":
            # The new table takes it, and gives the open seats to bots.
            return await self._table.rematch()
        if (
            self._is_waiting
            and typed.scripted
            and not (is_command or word in ("begin", "withdraw"))
        ):
            # It is a move in the rematch.
            await self._changed.wait()
            return None
        self._dialogue.take()
        numbers = [] if self._is_waiting else numbers_in(text)
        is_choice = len(numbers) == 1 and 1 <= numbers[0] <= len(self._choices)
        choice = self._choices[numbers[0] - 1] if is_choice else ""
        if choice == _LOBBY or word == "back":
            raise Leave
        if choice == _REVIEW:
            if table := await PlainReview(self._table, self._dialogue).run():
                return table
            raise Leave
        if (choice == _PLAY and rematch.needs_no_answers(snapshot)) or (
            word == "begin" and self._is_waiting
        ):
            return await self._table.rematch()
        if choice or word == "withdraw":
            await self._table.answer_rematch(choice == _PLAY)
        elif word in social.COMMANDS:
            await self._dialogue.say(*await self._others.obey(text, snapshot))
        elif is_command:
            await self._dialogue.say(*await TableCommands(self._table, snapshot, None).obey(text))
        elif text:
            await self._dialogue.say(f"That is not a choice. {self._asked[-1]}")
        else:
            await self._dialogue.say(*self._asked)
        return None
