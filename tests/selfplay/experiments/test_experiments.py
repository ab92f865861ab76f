import itertools
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import selfplay
from learners.workers import Workers
from selfplay.experiments import self_play
from selfplay.plots import panels

# The seeds, and for each figure its expected value and how far a mean of so many may lie from it.
EXPECTED = {
    "mitchell-grid": (3, [(90, 0), (100, 0), (81, 0), (90, 0), (100, 0), (0, 0)]),
    "discount": (1, [(1, 0), (1, 0), (1.6807, 0), (5.9049, 0)]),
    "convergence": (6, [(2, 0.25), (0.459, 0.15), (0.064, 0.05)]),
    "credit-assignment": (10, [(8, 0), (16, 0), (81, 25), (510, 0), (8, 0), (8, 0)]),
    "dyna-maze": (30, [(25.5, 1.5), (5.5, 0.5), (3, 0), (868.7, 350)]),
    "changing-maze": (15, [(70, 25), (134, 12), (290, 20), (364, 7)]),
    "prioritized-sweeping": (15, [(5.9, 2.5), (3.8, 1.5), (2.9, 1.2)]),
    "cliff": (30, [(-49.9, 2), (-27.6, 2), (13, 0), (17, 0)]),
    "random-walk": (15, [(e, 0.04) for e in (0.345, 0.277, 0.264, 0.277, 0.311, 0.414)]),
    "mountain-car": (10, [(138, 6), (127, 6), (117, 6)]),
    "gng-q": (1, [(1, 0), (60, 50), (0.5, 0.5), (100, 0), (1, 0), (121, 0)]),
    "pole-hour": (3, [(1, 0), (130, 100), (0.5, 0.5), (1, 0), (130, 70), (0.6, 0.4)]),
    "two-doors": (1, [(1, 0)] * 3),
}


def figures(name, seeds, **options):
    result = selfplay.reproduce(name, seeds=seeds, workers=1, **options)
    assert result.plot.read_bytes().startswith(b"\x89PNG")
    saved = json.loads(result.data.read_text(), parse_constant=pytest.fail)
    assert [figure["ours"] for figure in saved["figures"]] == [f.ours for f in result.figures]
    return [figure.ours for figure in result.figures]


@pytest.mark.parametrize("name", EXPECTED)
def test_the_published_figures(name):
    seeds, expected = EXPECTED[name]
    assert figures(name, seeds) == [pytest.approx(x, abs=spread + 1e-9) for x, spread in expected]


def test_a_model_saves_experience():
    each_step, each_episode, dyna, td, q, planned, updated = figures("sample-efficiency", 20)
    assert max(each_step, each_episode) < dyna < td < q and planned > 10 * updated


def test_neither_pure_strategy_does_well():
    greedy, random, *mixed = figures("exploration", 5)
    assert 2 * max(greedy, random) < min(mixed)


@pytest.fixture
def shortened(monkeypatch):
    """Stops a self-play experiment after so many games, and measures with short matches."""

    def shorten(games):
        stages, score = self_play.stages, self_play.score_against

        def two_stages(practice, planned):
            trained = stages(practice, (0, games))
            return itertools.islice(itertools.chain(trained, itertools.repeat(games)), len(planned))

        def short_match(practice, opponent, length, options=""):
            return score(practice, opponent, min(length, 100), options)

        monkeypatch.setattr(self_play, "stages", two_stages)
        monkeypatch.setattr(self_play, "score_against", short_match)

    return shorten


def test_td_gammon_grows_stronger(shortened):
    shortened(2500)
    untrained, against_random, against_pubeval = figures("td-gammon", 1)
    assert untrained + 0.05 < against_pubeval and against_random > 0.9


def test_samuel_learns_to_beat_material(shortened):
    shortened(300)
    untrained, trained = figures("samuel", 1)
    assert trained > max(untrained, 0.55)


def test_neurogammons_two_arms_learn(shortened):
    shortened(4000)
    assert min(figures("neurogammon", 1)) > 0.25


def test_settings_reach_the_arms_and_files_are_not_replaced(cli):
    changed = cli("reproduce cliff --seeds 3 --set Epsilon=0 --out here --json").json
    assert [figure["ours"] for figure in changed["figures"]] == pytest.approx(
        [-13, -13, 13, 13], abs=0.2
    )
    before = Path(changed["data"]).read_bytes()
    assert cli("reproduce cliff --seeds 1 --out here").is_refusal("--force")
    assert Path(changed["data"]).read_bytes() == before
    assert "-49.9" in cli("reproduce cliff --seeds 1 --out here --force").out
    assert Path(changed["data"]).read_bytes() != before


def test_jobs_can_be_pickled_and_workers_change_nothing(monkeypatch):
    alone, run = figures("changing-maze", 2), Workers.run
    monkeypatch.setattr(
        Workers, "run", lambda self, jobs: run(self, pickle.loads(pickle.dumps(jobs)))
    )
    result = selfplay.reproduce("changing-maze", seeds=2, workers=3)
    assert [figure.ours for figure in result.figures] == alone


def test_a_logarithmic_axis_fits_its_data():
    axes = panels.Figure().add_subplot()
    panels._draw_curves(axes, panels.Curves("", "", "", [1, 2], {"line": [10, 1000]}, log="y"))
    assert 5 < axes.get_ylim()[0] < 10


def test_what_never_happens_is_reported_as_such(cli):
    outcome = cli("reproduce prioritized-sweeping --seeds 1 --set max_steps=3")
    assert outcome.status == 0 and outcome.out.count("never") == 3


def test_figures_have_intervals_and_verdicts(cli):
    *_, first_episode = selfplay.reproduce("dyna-maze").figures
    steps = json.loads(next(Path().rglob("dyna-maze.json")).read_text())["results"]
    error = np.mean([arm["steps"] for arm in steps.values()], axis=0)[:, 0].std() / 30**0.5
    low, high = first_episode.interval
    assert first_episode.agrees and 3.5 * error < high - low < 5.5 * error
    said = cli("reproduce cliff --seeds 5 --set epsilon=0").out
    assert said.count("differs") == 3 and said.count("agrees") == 1
    assert selfplay.reproduce("cliff", seeds=1).figures[0].agrees is None
