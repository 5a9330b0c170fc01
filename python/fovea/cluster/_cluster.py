"""Hands plans and pieces to Dask's workers, and saves and merges what comes back."""

from __future__ import annotations

import copy
import dataclasses
import logging
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self, Unpack

from .._job import Options
from .._library import FoveaError, StrPath, lib, natural
from .._result import Result
from . import _plan
from ._plan import Plan, Span, Task, Title
from ._store import Store

PIECE_FRAMES = 2000
CORES_PER_WORKER = 4
LEAST_WINDOW = 8  # tasks


@dataclass(frozen=True)
class Outcome:
    """What became of title number `index`: a `result` or an `error`."""

    index: int
    title: Title
    result: Result | None
    error: Exception | None
    pieces: int = 0
    reused: int = 0


def _distributed() -> Any:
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
def _environment_kept(stack: ExitStack) -> Iterator[None]:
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


def _local_cluster(workers: int) -> Any:
    """LocalCluster would do, but its workers serve their health pages on every interface."""
    distributed = _distributed()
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


def _ignore_interrupts() -> None:
    """Ctrl-C reaches the whole process group, but it is for the client to stop its workers."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _score_piece(task: Task, key: str | None, span: Span, neighbours: int) -> Result:
    """Takes its share of the cores among a worker's tasks, and among `neighbours` workers."""
    slots = _distributed().get_worker().state.nthreads * neighbours
    return _plan.score_piece(task, key, span, max(lib.fovea_core_count() // slots, 1))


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
        distributed = _distributed()
        self._piece_frames = piece_frames
        self._store = None if state is None else Store(Path(state))
        self._neighbours = 1
        with ExitStack() as stack, _environment_kept(stack):
            if is_local := scheduler is None:
                cores = lib.fovea_core_count()
                self._neighbours = workers or max(cores // CORES_PER_WORKER, min(cores, 2))
                scheduler = stack.enter_context(_local_cluster(self._neighbours))
            if not isinstance(scheduler, distributed.Client):
                scheduler = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
            if is_local:
                scheduler.wait_for_workers(self._neighbours)
                scheduler.run(_ignore_interrupts)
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
        if outcome.result is None:
            raise outcome.error or AssertionError
        return outcome.result

    def score_all(self, titles: Iterable[Title], **options: Unpack[Options]) -> Iterator[Outcome]:
        """Yields each title's outcome as it ends. A title that fails does not stop the others."""
        schedule = _Schedule(self.client, self._store, self._piece_frames, self._neighbours)
        try:
            for index, title in enumerate(titles):
                try:
                    schedule.add(_Work(index, title, _plan.make_task(title, options)))
                except (FoveaError, ValueError) as error:
                    yield Outcome(index, title, None, error)
                while schedule.is_full():
                    yield from schedule.advance()
            while schedule.is_busy():
                yield from schedule.advance()
        finally:
            schedule.cancel()


@dataclass
class _Work:
    """A title under way."""

    index: int
    title: Title
    task: Task
    plan: Plan | None = None
    pieces: dict[Span, Result | Exception] = field(default_factory=dict)
    reused: int = 0


class _Call(NamedTuple):
    """A title's plan, or with a `span` one of its pieces."""

    work: _Work
    span: Span | None
    function: Callable[[], Any]
    alone: bool = False


class _Schedule:
    def __init__(self, client: Any, store: Store | None, length: int, neighbours: int) -> None:
        self._client, self._store = client, store
        self._piece_frames, self._neighbours = length, neighbours
        self._completed = _distributed().as_completed(loop=client.loop)
        self._pending: dict[Any, _Call] = {}
        # Dask blames a crash on all tasks that the worker had, so each gets a last try, alone.
        self._suspects: list[_Call] = []

    def is_busy(self) -> bool:
        return bool(self._pending or self._suspects)

    def is_full(self) -> bool:
        """Few titles are under way at once, so that a catalogue's scores are not all in memory."""
        count = len(self._pending)
        return count > LEAST_WINDOW and count > 4 * sum(self._client.nthreads().values())

    def add(self, work: _Work) -> None:
        self._submit(_Call(work, None, partial(_plan.plan, work.task, self._piece_frames)))

    def cancel(self) -> None:
        for future in self._pending:
            future.release()

    def _submit(self, call: _Call) -> None:
        future = self._client.submit(call.function, pure=False, priority=-call.work.index)
        self._pending[future] = call
        self._completed.add(future)

    def _start(self, work: _Work, plan: Plan) -> None:
        work.plan, work.pieces, work.reused = plan, {}, 0
        for span in plan.spans:
            if self._store and plan.key and (piece := self._store.load(plan.key, span)):
                work.pieces[span] = piece
                work.reused += 1
            else:
                score = partial(_score_piece, work.task, plan.key, span, self._neighbours)
                self._submit(_Call(work, span, score))

    def advance(self) -> Iterator[Outcome]:
        """Waits for one task, and yields its title's outcome if that was the last."""
        if not self._pending:
            self._submit(self._suspects.pop()._replace(alone=True))
        future = next(self._completed)
        work, span, _, alone = call = self._pending.pop(future)
        value = _value(future)
        if isinstance(value, _distributed().KilledWorker):
            if not alone:
                self._suspects.append(call)
                return
            value = FoveaError(f"{work.task.distorted}: each worker that tried to score it died")
        if span is None and isinstance(value, Exception):
            yield Outcome(work.index, work.title, None, value)
            return
        if span is None:
            self._start(work, value)
        else:
            work.pieces[span] = value
            if self._store and work.plan and work.plan.key and isinstance(value, Result):
                self._store.save(work.plan.key, span, value)
        while work.plan and len(work.pieces) == len(work.plan.spans):
            if outcome := _conclude(work, work.plan):
                yield outcome
                return
            self._start(work, Plan(work.plan.key, [_plan.whole(work.task)]))


def _value(future: Any) -> Any:
    """A task's result or exception. The loss of the scheduler is no title's fault."""
    try:
        return future.result()
    except Exception as error:
        if future.status != "error":
            raise ConnectionError("the scheduler is lost, or has cancelled the work") from error
        return error
    finally:
        future.release()


def _conclude(work: _Work, plan: Plan) -> Outcome | None:
    """None if the pieces do not fit together, so that the title has to run as one."""
    pieces = []
    for span in plan.spans:
        piece = work.pieces[span]
        if isinstance(piece, Exception):
            return Outcome(work.index, work.title, None, piece)
        pieces.append(piece)
        if _plan.ends_title(span, piece):
            break
    coverage = pieces[-1].coverage
    if len(pieces) < len(plan.spans) and coverage and coverage.missing:
        return None  # the encode may have ended early, and a piece counts only its own frames
    if (merged := _plan.merge(plan.spans[: len(pieces)], pieces)) is None:
        return None
    try:
        request = _plan.load_request(work.task.options, work.task)
    except FoveaError as error:
        return Outcome(work.index, work.title, None, error)
    result = dataclasses.replace(merged, _request=request)
    return Outcome(work.index, work.title, result, None, len(plan.spans), work.reused)
