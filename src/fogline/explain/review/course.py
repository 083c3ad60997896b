"""The course of one game: the tables behind its timeline and its minimap."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

import polars as pl

from fogline.errors import FoglineError, UsageError
from fogline.explain.review.fights import fight_table
from fogline.explain.review.places import Geography
from fogline.explain.review.scouting import (
    building_table,
    hallucination_table,
    look_table,
    seconds_of,
)
from fogline.explain.winning import win_chances
from fogline.notebook import Shown
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.rules.pieces import PIECES
from fogline.tables import WITH_VISION, GameSet, has_rules
from fogline.workspace.replays import replay_bytes

if TYPE_CHECKING:
    from fogline.vision.reconstruct import Scene

STEP_SECONDS = 5
"""Between the moments at which the chance of winning is given."""

ARMY_UNITS = [name for name, piece in PIECES.items() if piece.role == "army"]

_HALLS = [name for name, piece in PIECES.items() if piece.role == "base"]
_HALL_LOOPS = to_loop(20)
_WITHOUT_VISION = {
    "off": "This game was read without vision, so nothing is known of what either player saw. "
    "Give its replay to `fogline ingest` again, without `--no-vision`.",
    "unavailable": "A player's orders are missing, as the built-in AI's always are, so nothing is "
    "known of what either player saw.",
}


@dataclass(frozen=True, repr=False, kw_only=True)
class Course(Shown):
    """Times are seconds on the clock that players see. What was seen is an estimate."""

    game_id: str
    map: str | None
    played_at: datetime | None
    seconds: float
    """The game's length."""
    has_vision: bool
    players: pl.DataFrame
    """`player`, `name`, `account`, `race`, `side`, `result` and `mmr`."""
    win_chances: pl.DataFrame
    """`player`, `seconds` and `probability`, every five seconds."""
    economy: pl.DataFrame
    """`player`, `seconds`, `workers`, `supply_used`, `supply_cap`, `army_value` and `bank`."""
    units: pl.DataFrame
    """`player`, `piece`, `start_seconds` and `end_seconds` of each unit of the armies."""
    fights: pl.DataFrame
    """See `fights.FIGHTS`."""
    buildings: pl.DataFrame
    """The owner as `player`, then `piece`, `where` it stood, whether it is a `proxy`, and its
    `begun_seconds`, `done_seconds` and `end_seconds`. `found_seconds` is when the opponent first
    saw it, or null for never, and `probable` marks a sighting of low confidence."""
    looks: pl.DataFrame
    """`observer`, `start_seconds`, `end_seconds`, and the `share` of the enemy's main seen."""
    hallucinations: pl.DataFrame
    """The `observer` who saw one, the `piece` that it looked like, and the `seconds`."""
    notes: list[str]
    """Why something is missing."""
    scene: "Scene | None"
    """Where every unit was, for the minimap. None if the replay cannot be had."""

    def name_of(self, player: int) -> str:
        return str(self.players.filter(player=player)["name"].item())

    def opponent_of(self, player: int) -> int:
        return int(self.players.remove(player=player)["player"].item())


def follow_game(game: GameSet, *, history: GameSet | None = None) -> Course:
    """`game` holds one game, whose replay is read again if it is still there.

    The earlier games in `history` tell who was the favourite. Raises UsageError for a table's game.
    """
    facts = game.games.row(0, named=True)
    if not has_rules(facts["era"]):
        raise UsageError("This game comes from a table, which holds too little for a review.")
    players = _with_distinct_names(game.sides())
    scene, notes = _scene_of(game)
    pieces = game.scan("pieces").collect()
    geography = _geography(players, pieces, scene)
    chances = win_chances(game, step_seconds=STEP_SECONDS, history=history).drop("game_id")
    economy = game.scan("economy").select(
        *("player", "workers", "supply_used", "supply_cap", "army_value"),
        seconds=seconds_of("loop"),
        bank=pl.col("minerals") + pl.col("gas"),
    )
    has_vision = facts["vision"] in WITH_VISION
    buildings = building_table(game, geography)
    return Course(
        game_id=facts["game_id"],
        map=facts["map"],
        played_at=facts["played_at"],
        seconds=round(facts["end_loop"] / LOOPS_PER_SECOND, 1),
        has_vision=has_vision,
        players=players.select("player", "name", "account", "race", "side", "result", "mmr"),
        win_chances=chances,
        economy=economy.sort("player", "seconds").collect(),
        units=pieces.filter(
            pl.col("piece").is_in(ARMY_UNITS), pl.col("start_loop").is_not_null()
        ).select(
            "player",
            "piece",
            start_seconds=seconds_of("start_loop"),
            end_seconds=seconds_of("end_loop"),
        ),
        fights=fight_table(game.scan("fights").collect(), pieces, chances, geography),
        buildings=buildings if has_vision else buildings.clear(),
        looks=look_table(game),
        hallucinations=hallucination_table(game),
        notes=notes,
        scene=scene,
    )


def _with_distinct_names(players: pl.DataFrame) -> pl.DataFrame:
    numbered = pl.format("Player {}", "player")
    name = pl.coalesce(pl.col("name").replace("", None), numbered)
    return players.with_columns(
        name=pl.when(name.is_duplicated()).then(pl.format("{} {}", name, "player")).otherwise(name)
    )


def _geography(players: pl.DataFrame, pieces: pl.DataFrame, scene: "Scene | None") -> Geography:
    is_hall = pl.col("piece").is_in(_HALLS)
    halls = pieces.filter(is_hall).select("player", "x", "y", loop="start_loop")
    if scene is None:
        return Geography.of(players, halls, [])

    from fogline.vision.queries import positions

    # A Command Center is often built at home and flown out.
    later = positions(scene, range(0, scene.recording.end_loop, _HALL_LOOPS)).filter(is_hall)
    halls = pl.concat([halls, later.select(halls.columns)], how="vertical_relaxed")
    sites = [(x, y) for x, y in scene.bases.sites.tolist()]
    return Geography.of(players, halls.sort("loop").unique(["x", "y"], keep="first"), sites)


def _scene_of(game: GameSet) -> "tuple[Scene | None, list[str]]":
    """The scene, or else the reason that there is none."""
    game_id, vision = game.games["game_id", "vision"].row(0)
    if vision not in WITH_VISION:
        return None, [_WITHOUT_VISION.get(vision, _WITHOUT_VISION["unavailable"])]
    try:
        data = replay_bytes(game, game_id)
        # Imported here, so that Numba loads only if there is a replay to read.
        from fogline.sources.replay_file import read_recording
        from fogline.vision.reconstruct import reconstruct

        return reconstruct(read_recording(data)), []
    except FoglineError as reason:
        return None, [f"There is no minimap. {reason}"]
