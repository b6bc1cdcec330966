"""A game's or a mod's folder, held as text so that a record can carry it."""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, NoReturn

import tomli

from backline_rules import limits
from backline_rules.content.file_names import (
    ESTIMATE_FILE,
    HELP_FILE,
    SCENARIO_FOLDER,
    SCREEN_FILE,
    SETTINGS_FILES,
    advice_on_unread,
    is_litter,
    is_plain_text,
    suffix_meant,
)
from backline_rules.content.manifest import GAME_FILE, MOD_FILE
from backline_rules.diagnostics import ContentError, Diagnostic, File, Mistake, Place
from backline_rules.text import CONTROL_CHARACTERS

_TEST_FILES = ("guide.rules", "snapshots.rules")
_SCENARIO = re.compile(r"""^scenario\s*["']""", re.MULTILINE)
_MOST_ENTRIES = 20 * limits.FOLDER_FILES
_TOO_LONG = f"a file holds at most {limits.FILE_BYTES:,} bytes; split this one"
_TOO_MUCH = (
    f"a game or mod holds at most {limits.FOLDER_FILES} files and {limits.FOLDER_BYTES:,} bytes"
)


@dataclass(frozen=True)
class Source:
    name: str
    files: Mapping[str, str]
    folder: str = field(default="", compare=False)
    """Where it was read from, for messages. It is no part of a record."""
    spellings: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Each file's name on disk, where its letter case may differ. Also only for messages."""
    warnings: tuple[Diagnostic, ...] = field(default=(), compare=False)
    """About files in the folder that look meant as content, and are not read as such."""

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.to_json(), sort_keys=True).encode()).hexdigest()

    def file(self, path: str, layer: int = 0) -> File:
        return File(
            str(Path(self.folder or self.name, self.spellings.get(path, path))),
            f"{self.name}/{path}",
            self.files.get(path, ""),
            layer,
        )

    def check_limits(self) -> None:
        """A source may come from a stranger's record, and not through `read_source`."""
        whole = Place(File(self.folder or self.name, self.name))
        size = sum(map(len, self.files.values()))
        if len(self.files) > limits.FOLDER_FILES or size > limits.FOLDER_BYTES:
            raise Mistake(whole, _TOO_MUCH)
        for path, text in self.files.items():
            if CONTROL_CHARACTERS.search(name := f"{self.name}/{path}") or "\n" in name:
                message = "the name of this file or its folder holds something that is not text"
                raise Mistake(Place(replace(self.file(path), text="")), message)
            if len(text) > limits.FILE_BYTES:
                raise Mistake(Place(self.file(path)), _TOO_LONG)

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "files": dict(self.files)}

    def untrained(self) -> "Source":
        """What a record carries. A trained estimate plays no part in replaying a game."""
        return replace(self, files={k: it for k, it in self.files.items() if k != ESTIMATE_FILE})

    @staticmethod
    def from_json(data: Any) -> "Source":
        match data:
            case {"name": str(name), "files": dict(files)} if all(
                isinstance(text, str) for text in (*files, *files.values())
            ):
                return Source(name, files)
        raise ValueError("a source is a name and the text of its files")


