"""Has Typst set the pages. Content reaches it only as JSON, so none of it is read as markup."""

import json
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import typst

from backline_rules.diagnostics import ContentError, suggest

_PAGES = Path(__file__).with_name("pages.typ")
_OWN_FONTS = ("Libertinus Serif", "DejaVu Sans Mono")
"""These come inside Typst. For what they lack, it tries the fonts of the computer."""
_UNDRAWN = re.compile(r'the text `"(.+?)"` could not be displayed')


class Pdf(NamedTuple):
    data: bytes
    too_long: list[str]
    """The cards whose words would not fit, and are printed after the rules."""
    missing: list[str]
    """The characters that no font has."""


def make_pdf(content: dict[str, Any], fonts: Sequence[str]) -> Pdf:
    """Each of `fonts` is a file, or the name of an installed one. Raises ContentError."""
    with TemporaryDirectory() as folder:
        families = [_family(font, Path(folder, str(at))) for at, font in enumerate(fonts)]
        found = typst.Fonts(font_paths=[folder])
        installed = {name.casefold() for name in found.families()}
        for name in (it for it in families if it.casefold() not in installed):
            hint = suggest(name, found.families())
            raise ContentError.about(Path(name), f"there is no such file or installed font{hint}")
        content = content | {"fonts": [*families, *_OWN_FONTS]}
        compiler = typst.Compiler(
            _PAGES,
            font_paths=found,
            sys_inputs={"content": json.dumps(content)},
        )
        data = compiler.compile(pdf_tags=False)
        assert isinstance(data, bytes)
        too_long = json.loads(compiler.query("<too-long>", field="value"))
        return Pdf(data, too_long, _missing(compiler, content))


def _family(font: str, folder: Path) -> str:
    """Typst looks for fonts by the folder, so a file is copied into one of its own."""
    if not Path(font).is_file():
        return font
    folder.mkdir()
    shutil.copyfile(font, folder / Path(font).name)
    alone = typst.Fonts(
        include_system_fonts=False, include_embedded_fonts=False, font_paths=[folder]
    )
    if not alone.families():
        raise ContentError.about(Path(font), "this is not a .ttf, .otf or .ttc font")
    return alone.families()[0]


def _missing(compiler: typst.Compiler, content: dict[str, Any]) -> list[str]:
    """Typst draws a box for them in silence, except in PDF/A, where it names each one."""
    characters = sorted({it for text in _texts(content) for it in text if not it.isascii()})
    sample = {"fonts": content["fonts"], "characters": characters}
    try:
        compiler.compile(
            _PAGES.with_name("characters.typ"),
            sys_inputs={"content": json.dumps(sample)},
            pdf_standards=["a-2b"],
        )
    except typst.TypstError as error:
        named = "".join(_UNDRAWN.findall(error.diagnostic))
        return [it for it in characters if it in named or f"\\u{{{ord(it):x}}}" in named]
    return []


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _texts(entry)
