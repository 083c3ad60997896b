"""Which known builds each player's game matches."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from fogline.discovery.strategies import has_chapter
from fogline.explain.known_builds import LAST_SECONDS, KnownBuild
from fogline.explain.names import Matches
from fogline.features.conditions import meets
from fogline.features.pace import era_lag_seconds
from fogline.features.steps import SideBuilds, Step, read_sides
from fogline.tables import GameSet, has_rules

TAGS = pl.Schema({"game_id": pl.String, "player": pl.Int8, "tag": pl.String, "method": pl.String})


def steps_in(known: Sequence[KnownBuild]) -> dict[Step, float]:
    """The steps that the rules ask about, each with the last second that matters."""
    questions = [condition.question for build in known for condition in build.rule]
    latest_last = sorted(questions, key=lambda question: question.by or LAST_SECONDS)
    return {step: each.by or LAST_SECONDS for each in latest_last for step in each.steps}


def match_known_builds(side: str, builds: SideBuilds, known: Sequence[KnownBuild]) -> Matches:
    """`builds` must have been read with `steps_in(known)`."""
    eras = builds.players["era"]
    if not all(map(has_rules, eras.unique())):
        return []
    lags = eras.replace_strict({era: era_lag_seconds(era) for era in eras.unique()})
    shifted = builds.extra.at_even_pace(lags.to_numpy().astype(np.float32))
    return [
        (
            build,
            meets(shifted if build.is_shipped else builds.extra, build.rule)
            & has_chapter(builds.extra, build.chapter),
        )
        for build in known
        if build.is_for(side)
    ]


def tag_table(sides: Mapping[str, SideBuilds], known: Sequence[KnownBuild]) -> pl.DataFrame:
    """A TAGS row for each known build that a player matches. `method` is its chapter."""
    tagged = [
        builds.players["game_id", "player"]
        .filter(matched)
        .lazy()
        .with_columns(tag=pl.lit(build.name), method=pl.lit(build.chapter))
        for side, builds in sides.items()
        for build, matched in match_known_builds(side, builds, known)
    ]
    return pl.concat([TAGS.to_frame(eager=False), *tagged]).unique().sort(pl.all()).collect()


def tag_games(games: GameSet, known: Sequence[KnownBuild]) -> pl.DataFrame:
    return tag_table(read_sides(games.with_rules(), 0, steps_in(known)), known)
