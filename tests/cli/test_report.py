"""fovea report: that logs give back the live run, and that unlike or broken ones are refused."""

import json
import re
import subprocess
from pathlib import Path

import pytest

PSNR = ("-n", "--feature", "psnr=enable_apsnr=true")
EXTENSIONS = ("json", "xml", "csv", "sub", "html", "md", "junit.xml", "encodes.csv")


def outputs(name):
    return [word for extension in EXTENSIONS for word in ("-o", f"{name}.{extension}")]


def assert_same_outputs(live, saved):
    assert (saved.out, saved.err) == (live.out, live.err)
    for extension in EXTENSIONS:
        assert Path(f"saved.{extension}").read_text() == Path(f"live.{extension}").read_text()


def write_libvmaf_log(path, scores, motion=None):
    rows = [{"frameNum": n, "metrics": {"vmaf": score}} for n, score in enumerate(scores)]
    for row, value in zip(rows, motion or [], strict=False):
        row["metrics"] = {"integer_motion2": value, **row["metrics"]}
    Path(path).write_text(json.dumps({"version": "3.2.0", "fps": 9.5, "frames": rows}))


@pytest.mark.parametrize("flags", [(), ("--subsample", 3), ("--size", "64x48"), ("--frame_cnt", 1)])
def test_a_report_on_one_encode_equals_the_live_run(run, clip, report, flags):
    Path("ref.y4m").write_bytes(clip(frames=8).y4m())
    Path("dis.y4m").write_bytes(clip(frames=5, seed=2).y4m())
    gates = ("--fail-under", "psnr_y.p5=50", "--fail-over", "apsnr_y=90", "--min-coverage", 90)
    gates += ("--fail-under", "VMAF_integer_feature_adm2_score=0")
    live = run("--feature", "psnr=enable_apsnr=true", *flags, *gates, *outputs("live"), status=3)
    assert_same_outputs(live, report("live.json", *gates, *outputs("saved"), status=3))


def test_a_report_on_ladders_equals_the_live_run(run, ladders, report):
    run(*PSNR, *ladders, "-o", "old.json")
    flags = ("--fail-under", "psnr_y=33", "--bitrate-at", "psnr_y=38", "--bd-curve", "hull")
    flags += ("--fail-drop", "psnr_y=0", "--fail-bd-rate", 0, "--baseline", "old.json")
    live = run(*PSNR, *ladders, *flags, *outputs("live"), status=3)
    assert_same_outputs(live, report("live.json", *flags, *outputs("saved"), status=3))


def test_an_incomplete_log_stays_incomplete(run, report):
    Path("cut.y4m").write_bytes(Path("dis.y4m").read_bytes()[:-100])
    live = run(*PSNR, "-d", "dis.y4m", "cut.y4m", *outputs("live"), status=2)
    assert_same_outputs(live, report("live.json", *outputs("saved"), status=2))


def test_only_the_stills_need_the_files(run, report):
    run(*PSNR, "-o", "log.json", "-o", "live.html")
    assert '"whole": "' in Path("live.html").read_text()
    Path("dis.y4m").unlink()
    page = report("log.json", "--html").out
    assert '"whole": "' not in page
    assert "dis.y4m: there is no such file here" in page


def test_a_map_is_not_drawn_again_without_its_options(run, report):
    run("-n", "--feature", "ssim=scale=2", "-o", "log.json", "-o", "live.html")
    assert '"map": {' in Path("live.html").read_text()
    page = report("log.json", "--html").out
    assert '"map": {' not in page
    assert "only a live run can make it" in page


def test_separate_logs_merge_into_the_live_comparison(run, ladders, report):
    live = run.log(*PSNR, *ladders)
    words = [word for word in ladders[2:] if word != "-d"]
    for path in (word for word in words if word.endswith(".y4m")):
        run(*PSNR, "--align", "index", "-d", path, "-o", path.replace("y4m", "json"))
    logs = [word.replace("y4m", "json") for word in words]
    merged = json.loads(report(*logs, "--json", "--precision", "max").out)
    assert {**merged, "fps": 0} == {**live, "fps": 0}


