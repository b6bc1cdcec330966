"""A game that is sent with what its bots have learnt."""

import backline
from backline_engine.protocol import TableRequest
from backline_rules.content.file_names import ESTIMATE_FILE
from tests.support.hall import finish, with_host
from tests.support.orchard import FILES, trained
from tests.support.uploads import fetched, send, store


@with_host
async def test_a_table_keeps_the_training_that_it_began_with_and_its_record_has_none(host):
    await host.restart(senders="everyone")
    # Nothing else would make a bot plant stumps.
    stumps = trained({"grove has stump": 1, "fruit": 0.001}, sharpness=[0.1] * 4)
    await send(host, "ann", "orchard", FILES | {ESTIMATE_FILE: stumps})
    wish = TableRequest("ann/orchard", 2, bots=1, first=0, level="medium")
    table = await (await host.visitor("ann")).new(wish)
    await store(host, "ann", "orchard", FILES)
    await host.restart(senders="everyone")

    await finish(await host.join("ann", table))

    (record,) = await fetched(host, name="orchard")
    assert record["sources"][0]["files"] == FILES
    # An untrained bot would have at least what eight picks give.
    assert backline.replay(record).scores[1] < 8 * 3
