"""Self-play on frozen weights. It yields boards, and the chances to learn for each."""

from dataclasses import dataclass

import numpy as np

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Boards, Ints, Matrix, Reals
from games.compiled.bits import copy_board
from games.referee import Referee
from learners.network.inference import Network, write_backed_up
from learners.search.search import Search
from learners.workers import Halt, current_halt


@dataclass(frozen=True)
class Experience:
    boards: Boards
    targets: Matrix

    @classmethod
    def join(cls, parts: list["Experience"]) -> "Experience":
        boards, targets = zip(*((part.boards, part.targets) for part in parts), strict=True)
        return cls(np.concatenate(boards), np.concatenate(targets))


class Actor(Compiled):
    referee: Referee
    network: Network
    search: Search
    halt: Halt
    targets: Matrix  # for each ply of the game in hand
    explored: Ints  # 1 where the move played was not the search's choice

    def __init__(self, referee: Referee, network: Network, search: Search) -> None:
        self.referee, self.network, self.search = referee, network, search
        self.halt = current_halt()
        self.targets = np.empty((referee.rules.max_plies, len(network.chances)), np.float32)
        self.explored = np.empty(referee.rules.max_plies, np.int64)

    def gather(self, games: range, lambdas: Reals, epsilons: Reals) -> Experience:
        """Play these games, each with its own lambda and epsilon."""
        room = len(games) * self.referee.rules.max_plies  # only what is written takes up memory
        boards = self.referee.rules.new_boards(room)
        targets = np.empty((room, self.targets.shape[1]), np.float32)
        count = self.play_games(games.start, lambdas, epsilons, boards, targets)
        return Experience(boards[:count], targets[:count])

    @kernel
    def play_games(
        self, first: int, lambdas: Reals, epsilons: Reals, boards: Boards, targets: Matrix
    ) -> int:
        history, count = self.referee.history, 0
        for game in range(len(lambdas)):
            self.play_game(first + game, epsilons[game])
            lambda_returns(self.targets[: history.ply], self.explored, lambdas[game])
            for ply in range(history.ply):
                copy_board(history.boards[ply], boards[count])
                for output in range(targets.shape[1]):
                    targets[count, output] = self.targets[ply, output]
                count += 1
        return count

    @kernel
    def play_game(self, number: int, epsilon: float) -> None:
        referee, search = self.referee, self.search
        referee.begin(referee.rules.start, number)
        search.new_game()
        while not (referee.over or self.halt.raised):
            ply = referee.history.ply
            move = best = search.choose(referee)
            write_backed_up(self.network, search, self.targets[ply])
            if referee.luck.uniform() < epsilon:
                move = referee.luck.below(referee.count)
            self.explored[ply] = move != best
            referee.play(move)


@helper
def lambda_returns(targets: Matrix, explored: Ints, lambda_: float) -> None:
    """Turn each ply's backed-up chances V into its lambda-return G, from the last ply back:

        G(t) = (1 - lambda) V(t) + lambda G(t + 1), the latter seen from the other side.

    What follows an exploring move says nothing about the best one, so there G(t) = V(t).
    """
    last_output = targets.shape[1] - 1
    for ply in range(len(targets) - 2, -1, -1):
        if not explored[ply]:
            for output in range(last_output + 1):
                later = 1 - targets[ply + 1, last_output - output]
                targets[ply, output] += lambda_ * (later - targets[ply, output])
