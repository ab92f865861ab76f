"""How time and memory grow below the limits of docs/limits.md, and what a refusal costs."""

import itertools
import resource
from pathlib import Path

from benchmarks.measure import Figures, Usage, run

MEMORY_CAP = 2 * 2**30
DIFFERENT_GAMES = 250

PDN, MAT, TOML = "replay checkers FILE", "replay backgammon FILE", "train --config FILE"
WINDY = "x = -1 restart\nwind =" + " 100" * 100 + "\n" + "x" * 100 + "\n"

# A command, and its FILE as pieces, each with how often it is repeated.
BEYOND: dict[str, tuple[str, dict[str, int]]] = {
    "a record of 200 MB": (PDN, {"11-15 \n" * 1000: 28_600}),
    "300,000 games": (PDN, {"9-13 *\n": 300_000}),
    "a game of 40,000 turns": (PDN, {'[FEN "B:WK32:BK1"] ': 1, "1-5 32-28 5-1 28-32 ": 10_000}),
    "a comment of 99 MB, never closed": (PDN, {"{": 1, "a\n" * 500: 99_000}),
    "a million variations, never closed": (PDN, {"9-13": 1, "(": 10**6}),
    "a .mat game of 99 MB": (MAT, {"Game 1\n": 1, "abc\n" * 250: 99_000}),
    "a .mat line of 4 MB": (MAT, {"Game 1\na": 1, " " * 1000: 4000, "b": 1}),
    "a settings file of 2 MB": (TOML, {"#": 2_000_000}),
    "lists nested 400,000 deep": (TOML, {"a = ": 1, "[": 400_000}),
    "a key of 400,000 parts": (TOML, {"a.": 400_000, "a = 1": 1}),
    "a map of 999 by 999": ("solve FILE", {"S" * 999 + "\n": 999}),
    "a map with 400 million outcomes": ("solve FILE", {WINDY: 1, "S" * 100 + "\n": 99}),
    "depth 1,000": ("match checkers material@depth=1000 random", {}),
    "a layer of a million units": ("train backgammon --set hidden=1000000", {}),
    "a table for checkers": ("train checkers --learner q-learning", {}),
    "a sweep of a million runs": ("train cliff --seeds 1000000", {}),
    "501 agents": ("tournament tic-tac-toe" + " random" * 501, {}),
}


def write_pieces(name: str, pieces: dict[str, int]) -> None:
    """Never all in memory, since a command's peak counts that of the process that starts it."""
    with Path(name).open("w", encoding="utf-8") as file:
        for piece, times in pieces.items():
            file.writelines(itertools.repeat(piece, times))


def cost(usage: Usage) -> str:
    return f"{usage.cpu_seconds:.1f} CPU-seconds, {usage.megabytes:,.0f} MB"


def long_files() -> Figures:
    run(f"match checkers random random --games {DIFFERENT_GAMES} --record games.pdn")
    games = Path("games.pdn").read_text("utf-8")
    for count in (5000, 50_000):
        write_pieces("many.pdn", {games + "\n": count // DIFFERENT_GAMES})
        usage = run("replay checkers many.pdn --json")
        turns = sum(game["plies"] for game in usage.json["games"])
        yield f"replay of {count:,} games, {turns:,} turns", cost(usage)


def large_tournaments() -> Figures:
    run("tournament checkers material@noise=1 random --games 2 --workers 1")  # compiles
    for count in (10, 100):
        agents = " ".join(f"material@noise={(1 + number) / count}" for number in range(count))
        usage = run(f"tournament checkers {agents} --games 20 --workers 1 --out {count} --json")
        yield f"{count} agents, {usage.json['games']:,} games", cost(usage)


def refusals() -> Figures:
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, before[1]))  # commands inherit it
    try:
        for label, (command, pieces) in BEYOND.items():
            write_pieces("input.txt", pieces)
            usage = run(command.replace("FILE", "input.txt"), statuses=(1, 2))
            cause = usage.errors.strip() or usage.output.strip()
            yield label, f"{cost(usage)}: {cause[:110]}"
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
