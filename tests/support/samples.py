"""Runs the samples in a page of the docs, in order, as a reader in an empty folder would.

A `toml`, `rules` or `markdown` block begins with a comment that names its file: `# mod/gigs.toml`
writes it, and `# mod/gigs.toml, continued` adds to it. A `console` block holds `$ backline …`
commands, each followed by what it prints, with `...` for anything left out. In an `sh` block,
`backline check`, `simulate` and `compare` must succeed, the last two on a few random games; other
`backline` commands must parse. Nothing else is run. At the end, every game and mod in the folder
must pass `backline check` and its scenarios.
"""

import re
import shlex
from contextlib import chdir
from pathlib import Path

from typer.main import get_command
from typer.testing import CliRunner

from backline import library
from backline.cli import app
from backline_engine.scenarios import run_scenario

DOCS = Path(__file__).parents[2] / "docs"

_BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
_FILE_NAME = re.compile(r"# (\S+\.(?:toml|rules|md))(, continued)?\n")
_BRIEFLY = ["--games", "2", "--bots", "random", "--jobs", "1"]
_RUN_WITH = {"check": [], "simulate": _BRIEFLY, "compare": _BRIEFLY}


def blocks(page):
    """Each fenced block of `page`, as its language and its text."""
    for indent, language, text in _BLOCK.findall(page.read_text(encoding="utf-8")):
        yield language, re.sub(f"(?m)^{indent}", "", text)


def run_page(page, folder):
    """`page` is a path, or a file name within docs/."""
    with chdir(folder):
        for language, text in blocks(DOCS / page):
            if language in ("toml", "rules", "markdown"):
                _write(text)
            elif language == "console":
                _run_commands(text)
            elif language == "sh":
                _try_commands(text)
        for manifest in (*Path().glob("*/game.toml"), *Path().glob("*/mod.toml")):
            game = library.load_with_scenarios(manifest.parent)
            for scenario in game.program.scenarios:
                failure = run_scenario(game, scenario)
                assert failure is None, str(failure)


def _write(text):
    named = _FILE_NAME.match(text)
    assert named, f"this sample does not name its file:\n{text}"
    path = Path(named[1])
    earlier = path.read_text(encoding="utf-8") + "\n" if named[2] else ""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name stays in the file, so that line numbers in messages match the page.
    body = text[named.end() :] if path.suffix == ".md" else text
    path.write_text(earlier + body, encoding="utf-8")


def _run_commands(text):
    for exchange in re.split(r"(?m)^\$ ", text)[1:]:
        command, _, expected = exchange.partition("\n")
        program, *arguments = shlex.split(command, comments=True)
        assert program == "backline", f"put this in an sh block: {command}"
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        printed = "".join(f"{line.rstrip()}\n" for line in result.output.rstrip().splitlines())
        assert re.fullmatch(_pattern(expected), printed), f"$ {command}\n{printed}"
        assert expected.strip(".\n") or result.exit_code == 0, f"$ {command}\n{printed}"


def _try_commands(text):
    for command in re.findall(r"(?m)^backline .*", text):
        _, name, *arguments = shlex.split(command, comments=True)
        # This only parses. It comes first, as the options added below would hide mistaken ones.
        options = get_command(app).commands[name].make_context(name, list(arguments)).params
        if name in _RUN_WITH and not options.get("scheduler"):
            brief = [name, *arguments, *_RUN_WITH[name]]
            result = CliRunner().invoke(app, brief, catch_exceptions=False)
            assert result.exit_code == 0, f"{command}\n{result.output}"


def _pattern(expected):
    return "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line).replace(r"\.\.\.", ".*") + "\n"
        for line in expected.rstrip().splitlines()
    )
