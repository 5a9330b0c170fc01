"""The build for 64-bit Arm that `make arm` leaves in build-arm, under qemu."""

import ast
import configparser
import os
import re
import shlex
import subprocess
from pathlib import Path

import clips
import pytest
from test_conformance import GROUPS, check

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build-arm"
OVERVIEW = (ROOT / "docs/metrics.md").read_text().split("table: overview")[1].split("<!-- end")[0]
WITH_NEON = re.findall(r"^\| `(?!null)(\w+)`(?!.*no NEON code)", OVERVIEW, re.M)
IN_INTEGERS = ["adm", "cambi", "motion", "psnr", "vif"]
PROGRAMS = sorted(
    f"{source.parent.name}_{source.stem}"
    for source in ROOT.glob("tests/*/*.c")
    if re.search(r"^TEST_MAIN|run_tests_named\(argc", source.read_text(), re.M)
    and source.parent.name not in ("faults", "load")  # slow, and the same on every processor
)


@pytest.fixture(scope="session")
def qemu():
    if not (BUILD / "fovea").exists():
        pytest.skip("there is no build for Arm; `make arm` makes one")
    cross_file = configparser.ConfigParser()
    cross_file.read(ROOT / "tools/aarch64.ini")
    return ast.literal_eval(cross_file["binaries"]["exe_wrapper"])


@pytest.fixture(scope="session")
def arm_fovea(qemu, tmp_path_factory):
    script = tmp_path_factory.mktemp("arm") / "fovea"
    script.write_text(f'#!/bin/sh\nexec {shlex.join([*qemu, str(BUILD / "fovea")])} "$@"\n')
    script.chmod(0o755)
    return script


def run_program(qemu, program, *arguments, **settings):
    # The long forms of the sweeps would take an hour under qemu.
    env = {name: value for name, value in os.environ.items() if name != "FOVEA_TEST_FULL"}
    command = [*qemu, BUILD / "tests" / program, *arguments]
    result = subprocess.run(
        command, cwd=ROOT, env=env | settings, capture_output=True, text=True, errors="replace"
    )
    assert result.returncode == 0, (result.stdout + result.stderr)[-6000:]
    return result.stdout


def test_integer_metrics_have_neon():
    assert set(IN_INTEGERS) <= set(WITH_NEON)


@pytest.mark.parametrize("name", WITH_NEON)
@pytest.mark.parametrize("form", ["brief", pytest.param("full", marks=pytest.mark.full)])
def test_neon_equals_scalar(name, form, qemu):
    """Floating point is slow under qemu, so only its sweeps have a brief form."""
    brief = {"FOVEA_TEST_BRIEF": "1"} if form == "brief" and name not in IN_INTEGERS else {}
    output = run_program(qemu, "metrics_registry", f"simd_equals_scalar:{name}", **brief)
    assert "SKIPPED" not in output


def test_operations_equal_scalar(qemu):
    assert "SKIPPED" not in run_program(qemu, "ops_planes")


@pytest.mark.parametrize("depth", [8, 10, 16])
@pytest.mark.parametrize("name", IN_INTEGERS)
def test_scores_equal_the_native_ones(name, depth, arm_fovea, fovea, build_dir, tmp_path):
    metric = clips.registry(build_dir)[name]
    pair = clips.write_pair(build_dir, tmp_path, metric["width"], metric["height"], depth)
    flags = [flag for sample in metric["samples"] for flag in clips.feature_flags(name, sample)]
    arm, native = (
        clips.score(program, pair, "--backend", "cpu", *flags) for program in (arm_fovea, fovea)
    )
    assert arm["frames"] == native["frames"]


@pytest.mark.full
@pytest.mark.parametrize("program", PROGRAMS)
def test_c_program(program, qemu):
    if not (BUILD / "tests" / f"{program}.p").exists():
        pytest.skip("the build for Arm leaves this program out")
    if program == "os_wait":
        pytest.skip("qemu itself aborts when select() is given a descriptor from 1024 on")
    run_program(qemu, program, FOVEA_TEST_BRIEF="1")


@pytest.mark.full
@pytest.mark.parametrize("group", GROUPS)
def test_conformance_equals_scalar(group, shared, arm_fovea):
    check(shared, arm_fovea, group, "--backend cpu", same_as="--backend scalar")
