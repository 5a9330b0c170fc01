"""Hands plans and pieces to Dask's workers, and saves and merges what comes back."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from .._library import FoveaError, lib
from .._result import Result
from . import _plan
from ._dask import import_distributed
from ._devices import with_device
from ._plan import Plan, Span, Task, Title
from ._store import Store

# Another title starts only while no more calls wait than the larger of these allows.
CALLS_PER_THREAD, LEAST_CALLS = 4, 8


@dataclass(frozen=True)
class Outcome:
    """What became of title number `index`: a `result` or an `error`.

    Of its `pieces`, `reused` were found saved and were not scored again.
    """

    index: int
    title: Title
    result: Result | None
    error: Exception | None
    pieces: int = 0
    reused: int = 0


def _score_piece(task: Task, key: str | None, span: Span, local_workers: int, turn: int) -> Result:
    """Runs on a worker, with its share of the machine's cores and the device whose turn it is."""
    slots = import_distributed().get_worker().state.nthreads * local_workers
    task = dataclasses.replace(task, options=with_device(task.options, turn))
    return _plan.score_piece(task, key, span, max(lib.fovea_core_count() // slots, 1))


@dataclass
class _TitleState:
    """A title under way."""

    index: int
    title: Title
    task: Task
    plan: Plan | None = None
    pieces: dict[Span, Result | Exception] = field(default_factory=dict)
    reused: int = 0


class _Call(NamedTuple):
    """Work for a worker: to plan a title, or with a `span` to score one of its pieces."""

    state: _TitleState
    span: Span | None
    function: Callable[[], Any]
    alone: bool = False  # it is having its last try, after a crash


class Schedule:
    """The titles under way. A worker first plans a title, and then its pieces are handed out."""

    def __init__(
        self, client: Any, store: Store | None, piece_frames: int, local_workers: int
    ) -> None:
        self._client, self._store = client, store
        self._piece_frames, self._local_workers = piece_frames, local_workers
        self._completed = import_distributed().as_completed(loop=client.loop)
        self._pending: dict[Any, _Call] = {}
        self._turns = itertools.count()
        # Dask blames a crash on all tasks that the worker had, so each gets a last try, alone.
        self._suspects: list[_Call] = []

    def is_busy(self) -> bool:
        return bool(self._pending or self._suspects)

    def is_full(self) -> bool:
        """Few titles are under way at once, so that a catalogue's scores are not all in memory."""
        count = len(self._pending)
        return count > LEAST_CALLS and count > CALLS_PER_THREAD * sum(
            self._client.nthreads().values()
        )

    def add(self, index: int, title: Title, task: Task) -> None:
        state = _TitleState(index, title, task)
        self._submit(_Call(state, None, partial(_plan.plan, task, self._piece_frames)))

    def cancel(self) -> None:
        for future in self._pending:
            future.release()

    def _submit(self, call: _Call) -> None:
        future = self._client.submit(call.function, pure=False, priority=-call.state.index)
        self._pending[future] = call
        self._completed.add(future)

    def _start(self, state: _TitleState, plan: Plan) -> None:
        state.plan, state.pieces, state.reused = plan, {}, 0
        for span in plan.spans:
            if self._store and plan.key and (piece := self._store.load(plan.key, span)):
                state.pieces[span] = piece
                state.reused += 1
            else:
                turn = next(self._turns)
                score = partial(_score_piece, state.task, plan.key, span, self._local_workers, turn)
                self._submit(_Call(state, span, score))

    def advance(self) -> Iterator[Outcome]:
        """Waits for one task, and yields its title's outcome if that was the last."""
        if not self._pending:
            self._submit(self._suspects.pop()._replace(alone=True))
        future = next(self._completed)
        state, span, _, alone = call = self._pending.pop(future)
        value = _result_or_error(future)
        if isinstance(value, import_distributed().KilledWorker):
            if not alone:
                self._suspects.append(call)
                return
            value = FoveaError(f"{state.task.distorted}: each worker that tried to score it died")
        if span is None and isinstance(value, Exception):
            yield Outcome(state.index, state.title, None, value)
            return
        if span is None:
            self._start(state, value)
        else:
            state.pieces[span] = value
            if self._store and state.plan and state.plan.key and isinstance(value, Result):
                self._store.save(state.plan.key, span, value)
        while state.plan and len(state.pieces) == len(state.plan.spans):
            if outcome := _conclude(state, state.plan):
                yield outcome
                return
            self._start(state, Plan(state.plan.key, [_plan.whole(state.task)]))


def _result_or_error(future: Any) -> Any:
    """A task's result or exception. The loss of the scheduler is no title's fault."""
    try:
        return future.result()
    except Exception as error:
        if future.status != "error":
            raise ConnectionError("the scheduler is lost, or has cancelled the work") from error
        return error
    finally:
        future.release()


def _conclude(state: _TitleState, plan: Plan) -> Outcome | None:
    """None if the pieces do not fit together, so that the title has to run as one."""
    pieces = []
    for span in plan.spans:
        piece = state.pieces[span]
        if isinstance(piece, Exception):
            return Outcome(state.index, state.title, None, piece)
        pieces.append(piece)
        if _plan.ends_title(span, piece):
            break
    coverage = pieces[-1].coverage
    if len(pieces) < len(plan.spans) and coverage and coverage.missing:
        return None  # the encode may have ended early, and a piece counts only its own frames
    if (merged := _plan.merge(plan.spans[: len(pieces)], pieces)) is None:
        return None
    try:
        request = _plan.load_request(state.task.options, state.task)
    except FoveaError as error:
        return Outcome(state.index, state.title, None, error)
    result = dataclasses.replace(merged, _request=request)
    return Outcome(state.index, state.title, result, None, len(plan.spans), state.reused)
