from functools import cache

import typer.main
import typer.testing

# Typer builds every command again for each run, which takes longer than most tests of one.
typer.testing._get_command = cache(typer.main.get_command)
