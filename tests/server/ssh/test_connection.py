import asyncio
import socket

import asyncssh
import pytest

from backline_server.limits.gate import origin_of
from backline_server.ssh.server import MOST_BEING_REFUSED
from backline_server.terminal.session import Identity
from tests.support.loopback import in_event_loop, serving, until


@pytest.mark.parametrize("kind", ["ssh-ed25519", "ecdsa-sha2-nistp256", "ssh-rsa"])
@in_event_loop
async def test_any_key_is_an_identity(kind):
    key = asyncssh.generate_private_key(kind)
    async with serving() as host:
        await host.open(await host.connect("ann", client_keys=[key]))

        assert host.identities == [Identity("ann", key.get_fingerprint(), "127.0.0.1")]


@in_event_loop
async def test_an_old_client_that_signs_with_sha_1_keeps_its_identity():
    key = asyncssh.generate_private_key("ssh-rsa")
    async with serving() as host:
        await host.open(await host.connect(client_keys=[key], signature_algs=["ssh-rsa"]))

        assert host.identities[0].fingerprint == key.get_fingerprint()


@in_event_loop
async def test_forty_clients_may_be_logging_in_at_once():
    everyone = asyncio.Barrier(40)

    class Waiting(asyncssh.SSHClient):
        async def kbdint_auth_requested(self):
            await everyone.wait()
            return ""

    async with serving() as host:
        await asyncio.gather(*(host.connect(client_factory=Waiting) for _ in range(40)))

        assert len(host.server.admitted) == 40


@pytest.mark.parametrize("password", ["", "anything"])
@in_event_loop
async def test_a_password_makes_a_guest_even_after_offering_anothers_key(password):
    anns, own = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))
    (borrowed,) = asyncssh.load_keypairs([own])
    borrowed.public_data = borrowed.key_public_data = anns.public_data
    options = {"client_keys": [borrowed], "preferred_auth": "publickey,password"}
    async with serving() as host:
        await host.open(await host.connect("ann", password=password, **options))

        assert host.identities == [Identity("ann", None, "127.0.0.1")]


@pytest.mark.parametrize("user", ["ann", ""])
@in_event_loop
async def test_a_password_passes_neither_an_allow_list_nor_a_ban(user):
    async with serving() as host:
        host.lists.allowed = set()
        with pytest.raises(asyncssh.PermissionDenied):
            await host.connect(user, preferred_auth="password")

        host.lists.allowed, host.lists.banned = None, {"127.0.0.1"}
        with pytest.raises(asyncssh.DisconnectError, match="banned"):
            await host.connect(user, preferred_auth="password")


@in_event_loop
async def test_a_client_with_no_key_is_a_guest_and_is_asked_nothing():
    class Silent(asyncssh.SSHClient):
        def kbdint_challenge_received(self, *challenge):
            raise AssertionError("was prompted")

    async with serving() as host:
        await host.open(await host.connect("bob", client_factory=Silent))

        assert host.identities == [Identity("bob", None, "127.0.0.1")]


@pytest.mark.parametrize("has_own_key", [False, True])
@in_event_loop
async def test_offering_a_key_that_one_cannot_sign_with_gains_nothing(has_own_key):
    anns, own = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))
    (borrowed,) = asyncssh.load_keypairs([own])
    borrowed.public_data = borrowed.key_public_data = anns.public_data
    keys = [borrowed, own] if has_own_key else [borrowed]
    async with serving() as host:
        await host.open(await host.connect("ann", client_keys=keys))

        (identity,) = host.identities
        assert identity.fingerprint == (own.get_fingerprint() if has_own_key else None)


@in_event_loop
async def test_an_allow_list_lets_in_a_listed_key_even_when_many_others_are_offered_first():
    *strangers, friend = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(30))
    async with serving() as host:
        host.lists.allowed = {friend.get_fingerprint()}

        await host.open(await host.connect(client_keys=[*strangers, friend]))

        assert host.identities[0].fingerprint == friend.get_fingerprint()


@in_event_loop
async def test_an_allow_list_keeps_out_guests_strangers_and_those_who_cannot_sign():
    stranger, friend = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))
    (borrowed,) = asyncssh.load_keypairs([stranger])
    borrowed.public_data = borrowed.key_public_data = friend.public_data
    async with serving() as host:
        host.lists.allowed = {friend.get_fingerprint()}

        for keys in (None, [stranger], [borrowed]):
            with pytest.raises(asyncssh.DisconnectError, match="by invitation"):
                await host.connect(client_keys=keys)


@in_event_loop
async def test_a_slow_kind_of_key_exchange_is_not_on_offer():
    async with serving() as host:
        with pytest.raises(asyncssh.KeyExchangeFailed):
            await host.connect(kex_algs="diffie-hellman-*")


@pytest.mark.parametrize(
    ("address", "origin"),
    [
        ("192.0.2.7", "192.0.2.7"),
        ("::ffff:192.0.2.7", "192.0.2.7"),
        ("2001:db8:0:1:aa::9", "2001:db8:0:1::/64"),
        ("fe80::1%eth0", "fe80::/64"),
    ],
)
def test_addresses_that_one_client_could_switch_between_count_as_one(address, origin):
    assert origin_of(address) == origin


