"""The predictor as a stream, for bots and replay viewers. Nothing here reads a running game."""

from fogline.live.predictor import LivePredictor, Prediction, Seen

__all__ = ["LivePredictor", "Prediction", "Seen"]
