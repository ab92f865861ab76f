"""GNU Backgammon, through its interface for external players, on 127.0.0.1."""

import functools
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from typing import TypeVar

from games.backgammon.board import BAR, MOVER, OFF, OPPONENT, POINTS
from games.backgammon.cube.doubles import BEAVER, PASS, TAKE
from games.backgammon.cube.stakes import Stakes
from games.core.game import Dice, Game
from games.core.position import Move, Position
from games.errors import InputError, find_name
from learners.workers import current_stop_flag
from selfplay.agents.agent import Agent, Traits
from selfplay.agents.engines.engine import START_SECONDS, TIMEOUT, Engine, Replies
from selfplay.agents.options import Options
from selfplay.agents.python_players import EngineFault, PythonPlayer

T = TypeVar("T")
HOST = "127.0.0.1"
GAMES_FOLDER = "/usr/games"  # where Debian puts it, which is often not on PATH
MAX_PLY = 4
RETRY_SECONDS = 0.01
OFFERS = {"double": True, "roll": False}
ANSWERS = {"take": TAKE, "drop": PASS, "beaver": BEAVER}


def find_program() -> str | None:
    folders = os.pathsep.join([os.environ.get("PATH", ""), GAMES_FOLDER])
    return shutil.which("gnubg", path=folders) or shutil.which("gnubg-cli")


class Gnubg(Engine):
    def __init__(self, program: str, ply: int, timeout: float) -> None:
        super().__init__()
        self.program, self.ply, self.timeout = program, ply, timeout
        self.stakes: Stakes | None = None

    @classmethod
    def agent(cls, game: Game, name: str, text: str) -> Agent:
        options = Options(text, ["ply", "timeout"])
        ply = options.count("ply", 0, high=MAX_PLY, low=0)
        timeout = options.seconds("timeout", TIMEOUT * 10 ** max(ply - 2, 0))
        if (program := find_program()) is None:
            cure = "on Debian or Ubuntu run apt install gnubg; elsewhere see gnu.org/software/gnubg"
            raise InputError(f"gnubg is not installed: {cure}")
        arguments = {"program": program, "ply": ply, "timeout": timeout}
        make = functools.partial(PythonPlayer, "gnubg", game, cls, arguments)
        return Agent(name, game, make, Traits(f"gnubg's ply {ply}", is_python=True))

    def ready(self, stakes: Stakes | None = None) -> None:
        self._play_for(stakes)
        super().ready()

    def _play_for(self, stakes: Stakes | None) -> None:
        """Once it listens, it takes no more settings. So other rules need another process."""
        if _rules(stakes) != _rules(self.stakes):
            self.close()
        self.stakes = stakes

    def start(self) -> None:
        with socket.create_server((HOST, 0)) as probe:
            port = probe.getsockname()[1]
        commands = [
            *_rules(self.stakes),
            f"set evaluation chequerplay evaluation plies {self.ply}",
            f"set evaluation cubedecision evaluation plies {self.ply}",
            f"external {HOST}:{port}",
        ]
        # Without the user's own settings, sound or a window.
        process = self.spawn([self.program, "--tty", "--quiet", "--no-rc"], subprocess.DEVNULL)
        assert process.stdin
        with process.stdin as settings:
            settings.write("\n".join([*commands, ""]).encode())
        deadline = time.monotonic() + START_SECONDS
        while (
            process.poll() is None
            and time.monotonic() < deadline
            and not current_stop_flag().is_set
        ):
            try:
                self._connection = socket.create_connection((HOST, port))
            except ConnectionRefusedError:
                time.sleep(RETRY_SECONDS)
            else:
                self._cleanup.enter_context(self._connection)
                self._replies = Replies(self._connection.makefile("rb"))
                return
        raise EngineFault("did not start")

    def choose(
        self, position: Position, dice: Dice, past: Sequence[Move], stakes: Stakes | None = None
    ) -> Move:
        self._play_for(stakes)
        return super().choose(position, dice, past)

    def ask(self, position: Position, dice: Dice, past: Sequence[Move]) -> Position:
        return position.move(self._reply(position, dice), dice).position

    def doubles(self, position: Position, stakes: Stakes) -> bool:
        return self._cube_action(position, stakes, OFFERS, is_doubled=False)

    def answer(self, position: Position, stakes: Stakes) -> str:
        answer = self._cube_action(position, stakes, ANSWERS, is_doubled=True)
        return TAKE if answer == BEAVER and not stakes.allows_beaver() else answer

    def _cube_action(
        self, position: Position, stakes: Stakes, replies: Mapping[str, T], is_doubled: bool
    ) -> T:
        def action() -> T:
            return replies[find_name(self._reply(position, (0, 0), is_doubled), replies, "reply")]

        self.ready(stakes)
        return self._guarded(action)

    def _reply(self, position: Position, dice: Dice, is_doubled: bool = False) -> str:
        # Without the cube it is told of a centred one: if neither side may double, it answers as
        # though it had been doubled.
        line = _fibs_board(position, dice, self.stakes or Stakes(), is_doubled)
        self._connection.sendall(f"{line}\n".encode())
        return self._replies.next(self.timeout)


def _rules(stakes: Stakes | None) -> list[str]:
    return [
        f"set jacoby {'on' if stakes and stakes.jacoby else 'off'}",
        f"set beavers {int(bool(stakes and stakes.beavers))}",
        f"set evaluation chequerplay evaluation cubeful {'on' if stakes else 'off'}",
    ]


def _fibs_board(position: Position, dice: Dice, stakes: Stakes, is_doubled: bool) -> str:
    """A board line as the FIBS server sends it, from the mover's side."""
    board, seat = position.board.tolist(), position.seat
    points = [board[MOVER + at] - board[OPPONENT + BAR - at] for at in range(1, POINTS + 1)]
    asked = seat ^ is_doubled
    score = (stakes.score[1 - asked], stakes.score[asked]) if stakes.length else (0, 0)
    is_post_crawford = stakes.length > 0 and 1 in stakes.away and not stakes.crawford
    fields = [
        *("board", "mover", "opponent", stakes.length, *score),
        *(-board[OPPONENT + BAR], *points, board[MOVER + BAR]),
        *(1, *dice, 0, 0),  # whose turn it is, our dice and theirs
        *(stakes.cube, int(stakes.owner != 1 - seat), int(stakes.owner != seat), int(is_doubled)),
        *(1, -1, OFF, BAR),  # our colour, direction, home and bar
        *(board[side + place] for place in (OFF, BAR) for side in (MOVER, OPPONENT)),
        *(0, 0, int(is_post_crawford), 0),
    ]
    return ":".join(map(str, fields))
