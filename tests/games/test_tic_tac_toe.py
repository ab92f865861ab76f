import collections
import functools

import pytest

import selfplay

GAME = selfplay.world("tic-tac-toe")


def test_the_known_counts_of_positions_and_games():
    @functools.cache
    def endings(position):
        if position.result is not None:
            return collections.Counter([-position.result if position.seat else position.result])
        return sum((endings(move.position) for move in position.moves()), collections.Counter())

    assert endings(GAME.start) == {1: 131_184, -1: 77_904, 0: 46_080}
    assert endings.cache_info().currsize == GAME.positions == 5478


def test_notation():
    after = {str(move): str(move.position) for move in GAME.position(" x........").moves()}
    assert (after["b2"], after["c3"], after["a1"]) == ("X...O....", "X.O......", "X.....O..")
    assert GAME.position("X........").seat == 1


@pytest.mark.parametrize(
    "text", ["", "X", "XX.......", "O........", "XXXOOO...", "XXXOO.O..", "X...0...."]
)
def test_impossible_positions_are_refused(text):
    with pytest.raises(selfplay.InputError, match="is not a tic-tac-toe position"):
        GAME.position(text)


def test_a_position_cannot_be_changed():
    GAME.start.board[0] = 1
    with pytest.raises(AttributeError):
        GAME.start.seat = 1
    assert str(GAME.start) == "........."
