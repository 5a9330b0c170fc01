"""The SYCL back end, on its first device: a GPU if there is one, else the OpenCL CPU device."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from clips import columns, write_pair

from device import mocks

BUILD = mocks.BUILDS[0]
PLUGIN = BUILD / "libfovea-sycl.so"
SWEEP = "device_equals_scalar:"

pytestmark = pytest.mark.skipif(
    not PLUGIN.exists(), reason="this build has no SYCL plug-in (tools/toolchain sycl)"
)


def swept_metrics():
    return [name.removeprefix(SWEEP) for name in mocks.native_tests("metrics_registry", SWEEP)]


def run(*command, **settings):
    inherited = {name: value for name, value in os.environ.items() if "FOVEA_SYCL" not in name}
    # Without the run-time's cache, each process would compile its kernels again.
    cache = {"SYCL_CACHE_PERSISTENT": "1", "SYCL_CACHE_DIR": BUILD / "sycl-cache"}
    return subprocess.run(command, env=inherited | cache | settings, capture_output=True, text=True)


def run_native(program, *test, **settings):
    settings = {"FOVEA_TEST_BACKEND": "sycl", "FOVEA_SYCL_PLUGIN": PLUGIN} | settings
    result = run(BUILD / "tests" / program, *test, **settings)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "[       OK ]" in result.stdout
    return result


def faulty(faults):
    """Settings for the plug-in of sycl_faulty.c."""
    wrapper = BUILD / "tests/sycl_faulty.so"
    return {"FOVEA_SYCL_PLUGIN": wrapper, "REAL_PLUGIN": PLUGIN, "FAULTS": faults}


@pytest.fixture
def score(fovea, build_dir, tmp_path):
    """Scores motion on a small clip. The result has the log's `columns` too, if it succeeded."""
    ref, dis = write_pair(build_dir, tmp_path, 75, 50)
    log = tmp_path / "log.json"

    def call(*flags, backend="sycl", program=fovea, **settings):
        inputs = ["-r", ref, "-d", dis, "-n", "--feature", "motion", "--precision", "max"]
        result = run(program, *inputs, "-o", log, "--backend", backend, *flags, **settings)
        result.columns = None if result.returncode else columns(json.loads(log.read_text()))
        return result

    return call


@pytest.mark.parametrize("size", ["16", "32"])
@pytest.mark.parametrize("program", ["device_dialect", "device_runner", "ops_planes"])
def test_device_layer(program, size):
    run_native(program, FOVEA_SYCL_SUBGROUP_SIZE=size)


@pytest.mark.parametrize("metric", swept_metrics() if PLUGIN.exists() else ["any"])
@pytest.mark.parametrize("size", ["16", pytest.param("32", marks=pytest.mark.full)])
@pytest.mark.parametrize("form", ["brief", pytest.param("full", marks=pytest.mark.full)])
def test_same_totals_as_scalar(metric, size, form):
    brief = {"FOVEA_TEST_BRIEF": "1"} if form == "brief" else {}
    run_native("metrics_registry", SWEEP + metric, FOVEA_SYCL_SUBGROUP_SIZE=size, **brief)


@pytest.mark.parametrize("size", ["16", "32"])
def test_a_forced_size_is_the_one_that_runs(score, size):
    flags = ["--feature", "vif", "--feature", "adm"]
    result = score(*flags, FOVEA_SYCL_SUBGROUP_SIZE=size, SYCL_UR_TRACE="2")
    assert result.columns == score(*flags, backend="scalar").columns
    created = re.findall(r"fv_(?:motion|vif|adm)_\w+?ELi(\d+)E", result.stdout + result.stderr)
    assert set(created) == {size}


@pytest.mark.full
def test_conformance_cases_have_scalars_bits(shared, fovea):
    program = shlex.quote(str(fovea))
    commands = [f"{program} --backend sycl", "--same-as", f"{program} --backend scalar"]
    result = run(sys.executable, shared / "conformance/check", *commands)
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-2000:]


def test_the_core_does_not_link_to_sycl(fovea, build_dir):
    for binary in (fovea, build_dir / "src/libfovea.so"):
        needed = subprocess.check_output(["ldd", binary], text=True)
        assert "libc." in needed
        assert not re.search(r"libsycl|libstdc\+\+|libOpenCL", needed)


