"""Tables of other games, as people really save them."""

import io
from datetime import timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from fogline import TableOptions
from fogline.errors import FoglineError, NotEnoughDataError
from fogline.features.view import first_seen
from fogline.sources.limits import MAX_TABLE
from fogline.sources.other_games import read_table
from fogline.sources.other_games.cells import TableError
from fogline.workspace.store import Workspace
from sources.helpers import table

EVENTS = """game,player,piece,time,label
g1,Zoë,Farm,12.5,rush
g1,Zoë,Farm,270,rush
g1,Bo,Keep,0,boom
g1,Bo,Mill,1234.5,boom
"""
FIRSTS = "Farm,Mill,opening\n12.5,270,rush\n30,,boom\n"
DUEL = "game,player,Farm,result\n7,1,20,{}\n7,2,30,{}\n"
ARFF = """% Two players
@RELATION builds
@attribute Farm numeric
@ATTRIBUTE 'Mill' REAL
@attribute build {rush,boom}
@data
12.5, 270, 'rush'
% The other
30,?,boom
"""


def read(text, name="t.csv", **options):
    data = text if isinstance(text, bytes) else text.encode()
    tables = read_table(data, name, TableOptions(**options))
    return tables | {"games": tables["games"].drop("path", "table_key")}


def assert_same(tables, others):
    for name, rows in tables.items():
        assert_frame_equal(rows, others[name], check_row_order=False)


def parquet(frame):
    frame.write_parquet(packed := io.BytesIO())
    return packed.getvalue()


def test_an_event_table():
    tables = read(EVENTS)
    assert tables["players"]["player", "name", "group", "label"].rows() == [
        (1, "Bo", "t", "boom"),
        (2, "Zoë", "t", "rush"),
    ]
    assert tables["pieces"]["player", "piece", "start_loop"].rows() == [
        (1, "Keep", 0),
        (1, "Mill", 27653),
        (2, "Farm", 280),
        (2, "Farm", 6048),
    ]


def test_a_table_of_first_builds_has_one_player_to_a_game():
    tables = read(FIRSTS)
    assert tables["players"].drop_nulls("group")["label"].sort().to_list() == ["boom", "rush"]
    assert tables["players"]["group"].null_count() == tables["games"].height == 2
    assert sorted(tables["pieces"]["piece", "start_loop"].rows()) == [
        ("Farm", 280),
        ("Farm", 672),
        ("Mill", 6048),
    ]


def test_an_arff_class_of_numbers_is_no_piece():
    tables = read(ARFF.replace("rush", "1").replace("boom", "2"), "t.arff")
    assert tables["players"]["label"].drop_nulls().sort().to_list() == ["1", "2"]


def test_optional_columns():
    tables = read(
        "Match ID,Player,Faction,Result,Map,Date,Duration,Elo,Farm\n"
        "7,1,Orc,Won,Isle,2020-03-01,10:00,1500,20\n7,2,Elf,Lost,Isle,2020-03-01,10:00,,30\n"
    )
    game = tables["games"].select("matchup", "map", "end_loop", pl.col("played_at").dt.month())
    assert game.rows() == [("Elf v Orc", "Isle", 13440, 3)]
    assert tables["players"]["group", "result", "mmr"].rows() == [
        ("Orc v Elf", "win", 1500),
        ("Elf v Orc", "loss", None),
    ]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
        lambda text: text.replace(",", "\t").replace("1234", "1 234"),
        lambda text: text.replace("1234.5", '"1,234.5"').replace(",", " , ", 2),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("game,player", "Game, PLAYER").replace("opening", "OPENING"),
        lambda text: text.replace("\n", "\n\n,,\n"),
        lambda text: f"My builds, season 2\nExported,2024\n\n{text}",
        lambda text: text.replace("\n", ",,\n"),
        lambda text: text.replace("\n", ",remark\n").replace("remark", "Notes", 1),
        lambda text: text.replace("ë", "e\u0308", 1).replace("Bo,Keep", "bo,Keep"),
        lambda text: "".join(f"{n or ''},{line}" for n, line in enumerate(text.splitlines(True))),
        lambda text: text.replace("270", "4:30").replace("12.5", "0:00:12.5"),
        lambda text: text.replace("270", "4m30s").replace("12.5", "12.5 sec"),
        lambda text: text.replace("Hut,300,rush", "Hut,300,RUSH").replace(",,", ",never,"),
    ],
)
@pytest.mark.parametrize("clean", [EVENTS, FIRSTS])
def test_a_table_as_people_save_it_equals_the_clean_one(clean, save):
    if clean == EVENTS:  # So that the usual spelling is in the majority.
        clean += "g1,Zoë,Hut,300,rush\n"
    assert_same(read(clean), read(save(clean)))


