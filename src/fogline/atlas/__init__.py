"""The atlas: openings, timings and predictors fitted on public games, shipped as data."""

from pathlib import Path

FOLDER = Path(__file__).parent
OPENINGS, TIMINGS, PREDICTOR = (
    FOLDER / f"{name}.zip" for name in ("openings", "timings", "predictor")
)
