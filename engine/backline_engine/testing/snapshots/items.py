"""Describes each item: its card, and what comes of it in play."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from backline_engine.errors import RuleError
from backline_engine.game import Game
from backline_engine.loading import load_game
from backline_engine.runtime.layout import CHANCE, FRAME, HALTED, PC, YOU
from backline_engine.state import State
from backline_engine.testing.snapshots.differences import differences
from backline_engine.testing.snapshots.steady import SteadyChance, steady_game
from backline_engine.testing.snapshots.trials import PLAYED, Trials, trials_of
from backline_rules.cards import card
from backline_rules.ir.expressions import Snippet

TRIALS_FILE = "scenarios/snapshots.rules"
"""Where a game keeps its procedures `arrange_KIND` and `try_KIND`."""

_WRITTEN_FILE = "scenarios/(snapshots).rules"
_GAMES = 12
_MOVES = 30
"""Only the openings of games are used, as an edit elsewhere is least likely to change those."""
_MOST_CHOICES = 30
_WIDTH = 96
_NOTHING = "changes nothing where it was tried"


def describe_items(game: Game) -> dict[str, str]:
    program = game.program
    kinds = (kind for kind in program.kinds.values() if not kind.is_generated)
    items = [(kind, at) for kind in kinds for at in kind.written().values()]
    trials = [trials_of(kind, at, program) for kind, at in items]
    runner = _TrialRunner(game, trials)
    texts = {}
    # The literal words show every edit of an effect, and stay the same from release to release.
    literal = replace(
        program, routines=[replace(it, text=it.literal_text) for it in program.routines]
    )
    for (kind, at), own in zip(items, trials, strict=True):
        found = [*runner.outcomes(own)] or [*runner.first_move_with(kind.ids[at])]
        lines = (textwrap.fill(it, _WIDTH, subsequent_indent="  ") for it in found)
        in_play = textwrap.indent("\n".join(lines) or "no move or effect of its own", "  ")
        face = card(kind, at, literal)
        face = replace(face, text=kind.literal_texts.get(at, face.text))
        texts[f"{kind}.{kind.written_ids[at]}"] = f"{face}\nIn play\n{in_play}"
    return texts


class _TrialRunner:
    """The game with a procedure for each statement of the trials, and positions to run them in."""

    def __init__(self, game: Game, trials: Sequence[Trials]) -> None:
        statements = dict.fromkeys(line for it in trials for line in it.statements())
        formulas = dict.fromkeys(line for it in trials for lines in it.formulas for line in lines)
        self._names = {line: f"_trial_{n}" for n, line in enumerate(statements | formulas)}
        text = "".join(f"to {self._names[line]}: {line}\n" for line in statements)
        text += "".join(f"define {self._names[line]} = {line}\n" for line in formulas)
        *earlier, last = game.sources
        self._game = load_game([*earlier, replace(last, files={**last.files, _WRITTEN_FILE: text})])

    @cached_property
    def _openings(self) -> list[tuple[State, str]]:
        return [
            (state.clone(), move)
            for seed in range(_GAMES)
            for state, move in islice(steady_game(self._game, seed), _MOVES)
            if move
        ]

    def outcomes(self, trials: Trials) -> Iterator[str]:
        for label, statements in trials.actions.items():
            is_arranged = trials.arrange and label == PLAYED
            found = (
                self._outcome(start, statement)
                for start in islice(self._starts(trials), 1 if is_arranged else None)
                for statement in statements
            )
            if is_arranged:
                # A mistake in the game's own trial is for its author to hear of.
                self._run(next(self._starts(trials)), statements[0])
            yield f"{label}: {next(filter(None, found), _NOTHING)}"
        for formulas in trials.formulas:
            yield next(self._changed(trials, formulas), f"{formulas[0]}: {_NOTHING}")
        for events in trials.events:
            unmet = f"{events[0].replace('announce', 'when', 1)}: {_NOTHING}"
            yield next(self._triggered(trials, events), unmet)

    def first_move_with(self, item: str) -> Iterator[str]:
        for state, _ in self._openings:
            if move := next((it for it in state.moves() if item in re.split("[:+]", it)), None):
                after = _steadied(state)
                after.play(move)
                assert state.to_act is not None
                # A sealed answer does nothing until the others are in.
                while after.sealed.get(state.to_act) and state.to_act not in after.deciding:
                    after.play(after.moves()[0])
                changes = ", ".join(differences(state, after, state.to_act))
                yield f'the move "{move}": {changes or "leads to a further choice"}'
                return

    def _starts(self, trials: Trials) -> Iterator[State]:
        """Positions to try, those after set-up first, and before all the one that is arranged."""
        positions = sorted((state for state, _ in self._openings), key=lambda it: it.turn == 0)
        if trials.arrange:
            yield self._run(positions[0], trials.arrange)[0]
        yield from positions

    def _pairs(self, trials: Trials) -> Iterator[tuple[State, State]]:
        """Positions without the item in force, and with it."""
        for start in islice(self._starts(trials), _MOVES if trials.hold else 0):
            try:
                yield start, self._run(start, trials.hold)[0]
            except RuleError:
                continue

    def _changed(self, trials: Trials, formulas: list[str]) -> Iterator[str]:
        for pair in self._pairs(trials):
            for line in formulas:
                formula = self._game.program.formulas[self._names[line]]
                snippet = Snippet((), formula.body, self._game.program.ranking[0].place)
                try:
                    old, new = (it.machine.evaluate(it.slots, snippet, it.to_act) for it in pair)
                except RuleError:
                    continue
                if new != old:
                    yield f"while held: {line} {new - old:+}"

    def _triggered(self, trials: Trials, events: list[str]) -> Iterator[str]:
        for without, held in self._pairs(trials):
            for line in events:
                if (outcome := self._outcome(held, line)) not in ("", self._outcome(without, line)):
                    yield f"{line.replace('announce', 'when', 1)}: {outcome}"

    def _outcome(self, start: State, statement: str) -> str:
        """Empty if `statement` changes nothing here, or cannot be carried out."""
        assert start.to_act is not None
        try:
            after, chosen = self._run(start, statement)
        except RuleError:
            return ""
        changes = ", ".join(differences(start, after, start.to_act) + ["game over"] * after.over)
        return f"choosing {' then '.join(chosen)}, {changes}" if chosen and changes else changes

    def _run(self, start: State, statement: str) -> tuple[State, list[str]]:
        """Runs it in the middle of a turn, taking at each choice the first move with an effect."""
        state = _steadied(start)
        chosen: list[str] = []
        state.machine.call(state.slots, self._game.program.procedures[self._names[statement]])
        state.position_changed()
        while (moves := state.moves()) and len(chosen) < _MOST_CHOICES:
            chosen.append(next((it for it in moves[:3] if _has_effect(state, it)), moves[0]))
            state.play(chosen[-1])
        if state.slots[PC] == HALTED:
            for register in (PC, YOU, FRAME):
                state.slots[register] = start.slots[register]
            state.position_changed()
        return state, chosen


def _steadied(state: State) -> State:
    clone = state.clone()
    clone.slots[CHANCE] = SteadyChance()
    return clone


def _has_effect(state: State, move: str) -> bool:
    after = state.clone()
    after.play(move)
    return bool(after.moves() or differences(state, after, state.to_act or 0))
