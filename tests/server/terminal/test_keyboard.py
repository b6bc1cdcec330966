import asyncio
import contextlib
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from textual import events

from backline_server.limits.cpu_share import CpuShare
from backline_server.limits.defaults import ClientLimits
from backline_server.terminal.keyboard import Keyboard
from backline_server.terminal.sequences import Splitter
from tests.support.loopback import in_event_loop, serving, until

START, END = b"\x1b[200~", b"\x1b[201~"


@contextlib.asynccontextmanager
async def typing(**limits):
    """A keyboard, and the list of what it delivers: key names, and pastes as one-item lists."""
    keyboard, got = Keyboard(ClientLimits(**limits), CpuShare()), []

    async def deliver():
        async for event in keyboard.typed():
            got.append([event.text] if isinstance(event, events.Paste) else event.key)

    delivery = asyncio.create_task(deliver())
    yield keyboard, got
    assert not delivery.done()
    delivery.cancel()


@pytest.mark.parametrize("size", [1, 2, 3, 5, 100])
@in_event_loop
async def test_input_means_the_same_however_it_is_split_into_packets(size):
    data = "é\x1b[B語".encode() + START + "añb".encode() + END + b"\x1bOA\r"
    async with typing() as (keyboard, got):
        for start in range(0, len(data), size):
            keyboard.feed(data[start : start + size])
            await asyncio.sleep(0)

        await until(lambda: "enter" in got)
        assert got == ["é", "down", "語", ["añb"], "up", "enter"]


@pytest.mark.parametrize(
    "noise", [b"\x1b[1:2u", b"\x1b[1114112u", b"\xff\xfe\xc3", b"", b"\x1b[<35;5;5M", b"\x1b[I"]
)
@in_event_loop
async def test_keys_still_work_after_broken_or_unwanted_input(noise):
    async with typing() as (keyboard, got):
        keyboard.feed(noise)
        keyboard.feed(b"\x1b[Ax")

        await until(lambda: "x" in got)
        assert got == ["up", "x"]


def heard(*arrivals):
    """What a keyboard delivers of packets, with a PAUSE or a SILENCE wherever one is given."""

    async def listen():
        keyboard = Keyboard(ClientLimits(key_burst=10**6), CpuShare())
        for arrival in arrivals:
            if isinstance(arrival, bytes):
                keyboard.feed(arrival)
            else:
                keyboard._queue(arrival(keyboard._splitter))
        keyboard.end()
        return [
            [it.text] if isinstance(it, events.Paste) else getattr(it, "key", "mouse")
            async for it in keyboard.typed()
        ]

    return asyncio.run(listen())


PAUSE, SILENCE = Splitter.pause, Splitter.give_up
# From xterm's "Control Sequences", and kitty's protocols.
REPORTS = [
    b"\x1b]11;rgb:1111/2222/3333\x07",
    b"\x1b]4;1;rgb:cdcd/0000/0000\x1b\\",
    "\x1b]l1 ✓ q\x1b\\".encode(),
    b"\x1b]52;c;MTIz\r\nMTIz\x07",
    b"\x1bP1$r0;1m\x1b\\",
    b"\x1bP>|XTerm(379)\x1b\\",
    b"\x1b_Gi=31;OK\x1b\\",
    b"\x1b^1 \x07 q\x1b\\",
    b"\x1bX1 q\x1b\\",
    b"\x9d11;rgb:1111/2222/3333\x9c",
    b"\x901$r0m\x9c",
    b"\x9b?1;2c",
    "\x9d10;rgb:1/2/3\x9c".encode(),
    "\x9b12;40R".encode(),
    b"\x1b[?64;1;2;6;9;15;16;17;18;21;22;28;29;42;52c",
    b"\x1b[>41;379;0c",
    b"\x1b[1;1R",
    b"\x1b[1;2R",
    b"\x1b[?12;40;1R",
    b"\x1b[0n",
    b"\x1b[?997;1n",
    b"\x1b[?2026;2$y",
    b"\x1b[4;2$y",
    b"\x1b[2;1;1;128;128;1;0x",
    b"\x1b[1;4;10;20;1&w",
    b"\x1b[8;24;80t",
    b"\x1b[1;5t",
    b"\x1b[48;24;80;480;800t",
    b"\x1b[?1u",
    b"\x1b[?1;0;256S",
    b"\x1b[I",
    b"\x1b[O",
    b"\x1b[M 11",
    b"\x1b[M#\x9b\xff",
    b"\x1b[M \x001",
    "\x1b[M é1".encode(),
    b"\x1b[t11",
    b"\x1b[T123456",
    b"\x1b[32;11;12M",
    b"\x1b[<35;5;5M",
    b"\x1b[<0;-1;5M",
    b"\x1b[201~",
    b"\x1b[49~",
]


