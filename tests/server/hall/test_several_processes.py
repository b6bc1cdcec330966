"""Two halls on one PostgreSQL database, as two processes would be."""

import asyncio

import pytest

from backline_engine.protocol import ChatLine, Preferences, Refused, TableRequest
from backline_server.hall import heartbeat
from backline_server.hall.hall import HOUSEKEEPING_SECONDS
from backline_server.limits.defaults import HallLimits
from backline_server.store.processes import BEAT_SECONDS
from backline_server.tables import journal
from tests.support.auction import auction
from tests.support.hall import move, read, until
from tests.support.postgres import cut_connections, outage, sql
from tests.support.two_processes import die, listeners, seconds_pass, silence, with_two_processes


def public(table):
    snapshot = table.snapshot()
    state = table.table.current.state
    return snapshot.status, snapshot.deciding, state and (state.record(), state.log(None))


def said(table):
    return [line.text for line in table.snapshot().feed if isinstance(line, ChatLine)]


@with_two_processes
async def test_players_on_different_processes_finish_a_game(one, other):
    for game in ("high-card", "ladder"):
        ann = await one.open(game=game, players=2)
        bob = await other.join("bob", ann)
        await until(lambda ann=ann: ann.snapshot().status == "playing")

        while ann.snapshot().status == "playing":
            mover = ann if ann.snapshot().decision else bob
            await mover.play(mover.snapshot().decision.moves[-1].id, mover.snapshot().revision)
            await until(lambda ann=ann, bob=bob: public(ann) == public(bob))

        assert ann.snapshot().standings == bob.snapshot().standings != ()


@with_two_processes
async def test_an_undo_and_chat_cross_in_one_order(one, other):
    ann = await one.open(game="ladder", players=2)
    bob = await other.join("bob", ann)
    await until(lambda: ann.snapshot().decision)
    before = public(ann)

    await move(ann)
    await until(lambda: public(bob) != before)
    await ann.undo(ann.snapshot().revision)
    await asyncio.gather(*(it.say(f"{n}") for n, it in enumerate([ann, bob] * 2)))

    await until(lambda: public(bob) == before and said(ann) == said(bob))
    assert sorted(said(ann)) == ["0", "1", "2", "3"]


@with_two_processes
async def test_answers_given_at_one_instant_both_stand(one, other):
    ann = await one.open(game=auction().id, players=3)
    bob, cy = await other.join("bob", ann), await other.join("cy", ann)
    await until(lambda: ann.snapshot().decision)

    await asyncio.gather(move(ann), move(bob))
    await until(lambda: public(ann) == public(bob))
    assert len(ann.table.current.seating.sealed) == 2

    while not cy.table.current.seating.moves:
        for it in (ann, bob, cy):
            if it.snapshot().decision:
                await move(it)
            await until(lambda: public(ann) == public(bob))


@with_two_processes
async def test_one_move_sent_to_two_processes_is_played_once(one, other):
    here = await one.open(game="ladder", bots=1)
    there = await other.join("ann", here)

    results = await asyncio.gather(move(here), move(there), return_exceptions=True)

    assert [type(it) for it in results].count(Refused) == 1
    await until(lambda: public(here) == public(there))
    assert here.snapshot().moves == 1


@with_two_processes
async def test_only_one_process_runs_a_clock_and_another_takes_over_within_five_seconds(one, other):
    ann = await one.open(game="ladder", players=2, clock=60)
    bob = await other.join("bob", ann)
    await until(lambda: ann.snapshot().status == "playing")
    await seconds_pass(one, 6)
    assert (ann.table.is_run_here, bob.table.is_run_here) == (False, True)

    await die(other)
    await seconds_pass(one, 4, beating=1)

    await until(lambda: ann.table.is_run_here)
    # A second may pass while the clock is being read.
    assert 49.9 < ann.table.turn_clock.left < 52.1
    one.clock.advance(53)
    await until(lambda: ann.snapshot().moves)


@with_two_processes
async def test_a_bot_moves_on_when_its_process_dies_and_nobody_is_looking(one, other):
    other.hall.services.pace = 1000
    code = (await other.open(game="ladder", bots=1, first=1)).snapshot().code

    await die(other)
    await seconds_pass(one, 4, beating=1)

    await until(lambda: len(sql(one.place, "SELECT 1 FROM journal WHERE entry LIKE '%Move%'")) == 2)
    assert (await (await one.visitor("ann")).join(code)).snapshot().decision