@in_event_loop
async def test_the_key_exchange_that_dropbear_guesses_is_offered_first():
    async with serving() as host:
        reader, writer = await asyncio.open_connection("127.0.0.1", host.port)
        writer.write(b"SSH-2.0-test\r\n")
        await reader.readline()
        # Packet length, padding length, message number, cookie, and the length of the list.
        await reader.readexactly(4 + 1 + 1 + 16 + 4)

        assert await reader.readuntil(b",") == b"curve25519-sha256,"
        writer.close()


@in_event_loop
async def test_sftp_and_every_kind_of_forwarding_are_refused(tmp_path):
    async with serving() as host:
        connection = await host.connect()

        with pytest.raises(asyncssh.ChannelOpenError):
            await connection.start_sftp_client()
        with pytest.raises(asyncssh.ChannelOpenError, match="refused"):
            await connection.open_connection("127.0.0.1", host.port)
        with pytest.raises(asyncssh.ChannelOpenError, match="refused"):
            await connection.open_unix_connection(str(tmp_path / "socket"))
        with pytest.raises(asyncssh.ChannelListenError):
            await connection.forward_remote_port("127.0.0.1", 0, "127.0.0.1", host.port)
        with pytest.raises(asyncssh.ChannelListenError):
            await connection.forward_remote_path(str(tmp_path / "a"), str(tmp_path / "b"))
        with pytest.raises(asyncssh.ChannelOpenError):
            await connection.create_tun(asyncssh.SSHTunTapSession)
        assert host.identities == []


@in_event_loop
async def test_a_clients_agent_and_environment_are_not_taken(tmp_path):
    async with serving() as host:
        connection = await host.connect(agent_forwarding=str(tmp_path / "agent"))

        await host.open(connection, env={"LANG": "C"})

        (terminal,) = host.terminals
        assert terminal._channel.get_agent_path() is None
        assert terminal._channel.get_environment() == {}


@in_event_loop
async def test_a_connection_has_a_limited_number_of_channels_at_a_time():
    async with serving(channels_per_connection=2) as host:
        connection = await host.connect()
        first, _ = await host.open(connection)
        await host.open(connection)

        with pytest.raises(asyncssh.ChannelOpenError, match="2 sessions at most"):
            await host.open(connection)
        first.channel.write(b"q")
        await first.exit_status()
        await host.open(connection)


@pytest.mark.parametrize(
    ("limit", "reason"),
    [("connections", "server is full"), ("connections_per_address", "already has 2 connections")],
)
@in_event_loop
async def test_a_connection_past_a_limit_is_told_why_and_gets_in_once_another_leaves(limit, reason):
    async with serving(**{limit: 2}) as host:
        first = await host.connect()
        await host.open(first)
        await host.connect()

        with pytest.raises(asyncssh.DisconnectError, match=reason):
            await host.connect()
        first.close()
        await until(lambda: not host.running)
        await host.open()


@in_event_loop
async def test_a_crowd_past_the_limit_is_cut_off_without_a_key_exchange():
    async with serving(connections=0) as host:
        greetings, writers = [], []
        for _ in range(MOST_BEING_REFUSED + 1):
            reader, writer = await asyncio.open_connection("127.0.0.1", host.port)
            greetings.append(await reader.read(3))
            writers.append(writer)

        assert greetings == [b"SSH"] * MOST_BEING_REFUSED + [b""]
        for writer in writers:
            writer.close()


@in_event_loop
async def test_a_client_that_never_logs_in_is_dropped():
    async with serving(login_seconds=0.05) as host:
        reader, writer = await asyncio.open_connection("127.0.0.1", host.port)

        assert (await reader.read()).startswith(b"SSH-2.0")
        writer.close()


@in_event_loop
async def test_a_connection_with_nothing_running_is_dropped_and_a_quiet_player_is_not():
    async with serving(login_seconds=1.5) as host:
        ann, app = await host.open()
        idle = await host.connect()

        await idle.wait_closed()

        assert host.running == [app]
        assert not ann.channel.is_closing()


@in_event_loop
async def test_a_client_that_has_silently_gone_is_noticed():
    async with serving(keepalive_seconds=0.3, keepalives_missed=2) as host:
        connection = await host.connect()
        await host.open(connection)

        connection._transport.pause_reading()

        await until(lambda: not host.running)


@in_event_loop
async def test_a_client_that_claims_a_huge_window_and_reads_nothing_is_cut_off():
    async with serving(unsent_output=50_000) as host:
        connection = await host.connect()
        await host.open(connection, window=2**31)
        connection.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection._transport.pause_reading()

        (terminal,) = host.terminals
        for count in range(300):
            terminal.draw("xy"[count % 2] * 100_000)
            await asyncio.sleep(0)

        await until(lambda: not host.running)
