"""A game in the terminal, between people or agents: its state, without input or output."""

import itertools
import random
import secrets
from typing import Self

from games.core.defaults import SEATS
from games.core.game import Dice, Game
from games.core.history import occurrences
from games.core.position import Move, Position
from games.core.records import TAKEOVER, Record
from games.core.transcript import Transcript
from games.errors import InputError, find_name, fold_name, quote
from games.randomness import Random, derive_seed, weighted_draw
from selfplay.agents.agent import Agent
from selfplay.agents.catalog import find_agent, runs_code
from selfplay.agents.deciding import referee_at
from selfplay.agents.levels import at_level
from selfplay.agents.options import split_name

PERSON, HUMAN = "you", "human"  # in records. The second is also typed, for another person
Players = tuple[Agent | None, Agent | None]


def ballot_moves(so_far: Record, ballot: str) -> list[Move]:
    """The moves that are listed or, for `random`, an opening from the game's deck."""
    game, record = so_far.start.game, Record(so_far.start, seed=so_far.seed)
    if not game.openings or record.start != game.start:
        raise InputError("--ballot is for a game with a deck of openings, played from its start")
    is_drawn = fold_name(ballot) == "random"
    moves = (
        random.Random(record.seed).choice(game.openings)
        if is_drawn
        else ballot.replace(",", " ").split()
    )
    for number, text in enumerate(moves, 1):
        record.add(text, (), number)
    if record.error or not moves:
        cure = f'write it as "{" ".join(game.openings[0])}", or as random'
        raise InputError(f"that is not a ballot ({record.error or 'it has no moves'}): {cure}")
    return record.moves


def find_seat(side: str, game: Game) -> int:
    seats = {name: seat for names in (game.sides, SEATS) for seat, name in enumerate(names)}
    return seats[find_name(side, seats, "side")]


def find_player(name: str | None, game: Game, level: str | None) -> Agent | None:
    """None is a person."""
    return None if name and fold_name(name) == HUMAN else at_level(name, game, level)


def seated(seat: int, opponent: Agent | None) -> Players:
    """The person has this seat."""
    return (opponent, None) if seat else (None, opponent)


