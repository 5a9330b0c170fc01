"""Runs the build for Windows, which `make windows` leaves in build-windows, under Wine."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import clips
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build-windows"


class Windows:
    build = BUILD

    def words(self, *arguments, program="fovea"):
        return [ROOT / "tools/wine", BUILD / f"{program}.exe", *map(str, arguments)]

    def run(self, *arguments, program="fovea", status=0, env=None, **options):
        words = self.words(*arguments, program=program)
        env = os.environ | (env or {})
        done = subprocess.run(words, capture_output=True, timeout=1200, env=env, **options)
        assert done.returncode == status, done.stderr.decode(errors="replace")
        return done

    @contextmanager
    def peer(self, *arguments):
        """Another Windows program, which is ready in the block and has ended well after it."""
        words = self.words(*arguments, program="tests/windows/peer")
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout.readline().strip() == b"ready"
                yield
                process.stdin.close()
                assert process.wait(60) == 0
            finally:
                process.kill()

    @staticmethod
    def path(path):
        """The absolute path, as Windows writes it."""
        return "Z:" + str(Path(path).absolute()).replace("/", "\\")


@pytest.fixture
def windows(tmp_path, monkeypatch):
    """Also makes an empty folder the current one."""
    if not (BUILD / "fovea.exe").exists():
        pytest.skip("there is no build for Windows; `make windows` makes one")
    if not shutil.which("wine"):
        pytest.skip("Wine is not installed; `tools/setup wine` installs it")
    monkeypatch.chdir(tmp_path)
    return Windows()


@pytest.fixture
def with_ffmpeg(windows):
    if not (BUILD / "fovea-ffmpeg.dll").exists():
        pytest.skip("the build for Windows has no FFmpeg; `make test-full` makes one that has")


@pytest.fixture
def pair(windows, build_dir, tmp_path):
    """ref.y4m and dis.y4m, whose noise holds the bytes that text mode would change or stop at."""
    paths = clips.write_pair(build_dir, tmp_path, 320, 240, frames=24, pattern="noise")
    for path, name in zip(paths, ("ref.y4m", "dis.y4m"), strict=True):
        assert b"\r\n" in path.read_bytes()
        assert b"\x1a" in path.read_bytes()
        path.rename(name)
    return ["-r", "ref.y4m", "-d", "dis.y4m"]
