"""Start or resume a tournament."""

import contextlib
import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path

from games.backgammon.cube.stakes import Stakes
from games.catalog import find_game, stored_world
from games.core.game import Game
from games.errors import InputError, check_type, find_name, quote
from games.world import World
from selfplay.agents.agent import Agent
from selfplay.agents.catalog import AgentLike, runs_code
from selfplay.agents.options import join_name
from selfplay.cube.options import read_stakes
from selfplay.matches.cube_pairs import check_judge
from selfplay.matches.judges import NO_JUDGE, find_judge
from selfplay.matches.match import default_games
from selfplay.storage.config import OBJECT
from selfplay.storage.pretrained_files import shipped_checkpoints
from selfplay.support.cluster import open_workers
from selfplay.support.files import PathLike, as_path
from selfplay.support.quantities import read_count, read_seed
from selfplay.tournaments.config import TournamentConfig
from selfplay.tournaments.entrants import Entrant, enter, reopen
from selfplay.tournaments.folder import TournamentFolder, save_results
from selfplay.tournaments.results import TournamentResult
from selfplay.tournaments.runner import TournamentRunner, TournamentWatcher

DEFAULT_GAMES, MAX_GAMES = 200, 20_000_000  # the second is for all the pairings together


def tournament(
    game: str | World | None = None,
    agents: Sequence[AgentLike] = (),
    games: int | str | None = None,
    *,
    gauntlet: bool = False,
    anchor: AgentLike = None,
    judge: AgentLike = None,
    cube: bool = False,
    match_to: int | str | None = None,
    jacoby: bool = False,
    beavers: bool = False,
    out: PathLike | None = None,
    force: bool = False,
    resume: PathLike | None = None,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    watcher: TournamentWatcher | None = None,
) -> TournamentResult:
    """Rate agents by `games` games for each pairing. The arguments are those of the command."""
    check_type(agents, (list, tuple), "the agents")
    watcher = watcher or TournamentWatcher()
    check_type(watcher, TournamentWatcher, "the watcher")
    as_path(out or resume or "", "the folder")
    folder: TournamentFolder | None
    if resume is not None:
        saved = TournamentFolder.resuming(resume, out)
        folder, plan = saved, saved.read_config()
        rules = _same_game(game, plan)
        stakes = read_stakes(rules, cube, match_to, jacoby, beavers)
        _check_unchanged(plan, agents, games, gauntlet, anchor, seed, judge, stakes)
        is_needed = any(e.code or runs_code(join_name(e.source, e.options)) for e in plan.entrants)
        again = enter(rules, agents if is_needed else ())
        given = {entrant.label: (entrant, agent) for group in again for entrant, agent in group}
        players = [
            reopen(rules, entrant, saved.copy_of(entrant), given) for entrant in plan.entrants
        ]
        judge = plan.judge and reopen(rules, plan.judge, saved.copy_of(plan.judge), given)
    elif game is None:
        raise InputError(
            "name a game and its agents, as in: selfplay tournament checkers my-run material"
        )
    else:
        rules, folder = find_game(game), None if out is None else TournamentFolder(Path(out))
        plan, players = _new_config(rules, agents, games, gauntlet, anchor, seed)
        plan = dataclasses.replace(plan, stakes=read_stakes(rules, cube, match_to, jacoby, beavers))
        entrant, judge = _enter_judge(rules, judge, plan, players)
        check_judge(judge, plan.stakes)
        plan = dataclasses.replace(plan, judge=entrant)
    with open_workers(workers, scheduler) as pool, contextlib.ExitStack() as stack:
        if folder and resume is not None:
            stack.enter_context(folder.locked())
        elif folder:
            stack.enter_context(folder.claimed(force, watcher.notice))
            folder.begin(plan, [_file_of(entrant, rules) for entrant in plan.with_judge()])
        result = TournamentRunner(rules, plan, players, judge, folder, watcher).run(pool)
        if folder:
            folder.check_in_place()
            save_results(folder.path, result)
    return result


