"""A game's minimap and timeline, scrubbed together, and what each player found of the other."""

from typing import Any

import polars as pl

from fogline.explain.review.clues import IS_TELLING
from fogline.explain.review.course import ARMY_UNITS, STEP_SECONDS, Course
from fogline.explain.review.finding import Finding
from fogline.explain.review.inference import LAST_SECONDS, Inference, warning_spans
from fogline.explain.review.inference import STEP_SECONDS as INFERENCE_STEP_SECONDS
from fogline.explain.review.words import plural
from fogline.reporting.page import Block, Details, Partial, Row, Table
from fogline.reporting.theme import tick_step
from fogline.rules.pieces import PIECES, label_of

VISION_IS_AN_ESTIMATE = (
    "Vision is an estimate. A replay does not record what was in sight, so every unit is followed "
    "from its orders and its known positions. Where a sighting is doubtful, the page says "
    '"probably".'
)

_LABEL = pl.col("piece").replace({name: piece.label for name, piece in PIECES.items()})
_PLURAL = pl.col("piece").replace({name: plural(name) for name in ARMY_UNITS})
_VALUE = pl.col("piece").replace_strict({name: piece.value for name, piece in PIECES.items()})
_IS_MORPHED_HALL = pl.col("piece").is_in(["OrbitalCommand", "PlanetaryFortress"])
_IS_LISTED = IS_TELLING | pl.col("role").is_in(["base", "production", "tech"]) & ~_IS_MORPHED_HALL
_LIKELY_FROM, _MOST_LIKELY = 0.3, 3
_MOST_TICKS = 9
_MOST_LANES = 14


def viewer(
    course: Course, inference: Inference | None = None, opening_on: Finding | None = None
) -> Partial:
    """It opens on the moment and the view of a finding, or else halfway through the game."""
    minimap = None
    if course.scene:
        # Imported here, so that a page without a replay does not load Numba.
        from fogline.vision.minimap import pack_minimap

        minimap = pack_minimap(course.scene)
    ids = course.players["player"].to_list()
    players = [
        _player(course, inference or Inference.empty(), player)
        for player in course.players.iter_rows(named=True)
    ]
    fights = course.fights.with_columns(
        pl.col("attacker", "defender").replace_strict(ids, [0, 1]),
        size=(pl.col("attacker_lost") + pl.col("defender_lost")).sqrt(),
    ).with_columns(size=pl.col("size") / pl.max("size").clip(1))
    game = {
        "seconds": course.seconds,
        "chanceStep": STEP_SECONDS,
        "inferenceStep": INFERENCE_STEP_SECONDS,
        "lastInference": LAST_SECONDS + INFERENCE_STEP_SECONDS,
        "hasVision": course.has_vision,
        "players": players,
        "fights": fights.drop("chance_before", "chance_after").to_dicts(),
        "at": opening_on.seconds if opening_on else course.seconds / 2,
        "view": ids.index(opening_on.player) if opening_on and opening_on.player else 0,
    }
    variables = {
        "game": game,
        "map": minimap,
        "ticks": _ticks(course.seconds),
        "notes": course.notes,
        "is_review": inference is not None,
    }
    return Partial("viewer.html", variables, ("viewer.css", "minimap.js", "viewer.js"))


