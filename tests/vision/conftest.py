import pytest

from vision.scenario import Scenario


@pytest.fixture
def game():
    return Scenario()
