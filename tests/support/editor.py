"""An editor, as far as a language server can tell: it starts `backline lsp` and talks to it."""

import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlparse

CURSOR = "‸"
_LINE_END = re.compile(r"\r\n?|\n")


class Refusal(Exception):
    pass


def utf16_length(text):
    return len(text.encode("utf-16-le")) // 2


def path_of(uri):
    return Path(unquote(urlparse(uri).path))


class Editor:
    def __init__(self):
        command = [sys.executable, "-c", "from backline.cli import main; main()", "lsp"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.buffers = {}
        self._count = 0
        self.capabilities = self.ask("initialize", processId=None, rootUri=None, capabilities={})[
            "capabilities"
        ]
        self._send(method="initialized", params={})

    def quit(self):
        self.ask("shutdown")
        self._send(method="exit")
        self.process.communicate(timeout=30)
        return self.process.returncode

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _receive(self):
        headers = iter(lambda: self.process.stdout.readline().strip(), b"")
        length = dict(it.split(b": ") for it in headers)[b"Content-Length"]
        return json.loads(self.process.stdout.read(int(length)))

    def ask(self, method, **params):
        self._count += 1
        self._send(id=self._count, method=method, **({"params": params} if params else {}))
        while (reply := self._receive()).get("id") != self._count:
            pass
        if "error" in reply:
            raise Refusal(reply["error"]["message"])
        return reply["result"]

    def text(self, path):
        return self.buffers[path] if path in self.buffers else path.read_bytes().decode("utf-8-sig")

    def write(self, path, text):
        """Into the file's buffer, which is never saved."""
        document = {"uri": path.as_uri(), "version": self._count}
        if path in self.buffers:
            params = {"textDocument": document, "contentChanges": [{"text": text}]}
            self._send(method="textDocument/didChange", params=params)
        else:
            params = {"textDocument": document | {"languageId": path.suffix[1:], "text": text}}
            self._send(method="textDocument/didOpen", params=params)
        self.buffers[path] = text

    def close_all(self):
        for path in self.buffers:
            params = {"textDocument": {"uri": path.as_uri()}}
            self._send(method="textDocument/didClose", params=params)
        self.buffers = {}

    def point(self, path, old, new=None):
        """Types `new` over `old`, if given, and gives the place of the ‸ in it."""
        new, text = new or old, self.text(path)
        old = old.replace(CURSOR, "")
        assert old in text
        before, _, after = text.replace(old, new, 1).partition(CURSOR)
        self.write(path, before + after)
        *lines, last = _LINE_END.split(before)
        position = {"line": len(lines), "character": utf16_length(last)}
        return {"textDocument": {"uri": path.as_uri()}, "position": position}

    def diagnostics(self, path):
        """The next that are published for `path`."""
        while (params := self._receive().get("params", {})).get("uri") != path.as_uri():
            pass
        return params["diagnostics"]

    def _offsets(self, path, where):
        text = self.text(path)
        starts = [0, *(it.end() for it in _LINE_END.finditer(text))]
        for position in (where["start"], where["end"]):
            start = starts[position["line"]]
            units = text[start:].encode("utf-16-le")[: 2 * position["character"]]
            yield start + len(units.decode("utf-16-le"))

    def marked(self, path, where):
        return self.text(path)[slice(*self._offsets(path, where))]

    def line_at(self, location):
        path = path_of(location["uri"])
        line = _LINE_END.split(self.text(path))[location["range"]["start"]["line"]]
        return f"{path.name}: {line.strip()}"

    def apply(self, edit):
        for uri, edits in edit["changes"].items():
            path = path_of(uri)
            text = self.text(path)
            spans = [(*self._offsets(path, it["range"]), it["newText"]) for it in edits]
            for start, end, new in sorted(spans, reverse=True):
                text = text[:start] + new + text[end:]
            self.write(path, text)

    def save_all(self):
        for path, text in self.buffers.items():
            path.write_bytes(text.encode())

    def colours(self, path):
        """Each coloured stretch, and its sort."""
        sorts = self.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
        document = {"uri": path.as_uri()}
        data = self.ask("textDocument/semanticTokens/full", textDocument=document)["data"]
        found, line, column = [], 0, 0
        for down, right, length, sort, _ in zip(*[iter(data)] * 5, strict=True):
            line, column = line + down, right if down else column + right
            start, end = ({"line": line, "character": it} for it in (column, column + length))
            found.append((self.marked(path, {"start": start, "end": end}), sorts[sort]))
        return found
