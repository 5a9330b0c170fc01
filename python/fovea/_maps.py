"""Maps of where the damage is, as arrays: `maps` takes files, and `map_pictures` takes arrays."""

from __future__ import annotations

import ctypes
import dataclasses
from collections.abc import Iterable, Sequence
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._job import Job, Options, job_params
from ._library import StrPath, call, each, from_c, lib, natural, pointers, to_c
from ._picture import Picture, format_of, is_rgb, picture_to_c, planes_of
from ._request import Request, Settings, refuse_unknown
from ._result import Result


@dataclasses.dataclass(frozen=True, eq=False)
class Map:
    """One frame's map, in the picture's shape. 0 is no damage, and `peak` ends the scale."""

    name: str
    frame: int
    values: NDArray[np.float32] = dataclasses.field(repr=False)
    unit: str
    peak: float
    help: str

    def rgb(self) -> NDArray[np.uint8]:
        """The map in the colours of its fixed scale, with the shape (height, width, 3)."""
        values = np.ascontiguousarray(self.values, np.float32)
        rgb = np.empty((*values.shape, 3), np.uint8)
        lib.fovea_map_paint(values.ctypes.data, values.size, self.peak, rgb.ctypes.data)
        return rgb

    def save(self, path: StrPath) -> None:
        """Writes a PNG file, with the scale below the map."""
        values = np.ascontiguousarray(self.values, np.float32)
        height, width = values.shape
        name, caption = to_c(self.name), to_c(f"frame {self.frame}")
        call(lib.fovea_map_save, name, values.ctypes.data, width, height, caption, to_c(path))


def map_names() -> list[str]:
    """The maps that this build has."""
    return [from_c(info.name) for info in each(lib.fovea_map_info, _abi.MapInfo())]


def _find(name: str) -> _abi.MapInfo:
    info = _abi.MapInfo()
    call(lib.fovea_map_find, to_c(name), info)
    return info


def _blank(info: _abi.MapInfo, frame: int, format: _abi.Format) -> Map:
    values = np.empty((format.height, format.width), np.float32)
    return Map(from_c(info.name), frame, values, from_c(info.unit), info.peak, from_c(info.help))


class _MappingJob(Job):
    """Makes its maps while the files are still open: of `frames`, or else of the `worst`."""

    def __init__(
        self,
        request: Request,
        params: _abi.JobParams,
        name: str,
        frames: list[int] | None,
        worst: int,
    ) -> None:
        super().__init__(request, params, None)
        self._info, self._frames, self._worst = _find(name), frames, worst
        self.maps: list[Map] = []

    def _chosen_frames(self, job: ctypes.c_void_p) -> list[int]:
        if self._frames is not None:
            return self._frames
        frames = (ctypes.c_int64 * self._worst)()
        scores = lib.fovea_scores(lib.fovea_job_context(job, 0))
        count = lib.fovea_map_worst_frames(scores, self._info.name, frames, self._worst)
        return list(frames[: max(count, 0)])

    def _read(self, job: ctypes.c_void_p, encode: int) -> Result:
        result = super()._read(job, encode)
        if result.incomplete:
            return result
        for frame in self._chosen_frames(job):
            made = _blank(self._info, frame, lib.fovea_job_format(job, 0).contents)
            call(lib.fovea_job_map, job, 0, frame, self._info.name, made.values.ctypes.data)
            self.maps.append(made)
        return result


def maps(
    reference: StrPath,
    distorted: StrPath,
    name: str,
    *,
    frames: Iterable[int] | None = None,
    worst: int = 3,
    **options: Unpack[Options],
) -> list[Map]:
    """Scores a file as `score` does, and gives a map of some `frames`, or of the `worst`."""
    chosen = None if frames is None else [natural("frame", frame, 62) for frame in frames]
    request, params = Request(options), job_params(reference, distorted, options)
    job = _MappingJob(request, params, name, chosen, natural("worst", worst))
    job.run()
    return job.maps


def map_pictures(
    name: str,
    references: Sequence[Picture],
    distorted: Sequence[Picture],
    *,
    index: int = -1,
    depth: int = 8,
    frame_rate: tuple[int, int] = (0, 0),
    **settings: Unpack[Settings],
) -> Map:
    """The map of one pair, by default the last, in two lists of pictures such as a `Scorer` takes.

    Only `cvvdp` looks at the other pairs, and at `frame_rate`. `features` gives a metric's options.
    """
    refuse_unknown(settings, Settings)
    if not isinstance(references, list) or not isinstance(distorted, list):
        raise TypeError("the pictures must come in two lists, even if there is only one pair")
    if len(references) != len(distorted):
        raise ValueError(f"there are {len(references)} references for {len(distorted)} pictures")
    count = len(references)
    index = range(count)[index]  # counts from the end if it is negative
    lent = []  # keeps the arrays alive

    def lend(picture: Picture, role: str) -> _abi.Picture:
        planes = [np.require(plane, None, ["C", "ALIGNED"]) for plane in planes_of(picture, role)]
        lent.append(planes)
        native = picture_to_c(planes, format_of(planes, depth, role), is_rgb(picture), role)
        native.frame_rate = _abi.Ratio(*frame_rate)
        return native

    clip = _abi.MapClip(
        references=pointers(_abi.Picture, [lend(picture, "reference") for picture in references]),
        distorted=pointers(_abi.Picture, [lend(picture, "distorted") for picture in distorted]),
        count=count,
        index=index,
    )
    made = _blank(_find(name), index, clip.references[0].contents.format)
    with Request(settings).open_context() as context:
        call(lib.fovea_map_pictures, context, to_c(name), clip, made.values.ctypes.data)
    return made
