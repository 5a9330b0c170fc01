"""Scoring files, through the library's jobs."""

from __future__ import annotations

import ctypes
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Literal, Unpack, overload

import numpy as np

from . import _abi
from ._coverage import coverage_from_c
from ._criteria import Criteria, NativeCriteria, take_criteria
from ._info import Encode, Encodes, Format, format_from_c, format_to_c, input_from_c, list_encodes
from ._library import FoveaError, StrPath, call, choice, each, from_c, lib, natural, pointers, to_c
from ._report import Report, load_baseline, with_criteria
from ._request import Request, Settings, refuse_unknown
from ._result import PAIR, Result, read_result

Progress = Callable[[int, int], object]


class Options(Settings, total=False):
    """The settings, and how the files are read, conformed and paired."""

    raw: Format
    raw_semi_planar: bool
    skip_reference: int
    skip_distorted: int
    frame_limit: int
    start: float
    duration: float
    filter_reference: str
    filter_distorted: str
    film_grain: bool
    conceal: bool
    align: Literal["auto", "index", "time", "content"]
    missing: Literal["auto", "skip", "hold"]
    scaler: str
    size: tuple[int, int]
    crop: tuple[int, int, int, int] | Literal["auto"]
    crop_distorted: tuple[int, int, int, int]
    stretch: bool
    as_is: bool
    match_depth: bool
    decoder: Literal["auto", "software", "hardware"]
    lanes: int
    decode_memory: int
    devices: Sequence[int] | Literal["all"]


class ScoreOptions(Options, Criteria, total=False):
    """All keywords of `score`."""


def _crop_to_c(name: str, crop: tuple[int, int, int, int] | str) -> _abi.Crop:
    if isinstance(crop, str) or len(crop) != 4:
        raise ValueError(f"{name} must be (width, height, x, y), not {crop!r}")
    return _abi.Crop(*(natural(name, number) for number in crop))


def _input(path: StrPath, skip: int, chain: str, options: Options) -> _abi.Input:
    return _abi.Input(
        path=to_c(path),
        raw_format=format_to_c(options["raw"]) if "raw" in options else _abi.Format(),
        raw_packing=options.get("raw_semi_planar", False),
        skip=natural("skip", skip, 62),
        filter=to_c(chain),
        conceal=options.get("conceal", False),
        no_film_grain=not options.get("film_grain", True),
    )


def job_params(
    reference: StrPath, distorted: StrPath | Encodes, options: Options
) -> _abi.JobParams:
    refuse_unknown(options, Options)
    skip, chain = options.get("skip_distorted", 0), options.get("filter_distorted", "")
    encodes = [_input(encode.path, skip, chain, options) for encode in list_encodes(distorted)]
    for encode in encodes:
        encode.crop = _crop_to_c("crop_distorted", options.get("crop_distorted", (0, 0, 0, 0)))
    skip, chain = options.get("skip_reference", 0), options.get("filter_reference", "")
    width, height = (natural("size", side) for side in options.get("size", (0, 0)))
    params = _abi.JobParams(
        reference=ctypes.pointer(_input(reference, skip, chain, options)),
        encodes=pointers(_abi.Input, encodes),
        encode_count=len(encodes),
        match_depth=options.get("match_depth", False),
        frame_limit=natural("frame_limit", options.get("frame_limit", 0), 62),
        align=choice("align", options.get("align", "auto"), _abi.ALIGNMENTS),
        missing=choice("missing", options.get("missing", "auto"), _abi.MISSING),
        scaler=to_c(options["scaler"]) if "scaler" in options else None,
        start=options.get("start", 0),
        duration=options.get("duration", 0),
        width=width,
        height=height,
        stretch=options.get("stretch", False),
        as_is=options.get("as_is", False),
        decoder=choice("decoder", options.get("decoder", "auto"), _abi.DECODERS),
        lanes=natural("lanes", options.get("lanes", 0)),
        decode_memory=natural("decode_memory", options.get("decode_memory", 0), 40) << 20,
    )
    devices = options.get("devices", ())
    if isinstance(devices, str):
        choice("devices", devices, ["all"])
        params.device_count = _abi.ALL_DEVICES
    else:
        params.devices = (ctypes.c_int * len(devices))(*(natural("devices", d) for d in devices))
        params.device_count = len(devices)
    crop = options.get("crop", (0, 0, 0, 0))
    if crop == "auto":
        params.auto_crop = True
    else:
        params.crop = _crop_to_c("crop", crop)
    return params


