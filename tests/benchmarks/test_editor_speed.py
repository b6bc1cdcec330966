"""How long `backline lsp` takes to answer in Garage Rock, in the server's CPU time."""

import shutil
from statistics import median

import psutil

from backline import library
from tests.benchmarks.baselines import hold, sized
from tests.support.editor import Editor

ADDED = "\nto try_out:\n    gain 1 mon‸ey\n"
REQUESTS = {
    "completion": {},
    "hover": {},
    "definition": {},
    "references": {"context": {"includeDeclaration": True}},
    "semanticTokens/full": {},
    "rename": {"newName": "cash"},
}


def test_each_request_is_answered_in_time(tmp_path):
    """Each comes straight after a key, so its time holds a whole check of the game.

    A rename does not, as the editor has asked for its new name meanwhile.
    """
    game = shutil.copytree(library.game_folder("garage-rock"), tmp_path.resolve() / "garage-rock")
    file = max(game.glob("rules/*.rules"), key=lambda it: it.stat().st_size)
    editor, saved = Editor(), file.read_text("utf-8")
    server, times = psutil.Process(editor.process.pid), {}
    for request, extra in REQUESTS.items():
        taken = []
        for attempt in range(sized(5, quick=3)):
            editor.write(file, f"{saved}\n# {request} {attempt}\n‹here›")
            at = editor.point(file, "‹here›", ADDED)
            if request == "rename":
                editor.diagnostics(file)
                editor.ask("textDocument/prepareRename", **at)
            before = sum(server.cpu_times()[:2])
            assert editor.ask(f"textDocument/{request}", **at, **extra)
            taken.append(sum(server.cpu_times()[:2]) - before)
            if request != "rename":
                assert editor.diagnostics(file) == []
                editor.ask("textDocument/prepareRename", **at)
        times[request] = median(taken)
    editor.quit()
    print("\n" + ", ".join(f"{name} {seconds * 1000:.0f} ms" for name, seconds in times.items()))
    hold("lsp: seconds for a request", max(times.values()))
