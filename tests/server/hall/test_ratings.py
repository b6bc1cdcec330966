import asyncio
import json
import re
import shutil
from functools import partial
from pathlib import Path

import pytest
from openskill.models import PlackettLuce

from backline_engine.bots import LEVELS
from backline_engine.loading import load_game
from backline_engine.protocol import Refused, TableRequest
from backline_rules.content.sources import Source
from backline_server import rating
from backline_server.hall.hall import DAY
from backline_server.hosting.admin_commands import AdminCommands
from backline_server.rating import Result, Skill, skills_after
from backline_server.ssh.session import reports
from backline_server.store import ratings as stored_ratings
from backline_server.store.errors import StoreError
from backline_ui.presenting.ratings import how_it_went
from tests.support.hall import finish, move, read, think_on_threads, with_host

NEW = (25, 25 / 3)
PLOT = {
    "game.toml": 'format = 1\nname = "Plot"\nplayers = [3]\n',
    "play.rules": """
each player has:
    team: number, seen by owner

to play:
    for each p in players:
        set p.team to 2
    turn of first(players):
        set you.team to 1
        choose one:
            bite "Bite":
                end the game in victory for you
            sleep "Sleep":
                end the game in defeat for you
""",
}


def library(*teams, ranks):
    """Each player's new mu and sigma, team after team."""
    model = PlackettLuce()
    rated = model.rate([[model.rating(*it) for it in team] for team in teams], ranks=ranks)
    return [(it.mu, it.sigma) for team in rated for it in team]


def shown(skill):
    return round(40 * skill[0])


WINNER, LOSER = library([NEW], [NEW], ranks=[1, 2])


def after(places, sides=None, resigned=(), verdict="", levels=None, skills=None):
    seats = range(len(places))
    levels = levels or [""] * len(places)
    people = {seat: str(seat) for seat in seats if not levels[seat]}
    result = Result("", people, levels, dict(enumerate(places)), sides or seats, resigned, verdict)
    found = skills_after(result, {seat: Skill(*(skills or {}).get(seat, NEW)) for seat in people})
    return [pytest.approx(found[seat]) for seat in people]


def test_two_newcomers_move_by_what_the_formula_gives():
    # σ² = (25/3)² + (25/300)² = 69.451; c = √(2σ² + 2(25/6)²) = 13.177; σ²/2c = 2.635, or 105.
    assert (shown(WINNER), shown(LOSER)) == (1105, 895)
    assert after([1, 2]) == [WINNER, LOSER]


def test_every_level_has_a_mark():
    assert tuple(rating.BOT_MARKS) == LEVELS


def test_a_tie_is_a_tie():
    strong = (30, 4)
    expected = library([strong], [NEW], [NEW], ranks=[1, 1, 3])

    assert after([1, 1, 3], skills={0: strong}) == expected


def test_partners_are_rated_as_a_team():
    a, c, b, d = library([NEW, (30, 4)], [NEW, NEW], ranks=[2, 1])

    assert after([2, 1, 2, 1], sides=[0, 1, 0, 1], skills={2: (30, 4)}) == [a, b, c, d]


def test_a_small_team_counts_as_strong_as_its_players():
    wolf, _, _, *village = library([NEW, (25, 0), (25, 0)], [NEW] * 3, ranks=[1, 2])

    assert after([1, 2, 2, 2], sides=[0, 1, 1, 1]) == [wolf, *village]


@pytest.mark.parametrize(
    ("verdict", "place", "ranks"), [("victory", 1, [1, 2]), ("defeat", 2, [2, 1])]
)
def test_those_who_play_together_meet_the_games_own_mark(verdict, place, ranks):
    own, *_ = library([NEW, (1250 / 40, 0)], [(1050 / 40, 0)] * 2, ranks=ranks)

    assert after([place] * 2, [0, 0], verdict=verdict, levels=["", "medium"]) == [own]


def test_whoever_leaves_a_winning_team_is_last():
    alone = [NEW, (25, 0)]
    partner, _, b, d, leaver, _ = library(alone, [NEW, NEW], alone, ranks=[1, 2, 3])

    assert after([3, 2, 1, 2], sides=[0, 1, 0, 1], resigned=[0]) == [leaver, b, partner, d]


def test_resigning_along_with_a_stronger_player_gains_nothing():
    winner, strong, weak = library([NEW], [(45, 3)], [(15, 3)], ranks=[1, 2, 2])
    assert weak[0] > 15

    found = after([1, 2, 2], resigned=[1, 2], skills={1: (45, 3), 2: (15, 3)})

    assert found == [winner, strong, (15, weak[1])]


