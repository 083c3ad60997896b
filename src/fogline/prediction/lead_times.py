"""How often a dangerous piece is warned of before it is first seen."""

import numpy as np
import polars as pl

from fogline.prediction.outlook import outlook_of
from fogline.prediction.predictor import Predictor
from fogline.prediction.training_set import SideGames

SCORED_THREATS = ("DarkTemplar", "Oracle", "Banshee", "Battlecruiser", "Mutalisk", "NydusNetwork")
LEAD_SECONDS, FALSE_ALARM_SHARE = 30, 0.1

_MOMENTS = np.arange(120, 601, 15)
_LATER_SECONDS = 180


def peak_chances(predictor: Predictor, games: SideGames) -> pl.DataFrame:
    """For each observer and `threat`: the `peak` of its forecast, and whether it `was_warned` of.

    Where it is seen by 10:00 it `came`, and only moments at least 30 s before that count. Where
    none is made by 13:00, all moments until 10:00 count. Games in between are left out.
    """
    outlooks = [
        outlook_of(predictor.believe(games.evidence, seconds), predictor.outputs.forecast)
        for seconds in predictor.encoding.game_seconds(_MOMENTS)
    ]
    first_seen, frames = games.first_seen()[0], []
    for place, threat in enumerate(outlooks[0].threats):
        if threat in SCORED_THREATS:
            seen, made = (
                times[:, games.pieces.index(threat)] for times in (first_seen, games.truth.firsts)
            )
            counts = games.is_playing(_MOMENTS[:, None]) & (
                _MOMENTS[:, None] <= seen - LEAD_SECONDS
            )
            chances = np.stack([outlook.probability[:, place] for outlook in outlooks])
            warned = np.stack([outlook.is_warned[:, place] for outlook in outlooks])
            came = np.maximum(seen, made) <= _MOMENTS[-1]
            columns = {
                "threat": threat,
                "came": came,
                "peak": (chances * counts).max(axis=0),
                "was_warned": (warned & counts).any(axis=0),
            }
            frames.append(
                pl.DataFrame(columns).filter(came | (made > _MOMENTS[-1] + _LATER_SECONDS))
            )
    return pl.concat(frames)


def lead_time_scores(peaks: pl.DataFrame) -> pl.DataFrame:
    """As `Evaluation.warnings`, from rows of `peak_chances` that have `held_out`."""
    came, peak, was_warned = pl.col("came"), pl.col("peak"), pl.col("was_warned")
    threshold = peak.filter(~came).quantile(1 - FALSE_ALARM_SHARE, "higher")
    return (
        peaks.group_by("held_out", "threat")
        .agg(
            games=came.sum(),
            threshold=threshold,
            warned=(peak.filter(came) > threshold).mean(),
            warned_by_default=was_warned.filter(came).mean(),
            false_alarms_by_default=was_warned.filter(~came).mean(),
        )
        .sort("held_out", "threat")
    )
