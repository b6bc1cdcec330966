"""game.toml and mod.toml: what a game or mod is called, who can play it, and its options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from backline_rules import limits
from backline_rules.content.toml_file import Key, TomlFile
from backline_rules.diagnostics import Diagnostic, Mistake, Place, Problems, listed, suggest
from backline_rules.text import CONTROL_CHARACTERS
from backline_rules.words import NAME

GAME_FILE = "game.toml"
MOD_FILE = "mod.toml"
GAME_KEYS = (
    *("format", "name", "about", "players", "credits", "notice"),
    *("seat_word", "seat_names", "option"),
)
MOD_KEYS = ("format", "game", "name", "about", "credits")

_MOST_MINUTES = 10_000
_OPTION_KEYS = ("name", "about", "default", "values")
TYPE_WORDS = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    list: "a list in [brackets]",
    dict: "a table",
}
_EXAMPLES = {
    "format": limits.FORMAT,
    "name": '"My Game"',
    "game": '"my-game"',
    "players": "[2, 3]",
    "default": 1,
}
_TRUTH_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

T = TypeVar("T")
OptionValue = bool | int | str


@dataclass(frozen=True)
class GameOption:
    """Something that the host of a table settles before play."""

    id: str
    name: str
    about: str
    default: OptionValue
    values: tuple[OptionValue, ...]
    place: Place

    def parse(self, text: str) -> OptionValue:
        word = text.strip().lower()
        spellings = {str(value).lower(): value for value in self.values}
        if isinstance(self.default, bool):
            spellings |= _TRUTH_WORDS | {"1": True, "0": False}
        return self.checked(spellings.get(word, text))

    def checked(self, value: Any) -> OptionValue:
        if type(value) is not type(self.default) or value not in self.values:
            allowed = listed(str(allowed).lower() for allowed in self.values)
            raise ValueError(f"the option {self.id} is {allowed}, not {value!r:.80}")
        return self.values[self.values.index(value)]


@dataclass(frozen=True)
class Manifest:
    name: str
    player_counts: tuple[int, ...]
    about: str = ""
    credits: str = ""
    notice: str = ""
    minutes: int | None = None
    """Roughly how long a game takes."""
    seat_word: str = "player"
    seat_names: tuple[str, ...] = ()
    options: Mapping[str, GameOption] = field(default_factory=dict)

    def settle(self, players: int, options: Mapping[str, Any]) -> dict[str, OptionValue]:
        """Every option's value at a table. Raises ValueError for a table that cannot be."""
        if type(players) is not int or players not in self.player_counts:
            raise ValueError(
                f"{self.name} is for {listed(self.player_counts)} players, not {players!r}"
            )
        if not isinstance(options, Mapping):
            raise ValueError("options is a dictionary of names and values")
        for name in options:
            if name not in self.options:
                hint = suggest(str(name), self.options)
                raise ValueError(f'{self.name} has no option "{name}"{hint}')
        return {
            name: option.checked(options.get(name, option.default))
            for name, option in self.options.items()
        }


@dataclass(frozen=True)
class ModManifest:
    id: str
    game: str
    name: str
    about: str
    credits: str
    changes: tuple[str, ...] = ()
    """All that it does to the game, for its author."""
    overlaps: tuple[Diagnostic, ...] = ()
    """Each thing that an earlier mod changed too. This mod's change is the one that stands."""
    summary: tuple[str, ...] = ()
    """For players: each card that it changes, and whether it changes rules too."""


def read_manifest(file: TomlFile, problems: Problems, unread: set[str]) -> Manifest:
    """After a mistake, what it gives is fit only for finding more. Bad options go in `unread`."""
    counts: Sequence[int] = range(1, limits.SEATS + 1)
    with problems.collecting():
        counts = _player_counts(file)
    options = {}
    with problems.collecting():
        for name in _get(dict, file, "option", default={}):
            with problems.collecting():
                options[name] = _read_option(file, name, problems)
            if name not in options:
                unread.add(name)
    seat_names: tuple[str, ...] = ()
    with problems.collecting():
        names = _get(list, file, "seat_names", default=[])
        seat_names = tuple(_prose(file, "seat_names", at) for at in range(len(names)))
    texts = _texts(file, problems, name=None, about="", credits="", notice="", seat_word="player")
    minutes = None
    with problems.collecting():
        minutes = _minutes(file)
    return Manifest(
        player_counts=tuple(counts),
        minutes=minutes,
        seat_names=seat_names,
        options=options,
        **texts,
    )


def read_mod_manifest(file: TomlFile, folder_name: str, problems: Problems) -> ModManifest:
    texts = _texts(file, problems, game=None, name=folder_name, about="", credits="")
    return ModManifest(folder_name, texts["game"], texts["name"], texts["about"], texts["credits"])


def unknown_setting(name: str, known: Sequence[str]) -> str:
    hint = suggest(name, known) or f"; the settings are {listed(known, 'and')}"
    return f'there is no setting "{name}"{hint}'