async def rated(host, *names, **request):
    request = {"game": "ladder", "players": len(names), "first": None, "rated": True} | request
    first = await host.open(names[0], **request)
    return [first, *[await host.join(name, first) for name in names[1:]]]


async def beats(host, winner, loser, **request):
    won, lost = await rated(host, winner, loser, **request)
    await lost.resign()
    return won


async def board(host, name="ann"):
    lines = (await (await host.visitor(name)).ratings.leaderboard("ladder")).lines
    return [(it.rank, it.name, it.rating, it.games) for it in lines if it.rank]


@with_host
async def test_a_game_played_out_is_rated_once_and_shows_its_changes(host):
    ann, bob = await rated(host, "ann", "bob")
    while ann.snapshot().status == "playing":
        await (move(ann, "leap") if ann.snapshot().decision else move(bob, "step"))
    assert (await ann.rematch()).snapshot().rated
    code = ann.snapshot().code
    await host.restart()

    snapshot = (await (await host.visitor("ann")).join(code)).snapshot()
    assert snapshot.rating_changes == {snapshot.seat: (1000, 1105), 1 - snapshot.seat: (1000, 895)}
    lines = json.loads(
        reports.board_as_json(await (await host.guest("di")).ratings.leaderboard("ladder"))
    )
    assert [(it["rank"], it["name"], it["rating"], it["games"], it["bot"]) for it in lines] == [
        (None, "hard", 1600, 0, True),
        (None, "medium", 1250, 0, True),
        (1, "ann", 1105, 1, False),
        (None, "easy", 1000, 0, True),
        (2, "bob", 895, 1, False),
        (None, "random", 200, 0, True),
    ]


@with_host
async def test_a_solo_player_is_rated_against_a_bots_mark(host, monkeypatch):
    think_on_threads(monkeypatch)
    (ann,) = await rated(host, "ann", players=2, bots=1, level="hard")

    await ann.stand_in(ann.snapshot().seat)

    own, _ = library([NEW], [(1600 / 40, 0)], ranks=[2, 1])
    assert ann.snapshot().status == "finished"
    assert await board(host) == [(1, "ann", shown(own), 1)]


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"options": {"bonus": 5}}, "every option at its default"),
        ({"first": 0}, "chance decides who goes first"),
        ({"forced": ("card.jade",)}, "nothing forced"),
        ({"game": "ladder", "players": 1}, "a score but no winner"),
    ],
)
@with_host
async def test_a_rated_table_plays_by_the_standard_rules(host, request_, cause):
    with pytest.raises(Refused, match=cause):
        await rated(host, "ann", **{"game": "high-card", "players": 2} | request_)


@with_host
async def test_a_rated_table_has_no_guests_hints_or_seats_given_away(host):
    (ann,), di = await rated(host, "ann", players=2), await host.guest("di")
    code, visitor = ann.snapshot().code, await host.visitor("bob")
    await di.people.arrive()
    for refused, cause in (
        (lambda: di.new(TableRequest("ladder", 2, rated=True)), "accounts only"),
        (lambda: di.join(code), "accounts only"),
        (lambda: ann.choose_first(0), "chance decides"),
    ):
        with pytest.raises(Refused, match=cause):
            await refused()
    with pytest.raises(Refused, match="accounts only"):
        await (await host.visitor("ann")).people.invite("di", code)
    assert await visitor.is_rated_at(code)
    bob = await visitor.join(code)

    with pytest.raises(Refused, match="does not allow hints"):
        await ann.hint()
    with pytest.raises(Refused, match="nobody can give another's seat"):
        await ann.stand_in(bob.snapshot().seat)
    assert "* This game is rated: giving it up counts as last place" in read(bob)
    await finish(ann, bob)
    assert not (await ann.play_from(0, 0)).snapshot().rated


@with_host
async def test_being_handed_over_by_the_clock_is_last_place(host, monkeypatch):
    think_on_threads(monkeypatch)
    ann, bob = await rated(host, "ann", "bob", clock=30)
    while ann.snapshot().status == "playing":
        if ann.snapshot().decision:
            await move(ann, "step")
        elif bob.snapshot().decision and 30 in host.clock.sleeping:
            host.clock.advance(30)
        await asyncio.sleep(0.005)

    assert await board(host) == [(1, "ann", 1105, 1), (2, "bob", 895, 1)]


@with_host
async def test_abandoning_a_game_on_your_move_is_last_place(host):
    tables = await rated(host, "ann", "bob")
    late, waiting = ("ann", "bob") if tables[0].snapshot().decision else ("bob", "ann")
    await host.restart(close_after_days=1)
    await host.hall.start()

    await host.time_passes(DAY + 1)

    assert await board(host) == [(1, waiting, 1105, 1), (2, late, 895, 1)]


