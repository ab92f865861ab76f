"""The `imitation` learner: the same network, taught by a teacher's choices, as Neurogammon was.

The teacher plays itself. For each choice that it makes, the network learns to rate the chosen move
above another that it could have made. It never learns who won.
"""

import functools
import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from games.compiled import kernel
from games.compiled.arrays import Boards, Matrix
from games.compiled.bits import copy_board
from games.core.game import Game
from games.core.referee import Referee
from games.core.rules import sign_for_mover
from games.randomness import derive_seed
from learners.learner import TrainingSlice
from learners.network.fitted import FittedNetwork
from learners.network.settings import DenseSettings
from learners.rounds.experience import Experience
from learners.settings import setting
from learners.workers import current_stop_flag

if TYPE_CHECKING:
    from learners.network.fitting.trainer import Loss

SHARPNESS = 10  # a lead of a tenth of a point means that the teacher chooses it 73 times in 100


class Chooser(Protocol):
    def choose(self, referee: Referee) -> int: ...


class Teacher(Protocol):
    def playing(self) -> AbstractContextManager[Chooser]: ...


@dataclass(frozen=True)
class ImitationSettings(DenseSettings):
    teacher: str = setting("mcts@simulations=200", "the agent to imitate")
    epsilon: float = setting(0.05, "the chance that a random move is played instead", 0, 1)


@kernel
def compare_and_play(
    referee: Referee, choice: int, epsilon: float, pair: Boards, known: Matrix
) -> bool:
    """Note the chosen board and another, with their results if the game ends there, and move on."""
    had_a_choice = referee.count > 1
    if had_a_choice:
        other = (choice + 1 + referee.policy_rng.below(referee.count - 1)) % referee.count
        for row, move in enumerate((choice, other)):
            copy_board(referee.moves[move], pair[row])
            points = referee.rules.result(referee.moves[move])
            known[0, row] = math.nan if points is None else points
            known[0, 2 + row] = sign_for_mover(referee.rules, referee.moves[move])
    explores = referee.policy_rng.uniform() < epsilon
    referee.play(referee.policy_rng.below(referee.count) if explores else choice)
    return had_a_choice


def watch(game: Game, teacher: Teacher, epsilon: float, seed: int, games: range) -> Experience:
    rules, stop_flag, parts = game.rules, current_stop_flag(), []
    referee = Referee(rules, derive_seed(seed, "training"))
    pairs = np.empty((rules.max_plies, 2, len(rules.start)), np.int8)
    known = np.empty((rules.max_plies, 4), np.float32)
    with teacher.playing() as player:
        for number in games:
            referee.begin(rules.start, number)
            count = 0
            while not (referee.over or stop_flag.is_set):
                choice = player.choose(referee)
                count += compare_and_play(referee, choice, epsilon, pairs[count], known[count:])
            parts.append(Experience(pairs[:count].copy(), known[:count].copy()))
    return Experience.join(parts)


class Imitation(FittedNetwork[ImitationSettings]):
    name = "imitation"
    summary = "the same network, trained on a teacher's choices instead of self-play"
    settings_class = ImitationSettings
    default_episodes = 5000

    def find_agents(self, find: Callable[[str], Teacher]) -> None:
        self.teacher = find(self.settings.teacher)

    def prepare(self) -> None:
        super().prepare()
        watch(self.game, self.teacher, 1, self.seed, range(1))

    def job(self, games: range, training_slice: TrainingSlice) -> Callable[[], Experience]:
        return functools.partial(
            watch, self.game, self.teacher, self.settings.epsilon, self.seed, games
        )

    def loss(self) -> "Loss":
        from learners.network.fitting.trainer import comparison_loss

        return comparison_loss(self.game.results, SHARPNESS)
