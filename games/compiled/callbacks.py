"""Calls from a kernel back into Python."""

import ctypes
import threading
import weakref
from collections.abc import Callable
from typing import Any

from llvmlite import ir

from games.compiled.kernels import helper, primitive
from games.compiled.objects import Compiled
from games.errors import SelfplayError

WAITING, DONE, FAILED = range(3)
_thread = threading.local()


class CallbackInterruptedError(Exception):
    """Ctrl-C came while a kernel had called Python. Kernels cannot raise KeyboardInterrupt."""


class CallbackError(SelfplayError):
    """A kernel can raise only with fixed arguments, so the message waits with the thread."""

    def __init__(self, *arguments: object) -> None:
        super().__init__(*(arguments or [_thread.message]))


class Callback(Compiled):
    address: int
    status: int

    def __init__(self, method: Callable[[], str | None]) -> None:
        """A method of the callback's owner. It does not raise, but returns an error's message."""
        self._method = weakref.WeakMethod(method)  # so that the owner's buffers are freed at once
        self._entry = ctypes.CFUNCTYPE(ctypes.c_int64)(self._run)
        self.address = ctypes.cast(self._entry, ctypes.c_void_p).value or 0

    def _run(self) -> int:
        try:
            _thread.message = self._method()()  # type: ignore[misc]
            self.status = FAILED if _thread.message else DONE
        except KeyboardInterrupt:
            pass
        return 0


def _call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = ir.FunctionType(ir.IntType(64), [])
    return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), [])


@primitive(_call)
def _call_at(address: int) -> int:
    """ctypes takes Python's lock on the way in."""
    return int(ctypes.CFUNCTYPE(ctypes.c_int64)(address)())


@helper
def succeeds(callback: Callback) -> bool:
    """Make the call."""
    callback.status = WAITING  # and so it stays if Ctrl-C cuts the call short at any point
    _call_at(callback.address)
    if callback.status == WAITING:
        raise CallbackInterruptedError
    return callback.status == DONE
