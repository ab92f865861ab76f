"""Checkers: the speed of the rules, and the strength of each learner."""

import time

import selfplay
from benchmarks.measure import Figures, open_spiel_random_games, run, score
from games.checking.perft import perft

PERFT_12 = 388_623_673  # as Aart Bik counted
SEEDS, GAMES = range(5), 300_000


def rules() -> Figures:
    start, peer = selfplay.world("checkers").start, open_spiel_random_games("checkers")
    perft(start, 1)  # compiles
    started = time.process_time()
    leaves = perft(start, 12)[-1]
    rate = leaves / (time.process_time() - started)
    yield "OpenSpiel, random games per CPU-second", f"{peer:,.0f}"
    yield "perft(12)", f"{leaves:,}, which is {'right' if leaves == PERFT_12 else 'WRONG'}"
    yield "leaves per CPU-second", f"{rate:,.0f}"
    run("match checkers random random --games 2")  # compiles
    rate = GAMES / run(f"match checkers random random --games {GAMES} --workers 1").cpu_seconds
    yield "our random games per CPU-second", f"{rate:,.0f} = {rate / peer:.2f} x"


def linear() -> Figures:
    for seed in SEEDS:
        run(f"train checkers --learner linear --set features=mitchell --seed {seed} --out m{seed}")
        untrained = f"m{seed}/snapshots/000000000.safetensors"
        match = run(f"match checkers m{seed}@depth=4 {untrained}@depth=4 --json").json
        weights = run(f"inspect m{seed} --json").json["model"]["weights"]
        crown = f"{weights['own kings']:+.3f} own, {weights['opposing kings']:+.3f} opposing"
        yield (
            f"mitchell, seed {seed}, against its untrained self",
            f"{score(match)}; a crown: {crown}",
        )
    for learner in ("linear", "samuel"):
        run(f"train checkers --learner {learner} --out {learner}")
        match = run(f"match checkers {learner}@depth=4 material@depth=4 --json").json
        yield f"{learner} with Samuel's terms, against material", score(match)


def network() -> Figures:
    used = run("train checkers --out run")
    yield "the default run", f"{used.seconds:.0f} s, {used.cpu_seconds:.0f} CPU-seconds"
    for opponent in ("guicheckers@depth=12", "pretrained@time=0.02"):
        match = run(f"match checkers run@time=0.02 {opponent} --json").json
        times = " against ".join(f"{1000 * seconds:.1f}" for seconds in match["seconds_per_move"])
        yield f"time=0.02 against {opponent}", f"{score(match)}, at {times} ms"
