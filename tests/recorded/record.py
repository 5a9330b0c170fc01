#!/usr/bin/env python3
"""record.py LIBVMAF.so NAME...: record libvmaf's scalar scores for metrics, or for `models`.

The scores go to NAME.json, beside this script. Two of its members are written by hand and kept:
`tolerance` maps patterns of score names to the largest relative or absolute difference (otherwise
none), and `departures` maps the samples that libvmaf cannot score correctly to the reason.
"""

import ctypes as c
import json
import math
import re
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
import clips  # noqa: E402

BUILD = HERE.parent.parent / "build"
FRAMES = 4
CLIPS = [("scene", 8), ("scene", 10)]
MODEL_SIZE = 640, 540
MODELS = [
    "vmaf_v0.6.1",
    "vmaf_v0.6.1neg",
    "vmaf_4k_v0.6.1",
    "vmaf_float_v0.6.1",
    "vmaf_v1.0.16_3d0h",
    "vmaf_v1.0.16_hfr_5d0h",
]


class Configuration(c.Structure):
    _fields_ = (("settings", c.c_uint * 3), ("cpumask", c.c_uint64), ("gpumask", c.c_uint64))


class Picture(c.Structure):
    _fields_ = (
        ("format", c.c_uint * 2),
        ("w", c.c_uint * 3),
        ("h", c.c_uint * 3),
        ("stride", c.c_ssize_t * 3),
        ("data", c.c_void_p * 3),
        ("private", c.c_void_p * 2),
    )


class Peer:
    def __init__(self, path):
        self.library = c.CDLL(path)
        self.context = c.c_void_p()
        self.call("init", c.byref(self.context), Configuration(cpumask=2**64 - 1))

    def call(self, name, *arguments):
        if getattr(self.library, "vmaf_" + name)(*arguments):
            sys.exit(f"vmaf_{name} failed")

    def read_picture(self, file, width, height, depth):
        picture = Picture()
        self.call("picture_alloc", c.byref(picture), 1, depth, width, height)
        file.readline()
        size = 1 + (depth > 8)
        for plane in range(3):
            half = plane > 0
            for y in range((height + half) >> half):
                row = file.read(((width + half) >> half) * size)
                if y < picture.h[plane]:
                    start = picture.data[plane] + y * picture.stride[plane]
                    c.memmove(start, row, picture.w[plane] * size)
        return c.byref(picture)

    def read_clip(self, folder, width, height, pattern, depth):
        ref, dis = clips.write_pair(BUILD, folder, width, height, depth, FRAMES, pattern)
        with ref.open("rb") as ref_file, dis.open("rb") as dis_file:
            ref_file.readline(), dis_file.readline()
            for index in range(FRAMES):
                pair = [self.read_picture(f, width, height, depth) for f in (ref_file, dis_file)]
                self.call("read_pictures", self.context, *pair, index)
        self.call("read_pictures", self.context, None, None, 0)

    def series(self, function, key):
        values = [c.c_double() for _ in range(FRAMES)]
        for index, value in enumerate(values):
            self.call(function, self.context, key, c.byref(value), index)
        return [value.value if math.isfinite(value.value) else None for value in values]


def metric_scores(path, folder, name, metric, sample, clip):
    peer, options = Peer(path), c.c_void_p()
    for pair in filter(None, sample.split(":")):
        peer.call("feature_dictionary_set", c.byref(options), *pair.encode().split(b"="))
    peer.call("use_feature", peer.context, name.encode(), options)
    peer.read_clip(folder, metric["width"], metric["height"], *clip)
    peer.call("write_output", peer.context, bytes(folder / "log.xml"), 1)
    log = (folder / "log.xml").read_text()
    logged = re.findall(r'<metric name="(.*?)"', log)
    long_names = {output["name"]: output["long_name"] for output in metric["outputs"]}
    stored = {key: (long_names.get(key) or key).encode() for key in logged}
    scores = {key: peer.series("feature_score_at_index", stored[key]) for key in logged}
    # libvmaf gives aggregates only in its logs, to six decimals.
    aggregates = "".join(re.findall(r"<aggregate_metrics.*", log))
    return scores | {key: [float(text)] for key, text in re.findall(r'(\w+)="(.*?)"', aggregates)}


def model_scores(path, folder, version, clip):
    peer, model = Peer(path), c.c_void_p()
    peer.call("model_load", c.byref(model), c.byref((c.c_uint64 * 2)()), version.encode())
    peer.call("use_features_from_model", peer.context, model)
    peer.read_clip(folder, *MODEL_SIZE, *clip)
    return {"vmaf": peer.series("score_at_index", model)}


def record(path, folder, name):
    target = HERE / f"{name}.json"
    old = json.loads(target.read_text()) if target.exists() else {}
    new = {key: old.get(key, {}) for key in ("tolerance", "departures")} | {"scores": {}}
    metric = None if name == "models" else clips.registry(BUILD)[name]
    for sample in metric["samples"] if metric else MODELS:
        for clip in CLIPS if sample not in new["departures"] else []:
            new["scores"].setdefault(sample, {})["{} {}".format(*clip)] = (
                metric_scores(path, folder, name, metric, sample, clip)
                if metric
                else model_scores(path, folder, sample, clip)
            )
    text = json.dumps(new, indent=1)
    target.write_text(re.sub(r"\[[^][]*\]", lambda m: json.dumps(json.loads(m[0])), text) + "\n")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        for argument in sys.argv[2:]:
            record(sys.argv[1], Path(temporary), argument)
