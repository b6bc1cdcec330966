"""One decision, as numbered choices."""

from collections import Counter
from collections.abc import Sequence

from backline_engine.messages import Candidate, Decision, Move
from backline_engine.protocol import Refused, Snapshot, TableHandle
from backline_rules.text import plain
from backline_ui.cells.previews import Previews
from backline_ui.plain.dialogue import choose_line, numbered
from backline_ui.plain.speech import spoken
from backline_ui.presenting.chooser import addable

# A choice of several is listed whole up to here, and past it is made one pick at a time.
MOST_COMBINATIONS_LISTED = 9
# A preview plays the move, which a very long list cannot afford.
MOST_PREVIEWS = 30


class Question:
    def __init__(self, table: TableHandle, snapshot: Snapshot, decision: Decision) -> None:
        self.decision = decision
        self.picked: list[Candidate] = []
        self._labels = snapshot.labels
        self._previews = Previews(table.preview, snapshot)
        self._by_picks = bool(decision.candidates) and (
            len(decision.moves) > MOST_COMBINATIONS_LISTED
        )

    def lines(self, *, with_ids: bool = False) -> list[str]:
        choices = self._choices()
        lines = [f"Your move: {plain(self.decision.prompt, self._labels)}".removesuffix(": ")]
        if self.picked:
            so_far = ", ".join(plain(pick.label, self._labels) for pick in self.picked)
            lines.append(f"Picked so far: {so_far}. Type clear to start again.")
        elif self._by_picks:
            lines.append("Pick one at a time, or give all the numbers on one line.")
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
        added = [each for each in chosen if isinstance(each, Candidate)]
        if len(added) < len(chosen):
            raise Refused("Give one number.")
        if len(set(numbers)) < len(numbers):
            raise Refused("Give each number only once.")
        if not self._can_lead_to_a_move(picked := [*self.picked, *added]):
            raise Refused("Those cannot be picked together.")
        is_last_word = len(added) > 1 or not self._addable(picked)
        if is_last_word and (move := self._made_of(picked)):
            return move
        self.picked = picked
        return None

    def named(self, move_id: str) -> Move | None:
        return next((move for move in self.decision.moves if move.id == move_id), None)

    def _choices(self) -> Sequence[Move | Candidate]:
        if not self._by_picks:
            return self.decision.moves
        return [*self._addable(self.picked), *filter(None, [self._made_of(self.picked)])]

    def _addable(self, picked: Sequence[Candidate]) -> list[Candidate]:
        left = list(self.decision.candidates)
        for pick in picked:
            left.remove(pick)
        ids = addable(self.decision, (pick.id for pick in picked))
        return [each for each in left if each.id in ids]

    def _can_lead_to_a_move(self, picks: Sequence[Candidate]) -> bool:
        ids = Counter(pick.id for pick in picks)
        return any(ids <= Counter(move.picks) for move in self.decision.moves)

    def _made_of(self, picks: Sequence[Candidate]) -> Move | None:
        ids = sorted(pick.id for pick in picks)
        return next((move for move in self.decision.moves if sorted(move.picks) == ids), None)

    def _words(self, choice: Move | Candidate, previewed: bool, with_id: bool) -> str:
        words = plain(choice.label, self._labels)
        if isinstance(choice, Candidate):
            return words
        if self._by_picks:
            words = f"Done: {words}"
        if previewed and (changes := self._previews(choice)):
            words += f" ({'; '.join(map(spoken, changes))})"
        return f"{words} [{choice.id}]" if with_id else words
