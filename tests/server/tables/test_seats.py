import pytest

from backline_engine.protocol import Refused, TableRequest
from tests.support.hall import move, with_host


@with_host
async def test_a_game_starts_once_its_seats_are_full(host):
    ann = await host.open(players=3, bots=1)
    waiting = ann.snapshot()
    assert waiting.status == "waiting"
    assert [seat.kind for seat in waiting.seats] == ["person", "open", "bot"]
    assert waiting.invitation == f"ssh -t example join {waiting.code}"

    await (await host.visitor("bob")).join(f" {waiting.code.lower()} ")

    assert ann.snapshot().status == "playing"
    assert ann.snapshot().labels == ("ann", "bob", "Moth")


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ({"game": "chess"}, 'No game is called "chess". The games here are: high'),
        ({"players": 5}, "for 2 or 3 players, not 5"),
        ({"players": 2, "bots": 2}, "room for 1 bot"),
        ({"bots": 9}, "room for 2 bots"),
        ({"bots": -1}, "negative"),
        ({"level": "genius"}, 'not "genius"'),
        ({"options": {"bonsu": 5}}, 'no option "bonsu"'),
        ({"options": {"bonus": 4}}, "0 or 5, not 4"),
        ({"mods": ("neon",)}, 'No mod is called "neon"'),
        ({"forced": ("card.rubby",)}, "did you mean"),
        ({"clock": 4}, "5 seconds to 14 days"),
        ({"first": 2}, "only 2 seats"),
        ({"labels": ("a", "b")}, "one seat"),
        ({"labels": ("x" * 17,)}, "at most 16"),
    ],
)
@with_host
async def test_a_table_that_cannot_be_is_refused_with_the_reason(host, asked, reason):
    ann = await host.visitor("ann")

    with pytest.raises(Refused, match=reason):
        await ann.new(TableRequest(**{"game": "high-card", **asked}))

    assert await ann.tables() == []


@with_host
async def test_a_table_has_the_fewest_seats_that_hold_its_bots(host):
    assert len((await host.open(bots=2)).snapshot().seats) == 3


@with_host
async def test_an_unknown_code_and_a_full_table_are_refused(host):
    ann, _ = await host.two_players()
    cy = await host.visitor("cy")

    with pytest.raises(Refused, match='No table has the code "AAAA"'):
        await cy.watch("aaaa")
    with pytest.raises(Refused, match=f'no open seat, but "watch {ann.snapshot().code}"'):
        await cy.join(ann.snapshot().code)


@with_host
async def test_the_chosen_first_player_leads_and_the_order_is_kept(host):
    ann = await host.open(players=3)
    bob = await host.join("bob", ann)

    with pytest.raises(Refused, match="host"):
        await bob.choose_first(1)
    await ann.choose_first(1)
    await host.join("cy", ann)

    assert ann.snapshot().labels == ("bob", "cy", "ann")
    assert (ann.snapshot().seat, bob.snapshot().seat, bob.snapshot().to_act) == (2, 0, 0)


@with_host
async def test_a_random_first_player_can_be_either_seat(host):
    tables = [await host.open(f"p{n}", bots=1, first=None) for n in range(30)]

    assert {table.snapshot().seat for table in tables} == {0, 1}


@with_host
async def test_the_host_can_fill_the_table_with_bots(host):
    ann = await host.open(players=3)

    await ann.fill_with_bots()

    assert ann.snapshot().status == "playing"
    assert ann.snapshot().labels == ("ann", "Moth", "Wasp")
    with pytest.raises(Refused, match="already begun"):
        await ann.give_up_seat()


@with_host
async def test_the_table_passes_to_the_next_person_and_closes_with_the_last(host):
    ann = await host.open(players=3)
    bob = await host.join("bob", ann)

    await ann.give_up_seat()
    assert bob.snapshot().is_host and not ann.snapshot().is_host
    await bob.give_up_seat()

    assert await (await host.visitor("ann")).tables() == []
    with pytest.raises(Refused, match="Everyone left"):
        await host.join("cy", ann)


@with_host
async def test_two_people_with_one_name_get_different_labels(host):
    ann = await host.open()

    other = await (await host.guest("Ann")).join(ann.snapshot().code)

    assert ann.snapshot().labels == ("ann", "Ann 2")
    with pytest.raises(Refused, match="already called ANN"):
        await other.rename("ANN")


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("x[/][@click=a]", "x[/][@click=a]"),
        ("a\x1b[31mb\x9b", "a[31mb"),
        ("\u202eann\u2066\u200b", "ann"),
        ("Zoe\u0308", "Zoë"),
        (" two\r\n words ", "two words"),
        ("'; DROP TABLE --", "'; DROP TABLE --"),
        ("\ud800山田", "山田"),
    ],
)
@with_host
async def test_a_name_is_only_ever_text(host, given, shown):
    ann, _ = await host.two_players()

    await ann.rename(given)
    await host.restart()

    assert (await host.join("ann", ann)).snapshot().labels[0] == shown
    assert (await host.guest(given)).name == shown


