"""The conformance suite, where it is at hand: libvmaf's scores on real clips, and equal bits."""

import shlex
import subprocess
import sys

import pytest

GROUPS = ["vmaf", "v1", "float", "classic"]


def check(shared, fovea, group, flags, same_as=None):
    program = shlex.quote(str(fovea))
    command = [sys.executable, shared / "conformance/check", f"{program} {flags}", "--group", group]
    if same_as:
        command += ["--same-as", f"{program} {same_as}"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-2000:]


@pytest.mark.parametrize("group", GROUPS)
def test_cpu_gives_libvmafs_scores(shared, fovea, group):
    check(shared, fovea, group, "--backend cpu")


@pytest.mark.full
@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize(
    "flags",
    ["--backend cpu --threads 1", "--backend cpu --threads 7 --cpumask 16", "--backend emu"],
)
def test_same_bits_as_scalar(shared, fovea, group, flags):
    check(shared, fovea, group, flags, same_as="--backend scalar")
