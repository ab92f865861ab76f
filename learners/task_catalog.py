"""The built-in learners for tasks. Without a recipe, the first that fits a task is its default."""

from typing import Any

from learners.approximate.boxes import BoxesLearner
from learners.approximate.gng_q import GngQ
from learners.approximate.linear_q import LinearQ
from learners.approximate.neural_q import NeuralQ
from learners.learner import Learner
from learners.tabular.dyna_q import DynaQ
from learners.tabular.model_based import ModelBased
from learners.tabular.prioritized_sweeping import PrioritizedSweeping
from learners.tabular.q_learning import QLearning
from learners.tabular.sarsa import Sarsa
from learners.tabular.td_value import TdValue

TASK_LEARNERS: tuple[type[Learner[Any]], ...] = (
    QLearning,
    Sarsa,
    TdValue,
    ModelBased,
    DynaQ,
    PrioritizedSweeping,
    LinearQ,
    NeuralQ,
    GngQ,
    BoxesLearner,
)
