import csv
import dataclasses
import json
import shutil
from pathlib import Path

import pytest

import selfplay


def figures(result):
    timeless = [dataclasses.replace(match, seconds_per_move=None) for match in result.matches]
    return dataclasses.replace(result, matches=timeless)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return selfplay.train(
        "hypergammon-2", games=6000, out=tmp_path_factory.mktemp("runs") / "run"
    ).path


@pytest.fixture
def run(trained):
    shutil.copytree(trained, "run")
    for snapshot in sorted(Path("run/snapshots").iterdir())[1:-1]:
        if int(snapshot.stem) != 304:
            snapshot.unlink()
    return "run"


def test_a_run_enters_its_snapshots_and_the_best_is_named(run, cli):
    outcome = cli("tournament hypergammon-2 run pubeval random --games 600 --out t")
    assert outcome.err.index("depth 1 for 3") < outcome.err.index("6,000 games to play: about")
    result = json.loads(Path("t/results.json").read_text())
    assert result["standings"][0]["agent"] == "run at 6,000"
    assert (result["anchor"], result["best"]) == ("pubeval", "run/snapshots/000006000.safetensors")
    assert {row["games"] for row in result["standings"]} == {2400} and len(result["matches"]) == 10
    assert f"Best: {result['best']}" in outcome.out and "points" in outcome.out
    assert Path("t/ratings.png").read_bytes().startswith(b"\x89PNG")
    assert len(Path("t/matches.csv").read_text().splitlines()) == 11


def test_a_gauntlet_plays_only_the_first_against_the_rest():
    result = selfplay.tournament(
        "tic-tac-toe", ["perfect", "random", "mcts@simulations=9"], 40, gauntlet=True
    )
    assert [match.agents[0] for match in result.matches] == [
        "perfect"
    ] * 2 and result.anchor == "perfect"


def test_the_result_does_not_depend_on_the_workers(run):
    one, three = (
        selfplay.tournament("hypergammon-2", [run, "random"], 300, workers=n) for n in (1, 3)
    )
    assert figures(one) == figures(three)


@pytest.mark.parametrize("kept", [0, 0.3, 0.9])
def test_a_killed_tournament_resumes_to_the_same_result_with_the_same_weights(run, kept):
    agents = ["run/latest.safetensors", "run/snapshots/000000304.safetensors", "pubeval"]
    whole = selfplay.tournament("hypergammon-2", agents, 200, out="t")
    games = Path("t/games.jsonl").read_bytes()
    Path("t/games.jsonl").write_bytes(games[: int(kept * len(games))])
    assert figures(selfplay.tournament(resume="t")) == figures(whole)

    Path("t/games.jsonl").write_bytes(games[: int(kept * len(games))])
    selfplay.train(resume=run, games=6100)
    resumed = selfplay.tournament(resume="t")
    assert resumed.standings == whole.standings
    assert whole.best == "run/latest.safetensors" and resumed.best.startswith("t/entrants/")


def test_refusals(run, cli):
    selfplay.tournament("hypergammon-2", [run], 2, out="t")
    assert cli("tournament hypergammon-2 run --out t").is_refusal("already holds a tournament")
    assert cli("tournament --resume t --games 50").is_refusal("keeps its own --games")
    assert cli("tournament checkers --resume t").is_refusal("begun with 'hypergammon-2'")
    assert cli("tournament --resume run").is_refusal("holds no tournament")
    assert cli("tournament hypergammon-2 pubeval").is_refusal("two agents or more")
    assert cli("tournament hypergammon-2 run random --anchor pubeval").is_refusal("unknown anchor")
    assert cli("tournament hypergammon-2 run --games 1e9").is_refusal("the limit is")
    first, second, *_ = Path("t/entrants").iterdir()
    shutil.copy(first, second)
    assert cli("tournament --resume t").is_refusal("is missing or changed")


