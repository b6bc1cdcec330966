"""All that touches `wasmtime`: turning text into machine code, and calling it within bounds."""

import threading
import time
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

Module = wasmtime.Module


@cache
def _engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.wasm_exceptions = config.epoch_interruption = True
    config.max_wasm_stack = _STACK_BYTES
    # Its threads would not outlive a fork, and games are compiled beside other work.
    config.parallel_compilation = False
    # Machine code is kept on disk by the digest of its module, where there is a folder to write to.
    with suppress(wasmtime.WasmtimeError):
        config.cache = True
    engine = wasmtime.Engine(config)
    threading.Thread(target=_tick, args=(engine,), name="sandbox clock", daemon=True).start()
    return engine


def _tick(engine: wasmtime.Engine) -> None:
    while True:
        time.sleep(1)
        engine.increment_epoch()


@cache
def _kernel() -> Module:
    return Module(_engine(), (files("backline_engine.wasm") / "kernel.wasm").read_bytes())


def compiled(text: str) -> Module:
    try:
        return Module(_engine(), text)
    except wasmtime.WasmtimeError as error:
        raise Trapped(str(error)[:2000]) from None


class Instance:
    """The kernel and one game's rules, in a memory of their own. They can call nothing else."""

    def __init__(self, rules: Module) -> None:
        store = self._store = wasmtime.Store(_engine())
        store.set_limits(memory_size=abi.MEMORY_BYTES)
        store.set_epoch_deadline(DEADLINE)
        _, wanted_table, *functions = rules.imports
        assert isinstance(wanted_table.type, wasmtime.TableType)
        table = wasmtime.Table(store, wanted_table.type, None)
        kernel = wasmtime.Instance(store, _kernel(), [table]).exports(store)
        self._exports: dict[Any, Any] = dict(kernel)
        memory = self._exports["memory"]
        wasmtime.Instance(
            store, rules, [memory, table, *(self._exports[it.name] for it in functions)]
        )
        self.words = memoryview(memory.get_buffer_ptr(store)).cast("B").cast("i")
        """The memory, which never grows or moves. It is good for as long as this object lives."""

    def call(self, name: str, *arguments: int) -> Any:
        self._store.set_epoch_deadline(DEADLINE)
        try:
            return self._exports[name](self._store, *arguments)
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            raise Trapped(str(error)) from None
