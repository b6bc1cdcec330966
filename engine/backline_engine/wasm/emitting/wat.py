"""Pieces of WebAssembly text. Every value is a 32-bit integer."""


def const(number: int) -> str:
    return f"(i32.const {int(number)})"


def is_fixed(code: str) -> bool:
    """Whether it is a constant or a local, and so costs nothing to repeat."""
    return code.startswith(("(i32.const ", "(local.get ")) and code.count("(") == 1


def op(name: str, *operands: str | int) -> str:
    return f"(i32.{name} {joined(*operands)})"


def joined(*operands: str | int) -> str:
    return " ".join(it if isinstance(it, str) else const(it) for it in operands)


def load(offset: int, address: str | int = 0) -> str:
    return op(f"load offset={offset}", address)


def store(offset: int, value: str | int, address: str | int = 0) -> str:
    return op(f"store offset={offset}", address, value)


def in_words(index: str) -> str:
    return op("shl", index, 2)


def length(values: str) -> str:
    return load(0, values)


def entry(values: str, index: str | int) -> str:
    """Counted from 0."""
    if isinstance(index, int):
        return load(4 + 4 * index, values)
    return load(4, op("add", values, in_words(index)))


def assign(local: str, value: str | int) -> str:
    """A local is named by the code that reads it."""
    return f"(local.set {local[11:-1]} {joined(value)})"


def tee(local: str, value: str | int) -> str:
    return f"(local.tee {local[11:-1]} {joined(value)})"


def add_to(local: str, amount: str | int) -> str:
    return assign(local, op("add", local, amount))


def when(condition: str, then: str, otherwise: str = "") -> str:
    return f"(if {condition} (then {then})" + (f" (else {otherwise}))" if otherwise else ")")


def either(condition: str, then: str | int, otherwise: str | int) -> str:
    return f"(if (result i32) {condition} (then {joined(then)}) (else {joined(otherwise)}))"


def select(condition: str, then: str | int, otherwise: str | int) -> str:
    """Works out both, and the condition last."""
    return f"(select {joined(then, otherwise)} {condition})"


def after(statements: str, value: str | int) -> str:
    return f"(block (result i32) {statements} {joined(value)})" if statements else joined(value)


def leave(value: str | int) -> str:
    return f"(return {joined(value)})"
