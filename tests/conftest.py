import os
from functools import cache

import typer.main
import typer.testing

# Typer builds every command again for each run, which takes longer than most tests of one.
typer.testing._get_command = cache(typer.main.get_command)

# NumPy's threads spin while they wait, and the tests already fill every core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
