import sys
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

# The plain SciPy recipe is both these tests' truth and the speed benchmark's baseline.
sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))


@pytest.fixture(autouse=True, scope="package")
def one_thread():
    """On matrices this small, threads only wait for each other."""
    with threadpool_limits(1):
        yield
