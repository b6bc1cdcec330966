"""From the files of a game and its mods to a checked program and screen."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from backline_rules.checking.check_lines import report_failed_checks
from backline_rules.checking.checker import Checker
from backline_rules.checking.layers import ItemFile, Layers
from backline_rules.checking.scope import Observer
from backline_rules.content.file_names import SCENARIO_FOLDER, SCREEN_FILE
from backline_rules.content.manifest import (
    GAME_FILE,
    MOD_FILE,
    MOD_KEYS,
    ModManifest,
    check_format,
    game_keys,
    read_manifest,
    read_mod_manifest,
)
from backline_rules.content.sources import Source
from backline_rules.content.toml_file import TomlFile, read_readable
from backline_rules.diagnostics import ContentError, Excerpt, Mistake, Place, Problems, suggest
from backline_rules.ir.program import FailedCheck, Program
from backline_rules.mods import Additions, describe_mods, refuse_double_replacements
from backline_rules.screen.model import Screen
from backline_rules.screen.pages import read_screen
from backline_rules.syntax.nodes import Node
from backline_rules.syntax.recovery import parse_readable


@dataclass
class _Parsed:
    layers: list[Additions] = field(default_factory=list)
    scenarios: list[Node] = field(default_factory=list)
    items: Layers = field(default_factory=Layers)
    screen: TomlFile | None = None
    unread: set[str] = field(default_factory=set)
    """The names in what could not be parsed."""


def check_content(
    sources: Sequence[Source],
    run_checks: Callable[[Program], Iterable[FailedCheck]],
    observer: Observer | None = None,
) -> tuple[Program, Screen]:
    """`sources` are a game and then its mods. Raises ContentError with every mistake found.

    The game's own `check` lines take an engine to work out, which `run_checks` supplies.
    """
    problems, observer = Problems(), observer or Observer()
    try:
        return _checked(sources, run_checks, problems, observer)
    except ContentError:
        if not problems.shared_names:
            raise
    game = _renamed(sources[0], problems.shared_names)
    return _checked([game, *sources[1:]], run_checks, Problems(), observer)


def _renamed(game: Source, names: set[str]) -> Source:
    """A game's names that begin with _ give way to a mod's, which may be older."""
    name = re.compile(rf"\b({'|'.join(names)})\b")
    return replace(game, files={path: name.sub(r"_\1_", it) for path, it in game.files.items()})


def _checked(
    sources: Sequence[Source],
    run_checks: Callable[[Program], Iterable[FailedCheck]],
    problems: Problems,
    observer: Observer,
) -> tuple[Program, Screen]:
    files = _manifest_files(sources, problems)
    parsed = _Parsed()
    program = Program(read_manifest(files[0], problems, parsed.unread))
    knows_player_counts = not problems
    mods = [
        _mod_manifest(file, mod, sources[0].name, problems)
        for file, mod in zip(files[1:], sources[1:], strict=True)
    ]
    for layer, source in enumerate(sources):
        _parse_files(source, layer, files[layer], parsed, problems)
    problems.put_first()

    checker = Checker(program, problems, parsed.unread)
    rules = [node for layer in parsed.layers for node in layer.rules]
    checker.symbols.observer, tomls = observer, [it.toml for it in parsed.items.files]
    observer.began(checker.symbols, [*rules, *parsed.scenarios], tomls, parsed.screen)
    at = Place(files[0].file)
    try:
        checker.check_game(rules, parsed.scenarios, parsed.items, at)
    except RecursionError:
        problems.add(at, "too many formulas or lists are built on one another in a chain")
        problems.raise_if_any()
    if is_sound := not problems:
        checker.write_card_text()
    # The plain screen is made from the rules, so it would only repeat their mistakes.
    if is_sound or parsed.screen:
        with problems.collecting():
            is_modded = (parsed.screen.file.layer if parsed.screen else 0) < len(mods)
            screen = read_screen(parsed.screen, checker, is_modded=is_modded)
    if knows_player_counts:
        report_failed_checks(run_checks(program), parsed.items, problems, is_sound=is_sound)
    problems.raise_if_any()
    program.mods = describe_mods(mods, parsed.layers, parsed.items, checker.symbols)
    return program, screen


def game_of_mod(mod: Source) -> str:
    """The name of the game that `mod` changes. Raises ContentError."""
    problems = Problems()
    with problems.collecting():
        name = read_mod_manifest(_manifest_file(mod, 1), mod.name, problems).game
    problems.raise_if_any()
    return name


def _manifest_files(sources: Sequence[Source], problems: Problems) -> list[TomlFile]:
    """Read first: in a newer format, all else might seem to be full of mistakes."""
    files = []
    for layer, source in enumerate(sources):
        with problems.collecting():
            source.check_limits()
            files.append(_manifest_file(source, layer))
            if source in sources[:layer]:
                raise Mistake(Place(files[-1].file), "this mod is given twice")
    problems.raise_if_any()
    return files


def _manifest_file(source: Source, layer: int) -> TomlFile:
    path = MOD_FILE if layer else GAME_FILE
    if path in source.files:
        file = TomlFile(source.file(path, layer))
        check_format(file)
        return file
    what, other, other_path = (
        ("mod", "game", GAME_FILE) if path == MOD_FILE else ("game", "mod", MOD_FILE)
    )
    if other_path in source.files:
        how = "with --mod, or in Python as backline.load(game, [mod])"
        message = f"this is a {other}, where a {what} is wanted; a mod is given {how}"
        raise Mistake(Place(source.file(other_path)), message)
    hint = suggest(path, source.files).replace("did you mean", "should it be in place of")
    raise Mistake(Place(source.file(path)), f"a {what} needs this file{hint}")


def _mod_manifest(file: TomlFile, mod: Source, game: str, problems: Problems) -> ModManifest:
    manifest = read_mod_manifest(file, mod.name, problems)
    # On a server, a game that a player has sent goes by AUTHOR/FOLDER.
    if manifest.game and manifest.game not in (game, game.rpartition("/")[2]):
        problems.add(file.value_place("game"), f'this mod is for "{manifest.game}", not "{game}"')
        # Laid over the wrong game, nearly every line of it would be reported.
        problems.raise_if_any()
    return manifest


def _parse_files(
    source: Source, layer: int, manifest: TomlFile, parsed: _Parsed, problems: Problems
) -> None:
    parsed.layers.append(added := Additions())
    for path in sorted(source.files):
        file = source.file(path, layer)
        is_scenario = path.startswith(f"{SCENARIO_FOLDER}/")
        if path.endswith(".rules"):
            tree = parse_readable(Excerpt(file.text, file), "file", problems, parsed.unread)
            (parsed.scenarios if is_scenario else added.rules).extend(tree.parts)
        elif is_scenario:
            problems.add(Place(file), "scenarios are written in .rules files")
        elif path == SCREEN_FILE:
            parsed.screen, added.screen = None, Place(file)
            with problems.collecting():
                parsed.screen = TomlFile(file)
        elif file.name == manifest.file.name:
            parsed.items.files.append(
                ItemFile(manifest, MOD_KEYS if layer else game_keys(manifest))
            )
        elif path.endswith(".toml"):
            toml = read_readable(file, problems, parsed.unread)
            parsed.items.files.append(ItemFile(toml))
    refuse_double_replacements(added, problems)
