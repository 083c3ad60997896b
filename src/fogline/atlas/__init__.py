"""The atlas: strategies, timings and a predictor fitted on public games, shipped as data."""

from pathlib import Path

FOLDER = Path(__file__).parent
STRATEGIES = FOLDER / "strategies.zip"
TIMINGS = FOLDER / "timings.zip"
PREDICTOR = FOLDER / "predictor.zip"
WIN_MODEL = FOLDER / "winning.zip"