def read_source(folder: Path, *, scenarios: bool = False) -> Source:
    """Reads the content files in `folder`. Scenarios are left out unless asked for."""
    if not os.path.isdir(folder):  # noqa: PTH112
        raise ContentError.about(folder, "there is no such folder")
    root = folder.resolve()
    texts: dict[str, str] = {}
    refusals: list[Diagnostic] = []
    unread: dict[str, str] = {}
    size = 0
    for inside in _paths(folder, scenarios):
        path, typed = folder / inside, _normal(inside.as_posix())
        is_help = typed.lower() == HELP_FILE
        if not (is_help or suffix_meant(inside.name) or os.path.isdir(path)):  # noqa: PTH112
            unread[typed] = advice_on_unread(inside.name, _start_of(path))
            continue
        try:
            texts[typed] = text = _read(path, root)
            size += len(text)
        except ContentError as error:
            if is_help and typed != HELP_FILE:
                # Format 1 does not refuse a game for what is in such a file.
                unread[typed] = error.diagnostics[0].message
            else:
                refusals += error.diagnostics
        if len(texts) + len(refusals) > limits.FOLDER_FILES or size > limits.FOLDER_BYTES:
            _refuse(folder, _TOO_MUCH, line=0)
    if refusals:
        raise ContentError(refusals[: limits.MISTAKES])

    spellings = _spellings(texts, folder)
    files = {
        name: texts[typed]
        for name, typed in sorted(spellings.items())
        if scenarios or not name.startswith(f"{SCENARIO_FOLDER}/")
    }
    if ESTIMATE_FILE in unread:
        unread[ESTIMATE_FILE] = _add_estimate(folder / ESTIMATE_FILE, root, files)
    warnings = (
        Diagnostic(str(folder / typed), 0, 0, message)
        for typed, message in sorted(_doubts(texts, spellings, unread))
    )
    return Source(
        _normal(root.name), files, str(folder), spellings, tuple(warnings)[: limits.MISTAKES]
    )


def _add_estimate(path: Path, root: Path, files: dict[str, str]) -> str:
    """Gives the reason if it is left out. Format 1 refuses no folder for a file of this name."""
    try:
        text = _read(path, root)
    except ContentError as error:
        return error.diagnostics[0].message.replace("this file ", "it ", 1)
    size = len(text) + sum(map(len, files.values()))
    if len(files) >= limits.FOLDER_FILES or size > limits.FOLDER_BYTES:
        return _TOO_MUCH
    files[ESTIMATE_FILE] = text
    return ""


def is_game_or_mod(folder: Path) -> bool:
    return has_manifest(folder, GAME_FILE) or has_manifest(folder, MOD_FILE)


def has_manifest(folder: Path, manifest: str) -> bool:
    if os.path.lexists(folder / manifest):
        return True
    if not os.path.lexists(path := path_in(folder, manifest)):
        return False
    try:
        return path.suffix != ".toml" or not _holds_only_items(_read(path, folder.resolve()))
    except ContentError:
        return True


def path_in(folder: Path, inside: str | Path) -> Path:
    """The path `inside` a folder, with each name in whatever letter case it has on disk."""
    for name in Path(inside).parts:
        with suppress(OSError, ValueError):
            if not os.path.lexists(folder / name):
                alike = (it.name for it in folder.iterdir() if it.name.lower() == name.lower())
                name = min(alike, default=name)
        folder /= name
    return folder


def _paths(folder: Path, scenarios: bool) -> Iterator[Path]:
    """Relative to `folder`. They include links to folders, which `_read` refuses."""

    def refuse_unreadable(error: OSError) -> None:
        _refuse(Path(error.filename), f"this folder cannot be read: {error.strerror}", line=0)

    entries, is_content = 0, is_game_or_mod(folder)
    for at, folders, files in os.walk(folder, onerror=refuse_unreadable):
        here = Path(at).relative_to(folder)
        if (entries := entries + len(folders) + len(files)) > _MOST_ENTRIES:
            _refuse(folder, _TOO_MUCH, line=0)
        folders[:] = sorted(
            name
            for name in folders
            if is_content
            and not is_litter(name)
            and (scenarios or here / name != Path(SCENARIO_FOLDER))
            and not is_game_or_mod(Path(at, name))
        )
        yield from (here / name for name in folders if Path(at, name).is_symlink())
        yield from (here / name for name in sorted(files) if not is_litter(name))


