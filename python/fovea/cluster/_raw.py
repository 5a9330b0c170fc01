"""The format of raw YUV, as the flags or a manifest's columns give it."""

from __future__ import annotations

from .. import _abi
from .._info import Format
from .._job import Options
from .._library import choice

# The layout and the depth of each.
SEMI_PLANAR = {
    "nv12": ("420", 8),
    "nv16": ("422", 8),
    "nv24": ("444", 8),
    "p010": ("420", 10),
    "p012": ("420", 12),
    "p016": ("420", 16),
    "p210": ("422", 10),
    "p410": ("444", 10),
}
PIXEL_FORMATS = (*_abi.LAYOUTS, *SEMI_PLANAR)


def raw_options(
    width: int | None, height: int | None, pixel_format: str | None, depth: int | None
) -> Options:
    """Raises ValueError if something is missing. A semi-planar format implies its depth."""
    options, layout = Options(), pixel_format
    if pixel_format:
        choice("pixel_format", pixel_format, PIXEL_FORMATS)
    if pixel_format in SEMI_PLANAR:
        layout, implied = SEMI_PLANAR[pixel_format]
        if depth and depth != implied:
            raise ValueError(f"{pixel_format} has {implied} bits, but bitdepth says {depth}")
        depth, options["raw_semi_planar"] = implied, True
    if not (width and height and layout and depth):
        raise ValueError("raw input needs all of width, height, pixel_format and bitdepth")
    options["raw"] = Format(width, height, depth, layout)
    return options
