"""The Cluster class, which starts or joins a Dask cluster and scores titles on it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self, Unpack

from .._job import Options
from .._library import FoveaError, StrPath, lib, natural
from .._result import Result
from . import _plan
from ._dask import environment_kept, ignore_interrupts, import_distributed, local_cluster
from ._plan import Title
from ._schedule import Outcome, Schedule
from ._store import Store

PIECE_FRAMES = 2000
CORES_PER_WORKER = 4


class Cluster:
    """Starts `workers` processes on this machine, or joins a scheduler. Use it in a `with` block.

    `scheduler` is an address or a `distributed.Client`. Finished pieces, of about `piece_frames`
    frames, are kept in the folder `state` and reused from there.
    """

    def __init__(
        self,
        scheduler: Any = None,
        *,
        workers: int | None = None,
        state: StrPath | None = None,
        piece_frames: int = PIECE_FRAMES,
    ) -> None:
        if not natural("piece_frames", piece_frames):
            raise ValueError("piece_frames must be 1 or more")
        if workers is not None and (workers < 1 or scheduler is not None):
            raise ValueError("workers must be 1 or more, and is for a local cluster only")
        distributed = import_distributed()
        self._piece_frames = piece_frames
        self._store = None if state is None else Store(Path(state))
        self._local_workers = 1
        with ExitStack() as stack, environment_kept(stack):
            if is_local := scheduler is None:
                cores = lib.fovea_core_count()
                self._local_workers = workers or max(cores // CORES_PER_WORKER, min(cores, 2))
                scheduler = stack.enter_context(local_cluster(self._local_workers))
            if not isinstance(scheduler, distributed.Client):
                scheduler = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
            if is_local:
                scheduler.wait_for_workers(self._local_workers)
                scheduler.run(ignore_interrupts)
            self.client: Any = scheduler
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops what this object started."""
        self._stack.close()

    def score(self, reference: StrPath, distorted: StrPath, **options: Unpack[Options]) -> Result:
        """Gives what `fovea.score` gives, with the work spread over the workers."""
        (outcome,) = self.score_all([Title(reference, distorted)], **options)
        if outcome.error:
            raise outcome.error
        assert outcome.result is not None
        return outcome.result

    def score_all(self, titles: Iterable[Title], **options: Unpack[Options]) -> Iterator[Outcome]:
        """Yields each title's outcome as it ends. A title that fails does not stop the others."""
        schedule = Schedule(self.client, self._store, self._piece_frames, self._local_workers)
        try:
            for index, title in enumerate(titles):
                try:
                    schedule.add(index, title, _plan.make_task(title, options))
                except (FoveaError, ValueError) as error:
                    yield Outcome(index, title, None, error)
                while schedule.is_full():
                    yield from schedule.advance()
            while schedule.is_busy():
                yield from schedule.advance()
        finally:
            schedule.cancel()
