"""What to measure and where: models, features and the settings of a context."""

from __future__ import annotations

import ctypes
import os
import re
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

from . import _abi
from ._library import FoveaError, StrPath, call, check_context, from_c, lib, natural, to_c

Value = str | int | float | bool


def _option_text(value: Value) -> bytes:
    return to_c(str(value).lower() if isinstance(value, bool) else str(value))


def _items(text: str) -> Iterator[tuple[str, str | None]]:
    """The KEY or KEY=VALUE items of one of the command's option strings."""
    for item in filter(None, re.split(r"(?<!\\):", text)):
        key, equals, value = item.replace("\\:", ":").partition("=")
        yield key, value if equals else None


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
        if not re.search("(^|:)(version|path)=", text):
            return cls(path=text) if text.lower().endswith(".json") else cls(text)
        fields: dict[str, Any] = {"overloads": {}}
        for key, value in _items(text):
            if key in ("disable_clip", "enable_transform") and value in (None, "true", "false"):
                fields[key] = value != "false"
            elif key in ("version", "path", "name") and value:
                fields[key] = value
            elif "." in key and value:
                fields["overloads"][key] = value
            else:
                raise ValueError(f"model {text!r}: {key!r} is unknown or has a wrong value")
        return cls(**fields)


@dataclass(frozen=True)
class Feature:
    """A metric and its options, as `fovea --list METRIC` shows them."""

    name: str
    options: Mapping[str, Value] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> Feature:
        """Takes the command's --feature string, such as "psnr=enable_apsnr=true"."""
        name, _, rest = text.partition("=")
        options = {}
        for key, value in _items(rest):
            if not key or value is None:
                raise ValueError(f"feature {name}: {key!r} is not KEY=VALUE")
            options[key] = value
        return cls(name, options)


class Settings(TypedDict, total=False):
    """The keywords that every way of scoring takes."""

    models: StrPath | Model | Sequence[StrPath | Model]
    features: str | Feature | Sequence[str | Feature]
    subsample: int
    backend: str
    device: int
    threads: int


def refuse_unknown(given: Mapping[str, object], known: type) -> None:
    for key in given.keys() - known.__annotations__.keys():
        raise TypeError(f"there is no option {key!r}; there are {', '.join(known.__annotations__)}")


def models_of(settings: Settings) -> list[Model]:
    given = settings.get("models", "vmaf_v0.6.1")
    return [
        Model.parse(m) if isinstance(m, str) else m if isinstance(m, Model) else Model(path=m)
        for m in ([given] if isinstance(given, str | os.PathLike | Model) else given)
    ]


def features_of(settings: Settings) -> list[Feature]:
    given = settings.get("features", ())
    return [
        Feature.parse(feature) if isinstance(feature, str) else feature
        for feature in ([given] if isinstance(given, str | Feature) else given)
    ]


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

    def __init__(self, settings: Settings) -> None:
        self.models = tuple(map(LoadedModel, models_of(settings)))
        self.features = features_of(settings)
        if not self.models and not self.features:
            raise ValueError("there is nothing to measure: give a model or a feature")
        self.backend = to_c(settings.get("backend", "auto"))
        self.device = natural("device", settings.get("device", 0))
        self.threads = natural("threads", settings.get("threads", 0))
        self.subsample = natural("subsample", settings.get("subsample", 1)) or 1

    @property
    def params(self) -> _abi.Params:
        return _abi.Params(
            backend=self.backend, device=self.device, threads=self.threads, subsample=self.subsample
        )

    def main_scores(self, columns: list[str]) -> list[str]:
        """Those whose worst frames a log lists: each model's, and each feature's first."""
        main = [loaded.model.name for loaded in self.models]
        for feature in self.features:
            prefixes: list[str] = []
            output = _abi.OutputInfo()
            while lib.fovea_output_info(to_c(feature.name), len(prefixes), output) == _abi.OK:
                prefixes.append(f"{from_c(output.name)}_")
            main += [c for c in columns if c not in main and f"{c}_".startswith((*prefixes,))][:1]
        return main or columns[:1]

    def add_to(self, context: object) -> None:
        for model in self.models:
            check_context(context, lib.fovea_add_model(context, model.handle))
        for feature in self.features:
            pairs = [_abi.Option(to_c(k), _option_text(v)) for k, v in feature.options.items()]
            options = (_abi.Option * len(pairs))(*pairs)
            status = lib.fovea_add_metric(context, to_c(feature.name), options, len(pairs))
            check_context(context, status)
