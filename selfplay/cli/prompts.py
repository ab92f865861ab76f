"""Reading what a person types, from a terminal or from a pipe."""

import collections
import functools
import io
import sys
from collections.abc import Sequence
from typing import Any

from games.errors import InputError
from selfplay.cli.output import say

MAX_LINE = 10_000

_pasted: collections.deque[str] = collections.deque()  # the lines of a paste that wait their turn


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def ask(prompt: str, choices: Sequence[str] = ()) -> str:
    """One line, with history, and with `choices` on the Tab key. Raises EOFError at the end."""
    if is_interactive() and not _pasted:
        from prompt_toolkit.completion import WordCompleter

        completer = WordCompleter(list(choices), ignore_case=True, sentence=True)
        text: str = _session().prompt(prompt, completer=completer)
        first, *others = text.strip().split("\n")
        _pasted.extend(others)
        return first.strip()
    line = (_pasted.popleft() if _pasted else _piped_line()).strip()
    say(prompt + line)
    return line


@functools.cache
def _session() -> Any:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.shortcuts import CompleteStyle

    # A pop-up menu would push the board off a small screen.
    return PromptSession(complete_style=CompleteStyle.READLINE_LIKE, reserve_space_for_menu=0)


def _piped_line() -> str:
    assert isinstance(sys.stdin, io.TextIOWrapper)
    if sys.stdin.encoding != "utf-8-sig":
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)
    line = sys.stdin.readline(MAX_LINE + 1)
    if not line:
        raise EOFError
    if "\0" in line:
        raise InputError("the input is not UTF-8 text: save it as UTF-8")
    if len(line.removesuffix("\n")) > MAX_LINE:
        raise InputError(f"a line of the input is longer than {MAX_LINE:,} characters")
    return line
