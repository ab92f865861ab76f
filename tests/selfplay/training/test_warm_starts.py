import dataclasses
from pathlib import Path

import pytest

import selfplay
from selfplay.storage.checkpoint import Checkpoint

EXAMPLES = Path(__file__).parents[3] / "examples"


def values(agent, position, dice=None):
    return {one.move: one.value for one in selfplay.rate_moves(agent, position, dice)}


def untrained(run):
    return min((run.path / "snapshots").iterdir())


def digest(path):
    return selfplay.inspect(path)["digest"]


@pytest.mark.parametrize(
    ("learner", "narrow", "wide"), [("network", [16, 8], [40, 20]), ("td-gammon", 10, 30)]
)
def test_a_wider_network_begins_by_computing_the_same(learner, narrow, wide):
    game = selfplay.world("hypergammon-1")
    parent = selfplay.train(game, learner=learner, games=300, settings={"hidden": narrow})
    child = selfplay.train(start_from=parent, games=300, settings={"hidden": wide})
    before = values(parent, game.start, (3, 1))
    assert values(untrained(child), game.start, (3, 1)) == pytest.approx(before, abs=1e-5)
    assert values(child, game.start, (3, 1)) != pytest.approx(before, abs=1e-5)
    assert child.plan.settings.rate.start < parent.plan.settings.rate.start / 5
    assert digest(parent) in (child.path / "settings.toml").read_text()
    with pytest.raises(selfplay.InputError, match="may only be made wider"):
        selfplay.train(start_from=child, settings={"hidden": narrow})


def test_a_warm_start_repeats_and_resumes_without_its_parent(cli):
    assert cli("train tic-tac-toe --learner linear --games 200 --out parent").status == 0
    assert cli("train --from parent --games 100 --out child").status == 0
    assert cli("train --config child/settings.toml --out again").status == 0
    assert digest("child") == digest("again")
    assert cli("train --resume parent --games 300").status == 0
    assert cli("train --config child/settings.toml").is_refusal("has changed")
    Path("parent").rename("gone")
    assert cli("train --resume child --games 200 --json").json["episodes"] == 200


@pytest.mark.parametrize("game", ["tic-tac-toe", "checkers", "backgammon"])
def test_a_run_can_start_from_the_shipped_agent(game):
    game = selfplay.world(game)
    run, dice = selfplay.train(game, start_from="pretrained", games=4), next(iter(game.rolls))
    assert values(untrained(run), game.start, dice) == values("pretrained", game.start, dice)


def test_a_table_is_taken_over():
    parent = selfplay.train("cliff", episodes=300)
    child = selfplay.train(start_from=parent.checkpoint, episodes=1)
    assert selfplay.evaluate("cliff", untrained(child), 1).mean_return == -13


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("backgammon --from random", "has learned nothing"),
        ("backgammon --from pretrained@depth=2", "no search options"),
        ("checkers --from pretrained --learner linear", "cannot start from"),
        ("backgammon --from pretrained --set features=raw", "cannot start from"),
        ("backgammon --from nowhere/at-all", "nowhere"),
    ],
)
def test_an_unfit_parent_is_refused_before_anything_is_written(cli, words, cause):
    assert cli("train", words).is_refusal(cause)
    assert not Path("checkpoints").exists()


def test_a_learner_may_be_a_file_or_a_class(cli):
    Path("mine.py").write_text((EXAMPLES / "monte_carlo" / "monte_carlo.py").read_text())
    assert cli("train tic-tac-toe --learner mine.py --games 50 --out run").status == 0
    assert cli("train --resume run --learner mine.py --games 80 --json").json["episodes"] == 80
    assert cli("match tic-tac-toe run@learner=mine.py,depth=2 random --games 2").status == 0
    names = {"__name__": __name__}
    exec(Path("mine.py").read_text(), names)
    run = selfplay.train("tic-tac-toe", learner=names["MonteCarlo"], games=50)
    assert selfplay.match("tic-tac-toe", run, "random", 2).games == 2
    Path("empty.py").write_text("x = 1")
    assert cli("train tic-tac-toe --learner empty.py").is_refusal("one subclass")


def test_a_pruning_network_plays_is_shipped_and_is_inherited():
    settings = {"shortlist": 3, "pruning_features": "raw", "rolls": 3, "hidden": 16}
    run = selfplay.train("hypergammon-2", games=200, settings=settings)
    dataclasses.replace(Checkpoint.load(run.checkpoint), plays_only=True).save(
        Path("slim.safetensors")
    )
    board = selfplay.world("hypergammon-2").start.board
    child = selfplay.train(start_from="slim.safetensors", games=1, settings=settings | {"rate": 0})
    values = set()
    for name in (run, "slim.safetensors", child):
        with selfplay.agent(name, "hypergammon-2").playing() as search:
            values.add(search.pruning_net.value(board))
            assert search.shortlist and search.pruning_net.feature_count == 198
    assert len(values) == 1
    with pytest.raises(selfplay.InputError, match="pruning_features must name"):
        selfplay.train("hypergammon-2", settings=settings | {"pruning_features": "none"})
