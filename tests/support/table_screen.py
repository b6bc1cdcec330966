"""The table screen over a real, seeded game, with no server behind it."""

import asyncio
import random
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import wraps

from textual.app import App

from backline_engine.coaching import PlannedMove, Suggestion
from backline_engine.errors import IllegalMove
from backline_engine.protocol import ChatLine, Preferences, Refused
from backline_ui.presenting.offline import snapshot_of
from backline_ui.textual.table.live import TableScreen
from backline_ui.textual.theme import THEMES

NAMES = ("Moth", "Wasp", "Sleet", "Kiln", "Quill", "Burr", "Tarn", "Flint", "Reed", "Soot")
NARROW, WIDE = (80, 24), (120, 36)


class SeededTable:
    """A table handle. Every other seat plays at random, and at once unless `rivals_move` is off."""

    pace = 0

    def __init__(self, game, players=2, seed=1, seat=0, names=NAMES, rivals_move=True, bot=None):
        self.state = game.new(players, seed, logged=True)
        self.played = []
        self.plans = {}
        self.refusal = None
        self.listeners = []
        self.preferences = Preferences()
        self._seat = seat
        self._rivals_move = rivals_move
        dice = random.Random(seed)
        self._choose = bot.choose if bot else lambda state: dice.choice(state.moves())
        self._names = names[:players]
        self._revision = 0
        self._chat = ()
        self._let_rivals_move()
        self._publish()

    def play_until(self, condition):
        """Plays the viewer's moves too, and stops at the end of the game if not before."""
        while not (self.state.over or condition(self.state)):
            self.state.play(self._choose(self.state))
            self._let_rivals_move()
        self._publish()
        return self

    def play_once(self, move_id=None, seat=None):
        """Makes the next move, whoever's it is."""
        self.state.play(move_id or self._choose(self.state), seat)
        self._let_rivals_move()
        self._publish()

    def change(self, **fields):
        self._snapshot = replace(self._snapshot, **fields)
        for changed in self.listeners:
            changed()

    def snapshot(self):
        return self._snapshot

    def subscribe(self, changed):
        self.listeners.append(changed)
        return lambda: self.listeners.remove(changed)

    def preview(self, move_id):
        return self.state.preview(move_id, self._seat).view_for(self._seat)

    def record(self):
        return {**self.state.record(), "labels": list(self._names)}

    async def play(self, move_id, revision):
        if self.refusal or revision != self._revision:
            raise Refused(self.refusal or "The table has moved on.")
        try:
            self.play_once(move_id, self._seat)
        except IllegalMove as error:
            raise Refused(str(error)) from None
        self.played.append(move_id)

    async def undo(self, revision):
        self.state.withdraw(self._seat)
        self._publish()

    async def hint(self):
        """The last moves on offer, with any of `plans` after them."""
        moves = self.state.decision(self._seat).moves[::-1]
        return [
            Suggestion(PlannedMove(it.id, it.label), chance, self.plans.get(it.id, ()))
            for it, chance in zip(moves, (0.62, 0.5, 0.07), strict=False)
        ]

    def analysis(self):
        raise Refused("There is no server.")

    async def play_from(self, moves, seat):
        raise Refused("There is no server.")

    async def say(self, text):
        self._chat += (ChatLine(self._names[self._seat], self._seat, text),)
        self.change(feed=(*self.state.log(self._seat), *self._chat))

    def _let_rivals_move(self):
        state, seat = self.state, self._seat
        while not state.over and self._rivals_move and seat is not None:
            if state.to_act == seat and not state.forced_move():
                break
            state.play(self._choose(state))

    def _publish(self):
        state, seat = self.state, self._seat
        self._revision += 1
        choosing = seat in state.deciding
        self._snapshot = snapshot_of(
            state, self._names, seat, self.preferences, self._revision, choosing=choosing
        )
        review = state.review() if state.over else None
        feed = (*self._snapshot.feed, *self._chat)
        can_undo = seat is not None and state.can_withdraw(seat)
        self.change(code="KXQD", hints=True, feed=feed, review=review, can_undo=can_undo)


class OneScreenApp(App):
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, make_screen):
        super().__init__()
        self.register_theme(THEMES["dark"])
        self.theme = THEMES["dark"].name
        self._make_screen = make_screen
        self.left = False
        self.left_with = None

    def on_mount(self):
        self.push_screen(self._make_screen(), self._leave)

    def _leave(self, result):
        self.left, self.left_with = True, result


class Viewer:
    """Presses keys, and reads the screen back."""

    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    async def press(self, *keys):
        for key in keys:
            self.app.simulate_key(key)
            await self._settle()
        await self._settle()

    async def click(self, text):
        """Clicks where `text` first stands."""
        y, line = next(row for row in enumerate(self.text.splitlines()) if text in row[1])
        await self.pilot.click(offset=(line.index(text), y))
        await self._settle()

    async def sees(self, text):
        async with asyncio.timeout(20):
            while text not in self.text:
                await asyncio.sleep(0.01)

    async def _settle(self):
        # Pilot.pause also waits for the CPU to fall idle, which on a busy machine takes long.
        for _ in range(3):
            await self.pilot._wait_for_screen()

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text.rstrip() for strip in self.strips)

    @property
    def footer(self):
        return self.text.rstrip().splitlines()[-1]

    @property
    def lit(self):
        segments = (segment for strip in self.strips for segment in strip)
        return "".join(text for text, style, _ in segments if style and style.reverse)


@asynccontextmanager
async def showing(make_screen, size=NARROW):
    async with OneScreenApp(make_screen).run_test(size=size) as pilot:
        await pilot.pause()
        yield Viewer(pilot)


def viewing(table, size=NARROW):
    return showing(lambda: TableScreen(table), size)


def in_a_loop(test):
    @wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run
