"""A list of topics beside the open one, for looking around and for the rules, and its keys."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from backline_engine.protocol import Snapshot
from backline_ui.cells.boxes import BORDER_WIDTH, Area, Block, boxed
from backline_ui.cells.feed_box import FEED_TITLE, NEWS_TAG
from backline_ui.cells.fitting import width_of, wrap
from backline_ui.cells.footer import FooterInput, KeyHint
from backline_ui.cells.move_list import MoveList
from backline_ui.cells.panels import IN_CELLS
from backline_ui.cells.refusals import refusals_in_full
from backline_ui.cells.scene import Scene
from backline_ui.cells.table_topics import card_topics, keys_topic, look_topics
from backline_ui.presenting import lines as ln
from backline_ui.presenting.chooser import CURSOR_KEYS
from backline_ui.presenting.legend import LEGEND_TITLE
from backline_ui.presenting.lines import Line
from backline_ui.presenting.topics import Topic, help_topics, topic_in_hand

TOPIC_TAG = "topic:"
_TURNS = {"tab": 1, "right": 1, "l": 1, "n": 1, "shift+tab": -1, "left": -1, "h": -1, "N": -1}
_LONGEST_QUERY = 40
_WHY_NOT = ln.words("Why not")


class Pager:
    def __init__(self, title: str, topics: Sequence[Topic], area: Area) -> None:
        self.title = title
        self.query = ""
        self._open = 0
        self._top: int | None = None
        self._wanted_tags: frozenset[str] = frozenset()
        self.update(topics, area)

    def update(self, topics: Sequence[Topic], area: Area) -> None:
        """The game has moved on, or the window has changed, while the pager was open."""
        self._topics = topics
        self._open = min(self._open, len(topics) - 1)
        side = min(max(width_of(topic.title) for topic in topics) + 6, area.width * 7 // 20)
        side = max(side, len(self.title) + 6)
        self._side = area._replace(width=side)
        self._page = Area(area.x + side, area.y, area.width - side, area.height)
        self._drawn: dict[int, Sequence[Line]] = {}
        self._listed = self._matching()

    def open(self, number: int) -> None:
        self._open, self._top, self._wanted_tags = number, None, frozenset()

    def open_title(self, title: Line) -> None:
        found = [n for n, it in enumerate(self._topics) if ln.text(it.title) == ln.text(title)]
        if found:
            self.open(found[0])

    def open_tagged(self, tags: Sequence[str]) -> None:
        """Goes to the first line that stands for one of `tags`, in the open topic if it has one."""
        wanted = frozenset(tags)
        for number in (self._open, *range(len(self._topics))) if tags else ():
            if any(
                _has_tag(line, wanted)
                for line in (self._topics[number].title, *self._lines(number))
            ):
                self.open(number)
                self._wanted_tags = wanted
                return

    def search(self, query: str) -> None:
        """Lists only the topics that hold `query`, and opens the likeliest."""
        self.query = " ".join(query.split())
        self._listed = self._matching()
        if self.query and self._listed:
            titled = (n for n in self._listed if self._holds_query([self._topics[n].title]))
            self.open(next(titled, self._open if self._open in self._listed else self._listed[0]))

    def turn(self, topics: int) -> None:
        if self._open in self._listed:
            self.open(self._listed[(self._listed.index(self._open) + topics) % len(self._listed)])

    def scroll(self, lines: int) -> None:
        """Past either end of a topic lies the next one, unless the step is a leap to that end."""
        top, last = self._first_line(), self._last_top()
        if top == (last if lines > 0 else 0) and abs(lines) < self._page.height * 10:
            self.turn(1 if lines > 0 else -1)
        else:
            self._top = max(0, min(top + lines, last))

    def draw(self) -> list[Block]:
        return [self._list(), self._open_page()]

    def _lines(self, number: int) -> Sequence[Line]:
        if number not in self._drawn:
            self._drawn[number] = self._topics[number].lines(self._page.width - BORDER_WIDTH)
        return self._drawn[number]

    def _matching(self) -> list[int]:
        return [
            number
            for number, topic in enumerate(self._topics)
            if not self.query or self._holds_query([topic.title, *self._lines(number)])
        ]

    def _holds_query(self, lines: Sequence[Line]) -> bool:
        # A phrase may run on from one line to the next.
        return self.query.lower() in " ".join(" ".join(map(ln.text, lines)).split()).lower()

    def _last_top(self) -> int:
        return max(len(self._lines(self._open)) - self._page.inner_height, 0)

    def _first_line(self) -> int:
        if self._top is None:
            lines = self._lines(self._open)
            sought = (
                y
                for y, line in enumerate(lines)
                if _has_tag(line, self._wanted_tags)
                or (self.query and self._holds_query(lines[y : y + 2]))
            )
            usual = len(lines) if self._topics[self._open].opens_at_end else 0
            found = next(sought, usual)
            self._top = found if found > self._page.inner_height // 2 else 0
        return min(self._top, self._last_top())

    def _list(self) -> Block:
        rows = []
        for number in self._listed:
            title = ln.tinted(self._topics[number].title, self._topics[number].ink)
            row = ln.words("▶ ", "accent") + ln.emboldened(title)
            row = row if number == self._open else ln.spaces(2) + title
            rows.append(tuple(run._replace(about=(f"{TOPIC_TAG}{number}",)) for run in row))
        height = max(self._side.inner_height, 1)
        first = (
            self._listed.index(self._open) // height * height if self._open in self._listed else 0
        )
        foot = ln.words("↓ more", "accent") if first + height < len(rows) else ()
        return boxed(self._side, rows[first:], ln.words(self.title), foot=foot, ink="accent")

    def _open_page(self) -> Block:
        if self._open not in self._listed:
            nothing = ln.words(f'Nothing here mentions "{self.query}".', "grey")
            return boxed(self._page, wrap(nothing, self._page.inner_width))
        topic, top = self._topics[self._open], self._first_line()
        lines = self._lines(self._open)[top : top + self._page.inner_height]
        arrows = "↑" * (top > 0) + "↓" * (top < self._last_top())
        foot = ln.words(f"{arrows} more", "accent") if arrows else ()
        marked = [_marked(line, self.query) for line in lines] if self.query else lines
        return boxed(self._page, marked, topic.title, topic.corner, foot, topic.ink)


def _has_tag(line: Line, tags: frozenset[str]) -> bool:
    return bool(tags) and any(not tags.isdisjoint(run.about) for run in line)


def _marked(line: Line, query: str) -> Line:
    """`line` with each occurrence of `query` in reverse video."""
    spans = re.finditer(re.escape(query), ln.text(line), re.IGNORECASE)
    found = {at for span in spans for at in range(*span.span())}
    if not found:
        return line
    letters = (run._replace(text=letter) for run in line for letter in run.text or [""])
    marked, at = [], 0
    for letter in letters:
        marked.append(letter._replace(reverse=True) if letter.text and at in found else letter)
        at += len(letter.text)
    return tuple(marked)


class PagerControls:
    """Opens the pager on the right thing, and answers its keys."""

    def __init__(self) -> None:
        self.draft: FooterInput | None = None
        self._pager: Pager | None = None
        self._topics: Callable[[Snapshot], list[Topic]] = _around

    @property
    def is_open(self) -> bool:
        return self._pager is not None

    def open_by(self, key: str, scene: Scene, moves: MoveList | None) -> bool:
        """Whether `key` opened something."""
        if key == "tab":
            self._look_around(scene)
        elif key == "i" and moves:
            self._look_around(scene).open_tagged(sorted(moves.touches))
        elif key == "s" and scene.snapshot.game.screen.legend:
            self._look_around(scene).open_title(LEGEND_TITLE)
        elif key == "l":
            self._open_log(scene)
        elif key == "w" and moves and moves.chooser.decision.refusals:
            self._look_around(scene).open_title(_WHY_NOT)
        elif key in ("question_mark", "slash"):
            pager = self._open("Rules", _rules, scene)
            if moves:
                chooser = moves.chooser
                pager.open(topic_in_hand(scene.snapshot.game, chooser.decision, chooser.move))
            if key == "slash":
                self.press(key)
        else:
            return False
        return True

    def open_at(self, scene: Scene, x: int, y: int, tags: tuple[str, ...]) -> None:
        """Opens what has been clicked on, if it is something."""
        if scene.log_area and scene.log_area.holds(x, y):
            self._open_log(scene)
        elif box := next((it for it in scene.boxes if it.block.area.holds(x, y)), None):
            pager = self._look_around(scene)
            pager.open_title(box.title)
            pager.open_tagged(tags)

    def close(self) -> None:
        self._pager = self.draft = None

    def update(self, scene: Scene) -> None:
        if self._pager:
            self._pager.update(self._topics(scene.snapshot), scene.body)

    def draw(self) -> list[Block]:
        return self._pager.draw() if self._pager else []

    def hints(self) -> tuple[KeyHint, ...]:
        back = "show all" if self._pager and self._pager.query else "back"
        turning = KeyHint("↑↓", "read"), KeyHint("tab", "next")
        return *turning, KeyHint("/", "search"), KeyHint("esc", back)

    def press(self, key: str) -> None:
        if (pager := self._pager) is None:
            return
        if key in CURSOR_KEYS:
            pager.scroll(CURSOR_KEYS[key])
        elif key in _TURNS:
            pager.turn(_TURNS[key])
        elif key == "slash":
            self.draft = FooterInput("Search", "read", _LONGEST_QUERY)
        elif key == "escape" and pager.query:
            pager.search("")
        elif key in ("escape", "enter", "q", "s", "w", "question_mark"):
            self.close()

    def click(self, tags: tuple[str, ...]) -> None:
        if self._pager and tags and tags[0].startswith(TOPIC_TAG):
            self._pager.open(int(tags[0].removeprefix(TOPIC_TAG)))

    def typed(self, key: str, character: str) -> None:
        if self.draft is None:
            return
        if key == "escape":
            self.draft.clear()
        self.draft.edit(key, character)
        self.follow_draft()
        if key in ("enter", "escape"):
            self.draft = None

    def follow_draft(self) -> None:
        if self._pager and self.draft:
            self._pager.search(self.draft.text)

    def _look_around(self, scene: Scene) -> Pager:
        return self._open("Look around", _around, scene)

    def _open_log(self, scene: Scene) -> None:
        pager = self._look_around(scene)
        pager.open_title(FEED_TITLE)
        pager.open_tagged([NEWS_TAG])

    def _open(self, title: str, topics: Callable[[Snapshot], list[Topic]], scene: Scene) -> Pager:
        self._topics = topics
        self._pager = Pager(title, topics(scene.snapshot), scene.body)
        return self._pager


def _around(snapshot: Snapshot) -> list[Topic]:
    topics = [*look_topics(snapshot), *card_topics(snapshot.game.program)]
    if snapshot.decision and snapshot.decision.refusals:
        topics.append(
            Topic(_WHY_NOT, partial(refusals_in_full, snapshot.decision, snapshot.labels))
        )
    return topics


def _rules(snapshot: Snapshot) -> list[Topic]:
    return [*help_topics(snapshot, IN_CELLS), keys_topic()]
