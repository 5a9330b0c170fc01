"""Results from JSON logs, through the library's reader."""

from __future__ import annotations

import ctypes
import os
import weakref
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import _abi
from ._coverage import coverage_from_c
from ._info import Encode, Format, format_from_c, input_from_c, notices_from_c
from ._library import FoveaError, call, from_c, lib, to_c
from ._result import PAIR, Result, read_placements
from ._table import read_table


class _Log(NamedTuple):
    encode: Encode
    text: bytes


class Logs:
    """Owns a FoveaLogs. It keeps the logs' text, so that a pickled one needs no files."""

    def __init__(self, logs: Sequence[_Log], mix: bool, stills: bool) -> None:
        self._arguments = logs, mix, stills
        handle = ctypes.c_void_p(lib.fovea_logs_create())
        if not handle:
            raise MemoryError
        weakref.finalize(self, lib.fovea_logs_destroy, handle).atexit = False
        for (path, ladder, bitrate), text in logs:
            params = _abi.LogParams(
                path=to_c(path),
                text=text,
                text_size=len(text),
                ladder=to_c(ladder) if ladder else None,
                bitrate=bitrate,
                mix=mix,
                stills=stills,
            )
            call(lib.fovea_logs_add, handle, params)
        self.paths = [log.encode.path for log in logs]
        self.report = _abi.ReportParams()
        lib.fovea_logs_report(handle, self.report)

    def __reduce__(self) -> tuple[type[Logs], tuple[Sequence[_Log], bool, bool]]:
        return Logs, self._arguments


def _read_file(encode: Encode) -> _Log:
    try:
        with open(encode.path, "rb") as file:
            return _Log(encode, file.read())
    except OSError as error:
        message = f"{os.fspath(encode.path)}: cannot open: {error.strerror}"
        raise FoveaError(message, _abi.ERR_IO) from None


def _result(logs: Logs, index: int) -> Result:
    report = logs.report
    run = report.runs[index].contents
    frame_count = lib.fovea_scores_frames(run.scores)
    pairs = [(p.time, p.reference_frame, p.distorted_frame) for p in run.pairs[: run.pair_count]]
    format = Format(report.width, report.height)
    return Result(
        **read_table(run.scores, frame_count),
        format=format_from_c(run.format.contents) if run.format else format,
        seconds=frame_count / report.fps if report.fps > 0 else 0,
        warnings=notices_from_c(run.warnings[: run.warning_count]),
        notes=notices_from_c(run.notes[: run.note_count]),
        **read_placements(place.contents for place in run.placements[: run.placement_count]),
        reference=input_from_c(run.reference.contents) if run.reference else None,
        distorted=input_from_c(run.distorted.contents, run.bitrate),
        pairs=np.array(pairs, PAIR) if pairs else None,
        incomplete=from_c(run.incomplete) or None,
        coverage=coverage_from_c(run.coverage.contents) if run.coverage else None,
        ladder=from_c(run.ladder) or None,
        _logged=(logs, index),
    )


def read_logs(files: Sequence[Encode], mix: bool, stills: bool) -> list[Result]:
    logs = Logs(list(map(_read_file, files)), mix, stills)
    return [_result(logs, index) for index in range(logs.report.run_count)]
