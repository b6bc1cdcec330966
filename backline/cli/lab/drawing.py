"""The pieces that reports are drawn with."""

import math
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import plotext
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from backline_engine.lab.statistics import Json
from backline_rules.diagnostics import listed
from backline_rules.text import CONTROL_CHARACTERS

_HISTOGRAM_HEIGHT = 9
_MOST_PROBLEMS = 10


def percent(rate: float) -> str:
    return f"{rate:.1%}"


def percents(interval: Sequence[float]) -> str:
    return f"{100 * interval[0]:.1f}–{interval[1]:.1%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def heading(words: str) -> Text:
    return Text(f"\n{_printable(words)}", "bold")


def line(words: str, style: str = "") -> RenderableType:
    return Padding(Text(_printable(words), style), (0, 0, 0, 2), expand=False)


def note(words: str) -> RenderableType:
    return line(words, "dim")


def table(columns: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> RenderableType:
    """A column whose title starts with > is set to the right."""
    grid = Table(box=None, header_style="dim", pad_edge=False)
    for title in columns:
        is_figure = title.startswith(">")
        grid.add_column(
            Text(title.removeprefix(">")),
            justify="right" if is_figure else "left",
            no_wrap=is_figure,
            overflow="fold",
        )
    for row in rows:
        grid.add_row(*(Text(_printable(cell)) if isinstance(cell, str) else cell for cell in row))
    return Padding(grid, (0, 0, 0, 2), expand=False)


def _printable(words: str) -> str:
    # Folders' names and the messages of users' bots have not been through the content checks.
    return CONTROL_CHARACTERS.sub("?", words)


def bar(part: float, width: int) -> Text:
    eighths = round(8 * width * min(1.0, max(0.0, part)))
    return Text("█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip(), "cyan")


def whisker(
    value: float, interval: Sequence[float], mark: float, scale: tuple[float, float], width: int
) -> Text:
    """A value and its interval, against a mark such as an even share."""

    def column(number: float) -> int:
        return round((width - 1) * (number - scale[0]) / (scale[1] - scale[0] or 1))

    low, high = map(column, interval)
    cells = [" "] * width
    cells[low : high + 1] = "─" * (high + 1 - low)
    cells[low], cells[high] = "├", "┤"
    cells[column(mark)] = "┼" if low <= column(mark) <= high else "┊"
    cells[column(value)] = "●"
    return Text("".join(cells), "cyan", no_wrap=True)


def histogram(distribution: Json, width: int) -> Text:
    """The share of the values that falls in each of some equal ranges."""
    low, high = distribution["min"], distribution["max"]
    step = math.ceil((high - low + 1) / max(1, width // 6))
    bins = Counter[int]()
    for value, times in distribution["counts"]:
        bins[low + (value - low) // step * step] += times
    starts = list(range(low, high + 1, step))
    shares = [100 * bins[start] / bins.total() for start in starts]
    top = 2 * math.ceil(max(shares) / 2)
    figure: Any = plotext.figure
    figure.clear()
    plotext.terminal.limit(False, False)
    figure.plot_size(width, _HISTOGRAM_HEIGHT)
    shown = [(start, share) for start, share in zip(starts, shares, strict=True) if share]
    figure.draw(figure.bar(*map(list, zip(*shown, strict=True)), width=0.6))
    figure.ruler("y").lim(0, top)
    figure.ruler("y").ticks([0, top], ["0%", f"{top}%"])
    figure.ruler("x").lim(low - step, starts[-1] + step)
    ticks = starts[:: math.ceil(len(starts) / max(1, width // 9))]
    figure.ruler("x").ticks(ticks, list(map(str, ticks)))
    chart = Text(figure.build().string(colorless=True).rstrip(), "dim", no_wrap=True)
    chart.highlight_regex("█+", "not dim cyan")
    return chart


def title(report: Json) -> Iterator[RenderableType]:
    game = " + ".join([report["name"], *report["mods"]])
    details = [counted(report["games"], "game"), counted(report["players"], "player")]
    if seating := report["seating"]:
        bots = f"{seating[0]} bots" if len(set(seating)) == 1 else listed(seating, "and")
        details += [bots + " in rotation" * report["rotated"], f"seed {report['seed']}"]
    else:
        details.append(f"from the records in {report['from']}")
    yield Text(_printable(f"{game}: {', '.join(details)}"), "bold")
    if options := [f"{name}={str(value).lower()}" for name, value in report["options"].items()]:
        yield note(f"Options: {', '.join(options)}")
    if report["forced"]:
        yield note(f"Forced into the deal: {', '.join(report['forced'])}")
    for it in report.get("left_out", ()):
        yield line(f"Left out, {it['games']:,} × {it['message']}", "yellow")
    if report["stopped_early"]:
        yield line(f"Stopped early: {report['asked_for']:,} games were asked for.", "yellow")


def failures(found: Json, where: str = "") -> Iterator[RenderableType]:
    if not found["failed"]:
        return
    yield Text(f"\n{counted(found['failed'], 'game')} failed{_printable(where)}", "bold red")
    files = {record["message"]: record["file"] for record in reversed(found["records"])}
    for problem in found["problems"][:_MOST_PROBLEMS]:
        yield line(f"{problem['games']:,} × {problem['message']}")
        if file := files.get(problem["message"]):
            yield note(f"  backline replay {shlex.quote(file)}")
    if (others := len(found["problems"]) - _MOST_PROBLEMS) > 0:
        yield line(f"and {counted(others, 'other problem')}; --json lists them")
    yield note("Failed games are in none of the other figures.")
