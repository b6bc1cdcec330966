"""Builds the kernel of the compiled engine: `make kernel`. The same sources give the same bytes."""

import subprocess
import sys
import tempfile
from pathlib import Path

from backline_engine.analysis import risk
from backline_engine.runtime import layout
from backline_engine.wasm import abi, estimate_abi, tracing
from backline_rules import limits

FOLDER = Path(abi.__file__).parent / "kernel"
BUILT = FOLDER.parent / "kernel.wasm"
WARNINGS = ["-std=c11", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Werror"]
# Words of the memory are read as several types.
SEMANTICS = ["-fno-strict-aliasing"]
WITH_RECORDS = [
    abi,
    estimate_abi,
    tracing,
]
_STATUSES = ("WAITING", "OVER", "HALTED", "GATHERING", "REFUSED", "REVEALED", "SURPRISED")


def header():
    numbers = {name: getattr(layout, name) for name in _STATUSES}
    for prefix, module in (("", abi), ("", estimate_abi), ("", risk), ("LIMIT_", limits)):
        found = vars(module).items()
        numbers |= {prefix + k: it for k, it in found if k[0].isupper() and type(it) is int}
    lines = [f"#define {name} ((i32)({value}))" for name, value in numbers.items()]
    for name, record in (it for module in WITH_RECORDS for it in vars(module).items()):
        if fields := getattr(record, "_fields", None):
            lines.append(f"typedef struct {{ i32 {', '.join(fields)}; }} {name};")
    return "\n".join(lines) + "\n"


def write_whole(folder):
    """Writes abi.h, and whole.c: the kernel as one file, so that all of it can be inlined."""
    Path(folder, "abi.h").write_text(header())
    includes = (f'#include "{it.name}"\n' for it in sorted(FOLDER.glob("*.c")))
    Path(folder, "whole.c").write_text("".join(includes))


def build(output, flags=("-O2", "-s")):
    with tempfile.TemporaryDirectory() as folder:
        write_whole(folder)
        subprocess.run(
            [
                *(sys.executable, "-m", "ziglang", "cc", "--target=wasm32-freestanding"),
                *("-mcpu=mvp+bulk_memory+sign_ext+nontrapping_fptoint", "-nostdlib"),
                *("-fvisibility=hidden", "-fno-builtin", *WARNINGS, *SEMANTICS, *flags),
                *("-Wl,--no-entry", "-Wl,--export-dynamic", "-Wl,--import-table"),
                *("-Wl,-z,stack-size=1048576", f"-Wl,--initial-memory={abi.MEMORY_BYTES}"),
                f"-Wl,--max-memory={abi.MEMORY_BYTES}",
                *(f"-I{folder}", "-I.", "-o", str(output), str(Path(folder, "whole.c"))),
            ],
            cwd=FOLDER,
            check=True,
        )
    output.chmod(0o644)


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve() if sys.argv[1:] else BUILT)
