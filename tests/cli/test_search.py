"""`fovea search`, with real encoders on tiny clips and with a made-up one whose curve is known."""

import json
import math
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

# Adds an error to each luma sample, and pads the header: a higher value is worse and smaller.
ENCODER = r"""
import sys
source, value, output, mode = sys.argv[1:]
error = round(float(value) * (4 if mode == "quarters" else 1))
error = 41 - error if mode == "reversed" else error
header, *frames = open(source, "rb").read().split(b"FRAME\n")
if mode == "fails" and error != 20:
    print(*(f"line {n}" for n in range(30)), "out of \x1b[2Jideas", sep="\n", file=sys.stderr)
    sys.exit(7)
error += 3 * (mode == "worse-when-long" and len(frames) > 50)
frames = frames[: len(frames) // 2 if mode == "truncates" else None]
frames = [bytes(s + error * (s // 100) for s in frame[:256]) + frame[256:] for frame in frames]
header = header.rstrip() + b" X" + b"x" * (50 - error) + b"\n"
open(output, "wb").write(b"FRAME\n".join([header, *frames]))
"""


def psnr(error):
    return 20 * math.log10(255 / error)


def write_source(path, lumas):
    frames = (b"FRAME\n" + bytes([luma]) * 256 + bytes([128]) * 128 for luma in lumas)
    Path(path).write_bytes(b"YUV4MPEG2 W16 H16 F10:1 Ip C420\n" + b"".join(frames))


def made_up(mode="plain", range="1:40"):
    command = [sys.executable, "-IS", "encoder.py", "{input}", "{value}", "{output}", mode]
    return ["-n", "--range", range, "--extension", "y4m", "--", *command]


def needs_ffmpeg(fovea, codec="ffv1"):
    if not shutil.which("ffmpeg") or not (fovea.parent / "fovea-ffmpeg.so").exists():
        pytest.skip("needs the ffmpeg command and the FFmpeg plug-in")
    if f" {codec} " not in subprocess.getoutput("ffmpeg -encoders"):
        pytest.skip(f"this ffmpeg has no {codec}")


