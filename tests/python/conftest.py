import os
from pathlib import Path

import pytest

from support import CHAINS, SOURCE, Sample


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Each test starts in an empty folder of its own."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    return {name: Sample(name, tmp_path_factory.mktemp(name)) for name in CHAINS}


@pytest.fixture(params=CHAINS)
def sample(request, samples):
    return samples[request.param]


@pytest.fixture
def tracking(samples):
    return samples["tracking"]


@pytest.fixture
def pf(samples):
    return samples["pf"]


@pytest.fixture
def data():
    folder = Path(os.environ.get("RECOFLOW_REFERENCE_DATA", SOURCE.parent / "shared/data"))
    if not folder.is_dir():
        assert not os.environ.get("RECOFLOW_REQUIRE_DATA"), f"{folder} is missing"
        pytest.skip("no reference data")
    return folder
