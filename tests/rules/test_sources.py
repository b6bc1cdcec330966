"""Folders as people really save them, and as no one should."""

import os
import unicodedata

import pytest

import backline
from backline_rules.cards import cards
from backline_rules.content.sources import Source, read_source
from tests.support import bazaar
from tests.support.bazaar import write

MOD = {
    "mod.toml": bazaar.MOD_TOML + 'name = "Thé à la menthe"\n',
    "wares.toml": (
        '[ware."théière"]\nname = "茶壶 Théière"\nprice = 2\n'
        'used = """\nif coins > 1:\n    servir\n"""\n'
    ),
    "more.rules": 'to servir "Servir le thé":\n    # Sucré.\n    gain théière.price points\n',
}
SAVED = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "blank lines round it": lambda text: f"\n  \n{text}\n\t\n  ",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "tabs": lambda text: text.replace("    ", "\t"),
    "accents apart from their letters": lambda text: unicodedata.normalize("NFD", text),
}


@pytest.fixture
def game(tmp_path):
    return write(tmp_path / "bazaar", bazaar.FILES)


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "my mods" / "thé [1]", MOD)


def outcome(game, folder):
    program = backline.load(game, mods=[folder]).program
    return cards(program), program.mods[0].name, program.mods[0].changes


def refusal(game, folder):
    with pytest.raises(backline.ContentError) as raised:
        backline.load(game, mods=[folder])
    return raised.value


@pytest.mark.parametrize("how", SAVED)
def test_a_file_gives_the_same_result_however_it_was_saved(how, game, folder):
    clean = outcome(game, folder)
    assert "Adds the ware 茶壶 Théière: " in clean[2][0]

    write(folder, {path: SAVED[how](text) for path, text in MOD.items()})

    assert outcome(game, folder) == clean


@pytest.mark.parametrize("how", ["byte-order mark", "CRLF"])
def test_a_mistake_keeps_its_line_and_column(how, game, folder):
    write(folder, {"a.toml": SAVED[how]('[ware.carpet]\nused = """\nstop\ngain 1 poinst\n"""')})

    (found,) = refusal(game, folder).diagnostics

    assert (found.path, found.line, found.column) == (str(folder / "a.toml"), 4, 8)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_each_file_in_another_encoding_is_named(encoding, game, folder):
    write(folder, {path: MOD[path].encode(encoding) for path in ("mod.toml", "more.rules")})

    found = refusal(game, folder).diagnostics

    assert [it.message for it in found] == [
        "this file is not UTF-8 text; save it again as UTF-8"
    ] * 2


@pytest.mark.parametrize(
    "suffix",
    ["toml.txt", "TOML.txt", "rules.rtf", "rule", "rule.txt", "rulse", "tml", "tomll", "tonl"],
)
def test_a_file_whose_name_is_nearly_right_is_not_passed_over(suffix, game, folder):
    write(folder, {f"a.{suffix}": ""})

    assert "name must end in" in refusal(game, folder).summary


def test_litter_other_files_and_nested_mods_are_left_out(folder):
    junk = ("._wares.toml", ".git/a.toml", "__MACOSX/a.toml", "wares.toml~", "a.py", "notes.txt")
    junk += ("rules.html", "a.yaml", "a.toml.bak", "#a.rules#", "rules.txt")
    write(
        folder, dict.fromkeys((*junk, "old/mod.toml", "old/a.toml", "scenarios/a.rules"), b"\xff")
    )

    assert read_source(folder).files == MOD


def test_python_in_a_mod_is_never_run(game, folder, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    write(folder, {"__init__.py": code, "a.toml": f'[ware.carpet]\nused = """{code}"""'})

    assert 'no procedure is called "open"' in refusal(game, folder).summary
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("blank", ["you.__class__", "__import__('os')", "carpet.name.__doc__"])
def test_a_blank_in_a_text_cannot_reach_python(blank):
    error = bazaar.refusal(bazaar.mod(rules=f'when bought: say "{{{blank}}}"'))

    assert '"__' in error.diagnostics[0].message


@pytest.mark.parametrize(("link", "target"), [("a.toml", "private/a.toml"), ("more", "private")])
def test_a_link_out_of_the_folder_is_refused_unread(link, target, game, folder, tmp_path):
    write(tmp_path, {"private/a.toml": "password = hunter2"})
    (folder / link).symlink_to(tmp_path / target)

    told = str(refusal(game, folder))

    assert "outside the folder" in told
    assert "hunter2" not in told


def test_the_folder_itself_can_be_a_link(game, folder, tmp_path):
    (tmp_path / "link").symlink_to(folder)

    assert outcome(game, tmp_path / "link") == outcome(game, folder)


@pytest.mark.parametrize(
    "make", [os.mkfifo, lambda path: path.symlink_to(path), lambda path: path.symlink_to("gone")]
)
def test_what_is_not_a_file_is_refused_without_waiting(make, game, folder):
    make(folder / "a.toml")

    assert "not an ordinary file" in refusal(game, folder).summary


def test_an_oversized_file_is_refused_unread(game, folder):
    with (folder / "a.toml").open("wb") as file:
        file.truncate(10**10)

    assert "at most 500,000 bytes" in refusal(game, folder).summary


@pytest.mark.parametrize("name", ["\x1b[2J", "a\nb", "\udcff"])
def test_a_name_cannot_carry_terminal_codes(name):
    for source in (bazaar.mod(name=name), Source("m", {**bazaar.mod().files, f"{name}.toml": ""})):
        told = str(bazaar.refusal(source))
        assert "not text" in told
        assert told.isprintable()


def test_a_source_survives_a_record(folder):
    source = read_source(folder)

    assert Source.from_json(source.to_json()).digest == source.digest
    with pytest.raises(ValueError, match="a name and the text"):
        Source.from_json({"name": "a", "files": {"a.toml": 1}})
