#!/usr/bin/env python3
"""Builds a vector kernel through dagsmith's C interface, and calls it: how many steps of 3n+1 lead each number to 1?

Usage: collatz.py LIBRARY NUMBER...
"""

import ctypes
import sys
from ctypes import c_char_p, c_int32, c_int64, c_size_t, c_uint32, c_void_p
from typing import Any

LANES = 8
# From dagsmith.h.
ADD, MULTIPLY, AND, SHIFT_RIGHT = 0, 2, 7, 11
EQUAL, LESS, GREATER = 0, 2, 4

library = ctypes.CDLL(sys.argv[1])
library.dagsmith_error.restype = c_char_p


def call(name: str, *arguments: Any) -> c_void_p:
    """Calls a function that gives a pointer, which is null if it fails."""
    function = getattr(library, f"dagsmith_{name}")
    function.restype = c_void_p
    return c_void_p(function(*arguments) or sys.exit(library.dagsmith_error().decode()))


class Builder:
    """Each method is the function of that name in C. Handles are integers."""

    def __init__(self, target: c_void_p) -> None:
        self.pointer = call("builder_new", target)

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments: getattr(library, f"dagsmith_{name}")(self.pointer, *arguments)


def build(b: Builder) -> None:
    """void steps(int32_t *numbers, int32_t count), for at most LANES numbers."""
    word = b.type_int(32)
    ints = b.type_vector(word, LANES)

    def number(value: int) -> Any:
        return b.int(ints, c_int64(value))

    b.begin(b.declare(b"steps", b.type_void(), (c_uint32 * 2)(b.type_pointer(), word), c_size_t(2)))
    numbers, count = b.parameter(c_size_t(0)), b.parameter(c_size_t(1))
    b.begin_if(b.compare(LESS, b.lane_numbers(ints), b.splat(count, LANES)))
    n, steps = b.variable(b.load(ints, numbers)), b.variable(number(0))
    b.begin_loop(LANES)
    b.continue_if(b.compare(GREATER, b.get(n), number(1)))
    b.begin_if(b.compare(EQUAL, b.binary(AND, b.get(n), number(1)), number(0)))
    b.set(n, b.binary(SHIFT_RIGHT, b.get(n), number(1)))
    b.begin_else()
    b.set(n, b.binary(ADD, b.binary(MULTIPLY, b.get(n), number(3)), number(1)))
    b.end_if()
    b.set(steps, b.binary(ADD, b.get(steps), number(1)))
    b.end_loop()
    b.store(b.get(steps), numbers)
    b.end_if()
    b.end()


def main() -> None:
    target = call("target_host")
    builder, jit = Builder(target), call("jit_new", target, None)
    build(builder)
    module = call("builder_finish", builder.pointer)
    library.dagsmith_jit_add.restype = ctypes.c_bool
    if not library.dagsmith_jit_add(jit, ctypes.byref(module), c_size_t(1), None):
        sys.exit(library.dagsmith_error().decode())
    steps = ctypes.CFUNCTYPE(None, c_void_p, c_int32)(call("jit_address", jit, b"steps").value or 0)

    given = [int(word) for word in sys.argv[2:]]
    for start in range(0, len(given), LANES):
        some = given[start : start + LANES]
        array = (c_int32 * len(some))(*some)
        steps(array, len(some))
        for number, count in zip(some, array):
            print(f"{number}: {count}")
    library.dagsmith_module_free(module)
    library.dagsmith_jit_free(jit)
    library.dagsmith_target_free(target)


main()
