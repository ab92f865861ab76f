"""Playing a tournament: the main stage, and then a final between its leaders."""

import collections
import contextlib
import functools
import itertools
import math
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from games.core.game import Game
from games.core.referee import Referee
from games.core.survey import play_at_random
from games.randomness import derive_seed
from learners.workers import JOB_SECONDS, Workers
from selfplay.agents.agent import Agent
from selfplay.agents.options import join_name
from selfplay.agents.python_players import EngineFault, PythonPlayer
from selfplay.matches.cube_pairs import new_matchup
from selfplay.matches.judges import judging
from selfplay.matches.match import MatchResult, summarise
from selfplay.matches.openings import Openings
from selfplay.matches.pairs import Matchup, PairResults
from selfplay.support.quantities import write_duration
from selfplay.tournaments import results
from selfplay.tournaments.config import FINAL, MAIN, Key, TournamentConfig
from selfplay.tournaments.entrants import file_digest
from selfplay.tournaments.folder import TournamentFolder, save_matches
from selfplay.tournaments.ratings import Ratings

MAX_FINALISTS, FEWEST_FINAL_PAIRS = 4, 30
PROBE_SECONDS, SECONDS_A_GAME = 0.02, 2e-5  # the second is the referee's own share
SECONDS_BETWEEN_TABLES = 5


class TournamentWatcher:
    """Hears how a tournament is going. Override the methods that interest you."""

    def notice(self, text: str) -> None:
        """Something that the user should know."""

    def played(self, games: int, total: int) -> None:
        """So many games of the present stage are finished."""


