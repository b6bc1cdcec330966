"""The games and mods on offer, kept in step with their folders."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from backline_engine.game import Game
from backline_engine.loading import load_game
from backline_engine.scenarios.lessons import GUIDE_FILE
from backline_rules.content.manifest import GAME_FILE, MOD_FILE, ModManifest
from backline_rules.content.sources import Source, has_manifest, path_in, read_source
from backline_rules.diagnostics import ContentError, Diagnostic, listed, suggest
from backline_rules.loading import game_of_mod
from backline_rules.text import CONTROL_CHARACTERS

_WATCHED_SUFFIXES = (".toml", ".rules", ".md", ".json", "")
_QUIET_MILLISECONDS = 150
"""Editors save in several steps. Files are read once they have been left alone this long."""


class NotOffered(LookupError):
    """No game or mod has the name asked for. The message is one line, fit for a player."""


@dataclass(frozen=True)
class CatalogueChange:
    """A folder that was loaded, found broken or taken away."""

    folder: Path
    error: ContentError | None = None
    is_offered: bool = True
    warnings: tuple[Diagnostic, ...] = ()

    def __str__(self) -> str:
        name = self.folder.name
        if self.error is None:
            outcome = f"{name} is {'loaded' if self.is_offered else 'no longer offered'}"
            return "\n".join([outcome, *(f"warning: {it}" for it in self.warnings)])
        outcome = "new tables get its last good version" if self.is_offered else "it is not offered"
        return f"{name} cannot be loaded, so {outcome}:\n{self.error}"


@dataclass
class _Loaded:
    """One reading of the folders. It is replaced whole, so another thread never sees half."""

    games: dict[Path, Game] = field(default_factory=dict)
    mods: dict[Path, ModManifest] = field(default_factory=dict)
    mod_sources: dict[Path, Source] = field(default_factory=dict)
    problems: dict[Path, ContentError] = field(default_factory=dict)
    mod_bases: dict[Path, Game] = field(default_factory=dict)
    """The game that each mod was checked against."""
    warnings: dict[Path, tuple[Diagnostic, ...]] = field(default_factory=dict)

    def read(self, folder: Path) -> Source:
        source = read_source(folder)
        self.warnings[folder] = source.warnings
        return source

    def source(self, folder: Path) -> Source | None:
        if folder in self.games:
            return self.games[folder].sources[0]
        return self.mod_sources.get(folder)


class Catalogue:
    """Each of `folders` is a game, a mod, or holds some. Later ones replace earlier namesakes.

    Broken content is never raised: it is listed in `problems`, and its last good version stays.
    """

    def __init__(self, folders: Iterable[Path]) -> None:
        self._roots = [folder.expanduser().resolve() for folder in folders]
        self._loaded = _Loaded()
        self.refresh()

    @property
    def games(self) -> tuple[Game, ...]:
        return tuple(self._loaded.games.values())

    @property
    def problems(self) -> dict[Path, ContentError]:
        return dict(self._loaded.problems)

    @property
    def warnings(self) -> list[Diagnostic]:
        return [it for found in self._loaded.warnings.values() for it in found]

    def mods(self, game_id: str) -> tuple[ModManifest, ...]:
        return tuple(mod for mod in self._loaded.mods.values() if mod.game == game_id)

    def mod_sources(self, game_id: str) -> list[tuple[ModManifest, Source]]:
        loaded = self._loaded
        mods = ((folder, mod) for folder, mod in loaded.mods.items() if mod.game == game_id)
        return [(mod, loaded.mod_sources[folder]) for folder, mod in mods]

    def game(self, name: str, mods: Sequence[str] = ()) -> Game:
        """A game with mods laid over it in order, each by its id or its name.

        Raises NotOffered, or ContentError for mods that do not work together.
        """
        games = self.games
        game = games[index_named(name, games, "game", "here")]
        with_sources = self.mod_sources(game.id)
        offered = [mod for mod, _ in with_sources]
        chosen = dict.fromkeys(index_named(mod, offered, "mod", f"for {game.name}") for mod in mods)
        sources = [with_sources[at][1] for at in chosen]
        return load_game([*game.sources, *sources]) if mods else game

    def has_guide(self, game_id: str) -> bool:
        return self._guide_folder(game_id) is not None

    def guide(self, game_id: str) -> Game | None:
        """The game with its guided first game loaded, if it has one. Raises ContentError."""
        if (folder := self._guide_folder(game_id)) is None:
            return None
        return load_game([read_source(folder, scenarios=True)])

    def _guide_folder(self, game_id: str) -> Path | None:
        folders = (folder for folder in self._loaded.games if folder.name == game_id)
        return next((folder for folder in folders if path_in(folder, GUIDE_FILE).is_file()), None)

    def refresh(self) -> list[CatalogueChange]:
        """Reads the folders again, and loads what has changed."""
        old, new = self._loaded, _Loaded()
        for folder in self._find(GAME_FILE, new.problems):
            _load_game(folder, old, new)
        for folder in self._find(MOD_FILE, new.problems):
            _load_mod(folder, old, new)
        for root in self._roots:
            if not root.is_dir():
                new.problems[root] = ContentError.about(root, "there is no folder of this name")
            elif not _folders_with(GAME_FILE, root) and not _folders_with(MOD_FILE, root):
                new.problems[root] = ContentError.about(
                    root,
                    f"there is no game in this folder, and no mod: a game is a folder with a"
                    f" {GAME_FILE}, and a mod one with a {MOD_FILE}",
                )
        self._loaded = new
        return [
            CatalogueChange(
                folder,
                new.problems.get(folder),
                new.source(folder) is not None,
                new.warnings.get(folder, ()),
            )
            for folder in {**old.games, **old.mods, **new.games, **new.mods, **new.problems}
            if old.source(folder) != new.source(folder)
            or old.warnings.get(folder, ()) != new.warnings.get(folder, ())
            or str(old.problems.get(folder)) != str(new.problems.get(folder))
        ]

    async def watch(self, report: Callable[[CatalogueChange], None]) -> None:
        """Refreshes whenever a file is saved, until cancelled. Loading is done in a thread."""
        from watchfiles import awatch

        if not (roots := [root for root in self._roots if root.is_dir()]):
            return
        # The first look catches what was saved before the watching began.
        is_stale = True
        async for saved in awatch(
            *roots,
            watch_filter=lambda _, path: Path(path).suffix.lower() in _WATCHED_SUFFIXES,
            step=_QUIET_MILLISECONDS,
            rust_timeout=1000,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            if not (is_stale := is_stale or bool(saved)):
                continue
            try:
                changes = await asyncio.to_thread(self.refresh)
            except OSError:
                # A folder went while it was being read. The next look finds things settled.
                continue
            is_stale = False
            for change in changes:
                report(change)

    def _find(self, manifest: str, problems: dict[Path, ContentError]) -> list[Path]:
        found: dict[str, Path] = {}
        for root in self._roots:
            in_root: dict[str, Path] = {}
            for folder in _folders_with(manifest, root):
                if (first := in_root.setdefault(folder.name, folder)) != folder:
                    what = "games" if manifest == GAME_FILE else "mods"
                    message = f'two {what} are called "{folder.name}": this one and {first}'
                    problems[folder] = ContentError.about(folder, message)
            found |= in_root
        return list(found.values())


def _folders_with(manifest: str, root: Path) -> list[Path]:
    depths = ("", "[!.]*/", "[!.]*/[!.]*/")
    any_case = "".join(f"[{letter}{letter.upper()}]" for letter in manifest)
    found = (path.parent for depth in depths for path in sorted(root.glob(depth + any_case)))
    return [folder for folder in dict.fromkeys(found) if has_manifest(folder, manifest)]


def _load_game(folder: Path, old: _Loaded, new: _Loaded) -> None:
    if folder in old.games:
        new.games[folder] = old.games[folder]
    try:
        if (source := new.read(folder)) != old.source(folder):
            new.games[folder] = load_game([source])
    except ContentError as error:
        new.problems[folder] = error


def _load_mod(folder: Path, old: _Loaded, new: _Loaded) -> None:
    games = {game.id: game for game in new.games.values()}

    def offer(source: Source) -> None:
        name = game_of_mod(source)
        if name not in games:
            raise ContentError.about(
                folder / MOD_FILE, f'no game is called "{name}"{suggest(name, games)}'
            )
        if source == old.source(folder) and games[name] is old.mod_bases.get(folder):
            new.mods[folder] = old.mods[folder]
        else:
            (new.mods[folder],) = load_game([*games[name].sources, source]).program.mods
        new.mod_sources[folder], new.mod_bases[folder] = source, games[name]

    try:
        offer(new.read(folder))
    except ContentError as error:
        new.problems[folder] = error
        # An edit to its game may have left even the last good version behind.
        with suppress(ContentError):
            if folder in old.mods:
                offer(old.mod_sources[folder])


def index_named(name: str, offered: Sequence[Game | ModManifest], what: str, where: str) -> int:
    for names in ([it.id for it in offered], [it.name for it in offered]):
        if name.casefold() in (folded := [it.casefold() for it in names]):
            return folded.index(name.casefold())
    typed = " ".join(CONTROL_CHARACTERS.sub("", name[:60]).split())
    ids = listed((it.id for it in offered), "and")
    known = f"The {what}s {where} are: {ids}." if offered else f"There are none {where}."
    raise NotOffered(f'No {what} is called "{typed}". {known}')