@with_two_processes
async def test_a_table_catches_up_after_a_missed_message_or_a_lost_connection(one, other):
    ann = await one.open(game="ladder", players=2)
    bob = await other.join("bob", ann)
    await until(lambda: ann.snapshot().decision)
    silence(one)

    await move(ann)
    await until(lambda: HOUSEKEEPING_SECONDS in one.clock.sleeping)
    one.clock.advance(HOUSEKEEPING_SECONDS)
    await until(lambda: bob.snapshot().moves == 1)

    await move(ann)
    await ann.say("Still there?")
    cut_connections(one.place)
    await until(lambda: bob.snapshot().decision and said(bob) == ["Still there?"])


@with_two_processes
async def test_the_time_for_which_the_database_is_down_runs_no_clock(one, other):
    ann = await one.open(game="ladder", players=2, clock=60)
    bob = await other.join("bob", ann)
    await until(lambda: ann.snapshot().decision)
    await seconds_pass(one, 10)
    await until(lambda: one.clock.sleeping.count(BEAT_SECONDS) >= 2)

    with outage(one.place):
        one.clock.advance(BEAT_SECONDS)
        await until(lambda: one.hall.services.is_cut_off and other.hall.services.is_cut_off)
        with pytest.raises(Refused, match=r"^Nothing was changed, .*: it cannot be reached.$"):
            await move(ann)
        one.clock.advance(100)
        await until(lambda: one.clock.sleeping.count(BEAT_SECONDS) >= 2)
    await until(lambda: listeners(one.place) == 2)
    while one.hall.services.is_cut_off or other.hall.services.is_cut_off:
        await seconds_pass(one, 1)

    clocks = ann.table, bob.table
    await until(lambda: all(30 < it.turn_clock.left < 55 for it in clocks))
    assert ann.snapshot().decision
    assert not sql(one.place, "SELECT 1 FROM journal WHERE entry LIKE '%Miss%'")
    # A second at a time, as a clock that is being read just then loses the whole step.
    while not ann.snapshot().moves:
        await seconds_pass(one, 1)


@with_two_processes
async def test_a_database_that_does_not_answer_counts_as_down(one, other):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(heartbeat, "PATIENCE_SECONDS", 0.05)
        one.hall.services.store.processes.beat = asyncio.Event().wait

        await seconds_pass(one, 1)

        await until(lambda: one.hall.services.is_cut_off)


@with_two_processes
async def test_a_process_that_cannot_read_a_table_leaves_its_bots_to_another(one, other):
    one.hall.services.pace = 1000
    code = (await one.open(game="ladder", bots=1, first=1)).snapshot().code
    await one.restart()
    await other.hall.close()

    with pytest.MonkeyPatch.context() as earlier_release:
        earlier_release.delitem(journal._KINDS, "Start")
        await one.hall.start()
        await until(lambda: code in one.hall._waker._broken)
    await other.restart()
    await other.hall.start()

    while not sql(one.place, "SELECT 1 FROM journal WHERE entry LIKE '%Move%'"):
        one.clock.advance(0.25)
        await asyncio.sleep(0.01)


@with_two_processes
async def test_a_dead_processs_people_soon_go_offline(one, other):
    ann = await one.visitor("ann")
    await ann.people.arrive()
    code = (await other.open("bob", game="ladder", players=2)).snapshot().code

    def online():
        return [(it.name, it.doing, it.code) for it in ann.people.online()]

    while online() != [("ann", "lobby", ""), ("bob", "playing", code)]:
        one.clock.advance(0.1)
        await asyncio.sleep(0.01)
    await die(other)
    died = one.clock.monotonic()

    while one.hall.services.presence.at(code):
        one.clock.advance(0.1)
        await asyncio.sleep(0.02)
    assert one.clock.monotonic() - died < 25


@with_two_processes
async def test_a_message_that_cannot_be_read_does_not_end_the_listening(one, other):
    ann = await one.open(game="ladder", players=2)
    for line in ("hello", "7", '["TableWritten",{}]', '["TableWritten",[]]'):
        other.hall.services.store.channel.send(line)

    await other.join("bob", ann)

    await until(lambda: ann.snapshot().status == "playing")


@with_two_processes
async def test_starting_a_process_shifts_no_clock(one, other):
    await other.hall.close()
    await one.two_players(game="ladder", clock=7200)
    await seconds_pass(one, 3, beating=1)
    before = sql(one.place, "SELECT clock_due, clock_paused_at, active FROM running")

    await other.restart()
    await other.hall.start()

    assert sql(one.place, "SELECT clock_due, clock_paused_at, active FROM running") == before


