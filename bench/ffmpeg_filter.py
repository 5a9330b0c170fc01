#!/usr/bin/env python3
"""Compare FFmpeg's libvmaf filter on libvmaf and on Fovea's layer, and print a Markdown table.

One FFmpeg binary runs on both libraries in turn, chosen through LD_LIBRARY_PATH. Times are those of
the whole process, reading included, and the best of several runs.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Run(NamedTuple):
    cpu: float
    wall: float
    score: float


def environment(library: Path) -> dict[str, str]:
    return os.environ | {"LD_LIBRARY_PATH": str(library.resolve())}


def check_loads(ffmpeg: Path, library: Path) -> None:
    listing = subprocess.check_output(["ldd", ffmpeg], env=environment(library), text=True)
    if f"=> {library.resolve()}/libvmaf.so.3 " not in listing:
        sys.exit(f"{ffmpeg} does not load libvmaf.so.3 from {library}")


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(args: argparse.Namespace, library: Path, threads: int) -> Run:
    command = [args.ffmpeg, "-nostdin"]
    for clip in (args.distorted, args.reference):
        command += ["-stream_loop", str(args.loops - 1), "-i", clip]
    graph = f"libvmaf=model=version={args.model}:n_threads={threads}"
    command += ["-lavfi", graph, "-f", "null", "-"]

    cpu, wall = children_cpu(), time.perf_counter()
    done = subprocess.run(command, env=environment(library), capture_output=True, text=True)
    score = re.search(r"VMAF score: (\S+)", done.stderr)
    if done.returncode or not score:
        sys.exit(f"{args.ffmpeg} failed on {library}:\n{done.stderr[-2000:]}")
    return Run(children_cpu() - cpu, time.perf_counter() - wall, float(score[1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ffmpeg", type=Path, help="an FFmpeg that links to libvmaf.so.3")
    parser.add_argument("peer", type=Path, help="the folder of libvmaf's own libvmaf.so.3")
    parser.add_argument("reference", type=Path)
    parser.add_argument("distorted", type=Path)
    parser.add_argument("--layer", type=Path, default=ROOT / "build/compat/libvmaf")
    parser.add_argument("--model", default="vmaf_v0.6.1")
    parser.add_argument("--threads", type=int, nargs="+", default=[0, os.cpu_count() or 1])
    parser.add_argument("--loops", type=int, default=1, help="times to play the clips")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    libraries = (args.peer, args.layer)
    for library in libraries:
        check_loads(args.ffmpeg, library)

    print("| n_threads | Time | libvmaf, s | Fovea, s | Ratio | libvmaf's score | Fovea's |")
    print("|--:|---|--:|--:|--:|--:|--:|")
    for threads in args.threads:
        turns = [[run(args, library, threads) for library in libraries] for _ in range(args.runs)]
        scores = " | ".join(f"{result.score:f}" for result in turns[0])
        for label in ("CPU", "wall"):
            peer, ours = (min(getattr(turn[i], label.lower()) for turn in turns) for i in (0, 1))
            times = f"{peer:.3f} | {ours:.3f} | {peer / ours:.2f}x"
            print(f"| {threads} | {label} | {times} | {scores} |", flush=True)


if __name__ == "__main__":
    main()
