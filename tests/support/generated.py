"""Writes random games that use the whole language. They make no sense, and often break.

In a pattern, `<card>` stands for any expression of that type and `<card*>` for a list of them.
`<T>` is one type throughout its pattern, `<n:card>` brings a new name into use for the rest of the
pattern, which `<n>` then repeats, and `<block>` is some statements.
"""

import re
from collections import Counter
from textwrap import indent

from backline_engine.chance import SeededChance
from backline_engine.errors import RuleError
from backline_engine.loading import load_game
from backline_engine.testing.conformance.engines import InStep
from backline_rules.content.sources import Source
from backline_rules.diagnostics import ContentError
from tests.support import patterns

_HOLE = re.compile(r"<([\w*]+)(?::([\w*]+))?>")
_NEW_NAME = re.compile(r"<([a-z]):([\w*]+)>")
_ENTRY = re.compile(r"(?<=[<:_])E(?=\**>)")
_UNCOUNTED_STEPS = 40
_MOST_REPAIRS = 8
_SEEN_BY = ["", *(f", seen by {it}" for it in ("owner", "owner", "others", "team", "nobody"))]


def generated_game(random, lines=10):
    """Its files, without the lines that the checker refuses, and the game, or else None."""
    files = _Writer(random).files(lines)
    for _ in range(_MOST_REPAIRS):
        try:
            return files, load_game([Source("generated", files)])
        except ContentError as error:
            rules = files["play.rules"].splitlines()
            refused = {
                int(it) - 1 for it in re.findall(r"(?m)^generated/play.rules:(\d+)", str(error))
            }
            for number in sorted(refused, reverse=True):
                rules = without_line(rules, number)
            files["play.rules"] = "\n".join(rules) + "\n"
    return files, None


def without_line(lines, number):
    """Its block goes too, and a statement that does nothing takes its place."""
    depth, end = _depth(lines[number]), number + 1
    while end < len(lines) and _depth(lines[end]) > depth:
        end += 1
    is_entry = re.match(r"\s*(else )?m\d+ ", lines[number])
    filler = [" " * depth + 'say "-"'] if depth and not is_entry else []
    return lines[:number] + filler + lines[end:]


def _depth(line):
    return len(line) - len(line.lstrip())


def assert_engines_agree(random):
    """On one generated game. Counts what it met."""
    files, game = generated_game(random)
    try:
        return play_both(game, random) if game else Counter()
    except Exception as error:
        error.add_note(files["table.rules"] + files["play.rules"])
        raise


def play_both(game, random, moves=100):
    """Plays in step, going back to the main menu whenever the rules break. Counts what it met."""
    options = {"size": random.choice([3, 4])}
    blank = game.before_set_up(random.choice([2, 3]), options, SeededChance(random.getrandbits(32)))
    try:
        (engines := InStep(blank)).begin()
    except RuleError:
        return Counter()
    at_menu, met = engines.state.clone(), Counter()
    for _ in range(0 if engines.state.over else moves):
        before = engines.state.clone()
        try:
            seat = random.choice(before.deciding) if before.sealed else None
            offered = engines.moves(seat)
            at_menu = before if "rest" in offered else at_menu
            _play_one(engines, offered, seat, random)
            met["moves"] += 1
            if not engines.state.over:
                continue
        except RuleError:
            met["rule errors"] += 1
        met["handed over"] += engines.handed_over
        engines = InStep(at_menu)
    return met


def _play_one(engines, moves, seat, random):
    _check_steps(engines)
    line = random.choice(sorted({it.partition(":")[0] for it in moves}))
    engines.play(random.choice([it for it in moves if it.partition(":")[0] == line]), seat)
    _check_steps(engines)
    engines.compare_positions()
    if engines.state.over or random.random() < 0.1:
        engines.compare_results()


def _check_steps(engines):
    closures, compiled = engines.steps
    assert closures <= 2 * compiled + _UNCOUNTED_STEPS, "the compiled rules count too few steps"