@with_two_processes
async def test_presence_the_lobbys_chat_and_invitations_cross(one, other):
    ann, bob = await one.visitor("ann"), await other.visitor("bob")
    for it in (ann, bob):
        await it.people.arrive()
    bob.inbox.subscribe(lambda: None)
    while "bob" not in [it.name for it in ann.people.online()]:
        one.clock.advance(0.1)
        await asyncio.sleep(0.01)

    await ann.people.say("Anyone for a game?")
    table = await ann.new(TableRequest("ladder", players=2))
    await ann.people.invite("bob", table.snapshot().code)

    await until(lambda: [it.text for it in bob.people.chat()] == ["Anyone for a game?"])
    await until(lambda: bob.inbox.items())


@with_two_processes
async def test_a_link_code_works_once_on_any_process_and_moves_every_session(one, other):
    ann, laptop_here = await one.visitor("ann"), await one.visitor("laptop")
    laptop, phone = await other.visitor("laptop"), await one.visitor("phone")
    code = await ann.link_code()

    await laptop.link(code.lower())

    await until(lambda: laptop_here.name == laptop.name == "ann")
    with pytest.raises(Refused, match="wrong, used or over"):
        await phone.link(code)


@with_two_processes
async def test_a_name_and_settings_follow_an_account_to_another_process(one, other):
    here, there = await one.visitor("ann"), await other.visitor("ann")

    await here.rename("Annie")
    await here.prefer(Preferences(theme="light"))

    await until(lambda: (there.name, there.preferences.theme) == ("Annie", "light"))


@with_two_processes
async def test_a_second_process_gives_nobody_a_second_allowance(one, other):
    here = await one.open(game="ladder", bots=1)
    there = await other.join("ann", here)
    for number in range(HallLimits().chat_burst):
        await here.say(f"{number}")
    await until(lambda: said(there) == said(here))

    with pytest.raises(Refused, match="too fast"):
        await there.say("And one more")


@with_two_processes
async def test_a_guest_who_was_removed_cannot_come_back_by_another_process(one, other):
    ann = await one.open(game=auction().id, players=3)
    watched = await other.watch("bob", ann)
    await (await one.guest("pest", "192.0.2.1")).join(ann.table.code)
    await ann.remove(1)
    await until(lambda: watched.table.current.seating.barred)

    with pytest.raises(Refused, match="removed someone at your address"):
        await (await other.guest("pest", "192.0.2.1")).join(ann.table.code)


@with_two_processes
async def test_fields_of_a_later_release_are_ignored(one, other):
    ann = await one.open(game="ladder", bots=1)
    await ann.say("Hello")
    await move(ann)
    columns = [("tables", "listing"), ("tables", "settings"), ("journal", "entry")]
    for table, column in [*columns, ("chat", "line")]:
        sql(one.place, f"""UPDATE {table} SET {column} = {column}::jsonb || '{{"later": 1}}'""")

    there = await other.join("ann", ann)

    assert (public(there), said(there)) == (public(ann), ["Hello"])
    assert len(await (await other.visitor("ann")).tables()) == 1


@with_two_processes
async def test_an_entry_of_a_later_release_stops_the_table_only_here(one, other):
    ann = await one.open(game="ladder", bots=1)
    there = await other.join("ann", ann)
    length = ann.table.current.seating.length

    await one.hall.services.store.tables.append_unlisted(
        ann.table.code, length, [{"kind": "Later"}]
    )
    await other.hall.registry.follower.compare()

    await until(lambda: "needs a newer version" in there.snapshot().problem)
    assert sql(one.place, "SELECT length FROM tables") == [(length + 1,)]


@with_two_processes
async def test_two_who_begin_a_rematch_at_once_meet_at_one_table_with_its_chat_and_score(one, two):
    ann = await one.open(game="ladder", players=2)
    bob = await two.join("bob", ann)
    await bob.say("again?")
    await bob.resign()
    await until(lambda: ann.snapshot().status == "finished")

    ann, bob = await asyncio.gather(ann.rematch(), bob.rematch())

    await until(lambda: ann.snapshot().status == bob.snapshot().status == "playing")
    assert ann.snapshot().code == bob.snapshot().code
    assert read(ann) == read(bob) == ["<bob> again?", "* Game 2. Wins so far: ann 1, bob 0"]
    bob.close()
    assert len([it for it in await bob._visitor.tables() if it.status != "stopped"]) == 2
