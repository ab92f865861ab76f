"""How well the default settings learn, over ten seeds."""

import statistics
import time
from collections.abc import Callable, Iterator

import selfplay
from benchmarks.measure import Figures
from games.tasks.cart_pole import HOUR
from selfplay.experiments.control import is_good

SEEDS = range(10)


def trained(world: str, learner: str | None = None) -> Iterator[selfplay.Practice]:
    for seed in SEEDS:
        practice = selfplay.Practice(world, learner, seed=seed)
        practice.train()
        yield practice


def reaching(
    target: float, world: str, learner: str | None, score: Callable[[selfplay.Practice], float]
) -> tuple[str, str]:
    started = time.process_time()
    scores = [score(practice) for practice in trained(world, learner)]
    seconds = (time.process_time() - started) / len(SEEDS)
    return (
        f"{learner or 'default'} on {world}: seeds at {target:,g}",
        f"{sum(score >= target for score in scores)} of {len(SEEDS)}, scoring"
        f" {min(scores):,.6g} to {max(scores):,.6g}, in {seconds:.1f} CPU-seconds each",
    )


def exact_return(practice: selfplay.Practice) -> float:
    return selfplay.solve(practice.world, practice.agent).return_within_limit


def mean_return(practice: selfplay.Practice) -> float:
    return selfplay.evaluate(practice.world, practice.agent, 100, workers=1).mean_return


def toy_text() -> Figures:
    yield reaching(0.70, "gym:FrozenLake-v1", "q-learning", exact_return)
    yield reaching(7.5, "gym:Taxi-v4", "q-learning", exact_return)


def gym_cart_pole() -> Figures:
    yield reaching(475, "gym:CartPole-v1", None, mean_return)


def neural_q() -> Figures:
    yield reaching(475, "gym:CartPole-v1", "neural-q", mean_return)


def pole_hour() -> Figures:
    yield reaching(HOUR, "cart-pole", "boxes", lambda p: p.learner.metrics()["longest_episode"])
    hours = [
        selfplay.evaluate("cart-pole", practice.agent, 100, workers=1).cut_off
        for practice in trained("cart-pole")
    ]
    yield (
        "default, frozen: fresh starts that last an hour",
        f"{statistics.mean(hours):.1%}, from {min(hours):.0%} to {max(hours):.0%} by seed",
    )


def gng_q() -> Figures:
    runs = list(trained("unit-square", "gng-q"))
    good = sum(is_good(practice.agent.policy()) for practice in runs)
    regions = statistics.median(practice.learner.describe()["regions"] for practice in runs)
    yield "gng-q on unit-square: seeds that are good", f"{good} of {len(SEEDS)}"
    yield "median regions", f"{regions:g}"
