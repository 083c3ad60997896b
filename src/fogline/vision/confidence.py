"""How sure a sighting is, as it is stored and worded."""

import numpy as np

from fogline.vision.arrays import Floats

PROBABLE_BELOW = 0.9
"""A sighting with less confidence than this should be worded as "probably seen"."""


def as_confidence(chances: Floats) -> Floats:
    """Rounded down to whole percent: only proof gives 1, and few values take little room."""
    return np.floor(100 * chances) / 100
