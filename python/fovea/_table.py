"""Copies scores between NumPy arrays and the library's table, a FoveaScores."""

from __future__ import annotations

import ctypes
import itertools
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._info import ColumnInfo, Format, format_to_c
from ._library import FoveaError, from_c, lib, to_c


def pooling_names() -> list[str]:
    names = map(lib.fovea_pooling_name, itertools.count())
    return list(map(from_c, itertools.takewhile(bool, names)))


def _check(status: int) -> int:
    if status < 0:
        raise FoveaError("the scores do not fit in a table", status)
    return status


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


@contextmanager
def make_table(
    subsample: int,
    columns: Mapping[str, NDArray[np.float64]],
    infos: Mapping[str, ColumnInfo],
    aggregates: Mapping[str, float],
) -> Iterator[ctypes.c_void_p]:
    table = ctypes.c_void_p(lib.fovea_scores_create(subsample))
    if not table:
        raise MemoryError
    try:
        for name, values in columns.items():
            _write_column(table, name, values, infos.get(name))
        for name, value in aggregates.items():
            _check(lib.fovea_scores_set_aggregate(table, to_c(name), value))
        yield table
    finally:
        lib.fovea_scores_destroy(table)


def pool_column(table: object, name: str, frame_count: int) -> dict[str, float]:
    """Every pooling of a score over the whole clip; NaN where the score lacks a frame."""
    column, value = lib.fovea_scores_find(table, to_c(name)), ctypes.c_double()
    pooled = {}
    for method, pooling in enumerate(pooling_names()):
        status = _check(lib.fovea_scores_pool(table, column, method, 0, frame_count - 1, value))
        pooled[pooling] = value.value if status == _abi.OK else math.nan
    return pooled


def read_column_info(table: object, column: int) -> ColumnInfo:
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


def summarise(table: object, format: Format, frame_count: int) -> dict[str, float]:
    """Has the library work out the aggregates that follow from the columns."""
    _check(lib.fovea_scores_summarise(table, format_to_c(format), frame_count))
    return _read_aggregates(table)


def read_table(table: object, frame_count: int) -> dict[str, Any]:
    """The members of a Result that come from a table of scores."""
    subsample = lib.fovea_scores_subsample(table)
    columns, infos = {}, {}
    for column in range(lib.fovea_scores_columns(table)):
        # An empty column is left out, and a cell that a failure left empty is NaN.
        values = np.empty(len(range(0, frame_count, subsample)), np.float64)
        if _check(lib.fovea_scores_read(table, column, _doubles(values), len(values))):
            name = from_c(lib.fovea_scores_name(table, column))
            columns[name], infos[name] = values, read_column_info(table, column)
    return {
        "columns": columns,
        "aggregates": _read_aggregates(table),
        "frame_count": frame_count,
        "subsample": subsample,
        "_column_infos": tuple(infos.items()),
    }
