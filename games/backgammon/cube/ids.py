"""A position with its dice, cube and score, as eXtreme Gammon and GNU Backgammon write it.

The second seat is GNU Backgammon's player 1, and eXtreme Gammon's bottom player.
"""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from games.backgammon import notation
from games.backgammon.board import checkers_in, from_other_side
from games.backgammon.cube.stakes import MAX_CUBE, MAX_LENGTH, Stakes, check_has_cube, has_cube
from games.compiled.arrays import Board
from games.core.game import Dice, Game
from games.core.position import Position
from games.errors import InputError, check_type, one_of, quote

XGID = re.compile(r"(?is)(?:xgid\s*[=:]\s*|(?=[-a-z]{20,40}:))(\S*).*")
GNU_ID = re.compile(r"(?is)(.*?[a-z0-9+/]{14})(?:\s*:|[\s,;]+match\s*id\s*[:=]?)\s*(\S*)")
MATCH_ID, MATCH_ID_BYTES = re.compile(r"[A-Za-z0-9+/]{12}"), 9
MAX_TEXT = 5000  # an XGID is often pasted with its diagram
XGID_FIELDS = (
    *("board", "cube", "owner", "turn", "dice", "bottom score", "top score"),
    *("Crawford or Jacoby", "match length", "cube limit"),
)
MATCH_ID_BITS = {
    "cube": 4,
    "owner": 2,
    "on roll": 1,
    "Crawford": 1,
    "state": 3,
    "to act": 1,
    "doubled": 1,
    "resigned": 2,
    "high die": 3,
    "low die": 3,
    "length": 15,
    "score 0": 15,
    "score 1": 15,
    "no Jacoby": 1,
}
CENTRED, PLAYING, MAX_SCORE = 3, 1, 2**15 - 1
XG_SEATS = {-1: 0, 1: 1, 0: None}
JACOBY, BEAVERS = 1, 2


@dataclass(frozen=True)
class MatchState:
    position: Position
    stakes: Stakes = field(default_factory=Stakes)
    dice: Dice = ()
    """Empty before the roll."""
    doubled: bool = False
    """Whether the side to move has doubled, and waits for the answer."""

    def __post_init__(self) -> None:
        check_type(self.position, Position, "the position")
        check_type(self.stakes, Stakes, "the stakes")
        check_has_cube(self.position.game)
        object.__setattr__(
            self, "dice", self.position.game.as_listed(self.dice) if self.dice else ()
        )

    @property
    def xgid(self) -> str:
        stakes, seat, board = self.stakes, self.position.seat, self.position.board
        rules = (
            stakes.crawford if stakes.length else JACOBY * stakes.jacoby + BEAVERS * stakes.beavers
        )
        fields = [
            notation.write_xg_board(board if seat else from_other_side(board)),
            _log2(stakes.cube),
            *(0 if side is None else 2 * side - 1 for side in (stakes.owner, seat)),
            "D" if self.doubled else "".join(map(str, self.dice)) or "00",
            *(*stakes.score[::-1], int(rules), stakes.length, _log2(stakes.limit)),
        ]
        return "XGID=" + ":".join(map(str, fields))

    @property
    def gnu_id(self) -> str:
        """The position ID and the match ID."""
        stakes, seat = self.stakes, self.position.seat
        values = [
            *(_log2(stakes.cube), CENTRED if stakes.owner is None else stakes.owner, seat),
            *(
                stakes.crawford,
                PLAYING,
                seat ^ self.doubled,
                self.doubled,
                0,
                *(self.dice or (0, 0)),
            ),
            *(stakes.length, *(min(score, MAX_SCORE) for score in stakes.score), not stakes.jacoby),
        ]
        packed = 0
        for value, bits in reversed(list(zip(values, MATCH_ID_BITS.values(), strict=True))):
            packed = packed << bits | value
        match_id = base64.b64encode(packed.to_bytes(MATCH_ID_BYTES, "little")).decode()
        return f"{self.position}:{match_id}"


Parts = tuple[Board, int, Stakes, Dice, bool]  # a position's board and seat, and the rest


def match_state_in(game: Game, text: str) -> MatchState | None:
    """None if the text is a bare position."""
    position = game.position(text)
    parts = has_cube(game) and _read_parts(text.strip(), checkers_in(position.board))
    return MatchState(position, *parts[2:]) if parts else None


