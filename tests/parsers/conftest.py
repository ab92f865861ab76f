"""What the property tests of the parsers share. `python -m benchmarks fuzz` runs them at length."""

import functools
import random

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

import selfplay

settings.register_profile(
    "fuzz",
    max_examples=2000,
    derandomize=False,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

GAMES = 12
# Digits that only Unicode knows, characters that cannot be seen, and numbers that read oddly.
TRAPS = [
    *"\u0663\u00b2\u0130\u017f\u212a\0\x7f\x85\u00a0\u2028\ufeff\U0001f600",
    *("nan", "inf", "-0", "1e999", "1e-320", "1_0", "9" * 400, "9" * 5000),
]


@pytest.fixture(scope="session")
def random_game():
    """Draws the moves of a whole game, given its name."""

    @functools.cache
    def play(name):
        game, luck, games = selfplay.world(name), random.Random(1), []
        for _ in range(GAMES):
            position, moves = game.start, []
            while position.result is None and len(moves) < 200:
                moves.append(luck.choice(position.moves(luck.choice(list(game.rolls)))))
                position = moves[-1].position
            games.append(moves)
        return games

    return lambda data, name: play(name)[data.draw(st.integers(0, GAMES - 1))]


@pytest.fixture(scope="session")
def damaged():
    """A strategy: a sound text with a few pieces cut out, repeated, or replaced by `scraps`."""

    @st.composite
    def damage(draw, text, scraps):
        for _ in range(draw(st.integers(1, 4))):
            start = draw(st.integers(0, len(text)))
            end = start + draw(st.sampled_from([0, 0, 1, 1, 2, 5, 30]))
            own = [text[start:end] * 2, text[start:end].swapcase(), ""]
            piece = draw(st.sampled_from([*own, *scraps, *TRAPS]) | st.text(max_size=2))
            text = text[:start] + piece + text[end:]
        return text

    return damage
