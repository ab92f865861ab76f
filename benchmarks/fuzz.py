"""The property tests of the parsers, at length, on fresh random input and with bounds checks."""

import os
import re
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import Figures

TESTS = Path(__file__).parents[1] / "tests" / "parsers"


def parsers() -> Figures:
    for file in sorted(TESTS.glob("test_*.py")):
        options = ["--hypothesis-profile=fuzz", "--hypothesis-show-statistics", "--tb=short", "-q"]
        done = subprocess.run(
            [sys.executable, "-m", "pytest", str(file), *options],
            capture_output=True,
            text=True,
            env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        )
        inputs = sum(map(int, re.findall(r"(\d+) passing", done.stdout)))
        verdict = f"a fault:\n{done.stdout}{done.stderr}" if done.returncode else "no fault"
        yield file.stem.removeprefix("test_"), f"{inputs:,} inputs, {verdict}"