class Job:
    """Runs a FoveaJob on a thread of its own, which leaves the caller's free to receive Ctrl-C.

    The names in `criteria` are checked at the first frame, so that a mistyped gate fails early.
    """

    def __init__(
        self,
        request: Request,
        params: _abi.JobParams,
        progress: Progress | None,
        criteria: NativeCriteria | None = None,
    ) -> None:
        self._request, self._params, self._progress = request, params, progress
        self._unchecked_criteria = criteria
        if not params.context:
            params.context = ctypes.pointer(request.params)
        params.match_depth |= request.match_depth
        self.failure: FoveaError | None = None
        self._lock = threading.Lock()
        self._running: ctypes.c_void_p | None = None
        self._cancelled = False
        self._progress_error: BaseException | None = None

    def run(self) -> Result:
        """Scores a single encode."""
        (result,) = self.run_all()
        self.raise_failure(result if result.columns else None)
        return result

    def raise_failure(self, partial: Result | Report | None) -> None:
        if self.failure:
            self.failure.partial = partial
            raise self.failure

    def run_all(self) -> list[Result]:
        """If an input fails on the way, this sets `failure` and still gives what was scored."""
        outcome: Future[list[Result]] = Future()

        def work() -> None:
            try:
                outcome.set_result(self._score())
            except BaseException as error:
                outcome.set_exception(self._progress_error or error)

        try:
            threading.Thread(target=work, name="fovea-job", daemon=True).start()
            return outcome.result()
        finally:
            # A job that still waits to open a pipe cannot be woken; it ends once that returns.
            if self._cancel():
                outcome.exception()

    def _cancel(self) -> bool:
        """Returns whether the job is running, and so will soon end."""
        with self._lock:
            self._cancelled = True
            if self._running:
                lib.fovea_job_cancel(self._running)
            return bool(self._running)

    def _report_progress(self, _opaque: int, address: int) -> bool:
        progress = _abi.Progress.from_address(address)
        try:
            if self._unchecked_criteria:  # the scores get their names with the first frame
                self._unchecked_criteria.check_names(list(map(lib.fovea_scores, self._contexts)))
                self._unchecked_criteria = None
            if self._progress:
                self._progress(progress.frames, progress.expected_frames)
        except BaseException as error:
            self._progress_error = error
        return self._progress_error is None

    def _score(self) -> list[Result]:
        job, encodes = ctypes.c_void_p(), range(self._params.encode_count)
        if self._progress or self._unchecked_criteria:
            self._params.on_progress = _abi.OnProgress(self._report_progress)
        call(lib.fovea_job_open, job, self._params)
        try:
            self._contexts = [lib.fovea_job_context(job, encode) for encode in encodes]
            for context in self._contexts:
                self._request.add_to(context)
            with self._lock:
                self._running = job
                if self._cancelled:
                    lib.fovea_job_cancel(job)
            try:
                call(lib.fovea_job_run, job)
            except FoveaError as error:
                if self._cancelled or self._progress_error:
                    raise
                self.failure = error
            return [self._read(job, encode) for encode in encodes]
        finally:
            with self._lock:
                self._running = None
                lib.fovea_job_close(job)

    def _read(self, job: ctypes.c_void_p, encode: int) -> Result:
        pairs = [
            (pair.time, pair.reference_frame, pair.distorted_frame)
            for pair in each(lib.fovea_job_pair, _abi.Pair(), job, encode)
        ]
        error = _abi.Error()
        failed = lib.fovea_job_status(job, encode, error) < 0
        return read_result(
            self._contexts[encode],
            len(pairs),
            format=format_from_c(lib.fovea_job_format(job, encode).contents),
            seconds=lib.fovea_job_progress(job).contents.seconds,
            reference=input_from_c(lib.fovea_job_reference(job, encode).contents),
            distorted=input_from_c(lib.fovea_job_encode(job, encode).contents),
            pairs=np.array(pairs[:: self._request.subsample], PAIR),
            incomplete=from_c(error.message) if failed else None,
            coverage=coverage_from_c(lib.fovea_job_coverage(job, encode).contents),
            _request=self._request,
        )


def _labelled(result: Result, encode: Encode) -> Result:
    assert result.distorted
    distorted = replace(result.distorted, bitrate=float(encode.bitrate) or result.bitrate)
    return replace(result, ladder=encode.ladder, distorted=distorted)


@overload
def score(  # type: ignore[overload-overlap]  # a str is also a sequence of paths
    reference: StrPath,
    distorted: StrPath | Encode,
    *,
    progress: Progress | None = ...,
    **options: Unpack[ScoreOptions],
) -> Result: ...
@overload
def score(
    reference: StrPath,
    distorted: Encodes,
    *,
    progress: Progress | None = ...,
    **options: Unpack[ScoreOptions],
) -> Report: ...
def score(
    reference: StrPath,
    distorted: StrPath | Encode | Encodes,
    *,
    progress: Progress | None = None,
    **options: Unpack[ScoreOptions],
) -> Result | Report:
    """Scores a file against its reference, by default with VMAF v0.6.1.

    A list of files, or a dictionary of ladders, gives a `Report`; the reference is read once.
    `progress(frames, expected_frames)` is called on another thread after each frame. An exception
    from it, or a KeyboardInterrupt, cancels the run and is raised here.
    """
    refuse_unknown(options, ScoreOptions)
    criteria = load_baseline(take_criteria(options))
    native, encodes = NativeCriteria(criteria), list_encodes(distorted)
    params = job_params(reference, encodes, options)
    job = Job(Request(options, native), params, progress, native if criteria else None)
    results = list(map(_labelled, job.run_all(), encodes))
    if not any(result.columns for result in results):
        job.raise_failure(None)
    single = isinstance(distorted, str | bytes | os.PathLike | Encode)
    outcome = with_criteria(results[0], criteria) if single else Report(results, **criteria)
    job.raise_failure(outcome)
    return outcome
