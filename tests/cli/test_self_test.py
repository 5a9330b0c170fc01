import os
import re
import subprocess

import clips


def self_test(fovea, *flags, emu=""):
    command = [fovea, "--self-test", *flags]
    environment = os.environ | {"FOVEA_EMU": emu}
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def measured(build_dir):
    return [name for name, metric in clips.registry(build_dir).items() if metric["module"]]


def test_it_sweeps_every_metric(fovea, build_dir):
    result = self_test(fovea, "--backend", "cpu")
    assert result.returncode == 0, result.stdout
    counts = dict(re.findall(r"^  (\w+) +(\d+) cases  ok$", result.stdout, re.MULTILINE))
    assert list(counts) == measured(build_dir)
    assert min(map(int, counts.values())) > 60


def test_it_reports_a_device_that_gives_wrong_totals(fovea, build_dir):
    result = self_test(fovea, "--backend", "emu", emu="wrong-totals")
    assert result.returncode == 2
    assert re.findall(r"^  (\w+) .* FAILED at", result.stdout, re.MULTILINE) == measured(build_dir)
    assert "send us this report" in result.stdout


def test_it_reports_a_device_that_is_missing(fovea):
    result = self_test(fovea, "--backend", "emu", "--device", "7")
    assert result.returncode == 2
    assert "FAILED: " in result.stdout