@pytest.mark.parametrize(
    "arguments",
    [
        "tic-tac-toe perfect perfect@depth=2",  # all draws
        "backgammon pubeval random",  # a clean sweep
        "checkers material material random",  # one agent twice
        "hypergammon-2 a/x.safetensors b/x.safetensors",
    ],
)
def test_awkward_fields_give_a_sensible_table(run, cli, arguments):
    for folder, source in (
        ("a", "run/latest.safetensors"),
        ("b", "run/snapshots/000000000.safetensors"),
    ):
        Path(folder).mkdir()
        shutil.copy(source, f"{folder}/x.safetensors")
    result = cli("tournament --games 20 --json", arguments).json
    standings = result["standings"]
    assert len({row["agent"] for row in standings}) == len(arguments.split()) - 1
    for row in standings:
        low, high = row["elo_interval"]
        assert row["agent"] == result["anchor"] or (
            (low is None or low < row["elo"] - 9) and (high is None or high > row["elo"] + 9)
        )
    assert "nan" not in cli("tournament --games 20", arguments).out.lower()


def test_an_agent_entered_twice_does_not_double_the_evidence():
    one, other = (selfplay.train("checkers", games=16, seed=seed).checkpoint for seed in (1, 2))

    def width(agents):
        standings = selfplay.tournament("checkers", agents, anchor=str(one)).standings
        low, high = next(row.elo_interval for row in standings if row.agent == str(other))
        return high - low

    assert width([one, one, one, other]) > 0.8 * width([one, other])


def test_names_stay_text_in_the_files(run):
    names = ["=SUM(A1)", r"_$\frac$"]
    for name in names:
        shutil.copy("run/latest.safetensors", name)
    selfplay.tournament("hypergammon-2", names, 2, out="t")
    with open("t/standings.csv", newline="") as file:
        assert {row["agent"] for row in csv.DictReader(file)} == {"'=SUM(A1)", names[1]}


@pytest.mark.parametrize(
    ("name", "value"), [("tic-tac-toe", 0), ("hypergammon-1", 0.31426), ("hypergammon-2", 0.11333)]
)
def test_solved_values(cli, name, value):
    solved = cli("solve --json", name).json
    assert solved["value"] == pytest.approx(value, abs=5e-6)
    assert name != "tic-tac-toe" or solved["states"] == 5478


@pytest.mark.parametrize("name", ["checkers", "backgammon", "hypergammon"])
def test_a_large_game_is_refused(cli, name):
    assert cli("solve", name).is_refusal("too large")


def test_loss_against_perfect_play():
    perfect, pubeval, random = (
        selfplay.evaluate("hypergammon-2", name, 200).loss_per_move
        for name in ("perfect", "pubeval", "random")
    )
    assert 0 == perfect < pubeval < random
    assert selfplay.evaluate("hypergammon", "random", 2).loss_per_move is None


def test_imitation_learns_its_teachers_moves_and_any_agent_can_teach(cli):
    run = selfplay.train("backgammon", learner="imitation", games=2000)
    assert (
        -0.35
        < selfplay.match("backgammon", run, "pubeval", 1000, judge="none").points_per_game
        < 0.2
    )
    assert (
        selfplay.train(
            "backgammon", learner="imitation", games=16, settings={"teacher": run.path}
        ).episodes
        == 16
    )
    assert cli("train backgammon --learner imitation --set teacher=nobody").is_refusal(
        "unknown agent"
    )


@pytest.mark.parametrize(("games", "is_fresh"), [(200, True), (1000, False)])
def test_the_final_repeats_no_opening_or_says_that_it_does(cli, games, is_fresh):
    said = cli(f"tournament tic-tac-toe perfect random --games {games} --out t").out
    openings = {"main": set(), "final": set()}
    for row in map(json.loads, Path("t/games.jsonl").read_text().splitlines()):
        openings[row["pairing"][0]].update(row["opening"])
    assert len(openings["final"]) >= 30
    assert openings["main"].isdisjoint(openings["final"]) == is_fresh == ("fresh" in said)
