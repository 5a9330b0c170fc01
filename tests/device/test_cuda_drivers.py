"""What the command makes of NVIDIA drivers that cannot run it, each played by a stub."""

import os
import re
import subprocess

import pytest

from device import mocks

CLIP = b"YUV4MPEG2 W64 H64 Cmono\nFRAME\n" + bytes(range(64)) * 64
WORKING = {
    "cuDriverGetVersion": "(int *version) { *version = VERSION; return 0; }",
    "cuDeviceGetCount": "(int *count) { *count = 1; return 0; }",
    "cuDeviceGetName": "(char *name) { *name = 0; return 0; }",
}


def score_with_driver(build, folder, backend, results, version=99000):
    """`results` has the code that a function returns, or None if the driver lacks it."""
    mocks.need_backend(build, "cuda")
    source = [f"#define VERSION {version}"]
    for name in re.findall(r"F\((cu\w+)\)", (mocks.ROOT / "src/device/cuda/api.h").read_text()):
        if (result := results.get(name, 0)) is not None:
            body = WORKING.get(name, f"(void) {{ return {result}; }}")
            source += [f"int {name}{body}", f"int {name}_v2{body}"]
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", folder / "libcuda.so.1"]
    subprocess.run(command, input="\n".join(source), text=True, check=True)

    # Pipes have no known length, so `auto` thinks them worth a GPU.
    read, write = os.pipe()
    os.write(write, CLIP)
    os.close(write)
    words = ["-r", "-", "-d", f"/dev/fd/{read}", "-n", "--feature", "psnr", "--backend", backend]
    with open(read):
        done = subprocess.run(
            [build / "fovea", *words],
            input=CLIP,
            pass_fds=[read],
            env=os.environ | {"LD_LIBRARY_PATH": str(folder)},
            capture_output=True,
            timeout=60,
        )
    return done.returncode, done.stderr.decode()


@pytest.mark.parametrize(
    ("results", "version", "advice"),
    [
        ({"cuGraphInstantiateWithFlags": None}, 11000, "too old: it lacks cuGraphInstantiate"),
        ({"cuInit": 803}, 99000, "cannot start the driver: unknown reason (error 803)"),
        ({"cuInit": 3}, 99000, "a fork"),
        ({"cuModuleLoadData": 222}, 11040, "the driver is for CUDA 11.4"),
        ({"cuModuleLoadData": 209}, 99000, "nvidia_archs"),
    ],
)
def test_an_unusable_driver_is_explained(build_dir, tmp_path, results, version, advice):
    status, text = score_with_driver(build_dir, tmp_path, "auto", results, version)
    assert (status, "[device-failed]" in text, advice in text) == (0, True, True), text
    status, text = score_with_driver(build_dir, tmp_path, "cuda", results, version)
    assert (status, advice in text) == (2, True), text


@pytest.mark.parametrize("result", [100, 34], ids=["no device", "the toolkit's stub"])
def test_a_driver_without_a_gpu_is_no_news(build_dir, tmp_path, result):
    status, text = score_with_driver(build_dir, tmp_path, "auto", {"cuInit": result})
    assert (status, "cuda" in text) == (0, False), text
