"""Self-play on frozen weights. It yields boards, and the chances to learn for each."""

import numpy as np

from games.compiled import Compiled, kernel
from games.compiled.arrays import Boards, Matrix, Reals
from games.compiled.bits import copy_board
from learners.network.inference import Network
from learners.network.rounds import Experience
from learners.self_play import SelfPlay, lambda_returns

EVEN = 0.5  # measured from here, the other side's chances are ours negated and reversed
GAMES_AT_ONCE = 16  # buffers must have room for so many games of the greatest length


class Actor(Compiled):
    self_play: SelfPlay
    network: Network
    gamma: float
    returns: Matrix  # for each turn of the game in hand
    boards: Boards
    targets: Matrix

    def __init__(self, self_play: SelfPlay, network: Network, gamma: float) -> None:
        self.self_play, self.network, self.gamma = self_play, network, gamma
        rules, outputs = self_play.referee.rules, len(network.chances)
        self.returns = np.empty((rules.max_plies, outputs), np.float32)
        self.boards = rules.new_boards(GAMES_AT_ONCE * rules.max_plies)
        self.targets = np.empty((len(self.boards), outputs), np.float32)

    def gather(self, games: range, progress: Reals, lambdas: Reals) -> Experience:
        self.self_play.schedule(progress)
        parts, done = [], 0
        while done < len(games):
            done, count = self.play_games(games.start, done, lambdas)
            parts.append(Experience(self.boards[:count].copy(), self.targets[:count].copy()))
        return Experience.join(parts)

    @kernel
    def play_games(self, first: int, done: int, lambdas: Reals) -> tuple[int, int]:
        """Play on while there is room. Returns the games done in all, and the boards written."""
        history, count = self.self_play.referee.history, 0
        while done < len(lambdas) and count + history.rules.max_plies <= len(self.boards):
            if not self.self_play.play(first, done):
                return len(lambdas), count
            self.find_returns(lambdas[done])
            done += 1
            for ply in range(history.ply):
                # Search never asks the network about a forcing board, so it need not learn one.
                if history.rules.has_dice or not history.rules.forcing(history.boards[ply]):
                    copy_board(history.boards[ply], self.boards[count])
                    for output in range(self.targets.shape[1]):
                        self.targets[count, output] = self.returns[ply, output] + EVEN
                    count += 1
        return done, count

    @kernel
    def find_returns(self, lambda_: float) -> None:
        game = self.self_play
        returns = self.returns[: game.referee.history.ply]
        for ply in range(len(returns)):
            self.network.back_up(game.leaves[ply], game.results[ply], game.signs[ply], returns[ply])
            for output in range(returns.shape[1]):
                returns[ply, output] -= EVEN
        lambda_returns(returns, game.explored, lambda_, self.gamma)
