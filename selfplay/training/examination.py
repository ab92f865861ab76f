"""A measure of progress with no luck in it: the same positions each time, and a judge's values."""

import numpy as np

from games.compiled import Compiled, kernel
from games.compiled.arrays import Boards, Ints, Reals
from games.compiled.bits import copy_board
from games.core.game import Game
from games.core.referee import Referee
from games.randomness import derive_seed
from learners.players import Player
from learners.search.base import Search
from selfplay.agents.agent import Agent

POSITIONS, ROOM_A_POSITION = 4000, 40


class Examination(Compiled):
    """Its positions are the choices that the judge meets in games against itself."""

    referee: Referee
    count: int
    boards: Boards
    rolls: Ints
    firsts: Ints  # where each position's moves begin among the losses
    losses: Reals  # the points that each move gives up

    def __init__(self, game: Game, judge: Agent) -> None:
        self.referee = Referee(game.rules, derive_seed(0, "examination"))
        self.boards = game.rules.new_boards(POSITIONS)
        self.rolls, self.firsts = np.empty((2, POSITIONS), np.int64)
        self.losses = np.empty(POSITIONS * ROOM_A_POSITION + game.max_moves)
        with judge.playing() as search:
            assert isinstance(search, Search)
            self.set_questions(search)

    def loss_per_move(self, agent: Agent) -> float:
        with agent.playing() as player:
            assert isinstance(player, Player)
            return self.total_loss(player) / max(self.count, 1)

    @kernel
    def set_questions(self, judge: Search) -> None:
        referee, used = self.referee, 0
        for number in range(POSITIONS):  # a bound, in case few games have a choice
            referee.begin(referee.rules.start, number)
            while not referee.over:
                if self.count == POSITIONS or used > POSITIONS * ROOM_A_POSITION:
                    return
                move = judge.choose(referee)
                if referee.count > 1:
                    copy_board(referee.history.boards[referee.history.ply], self.boards[self.count])
                    self.rolls[self.count], self.firsts[self.count] = referee.roll, used
                    for other in range(referee.count):
                        self.losses[used + other] = judge.value - judge.values[other]
                    self.count, used = self.count + 1, used + referee.count
                referee.play(move)

    @kernel
    def total_loss(self, player: Player) -> float:
        referee, total = self.referee, 0.0
        for position in range(self.count):
            referee.begin(self.boards[position], position)
            referee.begin_turn(self.rolls[position])
            total += self.losses[self.firsts[position] + player.choose(referee)]
        return total
