"""The CUDA, HIP and Metal hosts, on mock runtimes that abort at a breach of contract or a leak."""

import itertools
import json
import re

import clips
import pytest

from device import mocks

BACKENDS = ["cuda", "hip", "metal"]
DEVICE_TESTS = [
    (program, name)
    for program in ("device_dialect", "device_runner", "ops_planes")
    for name in mocks.native_tests(program)
]
HOSTS = [
    ("cuda", mocks.BUILDS[0]),
    ("hip", mocks.BUILDS[0]),
    *((backend, build) for backend in ("metal", "opencl") for build in mocks.BUILDS),
]
MOCK_ARCHS = ["gfx90a", "gfx1030", "gfx1100", "gfx1201"]


class Command:
    """Scores a small pair."""

    def __init__(self, build, folder, *flags):
        ref, dis = clips.write_pair(build, folder, 96, 64, depth=10, frames=7)
        self.log = folder / "log.json"
        self.words = [build / "fovea", "-r", ref, "-d", dis, "-o", self.log, "-q", *flags]
        self.words += ["--precision", "max"]

    def run(self, env, *flags):
        self.log.unlink(missing_ok=True)
        return mocks.run([*self.words, *flags], env)

    def columns(self):
        return clips.columns(json.loads(self.log.read_text()))

    def scores(self, env, *flags):
        result = self.run(env, *flags)
        assert result.returncode == 0, result.stderr
        assert "CPU" not in result.stderr
        return self.columns()


@pytest.mark.parametrize(("program", "name"), DEVICE_TESTS)
@pytest.mark.parametrize(("backend", "build"), HOSTS, ids=lambda v: getattr(v, "name", v))
def test_device_layer(tmp_path, backend, build, program, name):
    mocks.run_native(build, program, name, mocks.environment(build, backend, tmp_path))


@pytest.mark.parametrize("name", mocks.native_tests("metrics_registry", "device_equals_scalar"))
@pytest.mark.parametrize("backend", BACKENDS)
def test_sweep(build_dir, tmp_path, backend, name):
    """On Metal, this also shows that no total depends on a denormal."""
    env = mocks.environment(build_dir, backend, tmp_path)
    mocks.run_native(build_dir, "metrics_registry", name, env)


@pytest.mark.parametrize("backend", [*BACKENDS, "opencl"])
def test_command_gives_the_scalar_scores(build_dir, tmp_path, backend):
    env = mocks.environment(build_dir, backend, tmp_path)
    command = Command(build_dir, tmp_path, "--feature", "psnr", "--threads", "3")
    assert command.scores(env, "--backend", backend) == command.scores(env, "--backend", "scalar")


def test_metal_leaves_totals_that_need_denormals_to_the_cpu(build_dir, tmp_path):
    env = mocks.environment(build_dir, "metal", tmp_path)
    command = Command(build_dir, tmp_path, "-n", "--feature", "float_adm=adm_p_norm=20")
    expected = command.scores(env, "--backend", "scalar")
    result = command.run(env, "--backend", "metal")
    assert result.returncode == 0
    assert "float_adm runs on the CPU" in result.stderr
    assert command.columns() == expected


def test_a_named_metal_device_need_not_be_apple_silicon(build_dir, tmp_path):
    env = mocks.environment(build_dir, "metal", tmp_path)
    command = Command(build_dir, tmp_path, "-n", "--feature", "psnr")
    expected = command.scores(env, "--backend", "scalar")
    assert command.scores(env, "--backend", "metal", "--device", "1") == expected
    assert "Mock of an older GPU" in command.log.read_text()


@pytest.mark.parametrize("name", ["libamdhip64.so.5", "libamdhip64.so"])
def test_hip_keeps_to_the_runtime_that_is_loaded(build_dir, tmp_path, name):
    env = mocks.environment(build_dir, "hip", tmp_path, rocm=7)
    (tmp_path / "runtime" / name).symlink_to(mocks.mock_library(build_dir, "rocm5"))
    listing = [build_dir / "fovea", "--list"]
    assert "Mock of ROCm 7" in mocks.run(listing, env).stdout
    assert "Mock of ROCm 5" in mocks.run(listing, env | {"LD_PRELOAD": name}).stdout


@pytest.mark.parametrize("rocm", [5, 7])
@pytest.mark.parametrize("arch", [*MOCK_ARCHS, "gfx803"])
def test_hip_takes_the_code_of_the_device(build_dir, tmp_path, rocm, arch):
    env = mocks.environment(build_dir, "hip", tmp_path, rocm)
    built = mocks.amd_archs(build_dir)
    listing = mocks.run([build_dir / "fovea", "--list"], env).stdout
    assert f"Mock of ROCm {rocm} ({arch})" in listing

    command = Command(build_dir, tmp_path, "-n", "--feature", "motion", "--threads", "3")
    flags = ["--backend", "hip", "--device", str([*MOCK_ARCHS, "gfx803"].index(arch))]
    if arch in built.split():
        assert command.scores(env, *flags) == command.scores(env, "--backend", "scalar")
    else:
        result = command.run(env, *flags)
        assert result.returncode > 0
        assert f"no kernels for {arch}, only for {built}" in result.stderr


@pytest.mark.parametrize(
    ("backend", "device", "message"),
    [
        ("cuda", 2, "there is no device 2 (2 found)"),
        ("hip", 5, "there is no device 5 (5 found)"),
        ("metal", 2, "there is no device 2"),
    ],
)
def test_a_wrong_device_is_an_error(build_dir, tmp_path, backend, device, message):
    env = mocks.environment(build_dir, backend, tmp_path)
    result = Command(build_dir, tmp_path).run(env, "--backend", backend, "--device", str(device))
    assert result.returncode > 0
    assert message in result.stderr


@pytest.mark.parametrize(("code", "warns"), [(100, False), (999, True)], ids=["no GPU", "broken"])
def test_auto_names_a_hip_runtime_that_fails(build_dir, tmp_path, code, warns):
    env = mocks.environment(build_dir, "hip", tmp_path) | {"MOCK_COUNT_RESULT": str(code)}
    pair = clips.write_pair(build_dir, tmp_path, 96, 64)
    result = mocks.score_pipes(build_dir, pair, env, "hip")
    assert result.returncode == 0, result.stderr
    assert ("hip: cannot count the devices" in result.stderr) == warns


@pytest.mark.parametrize("backend", [*BACKENDS, "opencl"])
def test_any_call_may_fail(build_dir, tmp_path, backend):
    """The result is an error message or the right scores; never a crash, a leak or other scores."""
    env = mocks.environment(build_dir, backend, tmp_path)
    command = Command(build_dir, tmp_path, "-n", "--feature", "motion", "--threads", "1")
    expected = command.scores(env, "--backend", "scalar")
    errors = 0
    for call in itertools.count(1, 1 if "FOVEA_TEST_FULL" in env else 3):
        result = command.run(env | {"MOCK_FAIL_AT": str(call)}, "--backend", backend)
        if result.returncode == 0:
            assert command.columns() == expected, f"call {call}"
        else:
            assert result.returncode > 0, f"call {call}: {result.stderr}"
            assert re.search(f"{backend}: cannot|cannot allocate a picture", result.stderr)
            errors += 1
        if "mock: this call fails" not in result.stderr:
            break
    assert errors > 20
