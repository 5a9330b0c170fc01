"""libvmaf.so.3 as programs find it: symbols, headers, installation, CUDA and FFmpeg."""

import json
import os
import re
import subprocess

import pytest
from clips import columns, score

from device import mocks

LAYOUT = """
#include <libvmaf_cuda.h>
#include <libvmaf/version.h>
#define AT(type, field, offset) _Static_assert(offsetof(type, field) == offset, #field)
#define SIZE(type, size) _Static_assert(sizeof(type) == size, #type)
SIZE(VmafConfiguration, 32); AT(VmafConfiguration, n_subsample, 8);
AT(VmafConfiguration, cpumask, 16); AT(VmafConfiguration, gpumask, 24);
SIZE(VmafPicture, 96); AT(VmafPicture, w, 8); AT(VmafPicture, h, 20); AT(VmafPicture, stride, 32);
AT(VmafPicture, data, 56); AT(VmafPicture, ref, 80);
SIZE(VmafPictureConfiguration, 20); AT(VmafPictureConfiguration, pic_params.pix_fmt, 12);
SIZE(VmafCudaPictureConfiguration, 20); AT(VmafCudaPictureConfiguration, pic_params.bpc, 8);
SIZE(VmafModelConfig, 16); SIZE(VmafCudaConfiguration, 8);
SIZE(VmafModelCollectionScore, 40); AT(VmafModelCollectionScore, bootstrap.ci.p95.lo, 24);
int main(void) { return printf("%d %s", VMAF_API_VERSION_MAJOR, vmaf_version()) < 0; }
"""


def output(*command, **environment):
    return subprocess.check_output(command, text=True, env=os.environ | environment)


def run_client(folder, pkgconfig, libdir, *static):
    flags = output("pkg-config", *static, "--cflags", "--libs", "libvmaf", **pkgconfig).split()
    (folder / "client.c").write_text(LAYOUT)
    output("cc", folder / "client.c", "-o", folder / "client", *flags)
    assert output(folder / "client", LD_LIBRARY_PATH=str(libdir)).startswith("3 3.2.0+fovea.")


def test_exactly_the_declared_functions_are_exported(root, layer):
    headers = "".join(path.read_text() for path in root.glob("compat/libvmaf/include/*/*.h"))
    declared = set(re.findall(r"^\w[\w *]*\b(vmaf_\w+)\(", headers, re.MULTILINE))
    symbols = output("nm", "-D", "--defined-only", "-j", layer / "libvmaf.so.3").split()
    assert len(declared) == 33
    assert set(symbols) == declared
    assert "soname: [libvmaf.so.3]" in output("readelf", "-d", layer / "libvmaf.so")


def test_a_client_sees_libvmafs_layouts(layer, tmp_path):
    run_client(tmp_path, {"PKG_CONFIG_PATH": str(layer)}, layer)


@pytest.mark.parametrize("build", mocks.BUILDS, ids=lambda build: build.name)
def test_the_cuda_sequence_on_the_emulator(build, tmp_path):
    driver = str(mocks.cuda_driver(build, tmp_path, "cuda_contexts"))
    text = output(build / "tests/compat/emulated_replay", "65", "49", "16", LD_LIBRARY_PATH=driver)
    assert text.count("16 frames equal") == 4


def test_the_cuda_sequence_on_the_mock_gpu(build_dir, tmp_path):
    driver = str(mocks.cuda_driver(build_dir, tmp_path))
    text = output(build_dir / "tests/compat_cuda_replay", "65", "49", "16", LD_LIBRARY_PATH=driver)
    assert text.count("16 frames equal") == 4


def test_the_cuda_sequence_on_a_gpu(build_dir):
    done = subprocess.run(build_dir / "tests/compat_cuda_replay", capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip(done.stdout.removeprefix("SKIPPED: ").strip())
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.full
def test_install_libvmaf(root, tmp_path):
    """In a copy, since installing configures the build folder anew."""
    tree, stage = tmp_path / "tree", tmp_path / "stage"
    output("git", "-C", root, "checkout-index", "--all", f"--prefix={tree}/")
    lean = "MESON_FLAGS=--libdir=lib --auto-features=disabled -Doptimization=0"
    make = ["env", "-u", "MAKEFLAGS", "make", "-C", tree, lean, "MODELS=none", "PREFIX=/opt/v"]
    output(*make, "install", f"DESTDIR={stage}")
    before = set(stage.rglob("*"))
    assert not [path for path in before if "vmaf" in path.name and path.suffix != ".md"]

    output(*make, "install-libvmaf", f"DESTDIR={stage}")
    prefix = stage / "opt/v"
    headers = ["feature", "libvmaf", "libvmaf_cuda", "model", "picture", "version"]
    assert {str(path.relative_to(prefix)) for path in set(stage.rglob("*")) - before} == {
        "bin/vmaf",
        "include/libvmaf",
        "lib/pkgconfig/libvmaf.pc",
        *(f"lib/libvmaf.{end}" for end in ("a", "so", "so.3", "so.3.2.0")),
        *(f"include/libvmaf/{name}.h" for name in headers),
    }
    where = {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig"), "PKG_CONFIG_SYSROOT_DIR": str(stage)}
    run_client(tmp_path, where, prefix / "lib")
    for shared in prefix.glob("lib/libvmaf.so*"):
        shared.unlink()
    run_client(tmp_path, where, tmp_path, "--static")


@pytest.mark.full
def test_ffmpegs_filter(root, build_dir, fovea, pair, tmp_path):
    ffmpeg = output(root / "tools/ffmpeg", build_dir).strip()
    flags = ["-m", "version=vmaf_v0.6.1", "-m", "version=vmaf_v0.6.1neg:name=neg"]
    expected = score(fovea, pair, *flags, "--feature", "psnr", "--feature", "float_ssim")
    graph = (
        r"libvmaf=model='version=vmaf_v0.6.1|version=vmaf_v0.6.1neg\:name=neg'"
        ":feature='name=psnr|name=float_ssim':log_fmt=json:log_path=log.json:n_threads="
    )
    for threads in ("0", "3"):
        command = [
            ffmpeg,
            "-i",
            pair[1],
            "-i",
            pair[0],
            "-lavfi",
            graph + threads,
            "-f",
            "null",
            "-",
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        means = [f"{expected['pooled_metrics'][name]['mean']:f}" for name in ("vmaf", "neg")]
        assert re.findall(r"VMAF score: (\S+)", done.stderr) == means
        assert "VMAF score" in done.stderr.splitlines()[-1]

        log = json.loads((tmp_path / "log.json").read_text())
        assert list(log) == ["version", "fps", "frames", "pooled_metrics", "aggregate_metrics"]
        assert list(columns(log)) == list(columns(expected))
        for name, values in columns(expected).items():
            assert columns(log)[name] == pytest.approx(values, abs=5.1e-7)
