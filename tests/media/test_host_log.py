"""Some damage shows only in FFmpeg's log, which the plug-in takes unless its host uses it."""

import subprocess
from pathlib import Path

import pytest

# On macOS, every library that is loaded shows its symbols to the whole process.
GLOBAL_LOADER = """
#define _GNU_SOURCE
#include <dlfcn.h>
void *dlopen(const char *name, int flags)
{
    void *(*real)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
    return real(name, flags | RTLD_GLOBAL);
}
"""
OTHER_FFMPEG = """
void av_log(void) {}
const char *avutil_configuration(void) { return "another"; }
"""


@pytest.fixture
def damaged(studio):
    """A pair in which one bit is wrong, as only FFV1's checksum tells."""
    sound = studio.encode("sound.mkv", studio.pan(), "-c:v ffv1 -level 3")
    data = bytearray(Path(sound).read_bytes())
    data[len(data) // 2] ^= 1
    Path("damaged.mkv").write_bytes(data)
    return sound, "damaged.mkv"


@pytest.mark.parametrize("source", [GLOBAL_LOADER, OTHER_FFMPEG], ids=["macos", "other_ffmpeg"])
def test_damage_is_found_beside(studio, damaged, tmp_path, monkeypatch, source):
    (tmp_path / "host.c").write_text(source)
    (tmp_path / "host.map").write_text("LIBAVUTIL_1 { global: av*; };")
    build = "cc -shared -fPIC host.c -o host.so -Wl,--version-script=host.map"
    subprocess.run(build.split(), cwd=tmp_path, check=True)
    monkeypatch.setenv("LD_PRELOAD", str(tmp_path / "host.so"))
    result = studio.run(*damaged, "--align", "index", status=2)
    assert "damaged.mkv: frame" in result.log["incomplete"]
    assert "CRC mismatch" not in result.err


def test_a_host_that_uses_the_same_ffmpeg_keeps_its_log(studio, damaged, fovea, monkeypatch):
    linked = subprocess.check_output(["ldd", fovea.parent / "fovea-ffmpeg.so"], text=True)
    monkeypatch.delenv("FOVEA_FFMPEG_PLUGIN", raising=False)
    monkeypatch.setenv("LD_PRELOAD", next(w for w in linked.split() if w.startswith("libavutil")))
    words = [fovea, "-r", damaged[0], "-d", damaged[1], "--align", "index"]
    assert "CRC mismatch" in subprocess.run(words, capture_output=True, text=True).stderr
