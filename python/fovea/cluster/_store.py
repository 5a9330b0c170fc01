"""Finished pieces on disk, in the format that docs/python.md describes."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import os
import secrets
import types
import typing
from pathlib import Path
from typing import Any

import numpy as np

from .._coverage import Coverage
from .._info import ColumnInfo, Format, InputInfo, Notice, Placement, format_to_c, input_to_c
from .._library import natural, to_c
from .._result import PAIR, Result
from ._plan import Span

VERSIONS = (1, 2, 3)  # the last is the one that is written


@dataclasses.dataclass(frozen=True)
class _Header:
    key: str
    first: int
    length: int
    columns: tuple[str, ...]
    aggregates: tuple[str, ...]
    frame_count: int
    subsample: int
    format: Format
    seconds: float
    warnings: tuple[Notice, ...]
    placements: tuple[Placement, ...]
    reference: InputInfo
    distorted: InputInfo
    # Version 1 lacks these.
    notes: tuple[Notice, ...] = ()
    coverage: Coverage | None = None
    _column_infos: tuple[tuple[str, ColumnInfo], ...] = ()
    # Version 2 lacks this too.
    _metric_options: tuple[tuple[str, str, str], ...] = ()


# The members after `aggregates` are a Result's, under the same names.
_SHARED = [field.name for field in dataclasses.fields(_Header)][5:]


def _typed(kind: Any, value: Any) -> Any:
    """Turns what JSON gave into `kind`, or raises ValueError."""
    if dataclasses.is_dataclass(kind) and isinstance(kind, type) and isinstance(value, dict):
        hints = typing.get_type_hints(kind)
        fields = dataclasses.fields(kind)
        names = [f.name for f in fields if f.name in value or f.default is dataclasses.MISSING]
        return kind(**{name: _typed(hints[name], value.get(name)) for name in names})
    if isinstance(kind, types.UnionType):  # with None
        return None if value is None else _typed(typing.get_args(kind)[0], value)
    if typing.get_origin(kind) is tuple and isinstance(value, list):
        items = typing.get_args(kind)
        items = items[:1] * len(value) if items[-1] is ... else items
        return tuple(_typed(*pair) for pair in zip(items, value, strict=True))
    if kind is ColumnInfo and isinstance(value, list):
        return _column_info(value)
    if hasattr(kind, "_fields") and isinstance(value, list):
        items = tuple(typing.get_type_hints(kind).values())
        return kind(*(_typed(*pair) for pair in zip(items, value, strict=True)))
    if type(value) is not kind:
        raise ValueError(f"the header has {type(value).__name__} in place of {kind}")
    if kind is str:
        to_c(value)  # refuses a null character
    return natural("a count", value, 63) if kind is int else value


def _column_info(value: list[Any]) -> ColumnInfo:
    """Its direction is the one number of a header that may be negative."""
    metric, output, direction, *rest = value
    if type(direction) is not int or abs(direction) > 1:
        raise ValueError("a score's direction is impossible")
    metric, output, *rest = _typed(tuple[str, str, int, bool], [metric, output, *rest])
    return ColumnInfo(metric, output, direction, *rest)


def encode(key: str, span: Span, piece: Result) -> bytes:
    assert piece.pairs is not None
    names = tuple(piece.columns), tuple(piece.aggregates)
    header = _Header(key, span.first, span.length, *names, *(getattr(piece, n) for n in _SHARED))
    values = np.concatenate([*piece.columns.values(), list(piece.aggregates.values())])
    text = json.dumps(dataclasses.asdict(header)).encode()
    return seal(text + b"\n" + piece.pairs.tobytes() + values.astype("<f8").tobytes())


def seal(body: bytes, version: int = VERSIONS[-1]) -> bytes:
    """Adds the first line, which has the version and the body's checksum."""
    return f"fovea-piece {version} {hashlib.sha256(body).hexdigest()}\n".encode() + body


def decode(key: str, span: Span, data: bytes) -> Result:
    """Raises ValueError unless `data` is that very piece, whole."""
    body = data.partition(b"\n")[2]
    if not any(data == seal(body, version) for version in VERSIONS):
        raise ValueError("it is damaged, or is not a piece of a known version")
    text, _, arrays = body.partition(b"\n")
    try:
        header: _Header = _typed(_Header, json.loads(text))
    except RecursionError:
        raise ValueError("the header is nested too deeply") from None
    if (header.key, header.first, header.length) != (key, span.first, span.length):
        raise ValueError("it belongs to another job")
    for info in header.reference, header.distorted:  # converting them checks their numbers
        input_to_c(info)
    format_to_c(header.format)
    names = header.columns + header.aggregates
    if not natural("subsample", header.subsample) or not all(names) or len(set(names)) < len(names):
        raise ValueError("its subsampling or its names are impossible")
    rows = (header.frame_count + header.subsample - 1) // header.subsample
    cells = rows * len(header.columns)
    if not rows or len(arrays) != rows * PAIR.itemsize + 8 * (cells + len(header.aggregates)):
        raise ValueError("its length is wrong")
    values = np.frombuffer(arrays[rows * PAIR.itemsize :], "<f8").astype(np.float64)
    return Result(
        dict(zip(header.columns, values[:cells].reshape(-1, rows), strict=True)),
        dict(zip(header.aggregates, values[cells:].tolist(), strict=True)),
        pairs=np.frombuffer(arrays, PAIR, rows),
        **{name: getattr(header, name) for name in _SHARED},
    )


def replace_file(path: Path, data: bytes) -> None:
    """Leaves the old file or the new one, whatever happens."""
    temporary = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with open(temporary, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    except OSError as error:
        raise OSError(f"{path}: cannot write: {error.strerror}") from None
    finally:
        temporary.unlink(missing_ok=True)


class Store:
    """A folder of pieces."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        folder.mkdir(parents=True, exist_ok=True)

    def _path(self, key: str, span: Span) -> Path:
        return self._folder / f"{key}-{span.first}-{span.length}.piece"

    def load(self, key: str, span: Span) -> Result | None:
        """None if the piece is missing or damaged."""
        try:
            return decode(key, span, self._path(key, span).read_bytes())
        except (OSError, ValueError):
            return None

    def save(self, key: str, span: Span, piece: Result) -> None:
        replace_file(self._path(key, span), encode(key, span, piece))
