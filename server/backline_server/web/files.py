"""The page and all that it loads, ready to send."""

import gzip
import hashlib
import re
from dataclasses import dataclass
from importlib.resources import files

# textual-serve's script holds xterm.js and its add-ons, but exports nothing. It ends by starting a
# client of its own, which has a fixed font and another protocol. We hand the classes to the page in
# place of that start.
_CLASSES = ("Terminal", "CanvasAddon", "Unicode11Addon")
_START = "window.onload="


@dataclass(frozen=True)
class File:
    kind: str
    body: bytes
    gzipped: bytes
    etag: str


def load_files() -> dict[str, File]:
    """By their paths."""
    page = files(__package__) / "page"
    package = files("textual_serve") / "static"
    script = (package / "js" / "textual.js").read_text("utf-8")
    loaded = {
        "/": _file("text/html", (page / "index.html").read_text("utf-8")),
        "/page.css": _file("text/css", (page / "page.css").read_text("utf-8")),
        "/emulator.js": _file("text/javascript", _exporting(script)),
        "/emulator.css": _file("text/css", (package / "css" / "xterm.css").read_text("utf-8")),
    }
    for module in page.iterdir():
        if module.name.endswith(".js"):
            loaded[f"/{module.name}"] = _file("text/javascript", module.read_text("utf-8"))
    return loaded


def _exporting(script: str) -> str:
    before, after = script.split(_START)
    exports = []
    for name in _CLASSES:
        (module,) = re.findall(rf"new (\w+)\.{name}\b", before[before.rindex("constructor(") :])
        exports.append(f"{name}:{module}.{name}")
    return f"{before}window.xterm={{{','.join(exports)}}};{after}"


def _file(kind: str, text: str) -> File:
    body = text.encode()
    return File(kind, body, gzip.compress(body, 6), f'W/"{hashlib.sha256(body).hexdigest()[:16]}"')
