"""Draws a position of each shipped game into docs/images, the same way each time.

.venv/bin/python -m tests.tools.pictures
"""

import asyncio
from pathlib import Path
from typing import NamedTuple

from textual import constants

import backline
from tests.support.table_screen import WIDE, SeededTable, viewing
from tests.tools.screenshot import picture

FOLDER = Path(__file__).parents[2] / "docs" / "images"


class Pose(NamedTuple):
    """The first decision from `turn` on that offers a move whose id starts with `move`."""

    players: int
    seed: int
    turn: int
    move: str


POSES = {
    "garage-rock": Pose(4, 7, 36, "new_"),
    "rock-and-roll": Pose(3, 2, 12, "again"),
    "label-legends": Pose(4, 2, 40, "sign"),
}


LARGE = (200, 55)


async def pose_for(name, pose, size=WIDE):
    def wanted(state):
        return [at for at, move in enumerate(state.moves()) if move.startswith(pose.move)]

    bot = backline.bot("easy", seed=pose.seed)
    table = SeededTable(backline.load(name), pose.players, pose.seed, bot=bot)
    table.play_until(lambda state: state.turn >= pose.turn and wanted(state))
    if table.state.over:
        raise SystemExit(f"{name} ended before it came to its pose; choose another in POSES")
    async with viewing(table, size) as viewer:
        await viewer.press(*["down"] * wanted(table.state)[0])
        return picture("\n".join(strip.render(viewer.app.console) for strip in viewer.strips))


if __name__ == "__main__":
    # A style keeps its first rendering, so the app itself must draw at the picture's depth.
    constants.COLOR_SYSTEM = "truecolor"
    FOLDER.mkdir(exist_ok=True)
    for name, pose in POSES.items():
        asyncio.run(pose_for(name, pose)).save(FOLDER / f"{name}.png", optimize=True)
    large = asyncio.run(pose_for("garage-rock", POSES["garage-rock"], LARGE))
    large.quantize().save(FOLDER / "garage-rock-large.png", optimize=True)
