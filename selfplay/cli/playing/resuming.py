"""Finding where a saved game, or a saved match, left off."""

import dataclasses
from pathlib import Path

from games.backgammon.cube.doubles import CubeRecord
from games.core.game import Game
from games.core.records import Record
from games.errors import InputError
from selfplay.cli.playing.cube_session import follows, next_record
from selfplay.storage.records import can_be_rewritten, read_records


def saved_games(game: Game, path: Path) -> tuple[list[Record], bool]:
    """The games of the file's last match, or its last game, and whether it holds nothing else.

    The last of them is unfinished.
    """
    games: list[Record] = []
    for found in read_records(game, path):
        record = found.as_listed() if isinstance(found, CubeRecord) else found
        games = [*games, record] if games and follows(record, games[-1]) else [record]
    if error := next((record.error for record in games if record.error), None):
        raise InputError(f"cannot go on with {path}: {error}")
    is_ours, last = can_be_rewritten(game, path, games), games[-1]
    if last.result is not None:
        if (after := next_record(last, len(games))) is None:
            is_match = isinstance(last, CubeRecord) and last.stakes.length
            raise InputError(
                f"cannot go on with {path}: that {'match' if is_match else 'game'} is over"
            )
        games.append(after)
    elif (
        len(games) > 1
        and isinstance(last, CubeRecord)
        and not (last.moves or last.first_roll)
        and last.start == game.start
    ):
        # A file does not say who is to begin such a game.
        fresh = next_record(games[-2], len(games) - 1) or last
        games[-1] = dataclasses.replace(last, start=fresh.start)
    return games, is_ours
