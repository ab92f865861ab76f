"""One game of self-play, with what the search saw at each turn, and its lambda-returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Boards, Ints, Matrix, Reals
from games.compiled.bits import copy_board
from games.core.game import Game
from games.core.referee import Referee
from games.core.rules import sign_for_mover
from games.randomness import derive_seed
from games.world import World
from learners.evaluator import Evaluator
from learners.learner import FeatureLearner, FeatureSettings
from learners.schedule import Schedule
from learners.search import check_depth, new_search
from learners.search.base import MAX_DEPTH, Search
from learners.settings import setting

MAX_RANDOM_PLIES = 1000
RANDOM_SHARE = 0.6  # of a game of random moves: the most that self-play with a tree opens with
LONGEST_OPENING = 64  # random games may be far longer than real ones
# Some games are never adjudicated, so that true results keep the values honest. In the others, a
# dull turn is the last with this chance, so that the network still meets the dull positions.
PLAYED_OUT, STOPPING = 0.1, 0.15


@dataclass(frozen=True)
class SelfPlaySettings(FeatureSettings):
    depth: Schedule = setting(1, "the turns that self-play looks ahead, rounded", 1, MAX_DEPTH)
    epsilon: Schedule = setting(0, "the chance of a random move", 0, 1)
    tolerance: float = setting(0, "if not 0, the most points that a random move may give up", 0)
    random_plies: int = setting(
        0, "the turns played at random to begin each game", 0, MAX_RANDOM_PLIES
    )

    @property
    def deepest(self) -> int:
        return math.ceil(self.depth.peak)


S = TypeVar("S", bound=SelfPlaySettings)


class SelfPlayLearner(FeatureLearner[S]):
    def __init__(self, world: World, settings: S, seed: int) -> None:
        super().__init__(world, settings, seed)
        check_depth(self.game, settings.deepest)

    @classmethod
    def suited(cls, world: World) -> Mapping[str, object]:
        """Without dice, self-play needs help to see varied games."""
        return (
            {}
            if isinstance(world, Game) and world.has_dice
            else {"epsilon": 0.05, "random_plies": 4}
        )


def longest_opening(game: Game) -> int:
    return min(int(game.survey.turns_a_game * RANDOM_SHARE), LONGEST_OPENING)


@kernel
def open_at_random(referee: Referee, number: int, most_plies: int) -> None:
    """Begin a game with up to so many random moves."""
    referee.begin(referee.rules.start, number)
    for _ in range(referee.policy_rng.below(most_plies + 1)):
        if not referee.over:
            referee.play(referee.policy_rng.below(referee.count))


class SelfPlay(Compiled):
    """After `play`, the boards are in `referee.history`, and these arrays have a row for each."""

    referee: Referee
    searches: tuple[Search, ...]
    random_plies: int
    tolerance: float
    resign: float  # a game is dull beyond this value,
    patience: int  # or after so many reversible plies. Each is 0 if there is no such limit
    depths: Reals  # for each game of the batch
    epsilons: Reals

    leaves: Boards  # the board that the search's value was backed up from
    signs: Ints  # 1 if the same side is to move there, and -1 if the other
    results: Reals  # the result there, or NaN if the game goes on
    explored: Ints  # 1 if the move played was not the search's choice
    rivals: Boards  # the board after the best of the moves that were not played
    has_rival: Ints  # 1 if there was such a move, with the same side to move after it

    def __init__(
        self,
        game: Game,
        settings: SelfPlaySettings,
        seed: int,
        *evaluators: Evaluator,
    ) -> None:
        """With one evaluator, it plays both sides. Two swap seats from game to game."""
        rules, self.settings = game.rules, settings
        self.referee = Referee(rules, derive_seed(seed, "training"))
        self.searches = tuple(new_search(game, each, settings.deepest) for each in evaluators)
        self.random_plies, self.tolerance = settings.random_plies, settings.tolerance
        self.leaves, self.results = rules.new_boards(rules.max_plies), np.empty(rules.max_plies)
        self.rivals = rules.new_boards(rules.max_plies)
        self.signs, self.explored, self.has_rival = np.empty((3, rules.max_plies), np.int64)

    def schedule(self, progress: Reals) -> None:
        """Prepare for a batch of games that begin at these shares of the run."""
        self.depths = self.settings.depth.at(progress)
        self.epsilons = self.settings.epsilon.at(progress)

    @kernel
    def play(self, first: int, game: int) -> bool:
        """Play game `game` of the batch that begins at number `first`. False if it was halted."""
        referee, searches = self.referee, self.searches
        referee.begin(referee.rules.start, first + game)
        may_stop = (self.resign or self.patience) and referee.policy_rng.uniform() >= PLAYED_OUT
        while not referee.over:
            ply = referee.history.ply
            search = searches[(first + game + referee.history.seats[ply]) % len(searches)]
            search.depth = int(self.depths[game] + 0.5)
            move = best = search.choose(referee)
            if search.stop_flag.is_set:
                return False
            copy_board(search.leaf, self.leaves[ply])
            self.signs[ply], self.results[ply] = search.leaf_sign, search.leaf_result
            if ply < self.random_plies or referee.policy_rng.uniform() < self.epsilons[game]:
                move = referee.policy_rng.below(referee.count)
                if (
                    ply >= self.random_plies
                    and 0 < self.tolerance < search.value - search.values[move]
                ):
                    move = best
            self.explored[ply] = move != best
            rival = _best_other(search.values[: referee.count], move)
            sign = sign_for_mover(referee.rules, referee.moves[move])
            is_alike = sign == sign_for_mover(referee.rules, referee.moves[rival])
            self.has_rival[ply] = rival != move and is_alike
            copy_board(referee.moves[rival], self.rivals[ply])
            referee.play(move)
            if (
                may_stop
                and _is_dull(self, search.value)
                and referee.policy_rng.uniform() < STOPPING
            ):
                break
        return True


@helper
def _is_dull(game: SelfPlay, value: float) -> bool:
    history = game.referee.history
    return 0 < game.resign < abs(value) or 0 < game.patience < int(history.quiet[history.ply])


@helper
def _best_other(values: Reals, played: int) -> int:
    """The best of the moves that were not played. If none has a value, the one played."""
    rival, best = played, -math.inf
    for move in range(len(values)):
        if move != played and values[move] > best:
            rival, best = move, values[move]
    return rival


@helper
def backed_up_value(game: SelfPlay, evaluator: Evaluator, ply: int) -> float:
    """What the search found at one turn, as the evaluator now judges its leaf."""
    result: float = game.results[ply]
    sign: int = game.signs[ply]
    return sign * (evaluator.value(game.leaves[ply]) if math.isnan(result) else result)


@helper
def lambda_returns(
    returns: Matrix, values: Matrix, explored: Ints, seats: Ints, lambda_: float, gamma: float
) -> None:
    """Find each turn's lambda-return G from its backed-up value V, from the last turn back:

        G(t) = gamma * (M(t) + lambda * (G(t + 1), seen from this side, - V(t)))

    M is the mean of V over the rolls that were tried, which `returns` holds to begin with. If only
    the roll played was tried, it is V, and the two arrays may be one.

    What follows an exploring move says nothing about the best one, so there lambda is 0. A value is
    a row of numbers that the other side sees negated and in the opposite order.
    """
    last = returns.shape[1] - 1
    for ply in range(len(returns) - 1, -1, -1):
        follows = ply + 1 < len(returns) and not explored[ply]
        for index in range(last + 1):
            later = values[ply, index]
            if follows:
                is_same_side = seats[ply + 1] == seats[ply]
                later = returns[ply + 1, index] if is_same_side else -returns[ply + 1, last - index]
            returns[ply, index] = gamma * (
                returns[ply, index] + lambda_ * (later - values[ply, index])
            )
