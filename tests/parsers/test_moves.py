import itertools
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import selfplay
from games.checkers.notation import legal_paths

SCRAPS = [*map(str, range(27)), "32", "99", *"/-x* ,()", "bar", "off", "(2)", "b", "pass"]


def some_move(data, moves):
    played = moves[data.draw(st.integers(0, len(moves) - 1))]
    return data.draw(st.sampled_from(played.before.moves(played.dice)))


def read(position, text, dice=()):
    try:
        return position.move(text, dice)
    except selfplay.InputError as error:
        assert len(str(error)) < 2000
        return None


@pytest.mark.parametrize("name", ["backgammon", "checkers", "tic-tac-toe"])
@given(data=st.data())
def test_a_damaged_move_is_refused_or_legal(name, random_game, damaged, data):
    move = some_move(data, random_game(data, name))
    assert read(move.before, str(move), move.dice) == move
    found = read(move.before, data.draw(damaged(str(move), SCRAPS)), move.dice)
    assert found in (None, *move.before.moves(move.dice))


@given(data=st.data())
def test_two_squares_name_the_checkers_move_with_those_ends(random_game, data):
    move = some_move(data, random_game(data, "checkers"))
    position, paths = move.before, legal_paths(move.before)
    squares = st.sampled_from(sorted({square for path in paths for square in path}))
    ends = data.draw(squares), data.draw(squares | st.integers(0, 33))
    results = {result for path, result in paths.items() if (path[0], path[-1]) == ends}
    found = read(position, "{}-{}".format(*ends))
    assert (found is not None) == (len(results) == 1)
    if found:
        first, *_, last = map(int, re.split("[-x]", str(found)))
        assert (first, last) == ends


@given(data=st.data())
def test_a_backgammon_move_takes_the_checkers_where_they_were_sent(random_game, data):
    move = some_move(data, random_game(data, "backgammon"))
    position, wanted = move.before, move.before.board[:26]
    hops = []
    for die in data.draw(st.sampled_from(list(itertools.permutations(move.dice * 2, 2)))):
        source = data.draw(st.sampled_from([*(wanted[1:].nonzero()[0] + 1).tolist()[::-1], 13]))
        hops.append(f"{source}/{max(source - die, 0)}")
        wanted[source] -= 1
        wanted[max(source - die, 0)] += 1
    if found := read(position, " ".join(hops), move.dice):
        assert found.position.board[32:58].tolist() == wanted.tolist()
