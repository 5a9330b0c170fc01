"""On a device that flushes denormal floats, every metric still gives the scalar scores.

The pictures are those that make the smallest numbers: flat, dark or black, and nearly equal."""

import clips
import numpy as np
import pytest

SIDE = 216  # the smallest that every metric takes
BLACK = 4096


def write_clip(path, level, dots):
    """Two flat 16-bit frames, in which the samples at `dots` are one code higher."""
    frames = np.full((2, 3, SIDE, SIDE), 32768, "<u2")
    frames[:, 0] = level
    for dot in dots:
        frames[dot] += 1
    header = f"YUV4MPEG2 W{SIDE} H{SIDE} F25:1 C444p16\n".encode()
    path.write_bytes(header + b"".join(b"FRAME\n" + frame.tobytes() for frame in frames))
    return path


@pytest.mark.parametrize("transfer", ["sdr", "pq", pytest.param("hlg", marks=pytest.mark.full)])
@pytest.mark.parametrize("level", [BLACK, pytest.param(2 * BLACK, marks=pytest.mark.full)])
def test_no_score_depends_on_a_denormal(build_dir, fovea, tmp_path, monkeypatch, level, transfer):
    pair = [
        write_clip(tmp_path / "ref.y4m", level, [(1, 0, 40, 40)]),
        write_clip(tmp_path / "dis.y4m", level, [(0, 0, 90, 90), (1, 1, 130, 20)]),
    ]
    flags = ["-n"]
    for name, metric in clips.registry(build_dir).items():
        if any(option["name"] == "transfer" for option in metric["options"]):
            flags.append(f"--feature={name}=transfer={transfer}")
        elif transfer == "sdr" and name != "psnr_hvs":  # which takes at most 12 bits
            flags.append(f"--feature={name}")
    expected = clips.score(fovea, pair, *flags, "--backend", "scalar")
    monkeypatch.setenv("FOVEA_EMU", "flush-denormals")
    log = clips.score(fovea, pair, *flags, "--backend", "emu")
    assert clips.columns(log) == clips.columns(expected)
    assert "cpu-fallback" not in str(log)
