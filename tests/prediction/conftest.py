import pytest

from fogline.prediction.model import load_model
from simulated import simulate


@pytest.fixture(scope="session")
def model():
    return load_model()


@pytest.fixture(scope="session")
def games():
    return simulate(6, matchups=["PvZ", "TvT"], seed=3, until_seconds=420)
