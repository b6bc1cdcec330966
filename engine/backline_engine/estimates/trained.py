"""The file that holds a trained estimate. It may come from anyone, and from any release."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, Final, NamedTuple

from backline_engine.estimates.features import declared_in, declared_names
from backline_rules import limits
from backline_rules.content.file_names import ESTIMATE_FILE
from backline_rules.content.sources import Source
from backline_rules.diagnostics import Diagnostic
from backline_rules.ir.program import Program

STAGES: Final = 4
"""Everything is learnt for the start, the end, and even steps between. The rest is a blend."""
MOST_WEIGHTS: Final = 2_000
_FORMAT = 1


class Estimate(NamedTuple):
    clock: str
    """The feature whose sum over the players tells how far a game has gone."""
    spans: dict[int, tuple[int, int]]
    """For each number of players that it was trained for, the clock at the start and the end."""
    sizes: dict[str, int]
    """The options that set the size of a board. It is no use on another."""
    worth: str
    """The `worth_digest` that it was trained with."""
    sharpness: Sequence[float]
    """What a side's lead in value is multiplied by, to give its odds."""
    par: Sequence[float]
    """The value at which a side with no rivals has even odds."""
    weights: Mapping[str, Sequence[float]]

    def text(self) -> str:
        """With a line for each feature, so that it can be read."""
        head = {"format": _FORMAT, **self._asdict()}
        del head["weights"]
        return f'{{\n{_lines(head)},\n"weights": {{\n{_lines(self.weights)}\n}}\n}}\n'


def _lines(table: Mapping[str, Any]) -> str:
    return ",\n".join(json.dumps({k: it}, ensure_ascii=False)[1:-1] for k, it in table.items())


def size_options(program: Program) -> list[str]:
    return [it for board in program.boards.values() for it in board.size if isinstance(it, str)]


def worth_digest(program: Program) -> str:
    """Of how `worth` itself is written, without what it calls and what mods add to it."""
    if not program.worth:
        return ""
    place = program.worth.place
    text = re.sub(r"#.*|\s", "", place.file.text[slice(*place.find())])
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def estimate_in(sources: Sequence[Source], program: Program) -> Estimate | None:
    """The last that can be used. Adds a warning to `program` for each that is passed over."""
    # A mod that writes its own `worth` means bots to go by that, and not by earlier training.
    for source in reversed(sources[program.worth.place.file.layer if program.worth else 0 :]):
        if ESTIMATE_FILE in source.files:
            try:
                return _checked(_parsed(source.files[ESTIMATE_FILE]), program)
            except ValueError as error:
                message = f"bots pass this file over, as {error}; delete it, or run backline train"
                program.warnings.append(Diagnostic(source.file(ESTIMATE_FILE).path, 0, 0, message))
    return None


def _checked(estimate: Estimate, program: Program) -> Estimate:
    known = declared_names(program) | {*size_options(program)}
    for name in (*map(declared_in, (estimate.clock, *estimate.weights)), *estimate.sizes):
        if name not in known or (name in estimate.sizes and name not in program.options):
            shown = json.dumps(name.strip("()")[:40])
            raise ValueError(f"it was trained with {shown}, which the game no longer has")
    if estimate.worth != (worth := worth_digest(program)):
        change = "added" if not estimate.worth else "rewritten" if worth else "deleted"
        raise ValueError(f"the game's worth has been {change} since the training")
    return estimate


def _parsed(text: str) -> Estimate:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    match data:
        case {"format": int(version)} if version > _FORMAT:
            raise ValueError("a newer release of Backline made it")
        case {
            "format": 1,
            "clock": str(clock),
            "spans": dict(spans),
            "sizes": dict(sizes),
            "worth": str(worth),
            "sharpness": sharpness,
            "par": par,
            "weights": dict(weights),
        } if (
            0 < len(weights) <= MOST_WEIGHTS
            and all(
                _are_numbers(it, STAGES, (int, float)) for it in (sharpness, par, *weights.values())
            )
            and min(sharpness) >= 0.001
            and _are_numbers([*sizes.values()], len(sizes), (int,))
            and all(_are_numbers(it, 2, (int,)) and it[0] != it[1] for it in spans.values())
            and spans.keys() <= {str(it + 1) for it in range(limits.SEATS)}
        ):
            spans = {int(players): (start, end) for players, (start, end) in spans.items()}
            return Estimate(clock, spans, sizes, worth, sharpness, par, weights)
    raise ValueError("it is damaged, or was not made by training")


def _are_numbers(values: Any, count: int, types: tuple[type, ...]) -> bool:
    return (
        isinstance(values, list)
        and len(values) == count
        and all(type(it) in types and abs(it) <= limits.NUMBER for it in values)
    )
