"""`scout` on the planted league."""

import json
from dataclasses import replace

import polars as pl
import pytest

import fogline
from fogline.cli import main
from fogline.errors import NotEnoughDataError, UsageError
from fogline.explain.book import Book
from fogline.explain.dossier.habits import CHEESES
from fogline.explain.dossier.observed import observe
from fogline.explain.dossier.records import proven_answers
from fogline.explain.dossier.tells import own_tells
from fogline.explain.known_builds import known_builds
from fogline.filters import Filters
from strategies.planting import STARGATE, add, plant, with_eight_workers


@pytest.fixture(scope="module")
def hero(league):
    return fogline.scout(" hero ", workspace=league)


def text_of(sentences, label):
    return " ".join(sentences.filter(pl.col("label").str.starts_with(label))["text"])


def test_recent_games_weigh_more(hero):
    stargate, blink = hero.openings.head(2).to_dicts()
    assert (stargate["count"], blink["count"], stargate["total"]) == (25, 25, 60)
    assert stargate["share"] == blink["share"]
    # The games are 30 apart, which is one and a half half-lives.
    assert stargate["recent_share"] / blink["recent_share"] == pytest.approx(2**1.5)
    assert stargate["field"] == pytest.approx(0.25, abs=0.05)
    assert stargate["strategy"] in text_of(hero.plan, "Expect")


def test_a_tell_is_counted_in_the_players_own_games(hero):
    stargate, blink = (
        hero.tells.row(named=True, by_predicate=(pl.col("level") == "opening") & is_it)
        for is_it in (pl.col("strategy") == name for name in hero.openings["strategy"][:2])
    )
    assert (stargate["sign"], stargate["seconds"]) == ("Stargate in their main or natural", 150)
    assert (stargate["shown"], stargate["games"], stargate["shown_otherwise"]) == (25, 25, 0)
    # In the field a Twilight Council may well mean Dark Templar, but never in Hero's games.
    assert (blink["sign"], blink["shown"]) == ("Twilight Council in their main or natural", 25)
    assert hero.openings["tell"][0] == "Stargate in their main or natural by 2:30"
    assert hero.openings["tell_precision"][0] == 1


def test_proxied_buildings_are_no_sign_in_the_main(hero):
    assert hero.tells.filter(pl.col("sign").str.contains("Gateway in their main")).is_empty()
    assert "Gateway on your side of the map" in hero.tells["sign"]


def test_cheese_is_counted_placed_and_tied_to_its_map(hero):
    assert hero.cheese.select("count", "total", "field").row(0) == (10, 60, 0)
    assert hero.proxies["building", "place"].unique().rows() == [("Gateway", "in your main")]
    assert hero.proxies.height == 20
    assert hero.map_records.filter("cheese_favoured")["map"].to_list() == ["Cliffs"]
    assert "Search in your main at about 0:4" in text_of(hero.plan, "Rule out")


def test_every_cheese_is_a_known_build(tmp_path):
    assert set(CHEESES) <= {build.name for build in known_builds(tmp_path)}


def test_attacks_and_scouting_have_their_times(hero):
    assert hero.events.select("event", "count", "games", "median").rows() == [
        ("harassment", 0, 60, None),
        ("push", 60, 60, 300),
        ("first look", 60, 60, 100),
        ("second look", 30, 60, 240),
    ]


def test_what_has_beaten_them_is_from_their_own_games(hero):
    worse = hero.records.filter(level="opening", verdict="worse")
    assert worse.select("games", "wins").rows() == [(15, 0)]
    assert "0–15 in PvP against" in text_of(hero.summary, "Beaten by")
    assert worse["against"].item() in text_of(hero.plan, "Exploit")
    assert text_of(hero.summary, "Results") == ""


@pytest.mark.parametrize(("own_wins", "advised"), [(2, ["Robo"]), (8, [])])
def test_a_counter_that_they_have_beaten_is_no_advice(own_wins, advised):
    pair = {"side": "PvP", "key": "Blink", "strategy": "Blink", "opponent_key": "Robo"}
    own = pl.DataFrame(pair | {"result": ["win"] * own_wins + ["loss"] * 4, "expected": 0.5})
    cell = {"side": "PvP", "level": "pair", "own": "Blink", "theirs": "Robo", "verdict": "worse"}
    fared = pl.DataFrame(cell | {"games": 200, "wins": 60, "shrunk": 0.3, "low": 0.2, "high": 0.4})
    assert proven_answers(own, fared, Book("12-worker", 330, []))["answer"].to_list() == advised


def test_one_game_gets_no_advice_and_says_so_once(league):
    dossier = fogline.scout("p201", workspace=league)
    assert dossier.summary["label"].to_list() == ["PvP", "Results"]
    assert text_of(dossier.summary, "PvP").startswith("One game only")
    assert not {"Exploit", "Try"} & set(dossier.plan["label"])


