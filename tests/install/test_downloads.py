"""The tarball, the wheel and the zip of `make release`, used as people who download them would.

FOVEA_DOWNLOADS names their folder, if it is not build-release/downloads.
"""

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import clips
import pytest

pytestmark = pytest.mark.full
ROOT = Path(__file__).resolve().parents[2]
NOBODY = 65534
REFERENCE, ENCODE = "master é.mov", "encode 1.mp4"
FEATURES = ["psnr", "float_ssim", "cambi"]
JOB = ["-r", REFERENCE, "-d", ENCODE, *(f"--feature={name}" for name in FEATURES)]
LOG = ["-q", "--precision", "max", "-o", "log.json"]
PYTHON_JOB = f"""
import fovea, json
result = fovea.score({REFERENCE!r}, {ENCODE!r}, features={FEATURES})
print(json.dumps({{name: result[name].tolist() for name in result}}))
"""
# Nothing of the checkout or of the tests' own settings is in reach.
PLAIN = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}


def run(*command, status=0, env=PLAIN, **options):
    result = subprocess.run(command, capture_output=True, text=True, env=env, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def only(folder, pattern):
    [path] = folder.glob(pattern)
    return path


def toolchain(name):
    run(ROOT / "tools/toolchain", name, env=os.environ)
    return Path(run(ROOT / "tools/toolchain", "--path", name, env=os.environ).strip())


def scores(folder, *command, **options):
    """The columns of the log that a command writes in the folder."""
    log = folder / "log.json"
    log.unlink(missing_ok=True)
    run(*command, *LOG, cwd=folder, **options)
    return clips.columns(json.loads(log.read_text()))


@pytest.fixture(scope="module")
def downloads():
    folder = ROOT / os.environ.get("FOVEA_DOWNLOADS", "build-release/downloads")
    if not (folder / "SHA256SUMS").exists():
        pytest.skip("there are no downloads (make release)")
    return folder


@pytest.fixture(scope="module")
def videos(build_dir, tmp_path_factory):
    """A folder with a ProRes master that has sound, a smaller AV1 encode, and a damaged FFV1."""
    folder = tmp_path_factory.mktemp("videos")
    source, _ = clips.write_pair(build_dir, folder, 320, 240, frames=6)
    for options, name in [
        ("-f lavfi -i sine -shortest -c:v prores_ks -pix_fmt yuv422p10le", REFERENCE),
        ("-s 288x216 -c:v libaom-av1 -cpu-used 8 -crf 40", ENCODE),
        ("-c:v ffv1 -level 3 -slicecrc 1", "damaged.nut"),
    ]:
        run("ffmpeg", "-v", "error", "-i", source, *options.split(), folder / name)
    data = bytearray((folder / "damaged.nut").read_bytes())
    data[len(data) * 7 // 12] ^= 0x55
    (folder / "damaged.nut").write_bytes(data)
    return folder


@pytest.fixture(scope="module")
def unpacked(downloads, tmp_path_factory):
    folder = tmp_path_factory.mktemp("my tools")
    run("tar", "-xf", only(downloads, "*-linux-x86_64.tar.xz"), "-C", folder)
    return only(folder, "fovea-*")


@pytest.fixture(scope="module")
def expected(fovea, unpacked, videos):
    """What the source build scores."""
    if clips.has_official_models(fovea) != clips.has_official_models(unpacked / "bin/fovea"):
        pytest.skip("the downloads and this build were given different models")
    columns = scores(videos, fovea, *JOB)
    assert len(columns["vmaf"]) == 6
    return columns


@pytest.fixture
def bare_root(request, videos):
    """A Debian root without /proc, the home of an ordinary user in it, and a command prefix that
    runs a program there as that user. The home holds the videos."""
    if os.geteuid() != 0:
        pytest.skip("debootstrap and chroot need root")
    root = toolchain(request.param)
    for pattern in "lib/*/libavutil*", "lib/*/libjansson*", "lib/*/libdav1d*", "bin/*cc":
        assert not list(root.glob(f"usr/{pattern}"))
    with tempfile.TemporaryDirectory(prefix="a user ", dir=root / "home") as name:
        home = Path(name)
        shutil.copytree(videos, home, dirs_exist_ok=True)
        os.chown(home, NOBODY, NOBODY)
        inside = Path("/", home.relative_to(root))
        as_user = ["/usr/sbin/chroot", f"--userspec={NOBODY}:{NOBODY}", root]
        yield home, [*as_user, "env", "-C", inside, f"HOME={inside}"]


@pytest.mark.parametrize("bare_root", ["bare_debian"], indirect=True)
def test_the_tarball_scores_in_a_bare_debian(bare_root, downloads, expected):
    home, as_user = bare_root
    run("tar", "-xf", only(downloads, "*-linux-x86_64.tar.xz"), "-C", home)
    command = only(home, "fovea-*").relative_to(home) / "bin/fovea"
    assert run(*as_user, "id", "-u").strip() == str(NOBODY)
    assert scores(home, *as_user, command, *JOB) == expected


@pytest.mark.parametrize("bare_root", ["bare_python"], indirect=True)
def test_the_wheel_scores_in_a_bare_debian(bare_root, downloads, expected):
    home, as_user = bare_root
    wheel = Path(shutil.copy(only(downloads, "*.whl"), home))
    pip = Path(shutil.copy(only(Path("/usr/share/python-wheels"), "pip-*.whl"), home))
    run(*as_user, "python3", "-m", "venv", "--without-pip", "--system-site-packages", "venv")
    run(*as_user, "venv/bin/python", f"{pip.name}/pip", "install", "--no-index", wheel.name)
    assert json.loads(run(*as_user, "venv/bin/python", "-c", PYTHON_JOB)) == expected
    assert scores(home, *as_user, "venv/bin/fovea", *JOB) == expected


def test_the_zip_scores_under_wine(downloads, videos, expected, tmp_path):
    if not shutil.which("wine"):
        pytest.skip("needs Wine (tools/setup windows)")
    zipfile.ZipFile(only(downloads, "*.zip")).extractall(tmp_path / "Program Files")
    tree = only(tmp_path, "Program Files/fovea-*")
    wine = ROOT / "tools/wine", tree / "bin/fovea.exe"
    env = PLAIN | {
        name: os.environ[name] for name in ("HOME", "XDG_CACHE_HOME") if name in os.environ
    }
    assert scores(videos, *wine, *JOB, env=env) == expected
    assert scores(videos, *wine, *JOB, "--filter-dis", "hflip,hflip", env=env) == expected
    assert [path.parent for path in tree.rglob("libvmaf.dll.a")] == [tree / "libvmaf/lib"]
    check_back_ends(*wine, cwd=videos, env=env)

    # Wine could supply a DLL that Windows lacks, so the imports are checked by name.
    system = {"advapi32", "bcrypt", "kernel32", "msvcrt", "ole32", "shell32", "user32"}
    ours = {path.stem.lower() for path in tree.glob("bin/*.dll")}
    for program in [*tree.rglob("*.exe"), *tree.rglob("*.dll")]:
        headers = run("x86_64-w64-mingw32-objdump", "-p", program).lower()
        assert set(re.findall(r"dll name: (.*)\.dll", headers)) <= system | ours, program


def check_back_ends(*command, **options):
    """Each is built in, so it gets as far as looking for a device that nobody has."""
    for name in "cuda", "hip", "opencl":
        said = run(*command, *JOB, "--backend", name, "--device", "99", status=2, **options)
        assert name in said
        assert "this build has no" not in said
    assert "this build has no sycl" in run(*command, *JOB, "--backend", "sycl", status=2, **options)


def test_the_tarball_has_the_back_ends_and_writes_maps(unpacked, videos, tmp_path):
    check_back_ends(unpacked / "bin/fovea", cwd=videos)
    maps = "--map", "psnr", "--map-frames", "0", "--map-dir", tmp_path
    run(unpacked / "bin/fovea", *JOB, *maps, cwd=videos)
    assert only(tmp_path, "*.png").read_bytes().startswith(b"\x89PNG")


def test_a_link_on_the_path_finds_the_filters(unpacked, videos, expected, tmp_path):
    (tmp_path / "fovea").symlink_to(unpacked / "bin/fovea")
    env = PLAIN | {"PATH": str(tmp_path)}
    assert scores(videos, "fovea", *JOB, "--filter-dis", "hflip,hflip", env=env) == expected


def test_a_lone_copy_of_the_command_says_what_it_lacks(unpacked, videos, tmp_path):
    said = run(shutil.copy(unpacked / "bin/fovea", tmp_path), *JOB, cwd=videos, status=2)
    assert "keep its files together" in said
    assert "/opt/fovea" not in said


def test_the_oldest_c_library_is_enough(unpacked, videos, expected):
    libraries = toolchain("release_sysroot") / "x86_64-conda-linux-gnu/sysroot/lib64"
    loader = libraries / "ld-linux-x86-64.so.2", "--inhibit-cache", "--library-path", libraries
    env = PLAIN | {"FOVEA_FFMPEG_PLUGIN": str(unpacked / "lib/fovea-ffmpeg.so")}
    command = *loader, unpacked / "bin/fovea", *JOB, "--filter-dis", "null"
    assert scores(videos, *command, env=env) == expected


def test_ffmpeg_can_be_replaced(unpacked, videos, expected, tmp_path):
    """By a build with a filter that is under the GPL, and that changes nothing with this option."""
    other = toolchain("ffmpeg_latest") / "lib"
    tree = shutil.copytree(unpacked, tmp_path / "fovea", symlinks=True)
    command = tree / "bin/fovea", *JOB, "--filter-dis", "eq=contrast=1"
    assert "pipe Y4M from a full ffmpeg" in run(*command, cwd=videos, status=2)

    for ours in tree.glob("lib/lib*-fovea.so.*"):
        theirs = other / ours.name.replace("-fovea", "")
        if not theirs.exists():
            pytest.skip("the latest FFmpeg has another major version")
        shutil.copy(theirs, ours)
    assert scores(videos, *command, env=PLAIN | {"LD_LIBRARY_PATH": str(other)}) == expected


def test_a_host_with_the_systems_ffmpeg_changes_nothing(unpacked, videos, expected):
    major = run("pkg-config", "--modversion", "libavfilter").split(".")[0]
    env = PLAIN | {"LD_PRELOAD": f"libavfilter.so.{major}"}
    command = unpacked / "bin/fovea"
    assert scores(videos, command, *JOB, "--filter-dis", "null", env=env) == expected
    # FFmpeg tells of this damage only in its log.
    run(command, "-r", REFERENCE, "-d", "damaged.nut", cwd=videos, env=env, status=2)


def test_the_media_tests_pass_on_its_ffmpeg(unpacked):
    env = os.environ | {"FOVEA_FFMPEG_PLUGIN": str(unpacked / "lib/fovea-ffmpeg.so")}
    env.pop("FOVEA_TEST_FULL", None)
    run(sys.executable, "-m", "pytest", "-n", "auto", "tests/media", cwd=ROOT, env=env)


@pytest.fixture(scope="module")
def python_with_other_ffmpegs(downloads, tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder)
    packages = only(downloads, "*.whl"), "av", "opencv-python-headless"
    run(folder / "bin/pip", "install", "-q", *packages, env=os.environ)
    return folder / "bin/python"


@pytest.mark.parametrize("fovea_first", [True, False])
def test_the_wheel_shares_a_process(fovea_first, python_with_other_ffmpegs, videos, expected):
    others = f"""
import av, cv2
assert len(list(av.open({REFERENCE!r}).decode(video=0))) == 6
assert av.Codec("mpeg4", "w").is_encoder
assert cv2.VideoCapture({REFERENCE!r}).read()[0]
"""
    script = PYTHON_JOB + others if fovea_first else others + PYTHON_JOB
    assert json.loads(run(python_with_other_ffmpegs, "-c", script, cwd=videos)) == expected


def test_programs_build_against_the_tarball(unpacked, fovea, videos, expected, tmp_path):
    def build(source, prefix, package):
        env = PLAIN | {"PKG_CONFIG_LIBDIR": str(prefix / "lib/pkgconfig")}
        flags = shlex.split(run("pkg-config", "--cflags", "--libs", package, env=env))
        run("cc", source, *flags, f"-Wl,-rpath,{prefix}/lib", "-o", tmp_path / package)
        return tmp_path / package

    pair = [only(videos, f"*_{role}.y4m") for role in ("ref", "dis")]
    vmaf = clips.columns(clips.score(fovea, pair))["vmaf"]
    raw = [tmp_path / f"{path.stem}.yuv" for path in pair]
    for y4m, yuv in zip(pair, raw, strict=True):
        yuv.write_bytes(b"".join(y4m.read_bytes().split(b"FRAME\n")[1:]))
    example = build(unpacked / "share/doc/fovea/examples/score.c", unpacked, "fovea")
    printed = run(example, "320", "240", *raw)
    assert re.findall(r"^\d+ (.*)", printed, re.MULTILINE) == [f"{score:f}" for score in vmaf]

    client = tmp_path / "client.c"
    client.write_text("#include <libvmaf/libvmaf.h>\nint main(void) { puts(vmaf_version()); }\n")
    assert "+fovea" in run(build(client, unpacked / "libvmaf", "libvmaf"))
    assert not list(unpacked.glob("lib/*vmaf*"))
    layer = unpacked / "libvmaf/vmaf", "-r", pair[0], "-d", pair[1], "--json"
    assert scores(tmp_path, *layer)["vmaf"] == vmaf


def test_the_checksums_cover_every_file(downloads):
    checked = run("sha256sum", "--check", "SHA256SUMS", cwd=downloads)
    files = [path.name for path in downloads.glob("fovea*")]
    assert sorted(checked.splitlines()) == sorted(f"{name}: OK" for name in files)


def test_the_wheel_suits_pypi(downloads):
    wheel = only(downloads, "fovea_video-*-py3-none-manylinux_2_28_x86_64.whl")
    assert wheel.stat().st_size < 100e6


@pytest.mark.parametrize("pattern", ["*-linux-x86_64.tar.xz", "*.whl", "*.zip"])
def test_each_download_meets_the_licences(pattern, downloads, unpacked, tmp_path):
    shutil.unpack_archive(only(downloads, pattern), tmp_path, "tar" if "tar" in pattern else "zip")
    notice = only(tmp_path, "*/licen[cs]es/README.txt")
    parts = {"fovea", "ffmpeg", "dav1d", "zlib", "nv-codec-headers", "jansson", "stb"}
    if clips.has_official_models(unpacked / "bin/fovea"):
        parts.add("vmaf-models")
    for part in parts:
        assert any("opyright" in path.read_text() for path in (notice.parent / part).iterdir()), (
            part
        )

    [avcodec] = tmp_path.rglob("*avcodec-*")
    assert b"libavcodec license: LGPL version 2.1 or later" in avcodec.read_bytes()
    configuration = (notice.parent / "ffmpeg/configure.txt").read_bytes().split(maxsplit=1)[1]
    assert configuration.strip() in avcodec.read_bytes()

    with tarfile.open(only(downloads, "*-third-party-sources.tar")) as archive:
        sources = [name for name in archive.getnames() if ".tar." in name]
        assert len(sources) == 5
        for name in sources:
            checksum = hashlib.file_digest(archive.extractfile(name), "sha256").hexdigest()
            assert f"{checksum}  {Path(name).name}" in notice.read_text()