@pytest.mark.parametrize("report", REPORTS)
def test_a_report_is_no_key_wherever_it_is_split(report):
    for at in range(len(report)):
        assert heard(b"a" + report[:at], report[at:] + b"b") == ["a", "b"]


@pytest.mark.parametrize("report", REPORTS)
def test_a_report_that_comes_slowly_is_at_most_an_escape(report):
    slowly = [it for byte in report.replace(b"\r", b"") for it in (bytes([byte]), PAUSE)]

    assert heard(*slowly, b"b") == ["escape"] * report.startswith(b"\x1b") + ["b"]


@pytest.mark.parametrize("at", [1, 2, 8])
@pytest.mark.parametrize("report", [REPORTS[0], REPORTS[4], REPORTS[14]])
def test_the_rest_of_a_report_is_known_however_late_it_comes(report, at):
    assert heard(report[:at], SILENCE, report[at:], b"b") == ["escape"] * (at == 1) + ["b"]


@pytest.mark.parametrize(("start", "end"), [(b"\x1b]52;", b"\a"), (b"\x1b[", b"u")])
def test_a_report_of_any_length_is_no_key(start, end):
    assert heard(start, *[b"1" * 5000] * 5, end + b"b") == ["b"]


@pytest.mark.parametrize(
    ("then", "keys"),
    [
        ([SILENCE, b"1"], ["1"]),
        ([b"\x1b[A1"], ["up", "1"]),
        ([b"\x03"], ["ctrl+c"]),
        ([PAUSE, b"\r"], ["enter"]),
        ([b"\x1b", b"q"], ["escape", "q"]),
        ([b"\x1b", SILENCE], ["escape"]),
    ],
)
@pytest.mark.parametrize("start", [b"\x1b]11;rgb:1", b"\x1bP", b"\x9f1", b"\x1b[?1;2", b"\x1b[M1"])
def test_a_report_that_never_ends_gives_the_keyboard_back(start, then, keys):
    assert heard(start, *then) == keys


@pytest.mark.parametrize(
    ("arrivals", "keys"),
    [
        ([b"\x1bx", b"\x1bQ", b"\x1b1"], ["alt+x", "alt+shift+q", "alt+1"]),
        ([b"\x1b", b"q"], ["escape", "q"]),
        ([b"\x1b", b"/"], ["escape", "slash"]),
        ([b"\x1b", PAUSE, b"1"], ["escape", "1"]),
        ([b"\x1b\x1b", PAUSE], ["escape", "escape"]),
        ([b"\x1b\x1b[B"], ["escape", "down"]),
        ([b"\x1b.", PAUSE, b"q"], ["alt+full_stop", "q"]),
        ([b"\x1bO", PAUSE, b"q"], ["alt+shift+o", "q"]),
        ([b"\x1b[H\x1bOH\x1b[1~\x1b[7~"], ["home"] * 4),
        ([b"\x1b[F\x1bOF\x1b[4~\x1b[8~"], ["end"] * 4),
        ([b"\x1b[3~\x1b[5~\x1b[Z\x9bA"], ["delete", "pageup", "shift+tab", "up"]),
        ([b"\x1b[1;5D\x1bf\x1b\x7f"], ["ctrl+left", "ctrl+right", "ctrl+w"]),
        ([b"\x1b[[A\x1b[3$1\x1bOq"], ["f1", "shift+delete", "1", "1"]),
        ([b"\xe9a\xe2\x9db\xff\x80c"], ["a", "b", "c"]),
        ([b"\x9b200~ 1\t\x9b201~"], [[" 1 "]]),
    ],
)
def test_real_keys_are_told_apart(arrivals, keys):
    assert heard(*arrivals) == keys


