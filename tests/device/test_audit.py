"""The scratch audit, on the kernels of audit_planted.h."""

import os
import re
import subprocess
import sys

import pytest

PLANTED = "src/device/sycl/planted.so"


@pytest.fixture
def audit(root, build_dir, tmp_path):
    if not (build_dir / PLANTED).exists():
        pytest.skip("this build has no SYCL plug-in (tools/toolchain sycl)")

    def call(*flags, ratchet="", **settings):
        (tmp_path / "ratchet").write_text(ratchet)
        command = [sys.executable, root / "tools/audit.py", build_dir, "--sycl-plugin", PLANTED]
        command += ["--ratchet", tmp_path / "ratchet", *flags]
        result = subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)
        if "ocloc is missing" in result.stderr:
            pytest.skip("there is no ocloc (tools/toolchain ocloc)")
        result.faults = dict(re.findall(r"^audit: planted/(\w+) (.*)", result.stderr, re.MULTILINE))
        return result

    return call


def test_planted_faults_are_caught(audit):
    result = audit()
    assert result.returncode == 1
    assert re.search(r"^planted/sound +dg2-g11 +16 +0 +0$", result.stdout, re.MULTILINE)
    assert result.faults.keys() == {"private_array", "spill", "fp64"}
    assert re.search(r"uses \d+ bytes of private memory$", result.faults["private_array"])
    assert re.search(r"uses \d+ bytes of spilled registers$", result.faults["spill"])
    assert result.faults["fp64"].endswith("uses fp64")


def test_the_ratchet_allows_exactly_what_is_needed(audit):
    spilled = int(re.search(r"(\d+) bytes", audit().faults["spill"])[1])
    assert "spill" not in audit(ratchet=f"intel planted/spill {spilled}").faults
    assert "spilled" in audit(ratchet=f"intel planted/spill {spilled - 1}").faults["spill"]
    assert "lower it" in audit(ratchet=f"intel planted/spill {spilled + 1}").faults["spill"]
    assert "remove it" in audit(ratchet="intel planted/sound 64").faults["sound"]
    assert "fp64" in audit(ratchet="intel planted/fp64 64").stderr


def test_a_malformed_ratchet_is_an_error(audit):
    result = audit(ratchet="planted/spill")
    assert result.returncode == 2
    assert "expected VENDOR MODULE/KERNEL BYTES" in result.stderr


def test_a_build_without_kernels_does_not_pass(root, tmp_path):
    (tmp_path / "config.h").write_text("#define FV_BACKENDS(X) X(emu)\n")
    command = [sys.executable, root / "tools/audit.py", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert "nothing to audit" in result.stderr


def test_asking_the_driver_needs_an_intel_gpu(audit):
    result = audit("--device", "0", ONEAPI_DEVICE_SELECTOR="opencl:cpu")
    assert result.returncode == 2
    assert "is not an Intel GPU" in result.stderr
