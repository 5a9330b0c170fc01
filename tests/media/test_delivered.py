"""Inputs as they are delivered: sequences, stills, tracks, filters and ranges."""

import json
import subprocess
from pathlib import Path

import pytest

RAW = ["-w", 128, "-h", 72, "-p", 420, "-b", 8]


def identical(result, frames=40):
    return (result.frames, result.least, result.codes) == (frames, 60, [])


@pytest.mark.parametrize(
    ("pattern", "first"), [("%d.png", 0), ("shot.%07d.dpx", 86400), ("50%_%02d.tga", 95)]
)
def test_an_image_sequence(studio, pattern, first):
    ref = studio.ffmpeg("src.y4m", "-frames:v 12 -c:v png", "a.mov")
    studio.ffmpeg(ref, f"-start_number {first}", pattern.replace("%_", "%%_"))
    assert identical(studio.run(ref, pattern), 12)


def test_a_gap_in_a_sequence_is_named(studio):
    studio.ffmpeg("src.y4m", "-frames:v 6", "%03d.png")
    Path("004.png").unlink()
    result = studio.run("src.y4m", "%03d.png", status=2)
    assert ("cannot open 004.png" in result.err, result.frames) == (True, 3)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mpg", "-c:v mpeg2video -q:v 2"),
        ("a.m2v", "-q:v 2"),
        ("a.h264", "-crf 8 -x264-params aud=1"),
        ("a.wmv", "-q:v 2"),
        ("a.apng", ""),
        ("a.drc", "-c:v vc2 -b:v 5M -f dirac"),
    ],
)
def test_formats_are_recognised_beside_the_raw_flags(studio, name, options):
    raw = studio.ffmpeg("src.y4m", "", "src.yuv")
    result = studio.run(raw, studio.ffmpeg("src.y4m", options, name), *RAW)
    assert (result.frames, result.least > 35) == (40, True)


def test_a_name_does_not_make_a_format(studio):
    data = Path(studio.ffmpeg("src.y4m", "", "a.yuv")).read_bytes()
    assert "for raw YUV, give" in studio.run("src.y4m", "a.yuv", status=2).err
    Path("cut.yuv").write_bytes(data[:-5])
    assert "frame 39 is truncated" in studio.run("a.yuv", "cut.yuv", *RAW, status=2).err
    Path(studio.ffmpeg("src.y4m", "-c:v ffv1", "a.mkv")).rename("a.jpg")
    assert identical(studio.run("src.y4m", "a.jpg"))


@pytest.mark.parametrize(
    ("pixels", "direct", "name"),
    [
        ("pal8", "rgb24", "b.png"),
        ("pal8", "rgb24", "b.bmp"),
        ("gray", "gray", "b.tiff"),
        ("gray", "gray", "b.pgm"),
        ("gray16be", "gray16le", "b.tiff"),
        ("rgb24", "bgr24", "b.tga"),
    ],
)
def test_a_still_reads_alike_in_any_format(studio, pixels, direct, name):
    ref = studio.ffmpeg("src.y4m", f"-frames:v 1 -pix_fmt {pixels}", "a.png")
    result = studio.run(ref, studio.ffmpeg(ref, f"-pix_fmt {direct}", name))
    assert (result.frames, result.codes, result.least) == (1, [], 108 if "16" in pixels else 60)


@pytest.mark.parametrize("extra", ["-vf scale=32:18,format=gray", "-vf hflip", "-f mp4"])
def test_what_follows_a_photograph_is_not_scored(studio, extra):
    photo = Path(studio.ffmpeg("src.y4m", "-frames:v 1", "a.jpg"))
    second = Path(studio.ffmpeg("src.y4m", f"-frames:v 1 {extra}", "b.jpg"))
    Path("both.JPG").write_bytes(photo.read_bytes() + second.read_bytes())
    assert identical(studio.run(photo, "both.JPG"), 1)


def test_jpegs_in_a_row_are_a_video(studio):
    assert studio.run("src.y4m", studio.ffmpeg("src.y4m", "-q:v 2", "a.mjpeg")).frames == 40


@pytest.mark.parametrize("name", ["a.mkv", "a.mov"])
@pytest.mark.parametrize(
    ("other", "disposition"),
    [("-frames:v 1 -vf scale=256:144", "default"), ("-vf scale=64:36", "0")],
)
def test_the_main_track_is_scored(studio, name, other, disposition):
    first = studio.ffmpeg("src.y4m", f"{other} -c:v mjpeg", "other.avi")
    main = "0" if disposition == "default" or name == "a.mkv" else "default"
    options = f"-i src.y4m -map 0 -map 1 -c:v:0 copy -c:v:1 ffv1 -disposition:v:0 {disposition}"
    assert identical(
        studio.run("src.y4m", studio.ffmpeg(first, f"{options} -disposition:v:1 {main}", name))
    )


@pytest.mark.parametrize(
    ("before", "chain", "frames"),
    [
        ("interlace", "bwdif=1", 40),
        ("telecine", "fieldmatch,decimate", 40),
        ("null", "fps=12,crop=64:64", 20),
        ("null", "split[a][b];[a][b]hstack", 40),
        ("null", "trim=end_frame=7", 7),
    ],
)
def test_a_filter_does_what_it_does_in_ffmpeg(studio, before, chain, frames):
    source = studio.ffmpeg("src.y4m", f"-vf {before} -c:v ffv1", "a.mkv")
    filtered = studio.ffmpeg(source, f"-vf {chain} -field_order progressive -c:v ffv1", "b.mkv")
    for result, side in (
        (studio.run(source, filtered, "--filter-ref", chain), 0),
        (studio.run(filtered, source, "--filter-dis", chain), 1),
    ):
        assert (result.frames, result.least, result.steps[side]) == (frames, 60, ["filter"])


