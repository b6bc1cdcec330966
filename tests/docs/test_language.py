import re

import pytest

import backline
from backline_rules import limits
from backline_rules.checking import space
from backline_rules.checking.functions import FUNCTIONS
from backline_rules.text import plain
from backline_rules.words import RESERVED_WORDS
from tests.support.samples import DOCS, blocks, run_page

PAGE = DOCS / "language.md"
TEXT = PAGE.read_text(encoding="utf-8")
BOARDS = DOCS / "boards.md"


def examples_in(text):
    return [
        (written.replace("\\|", "|"), gives)
        for table in re.findall(r"\| Gives \| Notes \|\n((?:\|.*\n)+)", text)
        for written, gives in re.findall(r"(?m)^\| `(.*?)` \| (.*?) \|", table)
    ]


EXAMPLES = examples_in(TEXT)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("language")
    run_page(PAGE, folder)
    return folder


@pytest.mark.parametrize("mods", [[], ["orchard"]])
@pytest.mark.parametrize("players", [1, 2, 3])
def test_the_sample_game_plays_to_its_end(folder, players, mods):
    game = backline.load(folder / "market", mods=[folder / mod for mod in mods])
    for seed in range(10):
        state = game.new(players=players, seed=seed, options={"rounds": 8})
        bot = backline.bot("random", seed=seed)
        while not state.over:
            state.play(bot.choose(state))
            assert state.broken_invariants() == []
        assert state.winners


def test_each_expression_gives_what_its_row_says(folder):
    lines = [f"    let row{at} = {written}\n" for at, (written, _) in enumerate(EXAMPLES)]
    lines += [f'    say "={{row{at}}}"\n' for at in range(len(EXAMPLES))]
    mod = folder / "examples"
    mod.mkdir()
    (mod / "mod.toml").write_text('format = 1\ngame = "market"\n')
    (mod / "rows.rules").write_text("when sold:\n" + "".join(lines))
    state = backline.load(folder / "market", mods=[mod]).new(players=2, seed=1)

    bought = next(move for move in state.moves() if move.startswith("buy:"))
    for move in (bought, "work", "sell", bought.removeprefix("buy:")):
        state.play(move)

    said = [text[1:] for line in state.log(0) if (text := plain(line.text)).startswith("=")]
    assert list(zip([written for written, _ in EXAMPLES], said, strict=True)) == EXAMPLES


def test_each_function_of_a_board_gives_what_its_row_says(tmp_path):
    run_page(BOARDS, tmp_path)
    rows = examples_in(BOARDS.read_text(encoding="utf-8"))
    lines = "".join(f'    say "{{{written}}}"\n' for written, _ in rows)
    rules = tmp_path / "raid" / "play.rules"
    rules.write_text(rules.read_text().replace("to set_up:\n", f"to set_up:\n{lines}"))
    state = backline.load(tmp_path / "raid").new(seed=1)

    assert [plain(line.text) for line in state.log(0)] == [gives for _, gives in rows]
    assert set(space.FUNCTIONS) <= {
        written.removeprefix("count(").split("(")[0] for written, _ in rows
    }
    while not state.over:
        state.play(state.moves()[-1])


def test_every_function_has_an_example():
    shown = {written.partition("(")[0] for written, _ in EXAMPLES}
    assert set(FUNCTIONS) - shown == set()


# As released in 0.1.0. Never edit it: a new word would break the content that has it as a name.
FORMAT_1_WORDS = """
add and announce as asking because by change choose clear deal do each else empty end every
false for from gain if in is let lose may move not nothing of one onto or ordered pay per
remove repeat require roll say set showing shuffle stop tell then this times to true turn
when where while you your
"""


def test_the_parser_and_the_page_reserve_the_words_of_format_1():
    (listed,) = (text for language, text in blocks(PAGE) if text.startswith("add and"))
    assert listed.split() == FORMAT_1_WORDS.split()
    assert sorted(RESERVED_WORDS) == FORMAT_1_WORDS.split()


# How each row of the table begins, and the limits that it gives, in order.
LIMIT_ROWS = {
    "A file": ["FILE_BYTES"],
    "A game or mod": ["FOLDER_FILES", "FOLDER_BYTES"],
    "Depth of one rule": ["NESTING"],
    "Words and signs": ["LINE_WORDS"],
    "Mistakes": ["MISTAKES"],
    "Values on all items": ["PRINTED_VALUES"],
    "Players": ["SEATS"],
    "Values in a position": ["STATE_VALUES"],
    "A number": ["NUMBER"],
    "Entries in a list or zone": ["LIST_LENGTH"],
    "Cells from the centre": ["GROWING_REACH"],
    "A column or row": ["MAP_REACH"],
    "A distance": ["NO_WAY"],
    "Entries in a list of lists": ["NESTED_ENTRIES"],
    "Characters in a text": ["TEXT_LENGTH", "FILLED_TEXT_LENGTH"],
    "Procedures": ["CALL_DEPTH"],
    "Steps of work for one move": ["STEPS"],
    "Steps of work for all `check`": ["CHECK_STEPS"],
    "Steps for drawing one frame": ["FRAME_STEPS"],
    "Steps for drawing a moment": ["GLIMPSE_STEPS"],
    "Lines of log": ["LOG_LINES", "LOG_BYTES"],
    "Moves, rolls and shuffles": ["TABLE_STEPS", "TABLE_CHARACTERS"],
    "Entries in all the lists": ["POSITION_ENTRIES"],
    "Moves at one choice": ["MOVES"],
    "`as each of` blocks": ["GATHERS"],
    "Forced moves": ["FORCED_MOVES"],
    "Moves in one game": ["GAME_MOVES"],
}


@pytest.mark.parametrize(("row", "names"), LIMIT_ROWS.items(), ids=LIMIT_ROWS)
def test_each_limit_is_stated_in_its_own_row(row, names):
    table = TEXT.partition("## Limits")[2]
    (stated,) = re.findall(rf"(?m)^\| {re.escape(row)}[^|]*\|(.*)\|$", table)
    assert re.findall(r"\d+(?:,\d+)*", stated) == [f"{getattr(limits, it):,}" for it in names]


def test_every_limit_has_a_row():
    in_rows = {name for names in LIMIT_ROWS.values() for name in names}
    assert {name for name in vars(limits) if name.isupper()} - in_rows == {"FORMAT"}