def _new_config(
    game: Game,
    names: Sequence[AgentLike],
    games: int | str | None,
    gauntlet: bool,
    anchor: str | None,
    seed: int | None,
) -> tuple[TournamentConfig, list[Agent]]:
    pairs = _pairs(default_games(game, DEFAULT_GAMES) if games is None else games)
    groups = enter(game, names)
    entrants = [entrant for group in groups for entrant, _ in group]
    if len(groups if gauntlet else entrants) < 2:
        raise InputError("a tournament needs two agents or more, or a run with its snapshots")
    given = [group for name, group in zip(names, groups, strict=True) if name is anchor]
    if given and not isinstance(anchor, str | os.PathLike):
        anchor = given[0][-1][0].label
    challengers = len(groups[0]) if gauntlet else 0
    plan = TournamentConfig(
        game=game.name,
        rules_version=game.version,
        named=_as_named(names),
        entrants=entrants,
        challengers=challengers,
        anchor=0 if challengers == 1 and anchor is None else _find_anchor(entrants, anchor),
        pairs=pairs,
        seed=read_seed(seed or 0),
    )
    if (total := 2 * pairs * len(plan.pairings())) > MAX_GAMES:
        raise InputError(f"that is {total:,} games, and the limit is {MAX_GAMES:,}: lower --games")
    return plan, [agent for group in groups for _, agent in group]


def _enter_judge(
    game: Game, given: AgentLike, plan: TournamentConfig, players: Sequence[Agent]
) -> tuple[Entrant | None, Agent | None]:
    """A judge is stored as an entrant is, so that it cannot change either."""
    stored = {agent: one for agent, one in zip(players, plan.entrants, strict=True) if not one.code}
    games = 2 * plan.pairs * len(plan.pairings()) * plan.games_each
    # From the last, since the last snapshot of a run is its best judge.
    judge = find_judge(game, given, players[::-1], games)
    if judge is None or (given is None and judge in players):
        return (stored[judge], judge) if judge in stored else (None, None)
    entrant, judge = enter(game, [given or judge.name])[0][-1]
    if entrant.code or runs_code(join_name(entrant.source, entrant.options)):
        raise InputError("a tournament's judge cannot be code: name a run folder or a checkpoint")
    return entrant, judge


def _as_named(agents: Sequence[AgentLike]) -> list[str]:
    return [os.fspath(one) if isinstance(one, str | os.PathLike) else OBJECT for one in agents]


def _pairs(games: int | str) -> int:
    return (read_count(games, "games") + 1) // 2


def _find_anchor(entrants: list[Entrant], name: AgentLike) -> int:
    """By default, a fixed agent that is not `random`, which loses too often to measure from."""
    if name is None:
        fixed = (n for n, e in enumerate(entrants) if e.episodes is None and e.source != "random")
        trained = [n for n, entrant in enumerate(entrants) if entrant.episodes is not None]
        return next(fixed, trained[-1] if trained else 0)
    name = (
        os.fspath(name)
        if isinstance(name, str | os.PathLike)
        else getattr(name, "name", getattr(name, "__name__", ""))
    )
    # A run's name stands for its last snapshot.
    numbers = {entrant.run: number for number, entrant in enumerate(entrants) if entrant.run}
    numbers |= {entrant.label: number for number, entrant in enumerate(entrants)}
    return numbers[name] if name in numbers else numbers[find_name(name, numbers, "anchor")]


def _file_of(entrant: Entrant, game: Game) -> Path | None:
    if entrant.digest is None:
        return None
    if entrant.episodes is None:
        return shipped_checkpoints(game).get(entrant.source)
    return Path(entrant.source)


def _same_game(given: str | World | None, plan: TournamentConfig) -> Game:
    game = find_game(stored_world(plan.game) if given is None else given)
    if game.name != plan.game or plan.rules_version not in (game.version, *game.earlier_versions):
        other = "other rules of " if game.name == plan.game else ""
        raise InputError(
            f"the tournament was begun with {other}{quote(plan.game)}, not with {game.location}"
        )
    return game


def _check_unchanged(
    plan: TournamentConfig,
    agents: Sequence[AgentLike],
    games: int | str | None,
    gauntlet: bool,
    anchor: str | None,
    seed: int | None,
    judge: AgentLike,
    stakes: Stakes | None,
) -> None:
    judges_name = (plan.judge.run or plan.judge.label) if plan.judge else NO_JUDGE
    changed = {
        "agents": agents and _as_named(agents) != plan.named,
        "--games": games is not None and _pairs(games) != plan.pairs,
        "--gauntlet": gauntlet and not plan.challengers,
        "--anchor": anchor is not None and _find_anchor(plan.entrants, anchor) != plan.anchor,
        "--seed": seed not in (None, plan.seed),
        "--judge": judge is not None and str(judge) != judges_name,
        "--cube or --match-to": stakes not in (None, plan.stakes),
    }
    for name in filter(changed.get, changed):
        raise InputError(
            f"a resumed tournament keeps its own {name}: leave that out, or start a new one"
        )
