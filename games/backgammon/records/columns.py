"""Games as a file lists them: each player keeps a column, and the score runs on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from games.backgammon.cube.doubles import CubeTranscript, Double, stakes_after
from games.backgammon.cube.stakes import Stakes
from games.core.transcript import Line, Transcript

LEFT, RIGHT = 0, 1


@dataclass(slots=True)
class ListedGame:
    number: int
    """Counted from 1."""
    game: Transcript
    first_column: int
    """That of the first seat."""
    score: tuple[int, int]

    @property
    def players(self) -> tuple[str, str]:
        return self.game.players[::-1] if self.first_column == RIGHT else self.game.players

    @property
    def stakes(self) -> Stakes | None:
        return self.game.stakes if isinstance(self.game, CubeTranscript) else None

    @property
    def winner(self) -> int:
        return self.column_of(0 if (self.game.result or 0) > 0 else 1)

    def column_of(self, seat: int) -> int:
        return (self.first_column + seat) % 2

    def lines(self) -> Iterator[tuple[Line, Stakes | None, dict[int, Double]]]:
        """Each line, with the stakes at its start, and the double before each ply that has one."""
        if not isinstance(self.game, CubeTranscript):
            yield from ((line, None, {}) for line in self.game.lines)
            return
        stakes, left, first = self.game.stakes, list(self.game.doubles), 0
        for line in self.game.lines:
            last, own = first + len(line.played), dict[int, Double]()
            # Where one line ends and the next begins, the doubler shows which has the double.
            while left and (ply := left[0].turn - first) <= last - first:
                if left[0].seat != line.seat_at(ply):
                    break
                own[ply] = left.pop(0)
            yield line, stakes, own
            stakes, first = stakes_after(stakes, list(own.values())), last


def in_columns(games: Iterable[Transcript]) -> Iterator[ListedGame]:
    """They must be between the same two players."""
    for number, game in enumerate(games, 1):
        has_cube = isinstance(game, CubeTranscript)
        if number == 1:
            names = game.players
            score = list(game.stakes.score if isinstance(game, CubeTranscript) else (0, 0))
        first_column = LEFT if has_cube or game.players == names else RIGHT
        listed = ListedGame(number, game, first_column, (score[LEFT], score[RIGHT]))
        score[listed.winner] += abs(game.result or 0)
        yield listed
