import json
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from selfplay.cli import main

SHARED = Path(__file__).parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared():
    """The folder of other programs' answers, which is not part of the project."""
    if not SHARED.is_dir():
        pytest.skip("the reference data is not beside this checkout")
    return SHARED


@pytest.fixture(scope="session")
def cases(shared):
    return lambda name: [json.loads(line) for line in (shared / name).read_text().splitlines()]


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)

    def is_refusal(self, cause):
        """Exit status 2, and one line that names the cause."""
        lines = [line for line in self.err.splitlines() if not line.startswith("Compiling")]
        return (self.status, self.out, len(lines)) == (2, "", 1) and cause in lines[0]


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command line in this process.

    Words are split at spaces, except in a list or a Path.
    """

    def run(*parts):
        words = []
        for part in parts:
            is_text, is_list = isinstance(part, str), isinstance(part, list)
            words += part.split() if is_text else part if is_list else [str(part)]
        monkeypatch.setattr(sys, "argv", ["selfplay", *words])
        monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)  # which `main` replaces
        status = 0
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
        return Outcome(status, *capsys.readouterr())

    return run