@pytest.fixture
def search(fovea, tmp_path, monkeypatch):
    """Gives the log and standard error, and checks that no temporary file is left."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    Path("encoder.py").write_text(ENCODER)
    write_source("ref.y4m", [100] * 6)

    def run(*flags, status=0):
        log = Path("log.json")
        log.unlink(missing_ok=True)
        words = [fovea, "search", "-r", "ref.y4m", "--backend", "cpu", "-o", log, *flags]
        done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=600)
        assert done.returncode == status, done.stderr
        assert not list(tmp_path.glob("fovea-*"))
        return json.loads(log.read_text()) if log.exists() else None, done.stderr

    return run


@pytest.mark.parametrize("error", [1, 7, 20, 39])
@pytest.mark.parametrize(
    ("flags", "value_of"),
    [
        (made_up(), lambda error: error),
        (made_up("reversed", "40:1"), lambda error: 41 - error),
        (["--step", "0.25", *made_up("quarters", "0.25:10")], lambda error: error / 4),
    ],
)
def test_either_direction_and_fractions(search, flags, value_of, error):
    log, _ = search("--target", f"psnr={psnr(error + 0.4)}", *flags)
    assert log["value"] == value_of(error)
    assert log["scores"] == {"psnr_y.mean": pytest.approx(psnr(error))}
    values = [trial["value"] for trial in log["trials"]]
    assert value_of(error + 1) in values
    assert len(set(values)) == len(values) <= 7


def test_the_strictest_target_decides_whichever_way_is_better(search):
    flags = "--feature", "psnr=enable_mse=true", "--target", "psnr_y.min=20", "--target", "mse_y=90"
    assert search(*flags, *made_up())[0]["value"] == 9


def test_the_ends_of_the_range(search):
    log, errors = search("--target", "psnr=55", "--keep", "kept.y4m", *made_up(), status=3)
    assert (log["value"], log["trials"][-1]["value"]) == (None, 1)
    assert (
        "No value from 1 to 40 meets the targets, not even the costliest. Value 1 misses" in errors
    )
    assert not Path("kept.y4m").exists()
    log, _ = search("--target", "psnr=5", *made_up())
    assert log["value"] == 40
    assert "end of the range" in log["summary"]
    assert search("--target", "psnr=5", *made_up("reversed", "7:8"))[0]["value"] == 7


def test_a_failure_shows_the_last_lines_and_keeps_the_trials(search):
    log, errors = search("--target", "psnr=30", *made_up("fails"), status=2)
    assert "failed with exit status 7" in errors
    assert errors.endswith("  line 29\n  out of ?[2Jideas\n")
    assert "line 3\n" not in errors
    assert (log["value"], len(log["trials"]), "status 7" in log["incomplete"]) == (None, 1, True)


def test_a_truncated_encode_meets_no_target(search):
    _, errors = search("--target", "psnr=30", *made_up("truncates"), status=2)
    assert "covers only 3 of 6 frames" in errors
    assert search("--target", "psnr=30", "--min-coverage", 50, *made_up("truncates"))[0]["passed"]


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--encoder x264", 1, "needs a target"),
        ("--target psnr=30", 1, "needs an encoder"),
        ("--target psnr=30 --encoder x266", 1, "svt-av1"),
        ("--target psnr=30 --encoder vp9 --step 0.5", 1, "only whole values"),
        ("--target psnr=30 --encoder x264 --range 10:60", 1, "1:51"),
        ("--target psnr=30 --encoder x264 --range 10", 1, "LOW:HIGH"),
        ("--target psnr=30 --encoder x264 -d a.mp4", 1, "no -d"),
        ("--target psnr=30 --encoder x264 -r -", 1, "pipe"),
        ("--target psnr=30 --encoder x264 -o a.html", 1, "only JSON"),
        ("--target psnr=30 --encoder x264 --keep ./ref.y4m", 1, "also the source"),
        ("--target psnr=30 --encoder x264 --keep none/a.mp4", 2, "none/"),
        ("--target psnr=30 --encoder x264 -r none.y4m", 2, "none.y4m"),
        ("--target psnr=30 --encoder x264 --ffmpeg ./none", 2, "cannot start ./none"),
        ("--target psnr=30 --target psnr_z=1 --encoder x264 --ffmpeg ./none", 1, "did you mean"),
        ("--target psnr=30 --range 1:9 -- cp {input} {output}", 1, "lacks {value}"),
        ("--target psnr=30 -- true {input} {output} {value}", 1, "--range"),
        ("--target psnr=30 --range 1:9 -- true {input} {output} {value}", 2, "wrote nothing"),
    ],
)
def test_refusals(search, flags, status, message):
    log, errors = search("-n", "--feature", "psnr", *flags.split(), status=status)
    assert (log, message in errors) == (None, True), errors


@pytest.mark.parametrize("name", ["-y.y4m", "a:b.y4m", "{output} $(x);'é.y4m"])
def test_paths_stay_text(search, fovea, name):
    needs_ffmpeg(fovea, "libx264")
    write_source(name, [100] * 6)
    flags = "-n", "--target", "psnr=20", "--encoder", "x264", "--range", "30:30"
    log, _ = search("-r", name, "--keep", f"{name}.mp4", *flags)
    assert (log["reference"], log["bytes"]) == (name, Path(f"{name}.mp4").stat().st_size)


def test_samples_give_an_interval_and_keep_corrects_a_miss(search, fovea):
    needs_ffmpeg(fovea)
    write_source("ref.y4m", [100] * 90 + [200] * 30)  # the last quarter gets twice the error
    target = psnr(10.4) - (psnr(1) - psnr(2)) / 4
    flags = "--samples", 4, "--sample-length", 1, "--range", "1:20", "--target", f"psnr={target}"
    log, _ = search(*flags, *made_up("worse-when-long", "1:20"))
    assert (log["value"], log["sampled"]) == (10, True)
    assert [sample["start"] for sample in log["samples"]] == [1, 4, 7, 10]
    standard_error = (psnr(1) - psnr(2)) / 4 * math.sqrt(1 - 4 / 12)
    assert log["uncertainty"]["psnr_y.mean"] == pytest.approx(3.182 * standard_error)
    assert log["bytes"] == pytest.approx(Path("ref.y4m").stat().st_size, rel=0.05)

    log, _ = search("--keep", "kept.y4m", *flags, *made_up("worse-when-long", "1:20"))
    whole = [trial["value"] for trial in log["trials"] if not trial["sampled"]]
    assert (log["value"], log["sampled"], whole[0], len(whole) <= 4) == (7, False, 10, True)
    assert Path("kept.y4m").read_bytes().split(b"FRAME\n")[1][0] == 110


def test_ctrl_c_ends_the_encoder_and_leaves_no_files(search, fovea, tmp_path):
    script = 'trap "" TERM; echo > "$1"; sleep 600 & echo $! > started; mv started child; wait'
    flags = [
        "-r",
        "ref.y4m",
        "-n",
        "--target",
        "psnr=30",
        "--range",
        "1:9",
        "--keep",
        "kept.y4m",
        "--",
        "sh",
        "-c",
    ]
    words = [fovea, "search", *flags, script, "{input}", "{output}", "{value}"]
    with subprocess.Popen(
        words, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while not os.path.exists("child") and process.poll() is None:
            time.sleep(0.01)
        assert len(list(tmp_path.glob("fovea-*"))) == 2
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    assert not list(tmp_path.glob("fovea-*"))
    state = subprocess.getoutput(f"cat /proc/{int(Path('child').read_text())}/stat")
    assert "(sleep) S" not in state


def make_clip(path, *source):
    scaling = "-vf", "scale=192:108", "-frames:v", "12", "-pix_fmt", "yuv420p"
    subprocess.run(["ffmpeg", "-v", "error", "-y", *source, *scaling, path], check=True)


@pytest.mark.parametrize(
    ("encoder", "codec"),
    [
        ("x265", "libx265"),
        ("svt-av1", "libsvtav1"),
        ("libaom", "libaom-av1"),
        ("vp9", "libvpx-vp9"),
    ],
)
def test_each_template_runs(search, fovea, encoder, codec):
    needs_ffmpeg(fovea, codec)
    make_clip("ref.y4m", "-t", "0.1", "-f", "lavfi", "-i", "testsrc2")
    log, _ = search(
        "-n", "--target", "psnr=1", "--encoder", encoder, "--range", "20:45", "--step", 25
    )
    fine, coarse = log["trials"]
    assert fine["scores"]["psnr_y.mean"] > coarse["scores"]["psnr_y.mean"] + 1


TARGETS = [
    {"vmaf.mean": 93},
    {"vmaf.mean": 95, "vmaf.p5": 88},
    {"vmaf.mean": 80},
    {"vmaf.min": 60},
    {"psnr_y.mean": 42},
    {"float_ssim.mean": 0.98},
]
FEATURES = "--feature", "psnr,float_ssim"


def try_every_step(fovea):
    """The pooled scores for each CRF of the x264 template."""
    outputs = [w for crf in range(1, 52) for w in f"-threads 1 -crf {crf} {crf}.mkv".split()]
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", "ref.y4m", *outputs], check=True)
    encodes = [f"{crf}.mkv" for crf in range(1, 52)]
    words = [fovea, "-r", "ref.y4m", "-d", *encodes, *FEATURES, "--backend", "cpu", "--json", "-q"]
    log = json.loads(subprocess.check_output(words))
    return {crf: encode["pooled_metrics"] for crf, encode in enumerate(log["encodes"], 1)}


def compare_with_every_step(search, fovea, all_targets):
    table, counts = try_every_step(fovea), []
    for targets in all_targets:
        limits = [(*name.split("."), limit) for name, limit in targets.items()]
        passing = [crf for crf in table if all(table[crf][s][p] >= n for s, p, n in limits)]
        flags = [word for name in targets for word in ("--target", f"{name}={targets[name]}")]
        log, _ = search(*flags, *FEATURES, "--encoder", "x264", "--", "-threads", "1")
        assert log["value"] == max(passing), targets
        counts.append(len(log["trials"]))
    print("trials:", counts)
    assert sum(counts) <= 5 * len(counts)


def test_it_finds_what_every_step_finds(search, fovea):
    needs_ffmpeg(fovea, "libx264")
    make_clip("ref.y4m", "-t", "0.2", "-f", "lavfi", "-i", "mandelbrot=size=192x108")
    compare_with_every_step(search, fovea, TARGETS[1:3])


@pytest.mark.full
@pytest.mark.parametrize(
    "clip",
    [
        "-i seeking_480p.mp4",
        "-s 352x288 -i akiyo_ref_352x288_420p8.yuv",
        "-s 480x270 -pix_fmt yuv420p10le -i sparks_ref_480x270_420p10.yuv",
    ],
)
def test_it_finds_what_every_step_finds_on_real_clips(search, fovea, shared, clip):
    needs_ffmpeg(fovea, "libx264")
    *flags, name = clip.split()
    make_clip("ref.y4m", *flags, shared / "clips" / name)
    compare_with_every_step(search, fovea, TARGETS)