@with_host
async def test_a_new_name_does_not_put_off_the_forfeit(host):
    await host.restart(close_after_days=1)
    tables = await rated(host, "ann", "bob")
    late, waiting = tables if tables[0].snapshot().decision else tables[::-1]
    await host.hall.start()
    await host.time_passes(DAY - 60)

    await late.rename("Not losing")
    await host.time_passes(61)

    snapshot = waiting.snapshot()
    assert [it.seat for it in snapshot.standings if it.place == 1] == [snapshot.seat]


@with_host
async def test_a_table_that_the_servers_host_closes_is_not_rated(host):
    ann, _ = await rated(host, "ann", "bob")

    await host.hall.admin.close_table(ann.snapshot().code)

    assert await board(host) == []
    assert await host.hall.admin.rebuild_ratings() == (0, 0, [])


@with_host
async def test_a_failure_while_rating_leaves_the_game_unfinished(host, monkeypatch):
    def fail(*_):
        raise StoreError("the disk is full")

    ann, bob = await rated(host, "ann", "bob")
    with monkeypatch.context() as patch:
        patch.setattr(stored_ratings, "skills_after", fail)
        with pytest.raises(Refused):
            await bob.resign()
    assert (ann.snapshot().status, await board(host)) == ("playing", [])

    await bob.resign()

    assert await board(host) == [(1, "ann", 1105, 1), (2, "bob", 895, 1)]


@with_host
async def test_two_processes_rate_each_game_once_and_in_turn(host):
    other = host.another_process()
    try:
        _, here = await rated(host, "ann", "bob")
        twin = await (await other.visitor("bob", "SHA256:bob")).join(here.snapshot().code)
        (waiting,) = await rated(host, "ann", players=2)
        there = await (await other.visitor("bob", "SHA256:bob")).join(waiting.snapshot().code)
        await asyncio.gather(here.resign(), twin.resign(), there.resign(), return_exceptions=True)
    finally:
        await other.close()

    ann, bob = library([WINNER], [LOSER], ranks=[1, 2])
    assert await board(host) == [(1, "ann", shown(ann), 2), (2, "bob", shown(bob), 2)]


@with_host
async def test_a_merge_keeps_the_better_known_rating_and_a_rebuild_agrees(host):
    await beats(host, "ann", "bob")
    await beats(host, "laptop", "cy")
    await beats(host, "laptop", "di")
    laptop = await host.visitor("laptop")
    await laptop.link(await (await host.visitor("ann")).link_code())
    await beats(host, "bob", "ann")
    merged, di = library([WINNER], [NEW], ranks=[1, 2])
    ann, bob = library([merged], [LOSER], ranks=[2, 1])
    expected = {"ann": shown(ann), "bob": shown(bob), "cy": 895, "di": shown(di)}
    assert {name: figure for _, name, figure, _ in await board(host)} == expected
    before, profile = await board(host), await laptop.ratings.profile()
    assert [(it.played, it.won, it.rated_games) for it in profile.games] == [(4, 3, 3)]
    await host.restart()
    database = host.hall.services.store.ratings._database
    await database.write(lambda db: db.execute("UPDATE ratings SET mu = 1").close())

    answer = await AdminCommands(host.hall, None, None).answer(["rebuild-ratings"])

    assert answer == "Rated games replayed: 4. Ratings that changed: 4."
    assert await board(host) == before
    assert await (await host.visitor("ann")).ratings.profile() == profile


@with_host
async def test_a_ban_loses_running_games_and_hides_the_player_until_it_is_lifted(host):
    await rated(host, "ann", "bob")
    ann = await host.visitor("ann")

    await host.hall.admin.set_banned("bob", True)

    assert await board(host) == [(1, "ann", 1105, 1)]
    assert (await ann.ratings.profile()).rivals == []
    with pytest.raises(Refused, match='No account is called "bob"'):
        await ann.ratings.profile("bob")
    await host.hall.admin.set_banned("bob", False)
    assert await board(host) == [(1, "ann", 1105, 1), (2, "bob", 895, 1)]


@with_host
async def test_a_player_below_the_leaders_still_sees_their_rank(host, monkeypatch):
    monkeypatch.setattr("backline_server.hall.visitor.ratings.LEADERS_LISTED", 2)
    await beats(host, "ann", "bob")
    await beats(host, "cy", "di")

    assert [it[:2] for it in await board(host, "di")] == [(1, "ann"), (1, "cy"), (3, "di")]


