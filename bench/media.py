#!/usr/bin/env python3
"""Time Fovea on H.264 files against FFmpeg with libvmaf, and several encodes against several runs.

The peer is an `ffmpeg` that has the libvmaf filter, or libvmaf's `vmaf` command, which two
`ffmpeg` processes then feed through pipes. The contenders take turns, and each one's best counts.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FFMPEG = ["ffmpeg", "-v", "error", "-nostdin", "-y"]
QUALITIES = (23, 27, 31, 35)

Work = Callable[[], None]


def run(*words: object) -> None:
    subprocess.run([str(word) for word in words], check=True)


def make_clips(source: Path | None, frames: int) -> list[str]:
    """Write ref.mp4 at 1080p, and return the names of four encodes of it."""
    pattern = "testsrc2=s=1920x1080:r=24,noise=alls=4:allf=t"
    origin = ["-i", str(source)] if source else ["-f", "lavfi", "-i", pattern]
    x264 = ["-an", "-pix_fmt", "yuv420p", "-c:v", "libx264", "-preset", "veryfast", "-crf"]
    run(*FFMPEG, *origin, "-frames:v", frames, "-vf", "scale=1920:1080", *x264, 18, "ref.mp4")
    for quality in QUALITIES:
        run(*FFMPEG, "-i", "ref.mp4", *x264, quality, f"{quality}.mp4")
    return [f"{quality}.mp4" for quality in QUALITIES]


def run_filter(peer: Path, encode: str, threads: int) -> None:
    graph = f"libvmaf=n_threads={threads}:log_fmt=json:log_path=peer.json"
    run(peer, *FFMPEG[1:], "-i", encode, "-i", "ref.mp4", "-lavfi", graph, "-f", "null", "-")


def run_pipes(peer: Path, encode: str, threads: int) -> None:
    pipes = {"ref.pipe": "ref.mp4", "dis.pipe": encode}
    feeders = []
    for pipe, clip in pipes.items():
        os.mkfifo(pipe)
        feeders.append(subprocess.Popen([*FFMPEG, "-i", clip, "-f", "yuv4mpegpipe", pipe]))
    try:
        log = ["--json", "-o", "peer.json"]
        run(peer, "-r", "ref.pipe", "-d", "dis.pipe", "--threads", threads, "-q", *log)
    finally:
        for feeder, pipe in zip(feeders, pipes, strict=True):
            feeder.kill()
            feeder.wait()
            Path(pipe).unlink()


def clocks() -> tuple[float, float]:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter(), usage.ru_utime + usage.ru_stime


def race(works: dict[str, Work], repeats: int) -> None:
    """Print two works' wall and CPU seconds, and the first's as a multiple of the second's."""
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in works}
    for _ in range(repeats):
        for name, work in works.items():
            before = clocks()
            work()
            after = clocks()
            times[name].append((after[0] - before[0], after[1] - before[1]))
    first, second = best = [min(runs) for runs in times.values()]
    for name, (wall, cpu) in zip(works, best, strict=True):
        print(f"| {name} | {wall:.2f} | {cpu:.2f} |")
    print(f"| ratio | {first[0] / second[0]:.2f} | {first[1] / second[1]:.2f} |", flush=True)


def mean_vmaf(log: str) -> float:
    return float(json.loads(Path(log).read_text())["pooled_metrics"]["vmaf"]["mean"])


def measure(args: argparse.Namespace) -> None:
    encodes = make_clips(args.source, args.frames)

    def fovea(*names: str) -> None:
        inputs = [word for name in names for word in ("-d", name)]
        flags = ["--backend", "cpu", "--threads", args.threads, "-q", "-o", "fovea.json"]
        run(args.fovea, "-r", "ref.mp4", *inputs, *flags)

    def one_by_one() -> None:
        for encode in encodes:
            fovea(encode)

    print(f"| 1080p H.264, {args.threads} threads | wall s | CPU s |\n|---|---|---|")
    if args.peer:
        peer = run_filter if "ffmpeg" in args.peer.name else run_pipes
        pair: dict[str, Work] = {
            "FFmpeg and libvmaf": lambda: peer(args.peer, encodes[0], args.threads),
            "Fovea": lambda: fovea(encodes[0]),
        }
        race(pair, args.repeats)
        if abs(mean_vmaf("peer.json") - mean_vmaf("fovea.json")) > 0.01:
            raise SystemExit("the two disagree on the score")
    race({"four encodes, one run": lambda: fovea(*encodes), "four runs": one_by_one}, args.repeats)


def main() -> None:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fovea", type=path, default=ROOT / "build/fovea")
    parser.add_argument("--peer", type=path, help="an ffmpeg with libvmaf, or libvmaf's vmaf")
    parser.add_argument("--source", type=path, help="a video; the default is a test pattern")
    parser.add_argument("--frames", type=int, default=120)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        measure(args)


if __name__ == "__main__":
    main()
