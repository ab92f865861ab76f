"""Whole backgammon runs: their speed, memory and strength."""

from benchmarks.measure import Figures, open_spiel_random_games, points, run, score

GAMES = 150_000
MATCH = "match backgammon {} pubeval --games 40000 --json"


def training() -> Figures:
    run("train backgammon --games 16")  # fills the cache
    peer = open_spiel_random_games("backgammon")
    yield "OpenSpiel, random games per CPU-second", f"{peer:,.0f}"
    runs = [run(f"train backgammon --games {GAMES} --workers {n} --out on-{n}") for n in (1, 2)]
    for workers, used in enumerate(runs, 1):
        rate = GAMES / used.cpu_seconds
        yield f"training on {workers}, games per CPU-second", f"{rate:,.0f} = {rate / peer:.2f} x"
    one, two = (used.seconds for used in runs)
    yield "one worker against two", f"{one:.1f} s / {two:.1f} s = {one / two:.2f} x"
    digests = {run(f"inspect on-{workers} --json").json["digest"] for workers in (1, 2)}
    yield "the same weights from both", "yes" if len(digests) == 1 else "NO"
    match = run(MATCH.format("on-2"))
    yield "points a game against pubeval", points(match.json)
    yield "games won against pubeval", score(match.json)


def td_gammon() -> Figures:
    used = run("train backgammon --learner td-gammon --games 300000 --out run")
    yield "300,000 games", f"{used.seconds:.0f} s"
    match = run(MATCH.format("run")).json
    yield "points a game against pubeval", points(match)
    yield "games won against pubeval", score(match)


def memory() -> Figures:
    run("train backgammon --games 16")  # compiling takes memory of its own
    for games in (100_000, 1_000_000):
        used = run(f"train backgammon --games {games} --out {games}")
        yield f"peak memory over {games:,} games", f"{used.megabytes:.0f} MB"
    yield "points a game against pubeval after the last", points(run(MATCH.format(games)).json)