def test_y4m_and_raw_are_filtered_too(studio):
    flipped = studio.ffmpeg("src.y4m", "-vf hflip", "a.y4m")
    assert identical(studio.run("src.y4m", flipped, "--filter-ref", "hflip"))
    raw = studio.ffmpeg("src.y4m", "", "a.yuv")
    assert identical(studio.run(raw, flipped, "--filter-ref", "hflip", *RAW))
    for name in flipped, raw:
        Path(name).write_bytes(Path(name).read_bytes()[:-9])
        assert studio.run("src.y4m", name, "--filter-dis", "null", *RAW, status=2).frames == 39


def test_a_filter_sees_upright_frames(studio):
    plain = studio.ffmpeg("src.y4m", studio.LOSSLESS, "a.mp4")
    turned = studio.ffmpeg(plain, "-c copy -metadata:s:v rotate=90", "turned.mp4")
    expected = studio.ffmpeg(turned, "-vf crop=64:100:0:0", "a.y4m")
    assert identical(studio.run(turned, expected, "--filter-ref", "crop=64:100:0:0"))


def test_a_filter_outlasts_a_change_of_size(studio):
    first = studio.encode("1.h264", studio.pan()[:20])
    second = studio.encode("2.h264", studio.pan()[20:], f"-vf scale=64:36 {studio.LOSSLESS}")
    Path("a.h264").write_bytes(Path(first).read_bytes() + Path(second).read_bytes())
    result = studio.run("src.y4m", "a.h264", "--filter-dis", "scale=128:72")
    assert (result.frames, result.codes, result.least > 35) == (40, [], True)


def test_a_bad_filter_is_named(studio):
    words = [studio.build_dir / "fovea", "-r", "src.y4m", "-d", "src.y4m", "--filter-dis", "bwdiff"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert (done.returncode > 0, "No such filter: 'bwdiff'" in done.stderr) == (True, True)


@pytest.mark.parametrize("name", ["a.y4m", "a.mkv"])
@pytest.mark.parametrize("align", ["auto", "index"])
@pytest.mark.parametrize(
    ("flags", "frames"),
    [
        ("--start 0.5 --duration 0.75", range(12, 30)),
        ("--start 0:00:01.5", range(36, 40)),
        ("--duration 0:00.25", range(6)),
        ("--start 1 --frame_cnt 3", range(24, 27)),
    ],
)
def test_a_range_by_time(studio, name, align, flags, frames):
    dis = studio.ffmpeg("src.y4m", "-c:v ffv1" * name.endswith("mkv"), name)
    result = studio.run("src.y4m", dis, "--align", align, *flags.split())
    assert identical(result, len(frames))
    assert [frame["reference_frame"] for frame in result.log["frames"]] == list(frames)
    assert result.log["coverage"]["reference_frames"] == len(frames)


def test_an_encode_that_ends_within_the_range_does_not_cover_it(studio):
    dis = studio.encode("a.mkv", studio.pan()[:18])
    coverage = studio.run("src.y4m", dis, "--start", 0.5, "--duration", 0.5).log["coverage"]
    assert (coverage["reference_frames"], coverage["covered_frames"]) == (12, 6)


def test_ranges_that_cannot_be_scored(studio):
    assert "within the start" in studio.run("src.y4m", "src.y4m", "--start", 9, status=2).err
    raw = studio.ffmpeg("src.y4m", "", "a.yuv")
    assert "--frame_cnt" in studio.run(raw, raw, *RAW, "--start", 1, status=2).err
    for time in "-1", "1:60", "1:2:3:4", "1e3", "nan", "1.5:00", "":
        assert "H:MM:SS" in studio.run(raw, raw, "--start", time, status=1).err


def test_film_grain_can_be_left_out(studio):
    options = "-frames:v 3 -c:v libaom-av1 -cpu-used 8 -aom-params film-grain-test=1"
    dis = studio.ffmpeg("src.y4m", options, "a.mkv")
    words = f"ffmpeg -v error -export_side_data film_grain -i {dis} plain.y4m".split()
    subprocess.run(words, check=True)
    assert studio.run("plain.y4m", dis).least < 50
    assert studio.run("plain.y4m", dis, "--film-grain", "off").least == 60


def test_each_encode_has_its_own_conversion_of_rgb(studio):
    ref = studio.ffmpeg("src.y4m", "-frames:v 4 -pix_fmt gbrp -c:v ffv1", "rgb.mkv")
    bt709 = "-vf scale=out_color_matrix=bt709 -colorspace bt709"
    encodes = [
        studio.ffmpeg(ref, f"{options} -c:v ffv1", f"{number}.mkv")
        for number, options in enumerate(
            [f"{bt709} -pix_fmt yuv420p", "-pix_fmt yuv420p", "-pix_fmt yuv420p10le"]
        )
    ]
    flags = "--feature", "motion", "--precision", "max"
    words = [studio.build_dir / "fovea", "-r", ref, "-n", "--feature", "psnr", *flags, "--json"]
    words += [word for encode in encodes for word in ("-d", encode)]
    together = json.loads(subprocess.check_output([*words, "-q"]))["encodes"]
    for encode, log in zip(encodes, together, strict=True):
        assert studio.run(ref, encode, *flags).log["pooled_metrics"] == log["pooled_metrics"]
