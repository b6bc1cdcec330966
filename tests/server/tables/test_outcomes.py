"""What tables and their listings say of games with teams, a verdict, or no rivals."""

import json

import pytest

from backline_engine.loading import load_game
from backline_rules.content.sources import Source
from backline_rules.text import plain
from backline_server.ssh.session import dispatch, reports
from backline_server.ssh.session.commands import parse_command
from backline_server.tables import autopilot
from backline_server.tables.journal import Resign
from backline_ui.plain import speech
from backline_ui.presenting.replay import Replay
from tests.support.hall import move, read, until, with_host

MANIFEST = """
format = 1
name = "Raft"
players = [1, 2, 4]

[option.river]
name = "River"
default = "calm"
values = ["calm", "wild"]
"""
RAFT = """
to play:
    say "The river is {river}"
    as first(players):
        choose one:
            row "Row":
                end the game in victory because "you reach the bank"
            sink "Sink":
                end the game in defeat because "the raft sinks"
"""
COMMON_SCORE = """
the table has:
    miles: number
rank players by miles
to play:
    as first(players):
        choose strokes from 1..2
        set miles to strokes
"""
TEAMS = """
kind side is red, blue
each player has:
    team: side, seen by owner
    points: number, seen by owner
rank teams by points
to play:
    for each p in players:
        set p.team to blue
    set players[1].team to red
    set players[3].team to red
    as each of players:
        choose n from 1..3
        gain n points
"""


def raft(rules=RAFT):
    return load_game([Source("raft", {"game.toml": MANIFEST, "play.rules": rules})])


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(autopilot, "DEFAULT_LEVEL", "random")


async def seated(host, players, rules=RAFT):
    await host.restart([raft(rules)])
    ann = await host.open(game="raft", players=players)
    return [ann, *[await host.join(name, ann) for name in ("bob", "cy", "di")[: players - 1]]]


async def past(host, name):
    [table] = await (await host.visitor(name)).past_games(0, 10)
    return table


def places(table):
    return {it.seat: it.place for it in table.snapshot().standings}


@pytest.mark.parametrize("players", [1, 2])
@pytest.mark.parametrize(
    ("choice", "verdict", "reason", "place"),
    [("row", "victory", "you reach the bank", 1), ("sink", "defeat", "the raft sinks", 2)],
)
@with_host
async def test_a_common_verdict_is_shown_and_stored(host, players, choice, verdict, reason, place):
    ann, *_ = await seated(host, players)

    await move(ann, choice)
    await host.restart()

    outcome = (await host.join("ann", ann)).snapshot().outcome
    assert (outcome.verdict, plain(outcome.reason)) == (verdict, reason)
    listed = await past(host, "ann")
    assert [it.place for it in listed.results] == [place] * players
    [row] = json.loads(reports.tables_as_json([listed]))
    assert (row["status"], row["your_place"], row["verdict"]) == ("finished", place, verdict)
    heads, cells = map(str.split, reports.tables_as_text([listed], False).splitlines())
    assert (cells[2], heads[-1], cells[-1]) == ("finished", "RESULT", verdict)


@pytest.mark.parametrize("players", [1, 2])
@with_host
async def test_a_game_with_no_rivals_is_lost_when_its_last_person_resigns(host, players):
    ann, *others = await seated(host, players)
    for table in others:
        await table.resign()
    assert ann.snapshot().status == "playing"

    await ann.resign()

    listed = await past(host, "ann")
    assert (ann.snapshot().outcome.verdict, listed.verdict) == ("defeat", "defeat")
    assert (listed.your_place, set(places(ann).values())) == (2, {2})
    replay = Replay(ann.record())
    assert (replay.standings, replay.outcome.verdict) == (ann.snapshot().standings, "defeat")


@pytest.mark.parametrize(
    ("bots", "told"),
    [
        (3, ["Result: Given up unfinished, with no winner."]),
        (1, ["Result: Victory for Blue.", "Everyone else resigned."]),
    ],
)
@with_host
async def test_sides_that_nothing_ranks_share_no_win_when_the_last_person_resigns(host, bots, told):
    rules = """
kind side is red, blue
each player has:
    team: side
to play:
    for each p in players:
        set p.team to blue
    set players[1].team to red
    set players[count(players) - 1].team to red
    as first(players): choose n from 1..2
    end the game in victory for red
"""
    await host.restart([raft(rules)])
    ann = await host.open(game="raft", players=bots + 1, bots=bots)

    await ann.resign()

    assert speech.standings(ann.snapshot())[1 : 1 + len(told)] == told


