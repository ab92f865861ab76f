"""What outside engines have in common: a child process that may crash, hang or cheat."""

import contextlib
import queue
import subprocess
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from games.core.game import Dice
from games.core.position import Move, Position
from games.errors import InputError
from learners.workers import current_stop_flag
from selfplay.agents.python_players import EngineFault

T = TypeVar("T")
POLL_SECONDS = 0.1
START_SECONDS = 30
TIMEOUT = 30  # by default, the seconds to wait for a move before calling it a hang
# Ends the engine if this process is killed, which it notices as the end of its input.
WATCHDOG = "import os, sys; sys.stdin.read(); os.kill(int(sys.argv[1]), 9)"


class Replies:
    """The lines of a stream, read by a thread so that waiting for one can be given up."""

    def __init__(self, stream: Iterable[bytes]) -> None:
        self._lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, args=[stream], daemon=True)
        self._reader.start()

    def _read(self, stream: Iterable[bytes]) -> None:
        with contextlib.suppress(OSError, ValueError):
            for line in stream:
                self._lines.put(line)
        self._lines.put(None)

    def next(self, timeout: float) -> str:
        deadline, stop_flag = time.monotonic() + timeout, current_stop_flag()
        while time.monotonic() < deadline and not stop_flag.is_set:
            with contextlib.suppress(queue.Empty):
                if (line := self._lines.get(timeout=POLL_SECONDS)) is None:
                    raise EngineFault("crashed")
                return line.decode(errors="replace").strip("\0 \r\n")
        raise EngineFault(f"did not answer within {timeout:g} s")


class Engine(ABC):
    """A player in another process. That is started when needed, and again after a fault."""

    def __init__(self) -> None:
        self._cleanup = contextlib.ExitStack()
        self._running = False

    @abstractmethod
    def start(self) -> None:
        """Call `spawn`, and wait until the engine is ready."""

    @abstractmethod
    def ask(self, position: Position, dice: Dice, past: Sequence[Move]) -> Position:
        """The position after the engine's move."""

    def spawn(
        self, command: Sequence[str], output: int = subprocess.PIPE
    ) -> subprocess.Popen[bytes]:
        process = self._start_process(command, output)
        self._start_process([sys.executable, "-I", "-S", "-c", WATCHDOG, str(process.pid)])
        return process

    def _start_process(
        self, command: Sequence[str], output: int = subprocess.DEVNULL
    ) -> subprocess.Popen[bytes]:
        # In a session of its own it misses the terminal's Ctrl-C, which would look like a crash.
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        return process

    def ready(self) -> None:
        """Start the process if it is not running. A match calls this before its clock starts."""
        self._keep_running()

    def _keep_running(self) -> None:
        if not self._running:
            self._running = True
            self._guarded(self.start)

    def choose(self, position: Position, dice: Dice, past: Sequence[Move]) -> Move:
        moves = position.moves(dice)
        if len(moves) == 1:
            return moves[0]
        self._keep_running()

        def legal_move() -> Move:
            move = position.move_to(bytes(self.ask(position, dice, past)), dice)
            if move is None:
                raise EngineFault(f"made an illegal move at {position}")
            return move

        return self._guarded(legal_move)

    def _guarded(self, action: Callable[[], T]) -> T:
        try:
            return action()
        except (EngineFault, OSError, InputError) as error:
            self.close()
            reasons: dict[type, str] = {
                EngineFault: str(error),
                InputError: "gave an answer that is not a move",
            }
            raise EngineFault(reasons.get(type(error), "crashed")) from None

    def close(self) -> None:
        self._running = False
        with contextlib.suppress(OSError):  # closing the pipe to a dead process
            self._cleanup.close()
