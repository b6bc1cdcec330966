from tests.support.hall import with_host
from tests.support.plain import Reader


@with_host
async def test_a_player_is_warned_leaves_and_reads_the_result(host):
    code = (await host.open(game="ladder", players=2, first=None, rated=True)).snapshot().code
    bob = Reader(await host.visitor("bob"))
    await bob.hears()

    assert "counts as last place" in await bob.answer(f"join {code}")
    await bob.pick("Sit down", f"Table {code}: Ladder, rated.")
    await bob.answer("away", "you are placed last, and cannot come back. To do it, type: away yes")
    await bob.answer("away yes", r"Place 2: bob \(you\) \(resigned\), with 0. Rating 895 \(-105\).")
    await bob.hears()
    await bob.pick("Go to the lobby")

    assert "Rank 2: bob (you), 895, provisional, after 1 game." in await bob.answer(
        "ratings ladder"
    )
    profile = await bob.answer("profile ann")
    assert "Ladder: rating 1105, provisional, won 1 of 1." in profile
    assert "Against bob: 1 ahead, 0 level, 0 behind." in profile
