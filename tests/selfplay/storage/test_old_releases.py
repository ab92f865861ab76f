"""What each release stored opens whole. That release wrote these files, and they never change."""

import json
import shutil
from pathlib import Path

import pytest

import selfplay

RELEASES = sorted(Path(__file__).with_name("old_releases").iterdir())


@pytest.fixture(autouse=True, params=RELEASES, ids=lambda folder: folder.name)
def stored(request, in_a_scratch_folder):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


def test_a_run_is_reported_repeated_and_extended():
    rows = [json.loads(line) for line in Path("run/metrics.jsonl").read_text().splitlines()]
    assert selfplay.report("run").groups[0].strength == rows[-1]["strength"]
    assert selfplay.train(config="run/settings.toml").episodes == 20
    extended = selfplay.train(resume="run", episodes=30)
    assert extended.episodes == 30 and extended.metrics[: len(rows)] == rows


def test_a_sweep_is_reported_and_extended():
    assert [row.label for row in selfplay.report("sweep").groups] == ["epsilon=0.1", "epsilon=0.3"]
    runs = selfplay.sweep(resume="sweep", episodes=20).runs
    assert [run.last["episodes"] for run in runs] == [20, 20]


@pytest.mark.parametrize("lines_lost", [0, 4])
def test_a_tournament_keeps_its_games_and_goes_on(lines_lost):
    stored = json.loads(Path("tournament/results.json").read_text())
    lines = Path("tournament/games.jsonl").read_text().splitlines(keepends=True)
    Path("tournament/games.jsonl").write_text(kept := "".join(lines[: len(lines) - lines_lost]))
    result = selfplay.tournament("stones.py", resume="tournament")
    assert Path("tournament/games.jsonl").read_text().startswith(kept)
    assert result.games == stored["games"]
    if not lines_lost:
        scores = {row["agent"]: row["score"] for row in stored["standings"]}
        assert {row.agent: row.score for row in result.standings} == scores


def first_move(name):
    game = selfplay.world(f"{name}.py")
    return str(selfplay.agent(f"{name}.safetensors", game).choose(game.start))


def test_a_checkpoint_of_a_users_unchanged_game_plays():
    assert first_move("stones") == "1"


def test_one_whose_enum_was_not_hashed_plays_once_the_user_vouches_for_the_rules():
    with pytest.raises(selfplay.InputError, match="earlier_versions") as refusal:
        first_move("stones_enum")
    cure, file = str(refusal.value).split()[-1], Path("stones_enum.py")
    file.write_text(file.read_text().replace("largest=9", f"largest=9, {cure}"))
    assert first_move("stones_enum") == "1"


def test_it_is_refused_once_the_rules_are_edited(cli):
    Path("stones.py").write_text(Path("stones.py").read_text().replace("MOST = 3", "MOST = 2"))
    assert cli("match stones.py stones.safetensors random").is_refusal("other rules")


@pytest.mark.parametrize(
    ("game", "file", "said"),
    [("checkers", "game.pdn", "against material@depth=2"), ("backgammon", "game.mat", "pubeval")],
)
def test_a_saved_game_goes_on(cli, monkeypatch, game, file, said):
    before = Path(file).read_text()
    with open("typed", "w+") as nothing:
        monkeypatch.setattr("sys.stdin", nothing)
        outcome = cli("play", game, "--resume", file)
    assert said in outcome.out and "Saved" in outcome.out
    assert Path(file).read_text().replace('; [CubeLimit "1"]\n', "") == before