class _Writer:
    def __init__(self, random):
        self._random, self._count = random, 0
        self._formulas = []
        self._has_secrets = random.random() < 0.75

    def files(self, lines):
        pick = self._random.choice
        table = re.sub("<(seen|hidden|top)>", self._visibility, patterns.TABLE)
        table = table.replace("<grid>", pick(patterns.GRIDS)).replace(
            "<team>", pick(patterns.TEAMS)
        )
        rules = []
        for pattern in patterns.FORMULAS:
            rules.append(self._filled(pattern, {}, 2, 0))
            self._formulas.append(re.search(r"define (\w+)", pattern)[1])
        rules += [self._filled(pick(it), {}, 1, 1) for it in patterns.RULES]
        entries = "".join(self._filled(patterns.SUBMENU, {}, 1, 2) + "\n" for _ in range(lines))
        rules.append(
            'to act:\n    choose one:\n        rest "Rest": stop\n' + indent(entries, " " * 8)
        )
        return {
            "game.toml": patterns.MANIFEST,
            "items.toml": patterns.ITEMS,
            "table.rules": table,
            "play.rules": "\n".join(rules),
        }

    def _visibility(self, found):
        if not self._has_secrets:
            return ""
        hidden = ", seen by nobody"
        ways = {"seen": _SEEN_BY, "hidden": ["", hidden], "top": [hidden, hidden + ", top face up"]}
        return self._random.choice(ways[found[1]])

    def _filled(self, pattern, names, depth, nesting):
        """`names` gives the type of each name in use. A `let` adds to it."""
        own, inner = {}, dict(names)
        for letter in "TU":
            type_ = self._random.choice(patterns.ANY)
            pattern = re.sub(rf"(?<=[<:_]){letter}(?=\**>)", type_, pattern)
        for letter, type_ in _NEW_NAME.findall(pattern):
            self._count += 1
            own[letter] = f"{letter}{self._count}", type_

        def fill(found):
            hole = found[1]
            if hole in own:
                return own[hole][0]
            if hole == "block":
                return self._block(inner, nesting - 1)
            if hole == "entry":
                return self._filled(self._random.choice(patterns.ENTRIES), inner, 1, nesting)
            if hole == "id":
                self._count += 1
                return f"m{self._count}"
            # A leading underscore is for an expression that cannot use this pattern's names.
            return self._expression(hole.lstrip("_"), names if hole[0] == "_" else inner, depth)

        inner |= dict(own.values())
        written = []
        for line in pattern.splitlines():
            written.append(indent(_HOLE.sub(fill, line.lstrip()), " " * _depth(line)))
        if pattern.startswith(("let", "roll", "choose", "may")):
            names |= inner
        return "\n".join(written)

    def _block(self, names, nesting):
        names, kinds = dict(names), patterns.STATEMENTS + patterns.BLOCKS * (nesting > 0)
        return "\n".join(
            self._filled(self._random.choice(kinds), names, self._random.randint(0, 2), nesting)
            for _ in range(self._random.randint(1, 3))
        )

    def _expression(self, type_, names, depth):
        random = self._random
        if type_ in patterns.PLACES:
            return self._filled(random.choice(patterns.PLACES[type_]), names, 0, 0)
        named = [name for name, it in names.items() if it == type_]
        if named and random.random() < (0.3 if depth > 0 else 0.65):
            return random.choice(named[-3:])
        if depth <= 0 or random.random() < 0.15:
            ways = patterns.LEAVES.get(type_) or [f"[<{type_[:-1]}>, <{type_[:-1]}>]"]
            return self._filled(random.choice(ways), names, 0, 0)
        general = [_ENTRY.sub(type_, it) for it in patterns.OF_ANY_TYPE]
        if type_.endswith("*"):
            general += [_ENTRY.sub(type_[:-1], it) for it in patterns.OF_ANY_LIST]
        special = [
            it
            for it in patterns.EXPRESSIONS.get(type_, ())
            if set(re.findall(r"\bf_\w+", it)) <= set(self._formulas)
        ]
        ways = special if special and random.random() < 0.7 else general
        return f"({self._filled(random.choice(ways), names, depth - 1, 0)})"
