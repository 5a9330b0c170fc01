"""Baselines, hulls, the formats for CI, and the command's habits."""

import csv
import json
import math
from pathlib import Path
from xml.etree import ElementTree

import pytest

PSNR = ("-n", "--feature", "psnr=enable_chroma=false:enable_mse=true", "--align", "index")
HALVING = 20 * math.log10(2)  # what twice the error costs in PSNR


@pytest.fixture
def encodes(run, write_clip):
    """Writes flat encodes, each as (error, kb/s), and returns their flags."""
    write_clip("ref.y4m", [0] * 4)

    def write(**rungs):
        flags = []
        for name, (error, rate) in rungs.items():
            write_clip(f"{name}.y4m", [error] * 4)
            flags += ["-d", f"{name}.y4m", "--bitrate", f"{rate}k"]
        return [*PSNR, *flags]

    return write


def test_a_baseline_is_matched_by_name(run, encodes):
    run(*encodes(a=(2, 100), b=(4, 50), gone=(8, 25)), "-o", "old.json")
    flags = (*encodes(b=(8, 40), a=(2, 100)), "--baseline", "old.json")
    log = run.log(*flags)
    old = log["encodes"][0]["baseline"]
    assert (old["path"], old["bitrate_percent"]) == ("b.y4m", pytest.approx(-20))
    assert old["scores"]["psnr_y"]["change"] == pytest.approx(-HALVING)
    assert log["only_in_baseline"] == ["gone.y4m"]
    assert ["b.y4m", "b.y4m", "-20.00%", "36.0896", "-6.0206"] in map(
        str.split, run(*flags).out.splitlines()
    )

    run(*flags, "--fail-drop", "psnr_y=6.03")
    failure = run(*flags, "--fail-drop", "psnr_y=6.02", status=3).err
    assert "b.y4m: psnr_y.mean went from" in failure
    assert "a.y4m" not in failure
    run(*flags, "--fail-drop", "mse_y.max=48")
    run(*flags, "--fail-drop", "mse_y.max=47", status=3)


def test_a_drop_that_cannot_be_judged_fails(run, encodes, write_clip):
    run(*encodes(a=(2, 100), b=(4, 50)), "-o", "old.json")
    gate = ("--baseline", "old.json", "--fail-drop", "psnr_y=1")
    assert "has this name" in run(*encodes(a=(2, 100), c=(1, 50)), *gate, status=3).err
    write_clip("a.y4m", [1] * 3)
    assert "cover different frames" in run(*PSNR, "-d", "a.y4m", *gate, status=3).err
    assert "needs --baseline" in run("--fail-drop", "vmaf=1", status=1).err


def test_a_smaller_spread_is_the_better_one(run, write_clip):
    write_clip("ref.y4m", [0] * 4)
    write_clip("uneven.y4m", [2, 8, 2, 8])  # a standard deviation of 6.02 dB
    write_clip("steady.y4m", [4] * 4)
    flags = ("-n", "--feature", "psnr", "--align", "index")
    gate = ("--fail-drop", "psnr_y.stddev=1")
    run(*flags, "-d", "steady.y4m", "-o", "steady.json")
    worse = ("-d", "uneven.y4m", "--baseline", "steady.json", "-o", "uneven.json")
    assert "went from 0 to 6.02" in run(*flags, *gate, *worse, status=3).err
    run(*flags, *gate, "-d", "steady.y4m", "--baseline", "uneven.json")

    rungs = ("-d", "uneven.y4m", "--bitrate", "100k", "-d", "steady.y4m", "--bitrate", "400k")
    log = run.log(*flags, *rungs, "--bitrate-at", "psnr_y.stddev=3.0103")
    assert log["ladders"][0]["bitrates_at"][0]["bitrate"] == pytest.approx(200e3, rel=1e-4)


def test_strict_fails_on_an_unlike_baseline(run):
    run.quick("-o", "old.json")
    flags = ("--frame_cnt", 2, "--baseline", "old.json", "--strict")
    assert "--allow mixed-logs" in run.quick(*flags, status=3).err
    run.quick(*flags, "--allow", "mixed-logs")


