"""Everyone can learn that a deal was not left to chance."""

import pytest

from backline_engine.protocol import Refused
from backline_ui.plain import visit
from backline_ui.presenting import describe
from tests.support.hall import read, with_host


@pytest.mark.parametrize("bots", [0, 1])
@with_host
async def test_the_log_names_the_forced_items_as_the_game_starts(host, bots):
    ann = await host.open(forced=("ruby", "jade"), bots=bots)
    last = ann if bots else await host.join("bob", ann)

    assert read(last)[-1] == "* Forced into the deal: Ruby, Jade"
    await host.restart()
    assert read(await host.watch("cy", ann)) == ["* Forced into the deal: Ruby, Jade"]


@with_host
async def test_both_lobbies_name_them_before_anyone_joins(host):
    await host.open(forced=("ruby",))

    (listed,) = await (await host.visitor("bob")).tables()

    assert "High Card (forced into the deal: Ruby), 1 open" in visit._about(listed)
    assert "Forced into the deal: Ruby" in str(describe.about_table(listed, []))


@with_host
async def test_more_copies_than_the_deck_holds_are_refused(host):
    with pytest.raises(Refused, match="cannot be forced 9 times"):
        await host.open(forced=("ruby",) * 9)