@pytest.mark.parametrize("precision", ["legacy", 3])
def test_rounding_changes_no_verdict(run, report, precision):
    mean = run.log(*PSNR)["pooled_metrics"]["psnr_y"]["mean"]
    run(*PSNR, "-o", "rounded.json", "--precision", precision)
    report("rounded.json", "--fail-under", f"psnr_y={mean!r}", "--fail-over", f"psnr_y={mean!r}")
    report("rounded.json", "--fail-under", f"psnr_y={mean + 1e-13!r}", status=3)


def test_an_infinite_score_stays_infinite(run, report):
    gate = ("--fail-under", "psnr_hvs=99")
    run("-n", "--feature", "psnr_hvs", "-d", "ref.y4m", *gate, "-o", "same.json")
    assert json.loads(Path("same.json").read_text())["frames"][0]["metrics"]["psnr_hvs"] is None
    report("same.json", *gate)


def test_an_edited_score_wins_over_its_exact_copy(run, report):
    run(*PSNR, "-o", "log.json")
    log = json.loads(Path("log.json").read_text())
    log["frames"][1]["metrics"]["psnr_y"] = 1.5
    Path("log.json").write_text(json.dumps(log, sort_keys=True))
    assert json.loads(report("log.json", "--json").out)["pooled_metrics"]["psnr_y"]["min"] == 1.5


def test_a_baseline_of_six_decimals_shows_no_change_in_the_same_encode(run):
    run("-o", "old.json")
    log = json.loads(Path("old.json").read_text())
    del log["exact"]
    Path("old.json").write_text(json.dumps(log))
    run("--baseline", "old.json", "--fail-drop", "integer_motion2=0")


def test_libvmafs_logs_are_read(run, report):
    write_libvmaf_log("a.json", [90, 80, 70])
    write_libvmaf_log("b.json", [95, 94, 93])
    words = ("a.json", "--bitrate", "1M", "b.json", "--bitrate", "2M", "--fail-under", "vmaf.p5=72")
    done = report(*words, "--json", status=3)
    log = json.loads(done.out)
    assert [encode["gates"][0]["value"] for encode in log["encodes"]] == pytest.approx([71, 93.1])
    assert log["smallest_passing"] == {"encode": 1, "path": "b.json"}
    assert "a.json: vmaf.p5 is 71" in done.err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("-r", "other.y4m"), "the references differ"),
        (("--size", "64x48"), "48x36 and 64x48"),
        (("--subsample", 3), "--subsample"),
        (("--frame_cnt", 2), "frames 0-3 and 0-1"),
        (("-m", "vmaf_v0.6.1:enable_transform"), "'' and 'enable_transform'"),
        (("-m", "path=own.json"), "the models named vmaf differ"),
    ],
)
def test_unlike_logs_are_not_mixed_silently(run, clip, report, root, flags, words):
    Path("other.y4m").write_bytes(clip(seed=3).y4m())
    Path("own.json").write_bytes((root / "tests/release/6091235/model.json").read_bytes())
    Path("second.y4m").write_bytes(Path("dis.y4m").read_bytes())
    run("-o", "a.json")
    run("-d", "second.y4m", *flags, "-o", "b.json")
    refusal = report("a.json", "b.json", status=2).err
    assert words in refusal
    assert "--mix" in refusal
    assert "[mixed-logs]" in report("a.json", "b.json", "--mix").err
    gate = ("b.json", "--baseline", "a.json", "--fail-drop", "vmaf=100")
    assert words in report(*gate, status=3).err


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (("--feature", "ssim"), ("--feature", "ssim=enable_db=true"), "'' and 'enable_db=true'"),
        (("--crop", "32:32:0:0"), ("--crop", "32:32:8:2"), "crops of the reference differ"),
        (("--size", "64x48"), ("--size", "64x48", "--scaler", "area"), "bicubic and area"),
    ],
)
def test_differences_that_no_name_or_size_shows(run, report, build_dir, first, second, words):
    if "--scaler" in second and not (build_dir / "fovea-ffmpeg.so").exists():
        pytest.skip("other scalers than bicubic need the FFmpeg plug-in")
    run(*PSNR, "--stretch", *first, "-o", "a.json")
    run(*PSNR, "--stretch", *second, "-o", "b.json")
    assert words in report("a.json", "b.json", status=2).err
    gate = ("b.json", "--baseline", "a.json", "--fail-drop", "psnr_y=100")
    assert words in report(*gate, status=3).err
    report(*gate, "--mix")


