"""Lanes, seeking and frames on a device change no score, no time and no message."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

X264 = "-c:v libx264 -preset veryfast -crf 20 -sc_threshold 0 -g 10"
X265 = "-c:v libx265 -preset ultrafast -crf 20 -g 12 -x265-params log-level=none:pools=none"
CUT = {
    "b-frames.mp4": f"{X264} -bf 3",
    "annex-b.ts": f"{X264} -bf 3",
    "deep.mkv": f"{X264} -pix_fmt yuv420p10le",
    "dropped.mkv": f"{X264} -vf select=not(between(n\\,23\\,26)) -fps_mode passthrough",
    "open-gop.mp4": f"{X265}:open-gop=1",
    "closed-gop.ts": f"{X265}:open-gop=0",
    "leading.mkv": f"{X265}:open-gop=0:radl=2:scenecut=0:min-keyint=12",
    "vp9.webm": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -g 10",
    "av1.mkv": "-c:v libaom-av1 -usage realtime -cpu-used 8 -g 10",
}
FRAMES = 80


@pytest.fixture
def source(studio):
    noise = np.random.default_rng(2).normal(0, 4, (FRAMES, 72, 128))
    return studio.write("long.y4m", studio.pan(FRAMES) + noise)


def score(studio, ref, dis, *args, status=0, **kwargs):
    """What must not change, and how many of the encode's frames came from lanes."""
    run = studio.run(ref, dis, "--precision", "max", "--verbose", *args, status=status, **kwargs)
    found = re.search(rf"{re.escape(dis)}: (\d+) frames came from lanes", run.err)
    messages = [line for line in run.err.splitlines() if "error" in line or "warning" in line]
    kept = {key: run.log[key] for key in ("frames", "warnings", "notes", "coverage")}
    return (kept, run.log["run"]["distorted"], messages), int(found[1]) if found else 0


def compare(studio, ref, dis, *args, status=0):
    """Returns how many frames came from lanes."""
    expected, none = score(studio, ref, dis, "--lanes", 1, "--threads", 1, *args, status=status)
    assert none == 0
    for options in ("--lanes 2 --threads 1", "--lanes 5 --threads 4 --decode-memory 1"):
        found, from_lanes = score(studio, ref, dis, *options.split(), *args, status=status)
        assert found == expected
    return from_lanes


@pytest.mark.parametrize("name", CUT)
def test_lanes_give_what_one_decoder_does(studio, source, name):
    studio.ffmpeg(source, CUT[name], name)
    frames = FRAMES - 4 if name == "dropped.mkv" else FRAMES
    assert compare(studio, source, name) == frames - 1


def test_lanes_leave_out_what_an_edit_list_hides(studio, source):
    studio.ffmpeg(source, CUT["b-frames.mp4"], "whole.mp4")
    cut = "ffmpeg -v error -ss 0.55 -i whole.mp4 -c copy edited.mp4"
    subprocess.run(cut.split(), check=True, stdin=subprocess.DEVNULL)
    assert compare(studio, source, "edited.mp4", "--frame_skip_ref", 14) == FRAMES - 14 - 1


def test_one_decoder_takes_over_where_a_stream_changes(studio, source):
    first = studio.ffmpeg(source, f"{X264} -frames:v 40", "first.ts")
    rest = studio.ffmpeg(source, f"{X264} -vf trim=start_frame=40,scale=96:54", "rest.ts")
    Path("joined.ts").write_bytes(Path(first).read_bytes() + Path(rest).read_bytes())
    assert compare(studio, source, "joined.ts") == 39


def damage(path, packet):
    words = f"ffprobe -v quiet -select_streams v -show_entries packet=pos,size -of csv=p=0 {path}"
    size, at = map(
        int, subprocess.check_output(words.split(), text=True).split()[packet].split(",")
    )
    data = bytearray(Path(path).read_bytes())
    data[at + 6 : at + size] = b"\xff" * (size - 6)
    Path(path).write_bytes(data)


@pytest.mark.parametrize("name", ["b-frames.mp4", "open-gop.mp4"])
def test_damage_has_the_same_outcome_in_lanes(studio, source, name):
    damage(studio.ffmpeg(source, CUT[name], name), 43)
    assert 25 < compare(studio, source, name, status=2) < 46
    assert compare(studio, source, name, "--conceal") == 0


