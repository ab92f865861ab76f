"""The built-in learners for tasks."""

from typing import Any

from learners.learner import Learner
from learners.tabular.q_learning import QLearning

TASK_LEARNERS: tuple[type[Learner[Any]], ...] = (QLearning,)
