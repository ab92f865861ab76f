"""Experiments in which a game is learned by self-play."""

import selfplay
from selfplay.experiments.experiment import (
    Arm,
    Curves,
    Experiment,
    Measured,
    Report,
    Results,
    figure,
)
from selfplay.in_memory import Practice

GAMES = (0, 500, 1000, 2000, 4000, 7000, 10_000, 15_000, 20_000)
OPPONENTS = {"random": 200, "pubeval": 600}  # and the games of each match


def strength_by_games(practice: Practice) -> Measured:
    scores: dict[str, list[float]] = {opponent: [] for opponent in OPPONENTS}
    for games in GAMES:
        if games:
            practice.train(games - practice.learner.episodes)
        for opponent, length in OPPONENTS.items():
            seed = practice.plan.seed
            played = selfplay.match(
                practice.world, practice.agent, opponent, length, seed=seed, workers=1
            )
            scores[opponent].append(played.score)
    return scores


def report_gammon(results: Results) -> Report:
    scores = results["TD-Gammon"]
    lines = {f"against {opponent}": runs for opponent, runs in scores.items()}
    return Report(
        [
            figure("untrained: share won against pubeval", scores["pubeval"][:, 0], "near 0"),
            figure("20,000 games: share won against random", scores["random"][:, -1], "near 1"),
            figure(
                "20,000 games: share won against pubeval", scores["pubeval"][:, -1], "nearing 0.5"
            ),
        ],
        [
            Curves(
                "40 hidden units",
                "games of self-play",
                "share won",
                GAMES,
                lines,
                y_limits=(0, 1.02),
            )
        ],
    )


TD_GAMMON = Experiment(
    "td-gammon",
    "a network learns backgammon from the results of its own games",
    seeds=2,
    arms={"TD-Gammon": Arm("backgammon", "td-gammon", episodes=GAMES[-1])},
    measure=strength_by_games,
    report=report_gammon,
)
