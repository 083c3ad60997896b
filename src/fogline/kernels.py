"""How the loops that read a replay are compiled.

Python allocates every array and passes it in. Without reference counts, checks for division by
zero and a Python wrapper for each inner function, the loops compile and run much faster.
"""

import importlib
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# Numba compiles a function anew for each constant and each width of number that it is called with.
# These conversions prevent that.
int64 = cast(Callable[[Any], int], np.int64)
float64 = cast(Callable[[Any], float], np.float64)

unsigned = cast(Callable[[int], int], np.uint64)
"""For an index that is never negative. It spares the test for one that counts from the end."""

lowest_bit = cast(Callable[[int], int], trailing_zeros)
"""The place of the lowest set bit. Only kernels can call it."""


def _spare_scipy() -> None:
    """Numba imports SciPy only to see if it has BLAS for `np.convolve`, which no kernel uses.

    That would take a tenth of a short command's time, so it is told that there is none.
    """
    blas = "scipy.linalg.cython_blas"
    # In the app, another thread may be importing SciPy at this moment.
    if blas not in sys.modules and threading.current_thread() is threading.main_thread():
        sys.modules[blas] = None  # type: ignore[assignment]
        try:
            importlib.import_module("numba.np.arraymath")
        finally:
            del sys.modules[blas]


_spare_scipy()


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. It may not allocate or return an array."""
    return cast(_Function, njit(cache=True, nogil=True, **_OPTIONS)(function))


def short_kernel(function: _Function) -> _Function:
    """A `kernel` that keeps the GIL, since handing it over would take longer than it runs."""
    return cast(_Function, njit(cache=True, **_OPTIONS)(function))


def inner(function: _Function) -> _Function:
    """Compile a function that only kernels call. Calling it from Python would crash."""
    return cast(_Function, njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """Like `inner`, for a function that runs so often that the call itself would cost time."""
    return cast(_Function, njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))
