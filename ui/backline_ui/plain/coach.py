"""The coach, in lines of text: a hint, and the review of a finished game."""

import asyncio
from collections.abc import Callable, Sequence
from statistics import fmean

from backline_engine.coaching import Suggestion
from backline_engine.protocol import Refused, Snapshot, TableHandle
from backline_rules.diagnostics import counted
from backline_rules.text import plain
from backline_ui.plain import speech
from backline_ui.plain.dialogue import Dialogue, first_word, numbered, numbers_in
from backline_ui.plain.panels import IN_WORDS
from backline_ui.plain.question import Question
from backline_ui.plain.speech import spoken
from backline_ui.presenting.coaching import (
    GameReport,
    chance_words,
    measure_at,
    percent,
    plan_words,
)
from backline_ui.presenting.offline import snapshot_of
from backline_ui.presenting.replay import Replay
from backline_ui.presenting.topics import board_topics

_PARTS = 5
"""A game's chances are read out for so many stretches of it."""
_HELP = (
    "A number: that costly move, and a better one.",
    "move N, next, previous: any move of the game.",
    "board: the table at that move, as its player saw it.",
    "play: play on from that move, in its player's seat, against bots.",
    "seat N, all: list the costly moves of one seat, or of everyone.",
    "An empty line: the chances and the list again.",
    "back: leave the review.",
)


def hint_lines(question: Question, found: Sequence[Suggestion], snapshot: Snapshot) -> list[str]:
    names, measure = snapshot.labels, measure_at(snapshot)
    decision, wanted = question.decision, {it.move.id for it in found}
    moves = (it for it in decision.moves if it.id in wanted)
    labels = {it.id: plain(decision.full_label(it), names) for it in moves}
    lines = []
    for it in (it for it in found if it.move.id in labels):
        words = ", ".join(filter(None, (labels[it.move.id], spoken(plan_words(it, names)))))
        how = question.what_to_type(it.move.id)
        lines.append(f"{chance_words(it.chance, measure)}: {words}. Type {how}.")
    return lines and [f"A bot would choose: {labels.get(found[0].move.id)}", *lines]


