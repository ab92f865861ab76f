"""Saying why a first run is slow to start."""

import contextlib
import functools
from collections.abc import Callable, Iterator

from numba.core import event

from selfplay.cli.output import say

_tell = functools.partial(say, err=True)


@contextlib.contextmanager
def noticing_compilation(tell: Callable[[str], None] = _tell) -> Iterator[None]:
    class Notice(event.Listener):  # type: ignore[misc]
        given = False

        def on_start(self, happening: object) -> None:
            if not self.given:
                self.given = True
                tell("Compiling for this machine. This takes some seconds, and is done once.")

        def on_end(self, happening: object) -> None:
            pass

    # numba announces this only when it finds nothing on disk.
    with event.install_listener("numba:compile", Notice()):
        yield
