"""Checks the NumPy arrays that stand for a picture, and describes them to the library."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._info import Format, format_to_c
from ._library import lib

Plane = NDArray[Any]
Picture = Plane | Sequence[Plane]


def is_rgb(picture: Picture) -> TypeGuard[Plane]:
    if not isinstance(picture, np.ndarray) or picture.ndim != 3:
        return False
    return 3 in (picture.shape[0], picture.shape[2])


def planes_of(picture: Picture, role: str) -> list[Plane]:
    """`role` is "reference" or "distorted", for messages."""
    if is_rgb(picture):
        channel_axis = 2 if picture.shape[2] == 3 else 0
        picture = list(np.ascontiguousarray(np.moveaxis(picture, channel_axis, 0)))
    planes: list[Any] = list(picture) if isinstance(picture, tuple | list) else [picture]
    if not planes:
        raise ValueError(f"the {role} picture has no planes")
    for plane in planes:
        if not isinstance(plane, np.ndarray):
            raise TypeError(f"the {role} picture needs NumPy arrays, not {type(plane).__name__}")
        if plane.ndim != 2 or not plane.size or len(planes) not in (1, 3):
            raise ValueError(
                f"the {role} picture must be a 2-D array of luma, a tuple of Y, Cb and Cr "
                "arrays, or an RGB array of shape (height, width, 3) or (3, height, width); "
                f"it has {len(planes)} of shape {plane.shape}"
            )
    return planes


def format_of(planes: list[Plane], depth: int, role: str) -> Format:
    dtype = np.dtype(np.uint8 if depth == 8 else np.uint16)
    for plane in planes:
        if plane.dtype != dtype:
            raise TypeError(
                f"the {role} picture is {plane.dtype}, but depth={depth} needs {dtype}; "
                "Scorer(depth=...) takes 8 for uint8, and 9 to 16 for uint16"
            )
    height, width = planes[0].shape
    if len(planes) == 1:
        return Format(width, height, depth, "400")
    for layout in ("420", "422", "444"):
        format = Format(width, height, depth, layout)
        native = format_to_c(format)
        chroma = lib.fovea_plane_height(native, 1), lib.fovea_plane_width(native, 1)
        if planes[1].shape == planes[2].shape == chroma:
            return format
    shapes = ", ".join(str(plane.shape) for plane in planes)
    raise ValueError(f"the {role} picture's planes, {shapes}, are not 4:2:0, 4:2:2 or 4:4:4")


def _row_stride(plane: Plane, role: str) -> int:
    height, width = plane.shape
    row = width * plane.itemsize
    stride = plane.strides[0] if height > 1 else row
    scattered = width > 1 and plane.strides[1] != plane.itemsize
    if scattered or abs(stride) < row or not plane.flags.aligned:
        raise ValueError(
            f"the {role} picture has strides {plane.strides}, but each row's samples must be "
            "adjacent and aligned, and rows must not overlap; pass copy=True"
        )
    return stride


def picture_to_c(planes: list[Plane], format: Format, rgb: bool, role: str) -> _abi.Picture:
    """The picture points into `planes`, which the caller must keep alive."""
    return _abi.Picture(
        format=format_to_c(format),
        data=tuple(plane.ctypes.data for plane in planes),
        stride=tuple(_row_stride(plane, role) for plane in planes),
        colour=_abi.Colour(matrix=_abi.MATRIX_RGB if rgb else 0),
    )
