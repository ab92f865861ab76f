"""Self-play in many games at once. Each goes on at its own pace, so the batch stays full."""

import numpy as np

from games.compiled import helper, kernel
from games.compiled.arrays import Ints, IntTable, Matrices, Matrix, Reals, Vector
from games.core.referee import Referee
from games.randomness import derive_seed
from learners.alphazero.network import PolicyValueNetwork
from learners.alphazero.search import Forest, GumbelSearch
from learners.rounds.experience import Experience
from learners.self_play import lambda_returns, open_at_random
from learners.workers import StopFlag, current_stop_flag

# A row of targets is the value, the roll, and then moves drawn from the improved policy. So rows
# have one width, however many moves a game has.
VALUE, ROLL, FIRST_MOVE, MOVES_DRAWN = 0, 1, 2, 32
TARGETS = FIRST_MOVE + MOVES_DRAWN


class Actor(Forest):
    stop_flag: StopFlag
    openings: Ints  # for each game, the random plies that it began with
    targets: Matrices  # for each game and each of its plies
    explored: IntTable  # 1 if the move played was not the one that the search liked best

    def __init__(
        self, network: PolicyValueNetwork, simulations: int, games: int, seed: int
    ) -> None:
        rules, seed = network.game.rules, derive_seed(seed, "training")
        searches = [GumbelSearch(network, simulations, alone=False) for _ in range(games)]
        super().__init__(searches, [Referee(rules, seed) for _ in searches])
        for search in searches:
            search.explores = True
        network.reserve(games)
        self.stop_flag, self.openings = current_stop_flag(), np.zeros(games, np.int64)
        self.targets = np.empty((games, rules.max_plies, TARGETS), np.float32)
        self.explored = np.empty((games, rules.max_plies), np.int64)

    def gather(self, games: range, random_plies: int, lambdas: Reals) -> Experience:
        self.network.cache.clear()
        for slot, number in enumerate(games):
            open_at_random(self.referees[slot], number, random_plies)
            self.openings[slot] = self.referees[slot].history.ply
        self.play(len(games))
        return Experience.join([self._experience(*game) for game in enumerate(lambdas.tolist())])

    def _experience(self, slot: int, lambda_: float) -> Experience:
        history = self.referees[slot].history
        plies = slice(self.openings[slot], history.ply)
        targets = self.targets[slot, plies].copy()
        values = targets[:, [VALUE]].copy()
        _find_returns(values, self.explored[slot, plies], history.seats[plies], lambda_)
        targets[:, VALUE] = values[:, 0]
        return Experience(history.boards[plies].copy(), targets)

    @kernel
    def play(self, games: int) -> None:
        self.network.reset()
        for slot in range(games):
            if not self.referees[slot].over:
                self.searches[slot].begin(self.referees[slot])
        is_waiting = True
        while is_waiting and not self.stop_flag.is_set:
            self.network.run_batch()
            is_waiting = False
            for slot in range(games):
                referee = self.referees[slot]
                while not (referee.over or self.searches[slot].advance(referee)):
                    self.make_move(slot)
                is_waiting |= not referee.over

    @kernel
    def make_move(self, slot: int) -> None:
        search, referee = self.searches[slot], self.referees[slot]
        move, ply = search.finish(referee), referee.history.ply
        policy, row = search.policy[: referee.count], self.targets[slot, ply]
        row[VALUE], row[ROLL] = search.value / referee.rules.best_result, referee.roll
        draw_evenly(policy, referee.policy_rng.uniform(), row[FIRST_MOVE:])
        self.explored[slot, ply] = policy[move] < policy[policy.argmax()]
        referee.play(move)
        if not referee.over:
            search.begin(referee)


@helper
def draw_evenly(chances: Reals, offset: float, drawn: Vector) -> None:
    """Systematic sampling: each move is drawn as often as its chance says, to within one."""
    move, reached = 0, chances[0]
    for draw in range(len(drawn)):
        while reached * len(drawn) <= draw + offset and move + 1 < len(chances):
            move += 1
            reached += chances[move]
        drawn[draw] = move


@kernel
def _find_returns(values: Matrix, explored: Ints, seats: Ints, lambda_: float) -> None:
    lambda_returns(values, values, explored, seats, lambda_, 1)
