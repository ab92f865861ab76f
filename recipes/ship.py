"""Make a run's latest checkpoint a shipped agent: python recipes/ship.py RUN NAME"""

import dataclasses
import sys
from pathlib import Path

from selfplay.checkpoint import Checkpoint
from selfplay.run_folder import checkpoint_at
from selfplay.shipped import FOLDER

run, name = sys.argv[1:]
checkpoint = Checkpoint.load(checkpoint_at(Path(run)))
dataclasses.replace(checkpoint, plays_only=True).save(FOLDER / f"{name}.safetensors")