class TournamentRunner:
    def __init__(
        self,
        game: Game,
        plan: TournamentConfig,
        agents: Sequence[Agent],
        judge: Agent | None,
        folder: TournamentFolder | None,
        watcher: TournamentWatcher,
    ) -> None:
        self.game, self.plan, self.agents = game, plan, agents
        self.folder, self.watcher = folder, watcher
        self.judge = judge
        self.parts = folder.read_games() if folder else {}
        self.matches: dict[Key, MatchResult] = {}

    def run(self, workers: Workers) -> results.TournamentResult:
        plan, everyone = self.plan, range(len(self.agents))
        self.watcher.notice(_describe_searches(self.agents))
        self.costs = [_seconds_a_game(self.game, agent) for agent in self.agents]
        self.referees_cost = SECONDS_A_GAME + _seconds_to_judge(self.game, self.judge)
        main = self._play(MAIN, plan.pairings(), range(plan.pairs), workers)
        ratings = results.rate(everyone, main, plan.anchor)

        ranked = sorted(plan.candidates(), key=lambda player: -ratings.elo[player])
        finalists = _finalists(ranked, ratings)
        numbers, is_fresh = self._final_pairs()
        final = self._play(FINAL, list(itertools.combinations(finalists, 2)), numbers, workers)
        final_ratings = results.rate(finalists, final, finalists[0])
        top = int(np.argmax(final_ratings.elo))
        winner = finalists[top]
        peers = [
            p for place, p in enumerate(finalists) if not final_ratings.is_clearly_above(top, place)
        ]
        peers += [
            p for p in ranked if p not in finalists and not ratings.is_clearly_above(winner, p)
        ]

        played = PairResults.join(list(main.values()))
        return results.TournamentResult(
            standings=results.standings(plan.entrants, everyone, main, ratings, plan.anchor),
            anchor=plan.entrants[plan.anchor].label,
            scores_points=self.game.results[-1] > 1 and not (plan.stakes and plan.stakes.length),
            matches=self._summaries(),
            games=2 * len(played.valid()),
            distinct_games=len(np.unique(played.valid()["fingerprints"])),
            void_pairs=len(played.faults),
            final=results.standings(plan.entrants, finalists, final, final_ratings, finalists[0]),
            fresh_final=is_fresh,
            best=self._name_of(winner),
            best_label=plan.entrants[winner].label,
            indistinguishable=[self._name_of(player) for player in peers if player != winner],
        )

    def _final_pairs(self) -> tuple[range, bool]:
        """The numbers of the final's pairs, and whether they are new to the finalists."""
        wanted = range(self.plan.pairs, 3 * self.plan.pairs)
        if self.game.has_dice:
            return wanted, True
        unused = range(wanted.start, Openings(self.game, self.plan.seed).count_up_to(wanted.stop))
        is_enough = len(unused) >= min(FEWEST_FINAL_PAIRS, len(wanted))
        return (unused if is_enough else wanted), is_enough

    def _play(
        self, stage: str, pairings: list[tuple[int, int]], numbers: range, workers: Workers
    ) -> results.Games:
        keys = [(stage, first, second) for first, second in pairings]
        left = {
            key: numbers[sum(len(part.pairs) for part in self.parts.get(key, [])) :] for key in keys
        }
        total, to_play = 2 * len(numbers) * len(keys), 2 * sum(map(len, left.values()))
        seconds = sum(len(left[key]) * self._seconds_a_pair(key) for key in keys) / workers.count
        unit = "matches" if self.plan.stakes and self.plan.stakes.length else "games"
        title = "The main stage" if stage == MAIN else "The final, between the leaders,"
        self.watcher.notice(
            f"{title} has {to_play:,} {unit} to play: about {write_duration(math.ceil(seconds))}."
        )

        openings_of = functools.lru_cache(1)(self._openings)
        # Both the jobs and their results come in this order.
        batches, order = itertools.tee(
            (key, batch) for key in keys for batch in self._cut(key, left[key])
        )
        jobs = (self._matchup(key).job(batch, openings_of(key)) for key, batch in batches)
        last_table = time.monotonic()
        for (key, _), played in zip(order, workers.stream(jobs), strict=True):
            self.parts.setdefault(key, []).append(played)
            to_play -= 2 * len(played.pairs)
            self.watcher.played(total - to_play, total)
            if self.folder:
                self.folder.add(key, played)
                if time.monotonic() - last_table > SECONDS_BETWEEN_TABLES:
                    save_matches(self.folder.path, self._summaries())
                    last_table = time.monotonic()
        return {key[1:]: PairResults.join(self.parts[key]) for key in keys}

    def _seconds_a_pair(self, key: Key) -> float:
        return (
            2
            * self.plan.games_each
            * (self.costs[key[1]] + self.costs[key[2]] + self.referees_cost)
        )

    def _cut(self, key: Key, numbers: range) -> list[range]:
        size, in_step = (
            int(JOB_SECONDS / self._seconds_a_pair(key)),
            self._matchup(key).pairs_in_step,
        )
        size = in_step if in_step > 1 else max(size, 1)
        return [numbers[start : start + size] for start in range(0, len(numbers), size)]

    def _matchup(self, key: Key) -> Matchup:
        # Each pairing has dice of its own, since the ratings take the pairings to be independent.
        seed = derive_seed(self.plan.seed, "tournament {} {} {}".format(*key))
        agents = self.agents[key[1]], self.agents[key[2]]
        return new_matchup(self.game, agents, seed, self.judge, self.plan.stakes)

    def _openings(self, key: Key) -> Openings:
        """Two agents have one list for both stages, so their final goes on where they left off."""
        return Openings(self.game, derive_seed(self.plan.seed, f"openings {sorted(key[1:])}"))

    def _summaries(self) -> list[MatchResult]:
        """Each pairing of the main stage that has a game to show."""
        for key, parts in self.parts.items():
            pairs, known = sum(len(part.pairs) for part in parts), self.matches.get(key)
            if key[0] == MAIN and not (known and known.games // 2 + known.void_pairs == pairs):
                played = PairResults.join(parts)
                if len(played.valid()):
                    self.matches[key] = summarise(self._matchup(key), played)
        return list(self.matches.values())

    def _name_of(self, player: int) -> str:
        """If the original checkpoint has changed since, the tournament's own copy."""
        entrant = self.plan.entrants[player]
        source = entrant.source
        if self.folder and entrant.episodes is not None:
            is_unchanged = Path(source).is_file() and file_digest(Path(source)) == entrant.digest
            source = source if is_unchanged else str(self.folder.copy_of(entrant))
        return join_name(source, entrant.options)


def _finalists(ranked: list[int], ratings: Ratings) -> list[int]:
    """The best of many owes part of its lead to luck, so the leaders start again from nothing."""
    close = [player for player in ranked[2:] if not ratings.is_clearly_above(ranked[0], player)]
    return [*ranked[:2], *close][:MAX_FINALISTS]


def _describe_searches(agents: Sequence[Agent]) -> str:
    searches = collections.Counter(agent.traits.search for agent in agents if agent.traits.search)
    parts = [f"{search} for {count}" for search, count in searches.items()]
    return f"{len(agents)} agents." + (f" Search: {', '.join(parts)}." if parts else "")


def _seconds_to_judge(game: Game, judge: Agent | None) -> float:
    with judging(game, judge) as luck:
        if luck is None:
            return 0
        referee = Referee(game.rules, seed=0)
        play_at_random(referee, 0)
        started = time.perf_counter()
        luck.add_up(referee, game.rules.first_roll_probabilities, 0)
        return time.perf_counter() - started


def _seconds_a_game(game: Game, agent: Agent) -> float:
    """A rough figure for an agent's own moves, from a few of them in a game of random moves."""
    referee, seconds, moves = Referee(game.rules, seed=0), 0.0, 0
    referee.begin(game.rules.start, 0)

    def probe() -> None:
        nonlocal seconds, moves
        with agent.playing() as player, contextlib.suppress(EngineFault):
            if isinstance(player, PythonPlayer):
                player.ready()
            while not referee.over:
                if seconds < PROBE_SECONDS:
                    started = time.perf_counter()
                    player.choose(referee)
                    seconds, moves = seconds + time.perf_counter() - started, moves + 1
                referee.play(referee.policy_rng.below(referee.count))

    with Workers(1) as worker:
        worker.run(here=probe)
    return seconds / max(moves, 1) * referee.history.ply / 2
