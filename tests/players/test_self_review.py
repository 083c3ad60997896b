"""`scout --me`: whose replays these are, and what they fail to see."""

from dataclasses import replace

import polars as pl
import pytest

import fogline
from fogline.explain.dossier.identity import UnclearOwnerError, find_owner
from strategies.planting import add


@pytest.fixture(scope="module")
def review(league):
    return fogline.scout("Hero", me=True, workspace=league)


def games_between(pairs, folder="replays"):
    rows = [
        {"game_id": f"g{number}", "account": f"1-S2-1-{who}", "name": f"p{who}"}
        for number, pair in enumerate(pairs)
        for who in pair
    ]
    return (
        pl.DataFrame(rows)
        .with_columns(pl.lit(None, pl.String).alias(name) for name in ("clan", "race", "played_at"))
        .with_columns(path=pl.lit(f"{folder}\\game.SC2Replay"))
    )


def test_the_owner_is_the_one_in_most_of_the_games():
    assert find_owner(games_between([(1, 2), (3, 1), (1, 4), (5, 6)])).accounts == ("1-S2-1-1",)


@pytest.mark.parametrize("pairs", [[(1, 2)], [(1, 2)] * 5, [(n, n + 1) for n in range(9)]])
def test_an_unclear_owner_gets_a_choice(pairs):
    with pytest.raises(UnclearOwnerError, match=r"scout NAME --me.*\n  1-S2-1-\d  \(p\d"):
        find_owner(games_between(pairs))


def test_the_games_own_folder_names_its_owner():
    folder = r"C:\Users\x\Documents\StarCraft II\Accounts\99\1-S2-1-{}\Replays\Multiplayer"
    played = pl.concat(games_between([(1, own)], folder.format(own)) for own in (2, 3))
    assert find_owner(played).accounts == ("1-S2-1-2",)
    assert find_owner(played, all_accounts=True).accounts == ("1-S2-1-2", "1-S2-1-3")


def test_a_threat_is_missed_unless_its_building_was_seen_in_time(review):
    dark = review.threats.row(by_predicate=pl.col("threat") == "Dark Templar", named=True)
    assert (dark["sign"], dark["faced"], dark["missed"]) == ("Dark Shrine", 15, 12)
    assert dark["game_id"] == "g00057"
    assert (dark["begun"], dark["ready"]) == pytest.approx((175, 260), abs=6)
    assert any("12 of 15 PvP games that had it" in text for text in review.summary["text"])
    assert any("in their base for the Dark Shrine" in text for text in review.plan["text"])


def test_one_miss_in_a_game_that_was_won_is_no_blind_spot(league):
    review = fogline.scout("Hero", me=True, workspace=league, since="2020-02-27")
    dark = review.threats.filter(threat="Dark Templar")
    assert dark["missed", "lost_when_missed"].row(0) == (1, 0)
    assert not any("Dark Shrine" in text for text in review.summary["text"])


def test_a_real_change_is_a_trend_and_the_rest_is_not(review):
    changed = review.trends.drop_nulls("verdict")
    assert changed.select("measure", "earlier", "later", "verdict").rows() == [
        ("looked", 0, 1, "better")
    ]


def test_games_without_vision_miss_nothing(league_games, tmp_path):
    games = league_games.only(league_games.games["game_id"].head(8))
    add(tmp_path, replace(games, games=games.games.with_columns(vision=pl.lit("off"))))
    review = fogline.scout(me=True, workspace=tmp_path, to=tmp_path / "me.html")
    assert (review.name, review.games, review.threats.height) == ("Hero", 8, 0)
    assert not {"scouted", "looked"} & set(review.trends["measure"])
