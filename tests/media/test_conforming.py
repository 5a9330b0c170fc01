"""Size, depth, chroma, range, rotation, RGB, cropping, and the tags that are only reported."""

import subprocess
from pathlib import Path

import numpy as np
import pytest


@pytest.mark.parametrize("scaler", ["bicubic", "lanczos", "bilinear"])
def test_scaling_is_ffmpegs(studio, scaler):
    rung = studio.ffmpeg("src.y4m", "-vf scale=64:36 -frames:v 5", "rung.y4m")
    up = studio.ffmpeg(rung, f"-vf scale=128:72:flags={scaler}+accurate_rnd+bitexact", "up.y4m")
    result = studio.run(up, rung, *(["--scaler", scaler] if scaler != "bicubic" else []))
    assert (result.least, result.steps) == (60, [[], ["size"]])


def test_a_display_size(studio):
    result = studio.run("src.y4m", "src.y4m", "--size", "256x144")
    assert (result.least, result.steps) == (60, [["size"], ["size"]])
    assert "stretched" in studio.run("src.y4m", "src.y4m", "--size", "200x200", status=2).err


@pytest.mark.parametrize(
    ("pixels", "steps", "luma", "chroma"),
    [
        ("yuv420p10le", ["depth"], 72, 72),
        ("yuv422p", ["chroma"], 60, 45),
        ("yuv444p12le", ["chroma", "depth"], 70, 45),
    ],
)
def test_the_richer_format_wins(studio, pixels, steps, luma, chroma):
    rich = studio.ffmpeg("src.y4m", f"-pix_fmt {pixels} -c:v ffv1", "rich.mkv")
    for result, side in (studio.run("src.y4m", rich), 0), (studio.run(rich, "src.y4m"), 1):
        assert (result.steps[side], result.steps[1 - side], result.codes) == (steps, [], [])
        assert result.psnr["y"] >= luma
        assert result.least >= chroma


@pytest.mark.parametrize("args", [[], ["--size", "192x108"], ["--threads", "1"]])
def test_an_encode_scores_the_same_in_any_company(studio, args):
    kinds = ["yuv420p10le", "yuv420p", "yuv444p", "yuv420p10le -s 64x36"]
    late = studio.write("late.y4m", studio.pan()[2:])
    encodes = [
        studio.ffmpeg(late, f"{studio.LOSSY} -pix_fmt {kind}", f"{n}.mkv")
        for n, kind in enumerate(kinds)
    ]
    summary = studio.assert_independent("src.y4m", encodes, *args)
    assert "-bit" not in summary.splitlines()[0]
    assert summary.startswith("38 frames")


def test_an_rgb_reference_is_converted_for_each_encode(studio):
    ref = studio.ffmpeg("src.y4m", "-frames:v 4 -vf hue=s=3 -c:v png", "rgb.mov")
    kinds = [
        "-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p",
        "-pix_fmt yuv420p",
        "-vf scale=out_color_matrix=bt2020 -colorspace bt2020nc -pix_fmt yuv420p10le",
        "-pix_fmt yuvj420p",
    ]
    encodes = [
        studio.ffmpeg(ref, f"{studio.LOSSY} {kind}", f"{n}.mkv") for n, kind in enumerate(kinds)
    ]
    studio.assert_independent(ref, encodes)
    assert all(studio.run(ref, encode).psnr["y"] > 33 for encode in encodes)


@pytest.mark.parametrize("pixels", ["nv12", "uyvy422", "yuv411p", "yuv420p10be", "yuva420p"])
def test_other_packings(studio, pixels):
    dis = studio.ffmpeg("src.y4m", f"-pix_fmt {pixels} -c:v rawvideo", "dis.nut")
    result = studio.run("src.y4m", dis)
    assert result.psnr["y"] >= 60
    assert result.least > 38


@pytest.mark.parametrize("name", ["full.mp4", "full.y4m"])
def test_range_follows_the_tags(studio, name):
    options = "-vf scale=in_range=tv:out_range=pc -pix_fmt yuvj420p -color_range pc -qp 0"
    full = studio.ffmpeg("src.y4m", options, name)
    for result in studio.run("src.y4m", full), studio.run(full, "src.y4m"):
        assert (result.codes, result.steps) == (["range"], [[], ["range"]])
        assert result.least > 55


