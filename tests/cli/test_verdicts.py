"""Gates, coverage, bitrates and notes: that no way of leaving something out passes for quality."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

PSNR = ("-n", "--feature", "psnr=enable_chroma=false:enable_mse=true", "--align", "index")


@pytest.fixture
def cut(run, write_clip):
    """Writes a reference of `frames`, and an encode that lacks the last `missing`."""

    def write(frames, missing):
        write_clip("ref.y4m", [0] * frames)
        write_clip("dis.y4m", [1] * (frames - missing))

    return write


@pytest.mark.parametrize("gate", ["--fail-under=psnr_y=40", "--fail-over=mse_y=2"])
@pytest.mark.parametrize(
    ("frames", "missing", "status"), [(10, 1, 0), (10, 2, 3), (300, 3, 0), (300, 4, 3)]
)
def test_a_gate_allows_one_frame_or_one_percent_to_be_missing(
    run, cut, gate, frames, missing, status
):
    cut(frames, missing)
    log = run.log(*PSNR, gate, status=status)
    assert log["passed"] == log["gates"][0]["passed"] == (status == 0)
    assert log["coverage"] == {
        "reference_frames": frames,
        "covered_frames": frames - missing,
        "held": {"count": 0, "ranges": []},
        "missing": {"count": missing, "ranges": [[frames - missing, frames - 1]]},
        "extra": {"count": 0, "ranges": []},
    }


def test_the_limit_on_coverage_can_be_moved(run, cut):
    cut(10, 2)
    gate = (*PSNR, "--fail-under", "psnr_y=40")
    done = run(*gate, status=3)
    assert "only 8 of 10 reference frames (80%) are covered" in done.err
    assert "--min-coverage" in done.err
    assert "Coverage of dis.y4m: 8 of 10 reference frames; 2 missing (8-9)" in done.out
    run(*gate, "--min-coverage", "80%")
    run(*gate, "--min-coverage", "80.1", status=3)
    assert "Coverage" not in run(*gate, "--frame_cnt", 8).out
    run(*PSNR)
    cut(10, 1)
    assert "fails --min-coverage 100" in run(*PSNR, "--min-coverage", 100, status=3).err


def test_high_percentiles_and_upper_limits(run, write_clip):
    errors = np.arange(1, 41)
    write_clip("ref.y4m", [0] * len(errors))
    write_clip("dis.y4m", errors)
    log = run.log(*PSNR, "--fail-over", "mse_y.max=1600")
    assert log["gates"] == [
        {"score": "mse_y", "pooling": "max", "most": 1600, "value": 1600, "passed": True}
    ]
    for percent in 95, 99:
        expected = np.percentile(errors**2, percent)
        assert log["pooled_metrics"]["mse_y"][f"p{percent}"] == pytest.approx(expected, rel=1e-14)
    assert "fails --fail-over 1000" in run(*PSNR, "--fail-over", "mse_y.p95=1000", status=3).err
    assert "--fail-over: there is no score" in run(*PSNR, "--fail-over", "x=1", status=1).err


def test_tables_show_the_bad_end(run, write_clip):
    for name in "ref.y4m", "dis.y4m":
        write_clip(name, [0, 0], size=(320, 240))

    def headings(*flags):
        return run("-n", *flags).out.splitlines()[1].split()

    assert headings("--feature", "cambi") == ["mean", "min", "p95", "max", "harmonic_mean"]
    assert headings("--feature", "psnr") == ["mean", "min", "p5", "max", "harmonic_mean"]
    two = ("-d", "dis.y4m", "-d", "ref.y4m")
    assert headings("--feature", "cambi", *two)[-4:-1] == ["cambi", "p95", "max"]
    assert headings("--feature", "psnr", *two)[-4:-1] == ["psnr_y", "p5", "min"]


def test_a_models_name_does_not_decide_its_direction(run):
    worst = run.log("-m", "vmaf_v0.6.1:name=cambi_aware:disable_clip")["worst"]["cambi_aware"]
    values = [frame["value"] for frame in worst["frames"]]
    assert values[0] == min(values) < max(values)


@pytest.mark.parametrize("short", [["new4"], ["old2", "old4", "old8"]])
def test_ladders_over_different_frames_get_no_bd_rate(run, ladders, short):
    assert run.log(*PSNR, *ladders)["bd_rates"][0]["percent"] == pytest.approx(-50)
    for name in short:
        clip = Path(f"{name}.y4m")
        clip.write_bytes(clip.read_bytes().rpartition(b"FRAME")[0])
    (rate,) = run.log(*PSNR, *ladders)["bd_rates"]
    assert rate["percent"] is None
    assert "different frames" in rate["note"]
    assert run.log(*PSNR, *ladders, "--frame_cnt", 3)["bd_rates"][0]["percent"] == pytest.approx(
        -50
    )


def test_an_encode_that_fails_is_marked_and_the_others_are_judged(run, ladders):
    Path("new4.y4m").write_bytes(Path("new4.y4m").read_bytes()[:-9])
    flags = (*PSNR, *ladders, "--fail-under", "psnr_y=25")
    log = run.log(*flags, "-o", "log.csv", status=2)
    failed = {
        e["run"]["distorted"]["path"]: "incomplete" in e for e in log["encodes"] if not e["passed"]
    }
    assert failed == {"new16.y4m": False, "new4.y4m": True}
    assert "new4.y4m" in log["bd_rates"][0]["note"]
    rows = Path("log.csv").read_text().splitlines()[1:]
    assert {row.split(",")[0] for row in rows if row.endswith(",1,")} == {"new4.y4m"}
    assert "new16.y4m: psnr_y.mean" in run(*flags, status=2).err


def test_a_bitrate_set_by_hand_is_the_preceding_encodes(run, write_clip):
    write_clip("ref.y4m", [0])
    flags = []
    for ladder, rates in ("a", ("2M", "1000k")), ("b", ("1.5M", "750000")):
        flags += ["--ladder", ladder]
        for error, rate in zip((2, 4), rates, strict=True):
            write_clip(f"{error}.y4m", [error] * 2)
            flags += ["-d", f"{error}.y4m", "--bitrate", rate]
    log = run.log(*PSNR, *flags)
    assert [e["run"]["distorted"]["bitrate"] for e in log["encodes"]] == [2e6, 1e6, 1.5e6, 7.5e5]
    assert log["bd_rates"][0]["percent"] == pytest.approx(-25)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--bitrate", "1k", "-d", "dis.y4m"], "after the -d"),
        (["--ladder", "a", "--bitrate", "1k"], "after the -d"),
        *((["--bitrate", rate], "2500k") for rate in ("0", "-1", "nan", "inf", "5m", "k", "")),
        *((["--min-coverage", percent], "percent") for percent in ("101", "-1", "nan", "all", "")),
        (["--allow", "length;hdr"], "warning codes"),
        (["--fail-over", "cambi"], "--fail-over: 'cambi'"),
    ],
)
def test_usage_errors(run, args, words):
    assert words in run(*args, status=1).err


def test_a_still_is_rated_by_its_size_whatever_its_duration(run, write_clip):
    write_clip("ref.y4m", [0])
    write_clip("slow.y4m", [1], rate="1:1")
    write_clip("fast.y4m", [1], rate="60:1")
    flags = (*PSNR, "-d", "slow.y4m", "-d", "fast.y4m")
    inputs = [encode["run"]["distorted"] for encode in run.log(*flags)["encodes"]]
    assert [(i["bitrate"], i["bits_per_pixel"]) for i in inputs] == [(16 * 16 * 12, 12)] * 2
    assert "bit/pixel" in run(*flags).out
    write_clip("ref.y4m", [0, 0])
    assert "bits_per_pixel" not in json.dumps(run.log(*flags, "--frame_cnt", 1))


def test_a_coded_still_is_rated_by_its_size(run, write_clip, build_dir):
    if not shutil.which("ffmpeg") or not (build_dir / "fovea-ffmpeg.so").exists():
        pytest.skip("needs the ffmpeg command and the FFmpeg plug-in")
    write_clip("flat.y4m", [0], size=(64, 48))
    for words in "flat.y4m a.png", "flat.y4m b.jpg", "b.jpg -c copy -r 1 b.avi":
        subprocess.run(["ffmpeg", "-v", "error", "-i", *words.split()], check=True)
    log = run.log(*PSNR, "-r", "a.png", "-d", "b.jpg", "-d", "b.avi")
    expected = pytest.approx(8 * Path("b.jpg").stat().st_size / (64 * 48))
    assert [e["run"]["distorted"]["bits_per_pixel"] for e in log["encodes"]] == [expected] * 2


def test_allowed_warnings_pass_strict(run, cut):
    cut(4, 1)
    flags = (*PSNR, "--feature", "motion=colour=red", "--strict")
    assert "--allow unknown-option,length" in run(*flags, status=3).err
    assert "--allow length would" in run(*flags, "--allow", "unknown-option,len", status=3).err
    assert "[length]" in run(*flags, "--allow", "hdr,length", "--allow", "unknown-option").err


def test_notes_explain_and_fail_nothing(run):
    flags = ("-n", "--feature", "ciede", "--feature", "psnr", "--strict", "-d", "ref.y4m")
    log = run.log(*flags, "--subsample", 2)
    notes = {note["code"]: note["message"] for note in log["notes"]}
    assert log["pooled_metrics"]["ciede2000"]["mean"] is None
    assert notes["null-score"].startswith("ciede2000 is infinite")
    assert "even-subsample" in notes
    assert log["warnings"] == []
    summary = run(*flags, "-d", "dis.y4m", "--subsample", 2).out
    assert summary.count("[even-subsample]") == summary.count("Note on ref.y4m: ciede2000") == 1
    assert run.quick_log("--subsample", 3)["notes"] == []


def test_the_summary_names_conversions(run, clip):
    assert "Converted" not in run.quick().out
    Path("dis.y4m").write_bytes(clip(depth=10).y4m())
    assert "Converted ref.y4m: depth 8" in run.quick().out


def test_encodes_that_are_converted_alike_share_a_line(run, clip):
    for name, size in (("a", (24, 18)), ("b", (96, 72)), ("c", (24, 18))):
        Path(f"{name}.y4m").write_bytes(clip(size=size).y4m())
    lines = run.quick("-d", "a.y4m", "b.y4m", "c.y4m").out.splitlines()
    assert [line for line in lines if line.startswith("Converted")] == [
        "Converted a.y4m, c.y4m: size 24x18 to 48x36, bicubic",
        "Converted b.y4m: size 96x72 to 48x36, bicubic",
    ]


def test_the_summary_names_the_worst_frame_in_the_reference_too(run, write_clip):
    write_clip("ref.y4m", [0] * 6, rate="2:1")
    write_clip("dis.y4m", [1, 9, 1, 1], rate="2:1")
    flags = ("-n", "--feature", "psnr", "--align", "index", "--frame_skip_ref", 2)
    assert "frame 1 (frame 3 of the reference) at 0:00:01.500; the worst one" in run(*flags).out
    assert "one-second" not in run(*flags, "--frame_cnt", 2).out
    single = run(*flags, "--frame_cnt", 1).out
    assert single.splitlines()[1].split() == ["mean"]
    assert "Worst" not in single
