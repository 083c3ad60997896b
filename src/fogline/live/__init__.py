"""The predictor as a stream, for bots and replay viewers. It needs NumPy alone."""

from fogline.live.memory import Seen
from fogline.live.predictor import LivePredictor, Prediction
from fogline.prediction.alerts import Alert
from fogline.prediction.history import EarlierGame

__all__ = ["Alert", "EarlierGame", "LivePredictor", "Prediction", "Seen"]
