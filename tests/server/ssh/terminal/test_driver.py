import asyncio
import gc
import io
import random
import re
import sys
import weakref
import webbrowser
from pathlib import Path

import asyncssh
import pytest

import backline_server
import backline_ui
from backline_server.terminal.display import (
    ENTER_SCREEN,
    LEAVE_SCREEN,
    RELEASE_MOUSE,
    TAKE_MOUSE,
)
from tests.support.loopback import in_event_loop, serving, until


@in_event_loop
async def test_each_player_types_into_their_own_app():
    async with serving() as host:
        ann, anns_app = await host.open()
        bob, bobs_app = await host.open()

        ann.channel.write(b"a\x1b[B\r")
        bob.channel.write(b"b")

        await until(lambda: anns_app.keys == ["a", "down", "enter"] and bobs_app.keys == ["b"])


@in_event_loop
async def test_clicks_reach_the_app_unless_its_screen_has_something_to_copy():
    async with serving() as host:
        ann, app = await host.open()
        await until(lambda: TAKE_MOUSE.encode() in ann.output)

        ann.channel.write(b"\x1b[<0;9999;9999M\x1b[<0;9999;9999m\x1b[<0;5;3M\x1b[<0;5;3m")
        await until(lambda: app.clicks == [(4, 2)])
        app.screen.add_class("copyable")
        await app.show("an invitation")

        await until(lambda: RELEASE_MOUSE.encode() in ann.output)


@in_event_loop
async def test_leaving_restores_the_terminal_and_exits_with_success():
    async with serving() as host:
        ann, _ = await host.open()

        ann.channel.write(b"q")

        assert await ann.exit_status() == 0
        assert ann.output.startswith(ENTER_SCREEN.encode())
        assert ann.output.endswith(LEAVE_SCREEN.encode())


def test_every_terminal_mode_that_is_changed_is_changed_back():
    changed = re.findall(r"\?(\d+)([hl])", ENTER_SCREEN + TAKE_MOUSE)
    undone = {(mode, "h" if setting == "l" else "l") for mode, setting in changed}

    assert set(re.findall(r"\?(\d+)([hl])", LEAVE_SCREEN)) == undone


@in_event_loop
async def test_an_app_leaves_the_task_factory_alone_so_that_later_players_can_log_in():
    async with serving() as host:
        factory = asyncio.get_running_loop().get_task_factory()
        await host.open()

        assert asyncio.get_running_loop().get_task_factory() is factory
        await host.open()


@pytest.mark.parametrize("ending", ["quits", "drops", "crashes"])
@in_event_loop
async def test_a_closed_app_leaves_memory(ending, monkeypatch):
    # pytest would keep the logged traceback.
    monkeypatch.setattr("backline_server.ssh.server.log.disabled", True)
    async with serving() as host:
        connection = await host.connect()
        ann, app = await host.open(connection)
        ann.channel.write(b"x\x1b[A\x1b[97;5u")
        await until(lambda keys=app.keys: len(keys) == 3)
        drawing = weakref.ref(app.query_one("#note")._styles_cache)
        del app

        if ending == "drops":
            connection.abort()
        else:
            ann.channel.write(b"q" if ending == "quits" else b"!")
        await until(lambda: not host.running)

        def is_collected():
            gc.collect()
            return not host.in_memory and drawing() is None

        await until(is_collected)


@in_event_loop
async def test_a_client_that_leaves_before_the_first_frame_leaves_nothing_running(caplog):
    async with serving() as host:
        connection = await host.connect()
        channel, _ = await connection.create_session(asyncssh.SSHClientSession, term_type="xterm")
        channel.close()

        await until(lambda: host.identities and not host.running)
        assert caplog.text == ""


@in_event_loop
async def test_apps_that_close_out_of_order_leave_the_standard_streams_alone():
    streams = sys.stdout, sys.stderr
    async with serving() as host:
        first, _ = await host.open()
        second, _ = await host.open()
        assert (sys.stdout, sys.stderr) == streams

        for viewer in (first, second):
            viewer.channel.write(b"q")
            await viewer.exit_status()

        assert (sys.stdout, sys.stderr) == streams


@pytest.mark.parametrize(
    "environment",
    [{"COLORTERM": "truecolor"}, {"TERM": "dumb"}, {"NO_COLOR": "1"}, {"TEXTUAL": "debug"}],
)
@in_event_loop
async def test_players_get_256_colours_whatever_the_hosts_own_terminal(environment, monkeypatch):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    async with serving() as host:
        ann, app = await host.open(size=(70, 20))

        await ann.sees("70x20")
        # Colour 160, the nearest of the 256 to the app's red.
        assert ann.screen.buffer[0][0].fg == "d70000"
        assert b"38;2;" not in ann.output
        assert not app.debug


