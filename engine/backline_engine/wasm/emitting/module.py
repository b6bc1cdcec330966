"""A module as it is being written, and one function of it."""

from collections.abc import Iterator
from contextlib import contextmanager

from backline_engine.wasm import abi
from backline_engine.wasm.data import Data
from backline_engine.wasm.emitting.wat import (
    add_to,
    after,
    assign,
    const,
    is_fixed,
    joined,
    load,
    op,
    store,
    tee,
    when,
)
from backline_engine.wasm.errors import TooLarge

_MOST_CHARACTERS = 6_000_000
"""Of text. Garage Rock takes about a sixth of this."""
_LONGEST_FUNCTION = 400_000
"""The memory that it takes to compile one grows with the square of its length."""

FUEL, TOP = abi.in_run("fuel"), abi.in_run("top")

_PRELUDE = f"""
(type $function (func (param i32) (result i32)))
(tag $fault)
(func $raise (param i32) (result i32) {store(abi.in_run("fault"), "(local.get 0)")} (throw $fault))
(func $catch (param i32 i32) (result i32)
  (block $caught (try_table (catch_all $caught)
    (return (call_indirect (type $function) (local.get 1) (local.get 0)))))
  (i32.const 0))
(func $plain (param i32) (result i32)
  (if (i32.lt_s (local.get 0) {const(abi.HIDDEN)}) (then (return (local.get 0))))
  (if (i32.eq (local.get 0) {const(abi.VEIL)})
    (then (drop (call $raise {const(abi.UNFORESEEABLE)}))))
  (i32.load offset=4 (i32.add {load(abi.in_state("cards"))}
    (i32.mul (i32.sub (local.get 0) {const(abi.HIDDEN)}) {const(abi.size(abi.Card))}))))
"""


class Module:
    def __init__(self, data: Data) -> None:
        self.data = data
        self._functions: list[str] = []
        self._imports: dict[str, str] = {}
        self._table: dict[str, int] = {}
        self._characters = self._names = 0

    def new_name(self, kind: str) -> str:
        self._names += 1
        return f"${kind}{self._names}"

    def check_room(self, characters: int) -> None:
        """For a function of that length."""
        if characters > min(_LONGEST_FUNCTION, _MOST_CHARACTERS - self._characters):
            raise TooLarge

    def define(self, name: str, parameters: int, locals_: int, body: str) -> str:
        """`body` must leave by `return`."""
        self.check_room(len(body))
        self._characters += len(body)
        self._functions.append(
            f"(func {name} (param{' i32' * parameters}) (result i32)"
            f" (local $long i64) (local{' i32' * locals_})\n"
            f"(block $beyond (block $broken {body} (unreachable))"
            f" (drop (call $raise {const(abi.BROKEN)})) (unreachable))"
            f" (drop (call $raise {const(abi.BEYOND)})) (unreachable))"
        )
        return name

    def in_table(self, name: str) -> int:
        return self._table.setdefault(name, abi.FIRST_FUNCTION + len(self._table))

    def imported(self, name: str, parameters: int, *, has_result: bool) -> str:
        self._imports[name] = (
            f'(import "kernel" "{name}" (func ${name}_ (param{" i32" * parameters})'
            f"{' (result i32)' * has_result}))"
        )
        return f"${name}_"

    def text(self) -> str:
        size = abi.FIRST_FUNCTION + len(self._table)
        return "\n".join(
            [
                '(module (import "kernel" "memory" (memory 1))',
                f'(import "kernel" "table" (table {size} funcref))',
                *self._imports.values(),
                _PRELUDE,
                *self._functions,
                f"(elem {const(abi.FIRST_FUNCTION)} {' '.join(self._table)}))",
            ]
        )


class Body:
    """Code that shares locals: a function, or one instruction of a routine."""

    def __init__(self, module: Module, parameters: int = 1) -> None:
        self.module, self._parameters = module, parameters
        self.locals = 0
        self.effects = 0
        """Goes up with all that can fail or costs steps. Code without any can be left out."""
        self.unpaid = 0
        """Steps that the nearest loop, or else the whole, must pay for."""
        self.sure: frozenset[str] = frozenset()
        """Code that has been found, on every way here, not to give `nothing`."""

    def local(self) -> str:
        self.locals += 1
        return f"(local.get {self._parameters + self.locals})"

    def held(self, code: str) -> tuple[str, str]:
        """A statement that works `code` out once, and code that then reads it."""
        if is_fixed(code):
            return "", code
        return assign(local := self.local(), code), local

    @contextmanager
    def maybe(self) -> Iterator[None]:
        """For code that may not be run."""
        sure = self.sure
        yield
        self.sure = sure

    def fail_if(self, condition: str, how: str = "broken") -> str:
        self.effects += 1
        return f"(br_if ${how} {condition})"

    def call(self, name: str, *arguments: str | int) -> str:
        """Of the kernel."""
        self.effects += 1
        function = self.module.imported(name, len(arguments), has_result=True)
        return f"(call {function} {joined(*arguments)})"

    def do(self, name: str, *arguments: str | int) -> str:
        self.effects += 1
        function = self.module.imported(name, len(arguments), has_result=False)
        return f"(call {function} {joined(*arguments)})"

    def spend(self, steps: str | int) -> str:
        left = self.local()
        paid = store(FUEL, tee(left, op("sub", load(FUEL), steps)))
        return paid + self.fail_if(op("lt_s", left, 0), "beyond")

    def pay_unpaid(self) -> str:
        """Only loops and calls need to look at what is left."""
        steps, self.unpaid = self.unpaid, 0
        return store(FUEL, op("sub", load(FUEL), steps)) if steps else ""

    def pay_to_scan(self, count: str) -> str:
        return when(op("gt_u", count, 16), self.spend(op("shr_u", count, 4)))

    def allocate(self, into: str, entries: str | int) -> str:
        """Makes room for a list, whose length is yet to be set."""
        end = self.local()
        size = 4 + 4 * entries if isinstance(entries, int) else op("shl", op("add", entries, 1), 2)
        is_full = op("gt_u", end, load(abi.in_run("limit")))
        return (
            assign(end, tee(into, load(TOP)))
            + add_to(end, size)
            + f"(br_if $beyond {is_full})"
            + store(TOP, end)
        )

    def new_list(self, *entries: str | int) -> str:
        """An entry may itself make lists, as the room is taken first."""
        made = self.local()
        words = (store(4 * at, it, made) for at, it in enumerate((len(entries), *entries)))
        return after(self.allocate(made, len(entries)) + "".join(words), made)

    def finish(self, kind: str, value: str, cost: int = 0) -> str:
        """Defines the function that gives `value`, and names it."""
        paid = self.spend(cost + self.unpaid) if cost else self.pay_unpaid()
        name = self.module.new_name(kind)
        return self.module.define(name, self._parameters, self.locals, f"{paid}(return {value})")
