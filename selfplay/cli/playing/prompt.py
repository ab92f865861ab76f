"""The prompt of `selfplay play`: it reads moves and commands, and shows the game."""

import itertools
import os
import textwrap
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from games.backgammon.cube.stakes import Stakes
from games.core.game import Dice
from games.core.position import Move
from games.errors import InputError
from selfplay.agents.agent import Agent
from selfplay.agents.catalog import runs_code
from selfplay.analysis.moves import RatedMove, rate_moves
from selfplay.cli.boards import show_board, show_rated, write_dice, write_value
from selfplay.cli.output import command_line, say, say_table
from selfplay.cli.playing.session import GameSession, is_pass
from selfplay.cli.prompts import ask
from selfplay.storage.records import write_records
from selfplay.support.files import check_writable, free_name

WIDTH = 79
NEWS_BELOW = 4
HINTS, MAX_LISTED = 3, 200
# The points that a move must give up before the tutor speaks. Without dice, values swing more.
MISTAKE_WITH_DICE, MISTAKE_WITHOUT_DICE = 0.06, 0.15
LEVEL, PLIES_BEFORE_A_DRAW = 0.1, 40  # an agent takes a lead of fewer points for none

COMMANDS = {
    "hint": "the best moves, and what they are worth",
    "moves": "every legal move",
    "undo": "take back your last move; the dice stay the same",
    "board": "show the board again",
    "save": "write the game to a file: save, save FILE or save FILE --force",
    "draw": "offer a draw, in a game that can be drawn",
    "resign": "give up this game, for the least that you can still lose",
    "help": "this list",
    "quit": "leave",
}
HELP = "Type help for the commands."
ALIASES = {"?": "help", "exit": "quit"}


def tell(text: str) -> None:
    for line in textwrap.wrap(text, WIDTH, break_on_hyphens=False, break_long_words=False):
        say(line)


