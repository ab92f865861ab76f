"""Money play and matches between agents, their records, and GNU Backgammon's view of both."""

import json
import re
import subprocess
from pathlib import Path

import pytest

import selfplay
from selfplay.agents.engines.gnubg import find_program
from selfplay.storage.records import write_records

GAME = selfplay.world("backgammon")
WILD = "pretrained@noise=0.4"
needs_gnubg = pytest.mark.usefixtures("real_gnubg")


class Doubler:
    """Doubles whenever it may, and answers as it is told to."""

    def __init__(self, reply="take"):
        self.reply = reply

    def choose(self, position, dice):
        return position.moves(dice)[0]

    def doubles(self, position, stakes):
        return stakes.cube < 8

    def answer(self, position, stakes):
        return self.reply


def read(file):
    records = [record.as_listed() for record in selfplay.read_records(GAME, file)]
    assert [record.error for record in records] == [None] * len(records)
    return records


def gnubg(*commands):
    script = "\n".join(["set jacoby off", "set confirm default yes", *commands, ""])
    command = [find_program(), "--tty", "--quiet", "--no-rc"]
    return subprocess.run(command, input=script, capture_output=True, text=True, timeout=60).stdout


@pytest.mark.parametrize("suffix", ["mat", "sgf"])
def test_money_games_are_recorded_as_they_were_played(suffix):
    file = f"games.{suffix}"
    options = {"jacoby": True, "beavers": True, "judge": "none"}
    result = selfplay.match(GAME, WILD, WILD, 60, record=file, **options)
    records = read(file)
    assert sum(record.result for record in records) == round(60 * result.points_per_game)
    won = sum(max(record.result, 0) for record in records)
    assert result.score == pytest.approx(won / sum(abs(record.result) for record in records))
    doubles = {(double.beavers, double.answer) for record in records for double in record.doubles}
    assert doubles == {(0, "take"), (0, "pass"), (1, "take")}
    assert all(abs(record.result) == 1 for record in records if not record.doubles)
    assert records[0].start.seat != records[1].start.seat
    assert records[0].moves[0].dice == records[1].moves[0].dice
    other = Path("again.sgf" if suffix == "mat" else "again.mat")
    write_records(GAME, [record.transcript() for record in records], other)
    assert read(other) == records


def test_a_match_is_played_to_its_end_under_the_crawford_rule():
    result = selfplay.match(
        GAME, WILD, "pretrained@noise=0.1", 8, match_to=5, record="m.mat", judge="none"
    )
    matches = [read(file) for file in ["m.mat", *(f"m-{n}.mat" for n in range(2, 9))]]
    assert sum(games[-1].result > 0 for games in matches) == result.wins
    for games in matches:
        stakes = [game.stakes for game in games]
        assert [game.stakes.next_game(game.result) for game in games] == [*stakes[1:], None]
    crawford = [game for games in matches for game in games if game.stakes.crawford]
    assert crawford and not any(game.doubles for game in crawford)
    with pytest.raises(selfplay.InputError, match=r"m-2\.mat exists"):
        Path("m.mat").unlink()
        selfplay.match(GAME, WILD, WILD, 2, match_to=5, record="m.mat")


def test_agents_of_ones_own_may_use_the_cube():
    passer = selfplay.match(GAME, Doubler("pass"), Doubler("pass"), 4, cube=True)
    assert (passer.points_per_game, passer.without_cube_play) == (0, ())
    redoubled = selfplay.match(GAME, Doubler(), "random", 2, cube=True, record="games.mat")
    assert redoubled.without_cube_play == ("random",)
    assert [record.final_stakes.cube for record in read("games.mat")] == [2, 2]
    with pytest.raises(selfplay.AgentError, match="take or pass, not 'beaver'"):
        selfplay.match(GAME, Doubler("beaver"), Doubler("beaver"), 2, cube=True)