def test_a_wrong_range_tag_can_be_corrected(studio):
    wrong = studio.ffmpeg("src.y4m", f"-vf setparams=range=full {studio.LOSSLESS}", "wrong.mp4")
    assert "--filter-dis setparams=range=limited" in studio.run("src.y4m", wrong).err
    result = studio.run("src.y4m", wrong, "--filter-dis", "setparams=range=limited")
    assert (result.least, result.codes) == (60, [])


@pytest.mark.parametrize("name", ["full.nut", "full.y4m"])
def test_a_missing_range_tag_is_noticed(studio, name):
    untagged = "-vf scale=in_range=tv:out_range=pc,setrange=unknown -color_range unknown"
    full = studio.ffmpeg("src.y4m", untagged + " -c:v rawvideo" * name.endswith("nut"), name)
    for result in studio.run("src.y4m", full), studio.run(full, "src.y4m"):
        assert result.codes == ["levels"]
        assert result.log["warnings"][0]["message"].startswith(f"{name} looks like src.y4m")
    assert "--filter-ref setparams=range=full" in result.err
    assert studio.run("src.y4m", full, "--filter-dis", "setparams=range=full").least > 55
    assert studio.run("src.y4m", studio.ffmpeg("src.y4m", "-vf eq=1.4", "eq.y4m")).codes == []


def test_padding_that_passes_for_scaling(studio):
    ref = studio.write("ref.y4m", studio.pan(2, (320, 240)))
    padded = studio.ffmpeg(ref, "-vf pad=320:242", "padded.y4m")
    assert studio.run(ref, padded).codes == ["near-size"]
    result = studio.run(padded, ref, "--crop", "320:240:0:0")
    assert (result.least, result.codes) == (60, [])


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rotation(studio, degrees):
    stored = studio.ffmpeg("src.y4m", f"-frames:v 4 {studio.LOSSLESS}", "stored.mp4")
    data = Path(stored).read_bytes()
    cos, sin = (round(f(np.radians(degrees))) << 16 for f in (np.cos, np.sin))
    matrix = np.array([cos, sin, 0, -sin, cos, 0, 0, 0, 1 << 30], ">i4").tobytes()
    at = data.rindex(b"tkhd") + 44
    Path("phone.mp4").write_bytes(data[:at] + matrix + data[at + len(matrix) :])
    result = studio.run("phone.mp4", studio.ffmpeg("phone.mp4", "", "upright.y4m"))
    assert (result.least, result.steps) == (60, [["rotate"], []])


@pytest.mark.parametrize("tag", ["", "-vf scale=out_color_matrix=bt709 -colorspace bt709"])
def test_rgb_takes_the_encodes_matrix(studio, tag):
    ref = studio.ffmpeg("src.y4m", "-frames:v 3 -c:v png", "rgb.mov")
    result = studio.run(ref, studio.ffmpeg(ref, f"{tag} -pix_fmt yuv444p -qp 0", "dis.mp4"))
    assert (result.codes, result.steps) == ([], [["rgb"], []])
    assert result.least > 55


def test_still_images(studio):
    png = studio.ffmpeg("src.y4m", "-frames:v 1", "a.png")
    result = studio.run(png, studio.ffmpeg(png, "-q:v 1", "a.jpg"))
    assert (result.frames, result.codes) == (1, [])
    assert result.least > 40
    assert studio.run(png, studio.ffmpeg(png, "", "a.tiff")).least == 60


@pytest.mark.parametrize("bars", ["128:96:0:12", "128:96:0:4", "160:72:16:0", "160:120:10:20"])
def test_bars_are_cropped_only_on_request(studio, bars):
    ref = studio.ffmpeg("src.y4m", f"-vf pad={bars} {studio.LOSSLESS}", "bars.mp4")
    assert "--crop" in studio.run(ref, "src.y4m", status=2).err
    for crop in "auto", "128:72:" + bars.split(":", 2)[2]:
        result = studio.run(ref, "src.y4m", "--crop", crop)
        assert (result.least, result.codes, result.steps) == (60, [], [["crop"], []])


