"""Builds as text and as SALT."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fogline.errors import UsageError
from fogline.explain.builds.names import game_name, pieces_called
from fogline.explain.builds.reading import read_build
from fogline.explain.builds.salt import write_salt
from fogline.explain.builds.text import write_text
from fogline.rules.pieces import PIECES

TEXT = """\
13\t0:12\tOverlord
16\t0:44\tHatchery
17\t1:00\tSpawning Pool
20\t2:00\tQueen x2
33\t2:50\tMetabolic Boost
53\t4:13\tZerg Missile Weapons Level 1"""
STEPS = [
    (13, 12, "Overlord"),
    (16, 44, "Hatchery"),
    (17, 60, "SpawningPool"),
    (20, 120, "Queen"),
    (20, 120, "Queen"),
    (33, 170, "zerglingmovementspeed"),
    (53, 253, "ZergMissileWeaponsLevel1"),
]
# Worked out by hand from the tables of SC2 Scrapbook's decoder.
SALT = '$Title|Fogline||~) ,!?, L D-!  I0" !@0" !@="R#JQ$-#@'


def steps_of(text):
    build = read_build(text)
    assert build.unread == []
    return build.steps["supply", "seconds", "piece"].rows()


def pieces_of(text):
    return [piece for *_, piece in steps_of(text)]


def test_both_formats_are_written_and_read():
    assert steps_of(TEXT) == steps_of(SALT) == STEPS
    steps = read_build(TEXT).steps
    assert write_text(steps) == TEXT
    assert write_salt(steps, "Title") == (SALT, [])
    assert steps.filter(piece="Hatchery")["nth"].item() == 2


@pytest.mark.parametrize(
    "line",
    [
        "  {supply}\t  {time}\t  {step}\t  with a note, and a Lair in it",
        "{supply} {time} {step}",
        "{time} {supply} {step}",
        "| {supply} | {time} | **{step}** | note |",
        "{supply}.0,{time},{step}",
        '"{supply}";"{time}";"{step}"',
        "1. {supply} - {time} - {step} - a note",
        "• {supply}/200\xa0@{time} {step} (Chrono Boost)",
    ],
)
def test_lines_as_people_paste_them(line):
    rows = [
        dict(zip(("supply", "time", "step"), row.split("\t"), strict=True))
        for row in TEXT.split("\n")
    ]
    text = "\ufeffMy 3 Queen opener\r\nSupply Time Action\r\n\r\n"
    assert steps_of(text + "\r\n".join(line.format(**row) for row in rows)) == STEPS


def test_the_step_may_come_before_its_figures():
    assert steps_of("Pylon\t0:18\t14\nGateway x1 @ 16 0:40") == [
        (14, 18, "Pylon"),
        (16, 40, "Gateway"),
    ]


def test_a_broken_first_line_is_not_taken_for_a_title():
    assert read_build("n/a\t0:18\tPylon\n16 0:40 Gateway").unread[0].place == "line 1"


def test_players_shorthand():
    text = """14 depot
    16 proxy rax x2
    16 gas
    @100% Barracks: reaper, orbital + reactor
    20 expand at the natural
    4 marines
    23 Tech Lab (Factory)
    24 SCV
    30 Action\tscout
    40 +1 infantry armour and 2nd gas"""
    assert pieces_of(text) == [
        *("SupplyDepot", "Barracks", "Barracks", "Refinery", "Reaper", "OrbitalCommand"),
        *("BarracksReactor", "CommandCenter", *["Marine"] * 4, "FactoryTechLab"),
        *("TerranInfantryArmorsLevel1", "Refinery"),
    ]
    assert read_build(text).steps["proxy"].to_list()[:4] == [False, True, True, False]


def test_steps_without_times_wait_for_what_they_need():
    build = read_build("12 Pool\n14 Overlord\n14 Zergling x2")
    pool, _, ling, _ = build.steps["seconds"]
    assert (build.estimated_times, ling - pool) == (4, PIECES["SpawningPool"].seconds)


@pytest.mark.parametrize(
    "line",
    ["20 1:30 Nexsu", "20 1:30 Stalker shields", "20 1:75 Nexus", "20 01:30:00 Nexus", "20 Queen"],
)
def test_a_line_that_cannot_be_read_is_named(line):
    build = read_build(f"14 0:18 Pylon\n{line}\n22 1:50 Pylon")
    assert [unread.place for unread in build.unread] == ["line 2"]
    assert build.steps["piece"].to_list() == ["Pylon", "Pylon"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no build order"),
        ("13 Probe", "no build order"),
        ("Dear diary\n14 Pylno", "line 2, 'Pylno'"),
        (f"{TEXT}\n{TEXT}", "starts again at line 7"),
        (f"{SALT}\n{SALT}", "one build at a time"),
        ("14 Zergling x200\n" * 20, "3,000 steps"),
        ("x" * 60_000, "50,000 characters"),
    ],
    ids=range(7),
)
def test_what_is_not_one_build_is_refused(text, cause):
    with pytest.raises(UsageError, match=cause):
        read_build(text)


@pytest.mark.parametrize(
    "pasted", ["{}\r\n", "SALT: `{}`", '"{}"', "Try this:\n{}   \n\nGood luck"]
)
def test_salt_as_people_paste_it(pasted):
    assert steps_of(pasted.format(SALT)) == STEPS


def test_salt_that_lost_its_last_spaces_or_a_middle_one():
    salt, _ = write_salt(read_build("16 0:40 Barracks\n50 5:10 Armory").steps, "a|b~c é")
    assert (salt[:9], salt[-2:]) == ("$a?b?c ?|", "  ")
    assert pieces_of(salt.strip()) == ["Barracks", "Armory"]
    assert read_build(SALT.replace("!  I", "! I")).unread[0].place == "step 3"


def test_salt_names_what_it_cannot_hold():
    text = "30 3:00 Shield Battery\n120 8:00 +1 ground weapons\n150 11:00 +2 ground weapons"
    salt, left_out = write_salt(read_build(text).steps, "")
    assert left_out == ["ShieldBattery"]
    assert steps_of(salt) == [
        (None, 480, "ProtossGroundWeaponsLevel1"),
        (None, 660, "ProtossGroundWeaponsLevel2"),
    ]


def test_every_piece_is_read_back_under_each_of_its_names():
    for name, piece in PIECES.items():
        if name != "WarpGate":
            for spelling in (name, piece.label, game_name(name)):
                assert pieces_called(spelling)[piece.race] == name
        if name != "WarpGate" and piece.role != "worker":
            build = read_build(f"20 2:00 {game_name(name)} x1\n21 2:01 {name}")
            assert (build.unread, build.steps["piece"][0]) == ([], name)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.integers(0, len(TEXT)), st.text("0123456789:x()@%,|~$ \t\nQé"), st.sampled_from([TEXT, SALT])
)
def test_damaged_text_gives_a_build_or_a_message(place, junk, text):
    try:
        steps = read_build(text[:place] + junk + text[place:]).steps
    except UsageError:
        return
    assert steps.select((pl.col("seconds") >= 0).all()).item()
