"""The `cluster` extra of the installation that .ci/wheel names in BACKLINE_PROGRAM."""

import json
import subprocess
from pathlib import Path

from tests.support.openssh import BACKLINE, PATIENCE

# Prints its address, and lasts until its input ends.
CLUSTER = """
import sys, distributed
with distributed.LocalCluster(
    n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
    scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
) as cluster:
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""


def test_a_cluster_gives_the_same_report_as_this_machine(tmp_path):
    def report(*where):
        command = [BACKLINE, "simulate", "pig", "--games", "8", "--json", *where]
        return json.loads(subprocess.check_output(command, cwd=tmp_path, timeout=PATIENCE))

    with subprocess.Popen(
        [Path(BACKLINE).with_name("python"), "-c", CLUSTER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=tmp_path,
    ) as cluster:
        clustered = report("--scheduler", cluster.stdout.readline().strip())

    assert clustered["games"] == 8
    assert clustered == report("--jobs", "1")