def test_crops_without_bars_and_out_of_bounds(studio):
    middle = studio.ffmpeg("src.y4m", "-vf crop=96:72", "middle.y4m")
    result = studio.run("src.y4m", middle, "--crop", "auto")
    assert (result.least, result.codes) == (60, ["crop"])
    assert "not within" in studio.run("src.y4m", middle, "--crop", "96:72:40:0", status=2).err


def test_anamorphic_pixels_are_no_stretch(studio):
    narrow = studio.ffmpeg("src.y4m", "-vf scale=96:72 -qp 0", "narrow.mp4")
    assert studio.run("src.y4m", narrow).least > 40
    squeezed = studio.ffmpeg("src.y4m", "-vf scale=96:72,setsar=1", "squeezed.y4m")
    assert "shapes differ" in studio.run("src.y4m", squeezed, status=2).err


def test_colour_tags(studio):
    def tagged(name, tags):
        return studio.ffmpeg("src.y4m", f"-frames:v 2 {tags} {studio.LOSSY}", f"{name}.mp4")

    plain, hd = tagged("plain", ""), tagged("hd", "-colorspace bt709 -color_trc bt709")
    pq = tagged("pq", "-color_trc smpte2084")
    assert studio.run(plain, hd).codes == []
    assert studio.run(hd, tagged("sd", "-colorspace smpte170m")).codes == ["matrix"]
    assert studio.run(plain, tagged("fields", "-flags +ildct")).codes == ["interlaced"]
    assert studio.run(pq, plain, model=True).codes == ["hdr", "hdr-tags"]
    assert studio.run(pq, pq).codes == []
    assert "HDR (PQ), but hd.mp4 is SDR" in studio.run(pq, hd, status=2).err


def test_cambi_is_told_the_encodes_size_and_depth(studio, fovea):
    version = "vmaf_v1.0.16_3d0h"
    listing = subprocess.check_output([fovea, "--list", "models"], text=True)
    if not any(line.split()[:2] == [version, "built-in"] for line in listing.splitlines()):
        pytest.skip("this build has no v1 model")
    big = studio.write("big.y4m", studio.pan(2, (640, 360)))
    ref = studio.ffmpeg(big, "-pix_fmt yuv420p10le -c:v ffv1", "ref.mkv")
    dis = studio.ffmpeg(big, "-vf scale=320:180", "dis.mp4")
    for overload, depth in ("", 8), (":cambi.enc_bitdepth=9", 9):
        log = studio.run(ref, dis, "-m", f"version={version}{overload}").log
        assert any(
            name.endswith(f"encbd_{depth}_ench_180_encw_320") for name in log["pooled_metrics"]
        )


@pytest.mark.parametrize(
    ("filters", "options"),
    [
        ("format=yuv420p", "enc_bitdepth=8"),
        ("scale=320:180", "enc_width=320:enc_height=180"),
        ("scale=320:180,pad=320:240:0:30", "enc_width=320:enc_height=180"),
    ],
)
def test_cambi_by_name_is_told_too_and_keeps_its_name(studio, filters, options):
    ramp = "scale=640:360,format=yuv420p10le,geq=lum=120+X/8+Y/16:cb=512:cr=512"
    ref = studio.ffmpeg("src.y4m", f"-frames:v 1 -vf {ramp} -c:v ffv1", "ref.mkv")
    dis = studio.ffmpeg(ref, f"-vf {filters} -c:v ffv1", "dis.mkv")
    features = ["cambi", f"cambi={options}", "cambi=enc_width=640:enc_height=360:enc_bitdepth=10"]
    args = [word for feature in features for word in ("--feature", feature)]
    crop = ["--crop-dis", "320:180:0:30"] if "pad" in filters else []
    scores = studio.run(ref, dis, *args, *crop).log["frames"][0]["metrics"]
    plain, told, overruled = (value for name, value in scores.items() if name.startswith("cambi"))
    assert scores["cambi"] == plain == told != overruled
