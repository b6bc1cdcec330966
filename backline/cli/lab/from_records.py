"""`backline simulate --from`: chooses among a folder's records, and reports on those."""

from collections.abc import Sequence
from pathlib import Path

from backline.cli.common import fail
from backline.cli.lab.arguments import blaming
from backline_engine.game import Game
from backline_engine.lab.played import read_games
from backline_engine.lab.playtest import Playtest
from backline_engine.lab.report import report
from backline_engine.lab.statistics import Json
from backline_engine.lab.variations import parse_options
from backline_rules.content.file_names import is_litter
from backline_rules.text import CONTROL_CHARACTERS


def report_on(
    folder: Path,
    game: Game | None,
    players: int | None,
    options: Sequence[str],
    force: Sequence[str],
) -> Json:
    """On the largest group of games that are alike, of those that fit the other arguments."""
    try:
        files = sorted(it for it in folder.iterdir() if not is_litter(it.name))
    except OSError as error:
        fail(f"{folder}: {error.strerror}; give a folder of records")
    played = read_games(it for it in files if it.suffix.lower() == ".json")

    def fits(playtest: Playtest) -> bool:
        if game and not _has_same_files(game, playtest.game):
            return False
        with blaming("--option"):
            wanted = parse_options(playtest.game, options)
        with blaming("--force"):
            forced = playtest.game.forcing.in_full(force)
        has_settings = wanted.items() <= playtest.options.items() and {*forced} <= {*playtest.force}
        return has_settings and players in (None, len(playtest.bots))

    groups, left_out = list(played.groups.values()), played.left_out
    chosen = max((it for it in groups if fits(it[0])), key=lambda it: it[1].games, default=None)
    for other, tally in groups:
        if not chosen or other is not chosen[0]:
            left_out[_difference(other, chosen[0].game if chosen else game)] += tally.games
    if not chosen:
        reasons = "".join(f"\n  {count} × {reason}" for reason, count in left_out.items())
        cause = f"no finished game here fits:{reasons}" if left_out else "there are no records here"
        fail(CONTROL_CHARACTERS.sub("?", f"{folder}: {cause}"))
    return report(*chosen) | {
        "seating": [],
        "rotated": False,
        "seed": None,
        "records": [],
        "from": str(folder),
        "left_out": [{"message": reason, "games": count} for reason, count in left_out.items()],
    }


def _has_same_files(one: Game, other: Game) -> bool:
    """Names do not count, as a server puts the author's before the folder's."""
    return [it.untrained().files for it in one.sources] == [
        it.untrained().files for it in other.sources
    ]


def _difference(playtest: Playtest, game: Game | None) -> str:
    """In the words that would choose this group."""
    if game and not _has_same_files(game, playtest.game):
        return (
            f"another version, or other mods: {' + '.join(it.name for it in playtest.game.sources)}"
        )
    defaults = playtest.game.manifest.settle(len(playtest.bots), {})
    words = [f"played with --players {len(playtest.bots)}"]
    for name, value in playtest.options.items():
        words += [f"--option {name}={str(value).lower()}"] * (value != defaults[name])
    return " ".join([*words, *(f"--force {item}" for item in playtest.force)])
