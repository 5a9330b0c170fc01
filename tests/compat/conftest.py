import pytest
from clips import write_pair


@pytest.fixture(scope="session")
def layer(build_dir):
    return build_dir / "compat" / "libvmaf"


@pytest.fixture(scope="module")
def pair(build_dir, tmp_path_factory):
    return write_pair(build_dir, tmp_path_factory.mktemp("compat"), 192, 176, frames=4)
