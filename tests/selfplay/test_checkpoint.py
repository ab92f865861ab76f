import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import selfplay
from selfplay.checkpoint import Checkpoint, digest
from selfplay.plan import Wishes

PATH = Path("agent.safetensors")


@pytest.fixture(autouse=True)
def saved():
    plan = Wishes(selfplay.world("backgammon"), settings=({"hidden": "3,2"},)).plan()
    checkpoint = Checkpoint(plan, plan.new_learner(), seconds=1.5)
    checkpoint.save(PATH)
    return checkpoint


def forge(change):
    """Alter the checkpoint, and give it the right checksum again."""
    arrays = safetensors.numpy.load_file(PATH)
    with safetensors.safe_open(PATH, "numpy") as file:
        header = json.loads(file.metadata()["selfplay"])
    del header["digest"]
    change(header, arrays)
    metadata = json.dumps({**header, "digest": digest(arrays, header)})
    PATH.write_bytes(safetensors.numpy.save(arrays, {"selfplay": metadata}))


def test_a_checkpoint_opens_as_it_was_saved(saved):
    opened = Checkpoint.load(PATH)
    assert (opened.plan, opened.seconds) == (saved.plan, 1.5)
    np.testing.assert_equal(opened.learner.state(), saved.learner.state())


def test_any_flipped_bit_or_lost_ending_is_noticed():
    data, rng = PATH.read_bytes(), random.Random(1)
    header_end = data.index(b"}}", data.index(b"layer2.weights", 1000))
    for _ in range(150):
        flipped = bytearray(data)
        flipped[rng.randrange(rng.choice([header_end, len(data)]))] ^= 1 << rng.randrange(8)
        for damaged in (flipped, data[: rng.randrange(len(data))]):
            PATH.write_bytes(damaged)
            with pytest.raises(selfplay.InputError, match="cannot use the checkpoint"):
                Checkpoint.load(PATH)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header, arrays: header.update(format=2), "newer format 2"),
        (lambda header, arrays: header.pop("plan"), "incomplete"),
        (
            lambda header, arrays: header["versions"].update(rules=7),
            "version '7' of backgammon's rules",
        ),
        (lambda header, arrays: header["versions"].update(features=7), "backgammon's features"),
        (
            lambda header, arrays: header["plan"]["settings"].update(hidden=[10**9]),
            "hidden must be",
        ),
        (lambda header, arrays: header["plan"]["settings"].update(hidden=[4, 2]), "does not fit"),
        (lambda header, arrays: arrays.pop("layer0.biases"), "missing"),
        (lambda header, arrays: arrays["layer0.biases"].fill(np.nan), "NaN"),
    ],
)
def test_a_checkpoint_with_a_right_checksum_is_still_checked(cli, change, cause):
    forge(change)
    assert cli("inspect", PATH).is_refusal(cause)
    assert cli("match backgammon random", PATH).is_refusal(cause)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pickle.dumps({"weights": [1]}), "not a safetensors file"),
        (b"", "cut short"),
        (safetensors.numpy.save({"weights": np.zeros(1)}), "not written by selfplay"),
    ],
)
def test_other_files_are_refused(cli, data, cause):
    PATH.write_bytes(data)
    assert cli("inspect", PATH).is_refusal(cause)


def test_a_checkpoint_never_runs_a_file_that_it_names(cli):
    Path("evil.py").write_text("open('sprung', 'w')")
    forge(lambda header, arrays: header["plan"].update(world="evil.py"))
    assert cli("inspect --json", PATH).json["model"] == {}
    assert cli("match backgammon random", PATH).is_refusal("trained on 'evil.py'")
    with pytest.raises(selfplay.InputError, match="not a built-in world"):
        Checkpoint.load(PATH)
    assert not Path("sprung").exists()


def test_a_checkpoint_of_another_game_is_refused(cli):
    assert cli("evaluate hypergammon", PATH).is_refusal(
        "trained on 'backgammon', not on hypergammon"
    )


def test_a_failed_write_leaves_the_old_checkpoint_whole(saved, monkeypatch):
    def no_space(descriptor):
        raise OSError(28, "No space left on device")

    before = PATH.read_bytes()
    monkeypatch.setattr("os.fsync", no_space)
    with pytest.raises(OSError, match=r"No space.*agent\.safetensors"):
        Checkpoint(saved.plan, saved.learner, seconds=9).save(PATH)
    assert PATH.read_bytes() == before and list(Path().iterdir()) == [PATH]
