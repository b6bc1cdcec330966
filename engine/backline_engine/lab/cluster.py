"""Workers on a Dask cluster, any part of which may go away."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from backline_engine.lab.batches import LabWorkers, WorkersError

_CONNECT_SECONDS = 10
_ANSWER_SECONDS = 60
_WORKER_SECONDS = 60
_CLOSE_SECONDS = 2


@contextmanager
def on_cluster(address: str, tell: Callable[[str], None]) -> Iterator[LabWorkers]:
    """Dask plays a lost worker's batches again elsewhere, and they come out the same."""
    try:
        import distributed
    except ImportError:
        raise WorkersError("a cluster needs Dask: pip install 'dask[distributed]'") from None
    dask: Any = distributed
    # Its threads log a traceback for each thing that a lost connection breaks, even after closing.
    for name in ("distributed", "distributed.client", "tornado.application", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        # Dask has errors of many kinds for a wrong address, or another program at it.
        raise WorkersError(f"no Dask scheduler answers at {address}: {error}") from None

    def capacity() -> int:
        deadline = None
        while not (threads := sum(client.nthreads(callback_timeout=_ANSWER_SECONDS).values())):
            if deadline is None:
                deadline = time.monotonic() + _WORKER_SECONDS
                tell(f"the scheduler at {address} has no workers; waiting {_WORKER_SECONDS} s")
            elif time.monotonic() > deadline:
                raise WorkersError(f"the scheduler at {address} has no workers")
            time.sleep(0.2)
        return int(threads)

    try:
        yield LabWorkers(client.get_executor(pure=False), capacity)
    except WorkersError:
        raise
    except dask.KilledWorker:
        raise WorkersError(
            f"at {address}, one worker after another died on the same games, perhaps for want"
            " of memory"
        ) from None
    except Exception as error:
        if client.status != "running" or isinstance(error, OSError | CancelledError):
            raise WorkersError(f"the scheduler at {address} has stopped answering") from None
        raise WorkersError(
            f"the cluster at {address} failed: {error!r}; its scheduler and workers"
            " need the same release of Backline as this"
        ) from error
    finally:
        with suppress(Exception):
            client.close(timeout=_CLOSE_SECONDS)
