"""Checks the game or mod that a file belongs to, with the editor's unsaved text laid over it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from backline import library
from backline.workshop.editor.names import Names
from backline.workshop.editor.positions import as_read
from backline_engine.check_lines import failed_checks
from backline_rules.content.file_names import SCENARIO_FOLDER, SCREEN_FILE, is_litter
from backline_rules.content.manifest import GAME_FILE
from backline_rules.content.sources import Source, is_game_or_mod, read_source
from backline_rules.diagnostics import ContentError, Diagnostic, File
from backline_rules.ir.program import Program
from backline_rules.loading import check_content

SUFFIXES = (".rules", ".toml")
_LEAST_SCREEN = 'narrow = ["moves, log"]'


@dataclass
class Project:
    """A game, or a mod over its game, as it stands in the editor."""

    sources: Sequence[Source]
    names: Names
    errors: Sequence[Diagnostic]
    warnings: Sequence[Diagnostic] = ()
    sound: Program | None = None
    """From the last time that it had no mistakes, as only then is card text written."""

    def file(self, path: Path) -> File | None:
        return next((it for it in self.files() if it.path == str(path)), None)

    def files(self) -> Iterator[File]:
        for layer, source in enumerate(self.sources):
            yield from (source.file(name, layer) for name in source.files)

    def edited(self, texts: dict[str, str]) -> list[Source]:
        """Its sources, with other `texts` at some paths."""
        return [
            replace(
                it, files={key: texts.get(it.file(key).path, old) for key, old in it.files.items()}
            )
            for it in self.sources
        ]


def checked(sources: Sequence[Source]) -> Project:
    project = Project(sources, Names(), (), sources[-1].warnings)
    try:
        project.sound, _ = check_content(sources, failed_checks, project.names)
        project.warnings = [*project.warnings, *project.sound.warnings]
    except ContentError as error:
        project.errors = error.diagnostics
    project.names.finish()
    return project


def needed_for(path: Path, sources: Sequence[Source]) -> list[Source]:
    """Nothing depends on the screen or the scenarios, which take half of a check."""
    names = [name for it in sources for name in it.files if it.file(name).path == str(path)]
    own = "".join(names)

    def needed(source: Source) -> Source:
        files = dict(source.files)
        if SCREEN_FILE in files and own != SCREEN_FILE:
            files[SCREEN_FILE] = _LEAST_SCREEN
        if not own.startswith(f"{SCENARIO_FOLDER}/"):
            files = {k: it for k, it in files.items() if not k.startswith(f"{SCENARIO_FOLDER}/")}
        return replace(source, files=files)

    return [needed(it) for it in sources]


def folder_of(path: Path) -> Path | None:
    return next(filter(is_game_or_mod, path.parents), None)


class Projects:
    def __init__(self) -> None:
        self.unsaved: dict[Path, str] = {}
        """The text of each file that is open in the editor."""
        self._checked: dict[Path, Project] = {}

    def project(self, folder: Path, only_for: Path | None = None) -> Project:
        """It is checked again only if one of its files has changed.

        With `only_for`, it may lack what has no bearing on the names in that file.
        """
        try:
            sources = self.sources(folder)
        except ContentError as error:
            return Project((), Names(), error.diagnostics)
        old = self._checked.get(folder)
        if old and old.sources == sources and old.sources[-1].warnings == sources[-1].warnings:
            return old
        new = checked(needed_for(only_for, sources) if only_for else sources)
        new.sound = new.sound or (old.sound if old else None)
        if not only_for:
            self._checked[folder] = new
        return new

    def sources(self, folder: Path) -> list[Source]:
        """Raises ContentError."""
        own = self._source(folder, scenarios=True)
        if GAME_FILE in own.files:
            return [own]
        game = library.game_folder_of(own, folder, ()).resolve()
        return [self._source(game, scenarios=False), own]

    def mods_of(self, game: Path) -> Iterator[Path]:
        """Those inside it, beside it, and among the shipped ones."""
        near = [*game.glob("*/"), *game.glob("*/*/"), *game.parent.glob("*/")]
        for folder in dict.fromkeys(
            it.resolve() for it in (*near, *library.shipped_mods().values())
        ):
            with suppress(ContentError):
                if is_game_or_mod(folder) and folder != game:
                    own = self._source(folder, scenarios=True)
                    if (
                        GAME_FILE not in own.files
                        and library.game_folder_of(own, folder, ()).resolve() == game
                    ):
                        yield folder

    def forget_all_but(self, folders: set[Path]) -> None:
        self._checked = {it: project for it, project in self._checked.items() if it in folders}

    def _source(self, folder: Path, *, scenarios: bool) -> Source:
        source = read_source(folder, scenarios=scenarios)
        known = {source.file(name).path: name for name in source.files}
        files = dict(source.files)
        for path, text in self.unsaved.items():
            if name := known.get(str(path)):
                files[name] = as_read(text)
            elif path.suffix in SUFFIXES and folder_of(path) == folder and not path.exists():
                inside = path.relative_to(folder)
                is_wanted = scenarios or inside.parts[0] != SCENARIO_FOLDER
                if is_wanted and not any(map(is_litter, inside.parts)):
                    files[inside.as_posix()] = as_read(text)
        return replace(source, files=files)
