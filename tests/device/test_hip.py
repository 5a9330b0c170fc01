"""HIP's declarations against ROCm's headers, and the scratch audit of its code objects."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from device import mocks


def rocm_includes():
    """The headers of `tools/toolchain rocm_headers`, the system's, and FOVEA_ROCM_INCLUDE."""
    command = [mocks.ROOT / "tools/toolchain", "--path", "rocm_headers"]
    prefix = subprocess.check_output(command, text=True).strip()
    folders = sorted(Path(prefix).glob("*/usr/include")) if prefix else []
    folders += map(Path, ["/usr/include", "/opt/rocm/include"])
    folders = [folder for folder in folders if (folder / "hip/hip_runtime_api.h").exists()]
    folders += map(Path, filter(None, os.environ.get("FOVEA_ROCM_INCLUDE", "").split(":")))
    reason = "no ROCm headers; `tools/toolchain rocm_headers` installs them"
    return folders or [pytest.param(None, marks=pytest.mark.skip(reason=reason))]


def check_declarations(include, *first):
    paths = [f"-I{path}" for path in (*first, mocks.ROOT / "src", mocks.ROOT / "include")]
    source = mocks.ROOT / "tests/device/rocm_declarations.c"
    return mocks.run(
        ["cc", "-std=c11", "-fsyntax-only", f"-isystem{include}", *paths, source], None
    )


@pytest.mark.parametrize("include", rocm_includes())
def test_declarations_are_those_of_rocm(include):
    result = check_declarations(include)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("include", rocm_includes())
@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        (r"hipMalloc, void \*\*, size_t", "hipMalloc, void **, int", "hipMalloc"),
        ("NO_TIMING = 2", "NO_TIMING = 1", "HIP_EVENT_NO_TIMING"),
        (r"before\[", "before[4 + ", ".arch"),
    ],
)
def test_a_wrong_declaration_is_caught(tmp_path, include, right, wrong, named):
    header = tmp_path / "device/hip/api.h"
    header.parent.mkdir(parents=True)
    header.write_text(re.sub(right, wrong, (mocks.ROOT / "src/device/hip/api.h").read_text()))
    assert re.search(f"static.assert.*{named}", check_declarations(include, tmp_path).stderr)


def audit(build, code_object):
    mocks.need_backend(build, "hip")
    command = [sys.executable, mocks.ROOT / "tools/audit.py", build, "--amd-object", code_object]
    return mocks.run(command, None)


def test_the_audit_catches_a_planted_array(build_dir):
    result = audit(build_dir, "tests/device/mock/planted.gfx90a.hsaco")
    assert result.returncode == 1
    found = re.search(r"planted/histogram .* uses (\d+) bytes of private memory", result.stderr)
    assert int(found[1]) >= 4096
    assert re.search(r"^planted/increment +gfx90a +64 +0 +0$", result.stdout, re.MULTILINE)