def test_options_that_change_no_score_or_are_not_logged_are_alike(run, report):
    run("-n", "--feature", "psnr=min_sse=0.5", "-o", "a.json")
    run(
        "-n", "--feature", "psnr=enable_mse=true:reduced_hbd_peak=false:min_sse=.50", "-o", "b.json"
    )
    report("a.json", "b.json")
    log = json.loads(Path("a.json").read_text())
    assert log["run"]["metrics"][0].pop("options") == "min_sse=0.5"
    Path("older.json").write_text(json.dumps(log))
    report("older.json", "b.json")


def test_motion_tells_the_references_of_libvmafs_logs_apart(run, report):
    write_libvmaf_log("a.json", [90] * 5, motion=[0, 4, 5, 4, 4])
    write_libvmaf_log("b.json", [80] * 5, motion=[0, 4, 5, 4, 4])
    write_libvmaf_log("c.json", [70] * 5, motion=[0, 1, 9, 1, 1])
    assert not report("a.json", "b.json").err
    assert "motion" in report("a.json", "c.json", status=2).err
    assert "[repeated-encode]" in report("a.json", "a.json").err


def test_a_log_reads_as_windows_saves_it_and_from_a_pipe(run, report):
    expected = run(*PSNR, "-o", "log.json").out
    text = Path("log.json").read_bytes()
    assert report("-", input=b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")).out == expected
    assert "UTF-16" in report("-", input=text.decode().encode("utf-16"), status=2).err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty or cut short"),
        ('{"frames": [{"frameNum": 0, "metr', "empty or cut short"),
        ("<VMAF>", "not a JSON log"),
        ('{"model_dict": {}}', 'no "frames"'),
        ('{"frames": []} {}', "line 1, column 16: expected the end"),
        ('{"frames": [\n\n  {"frameNum": 0, "metrics": {"vmaf": nan}}]}', "line 3, column 41"),
        ('{"frames": [{"frameNum": 0, "metrics": {"vmaf": "9"}}]}', '"vmaf" is not a number'),
        ('{"frames": [{"frameNum": 4, "metrics": {}}]}', "where frame 0 should"),
        ('{"frames": [{"frameNum": 1e9, "metrics": {}}]}', "must be from 0 to 16777215"),
        ('{"frames": [], "coverage": 1}', '"coverage" is not an object'),
        ('{"frames": [], "run": {"scored": {"frames": 9}}}', "9 frames were scored"),
        ('{"encodes": [' + ",".join(['{"frames": []}'] * 257) + "]}", "limit of 256"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_log_is_named_with_its_fault(run, report, text, words):
    Path("bad.json").write_text(text)
    done = report("bad.json", "-o", "out.md", status=2)
    assert done.err.startswith("fovea: bad.json: ")
    assert words in done.err
    assert not Path("out.md").exists()


def test_mistakes_on_the_command_line(run, report, fovea):
    run(*PSNR, "-o", "log.json")
    assert "needs JSON logs" in report(status=1).err
    assert "name the new logs first" in report("--baseline", "a", "b", status=1).err
    assert "would overwrite" in report("log.json", "-o", "log.json", status=1).err
    assert "did you mean psnr_y?" in report("log.json", "--fail-under=pnsr_y=1", status=1).err
    assert "takes no -r" in report("log.json", "-r", "ref.y4m", status=1).err
    shown = report("--help").out
    assert "fovea report LOG" in shown
    for flag in re.findall(r"--[\w-]+", shown):
        assert (
            "unknown"
            not in subprocess.run(report.words(flag), capture_output=True, text=True).stderr
        )
    assert b"did you mean report?" in subprocess.run([fovea, "reprot"], capture_output=True).stderr
