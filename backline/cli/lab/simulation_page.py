"""The report of `backline simulate`, for reading. What needs attention comes last."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from backline.cli.lab import drawing
from backline.cli.lab.drawing import counted, heading, line, note, percent, percents, table
from backline_engine.lab import items
from backline_engine.lab.statistics import Json
from backline_rules.diagnostics import listed
from backline_rules.ir.phrases import words_of

Parts = Iterator[RenderableType]

_WIDEST = 100
_MOST_UNREACHED = 25
_MOST_ENDINGS = 12
_MOST_PROMPTS = 3
_FEW_GAMES = 100
_CHECKPOINTS = {0.25: "A quarter in", 0.5: "Halfway", 0.75: "Three quarters in"}
_MARKS = {items.TAKERS_WIN_MORE: "▲", items.TAKERS_WIN_LESS: "▼"}


def page(report: Json, console: Console) -> RenderableType:
    width = min(console.width, _WIDEST)
    parts = list(drawing.title(report))
    if report["games"]:
        parts += [
            *_victory(report),
            *_sides(report, width),
            *_seats(report, width),
            *_bots(report, width),
            *_endings(report),
            *_scores(report, width),
            *_length(report, width),
            *_point_sources(report, width),
            *_early_leader(report, width),
            *_items(report),
            *_unreached(report),
            *_findings(report),
        ]
    return Group(*parts, *drawing.failures(report))


def _win_chart(first: str, rows: list[tuple[str, Json]], even: float, width: int) -> RenderableType:
    ends = [even, *(end for _, row in rows for end in row["win_interval"])]
    scale = (max(0.0, min(ends) - 0.05), min(1.0, max(ends) + 0.05))
    room = max(9, width - 32 - max(len(name) for name, _ in rows))
    return table(
        (first, ">Wins", ">95% interval", f"┊ is an even share, {even:.0%}"),
        (
            (
                name,
                percent(row["win_rate"]),
                percents(row["win_interval"]),
                drawing.whisker(row["win_rate"], row["win_interval"], even, scale, room),
            )
            for name, row in rows
        ),
    )


def _victory(report: Json) -> Parts:
    if victory := report["victory"]:
        yield heading("Win rate")
        yield line(
            f"{percent(victory['win_rate'])} of games were won"
            f" (95% interval {percents(victory['win_interval'])})."
        )


def _sides(report: Json, width: int) -> Parts:
    if not (sides := report["sides"]):
        return
    even = sides[0]["even_share"]
    yield heading("Win rate by side")
    rows = [(f"{it['name']} ({round(it['mean_players'], 1):g})", it) for it in sides]
    yield _win_chart("Side (players)", rows, even, width)
    yield line(_verdict([(it["name"], it) for it in sides], "sides", even))


def _endings(report: Json) -> Parts:
    if not (endings := report["endings"]):
        return
    won, lost = ("Victory", "Defeat") if report["victory"] else ("", "Nobody wins")
    yield heading("How games end")
    yield table(
        ("Reason", "", ">Games", ">95% interval"),
        (
            (
                it["name"] or "(none given)",
                won if it["won"] else lost,
                percent(it["rate"]),
                percents(it["rate_interval"]),
            )
            for it in endings[:_MOST_ENDINGS]
        ),
    )
    if len(endings) > _MOST_ENDINGS:
        yield line(f"and {len(endings) - _MOST_ENDINGS} more; --json lists them")


def _has_scores(report: Json) -> bool:
    return bool(report["scores"]["min"] or report["scores"]["max"] or report["point_sources"])


def _scores(report: Json, width: int) -> Parts:
    if not _has_scores(report):
        return
    yield from _spread("Scores", report["scores"], width)
    if not report["cooperative"]:
        mean = report["winning_scores"]["mean"]
        yield line(f"The best score of a game is {mean:.1f} on average.")
        yield from _spread("Winning margins", report["margins"], width)


def _seats(report: Json, width: int) -> Parts:
    seats, is_mixed = report["seats"], len({*report["seating"]}) > 1 and not report["rotated"]
    if report["cooperative"]:
        return
    even = report["even_share"]
    yield heading("Win rate by seat")
    rows = [(f"{it['seat'] + 1}" + f" {it['bot']}" * is_mixed, it) for it in seats]
    yield _win_chart("Seat", rows, even, width)
    yield line(_verdict([(f"seat {it['seat'] + 1}", it) for it in seats], "seats", even))
    if is_mixed:
        yield note("The seats have different bots; --rotate tells the seat from the bot.")
    if report["shared_win_rate"]:
        yield note(f"{percent(report['shared_win_rate'])} of wins were shared, and are split.")
    if report["no_winner_rate"]:
        yield note(f"Everyone lost in {percent(report['no_winner_rate'])} of games.")


def _bots(report: Json, width: int) -> Parts:
    if len(report["bots"]) > 1 and not report["cooperative"]:
        rows = [(it["bot"], it) for it in report["bots"]]
        yield heading("Win rate by bot, for each seat that it held")
        yield _win_chart("Bot", rows, report["even_share"], width)
        yield line(_verdict(rows, "bots", report["even_share"]))


def _verdict(rows: list[tuple[str, Json]], what: str, even: float) -> str:
    real = [
        f"{name} wins {'more' if row['win_rate'] > even else 'less'}"
        for name, row in rows
        if row["beyond_noise"]
    ]
    if real:
        return f"Beyond noise: {listed(real, 'and')} than an even share."
    return f"The differences between {what} are within noise."


def _spread(name: str, values: Json, width: int) -> Parts:
    yield heading(name)
    yield line(
        f"Mean {values['mean']:.1f}, median {values['median']}; 8 in 10 are from {values['p10']}"
        f" to {values['p90']}, and all from {values['min']} to {values['max']}."
    )
    if values["min"] < values["max"]:
        yield Padding(drawing.histogram(values, max(20, width - 4)), (0, 0, 0, 2), expand=False)


def _length(report: Json, width: int) -> Parts:
    if report["turns"]["max"]:
        yield from _spread("Game length, in turns of all players", report["turns"], width)
        yield line(f"A game takes {report['moves']['mean']:.0f} moves on average.")
    else:
        yield from _spread("Game length, in moves", report["moves"], width)


def _point_sources(report: Json, width: int) -> Parts:
    if not (sources := report["point_sources"]):
        return
    largest = max(abs(it["mean"]) for it in sources) or 1
    room = max(5, width - 36 - max(len(it["source"]) for it in sources))
    yield heading("Where points come from")
    yield table(
        ("Source", ">A player", ">A winner", ">Share", ""),
        (
            (
                it["source"],
                f"{it['mean']:.1f}",
                f"{it['winners_mean']:.1f}" if report["no_winner_rate"] < 1 else "",
                "" if it["share"] is None else f"{it['share']:.0%}",
                drawing.bar(it["mean"] / largest, room),
            )
            for it in sources
        ),
    )
    if len(sources) == 1:
        yield note('To split this up, name each source in the rules: gain 2 points for "a set".')


def _early_leader(report: Json, width: int) -> Parts:
    if report["cooperative"] or not (_has_scores(report) and report["turns"]["mean"]):
        return
    yield heading("How often the early leader wins")
    rows = [
        (f"{_CHECKPOINTS[it['after']]} ({counted(it['games'], 'game')})", it)
        for it in report["early_leader"]
        if it["games"]
    ]
    if not rows:
        yield line("Nobody ever led alone before the end.")
        return
    yield _win_chart("Alone in the lead", rows, report["even_share"], width)
    if not any(row["beyond_noise"] for _, row in rows):
        yield line("Whatever an early lead is worth, it is within noise.")


def _items(report: Json) -> Parts:
    prompts = {it["name"]: it["prompts"] for it in report["counted_at"]}
    # A table that plays only for a score neither wins nor loses.
    has_wins = report["victory"] or not report["cooperative"]
    titles = ("", ">In play", ">Offered", ">Taken", ">Rate", ">Takers win", ">95% interval")
    shown = slice(None if has_wins else -2)
    for kind, rows in groupby(report["items"], key=lambda it: it["kind"]):
        is_action = kind == items.MENU_LINE
        yield heading('Each action of a "choose one"' if is_action else f"Each {words_of(kind)}")
        yield table(
            titles[shown],
            (_item(row)[shown] for row in sorted(rows, key=lambda it: -it["take_rate"])),
        )
        if asked := [f'"{prompt}"' for prompt in prompts.get(kind, ())]:
            if len(asked) > _MOST_PROMPTS + 1:
                asked[_MOST_PROMPTS:] = [f"{len(asked) - _MOST_PROMPTS} other questions"]
            yield note(f"Counted only where a player is asked {listed(asked)}.")
    if report["items"] and has_wins:
        yield Text()
        yield note(
            "In play is a share of games; Offered and Taken count decisions. ▲ and ▼ mark takers"
            " who win clearly more or less than their seats do; other gaps are small or only noise."
        )
        yield line(
            "Takers' win rates are not proof of cause: a player who is already ahead can afford"
            " more. To test an item, change it and run backline compare."
        )


def _item(item: Json) -> tuple[str, ...]:
    mark = "".join(f"{_MARKS[flag]} " for flag in item["flags"] if flag in _MARKS)
    return (
        item["name"],
        f"{item['in_play_rate']:.0%}",
        f"{item['offered']:,}",
        f"{item['taken']:,}",
        f"{item['take_rate']:.0%}" if item["offered"] else "",
        mark + percent(item["takers_win_rate"]) if item["takers"] else "",
        percents(item["takers_win_interval"]) if item["takers"] else "",
    )


def _unreached(report: Json) -> Parts:
    unreached = report["never_reached"]
    yield heading("Rules never reached")
    if not unreached:
        yield line("None: every rule ran.")
    for it in unreached[:_MOST_UNREACHED]:
        yield line(f"{it['place']}: {it['what']}")
    if len(unreached) > _MOST_UNREACHED:
        yield line(f"and {len(unreached) - _MOST_UNREACHED} more; --json lists them")


def _findings(report: Json) -> Parts:
    if not report["items"]:
        return
    meanings = {
        items.TAKERS_WIN_MORE: "Perhaps too strong, as their takers win more",
        items.ALWAYS_TAKEN: "Perhaps too strong, as they are nearly always taken",
        items.TAKERS_WIN_LESS: "Perhaps too weak, as their takers win less",
        items.RARELY_TAKEN: "Perhaps too weak, as they are rarely taken",
        items.NEVER_TAKEN: "Never chosen, though on offer",
        items.NEVER_OFFERED: "Never chosen, as they were never on offer",
    }
    yield heading("Items to look at")
    found = [
        line(f"{meaning}: {', '.join(names)}")
        for flag, meaning in meanings.items()
        if (names := [it["id"] for it in report["items"] if flag in it["flags"]])
    ]
    if unsure := [it["id"] for it in report["items"] if it["too_few_to_tell"]]:
        meaning = "Nearly always or rarely taken so far, but in too few games to tell"
        found.append(line(f"{meaning}: {', '.join(unsure)}"))
    if found:
        yield from found
    elif report["games"] < _FEW_GAMES:
        yield line(f"Every item was chosen. Too few games to tell more; play {_FEW_GAMES} or more.")
    else:
        yield line("None: every item was chosen, and none stands out.")