@with_host
async def test_an_unusable_user_name_is_replaced_but_a_typed_one_is_refused(host):
    ann = await host.open()

    assert (await host.guest("\x07\u200d")).name == "guest"
    assert (await host.guest("y" * 10_000)).name == "y" * 16
    with pytest.raises(Refused, match="at least one"):
        await ann.rename("\x07")


@with_host
async def test_a_player_is_present_while_any_of_their_sessions_is(host):
    ann, bob = await host.two_players()
    visitor = await host.visitor("ann")
    await visitor.join(ann.snapshot().code)

    ann.close()
    assert bob.snapshot().seats[0].present
    visitor.close()
    assert not bob.snapshot().seats[0].present


@with_host
async def test_a_guest_gets_a_seat_back_with_its_ticket_and_not_with_a_name(host):
    bob = await host.open("bob", first=1)
    code = bob.snapshot().code
    dropped = await (await host.guest("ann")).join(code)
    ticket, decision = dropped.snapshot().ticket, dropped.snapshot().decision
    assert bob.snapshot().ticket == ""
    await host.restart()
    ann = await host.guest("ann")

    with pytest.raises(Refused, match="ticket"):
        await ann.join(code)
    with pytest.raises(Refused, match="fits no seat"):
        await ann.join(f"{code}-ÄBCDFGHJ")
    back = await ann.join(ticket.lower())

    assert (back.snapshot().decision, back.snapshot().ticket) == (decision, ticket)


@with_host
async def test_the_lobby_lists_your_tables_first_and_says_where_it_is_your_move(host):
    ann, _ = await host.two_players()
    other = await host.open("cy")

    listed = await (await host.visitor("ann")).tables()
    assert [(table.code, table.yours, table.your_move, table.open_seats) for table in listed] == [
        (ann.snapshot().code, True, True, 0),
        (other.snapshot().code, False, False, 1),
    ]
    await move(ann)
    assert (await (await host.visitor("bob")).tables())[0].your_move


@with_host
async def test_people_at_one_keyboard_see_a_hand_only_after_lifting_the_curtain(host):
    visitor = await host.hall.local_visitor("ann")
    table = await visitor.new(TableRequest("high-card", labels=("", ""), first=0))

    for seat in (0, 1, 0):
        hidden = table.snapshot()
        assert (hidden.pass_to, hidden.seat, hidden.decision) == (seat, None, None)
        assert all(line.only_for is None for line in hidden.feed)
        with pytest.raises(Refused, match="keyboard"):
            await table.play("anything", hidden.revision)
        table.take_keyboard()
        assert table.snapshot().seat == seat
        await move(table)


@with_host
async def test_both_sessions_of_a_guest_work_and_a_ticket_opens_only_its_own_table(host):
    guest = await host.guest("ann")
    first = await guest.new(TableRequest("ladder", players=1))
    other = await guest.new(TableRequest("ladder", players=1, private=True))
    returned = await host.guest("ann")

    second = await returned.join(first.snapshot().ticket)
    await move(second)
    await move(first)

    assert [(it.code, it.yours) for it in await returned.tables()] == [
        (first.snapshot().code, True)
    ]
    with pytest.raises(Refused, match="no open seat"):
        await returned.join(other.snapshot().code)


@with_host
async def test_a_ticket_shown_with_a_key_moves_the_seat_to_that_account_and_ends(host):
    table = await (await host.guest("ann")).new(TableRequest("high-card"))
    ticket = table.snapshot().ticket

    seated = await (await host.visitor("ann")).join(ticket)

    assert (seated.snapshot().is_host, seated.snapshot().ticket) == (True, "")
    with pytest.raises(Refused, match="fits no seat"):
        await (await host.guest("eve")).join(ticket)


@with_host
async def test_a_private_table_is_reached_only_by_its_longer_code(host):
    ann = await host.open(private=True)

    assert await (await host.visitor("bob")).tables() == []
    assert len(ann.snapshot().code) == 6
    assert (await host.join("bob", ann)).snapshot().status == "playing"


@with_host
async def test_the_host_can_remove_someone_before_the_start_and_they_stay_out(host):
    ann = await host.open(players=3)
    bob = await host.join("bob", ann)
    with pytest.raises(Refused, match="host"):
        await bob.remove(0)

    await ann.remove(1)

    assert bob.snapshot().seat is None
    with pytest.raises(Refused, match="removed you"):
        await host.join("bob", ann)
    await host.join("cy", ann)
    await host.join("di", ann)
    with pytest.raises(Refused, match="already begun"):
        await ann.remove(1)


@with_host
async def test_a_forced_card_is_dealt_first_even_if_the_game_starts_after_a_restart(host):
    waiting = [await host.open(forced=("ruby",)) for _ in range(5)]
    await host.restart()

    for table in waiting:
        await host.join("bob", table)
        decision = (await host.join("ann", table)).snapshot().decision
        assert "ruby" in [offered.id for offered in decision.moves]
