"""Leaving frames out never improves a verdict."""

from pathlib import Path

import numpy as np
import pytest


def pairs(result):
    return [(f["reference_frame"], f["distorted_frame"]) for f in result.log["frames"]]


def counts(result):
    found = result.log["coverage"]
    kinds = (found[kind]["count"] for kind in ("held", "missing", "extra"))
    return found["reference_frames"], found["covered_frames"], *kinds


@pytest.mark.parametrize("container", ["mkv", "mp4"])
def test_a_gap_in_time_is_held(studio, container):
    options = f"-vf select=not(between(n\\,10\\,24)) -fps_mode passthrough {studio.LOSSLESS}"
    dis = studio.ffmpeg("src.y4m", options, f"gap.{container}")
    held = studio.run("src.y4m", dis)
    assert pairs(held) == [(n, min(n, 9) if n < 25 else n - 15) for n in range(40)]
    assert counts(held) == (40, 40, 15, 0, 0)
    assert counts(studio.run("src.y4m", dis, "--missing", "skip")) == (40, 25, 0, 15, 0)
    whole = studio.probe("src.y4m", dis).pairs
    assert studio.probe("src.y4m", dis, first=12, limit=20).pairs == whole[12:32]


def test_a_lower_rate_is_held_only_on_request(studio):
    dis = studio.encode("half.mp4", studio.pan()[::2], rate="12:1")
    assert counts(studio.run("src.y4m", dis)) == (40, 20, 0, 20, 0)
    held = studio.run("src.y4m", dis, "--missing", "hold")
    assert pairs(held) == [(n, n // 2) for n in range(40)]
    assert counts(held) == (40, 40, 20, 0, 0)


def test_the_longer_input_is_counted_to_its_end(studio):
    short = studio.encode("short.mp4", studio.pan()[:12])
    assert counts(studio.run("src.y4m", short, "--missing", "hold")) == (40, 12, 0, 28, 0)
    assert counts(studio.run("src.y4m", short, "--frame_cnt", 15)) == (15, 12, 0, 3, 0)
    assert counts(studio.run("src.y4m", short, "--duration", 1)) == (24, 12, 0, 12, 0)
    piped = studio.run("-", short, input=Path("src.y4m").read_bytes())
    assert counts(piped) == (40, 12, 0, 28, 0)
    assert counts(studio.run(short, "src.y4m")) == (12, 12, 0, 0, 28)


def test_a_search_far_into_a_file_seeks(studio):
    luma = np.concatenate([studio.pan(100, seed=seed) for seed in range(9)])
    order = [*range(520), *range(700, 900)]
    options = f"{studio.LOSSY} -g 30"
    ref = studio.encode("ref.mkv", luma, options)
    found = studio.probe(ref, studio.encode("dis.mp4", luma[order], options))
    assert [n for n, _ in found.pairs] == order


def test_lengths_that_content_cannot_explain_are_doubted(studio):
    luma = studio.pan(1).repeat(40, axis=0)
    result = studio.run(studio.write("ref.y4m", luma), studio.encode("dis.mp4", luma[3:]))
    assert "--frame_skip_ref 3" in result.err


def test_a_change_of_rate_that_content_cannot_confirm_is_doubted(studio):
    luma = studio.pan()
    clear = studio.encode("clear.mp4", luma[::2], rate="12:1")
    assert studio.run("src.y4m", clear).codes == ["frame-rate"]
    blended = studio.encode("blended.mp4", (luma[::2] + luma[1::2]) / 2, rate="12:1")
    assert studio.run("src.y4m", blended).codes == ["frame-rate", "misaligned"]
    assert studio.run("src.y4m", blended, "--filter-ref", "fps=12").frames == 20
