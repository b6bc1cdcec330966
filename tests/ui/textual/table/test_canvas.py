import pyte

import backline
from tests.support.table_screen import WIDE, SeededTable, in_a_loop, viewing


def painted(viewer):
    """A terminal that has been sent the whole screen."""
    terminal = pyte.Screen(*viewer.app.size)
    console = viewer.app.console
    rows = (f"\x1b[{y + 1}H{strip.render(console)}" for y, strip in enumerate(viewer.strips))
    pyte.Stream(terminal).feed("".join(rows))
    return terminal


def looks(terminal):
    """Each cell as the eye sees it: a blank has no ink."""
    cells = (terminal.buffer[y][x] for y in range(terminal.lines) for x in range(terminal.columns))
    return [cell if cell.data != " " or cell.reverse else cell.bg for cell in cells]


@in_a_loop
async def test_the_changes_that_are_sent_add_up_to_the_whole_screen(sent):
    names = ("日本語のバンド", "Wasp", "é" * 16)
    table = SeededTable(backline.load("garage-rock"), 3, names=names)
    table.pace = 1
    async with viewing(table, WIDE) as viewer:
        terminal = painted(viewer)
        sent.clear()
        for keys in [["down"], [], ["tab", "tab"], ["escape", "c", "x"], ["escape"], []]:
            await viewer.press(*keys)
            table.play_until(lambda state, turn=table.state.turn: state.turn > turn + 6)
            await viewer.press()
            pyte.Stream(terminal).feed("".join(sent))
            sent.clear()

            assert looks(terminal) == looks(painted(viewer))


@in_a_loop
async def test_a_cursor_key_sends_under_a_kilobyte(sent):
    table = SeededTable(backline.load("garage-rock"), 4)
    table.play_until(lambda state: len(state.moves()) > 8)
    async with viewing(table, WIDE) as viewer:
        sizes = []
        for _ in table.state.moves():
            sent.clear()
            await viewer.press("down")
            sizes.append(len("".join(sent).encode()))

        assert min(sizes) > 0
        assert sum(sizes) / len(sizes) < 1000