def test_one_game_of_two_is_no_habit(league):
    dossier = fogline.scout("Hero", workspace=league, since="2020-02-28")
    assert dossier.games == 2
    assert "Has not repeated an opening." in text_of(dossier.summary, "PvP")


def test_a_unit_is_no_tell_of_the_opening_that_is_named_after_it():
    def observed(builds):
        games = plant(builds, extras=())
        names = ["Oracle opening" if build is STARGATE else "Void Rays" for build in builds]
        players = games.sides().with_columns(start=None, family=None, strategy=pl.Series(names))
        return observe(games, players)["PvP"]

    void_rays = [("VoidRay", 180) if step[0] == "Oracle" else step for step in STARGATE]
    own = observed([STARGATE, void_rays] * 20)
    assert own_tells("PvP", own, own).is_empty()


def test_an_account_that_changed_its_name_keeps_all_its_games(hero, league):
    assert (hero.name, hero.other_names, hero.games) == ("Hero", ["Twin"], 60)
    with pytest.raises(UsageError, match=r"1-S2-1-1  \(Hero, Protoss, 60 games\)\n.*1 game\)"):
        fogline.scout("Twin", workspace=league)
    assert fogline.scout("Twin", workspace=league, all_accounts=True).games == 61


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"player": "Heor"}, UsageError, "Did you mean Hero"),
        ({"player": None}, UsageError, "Name a player"),
        ({"since": "1/2/2020"}, UsageError, "year-month-day"),
        ({"since": "2021-01-01"}, NotEnoughDataError, "Hero has no games since 2021-01-01"),
        ({"matchup": "zvt"}, NotEnoughDataError, "Hero has no TvZ games"),
        ({"era": "8-worker"}, NotEnoughDataError, "Choose from 12-worker"),
        ({"to": "game.SC2Replay"}, UsageError, r"must end in \.html"),
    ],
)
def test_a_mistake_gets_its_cause(league, options, error, cause):
    with pytest.raises(error, match=cause):
        fogline.scout(**{"player": "Hero", "workspace": league} | options)


def test_since_counts_its_own_day(league):
    assert fogline.scout("Hero", workspace=league, since="2020-01-31").games == 30


def test_the_newest_era_is_used_whatever_the_last_discovery_left_out(league_games, tmp_path):
    newer = with_eight_workers(plant([STARGATE] * 4, prefix="n"))
    account = pl.when(player=1).then(pl.lit("1-S2-1-1"))
    add(tmp_path, league_games)
    add(tmp_path, replace(newer, players=newer.players.with_columns(account=account)))
    fogline.discover(workspace=tmp_path, filters=Filters(map="Cliffs"))
    newest = fogline.scout("Hero", workspace=tmp_path)
    assert (newest.era, newest.eras) == ("8-worker", {"8-worker": 2, "12-worker": 60})
    assert "60 games of the 12-worker era" in newest.notes[0]
    # Two games are no field, so the atlas is.
    assert newest.openings["field_is_atlas"].all()
    assert fogline.scout("Hero", workspace=tmp_path, me=True).form.height == 2
    older = fogline.scout("Hero", workspace=tmp_path, era="12-worker")
    assert older.openings.drop_nulls("strategy")["count"].sum() == 60
    fogline.discover(workspace=tmp_path, filters=Filters(era="all"))
    assert fogline.scout("Hero", workspace=tmp_path).eras == newest.eras


def test_json_keeps_the_released_keys(league, capsys):
    assert main(["scout", "Hero", "--json", "-w", str(league)]) == 0
    printed = json.loads(capsys.readouterr().out)
    released = {"name", "accounts", "games", "openings", "maps", "answers", "recent", "notes"}
    assert released <= set(printed)
    shares = {"side", "strategy", "count", "total", "share", "low", "high", "field"}
    assert shares | {"wins", "losses", "tell", "tell_precision"} <= set(printed["openings"][0])
    assert shares | {"map"} <= set(printed["maps"][0])


@pytest.mark.parametrize("more", [[], ["--me"]])
def test_a_saved_page_fits_a_phone_and_ends_on_its_plan(league, tmp_path, capsys, open_page, more):
    file = tmp_path / "hero.html"
    assert main(["scout", "Hero", *more, "--to", str(file), "-w", str(league)]) == 0
    page = open_page(file, viewport={"width": 360, "height": 700}, has_touch=True)
    assert page.locator("h2").last.inner_text() == "Plan"
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    printed = capsys.readouterr().out
    assert all(text in printed for text in page.locator(".headlines p").all_inner_texts())
