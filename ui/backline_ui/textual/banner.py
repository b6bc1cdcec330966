"""The one line, on every screen, for what waits elsewhere."""

from collections.abc import Sequence

from textual.timer import Timer

from backline_engine.protocol import Visitor
from backline_engine.protocol.inbox import InboxItem
from backline_ui.cells.fitting import clip, width_of
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, Run
from backline_ui.presenting.people import inbox_line, time_left
from backline_ui.textual.canvas import ACTION_TAG, BannerApp, Canvas

NEWS_SECONDS = 8
_INKS = {"turn": "green", "invitation": "accent", "news": "cyan"}
_KEYS = {"turn": ("go", "hide"), "invitation": ("answer", "decline"), "news": ("go", "hide")}


class Banner:
    def __init__(self, app: BannerApp, visitor: Visitor) -> None:
        self._app, self._visitor = app, visitor
        self._rung: set[str] = set()
        self._tick: Timer | None = None
        self._timed_news = ""
        self.close = visitor.inbox.subscribe(lambda: app.call_later(self.update))

    @property
    def items(self) -> list[InboxItem]:
        return [item for item in self._visitor.inbox.items() if not item.is_hidden]

    @property
    def destination(self) -> InboxItem | None:
        """What the banner shows, if that leads anywhere. A hidden turn can still be gone to."""
        turns = (item for item in self._visitor.inbox.items() if item.kind == "turn")
        return next((item for item in (*self.items, *turns) if item.code), None)

    def update(self) -> None:
        app, items = self._app, self.items
        is_new = any(not item.is_known and item.key not in self._rung for item in items)
        self._rung = {item.key for item in items}
        if is_new and self._visitor.preferences.bell:
            app.bell()
        if self._tick:
            self._tick.stop()
        clock = ""
        tables = (it.table for it in items if it.table and it.code == items[0].code)
        if (table := next(tables, None)) and table.deadline is not None:
            clock, changes_in = time_left(table.deadline)
            self._tick = app.set_timer(changes_in, self.update) if changes_in else None
        if items and (news := items[0]).kind == "news" and news.key != self._timed_news:
            self._timed_news = news.key
            app.set_timer(NEWS_SECONDS, lambda: self._expire(news))
        if (wordings := _wordings(items, clock, app.size.width - 2)) != app.banner:
            app.banner = wordings
            for screen in app.screen_stack:
                for canvas in screen.query(Canvas):
                    canvas.show_again()

    def _expire(self, news: InboxItem) -> None:
        if self._timed_news == news.key:
            self._timed_news = ""
            self._visitor.inbox.dismiss(news)


def _wordings(items: Sequence[InboxItem], clock: str, room: int) -> tuple[Line, ...]:
    """Longest first. The shorter ones leave room for a ticket or a hint's keys on the same row."""
    if not items:
        return ()
    item, ink = items[0], _INKS[items[0].kind]

    def part(text: str, action: str = "go", *, bold: bool = False) -> Line:
        return (Run(text, ink, bold, True, (ACTION_TAG + action,)),) if text else ()

    def worded(text: str, tail: Line) -> Line:
        return clip(part(ln.text(ln.words(f" {text}")), bold=True), room - width_of(tail)) + tail

    go, hide = _KEYS[item.kind]
    # A nudge and the turn that it is about are one thing.
    others = sum(not (it.kind == "turn" and it.code == item.code) for it in items[1:])
    left, more = f" · {clock} left" * bool(clock), f" · +{others} more" * bool(others)
    going, hiding = f"  ^g {go}" * bool(item.code), part(f"  ^x {hide} ", "hide")
    sentence = inbox_line(item).removesuffix("." * bool(left or more))
    whole = worded(sentence, part(left + more + going) + hiding)
    if item.kind == "news":
        # It has no short wording, and is soon gone.
        return (whole,)
    gist = "Your turn" if item.kind == "turn" else "Invitation"
    return (
        whole,
        worded(inbox_line(item), part(f"{left}{more}{going} ")),
        worded(f"{gist} at {item.code}", part(f"{left}{more}{going} ")),
        worded(f"{gist} at {item.code}", part(f"{left.removesuffix(' left')}  ^g ")),
        worded(f"{gist} elsewhere" if item.kind == "turn" else gist, part("  ^g ")),
    )
