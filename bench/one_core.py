"""What stills.py and temporal.py share: timing a metric and its peers on one core."""

import os
import resource
import subprocess
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Run by the Python that has the plug-in. It prints seconds per frame.
VSZIP = """
import ctypes, sys, time
import vapoursynth as vs

def load(path):
    with open(path, "rb") as file:
        tags = {word[:1]: word[1:] for word in file.readline().split()}
        size = {"width": int(tags[b"W"]), "height": int(tags[b"H"]), "length": int(sys.argv[3])}
        blank = vs.core.std.BlankClip(format=vs.YUV420P8, **size)
        frames = [blank.get_frame(0).copy() for _ in range(len(blank))]
        for frame in frames:
            file.readline()
            for plane in range(3):
                height, width = frame[plane].shape
                for y in range(height):
                    row = frame.get_write_ptr(plane).value + y * frame.get_stride(plane)
                    ctypes.memmove(row, file.read(width), width)
    return blank.std.ModifyFrame(blank, lambda n, f: frames[n])

vs.core.num_threads = 1
scored = getattr(vs.core.vszip, sys.argv[4])(load(sys.argv[1]), load(sys.argv[2]))
scored.get_frame(0)
start = time.process_time()
for n in range(1, len(scored)):
    scored.get_frame(n)
print((time.process_time() - start) / (len(scored) - 1))
"""

Command = list[str | Path]


def processor_seconds(command: Command, frames: int = 1) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / frames


def printed_seconds(command: Command) -> float:
    return float(subprocess.check_output(command).split()[0])


def print_table(metrics: dict[str, dict[str, Callable[[], float]]], repeats: int) -> None:
    """Runs each metric's timers in turns, on one core."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print("| metric | program | ms | against Fovea |")
    print("|---|---|--:|--:|")
    for metric, timers in metrics.items():
        turns = [{name: timer() for name, timer in timers.items()} for _ in range(repeats)]
        least = {name: min(turn[name] for turn in turns) for name in timers}
        for name, seconds in least.items():
            ratio = seconds / least["Fovea"]
            print(f"| {metric} | {name} | {1000 * seconds:.2f} | {ratio:.1f}x |", flush=True)