def test_every_format_and_unit_gives_the_same():
    frame = pl.read_csv(FIRSTS.encode())
    durations = frame.with_columns(Mill=pl.Series([timedelta(seconds=270), None]))
    for other in (
        read(ARFF, "t.arff"),
        read(parquet(frame), "t.parquet"),
        read(parquet(durations), "t.PARQUET"),
        read("Farm,Mill,opening\n300,6480,rush\n720,-1,boom", frames_per_second=24),
        read("plan,Farm,Mill\nrush,12.5,270\nboom,30,0", label="Plan"),
        read(FIRSTS.encode("utf-16"), encoding="utf-16"),
    ):
        assert_same(read(FIRSTS), other)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Farm;Mill\n1,234;20\n", "Line 2 has '1,234' under 'Farm', whose mark may set off"),
        ("Farm;Mill\n1.234;20\n", "decimals or thousands"),
        (EVENTS.replace("270", "soon"), "Line 3 has 'soon' under 'time', which is not a time"),
        (EVENTS.replace("270", "4:75"), "not a time"),
        (EVENTS.replace("270", "-3"), "before the game began"),
        (EVENTS.replace("270", ""), "Line 3 has nothing under 'time'"),
        (EVENTS.replace("270,rush", "270,boom"), "an earlier line gives this player"),
        (EVENTS.replace("Bo,Mill", "Cy,Mill"), "Line 5 .* third player"),
        (EVENTS.replace("player", "who"), "This one has no player"),
        (EVENTS.replace("time", "frame"), "--frames-per-second"),
        (EVENTS[:-12], "Line 5 has 4 cells, but the header has 5"),
        (EVENTS.encode("cp1252"), "--encoding"),
        (FIRSTS.replace("12.5", "12,5"), "Line 2 has 4 cells"),
        (FIRSTS.replace("Mill", "FARM"), "Two columns"),
        ("Farm,Mill\n4:30:00,5:00:00\n", "turned 4:30 into 4:30:00"),
        ("Farm,Mill\n1,2\n1,2\n1,99999\n", "limit of 12 hours"),
        ("game,player,Farm\n1,1,20\n1,1,30\n", "Line 3 is a second row"),
        ("Farm,date\n20,01/02/2024\n", "not a date with the year first"),
        ("Farm,plan,note\n20,rush,sure\n", "--label which of plan, note"),
        ("Farm,Mill,label\n9,20,a\n9,late,b\n9,late,b\n", "Line 3 has 'late'"),
        ("Farm,Mill\n9,20\n9,late\n9,late\n", "Line 3 has 'late'"),
        ("Farm,Mill\n9,10 Minuten\n8,9 Minuten\n", "Line 2 has '10 Minuten' under 'Mill'"),
        ("Farm,Mill\n00:48:00,01:05:00\n", "Line 2 has '00:48:00' .* spreadsheet"),
        ("Farm,Mill\n04:30,25:30:00\n", "Line 2 has '25:30:00' .* spreadsheet"),
        ("player,Farm\nAda,20\nBen,40\nMean:,30\n", "Line 4 has 'Mean:' .* sum up"),
        (DUEL.format("win", "gg"), "Line 3 has 'gg' under 'result', which is not win"),
        (DUEL.format("win", "win"), "Line 2 has 'win' .* for both players"),
        (DUEL.format("win", "tie"), "Line 2 .* does not fit the opponent's"),
        (DUEL.format(1, 0) + "8,1,9,1\n8,2,9,1\n", "Line 4 .* does not fit the opponent's"),
        ("Farm,mmr\n20,gold\n", "Line 2 has 'gold' under 'mmr'"),
        ("game,player,name,time,action\n1,1,Hut,9,build\n1,1,Hut,12,cancel\n", "Line 3 .*cancel"),
        ("game,player,time,action\n1,1,9,build\n", "has no piece"),
        ("Farm,Mill\n0,-1\n", "Nobody"),
        ("Farm,Mill\n", "no rows"),
        ("1,2\n3,4\n", "no header"),
        ("", "no header"),
        ("file,kind\na,b\n", "neither an event table"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(text, cause):
    with pytest.raises(TableError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("APM", (120, 95)),
        ("Unnamed: 0", (4, 17)),
        ("No.", (1, 2)),
        ("smurf", (1, 0)),
        ("Opponent", ("Ada", "Ben")),
    ],
)
def test_a_column_that_cannot_hold_times_is_no_piece(name, values):
    wider = pl.read_csv(FIRSTS.encode()).with_columns(pl.Series(name, values))
    assert_same(read(FIRSTS), read(wider.write_csv()))


@pytest.mark.parametrize(
    ("values", "results"),
    [
        (("Yes", "No"), ["win", "loss"]),
        (("0.0", "1.0"), ["loss", "win"]),
        ((1, 1), ["win", "loss"]),
        ((2, 2), ["loss", "win"]),
        (("Draw", "draw"), ["tie", "tie"]),
        (("", "Undecided"), [None, None]),
    ],
)
@pytest.mark.parametrize("name", ["result", "Won"])
def test_results_are_each_players_own_or_name_the_winner(name, values, results):
    players = read(DUEL.format(*values).replace("result", name))["players"]
    assert players["result"].to_list() == results


