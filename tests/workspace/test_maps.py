"""One map has one name and one id."""

import polars as pl
import pytest

from fogline.workspace.maps import KNOWN_MAPS, one_name_per_map, plain_title

FLATS = "".join(f"{x:02x}{x + 1:02x}" for x in range(200, 228))
FLATS_WITH_A_MOVED_BASE = "01010202" + FLATS[8:]
HILLS = "".join(f"{x:02x}{x + 2:02x}" for x in range(200, 228))


def unified(*rows, source="replay"):
    columns = dict.fromkeys(["map", "map_id", "map_layout"], pl.String)
    games = pl.DataFrame(rows, columns, orient="row").with_columns(source=pl.lit(source))
    return one_name_per_map(games)["map", "map_id"].rows()


def test_languages_uploads_and_tournaments_do_not_split_a_map():
    assert unified(
        *[("Plaines EC", "b", FLATS)] * 3,
        ("평원 - 래더", "c", FLATS_WITH_A_MOVED_BASE),
        ("[ESL] Flats", "d", FLATS),
        ("Flats LE", "a", FLATS),
        ("Hills LE", "e", HILLS),
    ) == [("Flats LE", "a")] * 6 + [("Hills LE", "e")]


def test_games_stored_without_a_layout_join_by_upload_or_title():
    rows = ("Равнина РВ", "a", None), ("[TLMC9] Flats", "b", None), ("Flats LE", "a", FLATS)  # noqa: RUF001
    assert unified(*rows) == [("Flats LE", "a")] * 3


def test_the_atlas_names_a_map_that_no_game_has_in_english():
    known = pl.read_csv(KNOWN_MAPS, infer_schema=False).filter(map="Ever Dream LE")
    _, upload, layout, _ = known.row(0)
    by_layout, by_upload = unified(("Rêve", "new", layout)), unified(("Sueño", upload, None))
    assert by_layout == by_upload
    assert by_layout[0][0] == "Ever Dream LE"


def test_a_tables_maps_and_missing_maps_stay_as_they_are():
    assert unified(("[x] Ever Dream", None, None), source="table") == [("[x] Ever Dream", None)]
    assert unified((None, None, None), ("Flats", None, None)) == [(None, None), ("Flats", None)]


@pytest.mark.parametrize(
    ("title", "plain"),
    [
        ("[ESL] Data-C", "Data-C"),
        ("DHGH - Whirlwind", "Whirlwind"),
        ("GSL Cobalt", "Cobalt"),
        ("Echo LE (Void)", "Echo LE"),
        ("16-Bit LE", "16-Bit LE"),
        ("[unnamed]", "[unnamed]"),
    ],
)
def test_plain_titles(title, plain):
    assert plain_title(title) == plain
