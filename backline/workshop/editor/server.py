"""Answers an editor's requests, by the Language Server Protocol."""

import asyncio
import gc
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import get_args

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from backline.workshop.editor import descriptions, highlighting, renaming
from backline.workshop.editor.completion import complete
from backline.workshop.editor.fixes import fix_for
from backline.workshop.editor.names import Names, Span
from backline.workshop.editor.positions import Positions, as_read
from backline.workshop.editor.projects import Project, Projects, folder_of
from backline_rules.diagnostics import ContentError, Diagnostic, File

_QUIET_SECONDS = 0.15
"""Mistakes are looked for once typing pauses, so that completion need not wait for them."""
_SORTS: tuple[descriptions.Sort, ...] = get_args(descriptions.Sort)
_ITEM_KINDS = {it.name.lower(): it for it in lsp.CompletionItemKind}
_ITEM_KINDS |= {"type": _ITEM_KINDS["class"], "parameter": _ITEM_KINDS["variable"]}
_NO_GAME = "no folder above this file has a game.toml or a mod.toml, so it is not checked"


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("backline", version("backline"), lsp.TextDocumentSyncKind.Full)
        self.projects = Projects()
        self._uris: dict[Path, str] = {}
        """As the editor spells them, which may be by way of a link."""
        self._published: set[str] = set()
        self._timer: asyncio.TimerHandle | None = None

    def changed(self, uri: str, text: str | None) -> None:
        """`text` is None once the file is closed."""
        path = _path(uri)
        self._uris[path] = uri
        if text is None:
            self.projects.unsaved.pop(path, None)
        else:
            self.projects.unsaved[path] = text
        self.check_soon()

    def check_soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_QUIET_SECONDS, self._publish)

    def _publish(self) -> None:
        found: dict[str, list[lsp.Diagnostic]] = defaultdict(list)
        folders = set()
        for path in self.projects.unsaved:
            found[self.uri(path)] = []
            if folder := folder_of(path):
                folders.add(folder)
            elif path.suffix == ".rules":
                loose = Diagnostic(str(path), 0, 0, _NO_GAME)
                found[self.uri(path)] = [self.diagnostic(loose, is_error=False)]
        projects = [self.projects.project(it) for it in sorted(folders)]
        reports = {it: False for project in projects for it in project.warnings}
        reports |= {it: True for project in projects for it in project.errors}
        for report, is_error in reports.items():
            path = Path(report.path)
            # An editor shows nothing for a folder, so what is said of one goes to its open files.
            inside = [it for it in self.projects.unsaved if path in it.parents]
            for shown_in in inside or [path]:
                found[self.uri(shown_in)].append(self.diagnostic(report, is_error=is_error))
        for uri in sorted({*found, *self._published}):
            self.text_document_publish_diagnostics(
                lsp.PublishDiagnosticsParams(uri, found.get(uri, []))
            )
        self._published = {uri for uri, diagnostics in found.items() if diagnostics}
        self.projects.forget_all_but(folders)
        gc.collect()

    def uri(self, path: Path | str) -> str:
        return self._uris.get(Path(path)) or Path(path).as_uri()

    def positions(self, path: Path | str) -> Positions:
        text = self.projects.unsaved.get(Path(path))
        if text is None:
            with suppress(OSError):
                text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
        return Positions(text or "", self.workspace.position_codec.client_num_units)

    def locations(self, spans: Iterable[Span]) -> list[lsp.Location]:
        spans = list(spans)
        positions = {path: self.positions(path) for path in {it.path for it in spans}}
        return [
            lsp.Location(self.uri(path), _range(positions[path], start, end))
            for path, start, end in spans
        ]

    def diagnostic(self, report: Diagnostic, *, is_error: bool) -> lsp.Diagnostic:
        positions = self.positions(report.path)
        start = positions.line_start(max(report.line - 1, 0)) + max(report.column - 1, 0)
        length = max(1, min(report.length, len(report.source_line) - report.column + 1))
        severity = lsp.DiagnosticSeverity.Error if is_error else lsp.DiagnosticSeverity.Warning
        where = _range(positions, start, start + length)
        return lsp.Diagnostic(where, report.message, severity, source="backline")

    def project_of(self, uri: str, *, whole: bool = False) -> tuple[Project, File]:
        """A file that is part of no game has an empty one."""
        path = _path(uri)
        folder = folder_of(path)
        project = (
            self.projects.project(folder, None if whole else path)
            if folder
            else Project((), Names(), ())
        )
        text = as_read(self.projects.unsaved.get(path, ""))
        return project, project.file(path) or File(str(path), path.name, text)

    def cursor(
        self, uri: str, position: lsp.Position, *, whole: bool = False
    ) -> tuple[Project, File, int]:
        project, file = self.project_of(uri, whole=whole)
        return project, file, self.positions(file.path).offset(position.line, position.character)


def _path(uri: str) -> Path:
    return Path(to_fs_path(uri) or "/untitled").resolve()


