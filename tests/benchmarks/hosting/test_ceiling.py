"""Raises the load until the server cannot keep up. Linux only."""

import resource

from tests.benchmarks.baselines import hold, sized
from tests.benchmarks.hosting.rig import (
    MEGABYTE,
    SEATS,
    lay_tables,
    percentile,
    report,
    report_machine,
    rigged,
    spread,
)

STEPS = sized((50, 100, 150, 200, 250, 300, 400, 500), quick=(1, 2))
BROKEN_SECONDS = 1


def test_the_most_moves_a_second_that_the_server_can_show(tmp_path):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 4096), most_files))
    tables = lay_tables(tmp_path / "data", STEPS[-1], moves_in=range(60))
    report_machine()
    most_moves = seated = 0
    with rigged(tmp_path, "--limit", f"connections={STEPS[-1] * SEATS}") as rig:
        for count in STEPS:
            rig.seat(tables[seated:count])
            seated = count
            played = rig.play(25, may_fall_behind=True)
            report(
                f"{count * SEATS} players",
                f"key {spread(played.figures['key'])};"
                f" {played.moves / played.seconds:.0f} moves a second of {count // 2};"
                f" CPU {played.cpu / played.seconds:.0%}; {rig.memory() / MEGABYTE:.0f} MB",
            )
            most_moves = max(most_moves, played.moves / played.seconds)
            if percentile(played.figures["key"], 95) > BROKEN_SECONDS:
                break
    report_machine()
    hold("ceiling: moves a second", most_moves)