PIECES = [*"\x1b[];:<?$0129uMmtTR~OP\\\x00\x07\x9b\x9cé", "\x1b[", "\x1b[200~", "1114112"]


@settings(deadline=None)
@given(st.lists(st.sampled_from([*map(str.encode, PIECES), b"\x9d", b"\xe2", PAUSE])))
def test_no_input_at_all_breaks_the_keyboard(arrivals):
    assert heard(*arrivals, SILENCE, b"\x1b[B\r")[-2:] == ["down", "enter"]


@in_event_loop
async def test_a_lone_escape_arrives_without_another_key():
    async with typing() as (keyboard, got):
        keyboard.feed(b"\x1b")

        await until(lambda: got == ["escape"])


@in_event_loop
async def test_a_paste_is_one_line_of_text_and_presses_no_keys():
    async with typing() as (keyboard, got):
        keyboard.feed(START + "one\r\ntwo\x1b[A\u202e\x9b\n".encode() + END + b"x")

        await until(lambda: "x" in got)
        assert got == [["one two[A"], "x"]


@in_event_loop
async def test_a_paste_that_never_ends_is_cut_short_and_gives_the_keyboard_back():
    async with typing(paste_length=5, paste_seconds=0.05) as (keyboard, got):
        keyboard.feed(START + b"abcdefgh")
        await until(lambda: got)
        keyboard.feed(b"x")

        await until(lambda: got == [["abcde"], "x"])


@pytest.mark.parametrize(
    ("opening", "flood"),
    [(b"", b"a"), (b"\x1b]", b"a"), (START, b"a"), (b"", START + b"a" * 40 + END)],
)
def test_megabytes_of_input_cost_little_memory(opening, flood):
    keyboard = Keyboard(ClientLimits(), CpuShare())
    packet = flood * (32_000 // len(flood))
    keyboard.feed(opening)

    tracemalloc.start()
    for _ in range(64):
        keyboard.feed(packet)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert held < 200_000


@in_event_loop
async def test_keys_past_the_burst_wait_their_turn():
    async with typing(key_burst=20, keys_per_second=0.001) as (keyboard, got):
        keyboard.feed(b"a" * 1000)
        for _ in range(200):
            await asyncio.sleep(0)

        assert 20 <= len(got) < 40


@in_event_loop
async def test_keys_past_the_queue_are_dropped_and_later_ones_are_not():
    async with typing(typed_ahead=10) as (keyboard, got):
        keyboard.feed(b"a" * 50)
        await until(lambda: got)
        keyboard.feed(b"b")

        await until(lambda: got == ["a"] * 10 + ["b"])


@in_event_loop
async def test_a_megabyte_pasted_over_ssh_arrives_cut_to_the_limit():
    async with serving(input_bytes_per_second=10**7) as host:
        ann, app = await host.open()

        ann.channel.write(START + b"a" * 10**6 + END + b"x")

        await until(lambda: app.keys == ["x"])
        assert app.pastes == ["a" * 1000]


@in_event_loop
async def test_a_flood_backs_up_at_its_sender_while_others_play():
    async with serving(input_bytes_per_second=5000) as host:
        ann, _ = await host.open()
        bob, bobs_app = await host.open()

        ann.channel.write(b"a" * 10**6)
        for count in range(1, 21):
            bob.channel.write(b"b")
            await until(lambda count=count: len(bobs_app.keys) == count)

        assert ann.channel.get_write_buffer_size() > 800_000
