"""A short line for each position of a replayed record, to compare one release with another.

The lines of a release are saved with its fixtures, so what goes into them must never change.
"""

import json
from hashlib import sha256

from backline_engine.records.timeline import Timeline


def _digest(value):
    return sha256(json.dumps(value).encode()).hexdigest()[:6]


def step_lines(record):
    """The seat to act, the scores, a digest of the moves on offer, and one of everyone's logs."""
    timeline, lines = Timeline(record), []
    for state in map(timeline.after, range(len(timeline.moves) + 1)):
        logs = [
            ["".join(span.text for span in line.text) for line in state.log(viewer)]
            for viewer in (None, *range(state.players))
        ]
        scores = ",".join(map(str, state.scores))
        lines.append(f"{state.to_act} {scores} {_digest(state.moves())} {_digest(logs)}")
    return lines