class GameSession:
    def __init__(self, record: Record, players: Players) -> None:
        self.record, self.players = record, players
        self.game = record.start.game
        self.earlier: list[Record] = []
        """The finished games of a match."""
        self._name_players()
        if record.seed is None:
            record.seed = secrets.randbits(32)
        self._dice = Random(derive_seed(record.seed, "dice"))
        self.ending: str | None = None
        """Why the game is over, once it is."""
        self._judge()

    @classmethod
    def saved(cls, record: Record, side: str | None, agent: str | None, level: str | None) -> Self:
        """Go on with a game, against the same agent unless another is named."""
        game, names = record.start.game, [record.holders(seat)[-1][1] for seat in range(2)]
        old_seat = names.index(PERSON) if PERSON in names else record.final.seat
        seat, name = old_seat if side is None else find_seat(side, game), names[1 - old_seat]
        if agent is not None or PERSON not in names or name == HUMAN:
            name = agent or (HUMAN if HUMAN in names else "")
            return cls(record, seated(seat, find_player(name, game, level)))
        if runs_code(name):
            raise InputError(f"the opponent {quote(name)} is code: to run it, name it again")
        try:
            opponent = find_agent(name, game)
        except InputError as error:
            raise InputError(f"name an opponent, as the saved game's is gone: {error}") from None
        if level is not None:
            opponent = at_level(split_name(name)[0], game, level)
        return cls(record, seated(seat, opponent))

    @property
    def people(self) -> int:
        return self.players.count(None)

    @property
    def seat(self) -> int:
        """The viewer's: the person's, the mover's of two people, or the first of two agents."""
        return self.actor if self.people == 2 else self.players.index(None) if self.people else 0

    @property
    def actor(self) -> int:
        """The seat that the game waits for."""
        return self.position.seat

    @property
    def multiplier(self) -> int:
        """What a single win pays."""
        return 1

    @property
    def opponent(self) -> Agent | None:
        return self.players[1 - self.seat]

    def _name_players(self) -> None:
        """A seat that changes hands keeps the names of those who made its earlier moves."""
        record = self.record
        for seat, agent in enumerate(self.players):
            now = agent.name if agent else HUMAN if seat and self.people == 2 else PERSON
            turns = [turn for turn, move in enumerate(record.moves, 1) if move.before.seat == seat]
            holders = [(turn, record.player_at(seat, turn)) for turn in turns]
            holders.append((len(record.moves) + 1, now))
            changes = [next(group) for _, group in itertools.groupby(holders, lambda one: one[1])]
            later = (TAKEOVER.format(turn) + name for turn, name in changes[1:])
            record.name_player(seat, changes[0][1] + "".join(later))

    @property
    def position(self) -> Position:
        return self.record.final

    @property
    def _turn(self) -> int:
        """No two turns of a match have the same number."""
        return len(self.earlier) * self.game.max_plies + len(self.record.moves)

    @property
    def turn_seed(self) -> int:
        return derive_seed(self.record.seed or 0, f"turn {self._turn}")

    @property
    def dice(self) -> Dice:
        """They depend only on the seed and the turn, so taking a move back does not change them."""
        rules = self.game.rules
        is_first = not self.record.moves and self.position == self.game.start
        self._dice.restart(self._turn)
        roll = weighted_draw(
            rules.first_roll_probabilities if is_first else rules.roll_probabilities, self._dice
        )
        return tuple(rules.rolls[roll].tolist())

    def transcripts(self) -> list[Transcript]:
        for record in self.earlier:  # which have none, if the match was begun elsewhere
            record.seed = self.record.seed
        return [record.transcript() for record in (*self.earlier, self.record)]

    def moves(self) -> list[Move]:
        return self.position.moves(self.dice)

    def reply(self) -> Move:
        """The agent's move."""
        agent = self.players[self.position.seat]
        assert agent
        return agent.choose(self.position, self.dice, self.record.past(), self.turn_seed)

    def play(self, move: Move) -> None:
        self.record.moves.append(move)
        self._judge()

    def undo(self) -> str:
        """Take back the person's last move that was not a pass, and all that followed it."""
        moves = self.record.moves
        own = [
            turn
            for turn, move in enumerate(moves)
            if self.players[move.before.seat] is None and not is_pass(move)
        ]
        if not own:
            raise InputError("there is no move of yours to take back")
        undone = moves[own[-1]]
        self.record.take_back_to(own[-1])
        self._name_players()
        return str(undone)

    def resign(self) -> None:
        """It costs the least that the person can still lose, with the roll in hand."""
        single = min(points for points in self.game.results if points > 0)
        least = max(min(map(_least_won, (move.position for move in self.moves()))), single)
        self.record.result = least if self.seat else -least
        self.ending = f"{self.game.sides[self.seat] if self.people == 2 else 'you'} resigned"

    def _judge(self) -> None:
        game, moves = self.game, self.record.past()
        if self.position.result is not None:
            self.record.settled()
            self.ending = game.ending if self.record.result else "neither side has won"
        elif moves:
            history = referee_at(moves[-1].before, moves[-1].dice, moves[:-1]).history
            history.push(self.position.board)
            if history.result() is None:
                return
            self.record.result, self.ending = 0, f"the game has lasted {history.ply:,} turns"
            if 0 < game.repetitions <= occurrences(history, 0):
                self.ending = f"the same position has occurred {game.repetitions} times"
            elif 0 < game.quiet_plies <= history.quiet[history.ply]:
                self.ending = f"each side has made {game.quiet_plies // 2} moves without progress"


def _least_won(position: Position) -> int:
    """The points that the side to move is sure of, however it rolls."""
    game = position.game
    if position.result is not None:
        return position.result
    surest = game.rules.result_range(position.board)[0]
    for_each_roll = (
        max(-_most_won(move.position) for move in position.moves(roll)) for roll in game.rolls
    )
    return max(surest, min(for_each_roll))


def _most_won(position: Position) -> int:
    points = position.result
    return position.game.rules.result_range(position.board)[1] if points is None else points


def is_pass(move: Move) -> bool:
    return str(move) == "pass"
