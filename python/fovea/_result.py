"""Scores as NumPy arrays. Pooling and logs are the library's, so they match the command's."""

from __future__ import annotations

import ctypes
import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._coverage import Coverage, coverage_to_c
from ._criteria import Criteria, NativeCriteria, Verdict
from ._info import (
    ColumnInfo,
    Format,
    InputInfo,
    Notice,
    Placement,
    format_to_c,
    input_to_c,
    notices_from_c,
    notices_to_c,
)
from ._library import FoveaError, StrPath, call, each, from_c, lib, pointers, to_c
from ._request import LoadedModel, Request
from ._table import make_table, pool_column, read_column_info, read_table, summarise

if TYPE_CHECKING:
    import pandas

    from ._logs import Logs
    from ._report import Report

PAIR = np.dtype([("time", "<f8"), ("reference_frame", "<i8"), ("distorted_frame", "<i8")])
LogFormat = Literal[
    "xml", "json", "csv", "sub", "html", "summary", "markdown", "junit", "encodes_csv"
]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The scores of a clip. `result["vmaf"]` holds one value for each of `result.frames`."""

    columns: dict[str, NDArray[np.float64]]
    aggregates: dict[str, float]
    frame_count: int
    subsample: int
    format: Format
    seconds: float
    warnings: tuple[Notice, ...]
    placements: tuple[Placement, ...]
    reference: InputInfo | None = None
    distorted: InputInfo | None = None
    pairs: NDArray[np.void] | None = None
    incomplete: str | None = None
    _request: Request | None = None
    notes: tuple[Notice, ...] = ()
    coverage: Coverage | None = None
    _column_infos: tuple[tuple[str, ColumnInfo], ...] = ()
    ladder: str | None = None
    criteria: Criteria = field(default_factory=lambda: Criteria())
    # For a result from `load`: its logs, and its index among their encodes. Reports are made from
    # those, since a log's pooled scores may be more exact than its rounded frames.
    _logged: tuple[Logs, int] | None = None
    _metric_options: tuple[tuple[str, str, str], ...] = ()  # each metric, its suffix, its options

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        if name not in self.columns:
            raise KeyError(f"there is no score {name!r}; there are {', '.join(self.columns)}")
        return self.columns[name]

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __repr__(self) -> str:
        frames = "1 frame" if self.frame_count == 1 else f"{self.frame_count} frames"
        lines = [f"Result of {frames}" + (f" of {self.name}" if self.name else "")]
        for name in self.main_scores:
            figures = (f"{key} {self.pooled[name][key]:.6g}" for key in ("mean", "min", "max"))
            lines.append(f"{name}: {', '.join(figures)}")
        lines += [f"{name}: {value:.6g}" for name, value in self.aggregates.items()]
        if self.incomplete:
            lines.append(f"incomplete: {self.incomplete}")
        lines += [f"warning: {message} [{code}]" for code, message in self.warnings]
        if self.criteria:
            lines += [
                f"passed: {v.name}" if v.passed else f"failed: {v.reason}" for v in self.verdicts
            ]
        return "<" + "\n  ".join(lines) + ">"

    def _repr_html_(self) -> str:
        return self.judge(**self.criteria)._repr_html_()

    @property
    def name(self) -> str:
        """The encode's path; "" for arrays."""
        return self.distorted.path if self.distorted else ""

    @property
    def bitrate(self) -> float:
        """In bits per second; 0 if unknown."""
        return self.distorted.bitrate if self.distorted else 0

    @property
    def frames(self) -> NDArray[np.int64]:
        """The numbers of the frames that were scored."""
        return np.arange(0, self.frame_count, self.subsample, dtype=np.int64)

    @cached_property
    def pooled(self) -> dict[str, dict[str, float]]:
        """For each score: min, max, mean, harmonic_mean, p1, p5, median, stddev, p95 and p99."""
        with self._table() as table:
            return {name: pool_column(table, name, self.frame_count) for name in self.columns}

    @cached_property
    def main_scores(self) -> tuple[str, ...]:
        """Each model's score, and the first output of each feature."""
        with self._table() as table:
            names = (lib.fovea_scores_main(table, index) for index in itertools.count())
            return tuple(map(from_c, itertools.takewhile(bool, names)))

    @cached_property
    def column_info(self) -> dict[str, ColumnInfo]:
        """For each score: its metric and output, and which way is better."""
        with self._table() as table:
            return {n: read_column_info(table, lib.fovea_scores_find(table, to_c(n))) for n in self}

    def to_pandas(self) -> pandas.DataFrame:
        """A column for each score, indexed by frame number."""
        import pandas

        return pandas.DataFrame(self.columns, index=pandas.Index(self.frames, name="frame"))

    def judge(self, **criteria: Unpack[Criteria]) -> Report:
        """A report of this one encode, under these criteria."""
        from ._report import Report

        return Report([self], **criteria)

    @property
    def passed(self) -> bool:
        """Whether it is complete, and meets the criteria with which it was scored or loaded."""
        return self.judge(**self.criteria).passed

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return self.judge(**self.criteria).verdicts

    @property
    def covers_enough(self) -> bool:
        """Whether as much of the reference is scored as a gate would demand."""
        criteria = NativeCriteria(self.criteria)
        coverage = self.coverage and coverage_to_c(self.coverage)
        return bool(lib.fovea_covers_enough(criteria.handle, coverage))

    def render(self, format: LogFormat, precision: int = 0) -> str:
        """What `write` would write."""
        return self.judge(**self.criteria).render(format, precision)

    def write(self, path: StrPath, format: LogFormat | None = None, precision: int = 0) -> None:
        """Writes one of the command's logs, as `Report.write` does."""
        self.judge(**self.criteria).write(path, format, precision)

    @property
    def _models(self) -> tuple[LoadedModel, ...]:
        return self._request.models if self._request else ()

    @property
    def _inputs(self) -> list[StrPath]:
        """The files that a log must not overwrite."""
        files: list[StrPath] = [info.path for info in (self.reference, self.distorted) if info]
        files += [loaded.model.path for loaded in self._models if loaded.model.path]
        return files + (self._logged[0].paths if self._logged else [])

    def _logged_run(self) -> _abi.Run | None:
        if not self._logged:
            return None
        logs, index = self._logged
        return _abi.Run.from_buffer_copy(logs.report.runs[index].contents)

    @contextmanager
    def _run(self) -> Iterator[_abi.Run]:
        """This result as a FoveaRun, from which the library judges and reports."""
        run = self._logged_run() or self._own_run()
        run.ladder = to_c(self.ladder) if self.ladder else None
        run.bitrate = self.bitrate
        with self._table() as table:
            run.scores = table
            yield run

    def _own_run(self) -> _abi.Run:
        size = ctypes.sizeof(_abi.Pair)
        pairs = [] if self.pairs is None else [(size, *pair) for pair in self.pairs.tolist()]
        packed = np.array(pairs, [("struct_size", np.uintp), *PAIR.newbyteorder("=").descr])
        options = {(name, suffix): to_c(text) for name, suffix, text in self._metric_options}
        placements = [
            _abi.Placement(
                **{key: to_c(text) for key, text in placement._asdict().items()},
                options=options.get((placement.metric, placement.suffix)),
            )
            for placement in self.placements
        ]
        return _abi.Run(
            reference=self.reference and ctypes.pointer(input_to_c(self.reference)),
            distorted=self.distorted and ctypes.pointer(input_to_c(self.distorted)),
            models=(ctypes.c_void_p * len(self._models))(*(m.handle for m in self._models)),
            model_count=len(self._models),
            warnings=notices_to_c(self.warnings),
            warning_count=len(self.warnings),
            notes=notices_to_c(self.notes),
            note_count=len(self.notes),
            coverage=self.coverage and ctypes.pointer(coverage_to_c(self.coverage)),
            format=ctypes.pointer(format_to_c(self.format)),
            placements=pointers(_abi.Placement, placements),
            placement_count=len(placements),
            pairs=(_abi.Pair * len(pairs)).from_buffer_copy(packed.tobytes()),
            pair_count=len(pairs),
            incomplete=to_c(self.incomplete) if self.incomplete else None,
            stills_from_files=self.reference is not None,
        )

    @contextmanager
    def _table(self) -> Iterator[ctypes.c_void_p]:
        if logged := self._logged_run():
            yield ctypes.c_void_p(logged.scores)
            return
        for name, values in self.columns.items():
            if len(values) != len(self.frames):
                raise ValueError(f"{name} does not have one value for each frame")
        infos = dict(self._column_infos)
        with make_table(self.subsample, self.columns, infos, self.aggregates) as table:
            yield table


