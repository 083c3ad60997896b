"""A planted league, in which everything that a page should say of Hero is known."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from fogline.tables import DETAIL_TABLES, conform
from strategies.planting import BASICS, BLINK, DARK, ROBO, STARGATE, add, drawn, plant

HERO, GAMES, HEROS_GAMES = "1-S2-1-1", 200, 60
FIRST_DAY = datetime(2020, 1, 1, 12, tzinfo=UTC)
PROXY = [*BASICS, ("Gateway", 45, "proxy"), ("Gateway", 50, "proxy")]


def loop(seconds):
    return round(22.4 * seconds)


def heros_game(number):
    """Hero's build and the opponent's. Hero goes from Blink to Stargates, and proxies on Cliffs."""
    own = PROXY if number % 6 == 5 else BLINK if number < 30 else STARGATE
    dark = [*DARK, ("DarkTemplar", 260)]
    return own, (ROBO, dark, STARGATE, BLINK)[number % 4]


def planted_details():
    """Hero scouts at 1:40, looks again in the later half, pushes at 5:00 and finds few Shrines."""
    ids = [f"g{number:05}" for number in range(HEROS_GAMES)]
    looks = [(game, 100) for game in ids] + [(game, 240) for game in ids[30:]]
    visits = [
        {"game_id": game, "spot": spot, "start_loop": loop(at), "end_loop": loop(at + 10)}
        for game, at in looks
        for spot in range(4)
    ]
    # The Dark Templar are ready at 4:20, so only the first three are seen in time.
    shrines = [
        {"game_id": game, "piece": "DarkShrine", "start_loop": loop(200 if place < 3 else 300)}
        for place, game in enumerate(ids[1::4])
    ]
    # What looks like a Dark Templar before any was made is a hallucination.
    shrines.append({"game_id": ids[57], "piece": "DarkTemplar", "start_loop": loop(150)})
    fights = {"game_id": ids, "start_loop": loop(300), "kind": "push", "attacker": 1}
    tables = {
        "base_visits": pl.DataFrame(visits).with_columns(observer=1),
        "sightings": pl.DataFrame(shrines).with_columns(observer=1, end_loop=loop(310)),
        "fights": pl.DataFrame(fights),
    }
    return {name: conform(rows, DETAIL_TABLES[name]).lazy() for name, rows in tables.items()}


def planted_league():
    """Hero loses every game against Robo and wins most others, and was once called Twin."""
    builds = [build for number in range(HEROS_GAMES) for build in heros_game(number)]
    builds += drawn([STARGATE, ROBO, DARK, BLINK], 2 * (GAMES - HEROS_GAMES))[0]
    games, row = plant(builds, extras=()), pl.int_range(pl.len())
    number, is_first = row // 2, row % 2 == 0
    is_hero = is_first & (number < HEROS_GAMES)
    first_won = pl.when(number < HEROS_GAMES).then((number % 4 != 0) & (number % 10 != 1))
    first_won = first_won.otherwise(number % 2 == 0)
    players = games.players.with_columns(
        account=pl.when(is_hero).then(pl.lit(HERO)).otherwise(pl.format("1-S2-1-{}", row + 2)),
        name=pl.when((is_hero & (number < 4)) | (row == 2 * GAMES - 1))
        .then(pl.lit("Twin"))
        .when(is_hero)
        .then(pl.lit("Hero"))
        .otherwise(pl.format("p{}", row)),
        result=pl.when(first_won == is_first).then(pl.lit("win")).otherwise(pl.lit("loss")),
    )
    rows = games.games.with_columns(
        played_at=pl.Series([FIRST_DAY + timedelta(days) for days in range(GAMES)]),
        map=pl.when(row % 6 == 5).then(pl.lit("Cliffs")).otherwise(pl.lit("Flats")),
        vision=pl.lit("estimated"),
    )
    return replace(games, games=rows, players=players, details=games.details | planted_details())


@pytest.fixture(scope="session")
def league_games():
    return planted_league()


@pytest.fixture(scope="session")
def league(league_games, tmp_path_factory):
    return add(tmp_path_factory.mktemp("league"), league_games)
