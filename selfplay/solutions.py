"""Solved games, kept on disk."""

import contextlib
import functools
import hashlib
import io
import zipfile

import numpy as np

from games.compiled.cache import kernel_folder
from games.game import Game
from learners import solver
from selfplay.files import write_atomically


@functools.cache
def solution_of(game: Game) -> solver.Solution:
    """Raises `InputError` for a game that is too large."""
    solver.check_solvable(game)
    # Beside the kernels, whose folder changes with the source, so that none is ever out of date.
    name = hashlib.sha256(f"{game.name} {game.version}".encode()).hexdigest()[:16]
    path = kernel_folder(solver.__name__) / f"solution-{name}.npz"
    absent_or_damaged = contextlib.suppress(
        OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile
    )
    with absent_or_damaged, path.open("rb") as file, np.load(file) as saved:
        return solver.Solution(saved["keys"], saved["values"], float(saved["start_value"]))
    solution, data = solver.solve(game), io.BytesIO()
    np.savez(data, **vars(solution))
    with contextlib.suppress(OSError):  # it is only a cache
        write_atomically(path, data.getvalue())
    return solution
