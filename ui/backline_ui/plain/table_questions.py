"""The questions that open a table."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from backline_engine.bots import LEVELS
from backline_engine.game import Game
from backline_engine.protocol import ModSummary, Refused, TableRequest, Visitor
from backline_rules.content.manifest import GameOption
from backline_ui.plain import speech
from backline_ui.plain.dialogue import Dialogue

CLOCKS = {"none": None, "1 minute": 60, "5 minutes": 300, "1 day": 86_400, "3 days": 259_200}
# In words, as "1. 2 players" is easily misheard.
_COUNTS = ("No", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten")


async def ask_for_table(visitor: Visitor, dialogue: Dialogue) -> TableRequest | None:
    """None if the player goes back."""
    games = visitor.games
    if (chosen := await dialogue.choose("Which game?", [_about(it) for it in games])) is None:
        return None
    game = games[chosen]
    await dialogue.say(*game.manifest.notice.strip().splitlines())
    counts = [_counted(count, "player") for count in game.player_counts]
    chosen = await dialogue.choose("How many play, bots included?", counts) if counts[1:] else 0
    if chosen is None:
        return None
    players = game.player_counts[chosen]
    counts = [_counted(count, "bot") for count in range(players)]
    bots = await dialogue.choose("How many of them are bots?", counts) if counts[1:] else 0
    if bots is None:
        return None
    return await _Form(visitor, dialogue, game, TableRequest(game.id, players, bots)).settle()


class _Form:
    def __init__(self, visitor: Visitor, dialogue: Dialogue, game: Game, request: TableRequest):
        self._visitor = visitor
        self._dialogue = dialogue
        self._game = game
        self._request = request

    async def settle(self) -> TableRequest | None:
        while True:
            rows = self._rows()
            choices = ["Open the table", *(words for words, _ in rows)]
            chosen = await self._dialogue.choose("Open it, or change a setting?", choices)
            if not chosen:
                return None if chosen is None else self._request
            try:
                await rows[chosen - 1][1]()
            except Refused as refusal:
                await self._dialogue.say(str(refusal))

    def _rows(self) -> list[tuple[str, Callable[[], Awaitable[None]]]]:
        request = self._request
        rows: list[tuple[str, Callable[[], Awaitable[None]]]] = []
        if request.bots:
            rows.append((f"Bot level: {request.level}", self._level))
        for option in self._game.manifest.options.values():
            words = f"{option.name}: {speech.setting(request.options, option)}"
            rows.append((words, partial(self._option, option)))
        for mod in self._visitor.mods(request.game):
            words = f"Mod {mod.name}: {'on' if mod.id in request.mods else 'off'}"
            rows.append((words, partial(self._switch_mod, mod)))
        clock = next(words for words, seconds in CLOCKS.items() if seconds == request.clock)
        rows.append((f"Turn clock: {clock}", self._clock))
        rows.append((f"Listed in the lobby: {'no' if request.private else 'yes'}", self._privacy))
        return rows

    async def _level(self) -> None:
        if (chosen := await self._dialogue.choose("Which level?", list(LEVELS))) is not None:
            self._request = replace(self._request, level=list(LEVELS)[chosen])

    async def _option(self, option: GameOption) -> None:
        choices = [speech.setting({option.id: value}, option) for value in option.values]
        title = f"{option.name}. {option.about}".strip()
        if (chosen := await self._dialogue.choose(title, choices)) is not None:
            options = {**self._request.options, option.id: option.values[chosen]}
            self._request = replace(self._request, options=options)

    async def _switch_mod(self, mod: ModSummary) -> None:
        request = self._request
        others = tuple(each for each in request.mods if each != mod.id)
        mods = others if mod.id in request.mods else (*others, mod.id)
        self._game = await self._visitor.modded(request.game, mods)
        known = self._game.manifest.options
        options = {name: value for name, value in request.options.items() if name in known}
        self._request = replace(request, mods=mods, options=options)
        if mod.id in mods:
            changes = self._game.program.mods[-1].changes
            await self._dialogue.say(*filter(None, [mod.about, *changes]))

    async def _clock(self) -> None:
        title = "How long may a turn take, before a bot stands in?"
        if (chosen := await self._dialogue.choose(title, list(CLOCKS))) is not None:
            self._request = replace(self._request, clock=list(CLOCKS.values())[chosen])

    async def _privacy(self) -> None:
        self._request = replace(self._request, private=not self._request.private)


def _about(game: Game) -> str:
    fewest, most = game.player_counts[0], game.player_counts[-1]
    return f"{game.name}, for {fewest}{f' to {most}' if most > fewest else ''}"


def _counted(count: int, noun: str) -> str:
    return f"{_COUNTS[count] if count < len(_COUNTS) else count} {noun}{'s' * (count != 1)}"