def _player(course: Course, inference: Inference, player: dict[str, Any]) -> dict[str, Any]:
    """All that the viewer shows as one player saw it. `buildings` are the enemy's."""
    own = {"player": player["player"]}
    looking = {"observer": player["player"]}
    buildings = course.buildings.remove(**own).filter(_IS_LISTED, ~pl.col("cancelled"))
    likely = (
        inference.forecast.filter(
            pl.col("probability") >= _LIKELY_FROM, pl.col("piece").is_in(ARMY_UNITS), **looking
        )
        .sort("seconds", -pl.col("probability"))
        .filter(pl.int_range(pl.len()).over("seconds") < _MOST_LIKELY)
        .select("seconds", "probability", label=_LABEL)
    )
    warnings = inference.warnings.filter(**looking)

    def records(rows: pl.DataFrame) -> list[dict[str, Any]]:
        return (
            rows.drop("player", "observer", strict=False)
            .with_columns(pl.col(pl.Float64).round(2))
            .to_dicts()
        )

    return {
        "name": player["name"],
        "race": player["race"],
        "chances": course.win_chances.filter(**own)["probability"].round(3).to_list(),
        "economy": course.economy.filter(**own).drop("player").to_dict(as_series=False),
        "buildings": records(
            buildings.select("x", "y", "probable", "^.*_seconds$", label=_LABEL, telling=IS_TELLING)
        ),
        "units": records(
            course.units.filter(**own)
            .group_by(label=_LABEL, plural=_PLURAL, value=_VALUE, maintain_order=True)
            .agg(starts="start_seconds", ends=pl.col("end_seconds").drop_nulls())
        ),
        "looks": records(course.looks.filter(**looking)),
        "hallucinations": records(
            course.hallucinations.filter(**looking).select("seconds", label=_LABEL)
        ),
        "calls": records(inference.calls.filter(~pl.col("too_early"), **looking).drop("too_early")),
        "likely": records(likely),
        "warnings": records(warnings.select("seconds", "headline", "text")),
        "warned": records(
            warning_spans(warnings).select(
                "seconds",
                "end_seconds",
                "label",
                "headline",
                next_seconds=pl.col("seconds").shift(-1, fill_value=course.seconds),
            )
        ),
    }


def _ticks(seconds: float) -> list[int]:
    step = tick_step(seconds, _MOST_TICKS)
    return list(range(0, int(seconds - step / 3), step))


def scouting(course: Course) -> list[Block]:
    """For each player, how long the enemy's buildings stayed hidden, and then all of them."""
    charts, tables = [], []
    for observer, name in course.players["player", "name"].rows():
        owner = course.opponent_of(observer)
        theirs = course.buildings.filter(player=owner)
        variables = {
            "title": f"What {name} found of {course.name_of(owner)}",
            "view": course.players["player"].index_of(observer),
            "seconds": course.seconds,
            "looks": course.looks.filter(observer=observer).to_dicts(),
            "buildings": _lanes(theirs, course.seconds).to_dicts(),
            "found": theirs["found_seconds"].count(),
            "total": theirs.height,
        }
        charts.append(Partial("scouting.html", variables, ("viewer.css",)))
        tables.append(_building_table(f"{course.name_of(owner)}'s buildings", theirs))
    return [Row(charts), Details("Every building, and when it was found", [Row(tables)])]


def _lanes(buildings: pl.DataFrame, last_seconds: float) -> pl.DataFrame:
    """Bases, proxies and the first of each other type. The telling ones are always kept."""
    is_first = pl.struct("piece", "proxy").is_first_distinct()
    kept = buildings.filter(_IS_LISTED, ~pl.col("cancelled"))
    kept = kept.filter(is_first | (pl.col("role") == "base")).with_columns(telling=IS_TELLING)
    return (
        kept.sort(~pl.col("telling"), "begun_seconds")
        .head(_MOST_LANES)
        .sort("begun_seconds")
        .with_columns(
            label=pl.when("proxy").then(pl.format("Proxy {}", _LABEL)).otherwise(_LABEL),
            end_seconds=pl.col("end_seconds").fill_null(last_seconds),
        )
    )


def _building_table(title: str, buildings: pl.DataFrame) -> Table:
    is_missed = pl.col("found_seconds").is_null()
    rows = buildings.select(
        Building=pl.Series([label_of(piece) for piece in buildings["piece"]], dtype=pl.String),
        where="where",
        Begun="begun_seconds",
        Found="found_seconds",
        Seen=pl.when(is_missed)
        .then(pl.lit("never"))
        .when("probable")
        .then(pl.lit("probably"))
        .otherwise(pl.lit("yes")),
        tone=pl.when(is_missed).then(pl.lit("bad")),
    )
    clocks = {"Begun": "clock", "Found": "clock"}
    return Table(title, rows, formats=clocks, notes={"Building": "where"}, tones={"Seen": "tone"})
