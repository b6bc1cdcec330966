"""Compiles a game when it is first needed, and says so where the closures must do instead."""

from __future__ import annotations

import multiprocessing
import threading
import warnings
from functools import cache
from typing import TYPE_CHECKING

from backline_engine.closures.machine import Machine
from backline_engine.estimates.features import Features
from backline_engine.estimates.trained import Estimate
from backline_engine.wasm.errors import SlowEngineWarning, TooLarge, Trapped

if TYPE_CHECKING:
    from backline_engine.wasm.sandbox import CompiledRules, Sandbox

_SANDBOXES_KEPT = 2
"""By each thread. A sandbox holds on to all the memory that its largest search touched."""

_threads = threading.local()


class Backend:
    def __init__(
        self, machine: Machine, name: str, trained: Estimate | Features | None = None
    ) -> None:
        self._machine, self._name, self._trained = machine, name, trained
        self._rules: CompiledRules | None = None
        self._has_failed = False
        self._compiling = threading.Lock()

    def sandbox(self) -> Sandbox | None:
        """This thread's, or None if the game cannot be compiled here. The first call takes long."""
        kept: dict[Backend, Sandbox] = vars(_threads).setdefault("sandboxes", {})
        if not (sandbox := kept.pop(self, None) or self._new_sandbox()):
            return None
        kept[self] = sandbox
        if len(kept) > _SANDBOXES_KEPT:
            del kept[next(iter(kept))]
        return sandbox

    def discard(self, why: Trapped) -> None:
        """This thread's sandbox, whose memory can no longer be trusted."""
        vars(_threads).get("sandboxes", {}).pop(self, None)
        self.report(f"its compiled rules were stopped ({_gist(why)})")

    def report(self, trouble: str) -> None:
        message = f"{self._name}: {trouble}, so the slower engine took over"
        warnings.warn(message, SlowEngineWarning, stacklevel=2)

    def _new_sandbox(self) -> Sandbox | None:
        if self._has_failed or not has_wasmtime():
            return None
        from backline_engine.wasm.sandbox import CompiledRules, Sandbox

        try:
            with self._compiling:
                self._rules = self._rules or CompiledRules(self._machine, self._trained)
            return Sandbox(self._rules)
        except (TooLarge, RecursionError):
            self.report("its rules are too large to compile")
        except Trapped as error:
            self.report(f"its compiled rules could not be started ({_gist(error)})")
        self._has_failed = True
        return None


@cache
def has_wasmtime() -> bool:
    """The first call warns if it has not."""
    try:
        import wasmtime  # noqa: F401
    # On a system that it was not built for, it fails to load its library.
    except (ImportError, OSError, RuntimeError):
        # Whoever starts worker processes says it for them all.
        if not multiprocessing.parent_process():
            message = "wasmtime is not available here, so bots and the lab use the slower engine"
            warnings.warn(message, SlowEngineWarning, stacklevel=2)
        return False
    return True


def _gist(error: Trapped) -> str:
    return str(error).strip().splitlines()[-1].strip()
