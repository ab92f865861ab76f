"""Self-play on frozen weights. It yields boards, and the chances to learn for each."""

import numpy as np

from games.compiled import Compiled, helper, kernel
from games.compiled.arrays import Board, Boards, Matrix, Reals, RealTable, Vector
from games.compiled.bits import copy_board
from games.core.referee import Referee
from games.randomness import Random
from learners.network.inference import Network
from learners.rounds.experience import Experience
from learners.search.base import Search
from learners.self_play import SelfPlay, lambda_returns

EVEN = 0.5  # measured from here, the other side's chances are ours negated and reversed
GAMES_AT_ONCE = 16  # buffers must have room for so many games of the greatest length
NO_ROLL = -1
ROWS_PER_TURN = 2  # the board, and its rival


class Actor(Compiled):
    self_play: SelfPlay
    network: Network
    gamma: float
    rivals: float
    branch_referee: Referee  # plays one turn from a board, with a roll that did not come
    branch_search: Search
    is_rough: bool  # whether that search is a quicker one than the game's
    lambdas: Reals  # for each game of the batch
    roll_counts: Reals
    shares: RealTable  # for each turn of the game in hand, each roll's weight in its mean
    values: Matrix  # what the search backed up for the roll that came,
    means: Matrix  # and the mean of that over the rolls tried
    returns: Matrix
    backed_up: Vector
    boards: Boards
    targets: Matrix  # for each board its chances, and then 1 if it is a rival
    count: int  # of the rows written

    def __init__(
        self,
        self_play: SelfPlay,
        network: Network,
        branch_search: Search,
        gamma: float,
        rivals: float,
    ) -> None:
        self.branch_search, self.is_rough = (
            branch_search,
            branch_search is not self_play.searches[0],
        )
        self.self_play, self.network, self.gamma, self.rivals = self_play, network, gamma, rivals
        rules, outputs = self_play.referee.rules, len(network.chances)
        self.branch_referee = Referee(rules, 0)
        self.shares = np.empty((rules.max_plies, len(rules.rolls)))
        self.values, self.means, self.returns = np.empty((3, rules.max_plies, outputs), np.float32)
        self.backed_up = np.empty(outputs, np.float32)
        self.boards = rules.new_boards(GAMES_AT_ONCE * ROWS_PER_TURN * rules.max_plies)
        self.targets = np.empty((len(self.boards), outputs + 1), np.float32)

    def gather(self, games: range, progress: Reals, lambdas: Reals, rolls: Reals) -> Experience:
        self.self_play.schedule(progress)
        self.lambdas, self.roll_counts, parts, done = lambdas, rolls, [], 0
        while done < len(games):
            done = self.play_games(games.start, done)
            rows = slice(self.count)
            parts.append(Experience(self.boards[rows].copy(), self.targets[rows].copy()))
        return Experience.join(parts)

    @kernel
    def play_games(self, first: int, done: int) -> int:
        """Play on while there is room. Returns the games done in all."""
        referee, history = self.self_play.referee, self.self_play.referee.history
        self.count, room = 0, len(self.boards) - ROWS_PER_TURN * history.rules.max_plies
        while done < len(self.lambdas) and self.count <= room:
            if not self.self_play.play(first, done):
                return len(self.lambdas)
            self.branch_referee.policy_rng.restart(first + done)
            self.find_returns(self.lambdas[done], int(self.roll_counts[done] + 0.5))
            done += 1
            for ply in range(history.ply):
                if _is_quiet(referee, history.boards[ply]):
                    self.write_row(history.boards[ply], self.returns[ply], False)
                    has_rival = ply > 0 and self.self_play.has_rival[ply - 1]
                    if has_rival and referee.policy_rng.uniform() < self.rivals:
                        self.try_rival(ply)
        return done

    @kernel
    def find_returns(self, lambda_: float, rolls: int) -> None:
        """A rough search for the other rolls would bias their mean. So it tries the roll that came
        too, and serves as a control variate: what it misses there is added to the mean.
        """
        game, referee, network = self.self_play, self.self_play.referee, self.network
        history, rules = referee.history, referee.rules
        self.branch_search.depth = game.searches[0].depth
        for ply in range(history.ply):
            value, mean, shares = self.values[ply], self.means[ply], self.shares[ply]
            network.back_up(
                game.leaves[ply], game.results[ply], game.signs[ply], network.chances, value
            )
            chances = rules.roll_probabilities if ply else rules.first_roll_probabilities
            played = referee.played[ply, 0]
            _spread(chances, played, rolls, self.branch_referee.policy_rng, shares)
            rough = value
            for output in range(len(value)):
                value[output] -= EVEN
            if self.is_rough:
                self.try_roll(history.boards[ply], played)
                rough = self.backed_up
            for output in range(len(value)):
                mean[output] = shares[played] * rough[output]
                self.returns[ply, output] = value[output] - rough[output]
            if shares[played] < 1:
                self.add_rolls(history.boards[ply], shares, played, mean)
            for output in range(len(value)):
                self.returns[ply, output] += mean[output]
        returns = self.returns[: history.ply]
        lambda_returns(returns, self.values, game.explored, history.seats, lambda_, self.gamma)

    @kernel
    def add_rolls(self, board: Board, shares: Reals, skipped: int, total: Vector) -> None:
        """Add what the search backs up from a board for each roll, by its share."""
        for roll in range(len(shares)):
            if shares[roll] and roll != skipped:
                self.try_roll(board, roll)
                for output in range(len(total)):
                    total[output] += shares[roll] * self.backed_up[output]

    @kernel
    def try_roll(self, board: Board, roll: int) -> None:
        referee, search, chances = self.branch_referee, self.branch_search, self.backed_up
        referee.history.restart(board)
        referee.begin_turn(roll)
        search.choose(referee)
        self.network.back_up(
            search.leaf, search.leaf_result, search.leaf_sign, self.network.chances, chances
        )
        for output in range(len(chances)):
            chances[output] -= EVEN

    @kernel
    def try_rival(self, ply: int) -> None:
        """Evaluate the previous turn's second-best afterstate with this turn's rolls.

        Its target is that of the board that was chosen, plus the gap that search finds between
        them:

            G(rival) = G(t) + gamma * (M(rival) - M(t))

        These are common random numbers: much of the rolls' luck cancels from the gap.
        """
        referee, rival = self.self_play.referee, self.self_play.rivals[ply - 1]
        if referee.rules.result(rival) is not None or not _is_quiet(referee, rival):
            return
        target = self.targets[self.count, :-1]
        for output in range(len(target)):
            target[output] = -self.means[ply, output]
        self.add_rolls(rival, self.shares[ply], NO_ROLL, target)
        for output in range(len(target)):
            target[output] = self.returns[ply, output] + self.gamma * target[output]
        self.write_row(rival, target, True)

    @kernel
    def write_row(self, board: Board, returns: Vector, is_rival: bool) -> None:
        copy_board(board, self.boards[self.count])
        for output in range(len(returns)):
            self.targets[self.count, output] = returns[output] + EVEN
        self.targets[self.count, len(returns)] = is_rival
        self.count += 1


@helper
def _spread(chances: Reals, played: int, count: int, random: Random, shares: Reals) -> None:
    """Choose `count` rolls, with the one played among them, by systematic sampling.

    With the rolls laid round a circle by their chances, these lie at equal distances. So their
    mean is unbiased, and steadier than that of rolls drawn one by one.
    """
    for roll in range(len(chances)):
        shares[roll] = chances[roll] if count >= len(chances) else 0
    if count >= len(chances):
        return
    roll, beyond = played, chances[played] * random.uniform() if count > 1 else 0.0
    for _ in range(count):
        while beyond >= chances[roll]:
            roll, beyond = (roll + 1) % len(chances), beyond - chances[roll]
        shares[roll] += 1 / count
        beyond += 1 / count


@helper
def _is_quiet(referee: Referee, board: Board) -> bool:
    """Search never asks the network about a forcing board, so it need not learn one."""
    return referee.rules.has_dice or not referee.rules.forcing(board)
