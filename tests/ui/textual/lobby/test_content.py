"""Mods, edits and guides, from the lobby and from a local table."""

import json
from functools import partial
from pathlib import Path

import pytest

import backline
from backline.workshop.openings import load_opening
from backline.workshop.workbench import Workbench
from backline_engine.catalogue import Catalogue
from backline_engine.protocol import Refused, TableRequest
from backline_server.tables import new_table
from backline_ui.textual.lobby import home
from backline_ui.textual.table.inspector import Inspector
from tests.support.hall import finish, move, until, with_host
from tests.support.visiting import visiting

FILES = {
    "stairs/game.toml": 'format = 1\nname = "Stairs"\nplayers = [1, 2]\nminutes = 5\n',
    "stairs/strides.toml": "[stride.step]\nrise = 1\n[stride.leap]\nrise = 2\n",
    "stairs/play.rules": """
kind stride:
    rise: number

each player has:
    points: number

rank players by points

to play:
    repeat 4 times:
        for each p in players:
            turn of p:
                choose s from every stride
                require points + s.rise < 20 because "the stairs end"
                gain s.rise points
""",
    "stairs/scenarios/guide.rules": """
scenario "First steps" for 1 player:
    teach "Take a leap."
    play "leap"
    teach "That is all."
""",
    "boots/mod.toml": 'format = 1\ngame = "stairs"\nname = "Spring boots"\n',
    "boots/strides.toml": "[stride.leap]\nrise = 3\n",
}
SOLO = TableRequest("stairs", players=1, mods=("boots",))


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(home, "REFRESH_SECONDS", 0.01)
    for name, text in FILES.items():
        (path := tmp_path / "content" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "content"


def set_rise(files, rise):
    (files / "boots/strides.toml").write_text(f"[stride.leap]\nrise = {rise}\n")


def points(table):
    return table.snapshot().view.to_json()["seats"][0]["points"]


async def designer(host, files, own=("stairs", "boots"), load=None):
    await host.restart(Catalogue([files]))
    visitor = await host.hall.local_visitor("ann")
    return visitor, Workbench(visitor, host.hall.catalogue, [files / it for it in own], load)


@with_host
async def test_the_host_picks_a_mod_and_everyone_can_read_what_it_changes(host, files):
    await host.restart(Catalogue([files]))
    async with visiting(await host.visitor("ann"), size=(120, 36)) as ann:
        await ann.pick("Stairs")
        await ann.pick("Play with friends")
        await ann.pick("Spring boots")
        await ann.sees("Rise 2 → 3")
        await ann.pick("Open the table")
        await ann.sees("While you wait", "Rise 2 → 3")

    [listed] = await host.hall.admin.tables()
    async with visiting(await host.guest("bob"), size=(120, 36)) as bob:
        await bob.go_to(listed.code)
        await bob.sees("Mod: Spring boots", "Rise 2 → 3")


@with_host
async def test_an_edit_reaches_the_next_table_and_not_a_running_one(host, files):
    await host.restart(Catalogue([files]))
    running = await (await host.visitor("ann")).new(SOLO)

    set_rise(files, 5)
    await host.restart(Catalogue([files]))
    running, later = await host.join("ann", running), await (await host.visitor("ann")).new(SOLO)

    for table in (running, later):
        await move(table, "leap")
    assert (points(running), points(later)) == (3, 5)


@with_host
async def test_only_a_local_lobby_shows_the_mistakes_in_a_saved_file(host, files):
    visitor, _ = await designer(host, files)
    async with visiting(visitor, size=(160, 36)) as ann:
        await ann.sees("Stairs")

        set_rise(files, '"high"')
        host.hall.catalogue.refresh()
        host.hall.content_changed()

        await ann.pick("Mistakes in your files")
        await ann.sees('rise = "high"')
    assert (await host.guest("bob")).content_problems == []


@with_host
async def test_the_guide_opens_from_the_lobby(host, files):
    await host.restart(Catalogue([files]))
    async with visiting(await host.guest("ann")) as ann:
        await ann.pick("Stairs")
        await ann.pick("Learn to play")

        await ann.sees("Take a leap.")
        await ann.press("q")
        await ann.sees("Lobby")


@with_host
async def test_a_newcomer_is_offered_the_guide_first_and_then_easy_bots(host, files):
    await host.restart(Catalogue([files]))
    async with visiting(await host.visitor("ann")) as ann:
        await ann.sees("1–2 players, about 5 minutes")
        await ann.pick("Stairs")
        await ann.sees("▶ Learn to play")
        await ann.press("enter")
        await ann.sees("Take a leap.")
        await ann.press("enter")
        await ann.sees("That is all.")
        await ann.press("enter")
        await ann.sees("Start the game", "easy")

    await host.restart(Catalogue([files]))
    async with visiting(await host.visitor("ann")) as ann:
        await ann.pick("Stairs")
        await ann.sees("▶ Play against bots", "1 chapter done")


@with_host
async def test_one_key_reloads_and_replays_as_far_as_the_moves_are_legal(host, files):
    visitor, workbench = await designer(host, files)
    table = await visitor.new(SOLO)
    await move(table, "leap", "leap", "leap")
    async with visiting(visitor, table, size=(160, 36), workbench=workbench) as ann:
        await ann.sees("Your move")
        set_rise(files, "")
        await ann.press("ctrl+r")
        await ann.sees("Not reloaded", "2 | rise =")

        set_rise(files, 7)
        await ann.press("enter", "ctrl+r")
        await until(lambda: ann.app._table not in (table, None) and ann.app._notifications)
        assert points(ann.app._table) >= 14
        assert "replayed 2 of 3 moves" in next(iter(ann.app._notifications)).message

    await host.restart()
    [listed] = await (await host.hall.local_visitor("ann")).tables()
    assert listed.code != table.snapshot().code
    assert points(await (await host.hall.local_visitor("ann")).join(listed.code)) >= 14


@with_host
async def test_a_reload_with_nothing_changed_says_so(host, files):
    visitor, workbench = await designer(host, files)

    with pytest.raises(Refused, match="No file has changed"):
        await workbench.reload(await visitor.new(SOLO))


@with_host
async def test_a_saved_position_can_be_played_on_reloaded_and_resumed(host, files):
    visitor, workbench = await designer(host, files)
    table = await visitor.new(SOLO)
    await move(table, "leap", "step")
    async with visiting(visitor, table, workbench=workbench) as ann:
        await ann.sees("Your move")
        await ann.press("ctrl+s")
        await until(lambda: "--scenario" in ann.app.farewell)

    load = partial(load_opening, files / "boots/scenarios/saved-1.rules")
    visitor, workbench = await designer(host, files, load=load)
    plan = new_table.requested(load(), TableRequest("stairs", first=0), visitor.person)
    table = await visitor.open(plan)
    assert points(table) == 4
    await move(table, "leap")
    set_rise(files, 5)
    table, _ = await workbench.reload(table)
    await host.restart()
    assert points(await (await host.hall.local_visitor("ann")).join(table.snapshot().code)) == 11


@with_host
async def test_a_shipped_games_position_is_saved_in_a_new_mod(host, files):
    visitor, workbench = await designer(host, files, own=())

    said = await workbench.save(await visitor.new(TableRequest("stairs")))

    assert said.endswith("--scenario stairs-scenarios/scenarios/saved-1.rules")
    backline.load(files / "stairs", ["stairs-scenarios"])
    with pytest.raises(Refused, match="not one of yours"):
        await workbench.save(await visitor.new(SOLO))


@with_host
async def test_a_finished_game_is_saved_as_a_record(host, files):
    visitor, workbench = await designer(host, files)
    table = await visitor.new(SOLO)
    await finish(table)

    said = await workbench.save(table)

    assert backline.replay(json.loads(Path(said.split()[-1]).read_text())).scores == [4]


@with_host
async def test_the_inspector_shows_the_last_move_the_values_and_an_answer(host, files):
    visitor, workbench = await designer(host, files)
    table = await visitor.new(SOLO)
    await table.play("leap", table.snapshot().revision)
    async with visiting(visitor, table, workbench=workbench) as ann:
        await ann.sees("Your move")
        await ann.press("ctrl+t")
        await ann.sees('plays "leap"', "play.rules:16", "seats[1].points: 0 → 3")
        await ann.press("tab", *"points*2", "enter")
        await ann.sees("points = 3", "points*2 = 6")
        await ann.press("left")
        await ann.sees("The start")
        await ann.press("escape")
        await ann.sees("Your move")


@with_host
async def test_a_visitor_to_a_server_has_no_inspector(host, files):
    await host.restart(Catalogue([files]))
    visitor = await host.visitor("ann")
    async with visiting(visitor, await visitor.new(SOLO)) as ann:
        await ann.sees("Your move")
        await ann.press("ctrl+t", "m")
        await ann.sees("Back to the table")
        assert "Inspect" not in ann.screen
        assert not any(isinstance(it, Inspector) for it in ann.app.screen_stack)
