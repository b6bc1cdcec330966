"""All that touches `wasmtime`: turning text into machine code, and calling it within bounds."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any

import wasmtime

from backline_engine.wasm import abi
from backline_engine.wasm.errors import Trapped

DEADLINE = 30
"""Seconds for one call. Work is asked for in slices that take a small part of one."""
_STACK_BYTES = 400_000
"""Less than the smallest stack that any platform gives a thread."""


class _FreedQuietly:
    def __del__(self, is_ending: Callable[[], bool] = sys.is_finalizing) -> None:
        # As Python ends, wasmtime's own functions may be gone before the objects that need them.
        if not is_ending():
            self.close()  # type: ignore[attr-defined]


class Module(_FreedQuietly, wasmtime.Module):
    pass


class _Store(_FreedQuietly, wasmtime.Store):
    pass


def _new_engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.wasm_exceptions = config.epoch_interruption = True
    config.max_wasm_stack = _STACK_BYTES
    # Its threads would not outlive a fork, and games are compiled beside other work.
    config.parallel_compilation = False
    # Machine code is kept on disk by the digest of its module, where there is a folder to write to.
    with suppress(wasmtime.WasmtimeError):
        config.cache = True
    return wasmtime.Engine(config)


_ENGINE = _new_engine()
"""Made on import, so that two threads cannot each make one: modules work only with their own."""


def _tick() -> None:
    while True:
        time.sleep(1)
        _ENGINE.increment_epoch()


@cache
def _start_clock(process: int) -> None:
    """For each process, as a thread does not outlive a fork."""
    threading.Thread(target=_tick, name="sandbox clock", daemon=True).start()


@cache
def _kernel() -> Module:
    return Module(_ENGINE, (files("backline_engine.wasm") / "kernel.wasm").read_bytes())


def compiled(text: str) -> Module:
    try:
        return Module(_ENGINE, text)
    except wasmtime.WasmtimeError as error:
        raise Trapped(str(error)[:2000]) from None


class Instance:
    """The kernel and one game's rules, in a memory of their own. They can call nothing else."""

    def __init__(self, rules: Module) -> None:
        """Raises Trapped if the system refuses the memory."""
        store = self._store = _Store(_ENGINE)
        store.set_limits(memory_size=abi.MEMORY_BYTES)
        store.set_epoch_deadline(DEADLINE)
        _, wanted_table, *functions = rules.imports
        assert isinstance(wanted_table.type, wasmtime.TableType)
        try:
            table = wasmtime.Table(store, wanted_table.type, None)
            kernel = wasmtime.Instance(store, _kernel(), [table]).exports(store)
            self._exports: dict[Any, Any] = dict(kernel)
            memory = self._exports["memory"]
            imports = [memory, table, *(self._exports[it.name] for it in functions)]
            wasmtime.Instance(store, rules, imports)
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            raise Trapped(str(error)) from None
        self.words = memoryview(memory.get_buffer_ptr(store)).cast("B").cast("i")
        """The memory, which never grows or moves. It is good for as long as this object lives."""

    def call(self, name: str, *arguments: int) -> Any:
        _start_clock(os.getpid())
        self._store.set_epoch_deadline(DEADLINE)
        try:
            return self._exports[name](self._store, *arguments)
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            raise Trapped(str(error)) from None
