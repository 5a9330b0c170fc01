"""Containers, whole and broken."""

import os
from pathlib import Path

import numpy as np
import pytest


@pytest.mark.parametrize(
    "name", ["a.mp4", "a.mkv", "a.mov", "a.ts", "a.avi", "a.h264", "a.webm", "a.ivf"]
)
def test_containers_give_every_frame(studio, name):
    vp8 = name.endswith(("webm", "ivf"))
    dis = studio.ffmpeg("src.y4m", "-c:v libvpx -cpu-used 8" if vp8 else studio.LOSSY, name)
    expected = studio.run("src.y4m", studio.ffmpeg(dis, "-fps_mode passthrough", "a.y4m")).log
    for threads in 1, 8:
        result = studio.run("src.y4m", dis, "--threads", threads)
        assert (result.frames, result.codes) == (40, [])
        assert result.log["pooled_metrics"] == expected["pooled_metrics"]


def test_the_bitrate_is_the_videos_alone(studio):
    bare = Path(studio.ffmpeg("src.y4m", studio.LOSSLESS, "a.h264"))
    sound = "-f lavfi -i sine=d=5 -c:v copy -c:a pcm_s16le -map 1 -map 0"
    dis = studio.ffmpeg(studio.ffmpeg("src.y4m", studio.LOSSLESS, "a.mp4"), sound, "a.mkv")
    info = studio.run("src.y4m", dis).log["run"]["distorted"]
    assert (info["container"], info["codec"]) == ("matroska", "h264")
    assert info["duration"] == pytest.approx(40 / 24, abs=0.002)
    assert info["bitrate"] == pytest.approx(8 * bare.stat().st_size * 24 / 40, rel=0.01)


@pytest.mark.parametrize(
    "name", ["take 2: 50%=é視.mkv", "concat:a|b.mkv", "pipe:0.mkv", "%03d.mkv"]
)
def test_a_path_is_a_file(studio, name):
    Path(studio.ffmpeg("src.y4m", "-c:v ffv1", "a.mkv")).rename(name)
    assert studio.run("src.y4m", name).least == 60


def test_playlists_are_not_followed(studio):
    studio.ffmpeg("src.y4m", studio.LOSSY, "a.ts")
    Path("list").write_text("ffconcat version 1.0\nfile a.ts\n")
    assert "list: is a playlist" in studio.run("src.y4m", "list", status=2).err


def test_a_container_from_a_pipe_and_beside_raw(studio):
    raw = [studio.ffmpeg("src.y4m", "", "src.yuv"), "-w", 128, "-h", 72, "-p", 420, "-b", 8]
    for name in "a.mkv", "a.ts":
        data = Path(studio.ffmpeg("src.y4m", studio.LOSSLESS, name)).read_bytes()
        result = studio.run(raw[0], "-", *raw[1:], input=data)
        assert (result.frames, result.least) == (40, 60)


def test_a_stream_that_changes_size(studio):
    first = studio.encode("1.h264", studio.pan()[:20])
    second = studio.encode("2.h264", studio.pan()[20:], f"-vf scale=64:36 {studio.LOSSLESS}")
    Path("joined.h264").write_bytes(Path(first).read_bytes() + Path(second).read_bytes())
    result = studio.run("src.y4m", "joined.h264")
    assert (result.frames, result.codes) == (40, ["format-change"])
    assert result.least > 35


def test_rows_stored_from_the_bottom(studio):
    """A bitmap in AVI is decoded with a negative stride."""
    top_down = studio.ffmpeg("src.y4m", "-frames:v 2 -pix_fmt bgr24 -c:v rawvideo", "a.nut")
    flipped = "-vf vflip -pix_fmt bgr24 -c:v rawvideo -flipped_raw_rgb 1"
    assert studio.run(top_down, studio.ffmpeg(top_down, flipped, "a.avi")).least == 60


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("fault", ["cut", "zeros"])
def test_damage_leaves_an_incomplete_log(studio, name, fault):
    options = studio.LOSSLESS + " -g 5" + " -movflags faststart" * name.endswith("mp4")
    data = Path(studio.ffmpeg("src.y4m", options, name)).read_bytes()
    middle = len(data) // 2 + 57
    rest = bytes(6000) + data[middle + 6000 :] if fault == "zeros" else b""
    Path(name).write_bytes(data[:middle] + rest)
    for threads in 1, 4:
        result = studio.run("src.y4m", name, "--threads", threads, status=2)
        assert result.log["incomplete"].startswith(f"{name}: frame")
        assert 10 < result.frames < 25


@pytest.mark.parametrize(
    "options",
    [
        "-c:v mpeg2video -q:v 2 -bf 2",
        "-c:v libx264 -crf 10 -x264-params open-gop=1",
        "-c:v libx265 -preset ultrafast -crf 10 -x265-params log-level=none:pools=none",
    ],
)
def test_a_capture_that_starts_between_key_frames(studio, options):
    data = Path(studio.ffmpeg("src.y4m", f"{options} -g 10", "a.ts")).read_bytes()
    Path("a.ts").write_bytes(data[len(data) // 188 // 3 * 188 :])
    result = studio.run("src.y4m", "a.ts")
    assert result.codes == ["offset"]
    assert result.frames >= 10
    assert result.least > 38


def test_the_made_up_times_of_a_bare_stream_are_ignored(studio):
    ref = studio.write("ref.y4m", studio.pan(4), "25:1")
    result = studio.run(ref, studio.ffmpeg(ref, "-q:v 1", "a.m1v"))
    assert (result.frames, result.codes) == (4, [])


def test_without_the_plugin(studio):
    bare = {"env": os.environ | {"FOVEA_FFMPEG_PLUGIN": "absent.so"}}
    assert studio.run("src.y4m", "src.y4m", **bare).frames == 40
    message = studio.run("src.y4m", studio.ffmpeg("src.y4m", "", "a.mp4"), status=2, **bare).err
    assert "a.mp4: is not Y4M, and the FFmpeg plug-in" in message


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.h264"])
def test_stills_are_the_scored_frames(studio, name):
    dis = studio.encode(name, studio.pan()[3:], "-c:v libx264 -crf 8 -g 10")
    expected = studio.ffmpeg("src.y4m", "-vf select=eq(n\\,28) -pix_fmt rgb24 -frames:v 1", "x.rgb")
    studio.probe("src.y4m", dis, still=25)
    for side in "0.rgb", "1.rgb":
        assert abs(np.fromfile(side, "u1").astype(int) - np.fromfile(expected, "u1")).mean() < 2


def test_a_piped_mp4_needs_its_index_first(studio):
    def piped(options):
        """Uncompressed, since FFmpeg can seek back within its buffer of a small file."""
        return Path(studio.ffmpeg("src.y4m", f"-c:v v210 {options}", "a.mov")).read_bytes()

    assert "-movflags faststart" in studio.run("src.y4m", "-", input=piped(""), status=2).err
    assert studio.run("src.y4m", "-", input=piped("-movflags faststart")).frames == 40
