"""What a client's command does in the hall."""

import asyncio
import json
import textwrap
from collections.abc import Coroutine, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from backline_engine.game import Game
from backline_engine.protocol import Refused, TableHandle, Visitor, authors_of
from backline_rules.content.manifest import OptionValue
from backline_server.hall.hall import Hall
from backline_server.ssh.session import commands, reports, uploading
from backline_server.ssh.terminal.console import console_of
from backline_server.ssh.terminal.terminal import Terminal
from backline_server.terminal.driver import run_app
from backline_server.terminal.redraw_queue import redraw_queue
from backline_server.terminal.session import Identity, visiting
from backline_ui.plain.visit import PlainVisit
from backline_ui.presenting.describe import RATED, shared_with
from backline_ui.presenting.ratings import terms_of_seat
from backline_ui.textual.app import BacklineApp

T = TypeVar("T")

SUCCESS, REFUSED, WRONG_USAGE = 0, 1, 2
PAST_GAMES_LISTED = 200


async def run_session(hall: Hall, terminal: Terminal, identity: Identity) -> int:
    try:
        command = commands.parse_command(terminal.command, terminal.limits.command_length)
    except commands.UsageError as error:
        terminal.print(str(error), error=True)
        return WRONG_USAGE
    # A command's arguments are not logged: they may hold a secret code.
    purpose = "plain" if command.plain else command.name
    is_playing = command.name in commands.PLAYING
    try:
        async with visiting(hall, identity, purpose, is_playing=is_playing) as visitor:
            if command.name in uploading.COMMANDS:
                work = uploading.carry_out(command, hall, visitor, terminal)
                await _until_interrupted(work, terminal)
            else:
                await _carry_out(command, visitor, terminal, hall.ssh_command)
    except Refused as refusal:
        terminal.print(str(refusal), error=True)
        return REFUSED
    return SUCCESS


async def _carry_out(
    command: commands.Command, visitor: Visitor, terminal: Terminal, ssh_command: str
) -> None:
    match command.name:
        case "help":
            terminal.print(reports.help_page(ssh_command, visitor))
        case "tables":
            tables = await visitor.tables() + await visitor.past_games(0, PAST_GAMES_LISTED)
            yours = list({table.code: table for table in tables if table.yours}.values())
            if command.json:
                terminal.print(reports.tables_as_json(yours))
            else:
                terminal.print(reports.tables_as_text(yours, visitor.is_guest))
        case "who":
            report = reports.who_as_json if command.json else reports.who_as_text
            terminal.print(report(visitor.people.online()))
        case "ratings":
            board = await visitor.ratings.leaderboard(command.game)
            terminal.print(
                (reports.board_as_json if command.json else reports.board_as_text)(board)
            )
        case "wait":
            await _wait_for_move(visitor, command.code, terminal)
        case "record":
            terminal.print(json.dumps((await visitor.watch(command.code)).record()))
        case "link" if not command.code:
            terminal.print(reports.how_to_link(ssh_command, await visitor.link_code()))
        case "link":
            await visitor.link(command.code)
            terminal.print(f"This key now opens the account of {visitor.name}.")
        case _:
            can_draw = terminal.has_screen and not (terminal.is_dumb or command.plain)
            play = _play_on_screen if can_draw else _play_plainly
            await play(visitor, await _table_for(command, visitor, terminal), terminal)


async def _wait_for_move(visitor: Visitor, code: str, terminal: Terminal) -> None:
    async def stop_at_ctrl_c() -> None:
        # With a terminal, Ctrl-C comes here as a key. Without one, it ends the client itself.
        async for event in terminal.keyboard.typed():
            if getattr(event, "key", "") == "ctrl+c":
                terminal.interrupt("You have stopped waiting.")

    keys = asyncio.create_task(stop_at_ctrl_c())
    try:
        if found := await _until_interrupted(visitor.alerts.wait(code), terminal):
            terminal.print(found)
    finally:
        keys.cancel()


async def _play_on_screen(visitor: Visitor, table: TableHandle | None, terminal: Terminal) -> None:
    app = BacklineApp(visitor, table)
    app.schedule_redraw = redraw_queue().add
    try:
        await run_app(app, terminal)
    finally:
        if terminal.may_return and (farewell := app.farewell):
            terminal.print(farewell)


async def _play_plainly(visitor: Visitor, table: TableHandle | None, terminal: Terminal) -> None:
    visit = PlainVisit(visitor, console_of(terminal), table)
    try:
        await _until_interrupted(visit.run(), terminal)
    finally:
        if terminal.may_return and visit.farewell:
            terminal.print(visit.farewell)


async def _until_interrupted(work: Coroutine[Any, Any, T], terminal: Terminal) -> T | None:
    running = asyncio.create_task(work)
    interrupted = asyncio.create_task(terminal.interrupted.wait())
    try:
        await asyncio.wait([running, interrupted], return_when=asyncio.FIRST_COMPLETED)
    finally:
        running.cancel()
        interrupted.cancel()
        await asyncio.wait([running])
    return None if running.cancelled() else running.result()


async def _table_for(
    command: commands.Command, visitor: Visitor, terminal: Terminal
) -> TableHandle | None:
    if request := command.request:
        game = await visitor.modded(request.game, request.mods)
        mods, options = tuple(mod.id for mod in game.program.mods), _options(game, command.options)
        request = replace(request, game=game.id, mods=mods, forced=tuple(request.forced))
        if set(authors_of(game)) - {visitor.name}:
            await _require_agreement(shared_with(authors_of(game)), command, terminal)
        table = await visitor.new(replace(request, options=options))
        # A table that waits says so itself.
        if request.rated and table.snapshot().status != "waiting":
            _tell(RATED, terminal)
        return table
    if command.name == "lobby":
        return None
    if command.name == "watch":
        return await visitor.watch(command.code)
    if terms := await terms_of_seat(visitor, command.code):
        await _require_agreement(terms, command, terminal)
    return await visitor.join(command.code)


def _tell(notice: str, terminal: Terminal) -> None:
    terminal.print(textwrap.fill(notice, terminal.size[0]) if terminal.has_screen else notice)


async def _require_agreement(terms: str, command: commands.Command, terminal: Terminal) -> None:
    """Taking the last seat starts the game, so it would be too late to say this at the table."""
    _tell(terms, terminal)
    if command.agree:
        return
    terminal.print("Press enter to sit down, or type no:")
    answer = await _until_interrupted(console_of(terminal).read(), terminal)
    if answer is None:
        raise Refused("You have not sat down. To do so without this question, add --agree.")
    if answer.text.strip().lower() not in ("", "y", "yes", "1"):
        raise Refused("You have not sat down.")


def _options(game: Game, settings: Sequence[tuple[str, str]]) -> dict[str, OptionValue]:
    known = game.manifest.options
    options: dict[str, OptionValue] = {}
    for name, text in settings:
        if name not in known:
            raise Refused(
                f'{game.name} has no option "{name}"; it has {", ".join(known) or "none"}.'
            )
        if name in options:
            raise Refused(f'The option "{name}" is given twice.')
        try:
            options[name] = known[name].parse(text)
        except ValueError as error:
            raise Refused(str(error)) from error
    return options