@with_host
async def test_only_its_own_players_profile_gives_a_private_tables_code(host):
    code = (await beats(host, "ann", "bob", private=True)).snapshot().code

    own = await (await host.visitor("ann")).ratings.profile()
    others = await (await host.guest("di")).ratings.profile("ANN")

    assert [(it.code, it.place, it.change) for it in own.results] == [(code, 1, (1000, 1105))]
    assert code not in repr(others)
    assert [vars(it) for it in others.rivals] == [
        {"name": "bob", "ahead": 1, "level": 0, "behind": 0}
    ]


@with_host
async def test_secret_teams_are_rated_as_they_turn_out(host):
    await host.restart([load_game([Source("plot", PLOT)])])
    tables = dict(zip("abc", await rated(host, *"abc", game="plot"), strict=True))
    (wolf,) = (name for name, it in tables.items() if it.snapshot().decision)

    await move(tables[wolf], "bite")

    own, _, sheep, _ = library([NEW, (25, 0)], [NEW, NEW], ranks=[1, 2])
    changes = tables[wolf].snapshot().rating_changes
    assert [changes[seat].after for seat in range(3)] == [shown(it) for it in (own, sheep, sheep)]
    profile = await (await host.visitor(min({*"abc"} - {wolf}))).ratings.profile()
    assert [(it.name, it.behind) for it in profile.rivals] == [(wolf, 1)]
    assert [(it.place, it.out_of) for it in profile.results] == [(2, 2)]


@with_host
async def test_no_query_of_a_game_a_board_or_a_profile_reads_a_whole_table(host, monkeypatch):
    plans, database = [], host.hall.services.store.ratings._database

    def traced(run):
        def explained(work, db):
            queries = []
            db.set_trace_callback(queries.append)
            result = work(db)
            db.set_trace_callback(None)
            for query in filter(re.compile("rating|rated_games|AS own").search, queries):
                plans.extend(row[3] for row in db.execute(f"EXPLAIN QUERY PLAN {query}"))
            return result

        return lambda work, **only: run(partial(explained, work), **only)

    assert host.folder
    monkeypatch.setattr(database, "read", traced(database.read))
    monkeypatch.setattr(database, "write", traced(database.write))

    await beats(host, "ann", "bob")
    await board(host)
    await (await host.visitor("ann")).ratings.profile()

    assert any("ratings_by_game" in it for it in plans)
    assert {it for it in plans if it.startswith("SCAN")} <= {"SCAN own"}


@with_host
async def test_games_from_the_first_release_are_in_profiles_unrated(host, tmp_path):
    await host.hall.close()
    shutil.copy(Path(__file__).parents[2] / "fixtures/0.1.0/backline.db", tmp_path)
    host.folder = tmp_path
    host.hall = host.another_process()

    profile = await (await host.visitor("bob")).ratings.profile("ann")

    # Counted from the fixture's nine finished tables. One of Kuhn poker had a card forced.
    assert {it.game_name: (it.played, it.won, it.best_score) for it in profile.games} == {
        "Tic-tac-toe": (2, 2, 1),
        "Kuhn poker": (2, 0, -2),
        "Garage Rock": (1, 0, 34),
        "Label Legends": (1, 0, 1),
        "Rock & Roll": (1, 1, 197),
        "Connect four": (1, 0, None),
        "Pig": (1, 1, 101),
    }
    assert [(it.name, it.ahead, it.level, it.behind) for it in profile.rivals] == [
        ("bob", 4, 1, 4),
        ("cy", 0, 1, 0),
    ]
    assert {it.rating for it in profile.games} == {it.change for it in profile.results} == {None}
    assert await host.hall.admin.rebuild_ratings() == (0, 0, [])


@with_host
async def test_taking_moves_back_cannot_fill_the_journal_and_so_void_the_game(host, monkeypatch):
    monkeypatch.setattr("backline_rules.limits.TABLE_STEPS", 10)
    (mover,) = (it for it in await rated(host, "ann", "bob") if it.snapshot().decision)

    with pytest.raises(Refused, match="too long to take more moves back"):
        for _ in range(11):
            await move(mover, "step")
            await mover.undo(mover.snapshot().revision)

    assert mover.snapshot().status == "playing"


@with_host
async def test_a_profile_calls_a_draw_a_draw(host):
    await finish(*await host.two_players(game="ladder"))
    host.clock.advance(1)
    await beats(host, "ann", "bob")

    results = (await (await host.visitor("ann")).ratings.profile()).results

    assert [*map(how_it_went, results)] == ["1st of 2", "draw"]
