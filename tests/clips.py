"""Generated clips, and the command's scores on them."""

import json
import re
import subprocess


def write_pair(build_dir, folder, width, height, depth=8, frames=3, pattern="scene"):
    stem = f"{pattern}_{width}x{height}_{depth}_{frames}"
    pair = [folder / f"{stem}_{role}.y4m" for role in ("ref", "dis")]
    shape = map(str, (width, height, depth, frames))
    subprocess.run([build_dir / "patterns", *shape, pattern, *pair], check=True)
    return pair


def registry(build_dir):
    """Each metric's sample size, option sets, options and outputs."""
    return json.loads(subprocess.check_output([build_dir / "registry"]))


def feature_flags(metric, sample):
    return ["-n", "--feature", f"{metric}={sample}" if sample else metric]


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


def score(fovea, pair, *flags):
    """The JSON log, at full precision."""
    log = pair[0].with_suffix(".json")
    command = [fovea, "-r", pair[0], "-d", pair[1], "-q", "--precision", "max", "-o", log, *flags]
    subprocess.run(command, check=True)
    return json.loads(log.read_text(), parse_constant=refuse_constant)


def columns(log):
    return {
        name: [frame["metrics"][name] for frame in log["frames"]] for name in log["pooled_metrics"]
    }


def has_official_models(fovea):
    listing = subprocess.check_output([fovea, "--list", "models"], text=True)
    return bool(re.search(r"vmaf_4k_v0\.6\.1\s+built-in", listing))
