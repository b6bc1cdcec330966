"""Draws a position of each main game, and a whole turn, into docs/images, the same way each time.

.venv/bin/python -m tests.tools.pictures
"""

import asyncio
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from PIL import Image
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

TURN = Pose(3, 3, 28, "send:singer")
TURN_KEYS = ("right right enter", "up right left enter", "down enter", "right enter")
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
        return picture_of(viewer)


def picture_of(viewer):
    return picture("\n".join(strip.render(viewer.app.console) for strip in viewer.strips))


async def a_turn():
    """The frames of a Garage Rock turn, each with its milliseconds."""
    bot = backline.bot("easy", seed=TURN.seed)
    table = SeededTable(backline.load("garage-rock"), TURN.players, TURN.seed, bot=bot)
    table.play_until(lambda state: state.turn >= TURN.turn and TURN.move in state.moves())
    async with viewing(table, WIDE) as viewer:
        await viewer.press()
        frames = [(picture_of(viewer), 1500)]
        for key, following in pairwise([*" ".join(TURN_KEYS).split(), ""]):
            await viewer.press(key)
            pause = 3000 if not following else 1300 if "enter" in (key, following) else 500
            frames.append((picture_of(viewer), pause))
    if len(table.played) != len(TURN_KEYS):
        raise SystemExit(f"TURN_KEYS no longer play a turn; they played {table.played}")
    return frames


def save_animation(frames, path):
    """With one palette for all, a frame holds only what has changed."""
    pictures, pauses = zip(*frames, strict=True)
    width, height = pictures[0].size
    everything = Image.new("RGB", (width, height * len(pictures)))
    for number, it in enumerate(pictures):
        everything.paste(it, (0, number * height))
    palette = everything.quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (it.quantize(palette=palette, dither=Image.Dither.NONE) for it in pictures)
    first.save(path, save_all=True, append_images=rest, duration=pauses, loop=0, optimize=True)


if __name__ == "__main__":
    # A style keeps its first rendering, so the app itself must draw at the picture's depth.
    constants.COLOR_SYSTEM = "truecolor"
    FOLDER.mkdir(exist_ok=True)
    for name, pose in POSES.items():
        asyncio.run(pose_for(name, pose)).save(FOLDER / f"{name}.png", optimize=True)
    large = asyncio.run(pose_for("garage-rock", POSES["garage-rock"], LARGE))
    large.quantize().save(FOLDER / "garage-rock-large.png", optimize=True)
    save_animation(asyncio.run(a_turn()), FOLDER / "garage-rock-turn.gif")