def _spellings(texts: Mapping[str, str], folder: Path) -> dict[str, str]:
    """The name that each file has in a source, and the one that it has on disk.

    Format 1 lets items and rules go under any other name than those that Backline looks for. So
    `Screen.toml` with only items in it, or `Scenarios` with no scenario, keeps that meaning, and
    other names keep their capitals, on which the order of items depends.
    """
    test_folders = {SCENARIO_FOLDER} | {
        top
        for typed, text in texts.items()
        if (top := typed.partition("/")[0]).lower() == SCENARIO_FOLDER and _SCENARIO.search(text)
    }

    def meant(typed: str) -> str:
        top, _, rest = typed.partition("/")
        if rest and top in test_folders:
            return (
                f"{SCENARIO_FOLDER}/{rest.lower() if rest.lower() in _TEST_FILES else _plain(rest)}"
            )
        if typed.lower() in SETTINGS_FILES and not _holds_only_items(texts[typed]):
            return typed.lower()
        return _plain(typed)

    spellings: dict[str, str] = {}
    for typed in sorted(texts, key=lambda it: (meant(it) != it, it)):
        if (name := meant(typed)) not in spellings:
            spellings[name] = typed
        elif typed.startswith(f"{SCENARIO_FOLDER}/") and typed == _plain(typed):
            spellings[typed] = typed
        elif name != HELP_FILE:
            _refuse(folder / typed, f"{_twin_of(spellings[name])}; rename or delete one", line=0)
    return spellings


def _plain(typed: str) -> str:
    """A file that has no capitals to keep is known by its name in small letters."""
    path = PurePosixPath(typed)
    if typed.lower() == HELP_FILE or path.suffix != path.suffix.lower():
        return str(path.with_name(path.name.lower()))
    return typed


def _holds_only_items(text: str) -> bool:
    try:
        return all(isinstance(table, dict) for table in tomli.loads(text).values())
    except (ValueError, RecursionError):
        return False


def _twin_of(other: str) -> str:
    return f'this name and "{other}" differ only in letter case'


def _doubts(
    texts: Mapping[str, str], spellings: Mapping[str, str], unread: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """The files that are not read, or not as their author may think, each with a warning."""
    yield from ((typed, f"this file is not read: {why}") for typed, why in unread.items() if why)
    first: dict[str, str] = {}
    for name, typed in spellings.items():
        if (other := first.setdefault(typed.casefold(), typed)) != typed:
            yield typed, f"{_twin_of(other)}; both are read, but some computers keep only one"
        elif name != SCREEN_FILE and PurePosixPath(name).name.lower() == SCREEN_FILE:
            yield (
                typed,
                f"this file is read as items; a screen is a layout in the top {SCREEN_FILE}",
            )
        elif name.lower().startswith(f"{SCENARIO_FOLDER}/") and not name.startswith(
            SCENARIO_FOLDER
        ):
            yield typed, "this file is read as part of the game, as its folder holds no scenario"
        elif name == HELP_FILE and GAME_FILE not in spellings:
            yield typed, f"a mod's help is not shown; describe the mod with about in {MOD_FILE}"
    for typed in texts.keys() - spellings.values():
        yield typed, f"this file is not read: {_twin_of(spellings[HELP_FILE])}"


def _start_of(path: Path) -> str:
    """Enough of a plain text file to tell whether it holds rules or items."""
    with suppress(OSError):
        if is_plain_text(path.name) and path.is_file() and not path.is_symlink():
            with path.open(encoding="utf-8", errors="replace") as file:
                return file.read(2000)
    return ""


def _read(path: Path, root: Path) -> str:
    try:
        if not Path(os.path.realpath(path)).is_relative_to(root):
            _refuse(path, "this is a link to something outside the folder; copy that in instead")
        if not path.is_file():
            _refuse(path, "this is not an ordinary file")
        if (suffix := suffix_meant(path.name)) and not path.name.lower().endswith(suffix):
            _refuse(path, f"to be read, this file's name must end in {suffix}")
        if path.stat().st_size > limits.FILE_BYTES:
            _refuse(path, _TOO_LONG)
        return _normal(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        _refuse(path, "this file is not UTF-8 text; save it again as UTF-8", line)
    except OSError as error:
        _refuse(path, f"this file cannot be read: {error.strerror}")


def _normal(text: str) -> str:
    """An accent may be saved as part of its letter or after it. Both spell the same name."""
    return unicodedata.normalize("NFC", text)


def _refuse(path: Path, message: str, line: int = 1) -> NoReturn:
    raise ContentError([Diagnostic(str(path), line, min(line, 1), message)]) from None
