"""The files that `backline new` writes."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path

from backline_engine.game import Game
from backline_engine.loading import load_game
from backline_rules.content.file_names import SCREEN_FILE
from backline_rules.content.manifest import GAME_FILE, MOD_FILE
from backline_rules.content.sources import Source, read_source
from backline_rules.content.toml_file import TomlFile
from backline_rules.diagnostics import ContentError, Excerpt, listed, suggest
from backline_rules.ir.types import NUMBER, Kind
from backline_rules.limits import FORMAT
from backline_rules.syntax.nodes import Node
from backline_rules.syntax.parser import parse

EVERY_ITEM = "all"

Item = tuple[Kind, str]

_FIRST_GAME = Path(__file__).with_name("first_game")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_MOST_CHANGES_TRIED = 4

_HOW_TO_CHANGE = """\
# Each [kind.id] here is laid over the game's item. Fields that you leave out stay as they are.
# An id that the game lacks adds an item, and "remove = true" takes one away.
"""
_HOW_TO_USE = {
    "open": """\
# To change an open rule, copy it without the # signs and write "replace" for "open". To add to
# a formula instead, write "change NAME by 1". These rules are open:
""",
    "event": """\
# To act when something happens, write "when NAME:" and indent what to do beneath it. To use an
# event's values, name them without their types: "when NAME(first, second):". The events are:
""",
}


def game_files(folder_name: str, original: Path = _FIRST_GAME) -> dict[str, str]:
    """A copy under a new name. Snapshots stay behind, as the first edit would fail them."""
    source = read_source(original, scenarios=True)
    manifest = source.file(GAME_FILE)
    start, end = TomlFile(manifest).value_place("name").find()
    renamed = manifest.text[:start] + _quoted(_title(folder_name)) + manifest.text[end:]
    return {**source.files, GAME_FILE: renamed}


def mod_files(folder_name: str, game: Game, copies: Sequence[str]) -> dict[str, str]:
    """Raises LookupError, with a message, for something to copy that the game lacks."""
    manifest = f"""\
# A mod: every .toml and .rules file in this folder is laid over the game named here.
format = {FORMAT}
game = {_quoted(game.id)}

# The lobby shows these, beside a list of what the mod changes.
name = {_quoted(_title(folder_name))}
about = ""
"""
    scenario = f"""\
# Tests of the mod. "backline test FOLDER" runs them. A scenario can set up a position ("given:"),
# fix the dice ("chance"), make moves ("play") and say what must then be true ("expect").

scenario "The game begins" for {game.player_counts[0]} players:
    expect not game_over
