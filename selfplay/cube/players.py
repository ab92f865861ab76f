"""Players that also double, and answer doubles."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from games.backgammon.cube.doubles import ANSWERS, BEAVER, PASS, TAKE
from games.backgammon.cube.stakes import Stakes
from games.compiled import kernel
from games.core.position import Move, Position
from games.core.referee import Referee
from games.errors import one_of, quote
from games.randomness import normal_draw
from learners.players import Player
from learners.search.expectimax import has_chances
from learners.search.noisy import NoisyPlayer
from selfplay.agents.agent import Agent
from selfplay.agents.python_players import AgentError, PythonPlayer
from selfplay.cube.search import PASSED, CubefulSearch

T = TypeVar("T")


class CubePlayer(Player):
    """Without chances to go by, a player never doubles, and takes every double.

    It is asked about the cube when the referee has already rolled, and must not look at the dice.
    """

    player: Player

    def __init__(self, player: Player) -> None:
        self.player = player

    def play_for(self, stakes: Stakes) -> None:
        """Before a game, and whenever the cube is turned."""

    @kernel
    def choose(self, referee: Referee) -> int:
        return self.player.choose(referee)

    @kernel
    def doubles(self, referee: Referee) -> bool:
        return False

    def answer(self, referee: Referee) -> str:
        """To a double by the side to move."""
        return TAKE


class CubefulPlayer(CubePlayer):
    search: CubefulSearch
    noise: float

    def __init__(self, search: CubefulSearch, noise: float) -> None:
        super().__init__(NoisyPlayer(search, noise) if noise else search)
        self.search, self.noise = search, noise

    def play_for(self, stakes: Stakes) -> None:
        self.search.play_for(stakes)

    @kernel
    def doubles(self, referee: Referee) -> bool:
        return min(self.double_take(referee), PASSED) > self.search.no_double

    def answer(self, referee: Referee) -> str:
        equity = self.double_take(referee)
        if equity < 0 and self.search.cubeful.payoffs.beavers:
            return BEAVER
        return TAKE if equity < PASSED else PASS

    @kernel
    def double_take(self, referee: Referee) -> float:
        self.search.judge_cube(referee.history)
        error = self.noise * normal_draw(referee.policy_rng) if self.noise else 0.0
        return self.search.double_take + error


class PythonCubePlayer:
    """For an object that may have `doubles(position, stakes)` and `answer(position, stakes)`."""

    def __init__(self, player: PythonPlayer, stakes: Stakes) -> None:
        self.player, self.stakes = player, stakes

    def play_for(self, stakes: Stakes) -> None:
        self.stakes = stakes
        self.player.ready(stakes)

    def choose(self, referee: Referee) -> int:
        return self.player.choose(referee, self.stakes)

    def doubles(self, referee: Referee) -> bool:
        return bool(self.player.ask("doubles", referee, self.stakes, default=False))

    def answer(self, referee: Referee) -> str:
        answer, stakes = self.player.ask("answer", referee, self.stakes, default=TAKE), self.stakes
        allowed = [one for one in ANSWERS if one != BEAVER or stakes.allows_beaver()]
        if not (isinstance(answer, str) and answer in allowed):
            name = self.player.name
            raise AgentError(
                f"{name} must answer a double with {one_of(allowed)}, not {quote(answer)}"
            )
        return answer


AnyCubePlayer = CubePlayer | PythonCubePlayer


def with_cube(player: Any, stakes: Stakes) -> AnyCubePlayer:
    if isinstance(player, PythonPlayer):
        return PythonCubePlayer(player, stakes)
    search, noise = (
        (player.search, player.noise) if isinstance(player, NoisyPlayer) else (player, 0)
    )
    if has_chances(search):
        return CubefulPlayer(CubefulSearch(search, stakes), noise)
    return CubePlayer(player)


def uses_cube(agent: Agent) -> bool:
    """False for an agent that never doubles, and always takes."""
    with agent.playing() as player:
        if isinstance(player, PythonPlayer):
            return player.has("doubles") or player.has("answer")
        return isinstance(with_cube(player, Stakes()), CubefulPlayer)


def decide(
    agent: Agent,
    position: Position,
    dice: Sequence[int],
    past: Sequence[Move],
    stakes: Stakes,
    seed: int,
    question: Callable[[AnyCubePlayer, Referee], T],
) -> T:
    """One decision of an agent, outside a match."""

    def thought(player: Any, referee: Referee, moves: list[Move]) -> T:
        referee.policy_rng.restart(seed)
        cube_player = with_cube(player, stakes)
        cube_player.play_for(stakes)
        return question(cube_player, referee)

    return agent.think(position, dice, past, thought)
