"""Scores on Windows are the same bits as on Linux."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import clips
import pytest
from test_conformance import GROUPS

ROOT = Path(__file__).resolve().parents[2]
METRICS = sorted(
    name
    for listing in ROOT.glob("src/metrics/*/meson.build")
    for line in re.findall(r"^metrics \+= .*", listing.read_text(), re.M)
    for name in re.findall(r"'(\w+)'", line)
    if name != "null"
)


def assert_same_bits(windows, fovea, pair, *flags, backend="cpu"):
    native = clips.score(fovea, pair, "--backend", "cpu", *flags)
    words = ["-r", pair[0], "-d", pair[1], "-q", "--precision", "max", "--backend", backend]
    log = json.loads(windows.run(*words, "--json", "-o", "-", *flags).stdout)
    assert native["frames"]
    assert "cpu-fallback" not in [warning["code"] for warning in log["warnings"]]
    for key in ("frames", "pooled_metrics", "aggregate_metrics"):
        assert log[key] == native[key]


def test_logarithms_and_powers_round_as_on_linux(windows):
    source = Path(__file__).with_name("math_bits.c")
    subprocess.run(["cc", "-O2", "-ffp-contract=off", source, "-lm", "-o", "native"], check=True)
    native = subprocess.check_output(["./native"]).splitlines()
    assert native
    assert windows.run(program="tests/windows/math_bits").stdout.splitlines() == native


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("depth", [10, pytest.param(8, marks=pytest.mark.full)])
def test_metric(name, depth, windows, fovea, build_dir, tmp_path):
    metric = clips.registry(build_dir)[name]
    pair = clips.write_pair(build_dir, tmp_path, metric["width"], metric["height"], depth)
    for sample in metric["samples"][: 1 if depth == 10 else None]:
        assert_same_bits(windows, fovea, pair, *clips.feature_flags(name, sample))


@pytest.mark.parametrize("backend", ["cpu", "scalar", "emu"])
def test_model(backend, windows, fovea, build_dir, tmp_path):
    pair = clips.write_pair(build_dir, tmp_path, 96, 64)
    model = f"path={ROOT / 'src/model/stand-in.json'}"
    assert_same_bits(windows, fovea, pair, "--model", model, backend=backend)


@pytest.mark.parametrize("scaler", ["bicubic", "lanczos"])
def test_scaling(scaler, windows, fovea, build_dir, tmp_path):
    pair = [clips.write_pair(build_dir, tmp_path, *size)[0] for size in ((200, 120), (85, 51))]
    assert_same_bits(windows, fovea, pair, "-n", "--feature", "psnr", "--scaler", scaler)


def test_libvmaf_dll_in_a_program_with_a_decimal_comma(windows):
    env = {"WINEPATH": windows.path(windows.build / "compat/libvmaf")}
    model = ROOT / "src/model/stand-in.json"
    done = windows.run(model, "log.json", program="tests/windows/libvmaf_client", env=env)
    score = json.loads(Path("log.json").read_text())["frames"][0]["metrics"]["vmaf"]
    assert 0 < score < 100
    assert int(done.stdout) == int(score * 1000)


@pytest.mark.parametrize(
    ("path", "prefix"), [("src/libfovea.dll", "fovea_"), ("compat/libvmaf/libvmaf.dll", "vmaf_")]
)
def test_a_dll_exports_what_linux_does_and_needs_only_windows(path, prefix, windows, build_dir):
    table = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", windows.build / path])
    exported = set(re.findall(r"^\t\[ *\d+\] (\w+)$", table.decode(), re.M))
    native = subprocess.check_output(["nm", "-DUj", (build_dir / path).with_suffix(".so")])
    assert exported
    assert exported == {name for name in native.decode().split() if name.startswith(prefix)}
    needed = set(re.findall(r"DLL Name: (\S+)", table.decode().replace("DLL\n", "dll\n")))
    assert needed <= {"KERNEL32.dll", "msvcrt.dll", "ADVAPI32.dll"}


@pytest.mark.full
def test_the_self_test(windows):
    windows.run("--self-test", "--backend", "cpu")


def run_check(script, windows, *flags):
    command = [sys.executable, script, shlex.join(map(str, windows.words())), *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr[-2000:]


@pytest.mark.full
@pytest.mark.parametrize(
    "check", [*(f"check --group {group}" for group in GROUPS), "check-perceptual", "check-hdr"]
)
@pytest.mark.usefixtures("with_ffmpeg")
def test_conformance(check, windows, fovea, shared):
    name, *flags = check.split()
    same_as = ["--same-as", shlex.quote(str(fovea))]
    status, output = run_check(shared / "conformance" / name, windows, *flags, *same_as)
    assert status == 0, output


@pytest.mark.full
@pytest.mark.parametrize("name", ["check", "files", "verdicts"])
@pytest.mark.usefixtures("with_ffmpeg")
def test_scenarios(name, windows, shared):
    _, output = run_check(shared / "scenarios" / name, windows)
    assert re.search(r"^[1-9]\d* passed", output, re.M), output
    # Wine takes a Unix FIFO that has no writer yet for an empty file.
    # test_one_program_feeds_two_named_pipes is that scenario with the pipes of Windows.
    assert set(re.findall(r"^FAIL (\w+)", output, re.M)) <= {"one_producer_feeds_two_pipes"}, output
