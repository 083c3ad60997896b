"""Keeping BLAS from spreading small matrix products over cores."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Also a decorator. On small products, BLAS's threads mostly wait for each other."""
    with threadpool_limits(1, "blas"):
        yield