@pytest.mark.parametrize("name", ["b-frames.mp4", "open-gop.mp4", "annex-b.ts", "vp9.webm"])
@pytest.mark.parametrize("lanes", [1, 3])
def test_skipping_lands_on_the_same_frames(studio, source, name, lanes):
    studio.ffmpeg(source, CUT[name], name)
    words = ["--align", "index", "--precision", "max", "--lanes", lanes]
    whole = studio.run(source, name, *words).log["frames"]
    for skip in 36, 60, 71:
        rest = studio.run(source, name, *words, "--frame_skip_ref", skip, "--frame_skip_dist", skip)
        assert [f["metrics"] for f in rest.log["frames"]] == [f["metrics"] for f in whole[skip:]]


def test_skipped_frames_are_not_decoded(studio, source):
    damage(studio.ffmpeg(source, CUT["b-frames.mp4"], "a.mp4"), 23)
    studio.run(source, "a.mp4", status=2)
    assert studio.run(source, "a.mp4", "--frame_skip_ref", 60, "--frame_skip_dist", 60).frames == 20


@pytest.mark.parametrize(
    "options",
    ["", "-vf scale=96:54", "-pix_fmt yuv420p10le", "-vf scale=out_range=full -color_range pc"],
)
def test_frames_on_a_device_are_conformed_and_paired_there(studio, source, options):
    studio.ffmpeg(source, f"{X264} -frames:v 24", "ref.mp4")
    studio.ffmpeg("ref.mp4", f"{X264} {options}", "dis.mp4")
    expected, _ = score(studio, "ref.mp4", "dis.mp4")
    words = ["--backend", "emu", "--decoder", "hardware", "--threads", "2", "--lanes", "2"]
    assert score(studio, "ref.mp4", "dis.mp4", *words) == (expected, 23)


@pytest.mark.parametrize(
    ("options", "words", "reason"),
    [
        (X264, "--backend cpu", "needs the cuda back end"),
        ("-c:v ffv1", "--backend emu", "needs H.264, HEVC or VP9"),
        (X264, "--backend emu --conceal", "without a filter or --conceal"),
    ],
)
def test_insisting_on_hardware_says_what_stands_against_it(studio, options, words, reason):
    studio.ffmpeg("src.y4m", options, "a.mkv")
    message = studio.run("src.y4m", "a.mkv", "--decoder", "hardware", *words.split(), status=2).err
    assert "a.mkv" in message
    assert reason in message
    assert "--decoder auto" in message


@pytest.mark.parametrize(("devices", "dealt"), [("all", [0, 1, 2, 0]), ("2,1", [2, 1, 2, 1])])
def test_encodes_are_dealt_to_the_devices(studio, devices, dealt):
    names = [studio.write(f"{n}.y4m", studio.pan(3) + n) for n in range(1, 5)]
    words = [studio.build_dir / "fovea", "-r", "src.y4m", "-n", "--feature", "psnr", "-q"]
    words += [word for name in names for word in ("-d", name)]
    logs = []
    for choice in ["--backend", "cpu"], ["--backend", "emu", "--device", devices]:
        environment = os.environ | {"FOVEA_EMU": "devices=3"}
        subprocess.run([*words, *choice, "-o", "all.json"], check=True, env=environment)
        logs.append(json.loads(Path("all.json").read_text())["encodes"])
    assert [log["frames"] for log in logs[1]] == [log["frames"] for log in logs[0]]
    used = [re.search(r'"emulator ?(\d?)"', json.dumps(log))[1] for log in logs[1]]
    assert [int(number or 0) for number in used] == dealt


@pytest.mark.parametrize("encodes", [1, 6, 256])
def test_a_run_keeps_to_its_thread_budget(studio, source, encodes):
    threads = 6
    studio.ffmpeg(source, f"{X264} -frames:v 24 -s 64x36", "a.mp4")
    words = [studio.build_dir / "fovea", "-r", "a.mp4", "--backend", "cpu", "-q", "-n"]
    words += ["--feature", "psnr", "--threads", str(threads), *["-d", "a.mp4"] * encodes]
    most = 0
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            most = max(most, len(os.listdir(f"/proc/{run.pid}/task")))
    assert run.returncode == 0
    assert threads < most <= 2 * threads + 8
