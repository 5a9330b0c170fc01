"""What the log and the warnings say about the inputs' tags and samples."""

import os
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

HDR10 = "-color_trc smpte2084 -color_primaries bt2020 -colorspace bt2020nc"
TAGS = ["range", "matrix", "primaries", "transfer", "field_order", "film_grain", "track"]


@pytest.fixture
def tagged(studio):
    def encode(name, tags=""):
        return studio.ffmpeg("src.y4m", f"-frames:v 2 {studio.LOSSY} {tags}", name)

    return encode


def with_box(source, name, payload, target):
    """Adds a box to the H.264 track of an MP4 whose moov comes last."""
    data = bytearray(Path(source).read_bytes())
    box = struct.pack(">I", 8 + len(payload)) + name + payload
    at = data.rindex(b"moov") - 4
    for parent in b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1":
        at = data.index(parent, at) - 4
        (size,) = struct.unpack_from(">I", data, at)
        struct.pack_into(">I", data, at, size + len(box))
    Path(target).write_bytes(data[: at + size] + box + data[at + size :])
    return target


def notes(result):
    return [note["code"] for note in result.log["notes"]]


def test_the_log_has_each_inputs_tags(studio, tagged):
    ref = studio.write("ref.y4m", studio.pan(2), tags="Ib XCOLORRANGE=LIMITED")
    dis = tagged("dis.mp4", f"{HDR10} -color_range pc -vf setfield=tff -flags +ildct")
    run = studio.run(ref, dis).log["run"]
    ours, theirs = ([run[side][tag] for tag in TAGS] for side in ("reference", "distorted"))
    assert ours == ["limited", "untagged", "untagged", "untagged", "bff", "none", 0]
    assert theirs == ["full", "bt2020nc", "bt2020", "smpte2084", "tff", "none", 0]


@pytest.mark.parametrize(
    ("ours", "theirs", "codes"),
    [
        ("-color_primaries bt709", "-color_primaries smpte432", ["primaries"]),
        ("-color_primaries smpte170m", "-color_primaries smpte240m", []),
        ("-color_primaries bt709", "", []),
        ("-color_trc bt709", "-color_trc linear", ["transfer"]),
        ("-color_trc bt709", "-color_trc bt2020-10", []),
        (HDR10, "", ["hdr-tags"]),
        (HDR10, "-color_trc smpte2084", ["hdr-tags"]),
        (HDR10, HDR10, []),
    ],
)
def test_colour_tags_that_differ(studio, tagged, ours, theirs, codes):
    assert studio.run(tagged("ref.mp4", ours), tagged("dis.mp4", theirs)).codes == codes


def test_y4m_cannot_lose_hdr_tags(studio, tagged):
    ref = tagged("ref.mp4", HDR10)
    assert studio.run(ref, studio.ffmpeg(ref, "", "decoded.y4m")).codes == []


@pytest.mark.parametrize(("profile", "codes"), [(5, ["dolby-vision"]), (8, [])])
def test_dolby_vision(studio, tagged, profile, codes):
    record = struct.pack(">BBH20x", 1, 0, profile << 9 | 0b1101)
    vision = with_box(tagged("plain.mp4"), b"dvcC", record, "vision.mp4")
    assert studio.run(vision, "plain.mp4").codes == codes


def test_a_containers_crop(studio):
    plugin = os.environ.get("FOVEA_FFMPEG_PLUGIN", studio.build_dir / "fovea-ffmpeg.so")
    if int(re.search(rb"libavcodec[-a-z]*\.so\.(\d+)", Path(plugin).read_bytes())[1]) < 61:
        pytest.skip("FFmpeg exports a container's crop only from 7.1 on")
    whole = studio.ffmpeg("src.y4m", f"-frames:v 2 {studio.LOSSLESS}", "whole.mp4")
    aperture = struct.pack(">8i", 96, 1, 60, 1, 8, 1, 0, 1)  # 96x60, 8 to the right of the middle
    cropped = with_box(whole, b"clap", aperture, "cropped.mp4")
    shown = studio.ffmpeg(whole, "-vf crop=96:60:24:6", "shown.y4m")
    for ref, dis, steps in (
        (cropped, shown, [["crop"], []]),
        (shown, cropped, [[], ["crop"]]),
        (cropped, cropped, [["crop"], ["crop"]]),
    ):
        result = studio.run(ref, dis)
        assert (result.least, result.codes, result.steps) == (60, [], steps)
    rung = studio.ffmpeg(shown, "-vf scale=48:30", "rung.y4m")
    assert studio.run(cropped, rung).psnr == studio.run(shown, rung).psnr
    result = studio.run(cropped, whole)
    assert (result.least, result.codes, result.steps) == (60, ["container-crop"], [[], []])


@pytest.mark.parametrize(("alpha", "codes"), [("255", []), ("255-99*gt(N\\,1)", ["transparency"])])
def test_transparency_in_any_frame(studio, alpha, codes):
    options = f"-frames:v 4 -vf format=yuva420p,geq=lum=p(X\\,Y):a={alpha} -c:v ffv1"
    clip = studio.ffmpeg("src.y4m", options, "alpha.mkv")
    assert studio.run(clip, clip).codes == codes


