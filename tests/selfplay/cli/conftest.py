import os
import re
import sys

import pexpect
import pyte
import pytest


class Terminal:
    """The real command on a pseudo-terminal of 80 by 24, and what a person would see there."""

    def __init__(self, arguments, **environment):
        self.screen = pyte.Screen(80, 24)
        self.stream, self.raw = pyte.Stream(self.screen), ""
        settings = os.environ | {
            "TERM": "xterm",
            "PROMPT_TOOLKIT_NO_CPR": "1",
            "LANG": "C.UTF-8",
            **environment,
        }
        command = ["-m", "selfplay", *arguments.split()]
        self.child = pexpect.spawn(
            sys.executable, command, env=settings, dimensions=(24, 80), encoding="utf-8"
        )
        self.child.delaybeforesend = None
        self.wait()

    def wait(self):
        """Until a fresh prompt is waiting, or the program has ended."""
        fresh = ""
        while "\x1b[?2004h" not in fresh or not re.search("> ?$", self.text):
            try:
                chunk = self.child.read_nonblocking(65536, timeout=120)
            except pexpect.EOF:
                self.child.close()
                return
            self.stream.feed(chunk)
            fresh, self.raw = fresh + chunk, self.raw + chunk

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def type(self, keys):
        self.child.send(keys + "\r")
        self.wait()
        return self.text


@pytest.fixture
def open_terminal():
    return Terminal
