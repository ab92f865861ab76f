"""`selfplay play`."""

import functools
from pathlib import Path
from typing import Any

import click

from games.errors import InputError
from selfplay.cli import options


@click.command(epilog="Example: selfplay play backgammon --level easy --tutor")
@options.world("game")
@options.agent("agent", "[AGENT]", required=False)
@options.agent("second", "[AGENT]", required=False)
@click.option(
    "--side", metavar="SIDE", help="first or second, or its colour.  [default: the side to move]"
)
@click.option("--level", metavar="LEVEL", help="easy, medium or hard.  [default: hard]")
@click.option("--position", metavar="TEXT", help="Begin from this position.")
@click.option(
    "--ballot", metavar="MOVES", help='Open with these moves, or a "random" one of the deck.'
)
@options.cube
@click.option("--tutor", is_flag=True, help="Say when a move gave up much, and what was better.")
@click.option("--record", type=Path, metavar="FILE", help="Keep the game in this file.")
@click.option("--resume", type=Path, metavar="FILE", help="Go on with a saved game.")
@options.force
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same dice.")
@click.option(
    "--pause",
    type=click.FloatRange(0, 3600),
    metavar="SECONDS",
    help="Between the moves of two agents.  [default: 1]",
)
@options.plain
def play(
    game: str,
    agent: str | None,
    second: str | None,
    side: str | None,
    level: str | None,
    position: str | None,
    ballot: str | None,
    tutor: bool,
    record: Path | None,
    resume: Path | None,
    force: bool,
    seed: int | None,
    pause: float | None,
    plain: bool,
    **cube: Any,
) -> None:
    """Play GAME against an agent: the shipped one, unless you name another.

    Name `human` to play another person, or two agents to watch them.
    """
    from games.backgammon.cube.doubles import CubeRecord
    from games.catalog import find_game
    from games.core.records import Record
    from selfplay.agents.levels import find_coach
    from selfplay.cli.compiling import noticing_compilation
    from selfplay.cli.playing.cube_prompt import CubePrompt
    from selfplay.cli.playing.cube_session import CubeSession, record_from
    from selfplay.cli.playing.prompt import GamePrompt
    from selfplay.cli.playing.resuming import saved_games
    from selfplay.cli.playing.session import (
        GameSession,
        ballot_moves,
        find_player,
        find_seat,
        seated,
    )
    from selfplay.cli.prompts import is_interactive
    from selfplay.cli.situations import read_situation
    from selfplay.support.files import check_writable
    from selfplay.support.quantities import read_seed

    with noticing_compilation():
        rules = find_game(game)
        if resume is None:
            given, seed = read_situation(rules, position, None, **cube), seed and read_seed(seed)
            games = [
                record_from(given.with_cube(), seed)
                if given.stakes
                else Record(given.position, seed=seed)
            ]
        elif position is None and seed is None and ballot is None and not any(cube.values()):
            games, is_ours = saved_games(rules, resume)
            if record in (None, resume) and is_ours:
                record, force = resume, True
        else:
            raise InputError(
                "a saved game has its own start, dice and cube: leave out --position, --ballot,"
                " --seed and the cube's options"
            )
        so_far = games[-1]
        has_cube = isinstance(so_far, CubeRecord)
        kind, prompt_kind = (CubeSession, CubePrompt) if has_cube else (GameSession, GamePrompt)
        opening = [] if ballot is None else ballot_moves(so_far, ballot)
        if second is not None:
            if side is not None:
                raise InputError(
                    "two players are named in the order of their seats: leave out --side"
                )
            players = find_player(agent, rules, level), find_player(second, rules, level)
            session = kind(so_far, players)
        elif resume is None:
            first = opening[-1].position if opening else so_far.start
            is_doubled = isinstance(so_far, CubeRecord) and bool(so_far.open_double)
            seat = first.seat ^ is_doubled if side is None else find_seat(side, rules)
            session = kind(so_far, seated(seat, find_player(agent, rules, level)))
        else:
            session = kind.saved(so_far, side, agent, level)
        session.earlier = games[:-1]
        for move in opening:
            session.play(move)
        coach = functools.cache(lambda: find_coach(rules, session.opponent))
        if tutor and not coach().traits.has_values:
            raise InputError(
                f"the tutor needs a trained agent: run selfplay train {rules.location} first"
            )
        if record is not None:
            check_writable(record, force)
        pause = float(is_interactive()) if pause is None else pause
        prompt = prompt_kind(session, coach, record, tutor, plain, pause)
        if ballot is not None:
            prompt.news.append(f"The ballot is {' '.join(map(str, so_far.moves))}.")
        if resume and not record:
            prompt.news.append(f"{resume} will not be changed. To keep your moves: save FILE")
        prompt.run()
