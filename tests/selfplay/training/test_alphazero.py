import json
import shutil
from pathlib import Path

import pytest
import torch

import selfplay
from selfplay.storage.checkpoint import read_raw

EXAMPLES = Path(__file__).parents[3] / "examples"
QUICK = {"simulations": 4, "round": 16, "games_at_once": 8, "batch": 32, "replay": 500}
TRAIN = "train tic-tac-toe --learner alphazero --games 48 " + " ".join(
    f"--set {name}={value}" for name, value in QUICK.items()
)
OWN = """
import math, torch
class model(torch.nn.Module):
    def __init__(self, inputs, policy):
        super().__init__()
        self.norm, self.drop = torch.nn.BatchNorm1d(math.prod(inputs)), torch.nn.Dropout(0.2)
        self.layer = torch.nn.Linear(math.prod(inputs), math.prod(policy) + 1)
    def forward(self, planes):
        out = self.layer(self.drop(self.norm(planes.view(len(planes), -1))))
        return out[:, 1:], out[:, 0].tanh()
    def optimiser(self, rate):
        return torch.optim.Adam(self.parameters(), rate)
"""


@pytest.fixture(autouse=True)
def with_short_measurements(monkeypatch):
    for name in ("MEASURED", "MEASURED_AT_END"):
        monkeypatch.setattr(f"selfplay.training.strength.{name}", (2, 2))


@pytest.fixture
def run(cli):
    Path("own.py").write_text(OWN)
    return cli(TRAIN, "--set model=own.py --out run")


def digest(run):
    return selfplay.inspect(run)["digest"]


def test_it_learns_tic_tac_toe_so_that_no_play_beats_it():
    game = selfplay.world("tic-tac-toe")
    settings = {"round": 64, "blocks": 1, "reuse": 8}
    agent = selfplay.agent(
        selfplay.train(game, learner="alphazero", games=3000, settings=settings), game
    )

    def can_lose(position, is_its_turn):
        if position.result is not None:
            return is_its_turn and position.result < 0
        moves = [agent.choose(position)] if is_its_turn else position.moves()
        return any(can_lose(move.position, not is_its_turn) for move in moves)

    assert not can_lose(game.start, True) and not can_lose(game.start, False)


@pytest.mark.parametrize("name", ["race.py", "kalah.py"])
def test_its_policy_alone_learns_games_with_dice_and_extra_turns(name):
    game = str(EXAMPLES / name)
    settings = {"simulations": 8, "round": 32, "games_at_once": 32, "channels": 32, "blocks": 1}
    settings["reuse"] = 8
    run = selfplay.train(game, learner="alphazero", steps=8000, settings=settings)
    assert selfplay.match(game, selfplay.agent(run, game, nodes=1), "random", 256).score > 0.6


def test_workers_and_resuming_do_not_change_the_weights_of_an_own_module(run, cli):
    class Stopper(selfplay.Watcher):
        def progressed(self, episodes, seconds):
            if episodes == 32:
                raise KeyboardInterrupt

    settings, state = QUICK | {"model": "own.py"}, torch.get_rng_state()
    options = {"learner": "alphazero", "games": 48, "settings": settings, "out": "other"}
    with pytest.raises(KeyboardInterrupt):
        selfplay.train("tic-tac-toe", watcher=Stopper(), workers=1, **options)
    assert cli("train --resume other").is_refusal("--set model=FILE.py")
    assert cli("train --resume other --set model=own.py --workers 3").status == 0
    assert digest("other") == digest("run") and torch.equal(state, torch.get_rng_state())
    assert "optimiser.Adam.0.exp_avg" in read_raw(Path("run/latest.safetensors"))[1]


def test_nothing_stored_names_the_module_and_using_it_needs_the_file(run, cli):
    assert "run@model=own.py" in run.out
    assert not any(b"own.py" in file.read_bytes() for file in Path("run").rglob("*.*"))
    assert cli("match tic-tac-toe run random").is_refusal("RUN@model=FILE.py")
    assert cli("inspect run --json").json["model"]["parameters"] > 0
    Path("wider.py").write_text(OWN.replace("+ 1)", "+ 2)").replace("1:]", "2:]"))
    assert cli("match tic-tac-toe run@model=wider.py random").is_refusal("'layer.weight' has the")
    shutil.copy(EXAMPLES / "resnet.py", ".")
    assert cli("match tic-tac-toe run@model=resnet.py random").is_refusal("does not fit")
    assert cli("match tic-tac-toe pretrained@model=own.py random").is_refusal("leave out model")
    Path("run.toml").write_text('world = "tic-tac-toe"\nlearner = "alphazero"\nmodel = "own.py"')
    assert cli("train --config run.toml").is_refusal("may not name")


