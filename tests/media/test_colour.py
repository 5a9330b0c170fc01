"""How tags and RGB inputs reach the metrics that measure light."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

PQ = "-color_trc smpte2084"
EXACT = ["--precision", "max"]


def score(result, name):
    return [frame["metrics"][name] for frame in result.log["frames"]]


def note(result, code):
    return " ".join(note["message"] for note in result.log["notes"] if note["code"] == code)


@pytest.fixture
def tagged(studio):
    """Two clips, whose samples are the same whatever the tags."""
    studio.write("a.y4m", studio.pan(2))
    studio.write("b.y4m", studio.pan(2) * 0.98)

    def make(ref_tags, dis_tags):
        sides = ("a", ref_tags), ("b", dis_tags)
        return [studio.ffmpeg(f"{n}.y4m", f"-c:v ffv1 {tags}", f"{n}.mkv") for n, tags in sides]

    return make


@pytest.mark.parametrize(
    ("ref_tags", "dis_tags", "options"),
    [
        (PQ, PQ, "transfer=pq"),
        ("", "-color_trc arib-std-b67", "transfer=hlg"),
        ("-colorspace smpte170m", "-colorspace bt709", "matrix=bt601"),
        ("-color_primaries smpte432", "", "primaries=p3"),
        ("-color_range pc", "-color_range pc", "range=full"),
        ("-chroma_sample_location topleft", "", "siting=topleft"),
    ],
)
def test_a_tag_acts_as_its_option(studio, tagged, ref_tags, dis_tags, options):
    def delta_e(pair, feature):
        return score(studio.run(*pair, *EXACT, "--feature", feature), "delta_e_itp")

    base = "-chroma_sample_location left "
    by_tag = delta_e(tagged(base + ref_tags, base + dis_tags), "delta_e_itp")
    assert by_tag == delta_e(["a.y4m", "b.y4m"], f"delta_e_itp={options}")
    assert by_tag != delta_e(["a.y4m", "b.y4m"], "delta_e_itp")


def test_an_unknown_matrix_stops_only_the_metrics_that_read_it(studio, tagged):
    pair = tagged("-colorspace ycgco", "-colorspace ycgco")
    studio.run(*pair)
    assert "option matrix" in studio.run(*pair, "--feature", "pu21_psnr", status=2).err
    result = studio.run(*pair, "--feature", "pu21_psnr=matrix=bt709")
    assert "primaries=bt709 (assumed), matrix=bt709," in note(result, "colour")


def test_the_hdr_warning_names_the_valid_metrics_and_spares_them(studio, tagged):
    pair = tagged(PQ, PQ)
    valid = ["--feature", "delta_e_itp", "--feature", "pu21_psnr"]
    result = studio.run(*pair, *valid, "--strict")
    assert "10000 cd/m2" in note(result, "display")
    for more, model, name in (
        (["--feature", "ssimulacra2"], False, "ssimulacra2"),
        ([], True, "VMAF"),
    ):
        warnings = studio.run(*pair, *valid, *more, model=model).log["warnings"]
        (message,) = (warning["message"] for warning in warnings if warning["code"] == "hdr")
        assert re.search(f"SDR: .*{name}.*valid for HDR are .*delta_e_itp.*pu21_psnr", message)


def write_png(name, rgb):
    height, width, _ = rgb.shape
    samples = "rgb24" if rgb.dtype == np.uint8 else "rgb48le"
    words = f"ffmpeg -v error -y -f rawvideo -pix_fmt {samples} -s {width}x{height} -i - {name}"
    subprocess.run(words.split(), input=rgb.tobytes(), check=True)
    return name


def write_planes(name, rgb):
    """R, G and B in the place of Y, Cb and Cr."""
    height, width, _ = rgb.shape
    layout = "444" if rgb.dtype == np.uint8 else "444p16"
    with open(name, "wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F25:1 C{layout}\nFRAME\n".encode())
        file.write(np.moveaxis(rgb, 2, 0).tobytes())
    return name


@pytest.fixture
def pictures(studio):
    return [np.stack(list(studio.pan(3, speed=9) * gain), 2).astype("u1") for gain in (1, 0.97)]


@pytest.mark.parametrize("backend", ["cpu", "emu"])
def test_an_rgb_pair_stays_rgb_while_other_metrics_get_their_yuv(studio, pictures, backend):
    pair = write_png("a.png", pictures[0]), write_png("b.png", pictures[1])
    both = studio.run(*pair, *EXACT, "--feature", "ssimulacra2", "--backend", backend)
    planes = write_planes("a.y4m", pictures[0]), write_planes("b.y4m", pictures[1])
    direct = studio.run(*planes, *EXACT, "--feature", "ssimulacra2=matrix=rgb")
    assert score(both, "ssimulacra2") == score(direct, "ssimulacra2")
    assert both.psnr == studio.run(*pair, *EXACT).psnr != direct.psnr


def test_a_conversion_to_yuv_is_listed_only_if_a_metric_reads_it(studio, pictures):
    pair = write_png("a.png", pictures[0]), write_png("b.png", pictures[1])
    assert studio.run(*pair, "--feature", "ssimulacra2").steps == [["rgb"], ["rgb"]]
    fovea = studio.build_dir / "fovea"
    words = [fovea, "-r", pair[0], "-d", pair[1], "-n", "--feature", "ssimulacra2"]
    summary = subprocess.check_output([*words, "--backend", "cpu", "-o", "rgb.json"], text=True)
    assert "ssimulacra2" in summary
    assert "to YUV" not in summary + Path("rgb.json").read_text()
    subprocess.run([fovea, "report", "rgb.json", "-q", "-o", "page.html"], check=True)
    assert '"whole": "' in Path("page.html").read_text()


def test_rgb_is_cropped_and_deepened_as_rgb(studio, pictures):
    ref, dis = pictures[0], pictures[1][8:48, 16:80].astype("u2") * 257 + 100
    flags = [*EXACT, "--feature", "delta_e_itp=matrix=rgb"]
    pair = write_png("a.png", ref), write_png("b.png", dis)
    planes = write_planes("a.y4m", ref[8:48, 16:80].astype("u2") * 257), write_planes("b.y4m", dis)
    cropped = studio.run(*pair, *flags, "--crop-ref", "64:40:16:8")
    assert score(cropped, "delta_e_itp") == score(studio.run(*planes, *flags), "delta_e_itp")


def test_rgb_and_yuv_encodes_of_one_picture_score_as_they_do_alone(studio, pictures):
    ref, png = write_png("a.png", pictures[0]), write_png("b.png", pictures[1])
    encodes = [studio.ffmpeg(png, "-pix_fmt yuvj420p", "b.jpg"), png]
    encodes += [studio.ffmpeg(png, "-vf scale=64:36", "small.png")]
    studio.assert_independent(ref, encodes, "--feature", "pu21_psnr")


def test_still_formats_are_taken_as_srgb(studio, pictures):
    png = write_png("a.png", pictures[0])
    jpeg, grey = studio.ffmpeg(png, "", "a.jpg"), studio.ffmpeg(png, "-pix_fmt gray", "grey.png")
    for pair in (jpeg, jpeg), (png, jpeg), (grey, grey):
        result = studio.run(*pair, "--feature", "ssimulacra2")
        assert "transfer=srgb (assumed)" in note(result, "colour")


@pytest.mark.parametrize(("missing", "fps"), [("skip", 12), ("hold", 24)])
def test_the_frame_rate_is_that_of_the_pairs(studio, missing, fps):
    """At the reference's rate, the frames that are left would seem to run faster."""
    half = studio.ffmpeg("src.y4m", f"-vf framestep=2 -r 12 {studio.LOSSY}", "half.mkv")

    def cvvdp(feature):
        flags = [*EXACT, "--missing", missing, "--frame_cnt", 8, "--feature", feature]
        return score(studio.run("src.y4m", half, *flags), "cvvdp")

    assert cvvdp("cvvdp") == cvvdp(f"cvvdp=fps={fps}") != cvvdp(f"cvvdp=fps={36 - fps}")
