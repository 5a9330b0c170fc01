"""The OpenCL host on a mock loader (mock/opencl_driver.c): its devices, its cache and its failures.

test_mocks.py runs the device layer's tests on that mock, and test_opencl_kernels.py has a real
compiler build the kernels.
"""

import re
import shutil
from pathlib import Path

import clips
import pytest
from device.test_mocks import Command

from device import mocks

DEVICES = ["GeForce", "GeForce", "Radeon", "Arc", "Iris", "Processor"]
ARC = DEVICES.index("Arc")
NO_VENDORS = mocks.forbid_all_but("opencl")


class Machine:
    """Scores motion with the mock loader."""

    def __init__(self, build, folder):
        self.build, self.folder = build, folder
        self.env = mocks.environment(build, "opencl", folder)
        self.cache = folder / "cache/fovea/opencl"
        self.command = Command(build, folder, "-n", "--feature", "motion")
        self.expected = self.command.scores(self.env, "--backend", "scalar")

    def score(self, mock="", device=0, **settings):
        """What the command printed. Its scores must be those of plain C."""
        env = self.env | {"MOCK_OPENCL": f"verbose {mock}"} | settings
        result = self.command.run(env, "--backend", "opencl", "--device", str(device))
        assert result.returncode == 0, result.stderr
        assert self.command.columns() == self.expected
        return result.stderr

    def compiled(self, *args, **settings):
        return re.findall(r"mock: compiles .*-DKERNEL=(\w+)", self.score(*args, **settings))

    def refusal(self, mock="", device=0):
        flags = ["--backend", "opencl", "--device", str(device)]
        result = self.command.run(self.env | {"MOCK_OPENCL": mock}, *flags)
        assert result.returncode == 2
        assert not self.command.log.exists()
        return result.stderr

    def auto(self, mock="", flags=NO_VENDORS, **settings):
        """What the command printed."""
        pair = clips.write_pair(self.build, self.folder, 96, 64)
        env = self.env | {"MOCK_OPENCL": mock} | settings
        result = mocks.run(mocks.piped_command(self.build, pair, *flags), env)
        assert result.returncode == 0, result.stderr
        return result.stdout + result.stderr

    def devices(self, mock=""):
        command = [self.build / "fovea", "--list", "devices"]
        listing = mocks.run(command, self.env | {"MOCK_OPENCL": mock}).stdout
        return re.findall(r"^  opencl +\d+  (.*)", listing, re.MULTILINE)


@pytest.fixture
def machine(build_dir, tmp_path):
    return Machine(build_dir, tmp_path)


def test_gpus_come_first_and_each_stands_once(machine):
    assert machine.devices() == DEVICES
    assert machine.devices("no-gpu") == ["Processor"]
    assert machine.devices("no-platform") == []


@pytest.mark.parametrize(
    ("device", "options"),
    [
        (0, "-cl-std=CL1.2 -DNVIDIA_ARCH=86"),
        (1, "-cl-std=CL1.2"),
        (2, "-cl-std=CL2.0 -DHAS_SUBGROUPS"),
        (3, "-cl-std=CL1.2 -DHAS_SUBGROUPS -DHAS_INTEL_SHAPES"),
        (5, "-cl-std=CL3.0 -DHAS_SUBGROUPS"),
    ],
)
def test_a_device_gets_the_forms_that_it_offers(machine, device, options):
    def used(**settings):
        return set(re.findall(r"compiles (.*) -cl-fp32", machine.score("", device, **settings)))

    assert used() == {options}
    shutil.rmtree(machine.cache)
    assert used(FOVEA_OPENCL_PORTABLE="1") == {"-cl-std=CL1.2"}


def test_its_flags_choose_and_forbid_it(machine):
    assert "on opencl (Radeon)" in machine.auto(flags=["--opencl_device", "2"])
    assert "opencl" not in machine.auto(flags=[*NO_VENDORS, "--no_opencl"])
    assert "opencl" not in machine.auto(flags=["--gpumask", "1"])


def test_its_flags_leave_an_older_abbreviation_alone(machine, tmp_path):
    machine.auto(flags=["--o", tmp_path / "short.json"])
    assert (tmp_path / "short.json").exists()


# The choice of "auto"


def test_auto_takes_a_gpu(machine):
    assert "on opencl (GeForce)" in machine.auto()


@pytest.mark.parametrize("mock", ["no-gpu", "no-platform"])
def test_auto_is_quiet_without_a_gpu(machine, mock):
    assert "opencl" not in machine.auto(mock)
    assert not machine.cache.exists()


def test_auto_prefers_a_vendors_own_back_end(machine, build_dir, tmp_path):
    hip = mocks.environment(build_dir, "hip", tmp_path)["LD_LIBRARY_PATH"]
    path = f"{hip}:{machine.env['LD_LIBRARY_PATH']}"
    assert "on hip" in machine.auto(flags=["--no_cuda", "--no_sycl"], LD_LIBRARY_PATH=path)


# Failures


def test_without_a_loader(machine, tmp_path):
    loader = tmp_path / "loader/libOpenCL.so.1"
    loader.unlink()
    loader.touch()
    assert "there is no OpenCL loader; install" in machine.refusal()
    assert "opencl" not in machine.auto()