def read_position(text: str, checkers: int) -> tuple[Board, int]:
    parts = _read_parts(text, checkers)
    return parts[:2] if parts else notation.read_position(text, checkers)


def _read_parts(text: str, checkers: int) -> Parts | None:
    if found := XGID.fullmatch(text[:MAX_TEXT]):
        parts = _read_xgid(found[1].split(":"), checkers)
    elif found := GNU_ID.fullmatch(text[:MAX_TEXT]):
        parts = notation.read_position(found[1], checkers)[0], *_read_match_id(found[2])
    else:
        return None
    board, seat, stakes, _, is_doubled = parts
    notation.check_unfinished(board)
    if is_doubled and (reason := stakes.why_not_double(seat)):
        raise InputError(f"it has a double on offer, but {reason}")
    return parts


def _read_xgid(texts: list[str], checkers: int) -> Parts:
    if len(texts) != len(XGID_FIELDS):
        lacks = f": it lacks the {XGID_FIELDS[len(texts)]}" if len(texts) < len(XGID_FIELDS) else ""
        raise InputError(f"an XGID has {len(XGID_FIELDS)} fields, not {len(texts)}{lacks}")
    fields = dict(zip(XGID_FIELDS, texts, strict=True))

    def number(name: str, allowed: Sequence[int]) -> int:
        if re.fullmatch("-?[0-9]{1,9}", fields[name]) and int(fields[name]) in allowed:
            return int(fields[name])
        choices = one_of(allowed) if len(allowed) <= 4 else f"from 0 to {allowed[-1]:,}"
        raise InputError(f"its {name} field must be {choices}, not {quote(fields[name])}")

    board = notation.read_xg_board(fields["board"], checkers)
    powers, length = range(MAX_CUBE.bit_length()), number("match length", range(MAX_LENGTH + 1))
    rules = number("Crawford or Jacoby", range(2 if length else 4))
    scores = range(length or 10**9)
    stakes = Stakes(
        cube=1 << number("cube", powers),
        owner=XG_SEATS[number("owner", (-1, 0, 1))],
        length=length,
        score=(number("top score", scores), number("bottom score", scores)),
        crawford=bool(length and rules),
        jacoby=bool(not length and rules & JACOBY),
        beavers=bool(rules & BEAVERS),
        limit=1 << number("cube limit", powers),
    )
    seat, roll = int(number("turn", (-1, 1)) > 0), fields["dice"].upper()
    if not re.fullmatch("00|D|[1-6]{2}", roll):
        raise InputError(f"its dice field must be a roll, 00 or D, not {quote(fields['dice'])}")
    dice = () if roll in ("00", "D") else _as_listed(*map(int, roll))
    return board if seat else from_other_side(board), seat, stakes, dice, roll == "D"


def _read_match_id(text: str) -> tuple[int, Stakes, Dice, bool]:
    if not MATCH_ID.fullmatch(text):
        raise InputError("its match ID must be 12 letters, digits, + or /, as in cAkAAAAAAAAA")
    packed, fields = int.from_bytes(base64.b64decode(text), "little"), {}
    for name, bits in MATCH_ID_BITS.items():
        packed, fields[name] = divmod(packed, 1 << bits)
    dice = fields["high die"], fields["low die"]
    if any(dice) and (fields["doubled"] or not 1 <= min(dice) <= max(dice) <= 6):
        raise InputError(f"the dice of its match ID cannot be {dice[0]} and {dice[1]}")
    if fields["owner"] not in (0, 1, CENTRED):
        raise InputError("the cube's owner in its match ID is neither player, nor the centre")
    stakes = Stakes(
        cube=1 << fields["cube"],
        owner=None if fields["owner"] == CENTRED else fields["owner"],
        length=fields["length"],
        score=(fields["score 0"], fields["score 1"]),
        crawford=bool(fields["Crawford"]),
        jacoby=not (fields["length"] or fields["no Jacoby"]),
    )
    return (
        fields["on roll"],
        stakes,
        _as_listed(*dice) if any(dice) else (),
        bool(fields["doubled"]),
    )


def _as_listed(*dice: int) -> Dice:
    return tuple(sorted(dice, reverse=True))


def _log2(power: int) -> int:
    return power.bit_length() - 1
