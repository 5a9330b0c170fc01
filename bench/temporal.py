#!/usr/bin/env python3
"""Time XPSNR and ColorVideoVDP on one core beside their peers, and print a Markdown table.

Times are processor time for each pair of frames, the least of several turns, without starting or
reading. fcvvdp starts from 8-bit RGB, and the others from Y'CbCr.
"""

import argparse
import ctypes
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from one_core import ROOT, VSZIP, Command, print_table, printed_seconds, processor_seconds

CLIP_FRAMES = 24
# Two lengths of run. The shorter one fills ColorVideoVDP's history.
RUNS = {"xpsnr": (96, 1096), "cvvdp": (12, 24)}


class FcvvdpImage(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in ("width", "height", "stride")),
        ("data", ctypes.c_char_p),
        *((name, ctypes.c_int) for name in ("format", "colorspace")),
    )


def fovea_seconds(args: argparse.Namespace, metric: str) -> float:
    short, long = RUNS[metric]
    start: Command = [args.build / "api_rate", "cpu", "host", "1"]
    first, second = (
        processor_seconds([*start, str(frames), args.ref, args.dis, metric])
        for frames in (short, long)
    )
    return (second - first) / (long - short)


def ffmpeg_seconds(args: argparse.Namespace) -> float:
    start: Command = [args.ffmpeg, "-filter_complex_threads", "1", "-i", args.ref, "-i", args.dis]
    scoring, reading = (
        processor_seconds([*start, "-lavfi", graph, "-f", "null", "-"], CLIP_FRAMES)
        for graph in ("xpsnr", "[1]nullsink;[0]null")
    )
    return scoring - reading


def fcvvdp_seconds(args: argparse.Namespace) -> float:
    rgb_8bit, standard_4k, frames, timed = 1, 1, 12, 3
    with args.ref.open("rb") as file:
        tags = {word[:1]: word[1:] for word in file.readline().split()}
    width, height = int(tags[b"W"]), int(tags[b"H"])
    numerator, denominator = map(int, tags[b"F"].split(b":"))
    to_rgb = ["-frames:v", str(frames), "-pix_fmt", "rgb24", "-f", "rawvideo", "-"]
    clips = [
        subprocess.check_output(["ffmpeg", "-v", "error", "-i", clip, *to_rgb])
        for clip in (args.ref, args.dis)
    ]

    library, context = ctypes.CDLL(str(args.fcvvdp)), ctypes.c_void_p()
    rate = ctypes.c_float(numerator / denominator)
    if library.cvvdp_create(width, height, rate, standard_4k, 1, None, ctypes.byref(context)):
        raise SystemExit("fcvvdp refused the clip")
    size, result, times = 3 * width * height, (ctypes.c_double * 2)(), []
    for start in range(0, frames * size, size):
        pair = [
            FcvvdpImage(width, height, 3 * width, clip[start : start + size], rgb_8bit)
            for clip in clips
        ]
        begun = time.process_time()
        if library.cvvdp_process_frame(context, *map(ctypes.byref, pair), result):
            raise SystemExit("fcvvdp refused a frame")
        times.append(time.process_time() - begun)
    library.cvvdp_destroy(context)
    return min(times[-timed:])


def contenders(args: argparse.Namespace, metric: str) -> dict[str, Callable[[], float]]:
    timers: dict[str, Callable[[], float]] = {"Fovea": partial(fovea_seconds, args, metric)}
    if args.ffmpeg and metric == "xpsnr":
        timers["FFmpeg"] = partial(ffmpeg_seconds, args)
    if args.vszip and metric == "xpsnr":
        command = [args.vszip, "-c", VSZIP, args.ref, args.dis, str(CLIP_FRAMES), "XPSNR"]
        timers["vapoursynth-zip"] = partial(printed_seconds, command)
    if args.fcvvdp and metric == "cvvdp":
        timers["fcvvdp"] = partial(fcvvdp_seconds, args)
    return timers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ref", type=Path, help=f"{CLIP_FRAMES} frames of 8-bit 4:2:0 Y4M")
    parser.add_argument("dis", type=Path)
    parser.add_argument("--ffmpeg", type=Path, help="the ffmpeg command, 7.1 or later")
    parser.add_argument("--vszip", type=Path, help="a Python that has vapoursynth-vszip")
    parser.add_argument("--fcvvdp", type=Path, help="fcvvdp 0.3.3 as a shared library")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    print_table({metric: contenders(args, metric) for metric in RUNS}, args.repeats)


if __name__ == "__main__":
    main()
