"""`serve --workers`: a process that serves nobody, and keeps those that do running.

Workers are forked, so a new one has the code and the games that the server began with, and is
serving in a moment. That is safe only while this process has no thread and no connection.
"""

import logging
import multiprocessing
import os
import signal
import threading
import time
from dataclasses import dataclass, replace
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from backline_server.hosting import HostingError
from backline_server.hosting.logs import logging_to_standard_error
from backline_server.hosting.process import DRAIN_SIGNAL, Plan, run_process, stop_signals
from backline_server.store.errors import StoreError

log = logging.getLogger(__name__)

FIRST_DELAY, LONGEST_DELAY = 0.1, 8.0
STEADY_SECONDS = 2.0
"""A worker that served for so long is replaced after the first delay. Otherwise it doubles."""
STOP_SECONDS = 20.0
"""After which a worker that has been told to stop is killed."""
_LONGEST_CAUSE = 500


@dataclass
class _Worker:
    number: int
    process: BaseProcess | None = None
    starts_at: float = 0.0
    ready_at: float | None = None
    delay: float = 0.0
    cause: str = ""


class Supervisor:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._workers = [_Worker(number) for number in range(plan.settings.workers)]
        # Signals and workers both write here. Each message is short enough to arrive whole.
        self._events, self._tell = multiprocessing.Pipe(duplex=False)
        # Only this process holds the writing end, so the workers see it close however that dies.
        self._lifeline, self._held = multiprocessing.Pipe(duplex=False)
        self._signals = [*stop_signals(), DRAIN_SIGNAL]
        self._is_announced = self._is_ending = False
        self._kill_at: float | None = None
        self._failure = ""

    def run(self) -> None:
        """Until every worker has stopped or drained. Raises `HostingError` if one cannot begin."""
        for number in self._signals:
            event = "drain" if number == DRAIN_SIGNAL else "stop"
            signal.signal(number, lambda *_, event=event: self._tell.send((event,)))
        with self._held:
            while not self._is_ending or self._running:
                self._step()
        if self._failure:
            raise HostingError(self._failure)

    @property
    def _running(self) -> list[BaseProcess]:
        return [worker.process for worker in self._workers if worker.process]

    def _step(self) -> None:
        idle = [] if self._is_ending else [it for it in self._workers if not it.process]
        due = [it.starts_at for it in idle] + ([self._kill_at] if self._kill_at else [])
        timeout = max(min(due) - time.monotonic(), 0) if due else None
        ended = wait([self._events, *(it.sentinel for it in self._running)], timeout)
        while self._events.poll():
            self._hear(*self._events.recv())
        for worker in self._workers:
            if worker.process and worker.process.sentinel in ended:
                self._bury(worker)
        if self._kill_at and self._kill_at <= time.monotonic():
            self._kill_at = None
            self._end(signal.SIGKILL)
        for worker in idle:
            if not self._is_ending and worker.starts_at <= time.monotonic():
                self._start(worker)

    def _hear(self, event: str, number: int = 0, cause: str = "") -> None:
        if event == "stop":
            self._stop()
        elif event == "drain":
            self._end(DRAIN_SIGNAL)
        elif event == "failed":
            self._workers[number].cause = cause
        else:
            self._workers[number].ready_at = time.monotonic()
            if not self._is_announced and all(it.ready_at for it in self._workers):
                self._is_announced = True
                self._plan.announce()

    def _stop(self) -> None:
        self._kill_at = self._kill_at or time.monotonic() + STOP_SECONDS
        self._end(signal.SIGTERM)

    def _end(self, how: int) -> None:
        self._is_ending = True
        for process in self._running:
            # Starting a process reaps those that have ended, and their ids are then free.
            if process.pid and process.exitcode is None:
                os.kill(process.pid, how)

    def _start(self, worker: _Worker) -> None:
        process = multiprocessing.get_context("fork").Process(target=self._work, args=[worker])
        # Or the worker might handle one as if it were the supervisor.
        signal.pthread_sigmask(signal.SIG_BLOCK, self._signals)
        try:
            process.start()
            worker.process = process
        except OSError as error:
            self._replace(worker, f"it could not start: {error.strerror}")
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, self._signals)

    def _bury(self, worker: _Worker) -> None:
        assert worker.process
        worker.process.join()
        status = worker.process.exitcode or 0
        worker.process.close()
        worker.process = None
        ending = f"it got signal {-status}" if status < 0 else f"it left with status {status}"
        if not self._is_ending:
            self._replace(worker, worker.cause or ending)

    def _replace(self, worker: _Worker, cause: str) -> None:
        if not self._is_announced:
            self._failure = worker.cause or f"a worker failed: {cause}"
            self._stop()
            return
        now = time.monotonic()
        was_steady = worker.ready_at and now - worker.ready_at >= STEADY_SECONDS
        worker.delay = min(max(0 if was_steady else 2 * worker.delay, FIRST_DELAY), LONGEST_DELAY)
        worker.starts_at, worker.ready_at, worker.cause = now + worker.delay, None, ""
        # The log has a thread, which must be gone by the next fork.
        with logging_to_standard_error(self._plan.settings.log_level):
            log.warning(
                "Worker %d is replaced in %g s, as %s", worker.number + 1, worker.delay, cause
            )

    def _work(self, worker: _Worker) -> None:
        """Runs in the new process."""
        self._held.close()
        for number in self._signals:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, self._signals)
        threading.Thread(target=self._stop_with_supervisor, daemon=True).start()
        plan, settings = self._plan, self._plan.settings
        share = len(range(worker.number, settings.hall_limits.bot_processes, settings.workers))
        limits = {**settings.limits, "bot_processes": max(share, 1)}
        # For what has been edited since the server began.
        plan.catalogue.refresh()
        try:
            run_process(
                replace(plan, settings=replace(settings, limits=limits)),
                on_ready=lambda: self._tell.send(("ready", worker.number)),
                drain_server=lambda: self._tell.send(("drain",)),
                name=f"worker {worker.number + 1}, pid {os.getpid()}",
            )
        except (HostingError, StoreError) as error:
            self._tell.send(("failed", worker.number, str(error)[:_LONGEST_CAUSE]))
            raise SystemExit(1) from None
        finally:
            # multiprocessing would close the bots' queues under the threads that are ending them.
            for thread in threading.enumerate():
                if not thread.daemon and thread is not threading.current_thread():
                    thread.join(STOP_SECONDS)

    def _stop_with_supervisor(self) -> None:
        wait([self._lifeline])
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(STOP_SECONDS)
        os._exit(1)
