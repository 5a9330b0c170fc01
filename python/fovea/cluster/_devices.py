"""Deals pieces to a worker's devices. The library deals encodes, but a piece has only one."""

from __future__ import annotations

import functools

from .. import _abi
from .._job import Options
from .._library import each, from_c, lib


@functools.cache
def _list_devices() -> list[tuple[str, bool]]:
    """The back end of each device of this machine, and whether it is a GPU."""
    devices = each(lib.fovea_device_info, _abi.DeviceInfo())
    return [(from_c(device.backend), device.gpu) for device in devices]


def _count_devices(options: Options) -> int:
    """Those of the back end; under "auto", the GPUs of the first back end that has any."""
    backend = options.get("backend", "auto")
    if backend != "auto":
        return [name for name, _ in _list_devices()].count(backend)
    forbidden = options.get("forbidden_backends", ())
    gpus = [name for name, is_gpu in _list_devices() if is_gpu and name not in forbidden]
    return gpus.count(gpus[0]) if gpus else 0


def with_device(options: Options, turn: int) -> Options:
    """The options for piece number `turn`, with only one of their `devices`."""
    devices = options.get("devices", ())
    if devices == "all":
        devices = range(_count_devices(options))
    if not devices:
        return options
    return options | Options(devices=[devices[turn % len(devices)]])
