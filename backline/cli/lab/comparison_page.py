"""The report of `backline compare`, for reading. The verdicts come last."""

from collections.abc import Container, Iterator

from rich.console import Console, Group, RenderableType
from rich.text import Text

from backline.cli.lab import drawing
from backline.cli.lab.drawing import counted, heading, line, note, percent, percents, table
from backline_engine.lab.comparison import FEWEST_PAIRS
from backline_engine.lab.statistics import Json

_SECTIONS = {
    "sides": "Won by {}",
    "endings": "Ending: {}",
    "point_sources": "Points: {}",
    "times_taken": "Taken per game: {}",
}
_SELDOM = 0.5


def page(forceable: Container[str], report: Json, console: Console) -> RenderableType:
    parts = list(drawing.title(report))
    played = [version for version in report["versions"] if version["games"]]
    for version in played:
        parts += _version(version, report["baseline"]["name"], forceable)
    if played:
        parts += [heading("Verdict"), *(line(_verdict(version)) for version in played)]
        parts.append(note("A * allows for the number of figures compared; the intervals do not."))
    for version in (report["baseline"], *report["versions"]):
        parts += drawing.failures(version, f": {version['name']}")
    return Group(*parts)


def _version(version: Json, baseline: str, forceable: Container[str]) -> Iterator[RenderableType]:
    yield heading(f"{version['name']}, against the game {baseline}")
    yield table(
        ("", ">Before", ">After", ">Change", ">95% interval", ""),
        map(_measure, version["measures"]),
    )
    if not version["changed_items"]:
        return
    yield Text()
    yield table(
        ("Changed item", ">In play", ">Takers won before", ">Takers win after"),
        (
            (it["name"], f"{_in_play(it):.0%}", _takers(it["before"]), _takers(it["after"]))
            for it in version["changed_items"]
        ),
    )
    yield note("Takers' win rates are not proof of cause: who takes an item changes with it.")
    if seldom := [it["id"] for it in version["changed_items"] if _in_play(it) < _SELDOM]:
        item = next((it for it in seldom if it in forceable), None)
        advice = f" If it is shuffled in, --force {item} deals it every time." if item else ""
        yield note(f"An item that is out of play in most games has its effect diluted.{advice}")


def _label(measure: Json) -> str:
    return _SECTIONS.get(measure["section"], "{}").format(measure["name"])


def _change(measure: Json, change: float) -> str:
    return f"{100 * change:+.1f}" if measure["is_rate"] else f"{change:+.2f}"


def _measure(measure: Json) -> tuple[str | Text, ...]:
    shown = percent if measure["is_rate"] else "{:.2f}".format
    style = "bold" if measure["beyond_noise"] else ""
    return (
        _label(measure),
        shown(measure["before"]),
        shown(measure["after"]),
        Text(_change(measure, measure["change"]), style),
        " to ".join(_change(measure, end) for end in measure["change_interval"] or ()),
        "*" if measure["beyond_noise"] else "",
    )


def _in_play(item: Json) -> float:
    return float(max(item[when]["in_play_rate"] for when in ("before", "after")))


def _takers(side: Json) -> str:
    if not side["takers"]:
        return "never taken"
    return f"{percent(side['takers_win_rate'])} ({percents(side['takers_win_interval'])})"


def _verdict(version: Json) -> str:
    name, games = version["name"], counted(version["games"], "game")
    if version["identical"]:
        return f"{name}: no difference. Every figure was the same in each of {games}."
    if version["games"] < FEWEST_PAIRS:
        return (
            f"{name}: too few games to tell a difference from noise; play {FEWEST_PAIRS} or more."
        )
    if not version["differs"]:
        return (
            f"{name}: no difference beyond noise in {games}. There may be a small one:"
            " each 95% interval shows how large it could be."
        )
    real = [
        f"{_label(it)} {_change(it, it['change'])}{' points' * it['is_rate']}"
        for it in version["measures"]
        if it["beyond_noise"]
    ]
    return f"{name}: beyond noise (*): {'; '.join(real)}. The rest may be only noise."
