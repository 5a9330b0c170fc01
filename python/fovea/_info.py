"""Descriptions of pictures, inputs and runs, and their C forms."""

from __future__ import annotations

import ctypes
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from . import _abi
from ._library import StrPath, choice, from_c, natural, to_c


class Format(NamedTuple):
    """A picture's size, its bits per sample, and its layout: "420", "422", "444" or "400"."""

    width: int
    height: int
    depth: int = 8
    layout: str = "420"


class Encode(NamedTuple):
    """A file, the ladder that it is a rung of, and a bitrate that replaces the measured one."""

    path: StrPath
    ladder: str | None = None
    bitrate: float = 0


# A list, or a list for each ladder's name.
Encodes = Sequence[StrPath | Encode] | Mapping[str, Sequence[StrPath | Encode]]


def list_encodes(given: StrPath | Encode | Encodes) -> list[Encode]:
    if isinstance(given, str | bytes | os.PathLike):
        return [Encode(given)]
    if isinstance(given, Encode):
        if not 0 <= given.bitrate < math.inf:
            raise ValueError(f"a bitrate must be 0 or more bits per second, not {given.bitrate}")
        return [given]
    if not given:
        raise ValueError("a list of files is empty")
    if isinstance(given, Mapping):
        return [rung._replace(ladder=name) for name in given for rung in list_encodes(given[name])]
    return [encode for item in given for encode in list_encodes(item)]


class Notice(NamedTuple):
    """A warning or a note. Its code is stable, such as "length"."""

    code: str
    message: str


class Placement(NamedTuple):
    """Where a metric ran."""

    metric: str
    suffix: str
    backend: str
    device: str


class ColumnInfo(NamedTuple):
    """What a score is. `metric` and `output` are "" for a model's score."""

    metric: str
    output: str
    direction: int  # 1 if higher is better, -1 if lower is, 0 if it does not rank encodes
    main_place: int  # the main scores are listed by this, rising; 0 for any other score
    requested: bool  # for its own sake, and not only as an input of a model


class Step(NamedTuple):
    """One thing that was done to an input's frames before they were scored."""

    name: str
    detail: str


@dataclass(frozen=True)
class InputInfo:
    """What a file holds. A number that is unknown is 0, and `frames` may be an estimate."""

    path: str
    container: str
    codec: str
    format: Format
    frame_rate: tuple[int, int]
    interlaced: bool
    frames: int
    skip: int
    bytes: int
    duration: float
    bitrate: float
    steps: tuple[Step, ...]
    pairing: str
    range: str = ""
    matrix: str = ""
    primaries: str = ""
    transfer: str = ""
    field_order: str = ""
    film_grain: str = ""
    track: int = 0
    decoder: str = ""


_TAGS = ("range", "matrix", "primaries", "transfer", "field_order", "film_grain")
_TEXTS = ("path", "container", "codec", "decoder", "pairing", *_TAGS)
_NUMBERS = ("interlaced", "frames", "skip", "bytes", "duration", "bitrate", "track")


def notices_to_c(notices: Sequence[Notice]) -> ctypes.Array[_abi.Warning]:
    return (_abi.Warning * len(notices))(*(_abi.Warning(*map(to_c, item)) for item in notices))


def notices_from_c(notices: Iterable[_abi.Warning]) -> tuple[Notice, ...]:
    return tuple(Notice(from_c(item.code), from_c(item.message)) for item in notices)


def format_to_c(format: Format) -> _abi.Format:
    width, height, depth, layout = format
    return _abi.Format(
        natural("width", width),
        natural("height", height),
        natural("depth", depth),
        choice("layout", layout, _abi.LAYOUTS),
    )


def format_from_c(format: _abi.Format) -> Format:
    return Format(format.width, format.height, format.depth, _abi.LAYOUTS[format.layout])


def input_to_c(info: InputInfo) -> _abi.InputInfo:
    steps = [_abi.Step(to_c(step.name), to_c(step.detail)) for step in info.steps]
    return _abi.InputInfo(
        format=format_to_c(info.format),
        frame_rate=info.frame_rate,
        steps=(_abi.Step * len(steps))(*steps),
        step_count=len(steps),
        **{name: to_c(getattr(info, name)) or None for name in _TEXTS},
        **{name: getattr(info, name) for name in _NUMBERS},
    )


def input_from_c(info: _abi.InputInfo, stated_bitrate: float = 0) -> InputInfo:
    fields = {name: getattr(info, name) for name in _NUMBERS}
    fields["bitrate"] = float(stated_bitrate) or info.bitrate
    fields |= {name: from_c(getattr(info, name)) for name in _TEXTS}
    return InputInfo(
        format=format_from_c(info.format),
        frame_rate=(info.frame_rate.num, info.frame_rate.den),
        steps=tuple(Step(from_c(s.name), from_c(s.detail)) for s in info.steps[: info.step_count]),
        **fields,
    )
