"""Finds games and mods by name or folder."""

import os.path
import warnings
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from backline_engine.game import Game
from backline_engine.loading import load_game
from backline_rules.content.manifest import GAME_FILE, MOD_FILE
from backline_rules.content.sources import Source, has_manifest, is_game_or_mod, read_source
from backline_rules.content.toml_file import TomlFile
from backline_rules.diagnostics import ContentError, Diagnostic, listed, suggest
from backline_rules.loading import game_of_mod

Folder = str | PathLike[str]

_PACKAGE = Path(__file__).parent
# A wheel carries the content inside the package; a checkout keeps it next door.
CONTENT = _PACKAGE / "content" if (_PACKAGE / "content").is_dir() else _PACKAGE.parent / "content"


def shipped_games() -> dict[str, Path]:
    """The games that come with Backline, by name, with the examples last."""
    return _shipped(GAME_FILE)


def shipped_mods() -> dict[str, Path]:
    return _shipped(MOD_FILE)


def _shipped(manifest: str) -> dict[str, Path]:
    found = sorted(CONTENT.rglob(manifest), key=lambda path: (len(path.parts), path))
    return {path.parent.name: path.parent for path in found}


def game_folder(game: Folder) -> Path:
    shipped = shipped_games()
    # A mod may have its game's name.
    if str(game) in shipped and not has_manifest(Path(game), GAME_FILE):
        return shipped[str(game)]
    return _folder(game, shipped, "game")


def mod_folder(mod: Folder) -> Path:
    return _folder(mod, shipped_mods(), "mod")


def _folder(name: Folder, shipped: Mapping[str, Path], what: str) -> Path:
    """A folder of content comes before a shipped game or mod of the same name."""
    path = Path(name)
    if str(name) in shipped and not is_game_or_mod(path):
        return shipped[str(name)]
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for some names)
        return path
    if os.path.lexists(path):
        raise ContentError.about(path, f"this is a file; give the {what}'s folder")
    hint = suggest(str(name), shipped)
    if shipped and not hint and len(path.parts) == 1:
        hint = f"; Backline comes with {listed(shipped, 'and')}"
    raise ContentError.about(path, f"there is no such {what} or folder{hint}")


def folders_meant_by(name: Folder) -> list[Path]:
    """The game or mod that has this name, or holds this path; or else those that it holds."""
    path = Path(name)
    if os.path.lexists(path) and not is_game_or_mod(path):
        for above in (*path.parents, *path.absolute().parents):
            if is_game_or_mod(above):
                return [above]
    folder = _folder(name, shipped_games() | shipped_mods(), "game")
    if is_game_or_mod(folder):
        return [folder]
    depths = ("[!.]*/", "[!.]*/[!.]*/", "[!.]*/[!.]*/[!.]*/")
    inside = (it for depth in depths for it in sorted(folder.glob(depth)) if is_game_or_mod(it))
    return list(inside) or [folder]


def load(game: Folder, mods: Iterable[Folder] = ()) -> Game:
    """A game with mods laid over it in order, each by its shipped name or its folder.

    Raises ContentError. Where two mods change the same thing, the later wins, with a warning.
    There is also one for each file that looks meant as content and is not read.
    """
    if isinstance(mods, str):
        raise TypeError("mods is a list of folders")
    sources = [read_source(it) for it in (game_folder(game), *map(mod_folder, mods))]
    loaded = load_game(sources)
    of_files = (it for source in sources for it in source.warnings)
    for warning in (*of_files, *loaded.program.warnings, *overlaps(loaded)):
        warnings.warn(warning.headline, stacklevel=2)
    return loaded


def overlaps(game: Game) -> list[Diagnostic]:
    return [overlap for mod in game.program.mods for overlap in mod.overlaps]


def load_with_scenarios(game_or_mod: Folder, games: Iterable[Path] = ()) -> Game:
    """A game, or a mod laid over the game that it names, with that one folder's scenarios.

    That game is looked for among `games`, beside and around the mod, and then among those shipped.
    """
    folder = _folder(game_or_mod, shipped_games() | shipped_mods(), "game")
    source = read_source(folder, scenarios=True)
    if GAME_FILE in source.files:
        return load_game([source])
    if MOD_FILE not in source.files:
        near = suggest(GAME_FILE, source.files) or suggest(MOD_FILE, source.files)
        hint = near.replace("did you mean", "should one be in place of")
        raise ContentError.about(folder, f"this folder has no {GAME_FILE} and no {MOD_FILE}{hint}")
    return load_game([read_source(game_folder_of(source, folder.resolve(), games)), source])


def game_and_mods(game_or_mod: Folder, mods: Iterable[Path] = ()) -> tuple[Folder, list[Path]]:
    """Where a mod is named in place of a game: its game, and the mod ahead of the other `mods`."""
    folder = _folder(game_or_mod, shipped_games() | shipped_mods(), "game")
    if has_manifest(folder, GAME_FILE) or not has_manifest(folder, MOD_FILE):
        return game_or_mod, list(mods)
    others = [it for it in mods if it.resolve() != folder.resolve()]
    return game_folder_of(read_source(folder), folder.resolve(), ()), [folder, *others]


def game_folder_of(mod: Source, folder: Path, games: Iterable[Path]) -> Path:
    name, shipped = game_of_mod(mod), shipped_games()
    for place in (*games, folder.parent / Path(name).name, *folder.parents):
        if has_manifest(place, GAME_FILE) and place.resolve().name == name:
            return place
    if name in shipped:
        return shipped[name]
    hint = suggest(name, shipped) or "; keep a mod for a game of your own beside that game"
    at = TomlFile(mod.file(MOD_FILE)).value_place("game")
    raise ContentError([Diagnostic.at(at, f'no game is called "{name}"{hint}')])