@in_event_loop
async def test_a_crash_ends_one_session_and_shows_its_variables_to_nobody(capfd, caplog):
    async with serving() as host:
        ann, _ = await host.open()
        bob, bobs_app = await host.open()

        ann.channel.write(b"!")

        assert await ann.exit_status() == 1
        assert ann.output.partition(LEAVE_SCREEN.encode())[2].startswith(b"Something went wrong")
        assert b"RuntimeError" not in ann.output
        assert "RuntimeError: broken" in caplog.text
        assert "hidden-card" not in caplog.text
        assert capfd.readouterr() == ("", "")
        bob.channel.write(b"b")
        await until(lambda: bobs_app.keys == ["b"])


@in_event_loop
async def test_a_player_cannot_open_the_palette():
    async with serving() as host:
        ann, app = await host.open()

        ann.channel.write(b"\x10x")

        await until(lambda: "x" in app.keys)
        assert len(app.screen_stack) == 1


@in_event_loop
async def test_an_app_reaches_neither_the_servers_disk_nor_its_browser(tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(webbrowser, "open", started.append)
    async with serving() as host:
        _, app = await host.open()
        file = io.BytesIO(b"x")

        app.open_url("about:blank")
        app.deliver_binary(file, save_directory=tmp_path, save_filename="file")

        await until(lambda: file.closed)
        assert started == []
        assert list(tmp_path.iterdir()) == []


@in_event_loop
async def test_the_app_follows_the_window_within_the_size_limit():
    async with serving(columns=100, rows=30) as host:
        ann, _ = await host.open(size=(0, 0))
        await ann.sees("80x24")

        ann.channel.change_terminal_size(60, 20)
        await ann.sees("60x20")
        ann.channel.change_terminal_size(2**31, 2**31)
        await ann.sees("100x30")


@in_event_loop
async def test_a_size_typed_as_an_escape_sequence_is_ignored():
    async with serving() as host:
        ann, app = await host.open()

        ann.channel.write(b"\x1b[48;500;900;0;0tx")

        await until(lambda: app.keys == ["x"])
        assert app.size == (80, 24)


@in_event_loop
async def test_a_client_that_stops_reading_misses_frames_and_then_gets_the_whole_screen():
    chance = random.Random(1)
    async with serving(unread_output=2000) as host:
        ann, app = await host.open(window=4096)
        await ann.sees("80x24")
        ann.channel.pause_reading()
        before = len(ann.output)

        for frame in [*(chance.randbytes(700).hex() for _ in range(40)), "the last frame"]:
            await app.show(frame)
        ann.channel.resume_reading()

        await ann.sees("the last frame")
        await ann.sees("80x24")
        assert len(ann.output) - before < 40 * 1400 / 2


@in_event_loop
async def test_stopping_the_server_restores_every_terminal_and_says_why():
    async with serving() as host:
        viewers = [(await host.open())[0] for _ in range(3)]
        stopping = asyncio.create_task(host.server.stop())

        for viewer in viewers:
            assert await viewer.exit_status() == 1
            assert b"server is stopping" in viewer.output.partition(LEAVE_SCREEN.encode())[2]
        for connection in host.connections:
            connection.close()
        await stopping
        assert not host.running


@in_event_loop
async def test_a_client_that_never_leaves_does_not_keep_the_server_from_stopping():
    async with serving(stop_seconds=0.2) as host:
        await host.open()

        await host.server.stop()

        await host.connections[0].wait_closed()
        assert not host.running


@in_event_loop
async def test_apps_share_their_parsed_css_and_keep_their_own_themes():
    async with serving() as host:
        (_, first), (_, second) = await host.open(), await host.open()
        assert first.stylesheet.rules[-1] is second.stylesheet.rules[-1]
        dark = first.screen.styles.background

        second.call_later(setattr, second, "theme", "textual-light")

        await until(lambda: second.screen.styles.background.brightness > 0.5)
        _, third = await host.open()
        assert first.screen.styles.background == third.screen.styles.background == dark


@in_event_loop
async def test_a_repeated_frame_is_sent_once_and_a_repeated_bell_twice():
    async with serving() as host:
        ann, _ = await host.open()
        (terminal,) = host.terminals

        for frame in ["\x1b[H" + "z" * 200] * 2 + ["\a", "\a", "\x1b[Hdone"]:
            terminal.draw(frame)

        await until(lambda: b"done" in ann.output)
        assert b"z" * 200 + b"\a\a" in ann.output
        assert ann.output.count(b"z") == 200


@pytest.mark.parametrize(
    ("package", "module"),
    [(backline_server, "terminal/textual_internals.py"), (backline_ui, "textual/terminal.py")],
    ids=["server", "ui"],
)
def test_only_one_module_of_a_package_uses_textuals_private_names(package, module):
    source = Path(package.__file__).parent
    private = re.compile(r"textual[\w.]*\._|from textual\S* import .*\b_|app\._")
    users = [path for path in source.rglob("*.py") if private.search(path.read_text("utf-8"))]

    assert users == [source / module]
