"""Opens the reader on the right thing, and answers its keys."""

from collections.abc import Callable
from functools import partial

from textual import events

from backline_engine.protocol import Snapshot
from backline_ui.board import lines as ln
from backline_ui.board.boxes import Block
from backline_ui.presenting.line_editor import character_of
from backline_ui.table import feed
from backline_ui.table.choosing import refusals
from backline_ui.table.choosing.chooser import STEPS
from backline_ui.table.choosing.moves import MoveList
from backline_ui.table.footer import Draft, Hint
from backline_ui.table.reading.help import help_topics, keys_topic, topic_in_hand
from backline_ui.table.reading.reader import TOPIC_TAG, Reader, Topic
from backline_ui.table.reading.topics import card_topics, look_topics
from backline_ui.table.scene import Scene

_TURNS = {"tab": 1, "right": 1, "l": 1, "n": 1, "shift+tab": -1, "left": -1, "h": -1, "N": -1}
_LONGEST_QUERY = 40
_WHY_NOT = ln.words("Why not")


class Library:
    def __init__(self) -> None:
        self.draft: Draft | None = None
        self._reader: Reader | None = None
        self._topics: Callable[[Snapshot], list[Topic]] = _around

    @property
    def is_open(self) -> bool:
        return self._reader is not None

    def open_by(self, key: str, scene: Scene, moves: MoveList | None) -> bool:
        """Whether `key` opened something."""
        if key == "tab":
            self._look_around(scene)
        elif key == "i" and moves:
            self._look_around(scene).open_tagged(sorted(moves.chooser.touches))
        elif key == "l":
            self._open_log(scene)
        elif key == "w" and moves and moves.chooser.decision.refusals:
            self._look_around(scene).open_title(_WHY_NOT)
        elif key in ("question_mark", "slash"):
            reader = self._open("Rules", _rules, scene)
            if moves:
                chooser = moves.chooser
                reader.open(topic_in_hand(scene.snapshot.game, chooser.decision, chooser.move))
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
            reader = self._look_around(scene)
            reader.open_title(box.title)
            reader.open_tagged(tags)

    def close(self) -> None:
        self._reader = self.draft = None

    def update(self, scene: Scene) -> None:
        if self._reader:
            self._reader.update(self._topics(scene.snapshot), scene.body)

    def draw(self) -> list[Block]:
        return self._reader.draw() if self._reader else []

    def hints(self) -> tuple[Hint, ...]:
        back = "show all" if self._reader and self._reader.query else "back"
        return Hint("↑↓", "read"), Hint("tab", "next"), Hint("/", "search"), Hint("esc", back)

    def press(self, key: str) -> None:
        if (reader := self._reader) is None:
            return
        if key in STEPS:
            reader.scroll(STEPS[key])
        elif key in _TURNS:
            reader.turn(_TURNS[key])
        elif key == "slash":
            self.draft = Draft("Search", "read", _LONGEST_QUERY)
        elif key == "escape" and reader.query:
            reader.search("")
        elif key in ("escape", "enter", "q", "w", "question_mark"):
            self.close()

    def click(self, tags: tuple[str, ...]) -> None:
        if self._reader and tags and tags[0].startswith(TOPIC_TAG):
            self._reader.open(int(tags[0].removeprefix(TOPIC_TAG)))

    def typed(self, event: events.Key) -> None:
        if self.draft is None:
            return
        if event.key == "escape":
            self.draft.clear()
        self.draft.edit(event.key, character_of(event))
        self.follow_draft()
        if event.key in ("enter", "escape"):
            self.draft = None

    def follow_draft(self) -> None:
        if self._reader and self.draft:
            self._reader.search(self.draft.text)

    def _look_around(self, scene: Scene) -> Reader:
        return self._open("Look around", _around, scene)

    def _open_log(self, scene: Scene) -> None:
        reader = self._look_around(scene)
        reader.open_title(feed.TITLE)
        reader.open_tagged([feed.NEWS_TAG])

    def _open(self, title: str, topics: Callable[[Snapshot], list[Topic]], scene: Scene) -> Reader:
        self._topics = topics
        self._reader = Reader(title, topics(scene.snapshot), scene.body)
        return self._reader


def _around(snapshot: Snapshot) -> list[Topic]:
    topics = [*look_topics(snapshot), *card_topics(snapshot.game.program)]
    if snapshot.decision and snapshot.decision.refusals:
        topics.append(
            Topic(_WHY_NOT, partial(refusals.in_full, snapshot.decision, snapshot.labels))
        )
    return topics


def _rules(snapshot: Snapshot) -> list[Topic]:
    return [*help_topics(snapshot), keys_topic()]
