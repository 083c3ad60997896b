"""A map with a dot for every build, on which similar openings lie close together."""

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
    rows = np.arange(0, played.height, -(-played.height // _MOST_DOTS))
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
                "size": 7 if len(rows) < 3000 else 3,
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
    return [Partial("search.html", {}), Chart(f"Every {side} build", chart, caption)]


@one_blas_thread()
def lay_out(points: NDArray[np.float64], openings: NDArray[np.intp]) -> NDArray[np.int16]:
    """Shape (build, 2). Each opening is a disc whose area is its share."""
    groups = [np.flatnonzero(openings == opening) for opening in np.unique(openings)]
    centres = np.array([points[group].mean(axis=0) for group in groups])
    radii = np.sqrt([len(group) / len(points) for group in groups])
    random = np.random.default_rng(0)
    middles = 0.2 * _flatten(centres) + random.normal(0, 0.01, (len(groups), 2))
    for _ in range(200):  # Push overlapping discs apart, while drawing all of them inward.
        apart = middles[:, None] - middles
        gaps = np.linalg.norm(apart, axis=2) + np.eye(len(groups))
        overlaps = np.maximum(radii[:, None] + radii + 0.08 - gaps, 0)
        middles = middles * (0.998, 0.98) + 0.4 * (apart * (overlaps / gaps)[..., None]).sum(axis=1)
    places = np.zeros((len(points), 2))
    for group, centre, middle, radius in zip(groups, centres, middles, radii, strict=True):
        offsets = points[group] - centre
        flat = _flatten(offsets) @ (1, 1j) + random.normal(0, 1e-3, len(group))
        # Ranks in place of angles and distances fill the disc evenly and keep their order.
        turn, way = (
            (values.argsort().argsort() + 0.5) / len(group)
            for values in (np.angle(flat), (offsets**2).sum(axis=1))
        )
        turn = 2 * np.pi * (turn + random.normal(0, 0.08, len(group)))
        places[group] = middle + radius * np.sqrt(way)[:, None] * np.c_[np.cos(turn), np.sin(turn)]
    return np.round(4000 * places).astype(np.int16)


def _flatten(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """The first two principal components."""
    centred = np.pad(points - points.mean(axis=0), ((0, 0), (0, 2)))
    if len(centred) < centred.shape[1]:  # Most openings have fewer builds than there are steps.
        centred = centred @ np.linalg.qr(np.pad(centred, ((0, 2), (0, 0))).T)[0]
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
