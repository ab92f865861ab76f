"""The built-in tasks."""

from games.tasks.cliff import CLIFF

TASKS = (CLIFF,)
