"""Opens the pager on the right thing, and answers its keys."""

from collections.abc import Callable
from functools import partial

from backline_engine.protocol import Snapshot
from backline_ui.cells.boxes import Block
from backline_ui.cells.feed_box import FEED_TITLE, NEWS_TAG
from backline_ui.cells.footer import FooterInput, KeyHint
from backline_ui.cells.move_list import MoveList, refusals_in_full
from backline_ui.cells.pager import TOPIC_TAG, Pager
from backline_ui.cells.panels import IN_CELLS
from backline_ui.cells.scene import Scene
from backline_ui.cells.table_topics import card_topics, keys_topic, look_topics
from backline_ui.presenting import lines as ln
from backline_ui.presenting.chooser import CURSOR_KEYS
from backline_ui.presenting.help import help_topics, topic_in_hand
from backline_ui.presenting.topics import Topic

_TURNS = {"tab": 1, "right": 1, "l": 1, "n": 1, "shift+tab": -1, "left": -1, "h": -1, "N": -1}
_LONGEST_QUERY = 40
_WHY_NOT = ln.words("Why not")


class PagerControls:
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
            self._look_around(scene).open_tagged(sorted(moves.chooser.touches))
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
        return (
            KeyHint("↑↓", "read"),
            KeyHint("tab", "next"),
            KeyHint("/", "search"),
            KeyHint("esc", back),
        )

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
        elif key in ("escape", "enter", "q", "w", "question_mark"):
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
