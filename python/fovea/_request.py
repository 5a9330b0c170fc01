"""What to measure and where: models, features and the settings of a context."""

from __future__ import annotations

import ctypes
import logging
import os
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypedDict

from . import _abi
from ._criteria import NativeCriteria
from ._library import (
    FoveaError,
    StrPath,
    call,
    check_argument,
    check_context,
    from_c,
    lib,
    natural,
    to_c,
)

Value = str | int | float | bool
PRESETS = ("aom_ctc", "nflx_ctc")

_logger = logging.getLogger("fovea")


def _log_trace(_opaque: int, address: int) -> None:
    trace = _abi.Warning.from_address(address)
    _logger.debug("%s: %s", from_c(trace.code), from_c(trace.message))


_on_trace = _abi.OnWarning(_log_trace)


def _option_text(value: Value) -> bytes:
    return to_c(str(value).lower() if isinstance(value, bool) else str(value))


@contextmanager
def _native_request() -> Iterator[ctypes.c_void_p]:
    request = ctypes.c_void_p(lib.fovea_request_create())
    if not request:
        raise MemoryError
    try:
        yield request
    finally:
        lib.fovea_request_destroy(request)


def _add_model(request: object, text: str) -> None:
    check_argument(f"model {text!r}", lib.fovea_request_add_model, request, to_c(text))


def _add_feature(request: object, text: str) -> None:
    check_argument(f"feature {text!r}", lib.fovea_request_add_metric, request, to_c(text))


def _entries(get: Any, request: object) -> list[Any]:
    entries: list[Any] = []
    while entry := get(request, len(entries)):
        entries.append(entry.contents)
    return entries


@dataclass(frozen=True)
class Model:
    """A built-in `version` or the JSON file at `path`; `name` is that of its score.

    `overloads` override options of its features, as in {"vif.vif_enhn_gain_limit": 1}.
    """

    version: str | None = None
    path: StrPath | None = None
    name: str = "vmaf"
    disable_clip: bool = False
    enable_transform: bool = False
    overloads: Mapping[str, Value] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> Model:
        """Takes a version, the path of a .json file, or the command's --model string."""
        with _native_request() as request:
            _add_model(request, text)
            return cls._from_c(lib.fovea_request_model(request, 0).contents)

    @classmethod
    def _from_c(cls, model: _abi.ModelRequest) -> Model:
        params = model.params.contents
        return cls(
            version=from_c(params.version) or None,
            path=from_c(params.path) or None,
            name=from_c(params.name) or cls.name,
            disable_clip=params.disable_clip,
            enable_transform=params.enable_transform,
            overloads={
                f"{from_c(item.metric)}.{from_c(item.key)}": from_c(item.value)
                for item in model.overloads[: model.overload_count]
            },
        )


@dataclass(frozen=True)
class Feature:
    """A metric and its options, as `fovea --list METRIC` shows them."""

    name: str
    options: Mapping[str, Value] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> Feature:
        """Takes the command's --feature string, such as "psnr=enable_apsnr=true"."""
        with _native_request() as request:
            _add_feature(request, text)
            first, *others = _entries(lib.fovea_request_metric, request)
            if others:
                raise ValueError(f"feature {text!r}: names several metrics; give it as `features`")
            return cls._from_c(first)

    @classmethod
    def _from_c(cls, metric: _abi.MetricRequest) -> Feature:
        options = metric.options[: metric.option_count]
        return cls(from_c(metric.name), {from_c(o.key): from_c(o.value) for o in options})


class Settings(TypedDict, total=False):
    """The keywords that every way of scoring takes."""

    models: StrPath | Model | Sequence[StrPath | Model]
    features: str | Feature | Sequence[str | Feature]
    aom_ctc: str
    nflx_ctc: str
    no_prediction: bool
    subsample: int
    backend: str
    forbidden_backends: Sequence[str]
    device: int
    threads: int
    cpu_mask: int


def refuse_unknown(given: Mapping[str, object], known: type) -> None:
    for key in given.keys() - known.__annotations__.keys():
        raise TypeError(f"there is no option {key!r}; there are {', '.join(known.__annotations__)}")


class Measures(NamedTuple):
    """What some settings ask for, with presets and option strings spelled out."""

    models: list[Model]
    features: list[Feature]
    match_depth: bool


def _escaped(text: StrPath) -> str:
    return os.fspath(text).replace(":", "\\:")


def _add_models(request: object, settings: Settings) -> dict[int, Model]:
    """Adds the models, and returns those that are `Model` objects, by their index in the request.

    The library parses the strings. For an object it gets only a placeholder with the same name,
    so that it can give the other models names that differ.
    """
    has_models = settings.get("no_prediction") or lib.fovea_request_model(request, 0)
    given = settings.get("models", () if has_models else "vmaf_v0.6.1")
    objects = {}
    for model in [given] if isinstance(given, str | os.PathLike | Model) else given:
        if isinstance(model, Model):
            objects[len(_entries(lib.fovea_request_model, request))] = model
            _add_model(request, f"version=unused:name={_escaped(model.name)}")
        else:
            _add_model(request, model if isinstance(model, str) else f"path={_escaped(model)}")
    return objects


