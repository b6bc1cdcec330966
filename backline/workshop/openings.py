"""Finds the scenario that `play --scenario` names."""

import re
from collections.abc import Iterable
from pathlib import Path

from backline import library
from backline_engine.game import Game
from backline_engine.loading import load_game, opening_with
from backline_rules.content.file_names import SCENARIO_FOLDER
from backline_rules.content.sources import is_game_or_mod, read_source
from backline_rules.diagnostics import ContentError, listed


def load_opening(wanted: str | Path, mods: Iterable[Path] = ()) -> Game:
    """The game that begins where a scenario ends. Raises ContentError.

    `wanted` is a file among a game's or mod's scenarios. If it holds several, it is followed by
    a colon and words from the name of one.
    """
    path, words = Path(wanted), ""
    if (found := re.fullmatch(r"(?is)(.*?\.rules):(.*)", str(wanted))) and not path.is_file():
        path, words = Path(found[1]), found[2].strip()
    if not path.is_file():
        raise ContentError.about(path, "there is no such file")
    if (owner := _owner(path)) is None:
        raise ContentError.about(
            path, f'put this file in the "{SCENARIO_FOLDER}" folder of a game or mod'
        )
    sources = library.load_with_scenarios(owner).sources
    spellings = read_source(owner, scenarios=True).spellings
    extra = [read_source(mod) for mod in mods if mod.resolve() != owner.resolve()]
    game = load_game([*sources, *extra])

    typed = path.resolve().relative_to(owner.resolve()).as_posix()
    file = sources[-1].file(next((it for it in spellings if spellings[it] == typed), typed))
    in_file = [it for it in game.program.scenarios if it.place.file.name == file.name]
    if not in_file:
        raise ContentError.about(path, "this file holds no scenario")
    named = [it for it in in_file if it.name.casefold() == words.casefold()] or [
        it for it in in_file if words.casefold() in it.name.casefold()
    ]
    # A guide's chapters come in order, so the guide alone means its first.
    if len(named) != 1 and (words or not any(it.has("ask") for it in named)):
        names = listed(f'"{it.name}"' for it in named or in_file)
        message = f'say which scenario, as in "{path}:words from its name": {names}'
        raise ContentError.about(path, message)
    return opening_with(game, named[0])


def _owner(path: Path) -> Path | None:
    for folder in (*path.parents, *path.resolve().parents):
        if folder.name.lower() == SCENARIO_FOLDER and is_game_or_mod(folder.parent):
            return folder.parent
    return None
