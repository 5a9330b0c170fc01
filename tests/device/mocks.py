"""Runs the build's programs on a mock of a vendor's runtime; see mock/gpu.h."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILDS = [ROOT / name for name in os.environ.get("FOVEA_BUILDS", "build").split() or ["build"]]


def has_backend(build, backend):
    return f"X({backend})" in (build / "config.h").read_text()


def need_backend(build, backend):
    if not has_backend(build, backend):
        pytest.skip(f"{build.name} has no {backend} back end")


def pocl():
    """The value of OCL_ICD_VENDORS with which PoCL is the only OpenCL driver."""
    driver = Path("/etc/OpenCL/vendors/pocl.icd")
    if not driver.exists():
        pytest.skip("there is no PoCL (Debian's pocl-opencl-icd)")
    return str(driver)


def amd_archs(build):
    return re.search(r'HIP_ARCHS "(.*)"', (build / "src/device/hip/images.h").read_text())[1]


def mock_library(build, name):
    library = build / "tests/device/mock" / f"lib{name}.so"
    if not library.exists():
        pytest.skip(f"{build.name} has no mock lib{name}.so")
    return library


def cuda_driver(build, folder, mock="cuda_whole"):
    """Makes a folder in which libcuda.so.1 is a mock."""
    folder = folder / "driver"
    folder.mkdir()
    (folder / "libcuda.so.1").symlink_to(mock_library(build, mock))
    return folder


def environment(build, backend, folder, rocm=7):
    """The variables with which a program finds the mock, and no real runtime."""
    need_backend(build, backend)
    settings = {"FOVEA_TEST_BACKEND": backend, "XDG_CACHE_HOME": str(folder / "cache")}
    if backend == "metal":
        folder = mock_library(build, "Metal").parent
    elif backend == "cuda":
        folder = cuda_driver(build, folder)
    elif backend == "opencl":
        folder = folder / "loader"
        folder.mkdir()
        (folder / "libOpenCL.so.1").symlink_to(mock_library(build, "OpenCL"))
        # SYCL's run-time would bring a loader of its own, under the same name.
        settings["FOVEA_SYCL_PLUGIN"] = str(folder / "absent")
    else:
        if "gfx90a" not in amd_archs(build):
            pytest.skip(f"the mock's first GPU is a gfx90a, for which {build.name} has no code")
        folder = folder / "runtime"
        folder.mkdir()
        (folder / f"libamdhip64.so.{rocm}").symlink_to(mock_library(build, f"rocm{rocm}"))
        for newer in range(rocm + 1, 8):
            (folder / f"libamdhip64.so.{newer}").touch()
    return os.environ | settings | {"LD_LIBRARY_PATH": str(folder)}


def run(command, env):
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=3000)


def piped_command(build, pair, *flags):
    """Pipes have no known length, so `auto` thinks them worth a GPU."""
    script = '"$0" -r <(cat "$1") -d <(cat "$2") -n --feature motion "${@:3}"'
    return ["bash", "-c", script, build / "fovea", *pair, *flags]


def forbid_all_but(backend):
    names = "cuda", "sycl", "hip", "metal", "opencl"
    return [f"--no_{name}" for name in names if name != backend]


def score_pipes(build, pair, env, backend, *flags):
    return run(piped_command(build, pair, *forbid_all_but(backend), *flags), env)


def native_tests(program, prefix=""):
    names = subprocess.check_output([BUILDS[0] / "tests" / program, "--list"], text=True).split()
    return [name for name in names if name.startswith(prefix)]


def run_native(build, program, name, env):
    """The short form of a C test, unless this is the full run."""
    env = env.copy()
    if env.pop("FOVEA_TEST_FULL", None) is None:
        env["FOVEA_TEST_BRIEF"] = "1"
    result = run([build / "tests" / program, name], env)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "SKIPPED" not in result.stdout
