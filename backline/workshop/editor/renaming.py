"""Renames something throughout a game and its mods, and checks the result before offering it."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from backline import library
from backline.workshop.editor.names import Span, Symbol, spans_of
from backline.workshop.editor.projects import Project, Projects, checked
from backline_rules.checking.checker import WORTH
from backline_rules.checking.declarations import COMMON_FIELDS
from backline_rules.checking.outcomes import TEAM
from backline_rules.diagnostics import File
from backline_rules.ir.program import PLAY, SET_UP
from backline_rules.words import NAME, RESERVED_WORDS, reserved_message

_LOOKED_FOR = {("procedure", PLAY), ("procedure", SET_UP), ("value", TEAM), ("value", WORTH)}


class CannotRename(Exception):
    """The message says why, to the user."""


def renamable(project: Project, file: File, offset: int) -> tuple[Span, set[Symbol]]:
    """The name there, and all that would have to be renamed with it."""
    if project.errors:
        cause = project.errors[0].headline
        raise CannotRename(f"Put the mistakes right first, as one may hide a use: {cause}")
    if not (found := project.names.at(file, offset)):
        raise CannotRename("There is no name of the game's own here.")
    span, mentions = found
    symbols = _tied_to({it.symbol for it in mentions}, project)
    for symbol in sorted(symbols):
        _refuse_if_not_own(symbol, project)
    return span, symbols


def _tied_to(symbols: set[Symbol], project: Project) -> set[Symbol]:
    """Where one word stands for two things, neither can be renamed without the other."""
    names, meanings = {it.name for it in symbols}, defaultdict(set)
    for mention in project.names.mentions:
        for span in spans_of(mention) if mention.symbol.name in names else ():
            meanings[span].add(mention.symbol)
    while more := {it for each in meanings.values() if each & symbols for it in each} - symbols:
        symbols = symbols | more
    return symbols


def _refuse_if_not_own(symbol: Symbol, project: Project) -> None:
    family, name = symbol
    declared = [it for it in project.names.mentions if it.symbol == symbol and it.declares]
    is_common = family.startswith("field of") and name in COMMON_FIELDS
    is_written = any(any(spans_of(it)) for it in declared[:1])
    if symbol in _LOOKED_FOR or is_common or not is_written:
        raise CannotRename(f'"{name}" is a name that Backline gives or looks for, so it must stay.')
    if len(project.sources) > 1 and any(not it.place.file.layer for it in declared):
        game = project.sources[0]
        is_shipped = Path(game.folder).is_relative_to(library.CONTENT.resolve())
        advice = "which comes with Backline" if is_shipped else "so rename it in that game's files"
        raise CannotRename(f'"{name}" belongs to {game.name}, {advice}.')


def rename(projects: Projects, project: Project, file: File, offset: int, new: str) -> list[Span]:
    """Where to write `new`. Raises CannotRename."""
    _, symbols = renamable(project, file, offset)
    new = unicodedata.normalize("NFC", new)
    old = next(iter(symbols)).name
    if new == old:
        return []
    if new in RESERVED_WORDS:
        raise CannotRename(f"{reserved_message(new)}.")
    if not NAME.fullmatch(new):
        raise CannotRename("A name has only letters, digits and _, and begins with a letter.")
    if new in {name for family, name in _LOOKED_FOR if Symbol(family, old) in symbols}:
        raise CannotRename(f'Backline looks for the name "{new}", so the game would change.')

    affected = [(project, symbols)]
    # Local names are numbered afresh in each project, and no mod can see one.
    shared = {it for it in symbols if not it.family.removeprefix("local ").isdecimal()}
    game = Path(project.sources[0].folder)
    for folder in projects.mods_of(game) if shared and len(project.sources) == 1 else ():
        texts = projects.sources(folder)[-1].files.values()
        if any(old in it or new in it for it in texts):
            mod = projects.project(folder)
            if mod.errors:
                raise CannotRename(
                    f"The mod {folder.name} may use this name, and has mistakes:"
                    f" {mod.errors[0].headline}"
                )
            affected.append((mod, _tied_to(shared, mod)))

    for it, meant in affected:
        wanted = {Symbol(symbol.family, new) for symbol in meant}
        if taken := next((m for m in it.names.mentions if m.declares and m.symbol in wanted), None):
            raise CannotRename(f'The name "{new}" is taken: it is declared at {taken.place}.')
    spans = sorted({span for it, meant in affected for span in it.names.written(meant)})
    for it, _ in affected:
        _try_out(it, spans, new)
    return spans


def _try_out(project: Project, spans: Iterable[Span], new: str) -> None:
    """Afterwards there must be no mistake, and every name must mean what it did."""
    texts = {it.path: it.text for it in project.files()}
    for path, start, end in sorted(spans, reverse=True):
        if path in texts:
            texts[path] = texts[path][:start] + new + texts[path][end:]
    after = checked(project.edited(texts))
    if after.errors:
        raise CannotRename(f"The game would not load: {after.errors[0].headline}")
    before = [it.symbol for it in project.names.mentions]
    now = [it.symbol for it in after.names.mentions]
    # Two lists of symbols say the same if their entries pair off one to one.
    pairs = set(zip(before, now, strict=False))
    if not (len(before) == len(now) and len(pairs) == len(set(before)) == len(set(now))):
        raise CannotRename(f'"{new}" is in use there already, so the rules would change meaning.')