def test_a_gate_on_an_aggregate_that_is_switched_off_says_so(run):
    done = run("-n", "--feature", "psnr", "--fail-under", "apsnr_y=1", status=3)
    assert "apsnr_y was not computed" in done.err


def test_folders_tell_encodes_of_one_name_apart(run, encodes):
    for folder in "x", "y", "z", "today/x", "today/y", "today/w":
        Path(folder).mkdir(parents=True)
    run(*encodes(**{"x/a": (2, 9), "y/a": (4, 9)}), "-o", "old.json")
    now = encodes(**{"today/y/a": (4, 9), "today/w/a": (4, 9), "today/x/a": (2, 9)})
    log = run.log(*now, "--baseline", "old.json")
    paths = [encode.get("baseline", {}).get("path") for encode in log["encodes"]]
    assert paths == ["y/a.y4m", None, "x/a.y4m"]


def test_a_gate_on_the_bd_rate(run, encodes, ladders):
    run(*encodes(a=(2, 100), b=(4, 50)), "-o", "old.json")
    flags = (*encodes(a=(2, 110), b=(4, 55)), "--baseline", "old.json")
    log = run.log(*flags, "--fail-bd-rate", "10.1%")
    assert log["baseline_bd_rates"][0]["percent"] == pytest.approx(10)
    assert log["all_passed"]
    assert "is +10%" in run(*flags, "--fail-bd-rate", "psnr_y=9.9", status=3).err
    far = (*encodes(a=(16, 1), b=(32, 0.5)), "--baseline", "old.json")
    assert "do not overlap" in run(*far, "--fail-bd-rate", 5, status=3).err
    run(*PSNR, *ladders, "--fail-bd-rate", -49)
    run(*PSNR, *ladders, "--fail-bd-rate", -51, status=3)
    assert "two ladders" in run(*encodes(a=(2, 9), b=(4, 5)), "--fail-bd-rate", 5, status=3).err


def test_rungs_are_marked_by_name(run, encodes, write_clip):
    flags = encodes(low=(16, 100), mid=(8, 390), top=(4, 400), bad=(8, 500), cut=(1, 10))
    write_clip("cut.y4m", [1] * 2)
    flags += ["--fail-under", "psnr_y=30", "--bitrate-at", "psnr_y=30", "--bitrate-at", "psnr_y=50"]
    log = run.log(*flags, "--bd-curve", "hull", status=3)
    marks = [encode["hull"].get("psnr_y") for encode in log["encodes"]]
    assert [mark and mark["place"] for mark in marks] == ["on", "under", "on", "dominated", None]
    assert marks[3]["dominated_by"] == {"encode": 2, "path": "top.y4m"}
    assert log["smallest_passing"]["path"] == "mid.y4m"
    within, beyond = log["ladders"][0]["bitrates_at"]
    share = (30 - 20 * math.log10(255 / 16)) / (2 * HALVING)
    assert within["bitrate"] == pytest.approx(100e3 * 4**share)
    assert beyond["bitrate"] is None
    assert "the best rung reaches only 36.0896" in beyond["note"]
    text = run(*flags, status=3).out
    assert "PASS    dominated by top.y4m" in text
    assert "Smallest encode that passes: mid.y4m, at 390.0 kb/s" in text
    assert "on the pareto curve" in text


def test_the_formats_for_ci_keep_names_as_text(run, encodes):
    odd = '=a|*b*<i>,"_c_'
    flags = (*encodes(good=(2, 100), **{odd: (16, 50)}), "--fail-under", "psnr_y=30")
    run(*flags, "-o", "r.md", "-o", "junit.xml", "-o", "r.encodes.csv", status=3)

    lines = Path("r.md").read_text().splitlines()
    assert lines[0] == "## Video quality: FAIL"
    table = [line for line in lines if line.startswith("|")]
    assert len(table) == 4
    assert len({line.replace("\\|", "").count("|") for line in table}) == 1
    assert table[3].startswith(r'| =a\|\*b\*\<i\>,"\_c\_.y4m | 16x16 | 4 | 50.0 | 24.0484 |')

    suites = ElementTree.parse("junit.xml").getroot()
    assert (suites.get("tests"), suites.get("failures"), suites.get("errors")) == ("4", "1", "0")
    (failed,) = suites.findall(".//testcase[failure]")
    assert failed.attrib == {"classname": f"{odd}.y4m", "name": "--fail-under psnr_y.mean=30"}

    rows = list(csv.DictReader(Path("r.encodes.csv").read_text().splitlines()))
    assert [(row["encode"], row["bitrate"], row["mse_y.mean"], row["passed"]) for row in rows] == [
        ("good.y4m", "100000", "4.000000", "1"),
        (f"'{odd}.y4m", "50000", "256.000000", "0"),
    ]


