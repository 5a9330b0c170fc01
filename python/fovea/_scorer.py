"""Scoring NumPy arrays, which the library reads where they lie."""

from __future__ import annotations

import ctypes
import itertools
import threading
import time
import weakref
from typing import Self, Unpack

from . import _abi
from ._info import Format
from ._library import FoveaError, call, check_context, lib
from ._picture import Picture, Plane, format_of, is_rgb, picture_to_c, planes_of
from ._request import Request, Settings, refuse_unknown
from ._result import Result, read_result


def _close(context: ctypes.c_void_p, _release: object) -> None:
    """Its second argument keeps the callback, and so the arrays, alive for as long as needed."""
    lib.fovea_close(context)


class Scorer:
    """Scores pairs of pictures as they are sent. Use it in a `with` block.

    A picture is a 2-D array of luma, a tuple of Y, Cb and Cr arrays, or an RGB array of shape
    (height, width, 3) or (3, height, width): uint8 at a `depth` of 8, and uint16 above. The first
    pair fixes the size and layout.
    """

    def __init__(self, *, depth: int = 8, **settings: Unpack[Settings]) -> None:
        refuse_unknown(settings, Settings)
        if depth not in range(8, 17):
            raise ValueError(f"depth must be from 8 to 16, not {depth!r}")
        self._depth = depth
        self._request = Request(settings)
        self._lock = threading.RLock()
        self._format: Format | None = None
        self._rgb = False
        self._frames = 0
        self._started = 0.0
        self._tokens = itertools.count(1)
        self._lent: dict[int, list[Plane]] = {}
        # The library calls this with a picture's token once it has read the planes. It is a
        # built-in method because a Python function could receive Ctrl-C, which ctypes would lose.
        self._release = _abi.Release(self._lent.pop)
        self._context = ctypes.c_void_p()
        call(lib.fovea_open, self._context, self._request.params)
        self._finalizer = weakref.finalize(self, _close, self._context, self._release)
        self._request.add_to(self._context)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, reference: Picture, distorted: Picture, *, copy: bool = False) -> None:
        """Submits the next pair, waiting while the pipeline is full.

        The arrays are read after this returns, and are kept alive until then. To change them
        before `finish`, as with a decoder's reused buffer, pass `copy=True`.
        """
        with self._lock:
            self._check_open()
            format = self._format
            rgb = is_rgb(reference) if format is None else self._rgb
            pictures, lent = [], {}
            for role, picture in ("reference", reference), ("distorted", distorted):
                planes = planes_of(picture, role)
                if copy:
                    planes = [plane.copy() for plane in planes]
                found = format_of(planes, self._depth, role)
                format = format or found
                if found != format:
                    raise ValueError(f"the {role} picture is {found}, not {format}")
                if is_rgb(picture) != rgb:
                    raise ValueError("either all pictures must be RGB arrays, or none")
                token = next(self._tokens)
                native = picture_to_c(planes, format, rgb, role)
                native.release, native.opaque = self._release, token
                pictures.append(native)
                lent[token] = planes
            self._started = self._started or time.monotonic()
            self._lent.update(lent)
            if (status := lib.fovea_send(self._context, *pictures)) < 0:
                for token in lent:
                    del self._lent[token]
            check_context(self._context, status)
            self._format, self._rgb = format, rgb
            self._frames += 1

    def finish(self) -> Result:
        """Ends the clip, waits for its scores and closes the scorer."""
        with self._lock:
            self._check_open()
            if self._format is None:
                raise FoveaError("no picture has been sent", _abi.ERR_STATE)
            with self:
                check_context(self._context, lib.fovea_flush(self._context))
                return read_result(
                    self._context,
                    self._frames,
                    format=self._format,
                    seconds=time.monotonic() - self._started,
                    _request=self._request,
                )

    def close(self) -> None:
        """Abandons pending work and lets go of all arrays."""
        with self._lock:
            self._finalizer()
            self._lent.clear()

    def _check_open(self) -> None:
        if not self._finalizer.alive:
            raise FoveaError("the scorer is closed", _abi.ERR_STATE)
