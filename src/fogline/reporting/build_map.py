"""A map with a dot for every build, on which similar openings lie close together."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.defaults import UNCLASSIFIED
from fogline.discovery.strategies import openings as opening_chapter
from fogline.features.steps import Builds, side_builds
from fogline.reporting.page import Block, Chart, Partial
from fogline.reporting.theme import NEUTRAL, figure, plain
from fogline.tables import GameSet
from fogline.threads import one_blas_thread

_POINT_SCALE = 3  # Brings the distances between openings to about the size of the map.
_MOST_DOTS = 40_000
_MOST_DESCRIBED = 4_000  # Beyond this a dot has no game details, which keeps the page small.
_MOST_AS_SVG = 1_500  # A browser allows a page only a few WebGL plots.
_SMALL_DOTS_FROM = 3_000

# In the layout, a disc that held every build would have a radius of 1.
_START_SCALE, _DISC_GAP = 0.2, 0.08
_PACKING_ROUNDS, _PUSH = 200, 0.4
_PULL_BY_AXIS = (0.998, 0.98)  # Stronger upright, since a page is wider than it is high.
_DISC_JITTER, _TIE_JITTER, _TURN_JITTER = 0.01, 0.001, 0.08
_WHOLE_NUMBER_SCALE = 4_000  # Whole numbers keep the page small.

_Floats = NDArray[np.float64]


@dataclass(frozen=True)
class UnreadBuilds:
    """The builds of some games, which are read only if a map has to be drawn."""

    games: GameSet
    horizon_seconds: float

    @cached_property
    def by_side(self) -> dict[str, Builds]:
        sides = side_builds(self.games, self.horizon_seconds)
        return {side: builds for side, (_, builds) in sides.items()}


def blocks(
    side: str, played: pl.DataFrame, unread: UnreadBuilds, colours: dict[str, str]
) -> list[Block]:
    """`played` has the side's rows of the games of `unread`, and `colours` one for each family."""
    builds, horizon_seconds = unread.by_side[side], unread.horizon_seconds
    rows = np.arange(0, played.height, math.ceil(played.height / _MOST_DOTS))
    sampled = f" It shows an even sample of {len(rows):,}." if len(rows) < played.height else ""
    played = played[rows]
    points = opening_chapter.candidates(builds.rows(rows), horizon_seconds).points
    places = lay_out(points / _POINT_SCALE, played["opening"].to_numpy())
    facts = ["name", "strategy"]
    if played.height <= _MOST_DESCRIBED:
        played = played.with_columns(
            outcome=pl.concat_str(
                "result", pl.lit("against"), "against", separator=" ", ignore_nulls=True
            ),
            day=pl.col("played_at").dt.strftime("%Y-%m-%d"),
        )
        facts += ["outcome", "map", "day"]
    dots = played.with_columns(
        pl.col("family", "strategy").fill_null(UNCLASSIFIED), x=places[:, 0], y=places[:, 1]
    ).sort(pl.len().over("family"), "family", descending=True)
    traces = [
        {
            "type": "scatter" if played.height <= _MOST_AS_SVG else "scattergl",
            "mode": "markers",
            "name": plain(own["family"][0]),
            "x": own["x"].to_numpy(),
            "y": own["y"].to_numpy(),
            "text": ["<br>".join(map(plain, row)) for row in own[facts].iter_rows()],
            "hoverinfo": "text",
            "marker": {
                "color": colours.get(own["family"][0], NEUTRAL),
                "size": 7 if len(rows) < _SMALL_DOTS_FROM else 3,
            },
            "selected": {"marker": {"size": 12, "opacity": 1}},
            "unselected": {"marker": {"opacity": 0.12}},
        }
        for own in dots.partition_by("family")
    ]
    chart = figure(
        traces,
        height=600,
        xaxis={"visible": False},
        yaxis={"visible": False, "scaleanchor": "x"},
        legend={"itemsizing": "constant"},
    )
    caption = (
        "A dot is one player's build in one game. Each opening is an island, near those that "
        "resemble it, with its most typical builds in the middle. Its colour is its family's. "
        f"Point at a dot, or tap it, to name it.{sampled}"
    )
    search = Partial("search.html", {}, ("search.css", "search.js"))
    return [search, Chart(f"Every {side} build", chart, caption)]


@one_blas_thread()
def lay_out(points: _Floats, openings: NDArray[np.intp]) -> NDArray[np.int16]:
    """Shape (build, 2). Each opening is a disc whose area is its share."""
    groups = [np.flatnonzero(openings == opening) for opening in np.unique(openings)]
    centres = np.array([points[group].mean(axis=0) for group in groups])
    radii = np.sqrt([len(group) / len(points) for group in groups])
    rng = np.random.default_rng(0)
    starts = _START_SCALE * _flatten(centres) + rng.normal(0, _DISC_JITTER, (len(groups), 2))
    middles = _packed(starts, radii)
    places = np.zeros((len(points), 2))
    for group, centre, middle, radius in zip(groups, centres, middles, radii, strict=True):
        places[group] = middle + radius * _in_unit_disc(points[group] - centre, rng)
    return np.round(_WHOLE_NUMBER_SCALE * places).astype(np.int16)


def _packed(middles: _Floats, radii: _Floats) -> _Floats:
    """Push overlapping discs apart, while drawing all of them inward."""
    for _ in range(_PACKING_ROUNDS):
        apart = middles[:, None] - middles
        distances = np.linalg.norm(apart, axis=2) + np.eye(len(radii))
        overlaps = np.maximum(radii[:, None] + radii + _DISC_GAP - distances, 0)
        pushes = (apart * (overlaps / distances)[..., None]).sum(axis=1)
        middles = middles * _PULL_BY_AXIS + _PUSH * pushes
    return middles


def _in_unit_disc(offsets: _Floats, rng: np.random.Generator) -> _Floats:
    """Ranks in place of angles and distances fill the disc evenly and keep their order."""
    x, y = _flatten(offsets).T
    directions = np.arctan2(y, x + rng.normal(0, _TIE_JITTER, len(offsets)))
    angles = 2 * np.pi * (_quantiles(directions) + rng.normal(0, _TURN_JITTER, len(offsets)))
    distances = np.sqrt(_quantiles((offsets**2).sum(axis=1)))
    return distances[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def _quantiles(values: _Floats) -> _Floats:
    ranks = values.argsort().argsort()
    return (ranks + 0.5) / len(values)


def _flatten(points: _Floats) -> _Floats:
    """The first two principal components."""
    centred = np.pad(points - points.mean(axis=0), ((0, 0), (0, 2)))
    if len(centred) < centred.shape[1]:  # Most openings have fewer builds than there are steps.
        centred = centred @ np.linalg.qr(np.pad(centred, ((0, 2), (0, 0))).T)[0]
    _, axes = np.linalg.eigh(centred.T @ centred)  # The longest come last.
    return centred @ axes[:, [-1, -2]]
