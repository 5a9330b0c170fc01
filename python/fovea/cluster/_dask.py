"""Imports Dask, which is optional, and starts a private cluster on this machine."""

from __future__ import annotations

import copy
import logging
import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


def import_distributed() -> Any:
    try:
        import distributed
    except ImportError:
        raise ImportError("fovea.cluster needs Dask: pip install distributed") from None
    return distributed


def _restore_environment(before: dict[str, str], changes: dict[str, str]) -> None:
    for name, value in changes.items():
        if os.environ.get(name) != value:
            continue
        if name in before:
            os.environ[name] = before[name]
        else:
            del os.environ[name]


@contextmanager
def environment_kept(stack: ExitStack) -> Iterator[None]:
    """Dask puts its workers' variables, such as OMP_NUM_THREADS, in this process's environment.

    It does so again when it replaces a worker, so `stack` undoes them once more.
    """
    before, changes = dict(os.environ), dict[str, str]()
    stack.callback(_restore_environment, before, changes)
    try:
        yield
    finally:
        changes.update(os.environ.items() - before.items())
        _restore_environment(before, changes)


def local_cluster(workers: int) -> Any:
    """LocalCluster would do, but its workers serve their health pages on every interface."""
    distributed = import_distributed()
    import dask

    private = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    quiet = logging.CRITICAL
    worker = private | {"nthreads": 1, "memory_limit": 0, "silence_logs": quiet}
    # Dask's profiler calls sys._current_frames(), which can deadlock Debian 12's Python 3.11.
    with dask.config.set({"distributed.worker.profile.enabled": False}):
        worker["config"] = copy.deepcopy(dask.config.config)  # also for a worker's replacement
        return distributed.SpecCluster(
            scheduler={"cls": distributed.Scheduler, "options": private | {"port": 0}},
            workers={i: {"cls": distributed.Nanny, "options": worker} for i in range(workers)},
            silence_logs=quiet,
        )


def ignore_interrupts() -> None:
    """Ctrl-C reaches the whole process group, but it is for the client to stop its workers."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
