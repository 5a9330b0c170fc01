#!/usr/bin/env python3
"""Time SSIMULACRA 2 and Butteraugli on one core beside their peers, and print a Markdown table.

Times are processor time for each pair of pictures, the least of several turns. Fovea's include
starting and reading Y4M; libjxl's, starting and reading one pair as PPM; vapoursynth-zip starts
from Y'CbCr in memory.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from one_core import ROOT, VSZIP, Command, print_table, printed_seconds, processor_seconds


def contenders(
    args: argparse.Namespace, metric: str, folder: Path
) -> dict[str, Callable[[], float]]:
    log = folder / "log.json"
    fovea: Command = [args.build.resolve() / "fovea", "-q", "-n", "-r", args.ref, "-d", args.dis]
    fovea += ["--feature", metric, "--backend", "cpu", "--threads", "1", "--json", "-o", log]
    fovea += ["--cpumask", str(args.cpumask)]
    subprocess.run(fovea, check=True)
    frames = len(json.loads(log.read_text())["frames"])
    timers: dict[str, Callable[[], float]] = {"Fovea": partial(processor_seconds, fovea, frames)}

    if args.libjxl:
        stills = [folder / "ref.ppm", folder / "dis.ppm"]
        for clip, still in zip((args.ref, args.dis), stills, strict=True):
            convert = ["ffmpeg", "-v", "error", "-y", "-i", clip, "-frames:v", "1", still]
            subprocess.run(convert, check=True)
        program = {"ssimulacra2": "ssimulacra2", "butteraugli": "butteraugli_main"}[metric]
        timers["libjxl"] = partial(processor_seconds, [args.libjxl.resolve() / program, *stills])
    if args.vszip and metric == "ssimulacra2":
        command = [args.vszip, "-c", VSZIP, args.ref, args.dis, str(frames), "SSIMULACRA2"]
        timers["vapoursynth-zip"] = partial(printed_seconds, command)
    return timers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ref", type=Path, help="a few frames of 8-bit 4:2:0 Y4M")
    parser.add_argument("dis", type=Path)
    parser.add_argument("--libjxl", type=Path, help="the folder of libjxl's tools, 0.9 or later")
    parser.add_argument("--vszip", type=Path, help="a Python that has vapoursynth-vszip")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--cpumask", type=int, default=0, help="48 holds Fovea to AVX2")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        metrics = ("ssimulacra2", "butteraugli")
        print_table({name: contenders(args, name, Path(folder)) for name in metrics}, args.repeats)


if __name__ == "__main__":
    main()
