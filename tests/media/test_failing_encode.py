"""One encode's failure leaves the others running, however early it comes."""

import json
import os
import subprocess
import wave
from pathlib import Path

import pytest

FFV1 = "-frames:v 3 -c:v ffv1"


def fovea(studio, *args, **kwargs):
    words = [studio.build_dir / "fovea", *map(str, args)]
    return subprocess.run(words, capture_output=True, text=True, timeout=60, **kwargs)


def score(studio, reference, encodes, *flags, **kwargs):
    """The finished command, and each encode's log."""
    words = ["-r", reference, "-d", *encodes, "--backend", "cpu", "-n", "--feature", "psnr"]
    done = fovea(studio, *words, "-o", "all.json", "-o", "all.html", *flags, **kwargs)
    return done, json.loads(Path("all.json").read_text())["encodes"]


@pytest.mark.parametrize(
    ("bad", "options", "flags", "reason"),
    [
        ("absent.mkv", None, [], "No such file"),
        (".", None, [], "Is a directory"),
        ("a.wav", None, ["--crop", "auto"], "has no video stream"),
        ("bad.mkv", f"{FFV1} -vf crop=72:72", [], "the shapes differ"),
        ("bad.mkv", f"{FFV1} -color_trc smpte2084", ["--size", "64x36"], "HDR (PQ)"),
        ("bad.mkv", f"{FFV1} -s 64x36", ["--crop-dis", "96:54:0:0"], "is not within 64x36"),
        ("bad.mkv", f"{FFV1} -s 64x36", ["--filter-dis", "crop=96:54"], "the filter"),
        ("bad.mjpeg", "-frames:v 3", ["--align", "time"], "has no times"),
        ("bad.mkv", f"{FFV1} -colorspace ycgco", ["--feature", "pu21_psnr"], "option matrix"),
    ],
)
def test_an_encode_that_cannot_start_fails_alone(studio, bad, options, flags, reason):
    reference = studio.ffmpeg("src.y4m", f"{FFV1} -color_trc bt709", "ref.mkv")
    good = studio.ffmpeg(reference, studio.LOSSY, "good.mp4")
    with wave.open("a.wav", "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))
    if options:
        studio.ffmpeg("src.y4m", options, bad)
    alone = studio.run(reference, good, *flags).log

    done, (failed, scored) = score(studio, reference, [bad, good], *flags)
    assert (done.returncode, done.stderr.count(reason)) == (2, 1)
    assert " on cpu" in done.stdout
    assert (failed["frames"], reason in failed["incomplete"]) == ([], True)
    assert failed["run"]["distorted"]["path"] == bad
    for key in "frames", "warnings", "run":
        assert scored[key] == alone[key]
    assert fovea(studio, "report", "all.json", "-o", "again.json").returncode == 2
    assert json.loads(Path("again.json").read_text())["encodes"] == [failed, scored]


def test_an_encode_that_is_cut_short_fails_alone(studio):
    data = Path("src.y4m").read_bytes()
    Path("bad.y4m").write_bytes(data[: len(data) // 2])
    done, encodes = score(studio, "src.y4m", ["bad.y4m", studio.encode("good.mp4", studio.pan())])
    assert (done.returncode, "bad.y4m" in done.stderr) == (2, True)
    assert [len(encode["frames"]) for encode in encodes] == [19, 40]


def test_a_crop_of_the_reference_does_not_trip_over_an_unreadable_encode(studio):
    good = studio.ffmpeg("src.y4m", "-vf crop=72:72:0:0", "good.y4m")
    Path("bad").write_text("no video\n")
    _, encodes = score(studio, "src.y4m", ["bad", good], "--crop-ref", "72:72:0:0")
    assert [len(encode["frames"]) for encode in encodes] == [0, 40]


def test_a_missing_file_is_not_taken_for_standard_input(studio):
    with subprocess.Popen(["cat", "src.y4m"], stdout=subprocess.PIPE) as source:
        _, encodes = score(studio, "-", ["absent.y4m", "src.y4m"], stdin=source.stdout)
    assert [len(encode["frames"]) for encode in encodes] == [0, 40]


def test_a_rejected_pipe_does_not_block_the_program_that_feeds_another(studio):
    for name in "square", "good":
        os.mkfifo(name)
    outputs = "-vf crop=72:72 -f yuv4mpegpipe square -f yuv4mpegpipe good"
    with subprocess.Popen(f"ffmpeg -v quiet -nostdin -y -i src.y4m {outputs}".split()):
        _, encodes = score(studio, "src.y4m", ["square", "good"])
    assert [len(encode["frames"]) for encode in encodes] == [0, 40]


def test_nothing_is_written_if_no_encode_can_start(studio):
    done = fovea(studio, "-r", "src.y4m", "-d", "a.y4m", "b.y4m", "-o", "all.json")
    assert (done.returncode, "a.y4m: cannot open" in done.stderr) == (2, True)
    assert not Path("all.json").exists()
