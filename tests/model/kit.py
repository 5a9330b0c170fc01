"""Made-up models, a plain Python evaluation of them, and a way to run probe.c."""

import json
import math
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STAND_IN = ROOT / "src/model/stand-in.json"
CHECKSUMS = ROOT / "src/model/official.sha256"
ARGUMENT, MEMORY, IO, DATA, UNSUPPORTED, NOT_FOUND = -1, -2, -3, -4, -5, -7

VECTORS = [(1.5, [0.25, 0.5, 1]), (-2, [0, 0.125, 0.75]), (0.7, [0.9, 0, 0]), (0.3, [0, 0, 0])]
SETTINGS = {"svm_type": "nu_svr", "kernel_type": "rbf", "gamma": 0.3, "nr_class": 2, "rho": -0.4}


def svm_text(vectors=VECTORS, **changes):
    settings = SETTINGS | {"total_sv": len(vectors)} | changes
    lines = [f"{key} {value}" for key, value in settings.items() if value is not None]
    lines.append("SV")
    for weight, vector in vectors:
        lines.append(f"{weight} " + "".join(f"{i}:{v} " for i, v in enumerate(vector, 1) if v))
    return "\n".join(lines) + "\n"


def made_up(**changes):
    """A model file. A change to ... removes the member."""
    members = {
        "model_type": "LIBSVMNUSVR",
        "feature_names": ["x_adm3", "x_speed_chroma_uv", "x_motion"],
        "norm_type": "linear_rescale",
        "slopes": [0.012, 2.5, 0.25, 0.07],
        "intercepts": [-0.3, -1.5, -0.125, 0.01],
        "model": svm_text(),
    } | changes
    return {"model_dict": {key: value for key, value in members.items() if value is not ...}}


def collection(count, **changes):
    def member(index):
        text = svm_text(rho=round(math.sin(index * 7) / 5, 3))
        return made_up(**{"model_type": "BOOTSTRAP_LIBSVMNUSVR", "model": text} | changes)

    return {str(index): member(index) for index in range(count)}


def total(values):
    """Left to right: sum() compensates for rounding from Python 3.12 on."""
    result = 0.0
    for value in values:
        result += value
    return result


def kernel(settings, x, vector):
    gamma = float(settings.get("gamma", 0))
    pairs = [(value, vector.get(i, 0.0)) for i, value in enumerate(x, 1)]
    if settings["kernel_type"] == "rbf":
        return math.exp(-gamma * total((a - b) * (a - b) for a, b in pairs))
    dot = total(a * b for a, b in pairs)
    if settings["kernel_type"] == "linear":
        return dot
    t = gamma * dot + float(settings["coef0"])
    if settings["kernel_type"] == "sigmoid":
        return math.tanh(t)
    return {"0": 1.0, "3": t * (t * t), "6": (t * t) * ((t * t) * (t * t))}[settings["degree"]]


def raw_score(model, features):
    m = model["model_dict"]
    a, b = [1.0] * (len(features) + 1), [0.0] * (len(features) + 1)
    if m["norm_type"] != "none":
        a, b = m["slopes"], m["intercepts"]
    x = [a[i] * f + b[i] for i, f in enumerate(features, 1)]
    if k := m.get("chroma_correction_parameter"):
        chroma, adm = (
            next(i for i, name in enumerate(m["feature_names"], 1) if part in name)
            for part in ("speed_chroma", "adm3")
        )
        if (x[chroma - 1] - b[chroma]) / a[chroma] == 0:
            x[chroma - 1] = a[chroma] * (-k * ((x[adm - 1] - b[adm]) / a[adm]) + k) + b[chroma]

    header, body = m["model"].split("SV\n")
    settings = dict(line.split() for line in header.splitlines())
    terms = []
    for weight, *pairs in map(str.split, body.splitlines()):
        vector = {int(i): float(value) for i, value in (pair.split(":") for pair in pairs)}
        terms.append(float(weight) * kernel(settings, x, vector))
    return (total(terms) - float(settings["rho"]) - b[0]) / a[0]


def final_score(model, y, flags=()):
    m = model["model_dict"]
    t = m.get("score_transform") or {}
    if t.get("enabled") or "enable_transform" in flags:
        terms = [math.prod([t[f"p{n}"]] + [y] * n) for n in range(3) if t.get(f"p{n}") is not None]
        z = total(terms) if terms else y
        if knots := t.get("knots"):
            at = max((i for i, (x, _) in enumerate(knots[:-1]) if x <= z), default=0)
            (x0, y0), (x1, y1) = knots[at : at + 2]
            slope = (y1 - y0) / (x1 - x0)
            z = slope * z + (y0 - x0 * slope)
        z = min(z, y) if t.get("out_lte_in") == "true" else z
        y = max(z, y) if t.get("out_gte_in") == "true" else z
    if m.get("score_clip") and "disable_clip" not in flags:
        y = min(max(y, m["score_clip"][0]), m["score_clip"][1])
    return y


@dataclass
class Answer:
    status: int = 0
    error: str = ""
    versions: dict = field(default_factory=dict)
    info: dict = field(default_factory=dict)
    features: list = field(default_factory=list)
    options: list = field(default_factory=list)
    outputs: list = field(default_factory=list)
    scores: list = field(default_factory=list)
    warnings: list = field(default_factory=list)

    def read(self, kind, *fields):
        if kind == "status":
            self.status, self.error = int(fields[0]), fields[1]
        elif kind == "version":
            self.versions[fields[0]] = fields[1]
        elif kind == "info":
            self.info = dict(zip(["label", "source", "path", "sha256"], fields, strict=True))
        elif kind == "feature":
            self.features.append(fields[0])
            self.options.append(list(fields[1:]))
        elif kind == "output":
            self.outputs.append(fields[0])
        elif kind == "scores":
            self.scores.append([float(value) for value in fields])
        else:
            self.warnings.append(fields)


@dataclass
class Probe:
    program: Path
    folder: Path

    def __call__(self, *args, rows=(), model_path=""):
        result = subprocess.run(
            [self.program, *args],
            input="".join(" ".join(map(str, row)) + "\n" for row in rows),
            env=os.environ | {"FOVEA_MODEL_PATH": str(model_path)},
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert (result.returncode, result.stderr) == (0, "")
        answer = Answer()
        for line in result.stdout.splitlines():
            answer.read(*line.split("\t"))
        return answer

    def file(self, model, *args, **kwargs):
        """Opens a model given as bytes or as an object."""
        path = self.folder / "made-up.json"
        path.write_bytes(model if isinstance(model, bytes) else json.dumps(model).encode())
        return self(f"path={path}", *args, **kwargs)
