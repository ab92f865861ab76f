"""How long a user waits before anything happens."""

import statistics

from benchmarks.measure import Figures, run

CACHE = {"SELFPLAY_CACHE": "cache"}
# With no input, `play` leaves as soon as it has shown the first board.
COMMANDS = ("--help", "match backgammon run pubeval --games 2", "play backgammon", "play checkers")
TRAIN = "train backgammon --games 16"


def startup() -> Figures:
    cold, warm = run(f"{TRAIN} --out run", **CACHE), run(TRAIN, **CACHE)
    yield "a first run of 16 games, compiling", f"{cold.seconds:.1f} s"
    yield "the same again", f"{warm.seconds:.1f} s"
    for arguments in COMMANDS:
        run(arguments, **CACHE)
        seconds = statistics.median(run(arguments, **CACHE).seconds for _ in range(5))
        yield f"selfplay {arguments}", f"{seconds:.2f} s"
