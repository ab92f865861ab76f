"""How many positions a default run learns from, in a game with no recipe.

The work is counted and not timed, so runs repeat. Games would be a poor unit: how long they are
once the learner plays well cannot be foreseen.
"""

import numpy as np

from games.core.game import Game
from learners.patterns.layout import patterns_of

# A unit of work takes about a microsecond, so this is about two minutes on two cores.
DEFAULT_WORK = 200_000_000
# To value one move, and to learn from one position: a fixed part, and parts for each cell, each
# pattern and each result.
VALUING, LEARNING = (0.1, 0.003, 0.001, 0.04), (1.4, 0, 0.02, 0.05)
EXPANDED_PER_KEPT, KEPT_A_TURN = 2, 4  # in descent
# A small game is learned sooner. In a tiny one, the survey meets each board many times.
MOST_GAMES, MEETINGS_IF_TINY, STEPS_PER_BOARD = 300_000, 10, 20_000


def steps_with_patterns(game: Game) -> int:
    survey = game.survey
    searched, a_turn = (1, 1) if game.has_dice else (EXPANDED_PER_KEPT, KEPT_A_TURN)
    sizes = 1, len(game.start.board), len(patterns_of(game).groups), len(game.results)
    a_step = searched * survey.moves_a_turn * np.dot(VALUING, sizes) + np.dot(LEARNING, sizes)
    return affordable_steps(
        game, a_step, MOST_GAMES * survey.turns_a_game * a_turn, STEPS_PER_BOARD
    )


def affordable_steps(game: Game, work_a_step: float, most: float, per_board: int) -> int:
    """`per_board` is the limit in a tiny game."""
    steps, boards = (
        min(DEFAULT_WORK / work_a_step, most),
        len(np.unique(game.survey.before, axis=0)),
    )
    if boards * MEETINGS_IF_TINY < len(game.survey.before):
        steps = min(steps, boards * per_board)
    return max(int(float(f"{steps:.2g}")), 1)