@with_host
async def test_whoever_resigned_has_no_part_in_a_later_victory(host):
    ann, bob = await seated(host, 2)

    await bob.resign()
    await move(ann, "row")

    listed = [await past(host, name) for name in ("ann", "bob")]
    assert [(it.verdict, it.your_place) for it in listed] == [("victory", 1), ("", 2)]


@pytest.mark.parametrize(("players", "stored"), [(1, {0: 1}), (2, {0: 1, 1: 2})])
@with_host
async def test_a_resignation_stored_by_an_earlier_release_still_ends_its_game(
    host, players, stored
):
    ann, *_ = await seated(host, players, COMMON_SCORE)
    await ann.table.arrange(lambda _: [Resign(players - 1)])
    with host.database() as db:
        db.execute("UPDATE journal SET entry = json_remove(entry, '$.no_rivals')")

    await host.restart()

    ann, listed = await host.join("ann", ann), await past(host, "ann")
    replay = Replay(ann.record())
    assert places(ann) == stored
    assert {it.seat: it.place for it in listed.results} == stored
    assert {it.seat: it.place for it in replay.standings} == stored
    assert (ann.snapshot().outcome.verdict, listed.verdict, replay.outcome.verdict) == ("", "", "")


@with_host
async def test_scripts_read_a_resigned_solo_game_that_only_keeps_score_as_they_always_did(host):
    [ann] = await seated(host, 1, COMMON_SCORE)

    await ann.resign()

    listed = await past(host, "ann")
    heads, row = map(str.split, reports.tables_as_text([listed], False).splitlines())
    assert heads == ["CODE", "GAME", "STATUS", "MOVES", "PLAYERS"]
    assert row[1:] == ["raft", "finished", "0", "ann"]
    assert json.loads(reports.tables_as_json([listed]))[0]["your_place"] == 1
    assert speech.standings(ann.snapshot()) == [
        "Final standings",
        "Place 1: ann (you) (resigned), with 0.",
    ]


@with_host
async def test_plain_play_keeps_places_and_scores_when_a_common_score_is_given_up(host):
    ann, bob = await seated(host, 2, COMMON_SCORE)

    await bob.resign()
    await ann.resign()

    assert speech.standings(ann.snapshot())[1:] == [
        "Result: Defeat for everyone.",
        "Place 2: ann (you) (resigned), with 0.",
        "Place 2: bob (resigned), with 0.",
    ]


@with_host
async def test_secret_teams_and_scores_show_only_at_the_end(host):
    *early, di = await seated(host, 4, TEAMS)
    watcher = await host.watch("eve", di)
    for table, points in zip(early, "312", strict=True):
        await move(table, points)
    before, [listed] = watcher.snapshot(), await (await host.visitor("eve")).tables()
    assert (before.standings, before.outcome.teams, before.review) == ((), (), None)
    assert listed.results == ()

    await move(di, "3")

    assert [plain(it).lower() for it in watcher.snapshot().outcome.teams] == ["red", "blue"] * 2
    results = (await past(host, "bob")).results
    assert [(it.seat, it.place, it.score) for it in results] == [
        *((0, 1, 5), (2, 1, 5)),
        *((1, 2, 4), (3, 2, 4)),
    ]


@with_host
async def test_a_team_can_win_without_its_player_who_resigned(host):
    ann, bob, cy, di = await seated(host, 4, TEAMS)

    await cy.resign()
    for table, points in ((ann, "3"), (bob, "1"), (di, "1")):
        await move(table, points)
    await until(lambda: ann.snapshot().standings)

    assert places(ann) == {0: 1, 1: 2, 3: 2, 2: 3}


@with_host
async def test_a_named_option_goes_from_the_command_to_the_store_and_the_rematch(host):
    await host.restart([raft()])
    visitor = await host.visitor("ann")
    assert "--option river=calm|wild: River (default calm)" in reports.help_page("ssh", visitor)
    command = parse_command("new raft --option river=Wild", 100)
    ann = await dispatch._table_for(command, visitor, terminal=None)
    await move(ann, "row")

    await host.restart([raft()])
    again = await (await host.join("ann", ann)).rematch()

    assert again.snapshot().options == {"river": "wild"}
    assert read(again)[0].lower() == "the river is wild"
