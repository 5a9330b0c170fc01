"""What the command makes of NVIDIA drivers and GPUs that cannot run it, played by the mock."""

import json
import os

import clips
import pytest

from device import mocks


def score(build, folder, backend, settings, mock="cuda_whole"):
    mocks.need_backend(build, "cuda")
    folder = folder / backend
    folder.mkdir()
    env = os.environ | settings | {"LD_LIBRARY_PATH": str(mocks.cuda_driver(build, folder, mock))}
    flags = ["--backend", backend, "-o", folder / "log.json"]
    return mocks.score_pipes(build, clips.write_pair(build, folder, 64, 64), env, "cuda", *flags)


@pytest.mark.parametrize(
    ("mock", "settings", "advice"),
    [
        ("cuda_contexts", {}, "too old: it lacks cuDriverGetVersion"),
        ("cuda_whole", {"MOCK_INIT_RESULT": "803"}, "start the driver: mock failure (error 803)"),
        ("cuda_whole", {"MOCK_INIT_RESULT": "3"}, "a fork"),
        ("cuda_whole", {"MOCK_DRIVER_VERSION": "11020"}, "the driver is for CUDA 11.2"),
        ("cuda_whole", {"MOCK_FIRST_CAPABILITY": "61"}, "nvidia_archs"),
    ],
)
def test_an_unusable_driver_is_explained(build_dir, tmp_path, mock, settings, advice):
    result = score(build_dir, tmp_path, "auto", settings, mock)
    assert result.returncode == 0, result.stderr
    assert "[device-failed]" in result.stderr
    assert advice in result.stderr
    result = score(build_dir, tmp_path, "cuda", settings, mock)
    assert (result.returncode, advice in result.stderr) == (2, True), result.stderr


def test_auto_passes_over_a_gpu_that_is_too_old(build_dir, tmp_path):
    score(build_dir, tmp_path, "auto", {"MOCK_FIRST_CAPABILITY": "61"})
    log = json.loads((tmp_path / "auto/log.json").read_text())
    assert [metric["device"] for metric in log["run"]["metrics"]] == ["Mock 1 of sm_121"]


@pytest.mark.parametrize("code", ["100", "34"], ids=["no device", "the toolkit's stub"])
def test_a_driver_without_a_gpu_is_no_news(build_dir, tmp_path, code):
    result = score(build_dir, tmp_path, "auto", {"MOCK_INIT_RESULT": code})
    assert (result.returncode, "cuda" in result.stderr) == (0, False), result.stderr
