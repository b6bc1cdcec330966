"""Makes the versions that a comparison plays: from mods, or from one value to be swept."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

import tomli

from backline_engine.game import Game
from backline_engine.lab.comparison import Version
from backline_engine.lab.items import item_names
from backline_engine.lab.playtest import Playtest
from backline_engine.loading import load_game
from backline_rules import limits
from backline_rules.content.manifest import MOD_FILE, OptionValue
from backline_rules.content.sources import Source
from backline_rules.content.toml_file import parse_toml
from backline_rules.diagnostics import ContentError, suggest

_SWEEP = re.compile(r"\s*(\w+)\.(\w+)(?:\.(\w+))?\s*=(.*\S.*)", re.DOTALL)
_MOST_VALUES = 20


def with_and_without_mods(modded: Playtest, kept: int = 0) -> list[Version]:
    """The first `kept` mods are in both versions."""
    plain = load_game(modded.game.sources[: 1 + kept])
    mods = modded.game.sources[1 + kept :]
    known = {
        name: value for name, value in modded.options.items() if name in plain.manifest.options
    }
    force = [item for item in modded.force if item in plain.forceable]
    baseline = f"with {_names(plain.sources[1:])}" if kept else "without mods"
    return [
        Version(baseline, replace(modded, game=plain, options=known, force=force)),
        Version(_names(mods), modded, _items_written(mods, plain, modded.game)),
    ]


def _names(mods: Sequence[Source]) -> str:
    return " + ".join(mod.name for mod in mods)


def swept(base: Playtest, sweep: str) -> list[Version]:
    """`sweep` is `KIND.ITEM.FIELD=VALUE,…` or `option.NAME=VALUE,…`. Raises ValueError."""
    match = _SWEEP.fullmatch(sweep)
    if not match or (match[3] is None and match[1] != "option"):
        raise ValueError("write KIND.ITEM.FIELD=VALUE,VALUE or option.NAME=VALUE,VALUE")
    kind, item, name, written = match.groups()
    values = _split(written)
    if len(values) > _MOST_VALUES:
        raise ValueError(f"give at most {_MOST_VALUES} values")
    versions = [Version("as it stands", base)]
    for value in values:
        if name is None:
            # A named option's value may come as TOML text, in quotes.
            if value[0] in "\"'" and _is_toml(value):
                value = parse_toml(f"value = {value}")["value"]
            playtest = replace(
                base, options={**base.options, **parse_options(base.game, [f"{item}={value}"])}
            )
            versions.append(Version(f"option.{item} = {value}", playtest))
        else:
            game = _with_field(base.game, kind, item, name, value)
            label = f"{kind}.{item}.{name} = {value}"
            versions.append(Version(label, replace(base, game=game), [f"{kind}.{item}"]))
    return versions


def parse_options(game: Game, settings: Sequence[str]) -> dict[str, OptionValue]:
    """From `NAME=VALUE`s. Raises ValueError."""
    options = {}
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if name not in game.manifest.options:
            hint = suggest(name, game.manifest.options)
            raise ValueError(f'{game.name} has no option "{name}"{hint}')
        if not equals:
            raise ValueError(f"write {name}=VALUE")
        options[name] = game.manifest.options[name].parse(value)
    return options


def _split(written: str) -> list[str]:
    """At each comma that is not inside a TOML string, list or table."""
    values, value = [], ""
    for piece in written.split(","):
        value = f"{value},{piece}" if value else piece.strip()
        if _is_toml(value) or (value and value[0] not in "[{\"'"):
            values.append(value.strip())
            value = ""
    if value or not values:
        raise ValueError(f"{value or written} is not a whole value")
    return list(dict.fromkeys(values))


def _is_toml(value: str) -> bool:
    try:
        return len(parse_toml(f"value = {value}")) == 1
    except tomli.TOMLDecodeError:
        return False


def _with_field(game: Game, kind: str, item: str, name: str, value: str) -> Game:
    kinds = game.program.kinds
    if kind not in kinds:
        raise ValueError(f'no kind is called "{kind}"{suggest(kind, kinds)}')
    if item not in (ids := kinds[kind].written()):
        raise ValueError(f'no {kind} is called "{item}"{suggest(item, ids)}')
    # A shell takes the quotes off text, so text may come without them.
    toml = value if _is_toml(value) else json.dumps(value, ensure_ascii=False)
    files = {
        MOD_FILE: f"format = {limits.FORMAT}\ngame = {json.dumps(game.id, ensure_ascii=False)}\n",
        "value.toml": f'["{kind}"."{item}"]\n"{name}" = {toml}\n',
    }
    try:
        return load_game([*game.sources, Source("varied", files)])
    except ContentError as error:
        raise ValueError(f"{name} = {value}: {error.diagnostics[0].message}") from None


def _items_written(mods: Sequence[Source], before: Game, after: Game) -> list[str]:
    """Those that the mods add, change or remove."""
    known = item_names(before, after)
    written = (
        f"{kind}.{item}"
        for mod in mods
        for path, text in sorted(mod.files.items())
        if path.endswith(".toml")
        for kind, items in tomli.loads(text).items()
        if isinstance(items, dict)
        for item in items
    )
    return [item for item in dict.fromkeys(written) if item in known]
