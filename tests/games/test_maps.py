from pathlib import Path

import numpy as np
import pytest

import selfplay
from games.randomness import Random

CLEAN = "gamma = 0.9\nx = -1 end\nS.#G\n...x\n"


def read(data):
    Path("map.txt").write_bytes(data if isinstance(data, bytes) else data.encode())
    return selfplay.world("map.txt")


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", " \t\n"),
        "\n\n" + CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", " ; a comment = fine\n").rstrip(),
    ],
)
def test_an_untidy_map_is_the_clean_one(data):
    assert read(data) is read(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\nS.?G", "line 3, column 3: unknown mark '\\?'"),
        ("S..G\n..", "line 2, column 3: this row has 2 cells"),
        ("S.G\n. . . .", "line 2, column 7: this row has 4 cells"),
        ("..G", "line 1, column 1: the map has no start"),
        ("slip = 2\nSG", "line 1, column 8: write a number from 0 to 1"),
        ("step = nan\nSG", "line 1, column 8"),
        ("step = 0,5\nSG", "line 1, column 8"),
        ("gama = 1\nSG", "line 1, column 1: .*did you mean gamma"),
        ("step = 1\nstep = 2\nSG", "line 2, column 1: 'step' is defined twice"),
        ("x = 1 noise\nSx", "line 1, column 12"),
        ("x = 1 end restart\nSx", "line 1, column 11: choose either"),
        ("wind = 1\nSG", "line 1, column 8: give 2 numbers"),
        ("step =\nSG", "line 1, column 1: write a name"),
        ("# = 1\nSG", "line 1, column 1: '#' cannot be defined"),
        ("bump = no\nS#G", "line 2, column 1: .*no move"),
        ("S" + "." * 100, "line 1, column 101: a map has at most 100"),
        ("; nothing", "there is no map"),
    ],
)
def test_a_broken_map_names_its_line_and_column(text, message):
    with pytest.raises(selfplay.InputError, match=f"map.txt: {message}"):
        read(text)


def test_slips_and_noise_follow_the_map():
    task = read("slip = 0.4\nn = 3 noise 2\n.n.\n.S.")
    environment, random, steps = task.environment(), Random(1), []
    for _ in range(4000):
        environment.reset(random)
        steps.append((environment.step(0, random), environment.state))
    rewards, states = np.transpose(steps)
    assert [np.mean(states == s) for s in (1, 3, 5)] == pytest.approx([0.6, 0.2, 0.2], abs=0.03)
    noisy = rewards[states == 1]
    assert (noisy.mean(), noisy.std()) == pytest.approx((3, 2), abs=0.12)
    assert not rewards[states != 1].any()
