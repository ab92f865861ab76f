"""Experiments in which a game is learned by self-play."""

import functools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from learners.linear.samuel import Samuel
from selfplay.agents.catalog import learned_agent
from selfplay.experiments.experiment import (
    Arm,
    Experiment,
    Measured,
    Report,
    Results,
    figure,
    lines,
)
from selfplay.matches.judges import NO_JUDGE
from selfplay.matches.match import match
from selfplay.plots.figures import Curves
from selfplay.training.practice import Practice

GAMMON_GAMES = (0, 500, 1000, 2000, 4000, 7000, 10_000, 15_000, 20_000)
IMITATION_GAMES = (0, 500, 1000, 2000, 3000, 5000, 8000)
SAMUEL_GAMES = tuple(range(0, 1501, 250))
WEIGHTS_DRAWN = 6


def stages(practice: Practice, games: Sequence[int]) -> Iterator[int]:
    """Train up to each number of games in turn."""
    for trained in games:
        if trained:
            practice.train(trained - practice.learner.episodes)
        yield trained


def score_against(practice: Practice, opponent: str, games: int, options: str = "") -> float:
    agent = learned_agent("learner", practice.learner, options)
    seed = practice.plan.seed
    return match(practice.world, agent, opponent, games, judge=NO_JUDGE, seed=seed, workers=1).score


def strength_by_games(
    games: Sequence[int], opponents: Mapping[str, int], practice: Practice
) -> Measured:
    """`opponents` gives the games of each match."""
    rows = [
        [score_against(practice, *opponent) for opponent in opponents.items()]
        for _ in stages(practice, games)
    ]
    return dict(zip(opponents, np.transpose(rows), strict=True))


def report_gammon(results: Results) -> Report:
    scores = results["TD-Gammon"]
    curves = {f"against {opponent}": runs for opponent, runs in scores.items()}
    return Report(
        [
            figure(
                "untrained: share won against pubeval", scores["pubeval"][:, 0], "near 0", (0, 0.1)
            ),
            figure(
                "20,000 games: share won against random",
                scores["random"][:, -1],
                "near 1",
                (0.95, 1),
            ),
            figure(
                "20,000 games: share won against pubeval",
                scores["pubeval"][:, -1],
                "nearing 0.5",
                (0.4, 0.55),
            ),
        ],
        [
            Curves(
                "40 hidden units",
                "games of self-play",
                "share won",
                GAMMON_GAMES,
                curves,
                y_limits=(0, 1.02),
            )
        ],
    )


TD_GAMMON = Experiment(
    "td-gammon",
    "a network learns backgammon from the results of its own games",
    seeds=2,
    arms={"TD-Gammon": Arm("backgammon", "td-gammon", episodes=GAMMON_GAMES[-1])},
    measure=functools.partial(strength_by_games, GAMMON_GAMES, {"random": 200, "pubeval": 600}),
    report=report_gammon,
)


def report_neurogammon(results: Results) -> Report:
    scores = lines(results, "pubeval")
    return Report(
        [
            figure(
                "imitation: share won against its teacher",
                scores["imitating pubeval"][:, -1],
                "near 0.5",
                (0.45, 0.55),
            ),
            figure(
                "self-play: share won against pubeval",
                scores["self-play"][:, -1],
                "above 0.5",
                (0.5, 1),
            ),
        ],
        [
            Curves(
                "The same network",
                "games trained on",
                "share won against pubeval",
                IMITATION_GAMES,
                scores,
            )
        ],
    )


NEUROGAMMON = Experiment(
    "neurogammon",
    "imitation gets as far as the teacher, and self-play goes past",
    seeds=2,
    arms={
        "imitating pubeval": Arm("backgammon", "imitation", episodes=IMITATION_GAMES[-1]),
        "self-play": Arm("backgammon", "network", episodes=IMITATION_GAMES[-1]),
    },
    measure=functools.partial(strength_by_games, IMITATION_GAMES, {"pubeval": 1000}),
    report=report_neurogammon,
)


def samuels_progress(practice: Practice) -> Measured:
    learner, scores, weights = practice.learner, [], []
    assert isinstance(learner, Samuel)
    for _ in stages(practice, SAMUEL_GAMES):
        scores.append(score_against(practice, "material@depth=3", 100, "depth=3"))
        weights.append(learner.beta.copy())
    return {
        "score": scores,
        **dict(zip(learner.features.names, np.transpose(weights), strict=True)),
    }


def report_samuel(results: Results) -> Report:
    weights = dict(results["Samuel"])
    scores = weights.pop("score")
    largest = sorted(weights, key=lambda name: -abs(weights[name][:, -1].mean()))[:WEIGHTS_DRAWN]
    games = "games against Beta"
    return Report(
        [
            figure("untrained: score against material", scores[:, 0], "at most 0.5", (0, 0.5)),
            figure("1,500 games: score against material", scores[:, -1], "above 0.5", (0.5, 1)),
        ],
        [
            Curves(
                "Strength, at equal depth",
                games,
                "score",
                SAMUEL_GAMES,
                {"against material": scores},
            ),
            Curves(
                "The largest weights",
                games,
                "weight",
                SAMUEL_GAMES,
                {n: weights[n] for n in largest},
            ),
        ],
    )


SAMUEL = Experiment(
    "samuel",
    "with no reward, a checkers program learns what leads to winning pieces",
    seeds=2,
    arms={"Samuel": Arm("checkers", "samuel", episodes=SAMUEL_GAMES[-1])},
    measure=samuels_progress,
    report=report_samuel,
)