"""
    files = {MOD_FILE: manifest, "mod.rules": _rules(game), "scenarios/first.rules": scenario}
    if copies:
        items = dict.fromkeys(item for name in copies for item in _meant_by(name, game))
        return files | _copied(list(items), game)
    return files | {"items.toml": _HOW_TO_CHANGE + _small_change(game, manifest)}


def _rules(game: Game) -> str:
    files = [game.sources[0].file(it) for it in game.sources[0].files if it.endswith(".rules")]
    offered = [node for file in files for node in parse(Excerpt(file.text, file), "file").parts]
    sections = ["# Rules of your own go here. A mod that only changes items does not need any.\n"]
    for start, hint in _HOW_TO_USE.items():
        if rules := [_as_comment(node) for node in offered if node.source.startswith(start)]:
            sections.append(f"{hint}#\n{''.join(rules)}")
    return "\n".join(sections)


def _as_comment(declaration: Node) -> str:
    # A declaration's text runs on over the comments that introduce the next one.
    lines = (it for it in declaration.source.splitlines() if it.strip()[:1] not in ("", "#"))
    return "".join(f"#   {line}\n" for line in lines)


def _small_change(game: Game, manifest: str) -> str:
    """One number raised by 1, in the field that varies most, unless the game's checks forbid it.

    It is commented out: left in by mistake, it would skew every comparison of the mod.
    """
    fields = [
        (kind, printed)
        for kind in game.program.kinds.values()
        for printed in kind.fields.values()
        if printed.type == NUMBER and kind.ids and kind not in game.program.boards
    ]
    fields.sort(key=lambda it: -len(set(it[1].values)))
    for kind, printed in islice(fields, _MOST_CHANGES_TRIED):
        value = printed.values[0]
        change = (
            f"[{_key(kind.name)}.{_key(kind.written_ids[0])}]\n{_key(printed.name)} = {value + 1}\n"
        )
        try:
            load_game([*game.sources, Source("mod", {MOD_FILE: manifest, "items.toml": change})])
        except ContentError:
            continue
        return (
            f"\n# An example: in the game, this number is {value}."
            f" To try it, delete the two # signs below.\n{textwrap.indent(change, '# ')}"
        )
    return ""


def _meant_by(name: str, game: Game) -> list[Item]:
    kinds = {name: it for name, it in game.program.kinds.items() if not it.is_generated}
    every = [(kind, item) for kind in kinds.values() for item in kind.written()]
    found = [
        (kind, item)
        for kind, item in every
        if name in (EVERY_ITEM, kind.name, f"{kind}.{item}") or (name == item and name not in kinds)
    ]
    if not every:
        raise LookupError(f"{game.name} has no items to copy")
    if not found:
        names = (f"{kind}.{item}" if "." in name else item for kind, item in every)
        hint = suggest(name, [*names, *kinds]) or f"; its kinds are {listed(kinds, 'and')}"
        raise LookupError(f'{game.name} has no item or kind called "{name}"{hint}')
    return found


def _copied(items: Sequence[Item], game: Game) -> dict[str, str]:
    """The items as the game writes them, in files of the same names, with those files' comments."""
    source, files, left = game.sources[0], {}, dict.fromkeys(items)
    for path in source.files:
        if not path.endswith(".toml") or path == SCREEN_FILE:
            continue
        toml = TomlFile(source.file(path))
        if not (here := [it for it in items if it[1] in toml.data.get(it[0].name, ())]):
            continue
        if path != GAME_FILE and len(here) == sum(map(len, toml.data.values())):
            files[path] = f"{_HOW_TO_CHANGE}\n{toml.file.text}"
        else:
            heading = takewhile(lambda line: line.startswith("#"), toml.file.text.splitlines(True))
            tables = ["".join(_table(toml, *item)) for item in here]
            parts = [_HOW_TO_CHANGE, "".join(heading) * (path != GAME_FILE), *tables]
            files["items.toml" if path == GAME_FILE else path] = "\n".join(filter(None, parts))
        for item in here:
            del left[item]
    if left:
        # These are only named in the game's rules, so there is nothing to copy but their ids.
        tables = ["".join(_table(None, *item)) for item in left]
        files["named.toml"] = "\n".join([_HOW_TO_CHANGE, *tables])
    return files


def _table(toml: TomlFile | None, kind: Kind, item: str) -> Iterator[str]:
    yield f"[{_key(kind.name)}.{_key(item)}]\n"
    written = toml.value(kind.name, item) if toml else {}
    for name in written:
        assert toml
        yield f"{_key(name)} = {_value(toml, kind.name, item, name)}\n"
    if others := [name for name in kind.fields if name not in written]:
        hint = f"It can also have: {', '.join(others)}"
        yield textwrap.fill(hint, 100, initial_indent="# ", subsequent_indent="# ") + "\n"


def _value(toml: TomlFile, *keys: str) -> str:
    # A table may be spread over dotted keys or a heading of its own, so it has no one text.
    if isinstance(table := toml.value(*keys), dict):
        pairs = ", ".join(f"{_key(key)} = {_value(toml, *keys, key)}" for key in table)
        return f"{{ {pairs} }}"
    start, end = toml.value_place(*keys).find()
    return toml.file.text[start:end]


def _key(name: str) -> str:
    return name if _BARE_KEY.fullmatch(name) else _quoted(name)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _title(folder_name: str) -> str:
    words = " ".join(re.sub("[-_]", " ", folder_name).split()) or folder_name
    return words[:1].upper() + words[1:]
