"""The `selfplay` command. Each subcommand is a thin call of the public API.

Nothing in this package imports numba or numpy until a command runs, so `--help` answers at once.
"""

import atexit
import contextlib
import gc
import os
import signal
import sys
import threading
from typing import NoReturn

import click

from games.errors import InputError, SelfplayError
from selfplay.cli.commands import (
    analyse,
    browse,
    check,
    evaluate,
    generate,
    match,
    play,
    replay,
    report,
    reproduce,
    rollout,
    solve,
    tournament,
    train,
)
from selfplay.cli.interruptions import Expendable, signals_as_ctrl_c
from selfplay.cli.output import BAD_INPUT, FAILED, INTERRUPTED, command_line, say
from selfplay.version import __version__


@click.group(
    commands=[
        train.train,
        report.report,
        play.play,
        match.match,
        generate.generate,
        tournament.tournament,
        analyse.analyse,
        rollout.rollout,
        replay.replay,
        check.check,
        evaluate.evaluate,
        solve.solve,
        reproduce.reproduce,
        browse.inspect,
        browse.list_all,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Example: selfplay train backgammon",
)
@click.version_option(__version__, message="selfplay %(version)s")
def selfplay() -> None:
    """Agents that teach themselves board games."""


def main() -> None:
    """Run the command line. A user's mistake ends in one line, never in a traceback."""
    # Nothing here calls on numpy's BLAS, whose idle threads would take processor time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing numba makes a great many objects that live for ever. Looking through them for
    # garbage, then and again at exit, would take a fifth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    sys.unraisablehook = _repeat_lost_ctrl_c
    with signals_as_ctrl_c(), contextlib.redirect_stderr(Expendable(sys.stderr)):
        _run()


def _run() -> None:
    try:
        sys.exit(selfplay.main(prog_name="selfplay", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "selfplay"
        _fail(f"{error.format_message()} See {command} --help.", BAD_INPUT)
    except InputError as error:
        _fail(str(error), BAD_INPUT)
    except SelfplayError as error:
        _fail(str(error), FAILED)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), FAILED)
    except MemoryError:
        _fail("there is not enough memory: ask for something smaller, or fewer --workers", FAILED)
    except (click.Abort, KeyboardInterrupt):
        sys.exit(INTERRUPTED)
    except Exception as error:
        from games.loading.user_code import USER_FILES, explain

        if not USER_FILES:
            raise
        # Compiled code cannot say where it failed, and a user's own file is the likely place.
        file = next(iter(USER_FILES.values()))
        _fail(f"{explain(error, file)}. Try: {command_line('check', file)}", FAILED)


def _repeat_lost_ctrl_c(lost: "sys.UnraisableHookArgs") -> None:
    """The compiler calls back into Python, and a Ctrl-C that lands there cannot get out."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(lost)


def _fail(message: str, status: int) -> NoReturn:
    say(f"Error: {message}", err=True)
    sys.exit(status)
