"""Luck adjustment and rollouts, against the exact values of hypergammon."""

from pathlib import Path

import numpy as np
import pytest

import selfplay
from selfplay.analysis.rollout import deal_evenly

EXAMPLES = Path(__file__).parents[3] / "examples"
GAME = selfplay.world("hypergammon-2")


def width(interval):
    return interval[1] - interval[0]


def holds(interval, truth, slack=0.5):
    """With the usual slack, that is within four standard errors."""
    return interval[0] - slack * width(interval) <= truth <= interval[1] + slack * width(interval)


def test_any_judge_gives_the_true_mean_and_a_good_one_gives_it_sooner():
    untrained = selfplay.train(GAME, games=1).checkpoint
    truth = selfplay.match(GAME, "perfect", "pubeval", 60_000, judge="none", seed=1)
    good, bad = (
        selfplay.match(GAME, "perfect", "pubeval", 1500, judge=judge)
        for judge in ("perfect", untrained)
    )
    assert truth.adjusted_interval is None and good.points_interval == bad.points_interval
    for result in (good, bad):
        slack = width(truth.points_interval) / 2
        assert abs(result.adjusted_points_per_game - truth.points_per_game) < slack + width(
            result.adjusted_interval
        )
        assert holds(result.adjusted_score_interval, truth.score, slack=1)
    assert 2.5 * width(good.adjusted_interval) < width(good.points_interval)
    assert 2 * width(good.adjusted_interval) < width(bad.adjusted_interval)


def test_luck_keeps_its_sign_through_extra_turns():
    pig = selfplay.world(f"{EXAMPLES / 'pig.py'}@goal=12")
    (whole,) = selfplay.rollout(pig.start, agent="perfect", games=20).moves
    assert whole.value == pytest.approx(selfplay.solve(pig).value, abs=1e-6)
    assert selfplay.match(pig, "random", "perfect", 40).judge == "perfect"


def test_there_is_a_judge_where_it_pays_and_workers_change_nothing(cli):
    def judged(agents, games, **options):
        return selfplay.match("backgammon", *agents.split(), games, **options)

    assert judged("pubeval pubeval", 4000).judge is None
    one, two = (judged("pretrained pubeval", 8, workers=count) for count in (1, 2))
    assert one.judge == "pretrained" and one.adjusted_interval == two.adjusted_interval
    assert selfplay.agent("pretrained@depth=2", GAME).traits.is_slow
    assert "without luck" in cli("match hypergammon-1 pubeval random --games 20").out
    assert cli("match checkers random random --judge pretrained").is_refusal("no dice")
    assert cli("match backgammon random random --judge pubeval").is_refusal("no value")


@pytest.mark.parametrize("normalised", [False, True])
def test_the_sequential_test_ends_sooner_without_luck(normalised):
    raw, adjusted = (
        selfplay.match(
            GAME, "perfect", "pretrained", sprt=(40, 60), normalised=normalised, judge=judge
        )
        for judge in ("none", "pretrained")
    )
    assert adjusted.sprt.verdict == raw.sprt.verdict == "H0" and adjusted.games < raw.games
    lead = selfplay.match(GAME, "perfect", "random", sprt=(0, 30), judge="pretrained")
    assert lead.sprt.verdict == "H1"


def test_ratings_are_narrower_without_luck_and_resume_with_their_judge(cli):
    agents = ["perfect", "pretrained", "pubeval"]
    raw = selfplay.tournament(GAME, agents, 600, judge="none")
    adjusted = selfplay.tournament(GAME, agents, 600, judge="pretrained", out="ratings")
    before, after = (
        next(row.elo_interval for row in result.standings if row.agent == "pubeval")
        for result in (raw, adjusted)
    )
    assert 2 * width(after) < width(before) and holds(before, np.mean(after))
    games = Path("ratings/games.jsonl")
    games.write_text(games.read_text().splitlines(keepends=True)[0])
    assert selfplay.tournament(resume="ratings").standings == adjusted.standings
    assert cli("tournament --resume ratings --judge none").is_refusal("--judge")
    Path("judge.py").write_text("def value(position):\n    return 0.0\n")
    assert cli("tournament hypergammon-2 random pubeval --judge judge.py").is_refusal("be code")


