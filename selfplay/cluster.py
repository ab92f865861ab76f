"""Where jobs run: on this machine's threads, or on a Dask cluster."""

import contextlib
import functools
import hashlib
import logging
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from typing import Any, TypeVar

import selfplay
from games.compiled.cache import OUR_PACKAGES, SOURCE_ROOT, hash_source
from games.errors import InputError, SelfplayError, quote
from learners.workers import Workers
from selfplay.extras import needing

T = TypeVar("T")
CONNECT_SECONDS, FIRST_WORKER_SECONDS = 6, 6


def open_workers(count: int | None, scheduler: str | None) -> Workers:
    return Workers(count) if scheduler is None else ClusterWorkers(scheduler, count)


@functools.cache
def edition() -> str:
    """The version, and a hash of the source, since an edited copy may play other games."""
    hashes = [hash_source(SOURCE_ROOT / package) for package in (*OUR_PACKAGES, "selfplay")]
    return f"{selfplay.__version__} ({hashlib.sha256(str(hashes).encode()).hexdigest()[:8]})"


def run_job(expected: str, job: bytes) -> bytes:
    """On a worker. Each job is checked, as workers can join at any time."""
    if edition() != expected:
        raise InputError(_mismatch(f"a worker has selfplay {edition()}", expected))
    return pickle.dumps(pickle.loads(job)())


def _mismatch(theirs: str, ours: str) -> str:
    return f"{theirs}, and this is {ours}: install the same wheel or clone on every worker"


# Sent as text, so that it also runs on a worker that has no selfplay, or a very different one.
ASK_EDITION = "__import__('selfplay.cluster').cluster.edition()"


class ClusterWorkers(Workers):
    """Sends jobs to Dask. If a worker dies, Dask runs its jobs again, with the same results."""

    def __init__(self, address: str, count: int | None = None) -> None:
        super().__init__(count)
        with needing("distributed", "--scheduler"):
            import distributed
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # failures reach us as errors
        self._address, self._distributed = address, distributed
        try:
            self._client: Any = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, RuntimeError):
            cure = (
                "start one with dask scheduler, and give its address, such as tcp://127.0.0.1:8786"
            )
            raise InputError(f"no Dask scheduler answers at {quote(address)}: {cure}") from None
        try:
            self._check_workers()
        except BaseException:
            self._client.close()
            raise
        self.count = count or sum(self._client.nthreads().values())
        self._executor = self._client.get_executor(pure=False)

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"the scheduler has no workers: run dask worker {self._address}"
            ) from None
        for worker, found in self._client.run(eval, ASK_EDITION, on_error="return").items():
            if found != edition():
                has = (
                    f"selfplay {found}"
                    if isinstance(found, str)
                    else "no selfplay that can be imported"
                )
                raise InputError(_mismatch(f"the worker at {worker} has {has}", edition()))

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        with contextlib.suppress(OSError, TimeoutError):
            self._client.close(timeout=1)

    def submit(self, job: Callable[[], T]) -> Future[T]:
        # Pickled at once, since the learner goes on to change the weights that the job refers to.
        with self._explaining():
            sent: Future[T] = self._executor.submit(run_job, edition(), pickle.dumps(job))
        return sent

    def result(self, future: Future[T]) -> T:
        with self._explaining():
            answer: T = pickle.loads(super().result(future))  # type: ignore[arg-type]
        return answer

    def check_alive(self) -> None:
        if self._client.status != "running":
            raise CancelledError

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            self.check_alive()
            yield
        except self._distributed.KilledWorker:
            raise SelfplayError("the same job has killed several workers: see their logs") from None
        except (CancelledError, ConnectionError, self._distributed.comm.CommClosedError):
            raise SelfplayError(f"lost the Dask scheduler at {self._address}") from None