def test_its_agent_is_matched_analysed_rated_and_trained_further(run, cli):
    agent = "run@model=own.py"
    match = f"match tic-tac-toe {agent} mcts@simulations=5 --games 70 --json --workers"
    one, two = (cli(match, count).json for count in "12")
    assert one | {"seconds_per_move": 0} == two | {"seconds_per_move": 0}
    for search in ("depth=2", "time=0.002", "noise=0.1", "nodes=20,search=best-first"):
        assert cli(f"match tic-tac-toe {agent},{search} random --games 2").status == 0
    assert len(selfplay.rate_moves(agent, selfplay.world("tic-tac-toe").start)) == 9
    assert cli(f"tournament tic-tac-toe {agent} random --games 4 --out table").status == 0
    assert cli("tournament --resume table").is_refusal("name all the agents again")
    assert cli("train --resume run --set model=own.py --games 64").status == 0
    again = f"tournament tic-tac-toe {agent} random --resume table"
    assert cli(again).status == 0
    assert cli(TRAIN, "--from run --set model=own.py --seeds 2").status == 0
    assert cli(TRAIN, "--sweep model=resnet,own.py").is_refusal("model cannot be swept")
    Path("own.py").write_text(OWN.replace("Adam", "AdamW"))
    assert cli(again).is_refusal("the model of")
    assert cli("train --resume run --set model=own.py --games 99").is_refusal("another optimiser")


def test_analysis_visits_every_move_of_a_wide_board():
    game = selfplay.world(str(EXAMPLES / "hex.py"))
    agent = selfplay.agent(selfplay.Practice(game, "alphazero", QUICK), game, nodes=2)
    assert selfplay.rate_moves(agent, game.start)[0].nodes == 1 + 49


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("import math", "def loss(): pass\nimport math", "make it the module's method"),
        ("self.drop(", "torch.nn.functional.dropout(", "not be random in eval mode"),
        ("return torch.optim", "torch.optim", "must return one torch optimiser"),
        ("__init__()", "__init__(); self.register_buffer('m', torch.zeros(1).log())", "'m' is not"),
    ],
)
def test_a_slip_in_a_module_is_named_before_any_work(cli, old, new, cause):
    Path("own.py").write_text(OWN.replace(old, new))
    assert cause in cli(TRAIN, "--set model=own.py --out run").err and not Path("run").exists()


def test_games_in_step_are_those_played_one_by_one(run, monkeypatch):
    def play(file):
        selfplay.match("tic-tac-toe", "run@model=own.py", "random", 6, record=file)
        return Path(file).read_text()

    in_step = play("a.txt")
    monkeypatch.setattr("selfplay.matches.pairs.PAIRS_IN_STEP", 1)
    assert play("b.txt") == in_step


def test_a_factory_in_python_with_its_own_loss():
    names, seen = {}, []
    exec(OWN, names)

    class Own(names["model"]):
        def loss(self, logits, values, policy, returns):
            seen.append(policy.sum(1).mean().item())
            return 7 + 0 * values.sum()

    settings = QUICK | {"model": Own}
    run = selfplay.train("tic-tac-toe", learner="alphazero", games=16, settings=settings)
    assert set(seen) == {1} and run.metrics[-1]["loss"] == pytest.approx(7)
    again = selfplay.agent(run.checkpoint, "tic-tac-toe", model=Own)
    assert selfplay.match("tic-tac-toe", run, again, 2).score == 0.5
    assert len(selfplay.tournament("tic-tac-toe", [run, "random"], 2).standings) == 3
    assert selfplay.train(start_from=run, games=2, settings=QUICK).plan.model is Own


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("1 / 0", "own.py, line 10: ZeroDivisionError"),
        ("out[:, 2:], out[:, 0]", "must be ("),
        ("out[:, 1:], out[:, 0] * math.nan", "NaN"),
        ("out", "two tensors"),
    ],
)
@pytest.mark.parametrize("when", ["", "self.training and "])
def test_a_faulty_module_stops_the_run_and_leaves_the_last_checkpoint(cli, fault, cause, when):
    good = "out[:, 1:], out[:, 0].tanh()"
    late = f"{when}self.norm.num_batches_tracked > 9"
    Path("own.py").write_text(OWN.replace(good, f"({fault}) if {late} else ({good})"))
    stopped = cli(TRAIN.replace("48", "320"), "--set model=own.py --out run")
    assert stopped.status == 1 and cause in stopped.err.splitlines()[-1]
    assert 0 < selfplay.inspect("run")["episodes"] < 320
    assert json.loads(Path("run/metrics.jsonl").read_text().splitlines()[-1])["episodes"] < 320
