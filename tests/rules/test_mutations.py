"""Any mutation of a valid file loads or gives a diagnostic, and never a traceback.

For a longer search, set BACKLINE_MUTATION_ROUNDS to 10 or more.
"""

import os
import random
import re

import pytest

import backline
from backline import library
from backline_engine.game import Game
from backline_rules.cards import cards
from backline_rules.content.sources import Source, read_source
from backline_rules.schema import toml_schema
from backline_rules.text import CONTROL_CHARACTERS
from tests.support import bazaar

pytestmark = pytest.mark.slow

ROUNDS = int(os.environ.get("BACKLINE_MUTATION_ROUNDS", "1"))
PIECE = re.compile(r"\w+|\s+|.", re.DOTALL)
ODDITIES = [
    *"()[]{}\"'#:=,.-*/\\\n\t\r\x00\x1b\x9b\xa0\u202e\ufeff\u0301é日🎸²٣",
    *('"""', "    ", "..", "{{", "\\u001b", "0", "-1", "1.5", "99999999999", "[]", "{}", '""'),
    *("nothing", "this", "you", "true", "remove", "replace", "open", "else", "every", "per"),
    *("players", "effect", "ongoing effect", "list of", "text", "truth", "player", "2024-01-01"),
]
A_MOD = bazaar.mod(
    """\
    [ware.carpet]
    price = 2
    demand = { summer = 1 }

    [ware.teapot]
    name = "Teapot"
    price = 4
    goes_with = "carpet"
    extras = ["gain 1 fame[now]", "lose 1 coins"]
    used = '''
    require coins > 0 because "you have {coins} {coins:coin|coins}"
    may choose rival from players where rival is not you asking "Whom?"
    if rival is nothing:
        roll luck from 1..3
        gain luck * 2 points for "luck"
    else:
        choose one:
            take "Take": lose min(1, rival.coins) rival.coins
            swap "Swap {w}" for each w in stall: move w from stall to hand
    '''

    [charm.amulet]
    remove = true

    [charm.bell]
    power = "when bought(w) if w in (carpet, teapot): gain count(hand) points"
    """,
    """\
    each player has:
        debts: number from 0 to 3, extra is lost
    change cost(ware) by 1 if ware.is_rare
    replace define cost(ware: ware) = 2
    when bought(ware):
        for each other in every ware where other.price > ware.price: gain 1 debts
    """,
)


def mutated(text, rng):
    pieces, lines = PIECE.findall(text), text.splitlines(keepends=True)
    at, line = rng.randrange(len(pieces)), rng.randrange(len(lines))
    words = [at for at, piece in enumerate(pieces) if piece[0].isalnum()]
    match rng.randrange(10):
        case 0:
            del pieces[at]
        case 1:
            pieces.insert(at, rng.choice(ODDITIES))
        case 2:
            pieces[rng.choice(words)] = rng.choice(ODDITIES)
        case 3 | 4 | 5:
            pieces[rng.choice(words)] = pieces[rng.choice(words)]
        case 6:
            del pieces[at + 1 :]
        case 7:
            pieces = lines[:line] + lines[line + 1 :]
        case 8:
            pieces = [*lines[:line], rng.choice(lines), *lines[line:]]
        case 9:
            pieces = [
                *lines[:line],
                rng.choice(("", "  ", " " * 8)),
                lines[line].lstrip(),
                *lines[line + 1 :],
            ]
    return "".join(pieces)


def load_or_diagnose(sources):
    try:
        game = Game(sources)
    except backline.ContentError as error:
        assert error.diagnostics
        assert not CONTROL_CHARACTERS.search(str(error))
        texts = {it.file(path).path: text for it in sources for path, text in it.files.items()}
        for found in error.diagnostics:
            if found.line:
                line = texts[found.path].split("\n")[found.line - 1]
                assert 1 <= found.column <= len(line) + 1
        return False
    shown = [
        *map(str, cards(game.program)),
        *(it for mod in game.program.mods for it in mod.changes),
    ]
    assert not CONTROL_CHARACTERS.search("".join(shown))
    assert toml_schema(game.program)
    try:
        state, bot = game.new(seed=1, logged=True), backline.bot("random", seed=1)
        for _ in range(10):
            if not state.over:
                state.view(state.to_act)
                state.play(bot.choose(state))
    except backline.RuleError as error:
        assert re.match(r".+:\d+: ", str(error))
    return True


def subjects():
    yield pytest.param(lambda: [Source("bazaar", bazaar.FILES)], 150, id="game")
    yield pytest.param(lambda: [Source("bazaar", bazaar.FILES), A_MOD], 150, id="mod")
    for name, count in (("kuhn-poker", 40), ("label-legends", 10), ("garage-rock", 4)):
        yield pytest.param(
            lambda name=name: [read_source(library.game_folder(name), scenarios=True)],
            count,
            id=name,
        )


@pytest.mark.parametrize(("read", "count"), list(subjects()))
def test_a_mutated_file_loads_or_gives_a_diagnostic(read, count):
    *others, source = read()
    assert load_or_diagnose([*others, source])
    paths = [path for path in source.files if not path.endswith(".md")]
    weights = [len(source.files[path]) ** 0.5 for path in paths]
    outcomes = set()
    # Most mutants are refused. Go on until one has also loaded, or the engine is never reached.
    for seed in range(count * ROUNDS + 50):
        if seed >= count * ROUNDS and outcomes == {True, False}:
            break
        rng = random.Random(seed)
        (path,) = rng.choices(paths, weights)
        text = mutated(source.files[path], rng)
        if rng.random() < 0.3 and re.search(r"[^\W_]", text):
            text = mutated(text, rng)
        try:
            outcomes.add(
                load_or_diagnose([*others, Source(source.name, {**source.files, path: text})])
            )
        except Exception as error:
            error.add_note(f"seed {seed}, {path}:\n{text}")
            raise
    assert outcomes == {True, False}


@pytest.mark.parametrize("path", [it for it in bazaar.FILES if not it.endswith(".md")])
def test_a_stray_bracket_on_any_line_is_refused_in_its_own_file(path):
    lines = bazaar.FILES[path].split("\n")
    for at in range(len(lines)):
        text = "\n".join([*lines[:at], f") {lines[at]}", *lines[at + 1 :]])

        with pytest.raises(backline.ContentError) as caught:
            Game([Source("bazaar", {**bazaar.FILES, path: text})])

        assert (f"bazaar/{path}", at + 1) in [(it.path, it.line) for it in caught.value.diagnostics]
