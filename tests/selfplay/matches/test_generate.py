import numpy as np
import pytest

import selfplay


@pytest.mark.parametrize("name", ["tic-tac-toe", "checkers", "backgammon"])
def test_the_rows_are_legal_games_with_their_results(name):
    game = selfplay.world(name)
    features = next(iter(game.features))
    rows = selfplay.generate(game, "pretrained", 6, features=features, seed=2)
    assert set(rows["game"]) == set(range(6)) and len({*map(bytes, rows["board"])}) > 12
    for number in range(6):
        position, played = game.start, rows[rows["game"] == number]
        for row in played:
            assert (bytes(position), position.seat) == (row["board"].tobytes(), row["seat"])
            assert (row["features"] == selfplay.features(position, features)).all()
            dice = tuple(row["roll"].tolist()) if game.has_dice else ()
            position = position.moves(dice)[row["move"]].position
            assert bytes(position) == row["afterstate"].tobytes()
        assert played["result"][-1] == -(position.result or 0)
        assert (played["result"][1:] == -played["result"][:-1]).all()


def test_the_value_is_that_of_the_best_move_for_the_side_to_move():
    game = selfplay.world("backgammon")
    for row in selfplay.generate(game, "pretrained", 1)[:20]:
        position = selfplay.Position(game, row["board"], row["seat"])
        best = selfplay.rate_moves("pretrained", position, row["roll"].tolist())[0]
        assert row["value"] == pytest.approx(best.value, abs=1e-5)


def test_the_file_holds_the_same_rows_for_any_workers_and_is_never_overwritten(cli):
    rows = selfplay.generate("checkers", "material", 40, seed=1, workers=1)
    command = "generate checkers material --games 40 --seed 1 --workers 2 --out games.npy"
    assert cli(command, "--json").json["rows"] == len(rows)
    assert np.load("games.npy").tobytes() == rows.tobytes()
    assert cli(command).is_refusal("--force")


def test_a_stopped_file_holds_whole_games():
    def stop(games, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        selfplay.generate("tic-tac-toe", "random", 10**6, out="games.npy", progress=stop)
    rows = np.load("games.npy")
    whole = selfplay.generate("tic-tac-toe", "random", int(rows["game"][-1]) + 1)
    assert rows.tobytes() == whole.tobytes()


def test_patterns_are_the_inputs_that_a_torch_module_takes():
    game = selfplay.world("checkers")
    rows = selfplay.generate(game, "random", 1, features="blocks")
    assert (rows["features"][0] == selfplay.features(game.start, "blocks")).all()
    assert (np.diff(rows["features"]) > 0).all()  # each pattern has places of its own
