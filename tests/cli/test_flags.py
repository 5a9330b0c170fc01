"""Flags, option strings and what the command prints."""

import json
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

RAW = ["-w", "48", "-h", "36", "-p", "420", "-b", "8"]


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--threads", "many"], "--threads"),
        (["--threads", "-1"], "--threads"),
        (["--subsample", "2x"], "--subsample"),
        (["--cpumask", ""], "--cpumask"),
        (["--frame_cnt", "4294967296"], "--frame_cnt"),
        (["--frobnicate"], "--frobnicate"),
        (["--frame"], "ambiguous"),
        (["-qz"], "-z"),
        (["--json=yes"], "takes no value"),
        (["--output"], "needs a value"),
        (["stray.y4m"], "stray.y4m"),
        (["--", "stray.y4m"], "stray.y4m"),
        (RAW[:6], "--bitdepth"),
        ([*RAW, "-p", "411"], "411"),
        ([*RAW, "-b", "7"], "--bitdepth"),
        ([*RAW, "-w", "32769"], "32768"),
        (["-r", "-", "-d", "-"], "standard input"),
        (["-d", "-", "-d", "-"], "standard input"),
        (["-d", "dis.y4m"] * 257, "256 encodes"),
        (["--ladder", "late"], "needs an encode"),
        (["--ladder", "a", "--ladder", "b", "-d", "dis.y4m"], "--ladder a"),
        (["--ladder", "", "-d", "dis.y4m"], "a name"),
        *(
            (["--fail-under", gate], "NAME")
            for gate in ("vmaf", "vmaf=", "=9", "vmaf=9x", "vmaf=nan")
        ),
        (["-m", "name=x"], "version= or path="),
        (["-m", "version=vmaf_v0.6.1:phone_model"], "phone_model"),
        (["-m", "version=vmaf_v0.6.1:disable_clip=yes"], "true or false"),
        (["-m", "version="], "needs a value"),
        (["-m", "version=a"] * 33, "32 models"),
        (["--feature", "motion=debug"], "KEY=VALUE"),
        (["--feature", "=debug=true"], "name"),
        (["--feature", "motion=" + "a=b:" * 65], "64 options"),
        (["-n"], "nothing to score"),
        (["--precision", "18"], "--precision"),
        (["--precision", "0"], "--precision"),
        (["--backend", "vulkan"], "vulkan"),
        (["--backend", "cuda", "--no_cuda"], "forbidden"),
        (["--backend", "cuda", "--gpumask", "1"], "forbidden"),
        (["--hip_device", "1"], "contradicts"),
        (["--aom_ctc", "proposed"], "v7.0"),
        (["--nflx_ctc", "v2.0"], "v1.0"),
        (["--list", "cheeses"], "cheeses"),
    ],
)
def test_usage_errors_name_the_cause(run, args, words):
    done = run(*args, status=1)
    assert words in done.err
    assert not done.out


def test_inputs_are_required(fovea):
    done = subprocess.run([fovea], capture_output=True, text=True)
    assert done.returncode == 1
    assert "-r REFERENCE" in done.stderr


def test_help_and_manual_cover_every_flag(run, root):
    tables = "".join(path.read_text() for path in root.glob("cli/flags_*.c"))
    flags = re.findall(r'\{"([\w-]+)", \w+_argument', tables)
    assert len(flags) > 30
    shown, manual = run("--help").out, (root / "docs/usage.md").read_text()
    assert set(flags) - set(re.findall(r"--([\w-]+)", shown)) == {"no_vulkan"}
    assert set(flags) <= set(re.findall(r"--([\w-]+)", manual))


def test_version_is_that_of_the_logs(run):
    assert run("-v").out.strip() == run.quick_log()["version"]


def test_list(run):
    assert "vmaf_v0.6.1neg" in run("--list", "models").out
    assert "motion" in run("--list=metrics").out
    assert "motion_fps_weight" in run("--list", "motion").out
    assert "scalar" in run("--list", "devices").out
    everything = run("--list").out
    assert all(word in everything for word in ("vmaf_v0.6.1", "motion_fps_weight", "scalar"))


def test_prefixes_c_numbers_and_the_last_flag_winning(run):
    frames = run.frames("-r", "absent", "--ref=ref.y4m", "--frame_cnt", "0x3", "--cpumask", "-1")
    assert len(frames) == 3
    assert run.frames("-c", "anything", "--no_vulkan", "--frame_cnt", "0") == run.frames()


def test_subsampling_keeps_the_scores_of_a_full_run(run):
    assert run.frames("--subsample", "2") == run.frames()[::2]


@pytest.mark.parametrize("flags", [["--gpumask", "1"], ["--no_cuda", "--no_sycl", "--no_hip"]])
def test_forbidding_gpus_leaves_the_cpu(run, flags):
    log = run.quick_log("--backend", "auto", "--no_metal", *flags)
    assert [metric["backend"] for metric in log["run"]["metrics"]] == ["cpu"]


