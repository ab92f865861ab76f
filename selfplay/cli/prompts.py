"""Reading what a person types, from a terminal or from a pipe."""

import functools
import io
import sys
from collections.abc import Sequence
from typing import Any

from selfplay.cli.output import say

MAX_LINE = 10_000


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def ask(prompt: str, choices: Sequence[str] = ()) -> str:
    """One line, with history, and with `choices` on the Tab key. Raises EOFError at the end."""
    if is_interactive():
        from prompt_toolkit.completion import WordCompleter

        completer = WordCompleter(list(choices), ignore_case=True, sentence=True)
        return str(_session().prompt(prompt, completer=completer)).strip()
    if not (line := _pipe().readline(MAX_LINE)):
        raise EOFError
    say(prompt + line.strip())
    return line.strip()


@functools.cache
def _session() -> Any:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.shortcuts import CompleteStyle

    # A pop-up menu would push the board off a small screen.
    return PromptSession(complete_style=CompleteStyle.READLINE_LIKE, reserve_space_for_menu=0)


def _pipe() -> io.TextIOWrapper:
    assert isinstance(sys.stdin, io.TextIOWrapper)
    if sys.stdin.encoding != "utf-8-sig":
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    return sys.stdin