@pytest.mark.parametrize("options", [{"cube": True}, {"match_to": 3}])
def test_luck_is_taken_out_at_the_stakes_of_each_roll(options):
    agents = "hypergammon-2", "pretrained", "pretrained@noise=0.2"
    judged = selfplay.match(*agents, 1000, workers=2, judge="pretrained", **options)
    alone = selfplay.match(*agents, 1000, workers=1, judge="pretrained", **options)
    assert alone.adjusted_interval == judged.adjusted_interval
    truth = selfplay.match(*agents, 40_000, judge="none", seed=1, **options)
    (low, high), raw = judged.adjusted_interval, judged.points_interval
    assert high - low < (raw[1] - raw[0]) / 2
    assert low > 0 and low < truth.points_interval[1] and truth.points_interval[0] < high


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("checkers random random --cube", "no doubling cube"),
        ("backgammon random random --match-to 0", "match length"),
        ("backgammon random random --match-to 3 --jacoby", "for money play"),
        ("backgammon random random --cube --sprt 0,10", "--sprt counts wins"),
        ("hypergammon-1 random random --cube --judge perfect", "must give chances"),
    ],
)
def test_refusals(cli, arguments, cause):
    assert cli("match", arguments).is_refusal(cause)


def test_a_tournament_keeps_its_stakes(cli):
    agents = f"tournament backgammon pretrained {WILD} pubeval --games 20 --judge none"
    first = cli(agents, "--match-to 3 --out matches --json").json
    assert first["standings"][0]["agent"] == "pretrained"
    assert first["matches"][0]["stakes"]["length"] == 3
    assert cli("tournament --resume matches --json").json == first
    assert cli("tournament --resume matches --cube").is_refusal("keeps its own --cube")
    assert "share of all the points" in cli(agents, "--cube --out money").out
    standings = json.loads(Path("money/results.json").read_text())["standings"]
    assert all((row["score"] > 0.5) == (row["points_per_game"] > 0) for row in standings)


@needs_gnubg
@pytest.mark.parametrize("suffix", ["mat", "sgf"])
@pytest.mark.parametrize("options", [{"match_to": 7}, {"beavers": True}])
def test_gnubg_plays_with_the_cube_and_opens_the_record_at_the_same_score(suffix, options):
    file, count = f"games.{suffix}", 2 if "match_to" in options else 30
    result = selfplay.match(
        GAME, "gnubg", "pretrained@noise=0.2", count, record=file, judge="none", **options
    )
    records = read(file)
    assert result.void_pairs == 0 and any(record.doubles for record in records)
    opened = f"import mat {file}" if suffix == "mat" else f"load match {file}"
    shown = gnubg(opened, "show score", "save match saved.sgf", "export match mat saved.mat")
    score = re.search(r"is: gnubg (\d+), \S+ (\d+)", shown)
    assert "WARNING" not in shown
    assert tuple(map(int, score.groups())) == records[-1].stakes.score_after(records[-1].result)
    for saved in ("saved.sgf", "saved.mat"):
        for ours, theirs in zip(records, read(saved), strict=True):
            assert (theirs.moves, theirs.doubles, theirs.result) == (
                ours.moves,
                ours.doubles,
                ours.result,
            )
            assert theirs.stakes.crawford == ours.stakes.crawford


@needs_gnubg
def test_gnubg_sees_a_cubeless_record_and_a_set_position_as_we_do(cli, monkeypatch):
    selfplay.match(GAME, "pubeval", "random", 2, record="cubeless.sgf")
    gnubg("load match cubeless.sgf", "save match saved.sgf")
    assert "RU[NoCube]" in Path("saved.sgf").read_text()
    for xgid in ("1:-1:1:52:4:2:0:9:10", "2:1:-1:00:0:3:0:9:4"):
        state = selfplay.read_match_state(GAME, f"XGID=-b----E-C---eE---b-db---B-:{xgid}")
        monkeypatch.setattr("selfplay.cli.playing.prompt.ask", lambda *_: "quit")
        cli(f"play backgammon human --position {state.xgid} --record set.sgf --force")
        shown = gnubg("load match set.sgf", "last game", "next 9", "show board")
        assert all(part in shown for part in state.gnu_id.split(":"))
        (record,) = read("set.sgf")
        assert (record.start, record.start.seat) == (state.position, state.position.seat)
        assert (record.stakes, record.first_roll) == (state.stakes, state.dice)
