"""What users get from `make install`, the .deb and `make dist`, used outside the checkout."""

import os
import re
import shlex
import subprocess
import tarfile

import clips
import pytest

TAGS = "runtime,devel,man,doc"
SIZE = 96, 64


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def only(folder, pattern):
    [path] = folder.rglob(pattern)
    return path


@pytest.fixture(scope="module")
def installed(build_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("meson", "install", "-C", build_dir, "--no-rebuild", "--tags", TAGS, "--destdir", folder)
    return folder


@pytest.fixture
def pair(build_dir, tmp_path):
    return clips.write_pair(build_dir, tmp_path, *SIZE)


def vmaf(program, pair):
    return clips.columns(clips.score(program, pair))["vmaf"]


def test_the_library_exports_the_public_api_and_nothing_else(installed):
    headers = "".join(path.read_text() for path in installed.rglob("include/fovea/*.h"))
    declared = set(re.findall(r"^FOVEA_API[^(;]*?\b(fovea_\w+)\(", headers, re.MULTILINE))
    library = only(installed, "libfovea.so.0")
    symbols = run("nm", "-D", "--defined-only", "--just-symbols", library)
    assert len(declared) > 50
    assert set(symbols.split()) == declared
    assert "[libfovea.so.0]" in run("readelf", "-d", library)


def test_nobodys_libvmaf_is_replaced(installed):
    assert not [path for path in installed.rglob("*vmaf*") if "doc" not in path.parts]


def test_each_header_compiles_alone(installed):
    include = only(installed, "include")
    for header in (include / "fovea").iterdir():
        run("cc", "-std=c99", "-Wall", "-Wpedantic", "-Werror", "-fsyntax-only", "-xc", header)


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_the_example_builds_against_the_installed_copy(static, installed, fovea, pair, tmp_path):
    config = only(installed, "fovea.pc")
    libdir = config.parent.parent
    prefix = f"--define-variable=prefix={only(installed, 'include').parent}"
    flags = shlex.split(
        run("pkg-config", prefix, "--cflags", "--libs", *["--static"] * static, config)
    )
    if static:
        flags[flags.index("-lfovea")] = libdir / "libfovea.a"
    run("cc", "-Wall", "-Werror", only(installed, "score.c"), *flags, "-o", tmp_path / "score")

    raw = [path.with_suffix(".yuv") for path in pair]
    for y4m, yuv in zip(pair, raw, strict=True):
        yuv.write_bytes(b"".join(y4m.read_bytes().split(b"FRAME\n")[1:]))
    environment = os.environ | ({} if static else {"LD_LIBRARY_PATH": str(libdir)})
    printed = run(tmp_path / "score", *map(str, SIZE), *raw, env=environment)
    assert printed.splitlines() == [f"{i} {score:f}" for i, score in enumerate(vmaf(fovea, pair))]


def test_the_manual_page_has_every_flag(installed, fovea):
    page = only(installed, "fovea.1").read_text().replace("\\-", "-")
    flags = set(re.findall(r"--[a-z][\w-]+", run(fovea, "--help")))
    assert len(flags) > 30
    assert not [flag for flag in flags if flag not in page]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["--frame_skip_r"], "--frame_skip_ref"),
        (["--feature", "cam"], "cambi"),
        (["--backend", "op"], "opencl"),
        (["--no_op"], "--no_opencl"),
        (["-m", "version", "=", "vmaf_v0.6.1n"], "vmaf_v0.6.1neg"),
    ],
)
def test_bash_completes(words, expected, installed, fovea):
    script = 'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
    script += '_fovea "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
    completion = only(installed, "completions/fovea")
    assert run("bash", "-c", script, "-", completion, fovea, *words).split() == [expected]


def check_deb(package, fovea, pair, folder):
    run("dpkg-deb", "--extract", package, folder)
    assert "libjansson4" in run("dpkg-deb", "--field", package, "Depends")
    assert vmaf(only(folder, "bin/fovea"), pair) == vmaf(fovea, pair)

    videos = [path.with_suffix(".mkv") for path in pair]
    for source, video in zip(pair, videos, strict=True):
        run("ffmpeg", "-v", "error", "-i", source, "-c:v", "ffv1", video)
    assert vmaf(only(folder, "bin/fovea"), videos) == vmaf(fovea, pair)


def test_the_main_job_runs_from_a_deb(root, build_dir, fovea, pair, tmp_path):
    """The short form: it packs this build, whatever its prefix."""
    run(root / "packaging/deb", build_dir, TAGS, tmp_path)
    check_deb(only(tmp_path, "*.deb"), fovea, pair, tmp_path / "root")


@pytest.mark.full
def test_the_source_archive_makes_a_deb(root, fovea, pair, tmp_path):
    """Far from the checkout and without the official models, so also through the stand-in."""
    archive = root / run("make", "-s", "dist", cwd=root).split()[-1]
    with tarfile.open(archive) as source:
        source.extractall(tmp_path / "source")
    [tree] = (tmp_path / "source").iterdir()
    run("make", "deb", "MODELS=none", "MESON_FLAGS=-Dcuda=disabled", cwd=tree)
    run("dpkg-deb", "--extract", only(tree, "*.deb"), tmp_path / "root")
    log = clips.score(tmp_path / "root/usr/bin/fovea", pair)
    assert [warning["code"] for warning in log["warnings"]] == ["stand-in"]
    assert "set FOVEA_MODEL_PATH" in log["warnings"][0]["message"]
    assert clips.columns(log)["vmaf"] == pytest.approx(vmaf(fovea, pair), abs=2e-4)