def _add_features(request: object, settings: Settings) -> dict[int, Feature]:
    """Adds the features, and returns those that are `Feature` objects, as `_add_models` does."""
    given = settings.get("features", ())
    objects = {}
    for feature in [given] if isinstance(given, str | Feature) else given:
        if isinstance(feature, Feature):
            objects[len(_entries(lib.fovea_request_metric, request))] = feature
        _add_feature(request, feature if isinstance(feature, str) else feature.name)
    return objects


def measures_of(settings: Settings, criteria: NativeCriteria | None = None) -> Measures:
    """Has the library spell out the settings, and add any metric that only `criteria` name."""
    with _native_request() as request:
        for family in PRESETS:
            if version := settings.get(family):
                add = lib.fovea_request_add_preset
                check_argument(family, add, request, to_c(family), to_c(str(version)))
        models, features = _add_models(request, settings), _add_features(request, settings)
        lib.fovea_request_name_models(request)
        if criteria:
            call(lib.fovea_criteria_request_metrics, criteria.handle, request)
        model_entries = enumerate(_entries(lib.fovea_request_model, request))
        metric_entries = enumerate(_entries(lib.fovea_request_metric, request))
        return Measures(
            [models.get(place, Model._from_c(entry)) for place, entry in model_entries],
            [features.get(place, Feature._from_c(entry)) for place, entry in metric_entries],
            lib.fovea_request_matches_depth(request),
        )


class LoadedModel:
    """Owns a FoveaModel. A pickled one is loaded again where it arrives, and must be the same."""

    def __init__(self, model: Model, sha256: str | None = None) -> None:
        self.model = model
        self.handle = ctypes.c_void_p()
        params = _abi.ModelParams(
            version=None if model.version is None else to_c(model.version),
            path=None if model.path is None else to_c(model.path),
            name=to_c(model.name),
            disable_clip=model.disable_clip,
            enable_transform=model.enable_transform,
        )
        call(lib.fovea_model_open, self.handle, params)
        weakref.finalize(self, lib.fovea_model_close, self.handle).atexit = False
        info = lib.fovea_model_info(self.handle).contents
        self.sha256 = from_c(info.sha256)
        if sha256 not in (None, self.sha256):
            raise FoveaError(f"{from_c(info.label)}: is not the model that the job started with")
        for name, value in model.overloads.items():
            metric, _, key = to_c(name).partition(b".")
            if not key or lib.fovea_model_overload(self.handle, metric, key, _option_text(value)):
                raise ValueError(f"{from_c(info.label)}: cannot set {name!r} as METRIC.OPTION")

    def __reduce__(self) -> tuple[type[LoadedModel], tuple[Model, str]]:
        return LoadedModel, (self.model, self.sha256)


class Request:
    """Checked settings, with the models loaded."""

    def __init__(self, settings: Settings, criteria: NativeCriteria | None = None) -> None:
        models, self.features, self.match_depth = measures_of(settings, criteria)
        self.models = tuple(map(LoadedModel, models))
        self.no_prediction = settings.get("no_prediction", False)
        if not self.models and not self.features:
            raise ValueError("there is nothing to measure: give a model or a feature")
        self.backend = to_c(settings.get("backend", "auto"))
        forbidden = settings.get("forbidden_backends", ())
        self.forbidden = to_c(forbidden if isinstance(forbidden, str) else " ".join(forbidden))
        self.cpu_mask = natural("cpu_mask", settings.get("cpu_mask", 0), 32)
        self.device = natural("device", settings.get("device", 0))
        self.threads = natural("threads", settings.get("threads", 0))
        self.subsample = natural("subsample", settings.get("subsample", 1)) or 1

    @property
    def params(self) -> _abi.Params:
        return _abi.Params(
            backend=self.backend,
            device=self.device,
            threads=self.threads,
            subsample=self.subsample,
            forbidden_backends=self.forbidden,
            cpu_mask=self.cpu_mask,
        )

    @contextmanager
    def open_context(self) -> Iterator[ctypes.c_void_p]:
        """A FoveaContext that has these settings, models and metrics."""
        context = ctypes.c_void_p()
        call(lib.fovea_open, context, self.params)
        try:
            self.add_to(context)
            yield context
        finally:
            lib.fovea_close(context)

    def reach(self, frame_rate: tuple[int, int]) -> tuple[int, int]:
        """How many frames before a frame, and how many after it, its scores depend on."""
        with self.open_context() as context:
            reach = lib.fovea_reach(context, _abi.Ratio(*frame_rate))
        return reach.before, reach.after

    def add_to(self, context: object) -> None:
        if _logger.isEnabledFor(logging.DEBUG):
            lib.fovea_set_trace(context, _on_trace, None)
        add_model = lib.fovea_add_model_features if self.no_prediction else lib.fovea_add_model
        for model in self.models:
            check_context(context, add_model(context, model.handle))
        for feature in self.features:
            pairs = [_abi.Option(to_c(k), _option_text(v)) for k, v in feature.options.items()]
            options = (_abi.Option * len(pairs))(*pairs)
            status = lib.fovea_add_metric(context, to_c(feature.name), options, len(pairs))
            check_context(context, status)