def _range(positions: Positions, start: int, end: int) -> lsp.Range:
    return lsp.Range(*(lsp.Position(*positions.position(it)) for it in (start, end)))


server = Server()


def serve() -> None:
    # Collecting is a third of the time that a check takes, so it waits for a pause.
    gc.freeze()
    gc.set_threshold(2_000_000)
    server.start_io()


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def opened(params: lsp.DidOpenTextDocumentParams) -> None:
    server.changed(params.text_document.uri, params.text_document.text)


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def edited(params: lsp.DidChangeTextDocumentParams) -> None:
    for change in params.content_changes[-1:]:
        server.changed(params.text_document.uri, change.text)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: lsp.DidCloseTextDocumentParams) -> None:
    server.changed(params.text_document.uri, None)


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def saved(params: lsp.DidSaveTextDocumentParams) -> None:
    server.check_soon()


@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def changed_on_disk(params: lsp.DidChangeWatchedFilesParams) -> None:
    server.check_soon()


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION)
def code_actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    uri, lines = params.text_document.uri, range(params.range.start.line, params.range.end.line + 1)
    project, file = server.project_of(uri, whole=True)
    positions, actions = server.positions(file.path), []
    for error in project.errors:
        if error.path == file.path and error.line - 1 in lines and (fix := fix_for(error)):
            start, end, word = fix
            at = positions.line_start(error.line - 1)
            edit = lsp.TextEdit(_range(positions, at + start, at + end), word)
            action = lsp.CodeAction(
                f'Change "{error.source_line[start:end]}" to "{word}"',
                lsp.CodeActionKind.QuickFix,
                [server.diagnostic(error, is_error=True)],
                is_preferred=True,
                edit=lsp.WorkspaceEdit({uri: [edit]}),
            )
            actions.append(action)
    return actions


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions([".", "{"]))
def completions(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    path = _path(params.text_document.uri)
    offset = server.positions(path).offset(params.position.line, params.position.character)
    try:
        sources = server.projects.sources(folder) if (folder := folder_of(path)) else []
    except ContentError:
        return []
    return [
        lsp.CompletionItem(
            word, kind=_ITEM_KINDS[sort.lower()], detail=detail or None, sort_text=f"{rank:05}"
        )
        for rank, (word, sort, detail) in enumerate(complete(sources, str(path), offset))
    ]


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def hover(params: lsp.HoverParams) -> lsp.Hover | None:
    if not (found := descriptions.hover(*server.cursor(params.text_document.uri, params.position))):
        return None
    span, text = found
    # Plain, so that nothing on a stranger's card becomes a link or a picture.
    return lsp.Hover(
        lsp.MarkupContent(lsp.MarkupKind.PlainText, text), server.locations([span])[0].range
    )


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def definition(params: lsp.DefinitionParams) -> list[lsp.Location]:
    project, file, offset = server.cursor(params.text_document.uri, params.position)
    found = project.names.at(file, offset)
    written = project.names.written({found[1][0].symbol}) if found else {}
    return server.locations(span for span, declares in written.items() if declares)


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def references(params: lsp.ReferenceParams) -> list[lsp.Location]:
    project, file, offset = server.cursor(params.text_document.uri, params.position, whole=True)
    found = project.names.at(file, offset)
    written = project.names.written({it.symbol for it in found[1]}) if found else {}
    wants_all = params.context.include_declaration
    return server.locations(span for span, declares in written.items() if wants_all or not declares)


@server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(params: lsp.PrepareRenameParams) -> lsp.Range:
    cursor = server.cursor(params.text_document.uri, params.position, whole=True)
    try:
        span, _ = renaming.renamable(*cursor)
    except renaming.CannotRename as refusal:
        raise JsonRpcException(str(refusal), lsp.LSPErrorCodes.RequestFailed) from None
    return server.locations([span])[0].range


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
def rename(params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    cursor = server.cursor(params.text_document.uri, params.position, whole=True)
    name = params.new_name.strip()
    try:
        spans = renaming.rename(server.projects, *cursor, name)
    except renaming.CannotRename as refusal:
        raise JsonRpcException(str(refusal), lsp.LSPErrorCodes.RequestFailed) from None
    changes = defaultdict(list)
    for location in server.locations(spans):
        changes[location.uri].append(lsp.TextEdit(location.range, name))
    return lsp.WorkspaceEdit(dict(changes))


@server.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, lsp.SemanticTokensLegend(list(_SORTS), []))
def semantic_tokens(params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    project, file = server.project_of(params.text_document.uri)
    positions, data, last_line, last_column = server.positions(file.path), [], 0, 0
    for start, end, sort in highlighting.tokens(file, project.names):
        line, column = positions.position(start)
        step = column - last_column if line == last_line else column
        data += [line - last_line, step, positions.position(end)[1] - column, _SORTS.index(sort), 0]
        last_line, last_column = line, column
    return lsp.SemanticTokens(data)
