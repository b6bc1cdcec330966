"""A visit to one table: tells what happens, and asks when it is the player's move."""

import asyncio
import time
from collections.abc import Sequence

from backline_engine.messages import Move
from backline_engine.protocol import Refused, Snapshot, TableHandle, authors_of, credited
from backline_ui.plain import social, speech
from backline_ui.plain.dialogue import Dialogue, InputLine, Quit, first_word, numbers_in
from backline_ui.plain.question import Question
from backline_ui.plain.secrets import newly_seen
from backline_ui.plain.social import Social
from backline_ui.plain.table_commands import COMMANDS, NUDGE, Leave, TableCommands
from backline_ui.presenting.describe import RATED
from backline_ui.presenting.feed import new_entries

LINES_ON_ARRIVAL = 10


class PlainTable:
    def __init__(self, table: TableHandle, dialogue: Dialogue, others: Social) -> None:
        self._others = others
        self._table = table
        self._dialogue = dialogue
        self._changed = asyncio.Event()
        self._seen = table.snapshot()
        self._said: dict[str, Sequence[str]] = {}
        self._question: Question | None = None
        self._asked_at = 0.0
        self._turn_announced: int | None = None

    async def run(self) -> None:
        """Returns when the game is over or the player leaves the table. Raises `Quit`."""
        unsubscribe = self._table.subscribe(self._changed.set)
        try:
            await self._dialogue.say(*self._welcome())
            is_first = True
            while True:
                self._changed.clear()
                await self._report(self._table.snapshot())
                if self._seen.status in ("finished", "stopped"):
                    return
                if is_first:
                    # Whoever sent a line before arriving meant it for this question.
                    is_first, self._asked_at = False, 0
                if typed := await self._line_unless_changed():
                    await self._answer(typed)
        except Leave:
            return
        finally:
            unsubscribe()

    def _welcome(self) -> list[str]:
        snapshot = self._seen
        mods = "".join(f", with {credited(mod)}" for mod in snapshot.game.program.mods)
        role = " You are watching." if snapshot.seat is None else ""
        rated = ", rated" * snapshot.rated
        lines = [f"Table {snapshot.code}: {credited(snapshot.game)}{mods}{rated}.{role}"]
        if authors_of(snapshot.game) and snapshot.seat is not None:
            lines.append("To pin a note to a move, for the author, type: note TEXT")
        if snapshot.rated and snapshot.status == "waiting":
            lines.append(RATED)
        if snapshot.ticket:
            lines.append(f"To get your seat back, use this secret ticket: join {snapshot.ticket}")
        if snapshot.status == "waiting":
            lines.append(f"Invite friends with: {snapshot.invitation}")
            lines += [f"Or in a browser: {snapshot.link}"] * bool(snapshot.link)
            lines.append("To take a seat, type: sit" if role else "Or type: invite NAME")
        lines += self._if_new("seats", self._seats(snapshot))
        feed = snapshot.feed
        news = len(feed) if snapshot.news_from is None else snapshot.news_from
        lines += speech.told(feed[max(len(feed) - LINES_ON_ARRIVAL, 0) : news], snapshot)
        if feed[news:]:
            lines.append(
                "Since you last looked:" if snapshot.has_returned else "Since your last turn:"
            )
            lines += speech.told(feed[news:], snapshot)
        return lines + newly_seen(None, snapshot)

    async def _report(self, snapshot: Snapshot) -> None:
        lines = self._if_new("seats", self._seats(snapshot))
        lines += speech.told(new_entries(self._seen.feed, snapshot.feed), snapshot)
        lines += newly_seen(self._seen, snapshot)
        lines += _newly_answered(self._seen, snapshot)
        self._seen = snapshot
        lines += self._if_new("answer", speech.sealed_answer(snapshot))
        lines += self._if_new("problem", [snapshot.problem] if snapshot.problem else [])
        lines += self._if_new("state", _state(snapshot))
        if snapshot.decision is None:
            self._question = None
            if snapshot.to_act is not None:
                self._turn_announced = None
        elif self._question is None or self._question.decision != snapshot.decision:
            self._question = Question(self._table, snapshot, snapshot.decision)
            lines += self._announce_turn(snapshot) + self._question.lines()
            self._asked_at = time.monotonic()
        await self._dialogue.say(*lines)

    def _announce_turn(self, snapshot: Snapshot) -> list[str]:
        turn = snapshot.view.turn if snapshot.view else 0
        is_new_turn = turn != self._turn_announced
        if not (is_new_turn or (snapshot.is_simultaneous and not snapshot.answer)):
            return []
        self._turn_announced = turn
        if is_new_turn and snapshot.preferences.bell:
            self._dialogue.console.bell()
        lines = speech.headline(snapshot)
        if snapshot.deadline is not None:
            lines.append(f"You have {round(snapshot.deadline - time.monotonic())} seconds.")
        return lines

    def _seats(self, snapshot: Snapshot) -> Sequence[str]:
        """They are told as they fill and at the start. After that, comings and goings are noise."""
        is_news = "waiting" in (snapshot.status, self._seen.status)
        return (not is_news and self._said.get("seats")) or speech.seat_lines(snapshot)

    def _if_new(self, topic: str, lines: Sequence[str]) -> list[str]:
        before, self._said[topic] = self._said.get(topic), lines
        return [] if lines == before else list(lines)

    async def _line_unless_changed(self) -> InputLine | None:
        line = self._dialogue.next_line
        change = asyncio.create_task(self._changed.wait())
        try:
            await asyncio.wait([line, change], return_when=asyncio.FIRST_COMPLETED)
            if self._changed.is_set():
                return None
            if (typed := line.result()) is None and not self._goes_on_without_input():
                raise Quit
            if typed and self._is_early(typed) and await self._dialogue.ends_after_next_line():
                typed = typed._replace(scripted=True)
            if typed is None or self._must_wait_for_its_question(typed):
                await change
                return None
        finally:
            change.cancel()
        self._dialogue.take()
        return typed

    def _goes_on_without_input(self) -> bool:
        """A watcher sees the game out, and a player sees what the bots answer."""
        snapshot = self._seen
        if snapshot.seat is None:
            return True
        return self._question is None and any(
            seat == snapshot.seat or snapshot.seats[seat].kind != "person"
            for seat in snapshot.deciding
        )

    def _is_command(self, text: str) -> bool:
        """Outside a playtest, `note` stays free to be the id of a game's move."""
        word = first_word(text)
        return word in COMMANDS and (word != "note" or bool(authors_of(self._seen.game)))

    def _is_social(self, typed: InputLine) -> bool:
        """These words came after games could have them as moves' ids, so a move wins. A script's
        lone word waits for its question, as it may turn out to be one."""
        words, question = typed.text.split(), self._question
        if first_word(typed.text) not in (*social.COMMANDS, NUDGE):
            return False
        if question:
            return not question.named(typed.text.strip())
        return len(words) > 1 or not typed.scripted or self._seen.seat is None

    def _is_early(self, typed: InputLine) -> bool:
        """Whether a line that came alone would be refused for coming before its question."""
        is_answer = bool(typed.text.strip()) and not self._is_command(typed.text)
        is_before = self._question is None or typed.at < self._asked_at
        return is_answer and is_before and not typed.scripted

    def _must_wait_for_its_question(self, typed: InputLine) -> bool:
        is_answer = not (self._is_command(typed.text) or self._is_social(typed))
        return typed.scripted and is_answer and self._question is None

    async def _answer(self, typed: InputLine) -> None:
        text, question = typed.text.strip(), self._question
        try:
            if move := self._move_in(typed):
                await self._table.play(move.id, self._seen.revision)
                self._question = None
            elif self._is_social(typed) and first_word(text) == NUDGE:
                await self._dialogue.say(f"You have nudged {', '.join(await self._table.nudge())}.")
            elif self._is_social(typed):
                await self._dialogue.say(*await self._others.obey(text, self._seen))
            elif question and (numbers_in(text) or not text):
                await self._dialogue.say(*question.lines())
            else:
                lines = await TableCommands(self._table, self._seen, question).obey(text or "table")
                await self._dialogue.say(*lines)
        except Refused as refusal:
            await self._dialogue.say(str(refusal), *([question.last_line] if question else []))

    def _move_in(self, typed: InputLine) -> Move | None:
        numbers, question = numbers_in(typed.text), self._question
        name = typed.text.strip()
        if first_word(name) == "play":
            name = name[len("play") :].strip()
        elif self._is_command(name):
            return None
        named = question.named(name) if question else None
        if not (numbers or named):
            return None
        if question is None:
            raise Refused("It is not your move.")
        if typed.at < self._asked_at and not typed.scripted:
            raise Refused("That was typed before the question, so it was not played.")
        return question.answer(numbers) if numbers else named


def _state(snapshot: Snapshot) -> list[str]:
    if snapshot.status == "finished":
        return speech.standings(snapshot)
    if snapshot.status == "stopped":
        return ["This table is stopped."]
    if snapshot.status == "waiting":
        bots = " Type bots to give the open seats to bots." if snapshot.is_host else ""
        return [f"The game starts once every seat is taken.{bots}"]
    if snapshot.seat is not None and (own := snapshot.seats[snapshot.seat]).stand_in:
        return [] if own.resigned else ["A bot is playing for you. Type back to take over."]
    people = [seat for seat in snapshot.deciding if snapshot.seats[seat].kind == "person"]
    people = [seat for seat in people if not snapshot.seats[seat].missed]
    if not people or snapshot.seat in people:
        return []
    return [f"Waiting for {speech.named(people, snapshot)}."]


def _newly_answered(before: Snapshot, now: Snapshot) -> list[str]:
    """For a player who is still deciding. The others are told whom the table waits for."""
    if now.decision is None or now.decision != before.decision:
        return []
    fresh = (now.seats[seat] for seat in now.answered if seat not in before.answered)
    return [f"{seat.label} has answered." for seat in fresh if seat.kind == "person"]
