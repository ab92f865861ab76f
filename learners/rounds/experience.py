"""What actors bring back, and a replay memory that mixes it with what came before."""

from dataclasses import dataclass

import numpy as np

from games.compiled.arrays import Boards, IntTable, Matrix
from games.errors import InputError
from learners.state import Arrays

MAX_REPLAY, MAX_REPLAY_BYTES = 10_000_000, 800_000_000
REPLAY, REPLAY_BYTES = 100_000, 10_000_000  # by default
TARGET_BYTES = 4


@dataclass(frozen=True)
class Experience:
    """Rows of one or more boards, and for each row what the loss compares the outputs with."""

    boards: Boards
    targets: Matrix

    @classmethod
    def join(cls, parts: list["Experience"]) -> "Experience":
        boards, targets = zip(*((part.boards, part.targets) for part in parts), strict=True)
        return cls(np.concatenate(boards), np.concatenate(targets))

    def __getitem__(self, rows: np.ndarray | slice) -> "Experience":
        return Experience(self.boards[rows], self.targets[rows])

    def __len__(self) -> int:
        return len(self.boards)

    def turned(self, symmetries: IntTable, generator: np.random.Generator) -> "Experience":
        """With each board replaced by one of its images, at random."""
        boards, drawn = self.boards.copy(), generator.integers(len(symmetries), size=len(self))
        for number, symmetry in enumerate(symmetries[1:], 1):
            boards[drawn == number] = self.boards[drawn == number].take(symmetry, axis=-1)
        return Experience(boards, self.targets)


def usual_replay(cells: int, targets: int) -> int:
    return min(REPLAY, REPLAY_BYTES // (cells + TARGET_BYTES * targets))


class ReplayMemory:
    """The latest positions, in a ring. Those of one tree are too alike to learn from together."""

    def __init__(self, size: int, cells: int, targets: int) -> None:
        if size * (cells + TARGET_BYTES * targets) > MAX_REPLAY_BYTES:
            limit = f"{MAX_REPLAY_BYTES // 10**6} MB"
            raise InputError(f"the replay would hold over {limit}: lower replay")
        self.held = Experience(
            np.zeros((size, cells), np.int8), np.zeros((size, targets), np.float32)
        )
        self.added = np.zeros(1, np.int64)

    def exchange(self, new: Experience, count: int, generator: np.random.Generator) -> Experience:
        """Add the new positions, and draw `count` from all that are held."""
        new = new[-len(self.held) :]
        places = (self.added[0] + np.arange(len(new))) % len(self.held)
        self.held.boards[places], self.held.targets[places] = new.boards, new.targets
        self.added += len(new)
        return self.held[generator.integers(min(self.added[0], len(self.held)), size=count)]

    def state(self) -> Arrays:
        arrays: Arrays = {
            "boards": self.held.boards,
            "targets": self.held.targets,
            "added": self.added,
        }
        return {f"replay.{name}": array for name, array in arrays.items()}
