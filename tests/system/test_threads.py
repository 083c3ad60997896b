"""`limit_threads` bounds every library, and leaves them as it found them."""

import json
import subprocess
import sys

import joblib
import numba
import pytest
from threadpoolctl import threadpool_info

from fogline.threads import limit_threads

IMPORTS_IN_THE_BLOCK = """
from fogline.threads import limit_threads
with limit_threads(1):
    import joblib, numba, scipy.linalg, sklearn.cluster, threadpoolctl
    pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
    print([joblib.effective_n_jobs(-1), numba.get_num_threads(), *pools])
"""


def thread_counts():
    pools = {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}
    return {"joblib": joblib.cpu_count(), "numba": numba.get_num_threads(), **pools}


def test_one_job_is_one_thread_even_in_libraries_that_load_later():
    counts = json.loads(subprocess.check_output([sys.executable, "-c", IMPORTS_IN_THE_BLOCK]))
    assert len(counts) > 2
    assert set(counts) == {1}


@pytest.mark.parametrize("jobs", [None, 1, 1000])
def test_the_limits_are_lifted_after_an_error(jobs):
    before = thread_counts()
    with pytest.raises(KeyError), limit_threads(jobs):
        raise KeyError
    assert before.items() <= thread_counts().items()
