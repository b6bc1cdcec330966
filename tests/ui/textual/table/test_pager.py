import pytest

from backline_engine.loading import load_game
from backline_rules.content.sources import Source
from tests.support.fairground import fairground
from tests.support.table_screen import SeededTable, in_a_loop, viewing


@pytest.fixture
def table():
    return SeededTable(fairground())


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ([], "Most coins wins."),
        (["down"], "It goes round"),
        (["end"], "Sell them."),
        (["3"], "Sell them."),
    ],
)
@in_a_loop
async def test_the_rules_open_at_the_topic_in_hand(table, keys, words):
    async with viewing(table) as viewer:
        await viewer.press(*keys, "question_mark")

        assert words in viewer.text
        assert "for:" not in viewer.text


@in_a_loop
async def test_a_search_lists_only_the_topics_that_match_and_marks_the_words(table):
    async with viewing(table) as viewer:
        await viewer.press("slash", *"prizes", "enter")
        assert "▶ Prizes" in viewer.text
        assert "Aim" not in viewer.text

        await viewer.press("tab")
        assert (viewer.lit, "It goes round" in viewer.text) == ("prizes", True)

        await viewer.press("slash", *"(q1", "enter", "down", "tab")
        assert 'Nothing here mentions "(q1"' in viewer.text

        await viewer.press("escape")
        assert "Aim" in viewer.text
        assert not table.played


@in_a_loop
async def test_the_rules_say_what_the_tables_mods_change():
    files = {
        "mod.toml": 'format = 1\ngame = "fairground"\nname = "Dear bears"\n',
        "prizes.toml": "[prize.bear]\nprice = 8\n",
    }
    table = SeededTable(load_game([*fairground().sources, Source("dear", files)]))
    async with viewing(table) as viewer:
        assert "FAIRGROUND +1 mod" in viewer.text

        await viewer.press("slash", *"mods", "enter")

        assert "Mod: Dear bears" in viewer.text
        assert "3 → 8" in viewer.text


@in_a_loop
async def test_w_gives_every_reason_and_l_the_whole_log(table):
    async with viewing(table) as viewer:
        await viewer.press("enter", "w")
        assert "✗ it costs 9 coins" in viewer.text

        await viewer.press("escape", "l")
        assert "▶ Log and chat" in viewer.text
        assert "Moth visits the Tent" in viewer.text


@in_a_loop
async def test_a_card_opens_by_a_click_or_from_the_move_that_names_it(table):
    async with viewing(table) as viewer:
        await viewer.click("Bear")
        assert "Bear: Soft and large" in viewer.text

        await viewer.press("escape", "3", "i")
        assert "Bear: Soft and large" in viewer.text


@in_a_loop
async def test_what_was_open_closes_when_the_keyboard_changes_hands(table):
    async with viewing(table) as viewer:
        await viewer.press("tab", "tab")
        table.change(seat=None, pass_to=1, decision=None, view=table.state.view_for(None))
        await viewer.press()

        assert "Bear" not in viewer.text
        assert "▶ Moth's bag" not in viewer.text


@in_a_loop
async def test_a_game_with_no_screen_still_shows_what_is_on_each_card():
    async with viewing(SeededTable(fairground(screen=None))) as viewer:
        await viewer.press("3", "i")

        assert "▶ Every card" in viewer.text
        for line in ("Bear: Soft and large", "  Price: 3", "  Its price is ours"):
            assert line in viewer.text