def test_a_tournament_keeps_a_copy_of_its_judge():
    run = selfplay.train(GAME, games=200)
    whole = selfplay.tournament(GAME, ["random", "pubeval"], 20, judge=run, out="ratings")
    run.path.rename("moved")
    Path("ratings/games.jsonl").unlink()
    again = selfplay.tournament(resume="ratings")
    assert again.matches[0].adjusted_interval == whole.matches[0].adjusted_interval is not None


def test_a_short_match_claims_no_more_than_it_can_know():
    short = selfplay.match("hypergammon-1", "perfect", "perfect", 20, judge="perfect")
    assert short.adjusted_interval == pytest.approx((-0.113, 0.113), abs=1e-3)
    lopsided = selfplay.match("backgammon", "pubeval", "random", 20)
    assert lopsided.adjusted_score <= lopsided.adjusted_score_interval[1] == 1


def test_a_function_in_python_is_slow_and_judges_only_if_asked():
    def value(position):
        return 0.0

    race = selfplay.world(str(EXAMPLES / "race.py"))
    assert selfplay.agent(value, race).traits.is_slow
    assert selfplay.match(race, value, "random", 2).judge is None
    assert selfplay.match(race, value, "random", 2, judge=value).judge == "value"


def test_the_chances_of_a_deep_search_add_up_to_its_value():
    for rated in selfplay.rate_moves("pretrained@depth=3", GAME.start, (6, 2)):
        wins = [chance for name, chance in rated.chances.items() if not name.startswith("lose")]
        losses = [chance for name, chance in rated.chances.items() if name.startswith("lose")]
        assert sum(wins) - sum(losses) - (1 - wins[0]) == pytest.approx(rated.value, abs=1e-3)


def test_a_run_is_measured_without_luck_against_a_slow_opponent():
    def choose(position, dice):
        return best.choose(position, dice)

    best = selfplay.agent("perfect", GAME)
    rows = selfplay.train(GAME, games=100, against=choose).metrics
    halves = [2 * row["strength"] * row["measured_over"] for row in rows]
    assert not np.allclose(halves, np.round(halves))  # as they would be with the luck left in


@pytest.mark.parametrize("truncate", [None, 3])
def test_a_perfect_rollout_gives_the_exact_values(truncate):
    exact = selfplay.rate_moves("perfect", GAME.start, (3, 1))
    rolled = selfplay.rollout(GAME.start, (3, 1), "perfect", 10, truncate=truncate).moves
    assert [one.move for one in rolled] == [one.move for one in exact[:3]]
    assert [one.value for one in rolled] == pytest.approx([one.value for one in exact[:3]])
    (whole,) = selfplay.rollout(GAME.start, agent="perfect", games=10, truncate=truncate).moves
    assert whole.value == pytest.approx(selfplay.solve(GAME).value, abs=1e-6)


def test_a_rollout_with_a_poor_judge_still_finds_what_its_agent_scores():
    position = GAME.start.moves((6, 5))[0].position
    best = selfplay.agent("perfect", GAME)

    def choose(position, dice):
        return best.choose(position, dice)

    exact = selfplay.rate_moves(best, position, (2, 1))[0]
    rolled = selfplay.rollout(position, (2, 1), choose, 200, moves=50)
    found = next(one for one in rolled.moves if one.move == exact.move)
    assert rolled.judge == "pretrained" and holds(found.interval, exact.value)


def test_the_first_rolls_are_dealt_evenly():
    chances = GAME.rules.roll_probabilities
    for rolls in deal_evenly([chances] * 4, 72, seed=1).T:
        assert np.bincount(rolls) == pytest.approx(72 * chances)


def test_the_rollout_command(cli):
    one, two = (cli(f"rollout backgammon --dice 31 --games 4 --json --workers {n}") for n in "12")
    assert one.json == two.json and one.json["moves"][0]["move"] != one.json["moves"][1]["move"]
    assert "any roll" in cli("rollout hypergammon-1 --games 1").out
    assert cli("rollout checkers").is_refusal("no dice")
    assert cli("rollout backgammon --dice 71").is_refusal("give a roll")
    assert cli("rollout backgammon --games 0").is_refusal("games")
