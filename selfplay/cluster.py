"""Where jobs run: on this machine's threads, or on a Dask cluster."""

from learners.workers import Workers


def open_workers(count: int | None, scheduler: str | None) -> Workers:
    return Workers(count)
