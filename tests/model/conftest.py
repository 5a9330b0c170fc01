import os

import pytest
from model.kit import ROOT, Probe


@pytest.fixture(params=os.environ.get("FOVEA_BUILDS", "").split() or ["build"])
def programs(request):
    return ROOT / request.param / "tests" / "model"


@pytest.fixture
def probe(programs, tmp_path):
    return Probe(programs / "probe", tmp_path)


@pytest.fixture
def bare_probe(programs, tmp_path):
    """The probe, as built where no official model can be had."""
    return Probe(programs / "bare_probe", tmp_path)
