"""Checks the game or mod that a file belongs to, with the editor's unsaved text laid over it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from backline import library
from backline.workshop.editor.names import Names
from backline.workshop.editor.positions import as_read
from backline_engine.check_lines import failed_checks
from backline_rules.content.file_names import SCENARIO_FOLDER, is_litter
from backline_rules.content.manifest import GAME_FILE
from backline_rules.content.sources import Source, is_game_or_mod, read_source
from backline_rules.diagnostics import ContentError, Diagnostic, File
from backline_rules.ir.program import Program
from backline_rules.loading import check_content

SUFFIXES = (".rules", ".toml")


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


def folder_of(path: Path) -> Path | None:
    return next(filter(is_game_or_mod, path.parents), None)


class Projects:
    def __init__(self) -> None:
        self.unsaved: dict[Path, str] = {}
        """The text of each file that is open in the editor."""
        self._checked: dict[Path, Project] = {}

    def project(self, folder: Path) -> Project:
        """It is checked again only if one of its files has changed."""
        try:
            sources = self.sources(folder)
        except ContentError as error:
            return Project((), Names(), error.diagnostics)
        old = self._checked.get(folder)
        if not old or old.sources != sources or old.sources[-1].warnings != sources[-1].warnings:
            new = self._checked[folder] = checked(sources)
            new.sound = new.sound or (old.sound if old else None)
        return self._checked[folder]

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
