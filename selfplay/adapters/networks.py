"""A trained network as a plain torch module, and the features that it takes."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from games.catalog import WorldLike, find_world
from games.core.game import Game
from games.core.position import Position
from games.errors import InputError
from learners.features import find_features, network_inputs
from learners.network.inference import RELU, SIGMOID, SQUARED_RELU, Network
from learners.network.pattern_network import NO_ROW, PatternNetwork
from selfplay.storage.checkpoint import Checkpoint
from selfplay.storage.pretrained_files import shipped_checkpoints
from selfplay.storage.run_folder import checkpoint_at
from selfplay.support.files import PathLike, as_checkpoint

if TYPE_CHECKING:
    import torch


def features(
    positions: Position | Sequence[Position], name: str | None = None
) -> NDArray[np.float32]:
    """The numbers that describe a position to a learner, or a row of them for each of several.

    `name` is one of the game's feature sets, by default its first, or `patterns`.
    """
    if isinstance(positions, Position):
        return features([positions], name).ravel()
    try:
        positions = list(positions)
        (game,) = {position.game for position in positions}
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            "features needs at least one position, and all from the same game"
        ) from None
    cells = np.frombuffer(bytearray().join(map(Position.__bytes__, positions)), np.int8)
    boards = cells.reshape(len(positions), -1)
    return network_inputs(game, find_features(game, name), boards)


def torch_module(checkpoint: PathLike, world: WorldLike | None = None) -> "torch.nn.Sequential":
    """A copy of the network in a checkpoint, a run folder or, given its game, `pretrained`.

    It maps features to the chances that the side to move ends above each gap between the game's
    results. Its attribute `feature_set` is the name to give to `features`.
    """
    import torch

    from selfplay.adapters.torch_layers import PatternSums, SquaredReLU

    game = None if world is None else find_world(world)
    if checkpoint == "pretrained" and game is None:
        raise InputError('say whose network, as in torch_module("pretrained", "backgammon")')
    shipped = shipped_checkpoints(game) if game and isinstance(checkpoint, str) else {}
    path = shipped.get(str(checkpoint)) or checkpoint_at(
        Path(as_checkpoint(checkpoint, "the checkpoint"))
    )
    learner = Checkpoint.load(path, game).learner
    network = learner.evaluator() if isinstance(learner.world, Game) else None
    if not isinstance(network, Network):
        raise InputError(
            f"{path} was trained by {learner.name}: give a run of network, imitation or td-gammon"
        )
    layers = {SIGMOID: torch.nn.Sigmoid, RELU: torch.nn.ReLU, SQUARED_RELU: SquaredReLU}
    activation = layers[network.activation]
    arrays = list(network.weights.arrays().values())
    module = torch.nn.Sequential()
    for weights, biases in zip(arrays[::2], arrays[1::2], strict=True):
        layer = torch.nn.Linear(len(weights), len(biases), device="meta")  # draws no random numbers
        layer.weight = torch.nn.Parameter(torch.tensor(np.ascontiguousarray(weights.T)))
        layer.bias = torch.nn.Parameter(torch.tensor(biases))
        module.extend([layer, activation()])
    if isinstance(network, PatternNetwork):
        module[0] = PatternSums(*map(torch.tensor, (network.rows.clip(NO_ROW), *arrays[:2])))
    module[-1] = torch.nn.Sigmoid()
    module.feature_set = getattr(learner.settings, "features", None)  # type: ignore[assignment]
    return module
