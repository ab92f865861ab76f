"""A small game with a die. Try: selfplay solve race.py

Each side has two runners on a track. Roll the die and move one of them forward. Landing on an
opposing runner sends it back to the start. The first side to bring both runners home wins.
"""

from selfplay import Game

HOME = 12

# The board holds where the mover's two runners stand, and then where the opponent's do.


def moves(board, roll, after):
    count = 0
    for runner in range(2):
        if board[runner] < HOME and (runner == 0 or board[0] != board[1]):
            place = min(board[runner] + roll[0], HOME)
            for other in range(2):
                is_hit = board[2 + other] == place and place != HOME
                after[count, other] = 0 if is_hit else board[2 + other]
                after[count, 2 + other] = place if other == runner else board[other]
            count += 1
    return count


def result(board):
    return -1 if board[2] == HOME and board[3] == HOME else None


def name_move(move):
    before, now = move.before.board[:2], move.position.board[2:]
    runner = 0 if before[0] != now[0] else 1
    return f"{before[runner]}-{now[runner]}"


def draw(view):
    lanes = view.position.board.reshape(2, 2)[:: -1 if view.position.seat else 1].tolist()
    lines = ["".join(f"{place:>3}" for place in range(HOME + 1))]
    for seat, lane in enumerate(lanes):
        cells = ("XO"[seat] * lane.count(place) or "." for place in range(HOME + 1))
        lines.append(view.piece(seat, "".join(f"{cell:>3}" for cell in cells)))
    return "\n".join(lines)


GAME = Game(
    name="race",
    board=[0, 0, 0, 0],
    moves=moves,
    result=result,
    max_moves=2,
    largest=HOME,
    results=(-1, 1),
    rolls={(face,): 1 / 6 for face in range(1, 7)},
    name_move=name_move,
    draw=draw,
    sides=("X", "O"),
    ending="both runners are home",
)
