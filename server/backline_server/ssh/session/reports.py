"""The answers of the commands that print something and end."""

import json
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from backline_engine.bots import LEVELS
from backline_engine.protocol import TableSummary, Visitor
from backline_engine.protocol.people import OnlinePlayer
from backline_engine.protocol.ratings import Leaderboard
from backline_server.ssh.session.commands import COMMANDS
from backline_ui.presenting.people import whereabouts
from backline_ui.presenting.ratings import ABOUT_BOARD, name_on_board


def tables_as_json(tables: Sequence[TableSummary]) -> str:
    return json.dumps(
        [
            {
                "code": table.code,
                "game": table.game,
                "status": table.status,
                "moves": table.moves,
                "your_move": table.your_move,
                "your_place": table.your_place,
                **({"verdict": table.verdict} if table.verdict else {}),
                **({"rated": True} if table.rated else {}),
            }
            for table in tables
        ]
    )


def tables_as_text(tables: Sequence[TableSummary], is_guest: bool) -> str:
    if is_guest:
        return "You came without an SSH key, so the server cannot tell which tables are yours."
    if not tables:
        return "You have no tables."
    rows = [
        [
            *(table.code, table.game, "your move" if table.your_move else table.status),
            *(str(table.moves), ", ".join(table.labels), table.verdict),
        ]
        for table in tables
    ]
    result = "RESULT" if any(table.verdict for table in tables) else ""
    return columns(["CODE", "GAME", "STATUS", "MOVES", "PLAYERS", result], rows)


def who_as_json(players: Sequence[OnlinePlayer]) -> str:
    return json.dumps(
        [
            {
                "name": player.name,
                "guest": player.guest,
                "doing": player.doing,
                "table": player.code or None,
                "game": player.game or None,
            }
            for player in players
        ]
    )


def who_as_text(players: Sequence[OnlinePlayer]) -> str:
    rows = [[player.name, whereabouts(player)] for player in players]
    return columns(["NAME", "WHERE"], rows) if rows else "Nobody is online."


def board_as_json(board: Leaderboard) -> str:
    return json.dumps(
        [
            {
                "rank": line.rank,
                "name": line.name,
                "bot": line.rank is None,
                "rating": line.rating,
                "games": line.games,
                "provisional": line.is_provisional,
            }
            for line in board.lines
        ]
    )


def board_as_text(board: Leaderboard) -> str:
    rows = [
        [
            *(str(line.rank or "-"), name_on_board(line)),
            *(f"{line.rating}{'?' * line.is_provisional}", str(line.games or "-")),
        ]
        for line in board.lines
    ]
    return f"{columns(['RANK', 'NAME', 'RATING', 'GAMES'], rows)}\n\n{ABOUT_BOARD}"


def how_to_link(ssh_command: str, code: str) -> str:
    return (
        "Within ten minutes, run this with your other key, or give its code in a browser."
        " Whoever does gets your account.\n"
        f"    {ssh_command} link {code}"
    )


def help_page(ssh_command: str, visitor: Visitor) -> str:
    lines = [f"Usage: {ssh_command} [COMMAND]", "With no command, you enter the lobby.", ""]
    for usage, purpose in COMMANDS.values():
        lines += [f"  {usage}", f"      {purpose}"]
    lines += ["", f"Bot levels: {', '.join(LEVELS)}", "", "Games:"]
    for game in visitor.games:
        lines.append(f"  {game.id}: {game.name}, for {', '.join(map(str, game.player_counts))}")
        for option in game.manifest.options.values():
            value, default = "VALUE", json.dumps(option.default)
            if isinstance(option.default, str):
                value, default = "|".join(map(str, option.values)), option.default
            lines.append(f"      --option {option.id}={value}: {option.name} (default {default})")
        lines += [f"      --mod {mod.id}: {mod.name}" for mod in visitor.mods(game.id)]
    return "\n".join(lines)


def columns(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(cell_len, column)) for column in zip(heads, *rows, strict=True)]
    return "\n".join("  ".join(map(set_cell_size, row, widths)).rstrip() for row in (heads, *rows))
