"""Writes a trained estimate as the tables that `kernel/estimate_readings.c` goes through."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from backline_engine.estimates.features import Features, How, Reading, choices_of, split_step
from backline_engine.estimates.trained import STAGES, Estimate
from backline_engine.runtime.layout import Layout
from backline_engine.wasm import estimate_abi as abi
from backline_engine.wasm.data import Data
from backline_engine.wasm.slots import SlotMap
from backline_rules import limits
from backline_rules.ir.program import Program

_HOWS = {it: getattr(abi, f"READ_{it.upper()}") for it in get_args(How)}


def readings_used(features: Features, estimate: Estimate) -> list[Reading]:
    names = {split_step(it)[0] for it in (estimate.clock, *estimate.weights)}
    cells = (cell for it in names & features.named.keys() for cell in features.named[it].cells)
    firsts = {features.reading_at[it].cell for it in cells}
    return [it for it in features.readings if it.cell in firsts]


class EstimateWriter:
    def __init__(
        self,
        program: Program,
        layout: Layout,
        slots: SlotMap,
        features: Features,
        functions: Mapping[int, int],
    ) -> None:
        """`functions` has, by its cell, that of each formula that may be read."""
        self._program, self._layout, self._slots = program, layout, slots
        self.features, self._functions = features, functions

    def readings(self, readings: Iterable[Reading], data: Data) -> int:
        return data.list([data.add(self._term(it, data)) for it in readings])

    def estimate(self, estimate: Estimate, data: Data) -> int:
        features, options = self.features, self._program.options
        used = readings_used(features, estimate._replace(clock=""))
        clock = readings_used(features, estimate._replace(weights={}))
        spans = (estimate.spans.get(it, (0, 0)) for it in range(limits.SEATS + 1))
        sizes = ((self._slots.of(options[name]), it) for name, it in estimate.sizes.items())
        return data.add(
            abi.Trained(
                terms=self.readings(used, data),
                clock=self.readings((it for it in clock[:1] if it.has_steps), data),
                spans=data.add(*spans),
                sizes=data.list(it for pair in sizes for it in pair),
                sharpness=data.add(_as_words(estimate.sharpness)),
                par=data.add(_as_words(estimate.par)),
                weights=data.add(_as_words(self._by_cell(estimate.weights))),
            )
        )

    def _by_cell(self, weights: Mapping[str, Sequence[float]]) -> list[float]:
        """A step's cell has the weights of all the steps up to it."""
        found = [0.0] * (STAGES * self.features.cells)
        for name, by_stage in weights.items():
            name, step = split_step(name)
            if not (feature := self.features.named.get(name)) or (step and not feature.has_steps):
                continue
            for first, times in feature.cells.items():
                for cell in range(first + step, first + (abi.STEPS if step else 0) + 1):
                    for stage, weight in enumerate(by_stage):
                        found[STAGES * cell + stage] += times * weight
        return found

    def _term(self, reading: Reading, data: Data) -> abi.Term:
        source = seat_bytes = is_zone = 0
        if variable := reading.variable:
            source, is_zone = self._slots.of(variable) + 4 * reading.slot, bool(variable.zone)
            seat_bytes = 4 * self._layout.width(variable) * (variable.owner == "player")
        elif reading.formula:
            source = self._functions[reading.cell]
        elif reading.how == "deciding":
            cells = {at: cell for cell, at in enumerate(choices_of(self._program))}
            source = data.list(cells.get(at, -1) for at in range(len(self._program.code)))
        how = _HOWS[reading.how]
        return abi.Term(how, reading.cell, reading.cells, source, seat_bytes, is_zone, 0)


def _as_words(numbers: Iterable[float]) -> "array[int]":
    return array("i", array("f", numbers).tobytes())
