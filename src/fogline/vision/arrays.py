"""Names for the kinds of array that the reconstruction passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Records = NDArray[np.void]
Record = Any
"""One row of Records inside a kernel, where its fields are attributes and can be assigned to."""
