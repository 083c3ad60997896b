"""The rules for known builds, as shipped and as users write them."""

import pytest

import fogline
from fogline.explain.known_builds import FILE_NAME, known_builds, read_rules
from strategies.planting import BLINK, DARK, ROBO, add, plant, with_eight_workers


def tags(workspace):
    rows = fogline.export("tags", workspace=workspace).collect().filter(method="openings")
    return rows["game_id", "player", "tag"].rows()


def test_at_least_forty_are_shipped():
    assert len({(build.race, build.name) for build in known_builds()}) >= 40


def test_games_are_tagged_and_shipped_times_move_with_the_era(tmp_path):
    late = [("DarkShrine", 285) if step[0] == "DarkShrine" else step for step in DARK]
    add(tmp_path, with_eight_workers(plant([late, BLINK], extras=())))
    assert tags(tmp_path) == [("g00000", 1, "Dark Templar"), ("g00000", 2, "Blink Stalkers")]


def test_a_users_rule_tags_games_replaces_a_shipped_one_and_lends_its_name(tmp_path):
    add(tmp_path, plant([ROBO, DARK] * 6, extras=()))
    before = fogline.discover(workspace=tmp_path).placed["key"]
    rules = (
        "[pvp Openings]\r\n"
        "# mine\r\n"
        "4:00 Immortal push:  immortals by 4:00, no  Stargate before 2nd Nexus.  # safe\r\n"
        "dark templar: Dark Shrine by 2:00\r\n"
    )
    (tmp_path / FILE_NAME).write_bytes(rules.encode("utf-8-sig"))
    assert {tag for *_, tag in tags(tmp_path)} == {"4:00 Immortal push"}
    placed = fogline.export("assignments", method="openings", workspace=tmp_path).collect()
    assert set(placed.filter(player=1)["strategy"]) == {"4:00 Immortal push"}
    assert fogline.discover(workspace=tmp_path).placed["key"].equals(before)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("DT: Dark Shrine by 5:00", 1, "needs a heading"),
        ("[Protos openings]", 1, "must name a race or a side"),
        ("[Protoss openings]\n\nDT: Dark Shrin by 5:00", 3, "Did you mean Dark Shrine"),
        ("[Zerg openings]\nDT: Dark Shrine by 5:00", 2, "Zerg has no unit"),
        ("[Protoss openings]\nDark Shrine by 5:00", 2, "a name, a colon"),
        ("[Protoss openings]\nDT: Dark Shrine by 5", 2, "written as 4:30"),
        ("[Protoss openings]\nDT: Dark Shrine by 5:75", 2, "not a game time"),
        ("[Protoss openings]\nDT: Dark Shrine", 2, "not a condition"),
        ("[Protoss openings]\nX: proxy Zealot by 3:00", 2, "Only a building"),
        ("[Protoss armies]\nX: Pylon over 5%", 2, "Only army units"),
    ],
)
def test_a_mistake_gets_its_line_and_cause(tmp_path, text, line, cause):
    (tmp_path / FILE_NAME).write_text(text)
    with pytest.raises(fogline.FoglineError, match=f"line {line}: .*{cause}"):
        read_rules(tmp_path / FILE_NAME)
