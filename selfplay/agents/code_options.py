"""The options of an agent that name a user's code: `learner=FILE.py` and `model=FILE.py`."""

from learners.catalog import own_learner
from learners.learner import MODEL
from selfplay.agents.options import take_option

CODE_OPTIONS = "learner", MODEL


def split_code(options: str) -> tuple[str, str]:
    """Those that name code, and the others."""
    code = []
    for name in CODE_OPTIONS:
        file, options = take_option(options, name)
        code += [] if file is None else [f"{name}={file}"]
    return ",".join(code), options


def without_learner(options: str) -> str:
    """The other options, once the file of any `learner=FILE.py` among them has been run."""
    file, others = take_option(options, "learner")
    if file is not None:
        own_learner(file)
    return others
