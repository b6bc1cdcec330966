"""Keeps a game's or a mod's snapshots in its folder, in syrupy's format, and compares with them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from syrupy.data import Snapshot, SnapshotCollection
from syrupy.extensions.amber.serializer import AmberDataSerializer

from backline_engine.game import Game
from backline_engine.loading import load_game
from backline_engine.testing.snapshots import PLAYTHROUGH, describe
from backline_engine.testing.snapshots.items import TRIALS_FILE
from backline_rules.content.sources import Source, path_in, read_source
from backline_rules.diagnostics import ContentError

FILE = Path("__snapshots__", "content.ambr")
SPLIT_FOLDER = FILE.with_suffix("")
"""Takes the place of FILE where that would be long, with a file for each snapshot."""

_MOST_LINES_OF_A_NEW_FILE = 200
_MOST_LINES_OF_A_DIFF = 24


class SnapshotUpdate(NamedTuple):
    to_keep: dict[str, str]
    differences: list[str]
    """For each snapshot that differs from what was kept, its name and the lines that do."""


def compare(game: Game, kept: Mapping[str, str]) -> SnapshotUpdate:
    """`game` is loaded with its scenarios. Raises ContentError or RuleError.

    A mod keeps only the items that it writes or affects. The others are held to its game's.
    """
    base, *mods = game.sources
    if not mods:
        taken = dict(describe(game))
        return SnapshotUpdate(taken, list(_differences(kept, taken)))
    modded, inherited = map(describe, _with_and_without(base, mods[-1]))
    taken = {**dict.fromkeys(inherited, "Removed by the mod"), **modded}
    own = {PLAYTHROUGH} | {
        f"{kind}.{item}"
        for kind in game.program.kinds.values()
        for item, place in zip(kind.written_ids, kind.places, strict=True)
        if place.file.layer == len(mods)
    }
    to_keep = {name: it for name, it in taken.items() if name in own or it != inherited.get(name)}
    return SnapshotUpdate(to_keep, list(_differences({**inherited, **kept}, taken)))


def _with_and_without(base: Source, mod: Source) -> tuple[Game, Game]:
    """A mod's items are tried in the way that its game's are, unless the mod has its own way."""
    with suppress(ContentError):
        trials = read_source(Path(base.folder), scenarios=True).files.get(TRIALS_FILE, "")
        tried = replace(base, files={**base.files, TRIALS_FILE: trials})
        modded = load_game([base if TRIALS_FILE in mod.files else tried, mod])
        return modded, load_game([tried])
    # The game's trials need something that is not here, such as an item that the mod removes.
    return load_game([base, mod]), load_game([base])


def read(folder: Path) -> dict[str, str]:
    """Empty if none have been kept. Raises ContentError."""
    kept: dict[str, str] = {}
    file = path_in(folder, FILE)
    for path in [file] if file.exists() else sorted(path_in(folder, SPLIT_FOLDER).glob("*.ambr")):
        try:
            kept |= {it.name: str(it.data) for it in AmberDataSerializer.read_file(str(path))}
        except UnicodeDecodeError:
            advice = "save it again as UTF-8, or delete it and take new snapshots"
            raise ContentError.about(path, f"this file is not UTF-8 text; {advice}") from None
    return kept


def write(folder: Path, snapshots: Mapping[str, str]) -> Path:
    """Gives the file or folder written to. Whichever is in use stays in use."""
    file, split = path_in(folder, FILE), path_in(folder, SPLIT_FOLDER)
    is_long = sum(text.count("\n") + 3 for text in snapshots.values()) > _MOST_LINES_OF_A_NEW_FILE
    is_split = not file.exists() and (is_long or split.exists())
    files: dict[Path, SnapshotCollection] = {}
    for name, text in snapshots.items():
        # Names that a file system could not tell apart, or hold, share a file.
        path = split / f"{name[:50].lower()}.ambr" if is_split else file
        files.setdefault(path, SnapshotCollection(str(path))).add(Snapshot(name, text))
    for stale in set(split.glob("*.ambr") if is_split else ()) - set(files):
        stale.unlink()
    for path, collection in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        AmberDataSerializer.write_file(collection)
    return split if is_split else file


def _differences(kept: Mapping[str, str], taken: Mapping[str, str]) -> Iterator[str]:
    for name in sorted({*taken, *kept}, key=lambda name: (name == PLAYTHROUGH, name)):
        old, new = kept.get(name, ""), taken.get(name, "")
        if old == new:
            continue
        diff = [*unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm="")][2:]
        lines = [f"  {line[0]} {line[1:].strip()}" for line in diff if not line.startswith("@@")]
        if (more := len(lines) - _MOST_LINES_OF_A_DIFF) > 1:
            lines[_MOST_LINES_OF_A_DIFF:] = [f"  and {more} more lines"]
        how = "is new" if name not in kept else "is gone" if name not in taken else "has changed"
        yield "\n".join([f"{name} {how}", *lines])
