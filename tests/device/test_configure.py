"""Which GPU compilers and targets a build takes when it is configured."""

import json
import os
import re
import shutil
import subprocess

import pytest

from device import mocks

LEAN = [f"-D{name}=disabled" for name in ("cuda", "sycl", "hip", "ffmpeg")] + ["-Dmodels=none"]
COMPILER_OPTIONS = {"cuda": "nvcc", "hip": "hip_compiler", "sycl": "sycl_compiler"}


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def configure(folder, *options):
    """Scripts in `folder` come first on the PATH. The result's `log` is Meson's output."""
    result = subprocess.run(
        ["tools/configure", folder / "build", *LEAN, *options],
        cwd=mocks.ROOT,
        env=os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    result.log = (folder / "build/.log").read_text()
    return result


def options_of(build, *names):
    values = json.loads((build / "meson-info/intro-buildoptions.json").read_text())
    values = {option["name"]: option["value"] for option in values}
    return [
        f"-D{name}={','.join(values[name]) if name.endswith('archs') else values[name]}"
        for name in names
    ]


@pytest.fixture
def compilers(build_dir):
    """Options that enable CUDA and HIP, with the compilers that the build has found good."""
    mocks.need_backend(build_dir, "cuda")
    mocks.need_backend(build_dir, "hip")
    return ["-Dcuda=enabled", "-Dhip=enabled", *options_of(build_dir, "nvcc", "hip_compiler")]


def targets(result):
    assert result.returncode == 0, result.stderr
    found = re.search(r"GPU targets\n +cuda *:(.*?)\n +hip *:(.*?)\n\n", result.log, re.DOTALL)
    return found[1].split(), found[2].split()


def test_auto_leaves_out_a_back_end_whose_compiler_fails(tmp_path):
    wrong = script(tmp_path / "wrong", "echo unknown flag >&2; exit 1")
    options = [f"-D{name}=auto" for name in COMPILER_OPTIONS]
    options += [f"-D{option}={wrong}" for option in COMPILER_OPTIONS.values()]
    result = configure(tmp_path, *options)
    assert result.returncode == 0, result.stderr
    for backend, option in COMPILER_OPTIONS.items():
        assert re.search(f"The {backend} back end is left out: {wrong} .*-D{option}", result.stderr)
        assert not mocks.has_backend(tmp_path / "build", backend)


@pytest.mark.parametrize(
    ("backend", "compiler"),
    [("cuda", "false"), ("sycl", "clang-19"), ("hip", "clang-14"), ("hip", "false")],
)
def test_a_back_end_that_is_asked_for_needs_a_good_compiler(tmp_path, backend, compiler):
    path = shutil.which(compiler) or pytest.skip(f"{compiler} is not installed")
    option = COMPILER_OPTIONS[backend]
    result = configure(tmp_path, f"-D{backend}=enabled", f"-D{option}={path}")
    assert result.returncode == 1
    assert re.search(f"ERROR.*{path} cannot compile .*-D{option}", result.stderr)


@pytest.mark.parametrize(
    ("nvidia_smi", "amdgpu_arch", "nvidia", "amd"),
    [
        (
            "echo 8.6; echo 8.6",
            "echo gfx90a:xnack-; echo gfx1103",
            "sm_86 compute_86",
            "gfx90a gfx1103",
        ),
        (
            "echo No devices were found; exit 6",
            "exit 1",
            "sm_90 compute_75",
            "gfx90a gfx1030 gfx1100 gfx1201",
        ),
        ("echo 99.0", "echo gfx1200", "sm_90 compute_75", "gfx1200"),
    ],
    ids=["found", "none", "newer than nvcc"],
)
def test_the_default_is_the_gpu_that_is_there(
    compilers, tmp_path, nvidia_smi, amdgpu_arch, nvidia, amd
):
    script(tmp_path / "nvidia-smi", nvidia_smi)
    script(tmp_path / "amdgpu-arch", amdgpu_arch)
    assert targets(configure(tmp_path, *compilers)) == (nvidia.split(), amd.split())


def test_a_small_module_compiles_for_every_target_of_a_release(compilers, tmp_path):
    result = configure(tmp_path, *compilers, "-Dnvidia_archs=release", "-Damd_archs=release")
    if "Unsupported gpu architecture" in result.log:
        pytest.skip("this nvcc is too old for a release")
    nvidia, amd = targets(result)
    assert {"sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120", "compute_90"} <= set(nvidia)
    wanted = "90a 942 1030 1031 1032 1100 1101 1102 1103 1150 1151 1200 1201"
    assert {f"gfx{number}" for number in wanted.split()} <= set(amd)


def test_another_builds_gpu_code_is_reused(build_dir, compilers, tmp_path):
    same_targets = options_of(build_dir, "nvidia_archs", "amd_archs")
    _, amd = targets(configure(tmp_path, *compilers, *same_targets, f"-Dgpu_code_from={build_dir}"))
    embedded = ["src/device/cuda/cuda_psnr.c", f"src/device/hip/hip_psnr_{amd[0]}.c"]
    subprocess.run(["ninja", "-C", tmp_path / "build", *embedded], check=True, capture_output=True)
    for path in embedded:
        assert (tmp_path / "build" / path).read_text() == (build_dir / path).read_text()
    assert not [p for p in (tmp_path / "build").rglob("*") if p.suffix in (".fatbin", ".hsaco")]
