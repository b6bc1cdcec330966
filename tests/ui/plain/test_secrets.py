from tests.support.drafting import game_of
from tests.support.hall import with_host
from tests.support.plain import Reader

RULES = """
kind side is crew, mole
each player has:
    team: side, seen by owner
    bid: number, seen by owner
    hand: pile of number, seen by owner
the table has:
    deck: pile of number, seen by nobody
to play:
    add 1..9 to deck
    for each p in players:
        set p.team to mole if p is last(players) else crew
        deal 2 from deck to p.hand
    as first(players):
        choose a from 1..2
        reveal(last(players).team, you)
        choose b from 1..2
        choose c from 1..2
    end the game in victory for crew
"""


def secrets_in(text):
    return [line for line in text.splitlines() if line.startswith("You see")]


@with_host
async def test_a_player_is_told_each_secret_once_as_it_is_dealt_or_shown(host):
    game = game_of(RULES, 2)
    await host.restart([game])
    table, _ = await host.two_players(game=game.id)
    ann = Reader(await host.visitor("ann"), table)

    assert secrets_in(await ann.hears()) == ["You see your team: Crew.", "You see your hand: 1, 2."]
    assert secrets_in(await ann.answer(1)) == ["You see bob's team: Mole."]
    assert secrets_in(await ann.answer(1)) == []