def test_a_loader_that_lacks_a_function(machine, build_dir, tmp_path):
    loader = tmp_path / "loader/libOpenCL.so.1"
    loader.unlink()
    loader.symlink_to(build_dir / "src/libfovea.so")
    assert "libOpenCL.so.1 lacks clGetPlatformIDs" in machine.refusal()


@pytest.mark.parametrize(
    ("mock", "device", "message"),
    [
        ("no-platform", 0, "no driver offers a device"),
        ("", 6, "there is no device 6 (6 found)"),
        (
            "build-error",
            0,
            '"probe_barriers"; the driver says: kernels.h:7: error: a mock\'s whim\n',
        ),
        ("faulty-barriers", 0, "GeForce compiles a barrier in a loop wrongly"),
        ("miscompiles", 0, "failed its self-test: motion gives wrong totals"),
    ],
)
def test_a_named_device_that_fails_is_an_error(machine, mock, device, message):
    assert message in machine.refusal(mock, device)


@pytest.mark.parametrize("mock", ["build-error", "faulty-barriers", "miscompiles"])
def test_auto_turns_from_a_failing_gpu_to_the_cpu(machine, mock):
    printed = machine.auto(mock)
    assert "it is not used" in printed
    assert "on opencl" not in printed


# The cache


def test_a_kernel_is_compiled_when_needed_and_only_once(machine):
    kernels = machine.compiled()
    assert {kernel.partition("_")[0] for kernel in kernels} == {"probe", "ingest", "motion"}
    assert len(list(machine.cache.iterdir())) == len(kernels) == len(set(kernels))
    assert machine.compiled() == []


def test_another_driver_device_or_option_compiles_anew(machine):
    kernels = machine.compiled()
    assert machine.compiled("new-driver") == kernels
    assert machine.compiled(FOVEA_OPENCL_PORTABLE="1") == kernels
    assert machine.compiled(device=2, FOVEA_OPENCL_PORTABLE="1") == kernels
    assert machine.compiled("rejects-binaries") == kernels


def test_other_source_compiles_anew(machine, tmp_path):
    kernels = machine.compiled()
    program = machine.command.words[0].read_bytes()
    edited = machine.command.words[0] = tmp_path / "edited"
    edited.write_bytes(program.replace(b"motion, for OpenCL", b"motion, for OPENCL"))
    edited.chmod(0o755)
    assert machine.compiled() == [kernel for kernel in kernels if kernel.startswith("motion")]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data, other: b"",
        lambda data, other: data[:-1],
        lambda data, other: data[:-1] + b"!",
        lambda data, other: other,
    ],
    ids=["empty", "cut", "changed", "another's"],
)
def test_a_damaged_file_is_replaced(machine, damage):
    kernels = machine.compiled()
    files = sorted(machine.cache.iterdir())
    contents = [path.read_bytes() for path in files]
    for index, path in enumerate(files):
        path.write_bytes(damage(contents[index], contents[index - 1]))
    assert machine.compiled() == kernels
    assert [path.read_bytes() for path in sorted(machine.cache.iterdir())] == contents


def test_a_cache_that_cannot_be_written_is_harmless(machine, tmp_path):
    (tmp_path / "cache").touch()
    printed = machine.score()
    assert all(line.startswith("mock: compiles") for line in printed.splitlines())
    assert machine.score() == printed != ""


# Scratch memory


def test_only_an_intel_gpu_gets_the_scratch_probes(machine):
    assert "probe_spill" not in machine.score("faulty-scratch spills")
    printed = machine.score("spills", ARC)
    assert "probe_spill" in printed
    assert "scratch memory" not in printed


def test_faulty_scratch_memory_bars_only_the_kernels_that_use_it(machine):
    warning = "Arc returns wrong values from scratch memory (spilled registers)"
    assert warning in machine.score("faulty-scratch", ARC)
    assert "it uses scratch memory" in machine.refusal("faulty-scratch spills", ARC)


# Declarations


def check_declarations(*first):
    if not Path("/usr/include/CL/cl_ext.h").exists():
        pytest.skip("there are no Khronos headers; `tools/setup test` installs them")
    paths = [f"-I{path}" for path in (*first, mocks.ROOT / "src", mocks.ROOT / "include")]
    source = mocks.ROOT / "tests/device/opencl_declarations.c"
    return mocks.run(["cc", "-std=c11", "-fsyntax-only", *paths, source], None)


def test_declarations_are_those_of_khronos():
    result = check_declarations()
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ("clFlush, ClQueue", "clFlush, ClEvent", "clFlush"),
        ("MAP_WRITE, 2", "MAP_WRITE, 4", "MAP_WRITE"),
    ],
)
def test_a_wrong_declaration_is_caught(tmp_path, right, wrong, named):
    header = tmp_path / "device/opencl/api.h"
    header.parent.mkdir(parents=True)
    header.write_text((mocks.ROOT / "src/device/opencl/api.h").read_text().replace(right, wrong))
    assert re.search(f"static.assert.*{named}", check_declarations(tmp_path).stderr)
