import os
from pathlib import Path

import pytest
from programs import ROOT, Server


def need(path):
    if not path.exists():
        pytest.skip("needs the benchmark data in ../shared")
    return path


@pytest.fixture(scope="session")
def shared():
    return need(Path(os.environ.get("BILAYER_SHARED", ROOT.parent / "shared")))


@pytest.fixture(scope="session")
def data(shared):
    return need(ROOT / "build/data/complete").parent


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running
