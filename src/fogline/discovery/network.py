"""Moved to `fogline.networks`."""

from fogline.networks.network import Floats as Singles
from fogline.networks.network import Network
from fogline.networks.trainer import Trainer, shuffled_batches

__all__ = ["Network", "Singles", "Trainer", "shuffled_batches"]