class GamePrompt:
    commands: Mapping[str, str] = COMMANDS
    aliases: Mapping[str, str] = ALIASES

    def __init__(
        self,
        session: GameSession,
        coach: Callable[[], Agent],
        file: Path | None,
        tutor: bool,
        plain: bool,
        pause: float,
    ) -> None:
        self.session, self.coach, self.file = session, coach, file
        self.tutor, self.plain, self.pause = tutor, plain, pause
        self.news: list[str] = []  # what to say under the next board
        self.needs_board, self.written = True, {file}
        self.unsaved: str | None = None  # why the file is out of date, if it is

    @property
    def stakes(self) -> Stakes | None:
        return None

    @property
    def visible_dice(self) -> Dice:
        return self.session.dice if self.session.ending is None else ()

    @property
    def is_finished(self) -> bool:
        return self.session.ending is not None

    def run(self) -> None:
        """Play until the game is over or the person leaves. The file is kept up to date."""
        session = self.session
        self.news.append(self._introduction())
        try:
            self._play_to_the_end()
        except EOFError:
            pass
        finally:
            self._write()
            if self.unsaved:
                say(f"The last moves are not in {self.file}: {self.unsaved}.")
            elif self.file and not self.is_finished:
                agents = [agent.name for agent in session.players if agent]
                named = agents if len(agents) == 2 or any(map(runs_code, agents)) else []
                resume = command_line("play", session.game.location, *named, "--resume", self.file)
                say(f"Saved. To go on: {resume}")
            elif self.file:
                say(f"Saved in {self.file}")

    def _play_to_the_end(self) -> None:
        session = self.session
        while session.ending is None:
            self._write()
            if session.players[session.actor] is None:
                self._your_turn()
            else:
                self._their_turn()
        self._show()
        tell(self._verdict())

    def _introduction(self) -> str:
        session, sides = self.session, self.session.game.sides
        if not session.people:
            names = (
                f"{side} is {agent.name}"
                for side, agent in zip(sides, session.players, strict=True)
                if agent
            )
            return f"{', and '.join(names)}."
        if session.opponent:
            return f"You are {sides[session.seat]}, against {session.opponent.name}. {HELP}"
        return f"{sides[0]} and {sides[1]} take turns at the keyboard. {HELP}"

    def _their_turn(self) -> None:
        session = self.session
        if not session.people:
            self._show()
            time.sleep(self.pause)
        is_forced, move = len(session.moves()) == 1, session.reply()
        rolled = f"rolls {write_dice(move.dice)} and " if move.dice else ""
        deed = "cannot move" if is_pass(move) else f"{'must play' if is_forced else 'plays'} {move}"
        self.news.append(f"{session.game.sides[move.before.seat]} {rolled}{deed}.")
        self._play(move)

    def _your_turn(self) -> None:
        session, moves = self.session, self.session.moves()
        rolled = f"You roll {write_dice(session.dice)}" if session.dice else ""
        who = self._who
        if len(moves) == 1 and is_pass(moves[0]):
            self.news.append(
                f"{who}{rolled} and cannot move." if rolled else f"{who}You cannot move, and pass."
            )
            self._play(moves[0])
            return
        if self.needs_board:
            if len(moves) == 1:
                self.news.append(f"Your only move is {moves[0]}: press Enter to play it.")
            self._show()
        self._ask(rolled or "Your move", moves)

    @property
    def _who(self) -> str:
        session = self.session
        return f"{session.game.sides[session.seat]}: " if session.people == 2 else ""

    def _ask(self, question: str, moves: list[Move]) -> None:
        text = ask(f"{self._who}{question}> ", [*map(str, moves[:MAX_LISTED]), *self.commands])
        try:
            self._obey(text, moves)
        except InputError as error:
            tell(f"No: {error}.")

    def _obey(self, text: str, moves: list[Move]) -> None:
        word, _, rest = text.partition(" ")
        word = self.aliases.get(word.lower(), word.lower())
        if text in map(str, moves):  # in a user's game, a move may have a command's name
            word = ""
        if word == "save":
            self.do_save(rest.strip())
        elif word in self.commands and not rest:
            getattr(self, f"do_{word}")()
        else:
            self._obey_move(text, moves)

    def _obey_move(self, text: str, moves: list[Move]) -> None:
        if text:
            self._play_yours(self.session.position.move(text, self.session.dice))
        elif len(moves) == 1:
            self._play_yours(moves[0])

    def _play_yours(self, move: Move) -> None:
        if self.tutor and len(self.session.moves()) > 1:
            rated = self._rated()
            yours = next(option for option in rated if option.move == move)
            if yours.loss >= (MISTAKE_WITH_DICE if move.dice else MISTAKE_WITHOUT_DICE):
                self.news.append(
                    f"Tutor: {move} ({write_value(yours)}) gave up {yours.loss:.2f} points."
                    f" Better was {rated[0].move} ({write_value(rated[0])}). You can undo."
                )
        self._play(move)

    def _play(self, move: Move) -> None:
        self.session.play(move)
        self.needs_board = True

    def _rated(self) -> list[RatedMove]:
        session = self.session
        place = session.position, session.dice, session.record.past()
        return rate_moves(self.coach(), *place, stakes=self.stakes)

    def _caption(self) -> list[str]:
        """The lines that always stand under the board."""
        return []

    def _show(self) -> None:
        session, moves = self.session, self.session.record.moves
        dice = self.visible_dice
        # After a run of passes there is more to tell than fits under the board.
        for text in self.news[:-NEWS_BELOW]:
            tell(text)
        show_board(session.position, session.seat, dice, moves[-1] if moves else None, self.plain)
        for text in (*self._caption(), *self.news[-NEWS_BELOW:]):
            tell(text)
        self.news, self.needs_board = [], False

    def _verdict(self) -> str:
        session, game = self.session, self.session.game
        points = (session.record.result or 0) * (-1 if session.seat else 1)
        winner = self._winner(session.seat if points > 0 else 1 - session.seat)
        outcome = winner if points else "A draw"
        if abs(points) > 1:
            on_board = abs(points) // session.multiplier
            kind = game.result_names.get(on_board) if on_board > 1 else None
            outcome += f" a {kind}, {abs(points)} points" if kind else f" {abs(points)} points"
        return f"{outcome}: {session.ending}." if session.ending else f"{outcome}."

    def _winner(self, seat: int) -> str:
        session = self.session
        is_yours = seat == session.seat and session.people == 1
        return "You win" if is_yours else f"{session.game.sides[seat]} wins"

    def _write(self) -> None:
        """A full disk must not end the game. Each turn tries again."""
        try:
            if self.file:
                write_records(self.session.game, self.session.transcripts(), self.file)
            self.unsaved = None
        except OSError as error:
            if not self.unsaved:
                cure = "Make room, or use: save FILE"
                self.news.append(f"Cannot save to {self.file}: {error.strerror}. {cure}")
            self.unsaved = error.strerror or "it cannot be written"

    def do_hint(self) -> None:
        session, coach = self.session, self.coach()
        if coach.traits.has_values:
            show_rated(self._rated()[:HINTS])
        else:
            tell(f"Try {coach.choose(session.position, session.dice, session.record.past())}.")

    def do_moves(self) -> None:
        names = [str(move) for move in self.session.moves()]
        columns = max(WIDTH // (max(map(len, names)) + 4), 1)
        cells = (names[column::columns] for column in range(columns))
        say_table(itertools.zip_longest(*cells, fillvalue=""), indent=2)

    def do_undo(self) -> None:
        self.news, self.needs_board = [f"You take back {self.session.undo()}."], True

    def do_board(self) -> None:
        self.news, self.needs_board = [f"Position: {self.session.position}"], True

    def do_save(self, rest: str) -> None:
        game, name = self.session.game, rest.removesuffix("--force").strip().strip("\"'")
        pattern = f"{game.name}-{{}}{game.record_format.suffix}"
        file = Path(os.path.expanduser(name)) if name else self.file or free_name(pattern)
        check_writable(file, force=rest.endswith("--force") or file in self.written)
        try:
            write_records(game, self.session.transcripts(), file)
        except OSError as error:
            raise InputError(f"cannot save to {file}: {error.strerror}") from None
        self.file = file if self.unsaved or not self.file else self.file
        self.written.add(file)
        say(f"Saved in {file}" + (", which will be kept up to date." if file == self.file else ""))

    def do_draw(self) -> None:
        session = self.session
        if 0 not in session.game.results:
            raise InputError(f"{session.game.name} cannot end in a draw")
        other = session.game.sides[1 - session.seat]
        if session.opponent is None:
            agrees = ask(f"{other}: agree to a draw? (yes or no)> ").lower() in ("y", "yes")
        else:
            agrees = self.coach().traits.has_values and self._is_content_with_a_draw()
        if agrees:
            session.record.result, session.ending = 0, "agreed"
        else:
            tell(f"{other} plays on.")

    def _is_content_with_a_draw(self) -> bool:
        """The agent is, if it stands worse, or if it stands level and the game is well along."""
        best, is_early = self._rated()[0], len(self.session.record.moves) < PLIES_BEFORE_A_DRAW
        return best.value >= (LEVEL if is_early and not best.is_from_tables else -LEVEL)

    def do_resign(self) -> None:
        self.session.resign()

    def do_help(self) -> None:
        tell(f"Type a move, such as {self._example()}, or a command. Tab completes both.")
        say_table(self.commands.items(), indent=2)

    def _example(self) -> str:
        return str(self.session.moves()[0])

    def do_quit(self) -> None:
        raise EOFError