def test_a_missing_device_is_a_failure(run):
    assert "cuda" in run.quick("--backend", "auto", "--cuda_device", "99", status=2).err.lower()


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("C:/m.json", "C:/m.json"),
        ("C\\:/m.json", "C:/m.json"),
        ("C:\\m.json", "C:\\m.json"),
        ("a=b/m.json", "a=b/m.json"),
        ("12\\:30.json", "12:30.json"),
    ],
)
def test_model_paths_keep_colons_and_equals_signs(run, written, path):
    assert f"'{path}'" in run("-m", f"path={written}:name=x", status=2).err


def test_model_items_reach_the_model(run):
    run.needs_metric("adm", "vif")
    log = run.log(
        *("-d", "ref.y4m", "-m", "version=vmaf_v0.6.1:name=clipped"),
        *("-m", "version=vmaf_v0.6.1:name=free:disable_clip:vif.vif_enhn_gain_limit=1.0"),
    )
    scores = log["frames"][1]["metrics"]
    assert scores["clipped"] == 100 < scores["free"]
    assert "integer_vif_scale0_egl_1" in scores
    assert [model["name"] for model in log["run"]["models"]] == ["clipped", "free"]
    assert re.fullmatch("[0-9a-f]{64}", log["run"]["models"][0]["sha256"])


def test_no_prediction_keeps_a_named_models_features(run):
    run.needs_metric("adm", "vif")
    columns = run.log("-n", "-m", "version=vmaf_v0.6.1")["pooled_metrics"]
    assert "integer_adm2" in columns
    assert "vmaf" not in columns


def test_a_collection_loads_by_path_without_a_message(run, shared):
    run.needs_metric("adm", "vif")
    done = run("-m", f"path={shared}/models/vmaf_b_v0.6.3.json")
    assert not done.err
    assert "vmaf_ci_p95_lo" in done.out


def test_a_request_that_is_dropped_gets_a_warning(run):
    run.needs_metric("float_ssim")
    log = run.log("-n", "--feature", "float_ssim", "--feature", "float_ssim=enable_db=true")
    assert any("float_ssim" in warning["message"] for warning in log["warnings"])


def test_chroma_aggregates_are_left_out_without_chroma(run):
    run.needs_metric("psnr")
    log = run.log("-n", "--feature", "psnr=enable_chroma=false:enable_apsnr=true")
    assert list(log["aggregate_metrics"]) == ["apsnr_y"]


@pytest.mark.parametrize("threads", [0, 3])
def test_too_small_a_picture_fails_with_the_minimum(run, clip, threads):
    Path("tiny.y4m").write_bytes(clip(size=(2, 2)).y4m())
    done = run.quick("-r", "tiny.y4m", "-d", "tiny.y4m", "--threads", threads, status=2)
    least = re.search(r"Smallest picture: (\d+)", run("--list", "motion").out)[1]
    assert "tiny.y4m" in done.err
    assert re.search(rf"\b{least}(x|\b)", done.err)


def test_an_unknown_metric_is_named(run):
    assert "sparkle" in run("-n", "--feature", "sparkle", status=2).err


@pytest.mark.parametrize(("shallow", "deep"), [(8, 10), (10, 12)])
def test_aom_v6_shifts_the_shallower_input(run, clip, shallow, deep):
    run.needs_metric("adm", "vif", "psnr", "ciede", "float_ms_ssim", "psnr_hvs", "cambi")
    low, high = (clip(2, (352, 288), depth=depth) for depth in (shallow, deep))
    high.frames = [[plane << (deep - shallow) for plane in frame] for frame in low.frames]
    Path("ref.y4m").write_bytes(high.y4m())
    Path("dis.y4m").write_bytes(low.y4m())
    shifted = run.log("--aom_ctc", "v6.0")["frames"]
    assert shifted == run.log("--aom_ctc", "v6.0", "-d", "ref.y4m")["frames"]


def test_summary_goes_to_stdout_unless_the_log_does(run):
    mean = run.quick_log()["pooled_metrics"]["integer_motion2"]["mean"]
    row = re.compile(rf"^integer_motion2 +{mean:.6f} ", re.MULTILINE)
    done = run.quick()
    assert row.search(done.out)
    assert not done.err
    for flags in (["--json"], ["--json", "-o", "-"], ["--json", "-o", "/dev/stdout"]):
        done = run.quick(*flags)
        assert len(json.loads(done.out)["frames"]) == 4
        assert row.search(done.err)
    done = run.quick("-q")
    assert (done.out, done.err) == ("", "")


def test_default_model_is_summarised(run):
    run.needs_metric("adm", "vif")
    assert re.search(r"^vmaf +\d+\.\d{6} .*vmaf_v0.6.1$", run().out, re.MULTILINE)


def test_progress_bar_on_a_terminal(run):
    screen, terminal = pty.openpty()
    run.quick(stderr=terminal)
    shown = b""
    while not shown.endswith(b"\r\x1b[K"):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert re.search(rb"\[#+-+\] 1/4 +[\d.]+ fps +0:\d\d:\d\d left", shown)
