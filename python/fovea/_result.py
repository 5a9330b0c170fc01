"""Scores as NumPy arrays. Pooling and logs are the library's, so they match the command's."""

from __future__ import annotations

import ctypes
import itertools
import math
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
from ._info import ColumnInfo, Format, InputInfo, Notice, Placement, format_to_c, input_to_c
from ._library import FoveaError, StrPath, call, from_c, lib, to_c
from ._request import LoadedModel, Request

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
    _logged: tuple[Logs, int] | None = None  # a log may state more than its rounded frames give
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
        pooled: dict[str, dict[str, float]] = {name: {} for name in self.columns}
        value = ctypes.c_double()
        with self._table() as table:
            for score, values in pooled.items():
                column, last = lib.fovea_scores_find(table, to_c(score)), self.frame_count - 1
                for method, name in enumerate(pooling_names()):
                    status = _check(lib.fovea_scores_pool(table, column, method, 0, last, value))
                    values[name] = value.value if status == _abi.OK else math.nan
        return pooled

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
            return {n: _read_info(table, lib.fovea_scores_find(table, to_c(n))) for n in self}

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
            warnings=_notices_to_c(self.warnings),
            warning_count=len(self.warnings),
            notes=_notices_to_c(self.notes),
            note_count=len(self.notes),
            coverage=self.coverage and ctypes.pointer(coverage_to_c(self.coverage)),
            format=ctypes.pointer(format_to_c(self.format)),
            placements=(ctypes.POINTER(_abi.Placement) * len(placements))(
                *map(ctypes.pointer, placements)
            ),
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
        table = ctypes.c_void_p(lib.fovea_scores_create(self.subsample))
        if not table:
            raise MemoryError
        try:
            infos = dict(self._column_infos)
            for name, values in self.columns.items():
                if len(values) != len(self.frames):
                    raise ValueError(f"{name} does not have one value for each frame")
                _write_column(table, name, values, infos.get(name))
            for name, value in self.aggregates.items():
                _check(lib.fovea_scores_set_aggregate(table, to_c(name), value))
            yield table
        finally:
            lib.fovea_scores_destroy(table)


def pooling_names() -> list[str]:
    names = map(lib.fovea_pooling_name, itertools.count())
    return list(map(from_c, itertools.takewhile(bool, names)))


def _check(status: int) -> int:
    if status < 0:
        raise FoveaError("the scores do not fit in a table", status)
    return status


def _notices_to_c(notices: tuple[Notice, ...]) -> ctypes.Array[_abi.Warning]:
    return (_abi.Warning * len(notices))(*(_abi.Warning(*map(to_c, item)) for item in notices))


def _doubles(values: NDArray[np.float64]) -> object:
    return values.ctypes.data_as(ctypes.POINTER(ctypes.c_double))


def _write_column(
    table: object, name: str, values: NDArray[np.float64], info: ColumnInfo | None
) -> None:
    column = _check(lib.fovea_scores_add_column(table, to_c(name), None))
    values = np.ascontiguousarray(values, np.float64)
    _check(lib.fovea_scores_write(table, column, _doubles(values), len(values)))
    if info:
        names = {"metric": to_c(info.metric) or None, "output": to_c(info.output) or None}
        # If this build lacks the metric, the column stays what its name says.
        lib.fovea_scores_describe(table, column, _abi.ColumnInfo(**info._asdict() | names))


def check_output(path: StrPath, inputs: list[StrPath]) -> None:
    """Raises unless `path` can be written, and is none of the inputs."""
    files = filter(os.path.isfile, inputs)
    if os.path.isfile(path) and any(os.path.samefile(path, file) for file in files):
        raise FoveaError(f"{path}: is also an input, which would be overwritten", _abi.ERR_ARGUMENT)
    call(lib.fovea_report_check, to_c(path))


def _read_info(table: object, column: int) -> ColumnInfo:
    info = _abi.ColumnInfo()
    lib.fovea_scores_column_info(table, column, info)
    return ColumnInfo(
        from_c(info.metric), from_c(info.output), info.direction, info.main_place, info.requested
    )


def _read_aggregates(table: object) -> dict[str, float]:
    aggregates: dict[str, float] = {}
    value = ctypes.c_double()
    while name := lib.fovea_scores_aggregate(table, len(aggregates), value):
        aggregates[from_c(name)] = value.value
    return aggregates


def aggregates_of_frames(result: Result) -> dict[str, float]:
    """The aggregates that the library can work out from the per-frame scores alone."""
    with replace(result, aggregates={})._table() as table:
        _check(lib.fovea_scores_summarise(table, format_to_c(result.format), result.frame_count))
        return _read_aggregates(table)


def _read_notices(get: Any, context: object) -> tuple[Notice, ...]:
    notices: list[Notice] = []
    notice = _abi.Warning()
    while get(context, len(notices), notice) == _abi.OK:
        notices.append(Notice(from_c(notice.code), from_c(notice.message)))
    return tuple(notices)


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


def read_table(table: object, frame_count: int) -> dict[str, Any]:
    """The members of a Result that come from a table of scores."""
    subsample = lib.fovea_scores_subsample(table)
    columns, infos = {}, {}
    for column in range(lib.fovea_scores_columns(table)):
        # An empty column is left out, and a cell that a failure left empty is NaN.
        values = np.empty(len(range(0, frame_count, subsample)), np.float64)
        if _check(lib.fovea_scores_read(table, column, _doubles(values), len(values))):
            name = from_c(lib.fovea_scores_name(table, column))
            columns[name], infos[name] = values, _read_info(table, column)
    return {
        "columns": columns,
        "aggregates": _read_aggregates(table),
        "frame_count": frame_count,
        "subsample": subsample,
        "_column_infos": tuple(infos.items()),
    }


def read_result(context: object, frame_count: int, **rest: Any) -> Result:
    """Copies everything out of a context that has ended."""
    places: list[_abi.Placement] = []
    while lib.fovea_placement(context, len(places), place := _abi.Placement()) == _abi.OK:
        places.append(place)
    return Result(
        **read_table(lib.fovea_scores(context), frame_count),
        warnings=_read_notices(lib.fovea_warning, context),
        notes=_read_notices(lib.fovea_get_note, context),
        **read_placements(places),
        **rest,
    )