def test_an_aggregate_has_a_column_and_no_pooling(run):
    flags = ("-n", "--feature", "psnr=enable_apsnr=true", "-d", "dis.y4m", "ref.y4m")
    expected = run.log(*flags)["encodes"][0]["aggregate_metrics"]["apsnr_y"]
    done = run(*flags, "--fail-under", "apsnr_y=40", status=3)
    headings, row = (line.split() for line in done.out.splitlines()[1:3])
    assert row[headings.index("apsnr_y")] == f"{expected:.4f}"
    assert "dis.y4m: apsnr_y is " in done.err


def test_an_aggregate_keeps_its_column_if_the_first_encode_fails(run):
    Path("empty.y4m").write_bytes(b"")
    done = run("-n", "--feature", "psnr=enable_apsnr=true", "-d", "empty.y4m", "dis.y4m", status=2)
    assert "apsnr_y" in done.out.splitlines()[1].split()


def test_a_flag_picks_the_kind_of_xml(run):
    run.quick("--junit", "-o", "a.xml", "-o", "b.json")
    assert ElementTree.parse("a.xml").getroot().tag == "testsuites"
    assert json.loads(Path("b.json").read_text())["frames"]


def test_an_extension_of_another_format_gets_a_warning(run):
    assert "chart.PNG: Fovea writes no .PNG files" in run.quick("-o", "chart.PNG").err
    assert not run.quick("-o", "scores.log").err


def test_lists_and_short_names_do_what_they_say(run):
    models = ("-m", "vmaf_v0.6.1", "-m", "vmaf_v0.6.1neg", "-m", "vmaf_v0.6.1neg:disable_clip")
    log = run.log("-d", "dis.y4m", "ref.y4m", *models, "--feature", "psnr=enable_mse=true,ssim")
    assert len(log["encodes"]) == 2
    main = ["vmaf", "vmaf_v0.6.1neg", "vmaf_v0.6.1neg_2", "psnr_y", "float_ssim"]
    assert list(log["encodes"][0]["worst"]) == main
    for features in ("--feature", "psnr,ssim"), ():
        assert "float_ssim.mean is" in run(*features, "--fail-under", "ssim=0.9", status=3).err


@pytest.mark.parametrize(
    ("words", "status", "hint"),
    [
        ("--fail_under vmaf=1", 1, "did you mean --fail-under?"),
        ("--frame-cnt 1", 1, "did you mean --frame_cnt?"),
        ("--feature pnsr", 2, "did you mean psnr?"),
        ("--feature psnr_y", 2, "did you mean psnr?"),
        ("--feature psnr=enable_mes=true", 0, "did you mean enable_mse?"),
        ("-m vmaf_0.6.1neg", 2, "did you mean vmaf_v0.6.1neg?"),
        ("--fail-under VMAF=1", 1, "did you mean vmaf?"),
        ("--fail-under vmaf.harmonic=1", 1, "did you mean vmaf.harmonic_mean?"),
        ("--fail-under psnr_y=1", 1, "it comes from --feature psnr"),
    ],
)
def test_a_near_miss_suggests_the_name(run, words, status, hint):
    assert hint in run(*words.split(), status=status).err


def test_verbose_says_why(run, write_clip):
    assert "dis.y4m: auto stays on the CPU" in run.quick("--backend", "auto", "--verbose").err
    assert not run.quick("--backend", "auto").err
    write_clip("ref.y4m", [0] * 4, rate="50:1")
    write_clip("dis.y4m", [1] * 2)
    assert "pairing: dis.y4m: is paired by time" in run.quick("--align=time", "--verbose").err
