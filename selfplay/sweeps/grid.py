"""From the values to try, to the config and the name of each run."""

import dataclasses
import itertools
import math
import re
from collections.abc import Iterable, Mapping

from games.errors import InputError, fold_name, quote
from learners.learner import MODEL
from learners.settings import as_text
from selfplay.storage.config import RunOptions
from selfplay.storage.sweep_folder import Configs
from selfplay.support.quantities import read_count, read_seed

MAX_RUNS, MAX_NAME = 1000, 100
FIXED = {
    "seed": "use --seeds N",
    "world": "make one sweep for each world",
    "map": "make one sweep for each map",
    "settings": "name one setting",
}

Choices = Mapping[str, str | Iterable[object]]
"""The values to try for each key: a list, or text as it is typed after `--sweep KEY=`."""


def configure_runs(options: RunOptions, choices: Choices, seeds: int | str) -> Configs:
    """Every combination of the values, with each seed.

    The seed changes slowest, so that a sweep that is stopped early has tried every combination.
    """
    values = {key.strip(): _read_values(key, given) for key, given in choices.items()}
    count = read_count(seeds, "seeds", high=MAX_RUNS)
    if (total := count * math.prod(map(len, values.values()))) > MAX_RUNS:
        raise InputError(f"that would be {total:,} runs: sweep at most {MAX_RUNS:,}")
    arms: Configs = {}
    for combination in itertools.product(*values.values()):
        chosen = dict(zip(values, combination, strict=True))
        plan = RunOptions.from_user(chosen).over(options).resolve()
        if plan.model and MODEL in map(fold_name, chosen):
            raise InputError(
                "model cannot be swept, as a run does not record which module it had: train each"
                " with --set model=FILE.py, and give their folders to selfplay report"
            )
        if plan in arms.values():
            pairs = " ".join(f"{key}={as_text(value)}" for key, value in chosen.items())
            raise InputError(f"the sweep has {quote(pairs)} twice: give each value once")
        name = _folder_name(chosen)
        is_taken = name.lower() in map(str.lower, arms)
        arms[f"{name}{len(arms) + 1}_" if is_taken else name] = plan
    first = options.seed or 0
    return {
        f"{name}seed={seed}": dataclasses.replace(plan, seed=read_seed(seed))
        for seed in range(first, first + count)
        for name, plan in arms.items()
    }


def check_stated_once(keys: Iterable[str]) -> None:
    """Refuse a key that is swept twice, or both swept and fixed."""
    seen = set()
    for key in keys:
        folded = fold_name(key)
        same = "budget" if folded in ("games", "episodes", "steps", "time") else folded
        if same in seen:
            raise InputError(f"{quote(same)} is given twice: fix it, or sweep it once")
        seen.add(same)


def _read_values(key: str, given: str | Iterable[object]) -> list[object]:
    if cure := FIXED.get(key.strip().lower()):
        raise InputError(f"{key} cannot be swept: {cure}")
    if isinstance(given, str):  # a comma inside brackets belongs to the value
        given = [part.strip("[] ") for part in re.split(r",(?![^\[]*\])", given)]
    values = list(given) if isinstance(given, Iterable) else []
    if not values or any(value is None or value == "" for value in values):
        raise InputError(f"the sweep of {quote(key)} lacks a value: write KEY=A,B,C")
    return values


def _folder_name(chosen: Mapping[str, object]) -> str:
    """As in `lambda=0.5_hidden=64x32_`, with only what every shell and file system accepts."""
    pairs = (
        f"{key}={as_text(getattr(value, 'name', value)).replace(',', 'x')}_"
        for key, value in chosen.items()
    )
    return re.sub(r"[^\w.=+-]+", "-", "".join(pairs))[:MAX_NAME].lstrip("-")
