"""The prompt of `selfplay play` with the doubling cube."""

import time
from collections.abc import Mapping

from games.backgammon.cube.doubles import BEAVER, DOUBLE, NO_DOUBLE, PASS, TAKE
from games.backgammon.cube.stakes import Stakes
from games.core.game import Dice
from games.core.position import Move
from games.errors import InputError, one_of
from selfplay.analysis.cube import CubeDecision, cube_decision
from selfplay.cli.boards import show_cube_decision
from selfplay.cli.output import say_table
from selfplay.cli.playing.cube_session import CubeSession, next_record
from selfplay.cli.playing.prompt import ALIASES, COMMANDS, MISTAKE_WITH_DICE, GamePrompt, tell
from selfplay.cli.prompts import ask

CUBE_COMMANDS = {
    "roll": "roll without doubling; Enter does the same",
    "double": "offer to play on for twice the stakes, before you roll",
    "take": "accept a double, and own the cube",
    "pass": "refuse a double, and lose this game; drop does the same",
    "beaver": "take, double again, and keep the cube; with --beavers",
}
DEEDS = {TAKE: "takes", PASS: "passes", BEAVER: "beavers"}


class CubePrompt(GamePrompt):
    session: CubeSession
    commands: Mapping[str, str] = CUBE_COMMANDS | COMMANDS
    aliases: Mapping[str, str] = ALIASES | {"drop": PASS, "redouble": DOUBLE}

    @property
    def stakes(self) -> Stakes:
        return self.session.stakes

    @property
    def visible_dice(self) -> Dice:
        return () if self.session.is_before_roll else super().visible_dice

    @property
    def is_finished(self) -> bool:
        return super().is_finished and not self.session.record.next_stakes()

    def _play_to_the_end(self) -> None:
        session = self.session
        super()._play_to_the_end()
        while record := next_record(session.record, len(session.earlier) + 1):
            session.begin(record)
            self._write()
            number, self.needs_board = len(session.earlier) + 1, True
            tell(self._caption()[0])
            if session.people and ask(f"Press Enter for game {number}> ").lower() in (
                "quit",
                "exit",
            ):
                raise EOFError
            self.news.append(f"Game {number}: {session.game.sides[record.start.seat]} begins.")
            super()._play_to_the_end()
        if self.stakes.length:
            score = self.stakes.score_after(session.record.result or 0)
            tell(
                f"{self._winner(score.index(max(score)))} the match, {max(score)} to {min(score)}."
            )

    def _caption(self) -> list[str]:
        return [self.stakes.describe(self.session.game.sides)]

    def _their_turn(self) -> None:
        session = self.session
        side = session.game.sides[session.actor]
        if session.record.open_double:
            answer = session.ask_agent(lambda player, referee: player.answer(referee))
            self.news.append(f"{side} {DEEDS[answer]}.")
            session.answer(answer)
            time.sleep(0 if session.people else self.pause)
        elif session.is_before_roll and session.ask_agent(
            lambda one, referee: one.doubles(referee)
        ):
            self.news.append(f"{side} doubles to {2 * self.stakes.cube}.")
            session.double()
        else:
            session.has_rolled = True
            super()._their_turn()
        self.needs_board = True

    def _your_turn(self) -> None:
        if not self.session.is_before_roll:
            super()._your_turn()
            return
        if self.needs_board:
            self._show()
        self._ask(one_of(self._cube_choices()).capitalize(), [])

    def _cube_choices(self) -> list[str]:
        if not self.session.record.open_double:
            return ["roll", DOUBLE]
        return [TAKE, PASS, *[BEAVER] * self.stakes.allows_beaver()]

    def _obey_move(self, text: str, moves: list[Move]) -> None:
        if not self.session.is_before_roll:
            super()._obey_move(text, moves)
        elif text or self.session.record.open_double:
            raise InputError(f"first type {one_of(self._cube_choices())}")
        else:
            self.do_roll()

    def _decision(self) -> CubeDecision:
        return cube_decision(self.coach(), self.session.position, stakes=self.stakes)

    def _judge(self, chosen: str) -> None:
        """The tutor's word on a cube action."""
        if not self.tutor:
            return
        decision = self._decision()
        values = decision.offers() if chosen in (DOUBLE, NO_DOUBLE) else decision.answers()
        best = max(values, key=lambda choice: values[choice], default=chosen)
        if chosen in values and (loss := values[best] - values[chosen]) >= MISTAKE_WITH_DICE:
            self.news.append(
                f"Tutor: {chosen} ({values[chosen]:+.3f}) gave up {loss:.2f} points."
                f" Better was {best} ({values[best]:+.3f})."
            )

    def do_roll(self) -> None:
        if self.session.record.open_double:
            raise InputError(f"first type {one_of(self._cube_choices())}")
        if not self.session.is_before_roll:
            raise InputError("you have rolled already")
        self._judge(NO_DOUBLE)
        self.session.has_rolled = self.needs_board = True

    def do_double(self) -> None:
        if reason := self.session.why_not_double():
            raise InputError(reason)
        self._judge(DOUBLE)
        self.session.double()
        self.needs_board = True

    def _answer(self, answer: str) -> None:
        if answer in self._cube_choices():
            self._judge(answer)
        self.session.answer(answer)
        self.needs_board = True

    def do_take(self) -> None:
        self._answer(TAKE)

    def do_pass(self) -> None:
        self._answer(PASS)

    def do_beaver(self) -> None:
        self._answer(BEAVER)

    def do_hint(self) -> None:
        if self.session.is_before_roll:
            show_cube_decision(self._decision(), self.session.state)
        else:
            super().do_hint()

    def do_moves(self) -> None:
        if self.session.is_before_roll:
            say_table([self._cube_choices()], indent=2)
        else:
            super().do_moves()

    def do_board(self) -> None:
        state = self.session.state
        self.news, self.needs_board = [state.xgid, f"GNU ID: {state.gnu_id}"], True

    def _example(self) -> str:
        return "8/5 6/5" if self.session.is_before_roll else super()._example()
