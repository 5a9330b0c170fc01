"""Messages advise only what a user can do with the kind of install at hand."""

import subprocess

import pytest

WAYS = ["make", "pip", "deb", "download"]


@pytest.mark.parametrize(
    ("way", "on_models", "on_ffmpeg"),
    [
        ("make", "make MODELS=", "development packages and rebuild"),
        ("pip", "set FOVEA_MODEL_PATH", "install fovea-video again"),
        ("deb", "set FOVEA_MODEL_PATH", "with apt"),
        ("download", "set FOVEA_MODEL_PATH", "keep its files together"),
    ],
)
def test_advice_fits_the_install(way, on_models, on_ffmpeg, root, tmp_path):
    (tmp_path / "util").mkdir()
    (tmp_path / "util/installation.h").write_text(
        "".join(f"#define FV_INSTALLED_BY_{name.upper()} {int(name == way)}\n" for name in WAYS)
    )
    source = '#include "util/advice.h"\nADVICE_ON_MODELS\nADVICE_ON_FFMPEG\n'
    command = ["cc", "-E", "-P", "-Wundef", "-Werror", f"-I{tmp_path}", f"-I{root}/src", "-"]
    models, ffmpeg = subprocess.check_output(command, input=source, text=True).splitlines()
    assert on_models in models
    assert on_ffmpeg in ffmpeg


def test_nothing_sends_users_to_the_unrelated_package(root):
    """On PyPI, the name fovea belongs to someone else."""
    pattern = r"pip3? install( -[-a-zA-Z]+)* ['\"]?fovea([^-_`]|$)"
    places = "README.md", "docs", "python", "src", "cli", "examples"
    found = subprocess.run(["grep", "-rIE", pattern, *places], cwd=root, capture_output=True)
    assert (found.returncode, found.stdout) == (1, b"")
