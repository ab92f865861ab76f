"""The peer: Connect Four self-play by pgx and mctx, with the network of examples/resnet.py.

It needs `pip install pgx mctx`. It prints the moves per CPU-second at each size of batch.
"""

import json
import math
import time

import jax
import jax.numpy as jnp
import mctx
import pgx
import pgx.experimental

BLOCKS, CHANNELS, VALUE_UNITS, SIMULATIONS = 2, 32, 64, 32
BATCHES, MOVES = (64, 256), 6144
GAME = pgx.make("connect_four")
ROWS, COLUMNS, PLANES = GAME.observation_shape


def new_weights(key):
    shapes = [(3, 3, PLANES, CHANNELS), *[(3, 3, CHANNELS, CHANNELS)] * 2 * BLOCKS]
    shapes += [(1, 1, CHANNELS, 1), (ROWS * COLUMNS * CHANNELS, VALUE_UNITS), (VALUE_UNITS, 1)]
    return [
        (jax.random.normal(own, shape) / math.sqrt(3 * math.prod(shape[:-1])), jnp.zeros(shape[-1]))
        for own, shape in zip(jax.random.split(key, len(shapes)), shapes, strict=True)
    ]


def convolve(planes, layer):
    layout = "NHWC", "HWIO", "NHWC"
    return layer[1] + jax.lax.conv_general_dilated(
        planes, layer[0], (1, 1), "SAME", None, None, layout
    )


def network(weights, states):
    stem, *tower, policy, hidden, output = weights
    planes = jax.nn.relu(convolve(states.observation.astype(jnp.float32), stem))
    for first, second in zip(tower[::2], tower[1::2], strict=True):
        planes = jax.nn.relu(planes + convolve(jax.nn.relu(convolve(planes, first)), second))
    units = jax.nn.relu(planes.reshape(len(planes), -1) @ hidden[0] + hidden[1])
    logits = jnp.where(states.legal_action_mask, convolve(planes, policy).sum((1, 3)), -1e9)
    return logits, jnp.tanh(units @ output[0] + output[1])[:, 0]


def expand(weights, key, actions, states):
    after = jax.vmap(GAME.step)(states, actions)
    logits, values = network(weights, after)
    rewards = after.rewards[jnp.arange(len(actions)), states.current_player]
    goes_on = 1.0 - after.terminated
    return mctx.RecurrentFnOutput(
        reward=rewards, discount=-goes_on, prior_logits=logits, value=goes_on * values
    ), after


@jax.jit
def move(weights, key, states):
    logits, values = network(weights, states)
    root = mctx.RootFnOutput(prior_logits=logits, value=values, embedding=states)
    illegal = ~states.legal_action_mask
    found = mctx.gumbel_muzero_policy(weights, key, root, expand, SIMULATIONS, illegal)
    step = pgx.experimental.auto_reset(GAME.step, GAME.init)
    keys = jax.random.split(key, len(values))
    return jax.vmap(step)(states, found.action, keys), found.action_weights


def moves_a_second(batch):
    keys = jax.random.split(jax.random.key(0), 1 + MOVES // batch)
    weights, states = new_weights(keys[0]), jax.vmap(GAME.init)(jax.random.split(keys[0], batch))
    for key in keys[:2]:  # these compile
        states, _ = jax.block_until_ready(move(weights, key, states))
    started = time.process_time()
    for key in keys[1:]:
        states, _ = jax.block_until_ready(move(weights, key, states))
    return MOVES / (time.process_time() - started)


if __name__ == "__main__":
    print(json.dumps({batch: moves_a_second(batch) for batch in BATCHES}))
