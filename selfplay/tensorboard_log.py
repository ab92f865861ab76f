"""A run's measurements as TensorBoard scalars. This module needs the `tensorboard` package."""

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog  # type: ignore[import-untyped]
from tensorboard.summary.writer import event_file_writer  # type: ignore[import-untyped]

from selfplay.run_folder import Row

NOT_PLOTTED = ("episodes", "measured_over")


@contextlib.contextmanager
def logging_to(folder: Path, rows: list[Row]) -> Iterator[Callable[[Row], None]]:
    """Write the log afresh from the rows so far, and give a function that adds another.

    So however a run was stopped, its log holds each row of metrics.jsonl exactly once.
    """
    for old in folder.glob("events.out.tfevents.*"):
        old.unlink()
    with contextlib.closing(event_file_writer.EventFileWriter(str(folder))) as writer:

        def log(row: Row) -> None:
            writer.add_event(_event(row))
            writer.flush()

        # This tells a TensorBoard that is already open to forget what it read before.
        writer.add_event(Event(step=0, session_log=SessionLog(status=SessionLog.START)))
        for row in rows:
            log(row)
        yield log


def _event(row: Row) -> Event:
    low, high = row["strength_interval"]
    event = Event(wall_time=time.time(), step=row["episodes"])
    for name, value in (row | {"strength/low": low, "strength/high": high}).items():
        if isinstance(value, int | float) and name not in NOT_PLOTTED:
            event.summary.value.add(tag=name, simple_value=value)
    return event