def test_the_device_is_found_when_an_input_needs_ffmpeg(fovea, build_dir, tmp_path):
    if not (BUILD / "fovea-ffmpeg.so").exists() or not shutil.which("ffmpeg"):
        pytest.skip("this needs FFmpeg and its plug-in")
    ref, dis = write_pair(build_dir, tmp_path, 76, 50)
    encode = tmp_path / "dis.mkv"
    subprocess.run(["ffmpeg", "-v", "error", "-i", dis, "-c:v", "ffv1", encode], check=True)
    result = run(fovea, "-r", ref, "-d", encode, "-n", "--feature", "psnr", "--backend", "sycl")
    assert result.returncode == 0, result.stderr
    assert "on sycl" in result.stdout + result.stderr


def test_the_systems_opencl_devices_stay_in_view(fovea):
    def devices(**settings):
        listing = run(fovea, "--list", "devices", **settings).stdout
        return set(re.findall(r"opencl +\d+ +(.+)", listing))

    without_sycl = devices(FOVEA_SYCL_PLUGIN="/absent/plugin.so")
    if not without_sycl:
        pytest.skip("the system has no OpenCL driver, such as Debian's pocl-opencl-icd")
    assert without_sycl <= devices()


def test_the_plugin_is_found_beside_the_command_or_by_name(score, fovea, tmp_path):
    expected = score(backend="scalar").columns
    (tmp_path / "link").symlink_to(fovea)
    assert score(program=tmp_path / "link").columns == expected
    copy = shutil.copy(fovea, tmp_path / "copy")
    assert score(program=copy, FOVEA_SYCL_PLUGIN=PLUGIN).columns == expected


@pytest.mark.parametrize(
    ("flags", "settings", "message"),
    [
        ([], {"FOVEA_SYCL_PLUGIN": "/absent/plugin.so"}, "cannot load /absent/plugin.so"),
        ([], faulty("other-build"), "the plug-in is from another build"),
        ([], {"FOVEA_SYCL_SUBGROUP_SIZE": "8"}, 'is "8", not 16 or 32'),
        ([], {"ONEAPI_DEVICE_SELECTOR": "nonsense"}, "sycl: cannot open the device"),
        (["--device", "99"], {}, "there is no device 99"),
        ([], faulty("totals"), "failed its self-test"),
    ],
)
def test_a_named_device_that_fails_is_an_error(score, flags, settings, message):
    result = score(*flags, **settings)
    assert result.returncode > 0
    assert message in result.stderr


def score_piped_on_auto(folder, faults):
    pair = write_pair(BUILD, folder, 75, 50)
    result = run(*mocks.piped_command(BUILD, pair, *mocks.forbid_all_but("sycl")), **faulty(faults))
    assert result.returncode == 0, result.stderr
    return result.stderr


def test_auto_takes_only_a_sound_gpu(tmp_path):
    assert "launch probe" not in score_piped_on_auto(tmp_path, "")
    sound = score_piped_on_auto(tmp_path, "gpu")
    assert "launch probe" in sound
    assert "it is not used" not in sound
    assert "it is not used" in score_piped_on_auto(tmp_path, "gpu totals")


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ("probe_private_array", "(private arrays); no metric is known to use it"),
        ("probe_spill", "(spilled registers)"),
        ("probe_private_array probe_spill", "(private arrays and spilled registers)"),
        ("probe_spill cramped", "lacks the large register file, so any metric may use it"),
        ("no-probes", "could not be tested"),
    ],
)
def test_a_scratch_defect_warns_and_never_refuses(score, faults, message):
    result = score(**faulty(faults))
    assert message in result.stderr
    assert result.columns == score(backend="scalar").columns


def test_a_forced_size_voids_the_audit(score):
    result = score(**faulty("probe_spill"), FOVEA_SYCL_SUBGROUP_SIZE="32")
    assert "any metric may use it" in result.stderr


def test_probes_pass_on_a_cpu_and_can_be_skipped(score):
    result = score(**faulty(""), ONEAPI_DEVICE_SELECTOR="opencl:cpu")
    assert "launch probe_spill" in result.stderr
    assert "scratch memory" not in result.stderr

    result = score(**faulty("probe_spill"), FOVEA_SYCL_SCRATCH_SELFTEST="0")
    assert result.returncode == 0
    assert not re.search("launch probe|scratch memory", result.stderr)


def test_probes_run_once_in_a_process():
    launches = run_native("device_dialect", **faulty("")).stderr  # it opens the device three times
    assert re.findall(r"launch (\w+)", launches) == ["probe_private_array", "probe_spill"]