def test_a_winner_may_be_named():
    players = read("game,player,Farm,winner\n7,Ada,20,ben\n7,Ben,30,ben\n")["players"]
    assert players["name", "result"].rows() == [("Ada", "loss"), ("Ben", "win")]


@pytest.mark.parametrize("rating", ["3200", "3,200", "3.200", "3 200", "3200,4"])
def test_a_rating_may_have_a_thousands_separator(rating):
    assert read(f"Farm;MMR\n20;{rating}\n")["players"]["mmr"].max() == 3200


def test_a_verb_tells_the_kind_and_is_no_piece():
    tables = read("game,player_id,name,time,action\n1,1,Hut,10,Build\n1,1,Archer,20,train\n")
    assert tables["pieces"]["piece", "kind", "ordered_loop"].rows() == [
        ("Hut", "building", 224),
        ("Archer", "unit", 448),
    ]


@pytest.mark.parametrize(("unit", "time"), [("seconds", 120), ("minutes", 2), ("time", 2880)])
def test_a_column_that_names_its_unit_is_not_frames(unit, time):
    tables = read(f"game,player,piece,{unit}\n1,1,Hut,{time}\n", frames_per_second=24)
    assert tables["pieces"]["start_loop"].item() == 2688


def test_a_game_keeps_the_id_that_the_first_release_gave_it():
    assert read(EVENTS)["games"]["game_id"].item() == "riwkgaoatvgf"


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
@pytest.mark.parametrize(("what", "count"), [("columns", 3), ("cells", 6), ("games", 2)])
def test_a_table_is_read_up_to_each_limit_and_no_further(monkeypatch, name, what, count):
    data = FIRSTS if name == "t.csv" else parquet(pl.read_csv(FIRSTS.encode()))
    monkeypatch.setitem(MAX_TABLE, what, count)
    assert read(data, name)["games"].height == 2
    monkeypatch.setitem(MAX_TABLE, what, count - 1)
    with pytest.raises(TableError, match=f"over {count - 1} {what}"):
        read(data, name)


def test_a_small_file_that_swells_with_long_texts_is_refused():
    long, rows = "x" * 30_000, pl.DataFrame(height=10_000)
    in_cells = rows.with_columns(Farm=20, label=pl.lit(long).cast(pl.Categorical))
    for frame in (in_cells, rows.with_columns(pl.lit(20).alias(long))):
        with pytest.raises(TableError, match="Written out"):
            read(parquet(frame), "t.parquet")


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from([(EVENTS, "t.csv"), (FIRSTS, "t.csv"), (ARFF, "t.arff")]),
    st.integers(0, 200),
    st.integers(0, 9),
    st.text(",;\t\n\"'{}%#.:-09eé\0 ", max_size=4),
)
def test_an_edited_table_gives_games_or_a_cause(sample, place, cut, insert):
    (text, name), place = sample, place % len(sample[0])
    try:
        tables = read(text[:place] + insert + text[place + cut :], name)
    except TableError as error:
        assert error.detail.endswith(".")
    else:
        assert tables["players"].height == 2 * tables["games"]["game_id"].n_unique()
        assert tables["pieces"]["start_loop"].min() >= 0


def test_an_edited_table_replaces_its_games_and_a_copy_adds_none(ingest, workspace, tmp_path):
    (tmp_path / "t.csv").write_text(FIRSTS + "30,,boom\n")
    assert ingest(tmp_path / "t.csv").games == 3
    (tmp_path / "t.arff").write_text(ARFF)
    assert ingest(tmp_path).games == 3
    (tmp_path / "t.csv").write_text("Farm,Mill\n99,100\n")
    assert ingest(tmp_path / "t.csv").games == 3
    assert table("pieces", workspace)["start_loop"].sort().to_list() == [280, 672, 2218, 2240, 6048]
    (tmp_path / "t.csv").write_text("Farm,Mill\n99,100,101\n")
    with pytest.raises(FoglineError, match=r"t\.csv: Line 2"):
        ingest(tmp_path / "t.csv")
    assert table("games", workspace).height == 3


def test_a_table_never_passes_for_having_seen_nothing(ingest, workspace, tmp_path):
    (tmp_path / "t.csv").write_text(EVENTS, "utf-8")
    ingest(tmp_path / "t.csv")
    with pytest.raises(NotEnoughDataError, match="no vision"):
        first_seen(Workspace.open(workspace).games())


def test_brood_war_is_the_same_as_csv_and_as_arff(shared):
    files = sorted(shared.glob("data/brood-war/scmPvT_Protoss_Mid.*"))
    arff, csv = (read(file.read_bytes(), file.name, frames_per_second=24) for file in files)
    assert_same(arff, csv)
    assert arff["games"].height == 1139
    with pytest.raises(TableError, match="--frames-per-second"):
        read(files[0].read_bytes(), files[0].name)
