"""Records and past games."""

import pytest

import backline
from backline_engine.protocol import Refused
from backline_server.tables import table_state
from backline_ui.presenting.replay import Replay
from backline_ui.textual.table.replay import ReplayScreen
from tests.support.hall import finish, move, with_host
from tests.support.table_screen import showing


@with_host
async def test_the_record_comes_only_at_the_end_and_holds_the_moves_that_stand(host):
    ann, bob = await host.two_players(game="ladder")
    await move(ann, "leap")
    await ann.undo(ann.snapshot().revision)
    await move(ann, "step", "leap")
    with pytest.raises(Refused, match="only at the end"):
        ann.record()

    await finish(ann, bob)

    assert backline.replay(ann.record()).scores == [7, 6]
    assert ann.record()["labels"] == ["ann", "bob"]
    assert ann.snapshot().review.by_turn[-1] == [7, 6]


@with_host
async def test_past_games_come_latest_first_a_page_at_a_time(host):
    codes = []
    for _ in range(3):
        table = await host.open(game="ladder", bots=1)
        await table.resign()
        codes.insert(0, table.snapshot().code)
    await host.open()
    visitor = await host.visitor("ann")

    pages = [await visitor.past_games(skip, 2) for skip in (0, 2)]

    assert [[table.code for table in page] for page in pages] == [codes[:2], codes[2:]]


@pytest.mark.parametrize(("most", "status"), [(11, "stopped"), (12, "finished")])
@with_host
async def test_a_game_that_is_not_over_at_the_limit_on_moves_stops(host, monkeypatch, most, status):
    monkeypatch.setattr(table_state, "GAME_MOVES", most)
    tables = await host.two_players(game="ladder")

    for made in range(most):
        await move(tables[made // 2 % 2], "step")
    await host.restart()

    snapshot = (await host.join("ann", tables[0])).snapshot()
    assert snapshot.status == status
    assert ("not over after 11 moves" in snapshot.problem) == (status == "stopped")
    assert ("at ladder/play.rules:12." in snapshot.problem) == (status == "stopped")


@with_host
async def test_the_replay_of_a_game_that_was_resigned_ends_on_the_tables_standings(host):
    ann, _ = await host.two_players(game="ladder")
    await move(ann, "leap", "leap")
    await ann.resign()

    replay = Replay(ann.record())

    assert ann.record()["resigned"] == [0]
    assert [(it.seat, it.place, it.score) for it in replay.standings] == [(1, 1, 0), (0, 2, 4)]
    assert Replay(ann.record() | {"resigned": "x", "unknown": 1}).standings == ()
    async with showing(lambda: ReplayScreen(replay)) as viewer:
        assert "Final standings" not in viewer.text
        await viewer.press("end")
        assert "Final standings" in viewer.text
        assert "resigned" in viewer.text


@with_host
async def test_past_games_that_came_with_a_linked_key_can_be_opened(host):
    finished, _ = await host.two_players(name="laptop")
    await finished.resign()
    stopped, _ = await host.two_players(name="laptop")
    await host.hall.admin.close_table(stopped.snapshot().code)
    ann = await host.visitor("ann")
    await (await host.visitor("laptop")).link(await ann.link_code())

    opened = [(await ann.join(it.code)).snapshot() for it in await ann.past_games(0, 5)]

    assert [(it.status, it.seat) for it in opened] == [("stopped", None), ("finished", None)]