class PlainReview:
    def __init__(self, table: TableHandle, dialogue: Dialogue) -> None:
        self._table = table
        self._dialogue = dialogue
        self._seat = table.snapshot().seat
        self._changed = asyncio.Event()
        self._listed: list[int] = []
        self._at: int | None = None

    async def run(self) -> TableHandle | None:
        """Returns the table at which the player plays on, if they choose to. Raises `Quit`."""
        analysis = self._table.analysis()
        self._report = GameReport(await asyncio.to_thread(Replay, self._table.record()), analysis)
        unsubscribe = analysis.subscribe(self._changed.set)
        self._dialogue.is_in_review = True
        try:
            if analysis.progress < 1:
                await self._dialogue.say("Judging the moves. Press enter for what is known so far.")
                await self._wait_until(lambda: analysis.progress == 1, unless_typed=True)
            reply: Sequence[str] = self._overview()
            while first_word(text := await self._dialogue.ask(*reply, self._last_line)) != "back":
                try:
                    if first_word(text) == "play":
                        return await self._play_on()
                    reply = await self._obey(text)
                except Refused as refusal:
                    reply = [str(refusal)]
            return None
        finally:
            self._dialogue.is_in_review = False
            unsubscribe()

    @property
    def _last_line(self) -> str:
        count = len(self._listed)
        choose = f"Choose 1{f' to {count}' * (count > 1)}, or type" if count else "Type"
        return f"{choose} {'play, board, ' * (self._at is not None)}move N, help or back:"

    async def _wait_until(self, condition: Callable[[], bool], *, unless_typed: bool) -> None:
        """A script's lines wait their turn, as it cannot have seen how long this is taking."""
        line = self._dialogue.next_line if unless_typed else None
        while not condition():
            self._changed.clear()
            change = asyncio.create_task(self._changed.wait())
            try:
                await asyncio.wait(filter(None, [change, line]), return_when="FIRST_COMPLETED")
            finally:
                change.cancel()
            if line and line.done():
                if (typed := line.result()) and not typed.scripted:
                    if not typed.text.strip():
                        self._dialogue.take()
                    return
                line = None

    async def _obey(self, text: str) -> Sequence[str]:
        word, at = first_word(text), self._at
        match word, numbers_in(text), numbers_in("".join(text.split(maxsplit=1)[1:])):
            case "", _, _:
                return self._overview()
            case _, [number], _ if 1 <= number <= len(self._listed):
                return await self._go_to(self._listed[number - 1])
            case "move", _, [number]:
                return await self._go_to(number - 1)
            case "next" | "previous", _, _:
                return await self._go_to(0 if at is None else at + (1 if word == "next" else -1))
            case "seat", _, [number] if 1 <= number <= len(self._report.replay.labels):
                self._seat = number - 1
                return self._overview()
            case "all", _, _:
                self._seat = None
                return self._overview()
            case "board", _, _:
                return await self._board()
            case "help" | "?", _, _:
                return _HELP
        raise Refused("That is not a choice.")

    def _overview(self) -> list[str]:
        report = self._report
        last = len(report.replay.moves)
        note = f" ({report.progress})" if report.progress else ""
        title = report.measure.capitalize()
        when = f"in each fifth of {counted(last, 'move')} and at the end"
        lines = [f"{title} {when}, as each player could see it{note}:"]
        for name, points in zip(report.names, report.chances(), strict=True):
            lines.append(f"{name}: {_stretches(points, last) or 'no move judged'}.")
        self._listed = report.costliest(self._seat)
        if not self._listed:
            return [*lines, report.why_none(self._seat)]
        summaries = numbered(spoken(report.summary(it)) for it in self._listed)
        return [*lines, "Moves that cost most:", *summaries]

    async def _go_to(self, at: int) -> list[str]:
        report, replay = self._report, self._report.replay
        if not 0 <= at < len(replay.moves):
            raise Refused(f"The moves are 1 to {len(replay.moves)}.")
        self._at, self._state = at, await asyncio.to_thread(replay.after, at)
        report.analysis.look_at(at)
        await self._wait_until(lambda: report.analysis.has_seen(at), unless_typed=False)
        decision, names = self._state.decision(), replay.seat_names
        assert decision
        mover = replay.mover(at, decision.seat)
        (move,) = (it for it in decision.moves if it.id == replay.moves[at])
        return [
            f"Move {at + 1}, {mover}: {plain(decision.prompt, names)}",
            f"Played: {plain(decision.full_label(move), names)}",
            *(spoken(line).lstrip("✓✗ ") for line in report.verdict(at)),
        ]

    async def _board(self) -> list[str]:
        at, labels = self._chosen_move(), self._report.replay.labels
        preferences = self._table.snapshot().preferences
        snapshot = snapshot_of(self._state, labels, self._state.to_act, preferences, at)
        topics = board_topics(snapshot, IN_WORDS)
        return speech.headline(snapshot) + [it for t in topics for it in speech.topic_lines(t)]

    async def _play_on(self) -> TableHandle:
        return await self._table.play_from(self._chosen_move(), self._state.to_act or 0)

    def _chosen_move(self) -> int:
        if self._at is None:
            raise Refused("Choose a move first.")
        return self._at


def _stretches(points: Sequence[tuple[int, float]], last: int) -> str:
    """The mean chance in each part of the game, and then the result if there is one."""
    parts: dict[int, list[float]] = {}
    for move, chance in points:
        parts.setdefault(move * _PARTS // max(last, 1), []).append(chance)
    said = [percent(fmean(parts[n])) if n in parts else "unknown" for n in range(_PARTS)]
    said += [percent(parts[_PARTS][-1])] if _PARTS in parts else []
    return ", ".join(said) if points else ""
