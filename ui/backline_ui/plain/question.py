"""One decision, as numbered choices."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate, groupby

from backline_engine.messages import Decision, Move, Refusal
from backline_engine.protocol import Refused, Snapshot, TableHandle
from backline_rules.screen.model import BoardBody
from backline_rules.text import plain
from backline_ui.plain.dialogue import choose_line, numbered
from backline_ui.plain.panels import IN_WORDS
from backline_ui.plain.speech import spoken
from backline_ui.presenting.chooser import Chooser
from backline_ui.presenting.drawing_memo import DRAWING_ERRORS
from backline_ui.presenting.panel_data import BoardData
from backline_ui.presenting.panel_evaluator import evaluator_for
from backline_ui.presenting.pointer import spelled
from backline_ui.presenting.previews import Previews

# A choice of several is listed whole up to here, and past it is made one pick at a time.
MOST_COMBINATIONS_LISTED = 9
# A preview plays the move, which a very long list cannot afford.
MOST_PREVIEWS = 30
# Past this, the moves that name places are summed up.
MOST_PLACES_LISTED = 40


class Question:
    def __init__(self, table: TableHandle, snapshot: Snapshot, decision: Decision) -> None:
        self.decision = decision
        self.chooser = Chooser(decision)
        self._labels = snapshot.labels
        self._previews = Previews(table.preview, snapshot, IN_WORDS)
        self._places = tuple(f"{kind}." for kind in snapshot.game.program.boards)
        self._snapshot = snapshot
        self._by_picks = bool(decision.candidates) and (
            len(decision.moves) > MOST_COMBINATIONS_LISTED
        )

    def lines(self, *, in_full: bool = False, with_ids: bool = False) -> list[str]:
        choices = self._choices()
        lines = [f"Your move: {plain(self.decision.prompt, self._labels)}".removesuffix(": ")]
        if picks := [self.decision.candidates[row] for row in self.chooser.picked]:
            so_far = ", ".join(plain(pick.label, self._labels) for pick in picks)
            lines.append(f"Picked so far: {so_far}. Type clear to start again.")
        elif self._by_picks:
            lines.append("Pick one at a time, or give all the numbers on one line.")
        elif misplaced := self._misplaced_number():
            number, place = misplaced
            example = f'for {number}, type "{place}" or "play {number}"'
            lines.append(f"Answer with a place in this list: {example}.")
        placed = [it for it in self.decision.moves if self._names_a_place(it)]
        if placed and not self._by_picks:
            lines.append(f"Give a number, or the places, as in: {' '.join(_values(placed[0].id))}")
            if len(placed) > MOST_PLACES_LISTED and not in_full:
                return [*lines, *self._summary(placed), self.last_line]
        moves = [each for each in choices if isinstance(each, Move)]
        is_short = len(choices) <= MOST_PREVIEWS
        previewed = is_short and (self._by_picks or self._previews.can_list(moves))
        if is_short and not previewed:
            lines.append("These moves take too long to work out for all to have a preview.")
        lines += numbered(self._words(each, previewed, with_ids) for each in choices)
        return [*lines, self.last_line]

    @property
    def last_line(self) -> str:
        return choose_line(len(self._choices()), "help")

    def answer(self, numbers: Sequence[int]) -> Move | None:
        """The move that the answer completes, or None if there is more to pick."""
        choices = self._choices()
        if not all(1 <= number <= len(choices) for number in numbers):
            raise Refused("That is not a choice.")
        chosen = [choices[number - 1] for number in numbers]
        if len(chosen) == 1 and isinstance(chosen[0], Move):
            return chosen[0]
        added = [each for each in chosen if isinstance(each, int)]
        if len(added) < len(chosen):
            raise Refused("Give one number.")
        if len(set(numbers)) < len(numbers):
            raise Refused("Give each number only once.")
        chooser, before = self.chooser, [*self.chooser.picked]
        for row in added:
            if not chooser.can_add(row):
                chooser.picked = before
                raise Refused("Those cannot be picked together.")
            chooser.picked.append(row)
        if (move := chooser.move) and (len(added) > 1 or self._choices() == [move]):
            # The table may refuse the move, and the question then stands as it was.
            chooser.picked = before
            return move
        return None

    def what_to_type(self, move_id: str) -> str:
        numbers = (n for n, it in enumerate(self.decision.moves, 1) if it.id == move_id)
        return f"play {move_id}" if self._by_picks else str(next(numbers))

    def named(self, typed: str) -> Move | None:
        """By its id or, on a board, by its places. Raises Refused if those make no one move."""
        moves, wanted = self.decision.moves, spelled(typed)
        exact = next((move for move in moves if move.id == typed), None)
        if exact or not self._places or not wanted or wanted.isdecimal():
            return exact
        begun = [it for it in moves if any(wanted in way for way in self._spellings(it))]
        whole = [it for it in begun if any(wanted == way[-1] for way in self._spellings(it))]
        if len(whole) == 1:
            return whole[0]
        if begun:
            ids = ", ".join(it.id for it in begun[:MOST_PREVIEWS])
            raise Refused(f"Say which: {ids}{' and more' * (len(begun) > MOST_PREVIEWS)}.")
        for refusal in self.decision.refusals:
            if refusal.reason and any(wanted in way for way in self._spellings(refusal)):
                label, reason = (plain(it, self._labels) for it in (refusal.label, refusal.reason))
                raise Refused(f"{label}: {reason}.")
        boards = self._snapshot.game.program.boards.values()
        if any(wanted in map(spelled, board.places.ids) for board in boards):
            raise Refused(f"No move begins at {typed}.")
        if re.fullmatch(r"[a-z]\d{1,3}", wanted):
            raise Refused(f"The board has no {wanted}.")
        return None

    def _spellings(self, move: Move | Refusal) -> list[list[str]]:
        """The beginnings of its id, as it is and with each piece named by its place."""
        values = _values(move.id)
        ways = values, [self._standing.get(it, it) for it in values]
        return [[*accumulate(map(spelled, way))] for way in ways]

    @cached_property
    def _standing(self) -> dict[str, str]:
        """By the id of each piece that a board shows, the name of its place."""
        snapshot, found = self._snapshot, dict[str, str]()
        assert snapshot.view
        with suppress(*DRAWING_ERRORS):
            evaluator = evaluator_for(snapshot, snapshot.view, IN_WORDS)
            panels = (it for it in snapshot.game.screen.look if isinstance(it.body, BoardBody))
            for data in (it for panel in panels for it in evaluator.copies(panel, evaluator.top)):
                for place in data.body.places if isinstance(data.body, BoardData) else ():
                    found |= {tag.partition(".")[2]: place.name for tag in place.about[1:]}
        return found

    def _summary(self, placed: Sequence[Move]) -> list[str]:
        """One line for each run of like moves. All keep the numbers that they have in full."""
        lines = []
        for (is_placed, _), group in groupby(
            enumerate(self.decision.moves, 1),
            lambda it: (self._names_a_place(it[1]), ":" in it[1].id and it[1].id.split(":")[0]),
        ):
            run = [(number, plain(move.label, self._labels)) for number, move in group]
            if is_placed and len(run) > 3:
                (first, its_label), (last, last_label) = run[0], run[-1]
                lines.append(f'{first} to {last}. From "{its_label}" to "{last_label}"')
            else:
                lines += (f"{number}. {label}" for number, label in run)
        starts = dict.fromkeys(_values(it.id)[0] for it in placed)
        if len(starts) <= MOST_PLACES_LISTED:
            lines.append(f"Type one of these for the moves that begin so: {', '.join(starts)}.")
        return [*lines, "Type moves to list them all."]

    def _names_a_place(self, move: Move) -> bool:
        return any(tag.startswith(self._places) for tag in move.touches)

    def _misplaced_number(self) -> tuple[str, int] | None:
        """A move that is a number other than its place in the list, with that place."""
        places = ((number, row + 1) for number, row in self.chooser.numbers.items())
        return next((it for it in places if it[0] != str(it[1])), None)

    def _choices(self) -> Sequence[Move | int]:
        """Moves, and the rows of the candidates that can be picked."""
        if not self._by_picks:
            return self.decision.moves
        chooser = self.chooser
        return [*filter(chooser.can_add, range(chooser.rows)), *filter(None, [chooser.move])]

    def _words(self, choice: Move | int, previewed: bool, with_id: bool) -> str:
        if isinstance(choice, int):
            return plain(self.decision.candidates[choice].label, self._labels)
        words = plain(choice.label, self._labels)
        if self._by_picks:
            words = f"Done: {words}"
        if previewed and (changes := self._previews(choice)):
            words += f" ({'; '.join(map(spoken, changes))})"
        return f"{words} [{choice.id}]" if with_id else words


def _values(move_id: str) -> list[str]:
    return move_id.split(":")[1:] or [move_id]
