import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

import selfplay
from games.checkers.board import squares_in
from games.checkers.notation import from_blacks_side

NAMES = ["checkers", "backgammon", "hypergammon-2", "tic-tac-toe"]


def check_refused_or_playable(game, text):
    try:
        position = game.position(text)
    except selfplay.InputError as error:
        assert "\n" not in str(error) and len(str(error)) < 2000
        return
    again = game.position(str(position))
    assert (again.board.tolist(), again.seat) == (position.board.tolist(), position.seat)
    moves = position.moves(list(game.rolls)[-1])
    assert bool(moves) == (position.result is None)
    for move in moves[:3]:
        assert position.move(str(move), move.dice) == move


@pytest.mark.parametrize("name", NAMES)
@given(data=st.data())
def test_a_damaged_position_is_refused_or_playable(name, random_game, damaged, data):
    moves = random_game(data, name)
    position = moves[data.draw(st.integers(0, len(moves) - 1))].position
    assert (position.game.position(str(position)).board == position.board).all()
    text = data.draw(damaged(str(position), "BWK:,-.0139XO/+A="))
    check_refused_or_playable(position.game, text)


@given(
    st.dictionaries(st.integers(1, 32), st.sampled_from(["B", "BK", "W", "WK"]), max_size=26),
    st.sampled_from("BW"),
    st.permutations("BW"),
    st.sampled_from([",", " , "]),
)
def test_a_fen_gives_its_own_pieces_unless_it_is_impossible(pieces, mover, order, comma):
    game = selfplay.world("checkers")
    own = {side: [at for at in pieces if pieces[at][0] == side] for side in "BW"}
    lists = [side + comma.join(f"{pieces[at][1:]}{at}" for at in own[side]) for side in order]
    text = ":".join([mover, *lists])
    uncrowned = any(pieces[at] == "B" for at in own["B"] if at > 28) or any(
        pieces[at] == "W" for at in own["W"] if at < 5
    )
    if uncrowned or max(map(len, own.values())) > 12 or not own["BW"[mover == "B"]]:
        with pytest.raises(selfplay.InputError):
            game.position(text)
        return
    position = game.position(text)
    black, white, kings = map(squares_in, from_blacks_side(position.board, position.seat))
    assert (black, white, "BW"[position.seat]) == (sorted(own["B"]), sorted(own["W"]), mover)
    assert kings == sorted(at for at in pieces if "K" in pieces[at])
    check_refused_or_playable(game, text)


PLACES = st.lists(st.integers(1, 25), min_size=1, max_size=16)


@given(PLACES, PLACES)
def test_a_position_id_gives_its_own_checkers_unless_it_is_impossible(mover, opponent):
    game = selfplay.world("backgammon")
    counts = [[side.count(place) for place in range(1, 26)] for side in (opponent, mover)]
    bits = "".join("1" * count + "0" for count in counts[0] + counts[1])[:80]
    text = base64.b64encode(int(bits[::-1], 2).to_bytes(10, "little")).decode()[:14]
    if max(len(mover), len(opponent)) > 15 or set(mover) & {25 - place for place in opponent}:
        with pytest.raises(selfplay.InputError):
            game.position(text)
        return
    board = game.position(text).board.tolist()
    assert [board[33:58], board[1:26]] == counts and board[0] == 15 - len(mover)
    assert str(game.position(text)) == text
    check_refused_or_playable(game, text)
