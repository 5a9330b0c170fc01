"""Loads the native library, and carries text, numbers and failures across to it and back."""

from __future__ import annotations

import ctypes
import itertools
import operator
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _abi

if TYPE_CHECKING:
    from ._report import Report
    from ._result import Result

StrPath = str | os.PathLike[str]

_FILE = "libfovea.dll" if os.name == "nt" else "libfovea.so"


class FoveaError(Exception):
    """A failure of an input, model, metric, device or log.

    `status` is the C API's code. If some frames were scored first, `partial` holds them.
    """

    def __init__(self, message: str, status: int = _abi.ERR_DATA) -> None:
        super().__init__(message)
        self.status = status
        self.partial: Result | Report | None = None


def _load() -> ctypes.CDLL:
    path = os.environ.get("FOVEA_LIBRARY") or str(Path(__file__).parent / "native" / _FILE)
    try:
        library = ctypes.CDLL(path)  # releases the GIL during every call
        for name, (result, *arguments) in _abi.FUNCTIONS.items():
            function = getattr(library, name)
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise ImportError(
            f"cannot load Fovea's library: {error}. Install the package with pip, or set "
            f"FOVEA_LIBRARY to the path of a built {_FILE}."
        ) from None
    return library


lib = _load()


def to_c(text: StrPath) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a null character")
    return encoded


def from_c(text: bytes | None) -> str:
    return os.fsdecode(text or b"")


def natural(name: str, value: int, bits: int = 31) -> int:
    """Checks that the argument `name` fits in `bits`, since ctypes would wrap it in silence."""
    if not 0 <= operator.index(value) < 1 << bits:
        raise ValueError(f"{name} must be from 0 to {(1 << bits) - 1}, not {value}")
    return operator.index(value)


def choice(name: str, value: str, choices: Sequence[str]) -> int:
    """The C enumerator for the argument `name`, which is its place among the choices."""
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return choices.index(value)


def pointers(kind: Any, items: Sequence[Any]) -> Any:
    """A C array of pointers to structs of one kind. It keeps them alive."""
    return (ctypes.POINTER(kind) * len(items))(*map(ctypes.pointer, items))


def each(get: Any, item: Any, *arguments: object) -> Iterator[Any]:
    """Calls get(*arguments, index, item) for 0, 1, 2... until that fails, and yields `item`.

    It is the same struct every time, so copy what you need before you take the next.
    """
    for index in itertools.count():
        if get(*arguments, index, item) != _abi.OK:
            return
        yield item


def call(function: Any, *arguments: object) -> int:
    """Calls a function whose last argument receives the reason for a failure."""
    error = _abi.Error()
    if (status := function(*arguments, error)) < 0:
        raise FoveaError(from_c(error.message), status)
    return int(status)


def check_argument(name: str, function: Any, *arguments: object) -> None:
    """The same for a function that fails only if the caller's argument `name` is malformed."""
    try:
        call(function, *arguments)
    except FoveaError as error:
        raise ValueError(f"{name}: {error}") from None


def written_text(function: Any, *arguments: object) -> str:
    """All that a function hands to its FoveaWriteCallback."""
    pieces: list[bytes] = []

    def write(_opaque: int, text: int, size: int) -> int:
        pieces.append(ctypes.string_at(text, size))
        return _abi.OK

    call(function, *arguments, _abi.Write(write), None)
    return b"".join(pieces).decode()


def check_context(context: object, status: int) -> None:
    if status < 0:
        raise FoveaError(from_c(lib.fovea_error(context)), status)
