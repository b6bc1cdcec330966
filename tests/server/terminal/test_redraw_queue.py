import asyncio
from functools import partial

from backline_server.terminal import redraw_queue
from backline_server.terminal.redraw_queue import RedrawQueue


def test_a_key_is_answered_between_two_screens_of_one_move(monkeypatch):
    monkeypatch.setattr(redraw_queue, "LONGEST_WAIT_SECONDS", 3600)
    monkeypatch.setattr(redraw_queue, "AT_ONCE", 1)
    queue, done = RedrawQueue(), []

    async def key():
        # From the socket to the driver, and then through the app and its screen.
        await asyncio.sleep(0)
        queue.make_way_for_key()
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        done.append("key")

    async def main():
        first, last = asyncio.Event(), asyncio.Event()
        queue.add(first.set)
        for name in ("second", "third"):
            queue.add(partial(done.append, name))
        queue.add(last.set)
        await first.wait()
        await key()
        await last.wait()

    asyncio.run(main())

    assert done == ["key", "second", "third"]


def test_endless_keys_hold_no_screen_back_for_long():
    queue, drawn = RedrawQueue(), []

    async def main():
        for number in range(5):
            queue.add(partial(drawn.append, number))
        async with asyncio.timeout(60):
            while len(drawn) < 5:
                queue.make_way_for_key()
                await asyncio.sleep(0)

    asyncio.run(main())

    assert drawn == [0, 1, 2, 3, 4]
