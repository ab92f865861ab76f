"""Run jobs side by side. Kernels release Python's lock, so threads use every core."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from games.compiled import Compiled
from games.errors import InputError

T = TypeVar("T")
MAX_WORKERS = 1024


class Halt(Compiled):
    """Compiled code never sees Ctrl-C, so long loops look at this flag instead."""

    raised: bool


_thread = threading.local()


def current_halt() -> Halt:
    """The flag of the workers that run the present job."""
    return getattr(_thread, "halt", None) or Halt()


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers:
    """A pool of threads. The calling thread only waits, so it is always free to hear Ctrl-C."""

    def __init__(self, count: int | None = None) -> None:
        self.count = usable_cores() if count is None else count
        if not 1 <= self.count <= MAX_WORKERS:
            raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {count}")
        self.halt = Halt()
        self._pool = ThreadPoolExecutor(
            self.count, initializer=setattr, initargs=(_thread, "halt", self.halt)
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.halt.raised = True
        self._pool.shutdown(cancel_futures=True)

    def run(self, jobs: Sequence[Callable[[], T]]) -> list[T]:
        """The jobs' results, in order.

        If `halt` is raised meanwhile, some may be incomplete. Then this waits for every job to
        return, and raises KeyboardInterrupt.
        """
        results = [future.result() for future in [self._pool.submit(job) for job in jobs]]
        if self.halt.raised:
            raise KeyboardInterrupt
        return results

    def share_out(self, numbers: range, smallest: int = 1) -> list[range]:
        """Cut numbered work into pieces that shrink, so that all workers finish together."""
        pieces = []
        while numbers:
            size = (
                len(numbers) if self.count == 1 else max(len(numbers) // (self.count + 1), smallest)
            )
            pieces.append(numbers[:size])
            numbers = numbers[size:]
        return pieces
