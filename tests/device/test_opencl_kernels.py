"""The OpenCL kernels under real compilers: Mesa's rusticl, Intel's two, PoCL, and clang."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import clips
import pytest

from device import mocks

BUILD = mocks.BUILDS[0]
SWEEP = "device_equals_scalar:"

pytestmark = pytest.mark.skipif(
    not mocks.has_backend(BUILD, "opencl"), reason="this build has no OpenCL back end"
)


def toolchain(name):
    command = [mocks.ROOT / "tools/toolchain", "--path", name]
    prefix = subprocess.check_output(command, text=True).strip()
    if not prefix:
        pytest.skip(f"there is no {name} (tools/toolchain {name})")
    return Path(prefix)


def environment(**settings):
    """The tests share the compiled kernels, and leave the user's cache alone."""
    return os.environ | {"XDG_CACHE_HOME": str(BUILD / "opencl-cache")} | settings


@pytest.fixture
def on_rusticl():
    return toolchain("rusticl") / "bin/on-rusticl"


def run_native(wrapper, program, *test, **settings):
    env = environment(FOVEA_TEST_BACKEND="opencl", **settings)
    result = mocks.run([wrapper, BUILD / "tests" / program, *test], env)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "[       OK ]" in result.stdout


def score(folder, backend, *flags, wrapper=(), **settings):
    """The result has the log's `columns` too, if it succeeded."""
    ref, dis = clips.write_pair(BUILD, folder, 75, 50)
    log = folder / "log.json"
    words = [*wrapper, BUILD / "fovea", "-r", ref, "-d", dis, "-o", log, "--precision", "max"]
    result = mocks.run([*words, "--backend", backend, *flags], environment(**settings))
    result.columns = None if result.returncode else clips.columns(json.loads(log.read_text()))
    return result


@pytest.mark.parametrize(
    "program", ["device_runner", pytest.param("ops_planes", marks=pytest.mark.full)]
)
def test_device_layer(on_rusticl, program):
    run_native(on_rusticl, program)


@pytest.mark.parametrize("portable", ["0", "1"])
def test_dialect(on_rusticl, portable):
    run_native(on_rusticl, "device_dialect", FOVEA_OPENCL_PORTABLE=portable)


def test_the_command_gives_the_scalar_scores_twice(on_rusticl, tmp_path):
    """The second run uses the cache. VIF is left to the full run: it compiles for over a minute."""
    flags = ["-n", "--feature", "adm", "--feature", "motion", "--feature", "psnr"]
    expected = score(tmp_path, "scalar", *flags).columns
    for _ in range(2):
        result = score(tmp_path, "opencl", *flags, wrapper=[on_rusticl])
        assert "on opencl (llvmpipe" in result.stdout + result.stderr
        assert result.columns == expected
    assert any((BUILD / "opencl-cache/fovea/opencl").iterdir())


@pytest.mark.full
@pytest.mark.parametrize("portable", ["0", "1"])
@pytest.mark.parametrize("name", mocks.native_tests("metrics_registry", SWEEP))
def test_same_totals_as_scalar(on_rusticl, name, portable):
    run_native(on_rusticl, "metrics_registry", name, FOVEA_OPENCL_PORTABLE=portable)


@pytest.mark.full
def test_conformance_cases_have_scalars_bits(on_rusticl, shared):
    program = shlex.quote(str(BUILD / "fovea"))
    opencl = f"{shlex.quote(str(on_rusticl))} {program} --backend opencl"
    check = [sys.executable, shared / "conformance/check"]
    result = mocks.run([*check, opencl, "--same-as", f"{program} --backend scalar"], environment())
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-2000:]


@pytest.mark.full
def test_self_test_on_intels_run_time_for_cpus():
    driver = toolchain("sycl") / "etc/OpenCL/vendors/intel-ocl-cpu.icd"
    command = [BUILD / "fovea", "--self-test", "--backend", "opencl"]
    result = mocks.run(command, environment(OCL_ICD_VENDORS=str(driver)))
    assert result.returncode == 0, result.stdout + result.stderr


def test_pocl_is_right_or_refused(tmp_path):
    """Version 3.1 would give wrong totals for ADM."""
    flags = ["-n", "--feature", "adm"]
    result = score(tmp_path, "opencl", *flags, OCL_ICD_VENDORS=mocks.pocl())
    if result.returncode:
        assert "compiles a barrier in a loop wrongly" in result.stderr
    else:
        assert result.columns == score(tmp_path, "scalar", *flags).columns


def clang(module, *flags):
    if not shutil.which("clang-19"):
        pytest.skip("there is no clang-19; `tools/setup test` installs it")
    source = BUILD / f"src/device/{module}.cl"
    kernel = re.findall(r"\bK\((\w+),", source.read_text())[-1]
    wanted = [f"-DKERNEL={kernel}", f"-DWANT_{kernel}=1"]
    result = mocks.run(["clang-19", "-x", "cl", "-cl-std=CL1.2", *wanted, *flags, source], None)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_every_module_is_plain_opencl_1_2():
    modules = re.search(r"FV_MODULES\(X\) (.*)", (BUILD / "config.h").read_text())[1]
    for module in [*re.findall(r"X\((\w+)\)", modules), "own"]:
        clang(module, "-target", "spir64", "-Xclang", "-cl-ext=-all", "-Werror", "-fsyntax-only")


@pytest.mark.parametrize(("arch", "instruction"), [(61, "shfl.sync"), (80, "redux.sync")])
def test_nvidias_form_compiles(arch, instruction):
    flags = ["-target", "nvptx64-nvidia-nvcl", f"-march=sm_{arch}", f"-DNVIDIA_ARCH={arch}"]
    flags += ["-Xclang", "-cl-ext=+cl_khr_int64_base_atomics", "-S", "-o", "-"]
    assembly = clang("device", *flags)
    assert instruction in assembly
    assert "dp4a" in assembly


def test_the_audit_sees_the_scratch_memory_of_the_probes():
    toolchain("ocloc")
    command = [sys.executable, mocks.ROOT / "tools/audit.py", BUILD, "--opencl", "own"]
    result = mocks.run(command, None)
    assert result.returncode == 0, result.stderr
    for row in (
        r"probe_barriers +dg2-g11 +16 +0 +0$",
        r"probe_private_array +dg2-g11 +16 +[1-9]",
        r"probe_spill +dg2-g11 +32 +0 +[1-9]",
    ):
        assert re.search(row, result.stdout, re.MULTILINE), result.stdout
