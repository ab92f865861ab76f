"""Reading the `.mat` match files of JellyFish, and the dialects of later programs and servers."""

import itertools
import re
import urllib.parse
from collections.abc import Iterator
from dataclasses import dataclass

from games.backgammon.board import checkers_in, from_other_side
from games.backgammon.cube.doubles import PASS, TAKE, CubeRecord
from games.backgammon.cube.ids import MatchState, match_state_in
from games.backgammon.cube.stakes import MAX_CUBE, MAX_LENGTH, Stakes
from games.backgammon.notation import board_from_counts, read_xg_board, steps_of
from games.backgammon.records.builder import RecordBuilder
from games.backgammon.records.columns import LEFT, RIGHT
from games.backgammon.records.mat_writer import (
    NAME_TAG_CHARACTERS,
    column_names,
    name_tags,
    variation,
)
from games.core.game import Game
from games.core.position import Position
from games.core.records import Record, read_seed, sections
from games.errors import InputError, quote

RIGHT_COLUMN_FROM = 15
SNOWIE_NAME, SNOWIE_BOARD = 5, slice(12, 38)  # among the fields of a position

GAME_HEADING = re.compile(r"(?im)^[ \t]*game[ \t]+[0-9]+[ \t]*$")
MATCH_HEADING = re.compile(r"(?im)^[ \t]*([0-9]+)[ \t]+point[ \t]+match[^:\n]*$")
TAG = re.compile(r'(?m)^[ \t]*;[ \t]*\[(\w+) "(.*)"\]')
SCORES = re.compile(r"(.{0,200}?):\s*(-?[0-9]{1,18})\s(.{0,200}?):\s*(-?[0-9]{1,18})")
DOUBLE = re.compile(r"(?i)doubles\s*=+>|;\s*set\s+pos\s*=\s*[-a-z]{26}/-?[1-9]")
RATING = re.compile(r"\s*,\s*[0-9][0-9./]*$")
NUMBER = re.compile(r"\s*([0-9]{1,9})\)")
SET_POSITION = re.compile(r"(?i)\s*;\s*set\s+pos\s*=\s*([^/\s]*)(?:/(-?[0-9]))?")
RESIGNATION = re.compile(r"(?i)\bresign(?:s|ed)?\b(?: +(?:game|match|normal|(?:back)?gammon))?")
UNKNOWN_MOVE = re.compile(r"(?i)\?+|illegal\s+play")
ENTRY = re.compile(
    r"""
    (?=\w) (?:  # most of a line is spaces, which this skips at once
      (?P<dice>[0-9]{2}) : (?: \s* illegal \s+ play \s* \( (?P<board> .{0,400}? ;? ) \s* \) (?!;) )?
    | wins \s+ (?P<points>[0-9]{1,9})
    | (?:doubles|beavers|raccoons) \s* =+> \s* (?P<cube>[0-9]{1,9})
    | (?P<drop> drops | passes | rejects ) | (?P<take> takes | accepts ) | losses )
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(slots=True)
class _Entry:
    """What one player did on one line: a roll and its move, a cube action, or a win."""

    number: int
    column: int
    parts: re.Match[str]
    move: str


def read(start: Position, text: str) -> Iterator[Record]:
    match, has_doubles = None, bool(DOUBLE.search(text))
    for before, section in itertools.pairwise(sections(text, GAME_HEADING)):
        if match is None or MATCH_HEADING.search(before):  # files may have been joined
            match = _Match(start.game, before, has_doubles)
        yield match.read_game(section)


class _Match:
    """The games under one heading."""

    def __init__(self, game: Game, header: str, has_doubles: bool) -> None:
        self.game, self.tags = game, dict[str, str](TAG.findall(header))
        named = self.tags.get("Variation", "Backgammon")
        if named.lower() != variation(game).lower():
            raise InputError(f"it holds games of {quote(named)}, not of {game.name}")
        heading = MATCH_HEADING.search(header)
        self.length = int(heading[1][:9]) if heading else 0
        # Money play has no cube unless something shows that it has.
        has_cube = has_doubles or self.length or self._is_on("Jacoby") or self._is_on("Beaver")
        self.limit = Stakes.limit if has_cube else 1
        if re.fullmatch("0*[1-9][0-9]{0,8}", limit := self.tags.get("CubeLimit", "")):
            self.limit = min(1 << int(limit).bit_length() - 1, MAX_CUBE)
        self.last_score: tuple[int, int] | None = None
        self.count, self.whole_names = 0, dict[str, str]()

    def _note_names(self) -> None:
        self.count += 1
        if all(tag in self.tags for tag in name_tags(self.count)):
            texts = (self.tags[tag][-NAME_TAG_CHARACTERS:] for tag in name_tags(self.count))
            left, right = map(urllib.parse.unquote, texts)
            self.whole_names = dict(zip(column_names((left, right)), (left, right), strict=True))

    def _is_on(self, tag: str) -> bool:
        return bool(self.tags.get(tag, "").lower() == "on")

    def read_game(self, section: str) -> Record:
        self._note_names()
        _heading, *lines = (line.expandtabs() for line in section.split("\n") if line.strip())
        if not (scores := lines and SCORES.fullmatch(lines[0].strip())):
            cause = "its first line should name the players, as in: one : 0    two : 0"
            return Record(self.game.start, error=cause)
        names = [RATING.sub("", name.strip()) for name in scores.group(1, 3)]
        score = max(int(scores[2]), 0), max(int(scores[4]), 0)
        builder = self._new_builder(self._stakes(score, section))
        if isinstance(builder.record, CubeRecord) and builder.record.stakes.length != self.length:
            builder.record.remark = (
                f"it fits no match of {MAX_LENGTH} points or fewer: taken as money play"
            )
        self.last_score = score
        left, right = (self.whole_names.get(name, name) for name in names)
        return _GameReader(builder, names).read(list(_entries(lines[1:])), (left, right))

    def _stakes(self, score: tuple[int, int], section: str) -> Stakes | None:
        if not max(score) < self.length <= MAX_LENGTH:
            rules = {"jacoby": self._is_on("Jacoby"), "beavers": self._is_on("Beaver")}
            return Stakes(score=score, limit=self.limit, **rules) if self.limit > 1 else None
        is_crawford = min(score) < max(score) == self.length - 1
        if self.last_score is None:  # the Crawford game may have come before the file begins
            is_crawford &= not DOUBLE.search(section)
        else:
            is_crawford &= max(self.last_score) < max(score)
        is_crawford &= self.tags.get("Crawford", "").lower() != "off"
        return Stakes(length=self.length, score=score, crawford=is_crawford, limit=self.limit)

    def _new_builder(self, stakes: Stakes | None) -> RecordBuilder:
        """The tag `Position` is a position ID for all the games, or an XGID for the first."""
        start, seed, state = self.game.start, read_seed(self.tags.get("Seed", "")), None
        try:
            if text := self.tags.get("Position"):
                state = match_state_in(self.game, text)
                start = start if state else self.game.position(text)
        except InputError as error:
            builder = RecordBuilder(start, stakes, seed)
            builder.record.fail(str(error))
            return builder
        if state and self.last_score is None:
            return _builder_from(state, seed)
        return RecordBuilder(start, stakes, seed)


def _builder_from(state: MatchState, seed: int | None) -> RecordBuilder:
    position = state.position
    builder = RecordBuilder(position.game.start, state.stakes, seed)
    builder.set_up = from_other_side(position.board) if position.seat == RIGHT else position.board
    builder.begin_turn(position.seat)
    assert isinstance(builder.record, CubeRecord)
    builder.record.first_roll = state.dice
    return builder


def _entries(lines: list[str]) -> Iterator[_Entry]:
    number = 0
    for line in lines:
        if line.lstrip().startswith((";", "#")):
            if set_up := SET_POSITION.match(line):
                yield _Entry(number + 1, LEFT, set_up, "")
            continue
        if numbered := NUMBER.match(line):
            number = int(numbered[1])
        found = list(ENTRY.finditer(line))
        for place, entry in enumerate(found, 1):
            end = found[place].start() if place < len(found) else len(line)
            is_right = place > 1 if len(found) > 1 else entry.start() >= RIGHT_COLUMN_FROM
            move = RESIGNATION.sub("", line[entry.end() : end]).strip()
            yield _Entry(number, RIGHT if is_right else LEFT, entry, move)


class _GameReader:
    """Fills in the moves and the result of one game."""

    def __init__(self, builder: RecordBuilder, names: list[str]) -> None:
        self.builder, self.record, self.names = builder, builder.record, names
        self.checkers = checkers_in(self.record.start.board)

    def read(self, entries: list[_Entry], players: tuple[str, str]) -> Record:
        deeds = [entry for entry in entries if entry.parts.re is ENTRY]
        last_roll = next((entry for entry in reversed(deeds) if entry.parts["dice"]), None)
        for entry in entries:
            try:
                if not self.record.error:
                    self._take(entry, entry is last_roll)
            except InputError as error:
                self.record.fail(f"move {entry.number}: {error}")
        win = next((entry for entry in reversed(deeds) if entry.parts["points"]), None)
        winner = win.column if win and win.parts.start() else None
        record = self.builder.finished(players, winner, int(win.parts["points"]) if win else 0)
        if win and record.result is None:
            record.fail("its Wins line has lost the indentation that says who won")
        return record

    def _take(self, entry: _Entry, is_last_roll: bool) -> None:
        parts, builder = entry.parts, self.builder
        if parts.re is SET_POSITION:
            builder.set_up, power = read_xg_board(parts[1], self.checkers), int(parts[2] or 0)
            if power:
                builder.set_cube(2 ** abs(power), LEFT if power > 0 else RIGHT)
        elif parts["dice"]:
            builder.before_roll(entry.column)
            self._roll(entry, is_last_roll)
        elif parts["cube"]:
            self._double(entry.column, int(parts["cube"]))
        elif (parts["take"] or parts["drop"]) and builder.awaits_answer:  # or else a resignation's
            builder.answer(TAKE if parts["take"] else PASS)

    def _double(self, column: int, value: int) -> None:
        is_first = isinstance(self.record, CubeRecord) and not self.record.doubles
        if is_first and value > 2:  # after automatic doubles, which the file does not show
            self.builder.set_cube(value // 2)
        self.builder.double(column)

    def _roll(self, entry: _Entry, is_last: bool) -> None:
        record, dice = self.record, tuple(map(int, entry.parts["dice"]))
        if entry.parts["board"] is not None:
            self._illegal_play(entry, dice)
        elif not (is_last and self._is_only_a_roll(entry, dice)):
            forced = [] if entry.move else record.final.moves(dice)  # which some files leave out
            record.add(str(forced[0]) if len(forced) == 1 else entry.move, dice, entry.number)

    def _is_only_a_roll(self, entry: _Entry, dice: tuple[int, ...]) -> bool:
        """A player who resigns, or whose game is saved, after rolling has dice but no move."""
        if entry.move:
            return bool(UNKNOWN_MOVE.fullmatch(entry.move))
        moves = self.record.final.moves(dice) if any(dice) else []
        return not moves or bool(steps_of(moves[0]))  # otherwise the empty move is a pass

    def _illegal_play(self, entry: _Entry, dice: tuple[int, ...]) -> None:
        """The game goes on from a position in Snowie's format, seen by the player named first."""
        fields, opponent = entry.parts["board"].split(";"), 1 - entry.column
        counts = fields[SNOWIE_BOARD]
        if len(fields) < SNOWIE_BOARD.stop or not all(map(_is_count, counts)):
            raise InputError("the position after its illegal play is damaged")
        is_movers = fields[SNOWIE_NAME].strip() == self.names[entry.column] != self.names[opponent]
        theirs, *points, own = map(int, counts)
        board = board_from_counts([-abs(theirs), *points, abs(own)], self.checkers)
        position = self.builder.position(board, entry.column if is_movers else opponent, opponent)
        legal = [move for move in self.record.final.moves(dice) if move.position == position]
        if legal:
            self.record.moves.append(legal[0])
        else:
            self.record.go_on_from(position)


def _is_count(text: str) -> bool:
    return bool(re.fullmatch(r"\s*-?[0-9]{1,2}\s*", text))
