"""Every metric's kernels give the scalar totals at every width of sub-group, in any order."""

import os

import pytest

from device import mocks


@pytest.mark.parametrize("width", [16, 32, 64])
@pytest.mark.parametrize("name", mocks.native_tests("metrics_registry", "device_equals_scalar"))
def test_sweep_on_the_emulator(build_dir, name, width):
    settings = {"FOVEA_TEST_BACKEND": "emu", "FOVEA_EMU": f"width={width},shuffle={width}"}
    mocks.run_native(build_dir, "metrics_registry", name, os.environ | settings)
