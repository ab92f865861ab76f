"""Luck adjustment: how much it narrows an interval, and that it leaves the mean true."""

import selfplay
from benchmarks.coverage import covered
from benchmarks.measure import Figures, run
from selfplay.support.statistics import Sample

SEEDS, GAMES = 400, 200


def luck() -> Figures:
    for opponent in ("gnubg@ply=0", "pubeval"):
        match = f"match backgammon pretrained {opponent} --games 2000 --json --judge"
        raw, judged = (run(f"{match} {judge}") for judge in ("none", "pretrained"))
        (low, high), (lower, higher) = (
            judged.json[key] for key in ("adjusted_interval", "points_interval")
        )
        fewer, longer = ((higher - lower) / (high - low)) ** 2, judged.seconds / raw.seconds
        yield (
            f"against {opponent}",
            f"{fewer:.0f} times fewer games, each {longer:.1f} times as long",
        )
    yield from bias()


def bias() -> Figures:
    game = selfplay.world("hypergammon-2")
    agents = [selfplay.agent(name, game) for name in ("perfect", "pubeval")]
    truth = selfplay.match(game, *agents, 4_000_000, judge="none", seed=SEEDS)
    low, high = truth.points_interval
    yield (
        "perfect against pubeval, as played",
        f"{truth.points_per_game:+.4f} +/- {(high - low) / 2:.4f}",
    )
    judges = {"pretrained": "pretrained", "untrained": selfplay.train(game, games=1).checkpoint}
    for label, name in judges.items():
        judge = selfplay.agent(name, game)
        found = [selfplay.match(game, *agents, GAMES, judge=judge, seed=n) for n in range(SEEDS)]
        means = Sample([match.adjusted_points_per_game for match in found])
        held = covered((match.adjusted_interval for match in found), truth.points_per_game)
        error = means.t_interval()[1] - means.mean
        short = (selfplay.match(game, *agents, 10, judge=judge, seed=n) for n in range(SEEDS))
        held += ", and for 10 games in " + covered(
            (match.adjusted_interval for match in short), truth.points_per_game
        )
        yield f"judged by {label}", f"{means.mean:+.4f} +/- {error:.4f}; intervals hold in {held}"
