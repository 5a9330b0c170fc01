"""Finding an encoder's cheapest setting. The library decides, and this runs what it asks for."""

from __future__ import annotations

import contextlib
import ctypes
import itertools
import json
import math
import os
import signal
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Unpack

from . import _abi
from ._criteria import Criteria, Limits, NativeCriteria
from ._info import Notice
from ._job import Job, Options, job_params
from ._library import FoveaError, StrPath, call, from_c, lib, natural, to_c, written_text
from ._request import Request
from ._result import check_output


@dataclass(frozen=True)
class Trial:
    """One value that was tried. If it was `sampled`, its figures are estimates for the whole."""

    value: float
    passed: bool
    sampled: bool
    bytes: int
    bitrate: float
    scores: dict[str, float]
    uncertainty: dict[str, float]


@dataclass(frozen=True, repr=False)
class Search:
    """The outcome of a search. `best` and `value` are None if no value meets the targets."""

    best: Trial | None
    trials: tuple[Trial, ...]
    warnings: tuple[Notice, ...]
    summary: str
    _log: str = field(compare=False)
    _inputs: list[StrPath] = field(compare=False)

    def __repr__(self) -> str:
        warnings = (f"\nwarning: {message} [{code}]" for code, message in self.warnings)
        return f"<Search of {len(self.trials)} trials. {self.summary}{''.join(warnings)}>"

    @property
    def value(self) -> float | None:
        return self.best.value if self.best else None

    def write(self, path: StrPath) -> None:
        """Writes the command's JSON, with all digits."""
        check_output(path, self._inputs)
        with open(path, "w", encoding="utf-8") as file:
            file.write(self._log)


def _trial(members: dict[str, Any]) -> Trial:
    def numbers(key: str) -> dict[str, float]:
        return {name: math.nan if n is None else float(n) for name, n in members[key].items()}

    plain = {key: members[key] for key in ("value", "passed", "sampled", "bytes", "bitrate")}
    return Trial(**plain, scores=numbers("scores"), uncertainty=numbers("uncertainty"))


def _read(handle: object, inputs: list[StrPath]) -> Search:
    text = written_text(lib.fovea_search_write, handle, _abi.ReportParams(precision=17))
    log = json.loads(text)
    return Search(
        best=_trial(log) if log["passed"] else None,
        trials=tuple(map(_trial, log["trials"])),
        warnings=tuple(Notice(**warning) for warning in log["warnings"]),
        summary=log.get("summary", ""),
        _log=text,
        _inputs=inputs,
    )


def _run_command(task: _abi.SearchTask) -> int:
    words = list(itertools.takewhile(lambda word: word is not None, task.command))
    try:
        with open(task.command_log, "wb") as log:
            # In a group of its own, so that a wrapper script's children can be ended with it.
            child = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0
            )
    except OSError as error:
        message = f"while {from_c(task.activity)}: cannot start {from_c(words[0])}"
        raise FoveaError(f"{message}: {error.strerror}", _abi.ERR_IO) from None
    try:
        return child.wait()
    except BaseException:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
        raise


def _run_tasks(
    handle: object, request: Request, on_trial: Callable[[Trial], object] | None
) -> None:
    pointer, reported = ctypes.POINTER(_abi.SearchTask)(), 0
    while call(lib.fovea_search_next, handle, pointer) == _abi.OK:
        task = pointer.contents
        if task.command:
            call(lib.fovea_search_ran, handle, _run_command(task))
        if not task.job:
            continue
        with Job(request, task.job.contents, None).run()._run() as run:
            call(lib.fovea_search_scored, handle, run)
        if on_trial:
            for trial in _read(handle, []).trials[reported:]:
                reported += 1
                on_trial(trial)


def _sample_count(samples: int | None) -> int:
    """In C, 0 lets the library choose, and "none" has a constant of its own."""
    if samples is None:
        return 0
    return natural("samples", samples) or _abi.NO_SAMPLES


def search(
    source: StrPath,
    targets: Limits,
    *,
    encoder: str | None = None,
    command: Sequence[StrPath] = (),
    range: tuple[float, float] = (0, 0),
    step: float = 1,
    keep: StrPath | None = None,
    samples: int | None = None,
    sample_length: float = 0,
    extension: str | None = None,
    ffmpeg: StrPath | None = None,
    min_coverage: float | None = None,
    on_trial: Callable[[Trial], object] | None = None,
    **options: Unpack[Options],
) -> Search:
    """Finds the cheapest value that meets all `targets`, as `fovea search` does.

    `command` is a list of words with {input}, {output} and {value}, or with `encoder` more options
    for ffmpeg. `options` say how the trials are scored, and `on_trial` gets each as it ends.
    """
    if isinstance(command, str):
        raise TypeError("command must be a list of words, since no shell splits it")
    rules = Criteria() if min_coverage is None else Criteria(min_coverage=min_coverage)
    criteria = NativeCriteria(rules)
    criteria.add_targets("targets", targets)
    job, request = job_params(source, "", options), Request(options, criteria)
    low, high = range
    params = _abi.SearchParams(
        job=ctypes.pointer(job),
        criteria=criteria.handle,
        encoder=None if encoder is None else to_c(encoder),
        command=(ctypes.c_char_p * (len(command) + 1))(*map(to_c, command)),
        ffmpeg=None if ffmpeg is None else to_c(ffmpeg),
        low=low,
        high=high,
        step=step,
        samples=_sample_count(samples),
        sample_seconds=sample_length,
        extension=None if extension is None else to_c(extension),
        keep=None if keep is None else to_c(keep),
    )
    engine, handle, context = ctypes.c_void_p(), ctypes.c_void_p(), request.params
    try:
        call(lib.fovea_engine_open, engine, _abi.EngineParams(threads=request.threads))
        context.engine = engine
        job.context = ctypes.pointer(context)
        call(lib.fovea_search_open, handle, params)
        _run_tasks(handle, request, on_trial)
        return _read(handle, [source, keep] if keep else [source])
    finally:
        lib.fovea_search_close(handle)
        lib.fovea_engine_close(engine)
