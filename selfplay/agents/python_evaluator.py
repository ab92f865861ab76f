"""An evaluation function in plain Python, which the compiled searches call back."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from games.compiled import kernel
from games.compiled.arrays import Board, Vector
from games.compiled.bits import copy_board
from games.compiled.callbacks import Callback, CallbackError, succeeds
from games.core.game import Game
from games.core.position import Position
from games.errors import quote
from games.loading.user_code import explain, where_defined
from learners.evaluator import Evaluator
from learners.network.outcomes import Outcomes, expected_points, put_in_order
from selfplay.agents.python_players import AgentError, lock_for


class EvaluatorError(CallbackError, AgentError):
    pass


class PythonEvaluator(Evaluator):
    callback: Callback
    board: Board
    answer: float
    chances: Vector  # if the function gives those
    has_chances: bool
    outcomes: Outcomes

    def __init__(self, name: str, game: Game, value: Callable[[Position], float]) -> None:
        self._made_from, self.board = (name, game, value), game.start.board
        self.outcomes = Outcomes(game.results)
        self.chances = np.zeros(len(game.results) - 1, np.float32)
        self._lock = lock_for(getattr(value, "func", value))
        self.callback = Callback(self._evaluate)

    def __reduce__(self) -> tuple[Any, ...]:
        return PythonEvaluator, self._made_from

    def _evaluate(self) -> str | None:
        name, game, value = self._made_from
        position = Position(game, self.board, self.seat)
        try:
            with self._lock:
                answer = value(position)
            answer = answer.tolist() if hasattr(answer, "tolist") else answer  # of numpy or torch
            if self._accept(answer):
                return None
            wanted = f"a finite number, or {len(self.chances)} chances"
            cause = f"it returned {quote(answer)}, not {wanted} ({where_defined(value)})"
        except (Exception, SystemExit) as error:
            cause = explain(error, where_defined(value))
        return f"{name} failed at {position}: {cause}"

    def _accept(self, answer: Any) -> bool:
        if isinstance(answer, float):
            self.answer, self.has_chances = answer, False
            return math.isfinite(answer)
        numbers = np.ravel(np.array(answer, float))
        if len(numbers) == 1:
            return self._accept(numbers.item())
        if len(numbers) != len(self.chances) or not ((numbers >= 0) & (numbers <= 1)).all():
            return False
        self.chances[:], self.has_chances = numbers, True
        return True

    @kernel
    def write_chances(self, board: Board, chances: Vector) -> bool:
        self.value(board)
        for gap in range(len(chances)):
            chances[gap] = self.chances[gap]
        return self.has_chances

    @kernel
    def value(self, board: Board) -> float:
        copy_board(board, self.board)
        if not succeeds(self.callback):
            raise EvaluatorError
        if not self.has_chances:
            return self.answer
        put_in_order(self.outcomes, self.chances)
        return expected_points(self.outcomes, self.chances)
