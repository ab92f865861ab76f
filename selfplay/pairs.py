"""Playing pairs of games: the same opening and the same dice, with the seats swapped."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from games.game import Game
from games.referee import Referee
from learners.duel import play_out
from learners.players import Player
from learners.workers import Workers, current_halt
from selfplay.engines.engine import Engine, EngineFault
from selfplay.openings import Opening
from selfplay.playing import Agent

PAIR = np.dtype(
    [
        ("points", np.int64, 2),  # the first agent's, in each game
        ("fingerprints", np.int64, 2),  # a hash of each game's positions
        ("nanoseconds", np.int64, 2),  # the thinking time of each agent
        ("moves", np.int64, 2),  # by each agent
        ("left_to_chance", np.bool_),  # whether dice or random choices had a say
        ("void", np.bool_),
    ]
)


@dataclass(frozen=True)
class Played:
    pairs: np.ndarray
    """One `PAIR` for each pair, in order."""
    faults: list[str]
    """What went wrong in each void pair."""

    @classmethod
    def join(cls, parts: Sequence["Played"]) -> "Played":
        faults = [fault for part in parts for fault in part.faults]
        return cls(np.concatenate([part.pairs for part in parts]), faults)

    def independent(self) -> np.ndarray:
        """The points of each pair that is evidence: not a replay that chance had no part in."""
        pairs = self.pairs[~self.pairs["void"]]
        counts = pairs["left_to_chance"].copy()
        counts[np.unique(pairs["fingerprints"], axis=0, return_index=True)[1]] = True
        return np.asarray(pairs["points"][counts])


@dataclass(frozen=True)
class Pairing:
    """All that decides the games between two agents, which are numbered by pair."""

    game: Game
    agents: tuple[Agent, Agent]
    seed: int
    openings: Sequence[Opening]

    def play_on(self, workers: Workers, numbers: range, finished: Callable[[], None]) -> Played:
        self.play(range(0), finished)  # compiles in this thread, which Ctrl-C can interrupt
        jobs = [functools.partial(self.play, part, finished) for part in workers.share_out(numbers)]
        return Played.join(workers.run(jobs))

    def play(self, numbers: range, finished: Callable[[], None]) -> Played:
        referee, halt = Referee(self.game.rules, self.seed), current_halt()
        played = Played(np.zeros(len(numbers), PAIR), [])
        with self.agents[0].playing() as first, self.agents[1].playing() as second:
            for pair, number in zip(played.pairs, numbers, strict=True):
                if halt.raised:
                    break
                try:
                    for seat in range(2):
                        self._play_game(referee, (first, second), number, seat, pair)
                except EngineFault as fault:
                    pair["void"] = True
                    played.faults.append(str(fault))
                finished()
        return played

    def _play_game(
        self,
        referee: Referee,
        players: Sequence[Player | Engine],
        number: int,
        seat: int,
        pair: Any,
    ) -> None:
        """Play one game, with the first agent in `seat`, and enter it in the pair's record."""
        opening = self.openings[number % len(self.openings)]
        referee.begin(self.game.rules.start, number)
        referee.luck.restart(2 * number + seat)
        for move in opening:
            referee.play(move)
        engines = [player for player in players if isinstance(player, Engine)]
        for engine in engines:
            engine.ready()
        mover = (seat + len(opening)) % 2  # the agent that moves first after the opening
        order, thinking = slice(None, None, -1 if mover else 1), np.zeros(2, np.int64)
        # An outside engine is not compiled, so then the same loop runs as Python.
        loop: Any = cast(Any, play_out).py_func if engines else play_out
        points = loop(referee, *players[order], thinking, current_halt())
        history = referee.history
        plies = history.ply - len(opening)
        pair["points"][seat] = -points if mover else points
        pair["fingerprints"][seat] = hash(tuple(history.keys[: history.ply + 1].tolist()))
        pair["nanoseconds"][order] += thinking
        pair["moves"][order] += (plies + 1) // 2, plies // 2
        pair["left_to_chance"] |= referee.dice.draws + referee.luck.draws > 0
