"""The JSON header of a checkpoint. Anyone can compute a checksum, so nothing in it is trusted."""

import json
import sys
from typing import Any

from games.errors import InputError
from selfplay.quantities import read_count
from selfplay.stored_plans import check_fields, check_plan

FORMAT = 1
METADATA_KEY = "selfplay"
FIELDS = {
    "format": (int,),
    "plan": (dict,),
    "versions": (dict,),
    "episodes": (int,),
    "seconds": (int, float),
    "plays_only": (bool,),
}


def parse_header(metadata: dict[str, str]) -> dict[str, Any]:
    """Only the format is checked, since the checksum's own rule may change with it."""
    if METADATA_KEY not in metadata:
        raise InputError("it was not written by selfplay, or it is damaged")
    try:
        header: dict[str, Any] = json.loads(metadata[METADATA_KEY])
        version = read_count(header["format"], "format")
        json.dumps(header, allow_nan=False)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError("its header is damaged") from None
    if version > FORMAT:
        raise InputError(f"it has the newer format {version}, which needs a later release")
    return header


def check_header(header: dict[str, Any]) -> None:
    """All that can be checked without the world and the learner that it names."""
    check_fields(header, FIELDS, "its header")
    check_plan(header["plan"])
    check_fields(header["versions"], dict.fromkeys(header["versions"], (int,)), "its header")
    read_count(header["episodes"], "its count of episodes", low=0)
    if not 0 <= header["seconds"] <= sys.float_info.max:
        raise InputError("its training time is negative or too large")
