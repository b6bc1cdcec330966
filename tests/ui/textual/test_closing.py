from textual.app import App

from backline_ui.textual.canvas import Canvas
from tests.support.loopback import in_event_loop


@in_event_loop
async def test_a_canvas_that_was_too_late_to_be_mounted_can_still_be_drawn_on():
    async with App().run_test() as pilot:
        canvas = Canvas()

        canvas.show([])

        assert not canvas.is_attached
        assert pilot.app.is_running