def _texts(file: TomlFile, problems: Problems, **defaults: str | None) -> dict[str, str]:
    """Those with no default are required, and cannot be blank."""
    texts = dict.fromkeys(defaults, "")
    for key, default in defaults.items():
        with problems.collecting():
            texts[key] = _prose(file, key, default=default) or default or ""
            if default is None and not texts[key]:
                raise Mistake(file.value_place(key), f"{key} cannot be blank")
    return texts


def game_keys(file: TomlFile) -> tuple[str, ...]:
    """The keys of game.toml that are settings, not items. A game may have a kind called minutes."""
    return GAME_KEYS if isinstance(file.value().get("minutes"), dict) else (*GAME_KEYS, "minutes")


def _minutes(file: TomlFile) -> int | None:
    if "minutes" not in game_keys(file) or "minutes" not in file.value():
        return None
    if not 1 <= (minutes := _get(int, file, "minutes")) <= _MOST_MINUTES:
        raise Mistake(file.value_place("minutes"), f"minutes is from 1 to {_MOST_MINUTES:,}")
    return minutes


def _player_counts(file: TomlFile) -> list[int]:
    counts = _get(list, file, "players")
    if not counts or not all(type(it) is int and 1 <= it <= limits.SEATS for it in counts):
        raise Mistake(
            file.value_place("players"),
            f"players lists each allowed number of players, from 1 to {limits.SEATS}, as in [2, 3]",
        )
    return sorted(set(counts))


def checked_prose(words: str, place: Place) -> str:
    """`words` on one line. Content is shown in other people's terminals, so it is only text."""
    words = " ".join(words.split())
    if found := CONTROL_CHARACTERS.search(words):
        raise Mistake(place, f"text cannot hold the control character U+{ord(found[0]):04X}")
    if len(words) > limits.TEXT_LENGTH:
        raise Mistake(place, f"a text is at most {limits.TEXT_LENGTH:,} characters long")
    return words


def check_format(file: TomlFile) -> None:
    version = _get(int, file, "format")
    if version > limits.FORMAT:
        raise Mistake(
            file.value_place("format"),
            f"this needs a newer Backline: it is in format {version},"
            f" and this release reads up to format {limits.FORMAT}",
        )
    if version < 1:
        raise Mistake(file.value_place("format"), f"write format = {limits.FORMAT}")


def _read_option(file: TomlFile, name: str, problems: Problems) -> GameOption:
    keys = ("option", name)
    table = _get(dict, file, *keys)
    for key in table:
        if key not in _OPTION_KEYS:
            problems.add(file.place(*keys, key), unknown_setting(key, _OPTION_KEYS))
    values: tuple[OptionValue, ...]
    if "values" in table:
        count = len(_get(list, file, *keys, "values"))
        sort: type[Any] = str if count and isinstance(table["values"][0], str) else int
        values = tuple(_get(sort, file, *keys, "values", at) for at in range(count))
        for at, value in enumerate(values):
            if isinstance(value, str) and not NAME.fullmatch(value):
                message = "a value is a number or a name: letters, digits and _, with no spaces"
                raise Mistake(file.value_place(*keys, "values", at), message)
        if any(isinstance(value, int) and abs(value) > limits.NUMBER for value in values):
            message = f"a number is at most {limits.NUMBER:,}"
            raise Mistake(file.value_place(*keys, "values"), message)
        default = _get(sort, file, *keys, "default")
    else:
        values = (False, True)
        default = _get(bool, file, *keys, "default", default=False)
    if default not in values:
        raise Mistake(file.value_place(*keys, "default"), "the default must be one of the values")
    return GameOption(
        id=name,
        name=_prose(file, *keys, "name", default=name.replace("_", " ").capitalize()),
        about=_prose(file, *keys, "about", default=""),
        default=default,
        values=values,
        place=file.place(*keys),
    )


def _get(wanted: type[T], file: TomlFile, *keys: Key, default: T | None = None) -> T:
    name = next(key for key in reversed(keys) if isinstance(key, str))
    try:
        value = file.value(*keys)
    except KeyError:
        if default is not None:
            return default
        for written in file.value(*keys[:-1]):
            if suggest(written, [name]) and written not in (*GAME_KEYS, *MOD_KEYS):
                place = file.place(*keys[:-1], written)
                raise Mistake(place, unknown_setting(written, [name])) from None
        message = f'"{name}" is missing; add a line such as {name} = {_EXAMPLES[name]}'
        raise Mistake(file.place(*keys[:-1]), message) from None
    if type(value) is not wanted:
        raise Mistake(file.value_place(*keys), f"{name} needs {TYPE_WORDS[wanted]} here")
    return value


def _prose(file: TomlFile, *keys: Key, default: str | None = None) -> str:
    return checked_prose(_get(str, file, *keys, default=default), file.value_place(*keys))
