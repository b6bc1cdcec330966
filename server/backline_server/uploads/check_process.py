"""The program that checks one upload. Each message, in or out, is a line of JSON.

It reads the upload. For a mod it then names the game, and reads that. Last it gives its verdict.
"""

import json
import os
import resource
import sys
from contextlib import suppress
from dataclasses import replace
from typing import Any

from backline_engine.errors import RuleError
from backline_engine.loading import load_game
from backline_rules.content.manifest import GAME_FILE
from backline_rules.content.sources import Source
from backline_rules.diagnostics import ContentError
from backline_rules.loading import game_of_mod

OUT_OF_MEMORY = 3


def main(seconds: int, megabytes: int) -> None:
    os.nice(10)
    memory = megabytes * 10**6
    for limit, soft, hard in (
        (resource.RLIMIT_CPU, seconds, seconds + 1),
        (resource.RLIMIT_DATA, memory, memory),
        (resource.RLIMIT_CORE, 0, 0),
    ):
        # The host may have set a lower one already.
        with suppress(ValueError):
            resource.setrlimit(limit, (soft, hard))
    try:
        _say({"warnings": _check()})
    except (ContentError, RuleError) as error:
        _say({"mistakes": str(error)})
    except MemoryError:
        os._exit(OUT_OF_MEMORY)


def _check() -> list[str]:
    sources = [_read()]
    if GAME_FILE not in sources[0].files:
        _say({"game": game_of_mod(sources[0])})
        sources.insert(0, _read())
    game = load_game(sources)
    game.new(seed=0)
    return [str(replace(it, message=f"warning: {it.message}")) for it in game.program.warnings]


def _read() -> Source:
    source = Source.from_json(json.loads(sys.stdin.readline()))
    # Mistakes then name the files as their author has them.
    return replace(source, folder=source.name.rpartition("/")[2])


def _say(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