def test_interlacing_names_its_remedy(studio, tagged):
    plain, fields = tagged("plain.mp4"), tagged("fields.mp4", "-flags +ildct")
    assert "--filter-ref bwdif" in studio.run(fields, plain).err
    assert "--filter-dis bwdif" in studio.run(plain, fields).err
    doubled = studio.ffmpeg(fields, "-vf bwdif=1", "doubled.mp4")
    assert "--filter-ref bwdif=1," in studio.run(fields, doubled).err


def test_synthetic_grain(studio):
    if b"libaom-av1" not in subprocess.check_output(["ffmpeg", "-v", "quiet", "-encoders"]):
        pytest.skip("this ffmpeg cannot encode AV1")
    ref = studio.write("ref.y4m", studio.pan(2))
    options = "-c:v libaom-av1 -cpu-used 8 -aom-params film-grain-test=1"
    dis = studio.ffmpeg(ref, options, "av1.mkv")
    for args, tag in ([], "applied"), (["--film-grain", "off"], "left out"):
        result = studio.run(ref, dis, *args)
        assert (result.log["run"]["distorted"]["film_grain"], notes(result)) == (
            tag,
            ["film-grain"],
        )


def test_identical_inputs(studio):
    lossless = studio.ffmpeg("src.y4m", studio.LOSSLESS, "lossless.mp4")
    assert notes(studio.run("src.y4m", lossless, "--strict")) == ["identical"]
    data = bytearray(Path("src.y4m").read_bytes())
    data[-1] += 1
    Path("last.y4m").write_bytes(data)
    assert notes(studio.run("src.y4m", "last.y4m")) == []


def test_the_summary_names_each_conversion(studio, fovea):
    dis = studio.ffmpeg("src.y4m", "-vf scale=64:36 -pix_fmt yuv420p10le -c:v ffv1", "dis.mkv")
    words = [fovea, "-r", "src.y4m", "-d", dis, "-n", "--feature", "psnr", "--backend", "cpu"]
    summary = subprocess.check_output(words, text=True)
    assert "64x36 to 128x72, bicubic" in summary
    assert "8 to 10 bits" in summary


def raw_flags(text):
    return [
        word for pair in zip(("-w", "-h", "-p", "-b"), text.split(), strict=False) for word in pair
    ]


@pytest.mark.parametrize(
    ("pixels", "flags", "reason"),
    [
        ("yuv420p10le", "128 72 420 8", "16-bit words"),
        ("yuv420p10le", "128 72 420 16", "too small"),
        ("yuv420p10le", "128 72 p010", "looks planar|too small"),
        ("p010le -vf format=yuv420p10le", "128 72 420 8", "interleaved"),
        ("uyvy422", "128 72 422 8", "interleaved"),
        ("nv12", "128 72 420 8", "as in NV12"),
        ("yuv420p", "128 72 nv12", "looks planar"),
        ("yuv420p", "96 96 420 8", "128 samples long"),
        ("yuv422p", "128 72 420 8", "length of 4:2:2"),
        ("yuv420p", "128 72 444 8", "length of 4:2:0"),
    ],
)
def test_raw_flags_that_misfit(studio, pixels, flags, reason):
    clip = studio.ffmpeg("src.y4m", f"-frames:v 6 -f rawvideo -pix_fmt {pixels}", "clip.yuv")
    result = studio.run(clip, clip, *raw_flags(flags))
    assert "raw-misfit" in result.codes
    assert any(words in result.err for words in reason.split("|"))


def test_unusual_pictures_are_no_misfit(studio):
    y, x = np.mgrid[:72, :128]
    pan = studio.pan(40)
    pictures = {
        "noise": np.random.default_rng(1).uniform(16, 235, (4, 72, 128)),
        "black": np.zeros((4, 72, 128)),
        "stripes": [y % 4 * 60 + 16] * 4,
        "bars": [x // 16 * 25 + 16] * 4,
        "ramp": [x + y + 16] * 4,
        "combed": [np.where(y % 2, pan[0], pan[20])] * 4,
        "cuts": [studio.pan(1, seed=seed)[0] for seed in range(4)],
    }
    for name, luma in pictures.items():
        clip = studio.ffmpeg(studio.write("in.y4m", np.array(luma)), "-f rawvideo", f"{name}.yuv")
        assert studio.run(clip, clip, *raw_flags("128 72 420 8")).codes == [], name


@pytest.mark.parametrize(
    ("name", "planar", "peak"),
    [("nv12", "yuv420p", 60), ("nv24", "yuv444p", 60), ("p010", "yuv420p10le", 72)],
)
def test_semi_planar_raw(studio, name, planar, peak):
    width = 402 if name == "p010" else 401  # FFmpeg drops the last chroma of an odd row of P010
    options = f"-frames:v 3 -vf scale={width}:227 -pix_fmt {planar} -c:v ffv1"
    ref = studio.ffmpeg("src.y4m", options, "ref.mkv")
    dis = studio.ffmpeg(ref, f"-f rawvideo -pix_fmt {name}", "dis.yuv")
    flags = raw_flags(f"{width} 227 {name}")
    piped = studio.run(ref, "-", *flags, input=Path(dis).read_bytes())
    for result in studio.run(ref, dis, *flags, "-o", "page.html"), piped:
        assert (result.frames, result.least, result.codes) == (3, peak, [])
        assert "identical" in notes(result)
    assert studio.run(ref, dis, *flags, "--filter-dis", "null").least == peak
    assert "--bitdepth says 12" in studio.run(ref, dis, *flags, "-b", "12", status=1).err
