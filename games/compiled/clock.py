"""`time.perf_counter` for kernels, read without taking Python's lock."""

import ctypes
import sys
import time
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils

from games.compiled.kernels import primitive

NANOSECONDS = ir.IntType(64)
SYMBOL = "selfplay_clock"
# Python 3.13 gave the C function behind perf_counter a new name, and a pointer for its result.
WRITES_TO_POINTER = sys.version_info >= (3, 13)

_function = ctypes.pythonapi[
    "PyTime_PerfCounterRaw" if WRITES_TO_POINTER else "_PyTime_GetPerfCounter"
]
binding.add_symbol(SYMBOL, ctypes.cast(_function, ctypes.c_void_p).value)


def _read_clock(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    def call(result: Any, *passed: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in passed])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, SYMBOL), passed)

    if not WRITES_TO_POINTER:
        return call(NANOSECONDS)
    reading = cgutils.alloca_once(builder, NANOSECONDS)
    call(ir.IntType(32), reading)
    return builder.load(reading)


@primitive(_read_clock)
def nanoseconds() -> int:
    return time.perf_counter_ns()