def check_output(path: StrPath, inputs: list[StrPath]) -> None:
    """Raises unless `path` can be written, and is none of the inputs."""
    files = filter(os.path.isfile, inputs)
    if os.path.isfile(path) and any(os.path.samefile(path, file) for file in files):
        raise FoveaError(f"{path}: is also an input, which would be overwritten", _abi.ERR_ARGUMENT)
    call(lib.fovea_report_check, to_c(path))


def aggregates_of_frames(result: Result) -> dict[str, float]:
    """The aggregates that the library can work out from the per-frame scores alone."""
    with replace(result, aggregates={})._table() as table:
        return summarise(table, result.format, result.frame_count)


def read_placements(places: Iterable[_abi.Placement]) -> dict[str, Any]:
    """The members of a Result that say where its metrics ran, and with which options."""
    placements = []
    options: dict[tuple[str, str], str] = {}
    for place in places:
        placement = Placement(*(from_c(getattr(place, key)) for key in Placement._fields))
        placements.append(placement)
        if place.options is not None:  # the first request has the scores of these names
            options.setdefault((placement.metric, placement.suffix), from_c(place.options))
    return {
        "placements": tuple(placements),
        "_metric_options": tuple((*key, text) for key, text in options.items()),
    }


def read_result(context: object, frame_count: int, **rest: Any) -> Result:
    """Copies everything out of a context that has ended."""
    return Result(
        **read_table(lib.fovea_scores(context), frame_count),
        warnings=notices_from_c(each(lib.fovea_warning, _abi.Warning(), context)),
        notes=notices_from_c(each(lib.fovea_get_note, _abi.Warning(), context)),
        **read_placements(each(lib.fovea_placement, _abi.Placement(), context)),
        **rest,
    )
