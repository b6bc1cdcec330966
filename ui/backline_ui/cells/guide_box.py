"""Where a guide's words go on a table's screen, so that they hide as little of it as they can."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from backline_ui.cells.boxes import BORDER_HEIGHT, Area, Block, boxed, wrap_inside
from backline_ui.cells.feed_box import feed_box
from backline_ui.cells.scene import Scene
from backline_ui.presenting.lines import Line

_LEAST_LOG_HEIGHT = 5


@dataclass(frozen=True)
class GuidePage:
    title: Line
    step: Line
    paragraphs: Sequence[Line]
    foot: Line = ()
    objection: Line = ()
    """The reply to a wrong answer."""
    is_objection_new: bool = False
    """Where there is no room for both, it stands in for the question until the next key."""

    def lines(self, area: Area) -> list[Line]:
        paragraphs = filter(None, [*self.paragraphs, self.objection])
        spaced = wrap_inside([line for it in paragraphs for line in ((), it)][1:], area)
        return spaced if len(spaced) <= area.inner_height else [*filter(None, spaced)]

    def box(self, area: Area) -> Block:
        return boxed(area, self.lines(area), self.title, self.step, self.foot, "green")


def reading(scene: Scene, page: GuidePage) -> tuple[Block, list[Block], list[Block]]:
    """With no move to choose: what fills the moves' area and the log's, and what lies over them."""
    area = scene.moves_area
    if scene.snapshot.status == "finished" or len(page.lines(area)) > area.inner_height:
        return scene.without_moves, *asking(scene, page)
    return page.box(area), scene.log, []


def asking(scene: Scene, page: GuidePage) -> tuple[list[Block], list[Block]]:
    """What is left of the log, and the page in its place. The page grows upwards if it must."""
    body = scene.body
    half = body.width // 2
    area = scene.log_area or Area(body.x + half, body.y + body.height, body.width - half, 0)
    if page.objection and len(page.lines(area)) > area.inner_height:
        page = (
            replace(page, paragraphs=()) if page.is_objection_new else replace(page, objection=())
        )
    height = min(len(page.lines(area)) + BORDER_HEIGHT, body.height)
    spare = area.height - height
    if spare >= _LEAST_LOG_HEIGHT:
        log = feed_box(area._replace(height=spare), scene.snapshot)
        return [log], [page.box(area._replace(y=area.y + spare, height=height))]
    top = max(area.y + min(spare, 0), body.y)
    return [], [page.box(area._replace(y=top, height=max(height, area.height)))]
