"""Changes items in a TOML file, and leaves the rest of it as it was typed."""

import codecs
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlrt

from backline_rules.content.toml_file import TomlFile
from backline_rules.diagnostics import ContentError, File


class EditedFile:
    def __init__(self, path: Path) -> None:
        """The file need not exist. Raises ContentError."""
        self.path = path
        data = path.read_bytes() if path.exists() else b""
        self._mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        self._newline = "\r\n" if b"\r\n" in data else "\n"
        self._long_texts: list[tuple[str, ...]] = []
        try:
            self._document = tomlrt.loads(data.decode("utf-8-sig"))
        except tomlrt.TOMLError as error:
            raise ContentError.about(path, f"this file cannot be edited: {error}") from None

    def set(self, kind: str, item: str, values: Mapping[str, Any]) -> None:
        keys = self._keys(kind, item)
        table = self._document.ensure_table(keys)
        for name, value in values.items():
            key = _key(table, name)
            if isinstance(value, str) and "\n" in value:
                self._long_texts.append((*keys, key))
                value += "\n"
            _put(table, key, value)

    def drop(self, kind: str, item: str, name: str) -> bool:
        """Says whether the field is gone. It stays if a comment would go with it."""
        kind, item = self._keys(kind, item)
        items = self._document[kind]
        table = items[item]
        key = _key(table, name)
        if table.is_inline or key in table.comments or key in table.leading_block:
            return False
        if isinstance(table[key], list | dict) and "#" in tomlrt.dumps({key: table[key]}):
            return False
        del table[key]
        if not table and items.has_header(item):
            if table.header_comment or any(table.header_leading_block):
                return True
            del items[item]
            # The library leaves a bare [kind] in place of the last item.
            if not (items or items.header_comment or any(items.header_leading_block)):
                del self._document[kind]
        return True

    def _keys(self, kind: str, item: str) -> tuple[str, str]:
        kind = _key(self._document, kind)
        return kind, _key(self._document.get(kind, {}), item)

    def to_bytes(self) -> bytes:
        text = tomlrt.dumps(self._document)
        # The library would keep these on one line, with \n for each break.
        toml = TomlFile(File("", "", text.replace("\r\n", " \n")))
        places = {toml.value_place(*keys).find(): toml.value(*keys) for keys in self._long_texts}
        for (start, end), value in sorted(places.items(), reverse=True):
            if value.replace("\n", "").isprintable():
                lines = value.replace("\\", "\\\\").replace('"""', '""\\"')
                written = f'"""\n{lines}"""'.replace("\n", self._newline)
                text = text[:start] + written + text[end:]
        return self._mark + text.encode()


def _key(table: Mapping[str, Any], name: str) -> str:
    """As the file spells it: an accent may be saved as part of its letter or after it."""
    if name.isascii():
        return name
    return next((key for key in table if unicodedata.normalize("NFC", key) == name), name)


def _put(holder: Any, key: str | int, value: Any) -> None:
    """Goes entry by entry, so that a list or table keeps its layout and comments."""
    old = holder.get(key) if isinstance(key, str) else holder[key]
    if isinstance(old, list) and isinstance(value, list) and old and value:
        del old[len(value) :]
        for at in range(len(old)):
            _put(old, at, value[at])
        old.extend(value[len(old) :])
    elif isinstance(old, dict) and isinstance(value, dict) and old and value:
        for name, entry in value.items():
            _put(old, name, entry)
        for name in old.keys() - value.keys():
            del old[name]
    elif old != value or type(old) is not type(value):
        holder[key] = value
