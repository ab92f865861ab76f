"""How often each kind of 95% interval that we print holds the truth."""

import itertools
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

import selfplay
from benchmarks.measure import Figures
from selfplay.experiments.experiment import Experiment, Report, figure
from selfplay.experiments.intervals import with_intervals
from selfplay.support.statistics import Sample, expected_score
from selfplay.tournaments.ratings import fit
from selfplay.tournaments.results import Standing
from selfplay.training.strength import Strength, climbed

SEEDS = 1000
Interval = tuple[float | None, float | None]


def coverage() -> Figures:
    yield from returns()
    yield from matches()
    yield from ratings()
    yield from ladders()
    yield from across_seeds()


def covered(intervals: Iterable[Interval], truth: float) -> str:
    holds = [
        (low is None or low <= truth) and (high is None or truth <= high) for low, high in intervals
    ]
    return f"{np.mean(holds):.1%} of {len(holds):,}"


def returns() -> Figures:
    """`evaluate` with its default length, and with 100 episodes. The truth is from a million."""
    trained = selfplay.train("grid-4x3").path
    Path("pit.txt").write_text("slip = 0.02\nx = -20 end\n# # # #\nS . . G\n# # x #\n")
    for label, task, name in (
        ("a rare fall into a deep pit", "pit.txt", selfplay.train("pit.txt").path),
        ("grid-4x3, trained: a rare fall", "grid-4x3", trained),
        ("grid-4x3, random: a long lower tail", "grid-4x3", "random"),
        ("cart-pole, random: a long upper tail", "cart-pole", "random"),
    ):
        agent = selfplay.agent(name, task)
        truth = selfplay.evaluate(task, agent, 1_000_000, seed=SEEDS).mean_return
        for count in (None, 100):
            found = (selfplay.evaluate(task, agent, count, seed=seed) for seed in range(SEEDS))
            intervals = (result.return_interval for result in found)
            yield f"{label}, {count or 'default'}", covered(intervals, truth)


def matches() -> Figures:
    """Matches, which also measure training. The truth is from one of 400,000 games."""
    linear, network = (
        selfplay.train("tic-tac-toe", learner=learner, games=2000).path
        for learner in ("linear", "td-gammon")
    )
    for label, game, names, games in (
        ("repeating openings", "tic-tac-toe", (linear, network), 1000),
        ("the same, in a long match", "tic-tac-toe", (linear, network), 10_000),
        ("rare draws", "tic-tac-toe", ("perfect", "random"), 400),
        ("rare losses", "backgammon", ("pubeval", "random"), 200),
        ("a short match", "hypergammon-2", ("pubeval", "random"), 40),
    ):
        agents = [selfplay.agent(name, game) for name in names]
        truth = selfplay.match(game, *agents, 400_000, seed=SEEDS)
        found = [selfplay.match(game, *agents, games, judge="none", seed=n) for n in range(SEEDS)]
        yield f"{label}: score and Elo", covered((m.score_interval for m in found), truth.score)
        points = (match.points_interval for match in found)
        yield f"{label}: points", covered(points, truth.points_per_game)


def ratings() -> Figures:
    """A real tournament against one of 100,000 games a pairing, and simulated lopsided ones."""
    names = [str(selfplay.train("tic-tac-toe", games=n).checkpoint) for n in (100, 300)]

    def first_agent(games: int, seed: int) -> Standing:
        result = selfplay.tournament("tic-tac-toe", [*names, "random"], games, seed=seed)
        return next(row for row in result.standings if row.agent == names[0])

    found = (first_agent(400, seed).elo_interval for seed in range(SEEDS))
    yield "tournament Elo, repeating openings", covered(found, first_agent(100_000, SEEDS).elo)

    rng = np.random.default_rng(1)

    def simulated(truth: list[int], pairs: int) -> Interval:
        games = {
            (a, b): (
                rng.binomial(2, expected_score(truth[a] - truth[b]), pairs) / 2,
                np.ones(pairs),
            )
            for a, b in itertools.combinations(range(len(truth)), 2)
        }
        return fit(len(truth), games, anchor=0).interval(1, 0)

    for truth, pairs in (([0, 700], 100), ([0, 600, 100, 300], 100), ([0, 150, 50], 10)):
        found = (simulated(truth, pairs) for _ in range(SEEDS))
        yield f"tournament Elo of {truth}, {pairs} pairs", covered(found, truth[1])


def ladders() -> Figures:
    """The last rating of a simulated run, with the lead of each rung and its pairs of games."""
    rng = np.random.default_rng(1)

    def simulated(leads: list[int], pairs: int) -> Interval:
        rating = Strength(0, (0, 0), "", 0)
        for lead in leads:
            scores = Sample(rng.binomial(2, expected_score(lead), pairs) / 2)
            rating = climbed(rating, float(scores.mean), scores.interval(0, 1), 2 * pairs)
        return rating.strength_interval

    for leads, pairs in (
        ([200, 100, 50, 20], 20),
        ([400, 150, 100, 50, 20, 0], 100),
        ([30] * 8, 20),
    ):
        found = (simulated(leads, pairs) for _ in range(SEEDS))
        yield f"a ladder of {leads}, {pairs} pairs", covered(found, sum(leads))


def across_seeds() -> Figures:
    """The bands of reports and experiments, and the figures of experiments."""
    rng = np.random.default_rng(1)
    for seeds in (3, 10):
        samples = (Sample(rng.normal(size=seeds)) for _ in range(SEEDS))
        found = (tuple(sample.t_interval(may_be_skewed=False)) for sample in samples)
        yield f"a report's mean of {seeds} seeds", covered(found, 0)
    bands = (tuple(Sample(rng.exponential(size=30)).t_interval()) for _ in range(SEEDS))
    yield "an experiment's band, 30 skewed seeds", covered(bands, 1)

    def bootstrapped(statistic: Callable[[np.ndarray], object], runs: np.ndarray) -> Interval:
        def report(results: dict[str, dict[str, np.ndarray]]) -> Report:
            return Report([figure("", statistic(results["arm"]["runs"]), "")], [])

        experiment = Experiment("", "", len(runs), {}, dict, report)
        return with_intervals(experiment, {"arm": {"runs": runs}})[0].interval

    for label, statistic, seeds, truth in (
        ("mean", np.asarray, 30, 1),
        ("median", np.median, 20, np.log(2)),
        ("share", lambda runs: runs < 3, 10, 1 - np.exp(-3)),
    ):
        found = (bootstrapped(statistic, rng.exponential(size=seeds)) for _ in range(SEEDS))
        yield f"an experiment's {label}, {seeds} skewed seeds", covered(found, truth)
