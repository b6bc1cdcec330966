"""The questions between choosing a game in the lobby and sitting at its new table."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from backline_engine.game import Game
from backline_engine.protocol import (
    Refused,
    TableHandle,
    TableRequest,
    Visitor,
    credited,
)
from backline_rules.diagnostics import ContentError
from backline_ui.cells.row_list import Row
from backline_ui.presenting import describe
from backline_ui.presenting.lines import muted
from backline_ui.textual.dialogs import Pick
from backline_ui.textual.lobby.chat_page import ChatPage
from backline_ui.textual.lobby.new_table import NewTable
from backline_ui.textual.table.guide import GuideScreen, Learner


async def start_game(
    lobby: ChatPage[TableHandle], game: Game, wish: TableRequest | None, *, has_played: bool
) -> TableHandle | None:
    visitor, ask = lobby.visitor, lobby.app.push_screen_wait
    if wish is None:
        ways = _ways_to_play(game, visitor, has_played=has_played)
        way = await ask(Pick(game.name, ways)) if len(ways) > 1 else ways[0].key
        if way is None or (way == "learn" and not await _teach(lobby, game)):
            return None
        if visitor.has_guide(game.id):
            with suppress(Refused):
                await visitor.learn(game.id)
        players = next((count for count in game.player_counts if count > 1), 1)
        wish = TableRequest(game.id, players, bots=0 if way == "friends" else players - 1)
        if way == "learn":
            wish = replace(wish, level="easy")
    return await ask(NewTable(visitor, game, wish))


async def start_game_with(lobby: ChatPage[TableHandle], name: str) -> TableHandle | None:
    visitor, ask = lobby.visitor, lobby.app.push_screen_wait
    games = {game.id: game for game in visitor.games}
    rows = [
        Row(key, credited(game), muted(describe.player_counts(game)), game.manifest.about)
        for key, game in games.items()
        if max(game.player_counts) > 1
    ]
    key = await ask(Pick(f"Play with {name}", rows))
    if not (game := games.get(key or "")):
        return None
    players = next(count for count in game.player_counts if count > 1)
    if table := await ask(NewTable(visitor, game, TableRequest(game.id, players))):
        try:
            await visitor.people.invite(name, table.snapshot().code)
        except Refused as refusal:
            lobby.notify(f"{name} is not invited. {refusal}", markup=False)
    return table


async def _teach(lobby: ChatPage[TableHandle], game: Game) -> bool:
    """Whether the learner wants a real game next."""
    visitor = lobby.visitor
    learner = Learner(
        visitor.name,
        visitor.preferences,
        visitor.learned(game.id) or (),
        partial(visitor.learn, game.id),
    )
    try:
        guide = await visitor.guide(game.id)
        screen = GuideScreen(guide, learner, paced=visitor.pace > 0) if guide else None
    except ContentError as error:
        lobby.refusal = f"The guide is broken: {error.diagnostics[0].message}"
    except (Refused, LookupError) as error:
        lobby.refusal = str(error)
    else:
        return screen is not None and await lobby.app.push_screen_wait(screen)
    lobby.draw()
    return False


def _ways_to_play(game: Game, visitor: Visitor, *, has_played: bool) -> list[Row]:
    friends = Row("friends", "Play with friends", about="Open a table, and invite them to it.")
    if visitor.is_local:
        friends = Row("friends", "Play with friends", about="Take turns at this keyboard.")
    rows = [Row("bots", "Play against bots", about="You pick how many, and how good."), friends]
    if max(game.player_counts) == 1:
        rows = [Row("bots", "Play", about="The game starts at once.")]
    if not visitor.has_guide(game.id):
        return rows
    passed = visitor.learned(game.id)
    about = "The guide teaches you the game as you play. Leave it whenever you like."
    if passed is None and not has_played:
        return [Row("learn", "Learn to play", muted("new? start here"), about), *rows]
    if passed:
        note = muted(f"{describe.counted(len(passed), 'chapter')} done")
        return [
            *rows,
            Row("learn", "Learn to play", note, "Go on with the guide, or repeat a part."),
        ]
    return [*rows, Row("learn", "Learn to play", muted("guided"), about)]
