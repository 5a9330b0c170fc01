"""The package as pip installs it, outside the checkout. Each case builds the native code."""

import json
import subprocess
import sys
import zipfile

import clips
import pytest

pytestmark = pytest.mark.full
SCRIPT = """
import fovea, json, sys
result = fovea.score(*sys.argv[1:])
print(json.dumps({name: result[name].tolist() for name in result}))
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job_runs_from_an_install(
    root, command, pair, encode, tmp_path, monkeypatch, source
):
    pair = [encode(path, tmp_path / f"{path.stem}.mp4") for path in pair]
    # Without these, nothing of the checkout is in reach.
    for name in "FOVEA_LIBRARY", "PYTHONPATH":
        monkeypatch.delenv(name, raising=False)

    def run(program, *arguments):
        line = [tmp_path / "venv/bin" / program, *arguments]
        return subprocess.check_output(line, cwd=tmp_path, text=True)

    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    location = root.as_uri().replace("file://", "git+file://localhost")  # older pips need the host
    if source == "wheel":
        run("pip", "wheel", "--no-deps", root)
        (wheel,) = tmp_path.glob("fovea_video-*.whl")
        names = zipfile.ZipFile(wheel).namelist()
        assert {"fovea/py.typed", "fovea/native/libfovea.so"} <= set(names)
        assert not [name for name in names if "vmaf" in name or name.endswith((".h", ".a", ".pyc"))]
        location = wheel.as_uri()
    run("pip", "install", f"fovea-video[cluster] @ {location}")

    found = json.loads(run("python", "-c", SCRIPT, *pair))
    for program in "fovea", "fovea-cluster":
        run(program, "-r", pair[0], "-d", pair[1], "--precision", "max", "-o", f"{program}.json")
        assert clips.columns(json.loads((tmp_path / f"{program}.json").read_text())) == found

    # A clone may embed the stand-in where the checkout has found the official models.
    expected = clips.columns(clips.score(command, pair))
    if clips.has_official_models(tmp_path / "venv/bin/fovea") != clips.has_official_models(command):
        assert found.pop("vmaf") == pytest.approx(expected.pop("vmaf"), abs=2e-4)
    assert found == expected
