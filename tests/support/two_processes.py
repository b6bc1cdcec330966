"""Two halls on one PostgreSQL database, as two processes would be."""

import asyncio
import functools

from backline_server import presence
from backline_server.hall import heartbeat
from backline_server.hall.hall import HOUSEKEEPING_SECONDS
from backline_server.store.processes import BEAT_SECONDS
from tests.support.auction import auction
from tests.support.hall import Host, high_card, ladder, until
from tests.support.postgres import sql


def with_two_processes(test):
    @functools.wraps(test)
    def run(postgres_url, clock, monkeypatch):
        # Or a loaded machine would pass for a frozen database.
        monkeypatch.setattr(heartbeat, "PATIENCE_SECONDS", 60)
        # So that `seconds_pass` does not take that sleep for a heartbeat's.
        monkeypatch.setattr(presence, "GATHER_SECONDS", 0.9)

        async def main():
            hosts = [Host(postgres_url, clock=clock) for _ in range(2)]
            try:
                async with asyncio.timeout(60):
                    for host in hosts:
                        await host.restart([high_card(), ladder(), auction()], senders="everyone")
                        await host.hall.start()
                    await until(lambda: listeners(postgres_url) == 2)
                    await until(lambda: clock.sleeping.count(HOUSEKEEPING_SECONDS) == 2)
                    await test(*hosts)
            finally:
                for host in hosts:
                    await host.hall.close()

        asyncio.run(main())

    del run.__wrapped__
    return run


def listeners(url):
    query = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle'"
    return len(sql(url, f"{query} AND application_name = 'backline messages'"))


async def seconds_pass(host, seconds, beating=2):
    for _ in range(seconds):
        await until(lambda: host.clock.sleeping.count(BEAT_SECONDS) >= beating)
        host.clock.advance(BEAT_SECONDS)


async def die(host):
    """With no word to the others."""
    await host.hall.services.shut_down()
    await host.hall.services.store.close()


def silence(host):
    """Its messages reach no other process."""
    host.hall.services.store.channel.send = lambda line: None
