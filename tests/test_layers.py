"""Dependencies point one way; docs/architecture.md draws them."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BASE = {"fovea", "os", "util"}
MAY_INCLUDE = {
    "include/fovea": set(),
    "src/os": set(),
    "src/util": {"fovea", "os"},
    "src/kernel": BASE,
    "src/device": BASE | {"kernel"},
    "src/picture": BASE | {"device"},
    "src/ops": BASE | {"kernel", "device", "picture"},
    "src/metrics": BASE | {"kernel", "device", "picture", "ops"},
    "src/model": BASE,
    "src/request": BASE,
    "src/scores": BASE,
    "src/selftest": BASE | {"kernel", "device", "picture", "ops", "metrics"},
    "src/engine": BASE
    | {"kernel", "device", "picture", "ops", "metrics", "model", "scores", "selftest"},
    "src/input": BASE | {"picture"},
    "src/pairing": BASE,
    "src/job": BASE
    | {"kernel", "device", "picture", "ops", "engine", "input", "pairing", "scores"},
    "src/report": BASE | {"scores"},
    "src/search": BASE | {"scores", "report"},
    "cli": {"fovea", "os"},
    "compat": {"fovea", "os", "cli"},
    "bench": {"fovea"},
    "examples": {"fovea"},
}
LAYERS = {Path(folder).name for folder in MAY_INCLUDE}


def sources(folder):
    return [
        path for path in (ROOT / folder).rglob("*") if path.suffix in {".c", ".h", ".cpp", ".cu"}
    ]


def includes(folder):
    for path in sources(folder):
        for name in re.findall(r'^\s*#\s*include\s*["<](.*)[">]', path.read_text(), re.MULTILINE):
            yield path.relative_to(ROOT), Path(name)


def test_every_source_is_in_a_layer():
    assert all(map(sources, MAY_INCLUDE))
    layered = {path for folder in MAY_INCLUDE for path in sources(folder)}
    assert set(sources("src") + sources("include")) <= layered


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_a_layer_includes_only_those_below(folder):
    allowed = MAY_INCLUDE[folder] | {Path(folder).name}
    wrong = [
        f"{path} includes {name}"
        for path, name in includes(folder)
        if LAYERS.intersection(name.parts[:-1][:2]) - allowed
    ]
    assert not wrong


def test_the_engine_and_the_metrics_use_only_the_general_headers():
    for folder, private in (("src/engine", {"metrics", "device"}), ("src/metrics", {"device"})):
        for path, name in includes(folder):
            assert name.parts[0] not in private or len(name.parts) == 2, f"{path} includes {name}"


def test_only_the_os_layer_includes_platform_headers():
    """A header in angle brackets is the platform's, unless it is known to be everywhere."""
    iso_c = "assert ctype errno fenv float inttypes limits math string std[a-z]+"
    compilers = r"\w+intrin arm_neon sanitizer/\w+"
    libraries = r"(fovea|libvmaf|libav\w+|libsw\w+|stb|sycl|simde|CL|ffnvcodec)/.* jansson cuda"
    known = "|".join(f"{iso_c} {compilers} {libraries}".split())
    portable = re.compile(rf"({known})\.h(pp)?|\w+")  # C++ and Metal headers have no suffix
    wrong = [
        f"{path.relative_to(ROOT)} includes {name}"
        for path in {*sources("src"), *sources("cli"), *sources("compat")} - {*sources("src/os")}
        for name in re.findall(r"^\s*#\s*include\s*<(.*)>", path.read_text(), re.MULTILINE)
        if not portable.fullmatch(name)
    ]
    assert not wrong


def test_no_metric_names_a_vendor():
    vendors = r"\b(cuda|hip[A-Z_]|sycl|metal|opencl|nvidia|__global__|__shared__|threadIdx)"
    files = sources("src/metrics")
    assert files
    assert not [path for path in files if re.search(vendors, path.read_text(), re.IGNORECASE)]


def test_general_layers_name_no_metric():
    listings = "".join(path.read_text() for path in ROOT.glob("src/metrics/*/meson.build"))
    names = re.findall(r"'(\w+)'", "".join(re.findall(r"^metrics \+= .*", listings, re.MULTILINE)))
    assert "vif" in names
    quoted = '"(' + "|".join(name for name in names if name != "null") + ')["_]'
    for folder in ("src/engine", "src/device", "src/report", "src/util"):
        for path in sources(folder):
            code = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)
            assert not re.search(quoted, code), path


def test_only_the_input_layer_knows_ffmpeg():
    for folder in MAY_INCLUDE.keys() - {"src/input"}:
        for path, name in includes(folder):
            assert not re.match("libav|libsw", name.parts[0]), f"{path} includes {name}"


def test_only_the_os_layer_hands_paths_and_variables_to_the_c_library():
    """On Windows, these functions would not take them as UTF-8."""
    calls = re.compile(r"(?<![\w.>])(fopen|freopen|getenv|remove|rename|system|tmpfile)\([\w\"]")
    files = {*sources("src"), *sources("cli"), *sources("compat")} - {*sources("src/os")}
    assert not [path for path in files if path.suffix == ".c" and calls.search(path.read_text())]
