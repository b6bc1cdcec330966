"""Judges what a player sends: its shape here, and its content in a process of its own."""

import asyncio
import json
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from typing import Any, NamedTuple

from backline_engine.protocol import Refused
from backline_rules import limits
from backline_rules.content.file_names import ESTIMATE_FILE, HELP_FILE, SCENARIO_FOLDER
from backline_rules.content.manifest import GAME_FILE, MOD_FILE
from backline_rules.content.sources import Source
from backline_server.limits.defaults import HallLimits
from backline_server.uploads import check_process
from backline_server.user_text import one_line, quoted

LONGEST_NAME, LONGEST_PATH = 40, 200
NOT_AN_UPLOAD = "That is not a game or a mod. Send one with: backline send FOLDER HOST"
# The check gives way to the server, so on a busy machine it takes longer than its own time.
_WAIT_FACTOR = 12
_LONGEST_REPLY = 4_000_000


class Verdict(NamedTuple):
    game: str
    """For a mod, the game that it names."""
    warnings: list[str]


def source_in(data: bytes) -> Source:
    """An upload is only ever text in a database: none of its names is opened or written to."""
    try:
        source = Source.from_json(json.loads(data))
        # Half of a surrogate pair can be written in JSON, but is not text.
        json.dumps(source.to_json(), ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise Refused(NOT_AN_UPLOAD) from None
    name = source.name
    if len(name) > LONGEST_NAME or not _is_plain(name) or name != one_line(name.lstrip("-")):
        raise Refused(
            f'The folder cannot be called "{quoted(name)}". Give it a name of up to {LONGEST_NAME}'
            " characters that can be seen, with no slash, and no dot or - at the start."
        )
    if len(source.files) > limits.FOLDER_FILES:
        raise Refused(f"A game or mod holds at most {limits.FOLDER_FILES} files.")
    for path in source.files:
        if len(path) > LONGEST_PATH or not all(map(_is_plain, path.split("/"))):
            raise Refused(
                f'"{quoted(path)}" is not a plain path inside the folder, of up to {LONGEST_PATH}'
                " characters."
            )
        is_content = path in (HELP_FILE, ESTIMATE_FILE) or path.endswith((".toml", ".rules"))
        if not is_content or path.startswith(f"{SCENARIO_FOLDER}/"):
            raise Refused(
                f'"{quoted(path)}" cannot be sent: only .toml and .rules files, {HELP_FILE} and'
                f" {ESTIMATE_FILE} can, and no scenarios."
            )
    if not source.files.keys() & {GAME_FILE, MOD_FILE}:
        raise Refused(f"The folder has no {GAME_FILE} and no {MOD_FILE}.")
    return source


def _is_plain(name: str) -> bool:
    return name[:1] not in ("", ".") and not set(name) & set("/\\\0\n")


async def check(source: Source, game_named: Callable[[str], Source], limit: HallLimits) -> Verdict:
    """Raises `Refused`, with every mistake. So may `game_named`."""
    seconds, memory = limit.upload_check_seconds, limit.upload_check_megabytes
    try:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", check_process.__name__, str(seconds), str(memory)),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            limit=_LONGEST_REPLY,
            start_new_session=True,
        )
    except OSError as error:
        raise Refused(f"The server cannot check it just now: {error.strerror}.") from error
    too_slow = f"Checking it took more than {seconds} s, which is the limit."
    try:
        async with asyncio.timeout(seconds * _WAIT_FACTOR):
            reply = await _exchange(process, source)
            if (game := reply.get("game")) is not None:
                reply = await _exchange(process, game_named(game))
            status = await process.wait()
    except TimeoutError:
        raise Refused(too_slow) from None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
        await process.communicate()
    if "warnings" in reply:
        return Verdict(game or "", reply["warnings"])
    causes = {
        -signal.SIGXCPU: too_slow,
        check_process.OUT_OF_MEMORY: f"Checking it took more than {memory} MB of memory,"
        " which is the limit.",
    }
    raise Refused(reply.get("mistakes") or causes.get(status, "The check broke off."))


async def _exchange(process: asyncio.subprocess.Process, source: Source) -> dict[str, Any]:
    """The reply is empty if the process has died."""
    assert process.stdin
    assert process.stdout
    with suppress(ConnectionError, ValueError):
        process.stdin.write(json.dumps(source.to_json()).encode() + b"\n")
        await process.stdin.drain()
        return dict(json.loads(await process.stdout.readline()))
    return {}
