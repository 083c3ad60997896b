"""How well the strategies match the builds that players know, on sources that were set aside.

python benchmarks/strategy_quality.py WORKSPACE WORD...

The workspace holds all of the atlas's sources, and any others. Games whose path has one of the
words are only scored on, each era apart, and an atlas is fitted on the others.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.defaults import CHAPTERS, OPENING_SECONDS
from fogline.explain.book import Atlas, Book
from fogline.explain.known_builds import known_builds
from fogline.explain.ratings import rate
from fogline.explain.results import results
from fogline.explain.strategies import StrategiesRun
from fogline.explain.tags import match_known_builds, steps_in
from fogline.features.conditions import Question
from fogline.features.steps import SideBuilds, read_sides, step_of
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.eras import MAIN_ERA
from fogline.tables import GameSet
from fogline.verbs.discover.atlas import find_atlas
from fogline.verbs.discover.vocabularies import Material, from_nothing, grown_from
from fogline.workspace.store import Workspace

FEWEST_PLAYERS = 15
EASY = (
    *("Gate expand", "Two-Gate start", "Nexus first", "Forge first", "Reaper expand", "Gas first"),
    *("Factory first", "Command Center first", "Hatch first"),
)
"""Everyday starts, which would flatter the mean."""
WRITTEN_TO_FIT = (
    *("Gate-Nexus-Core", "Gate-Core-Nexus", "Proxy two-Barracks", "Mass proxy Barracks"),
    *("Two-Barracks start", "Three-Barracks start", "1-1-1", "Mass Reapers", "Mech opening"),
    *("Marine-Tank", "Battle mech", "Spine rush", "Three Hatcheries before Pool"),
)
"""These were written to name what discovery had found, so they are no test of it."""
FEWEST_GAMES_OF_AN_ERA = 200
PLANTED = {
    "P": [("Stargate", 130), ("FleetBeacon", 180), ("Tempest", 225)],
    "T": [("GhostAcademy", 150), ("Ghost", 185), ("PersonalCloaking", 190)],
    "Z": [("Lair", 150), ("InfestationPit", 210), ("SwarmHostMP", 250)],
}
KNOWN = known_builds()
Labels = NDArray[np.intp]


@dataclass(frozen=True)
class Side:
    builds: SideBuilds
    materials: dict[str, Material]


def read(games: GameSet) -> dict[str, Side]:
    sides = {}
    for side, builds in read_sides(games, OPENING_SECONDS, steps_in(KNOWN)).items():
        matches = match_known_builds(side, builds, KNOWN)
        materials = {c: Material.of(side, c, OPENING_SECONDS, builds, matches) for c in CHAPTERS}
        sides[side] = Side(builds, materials)
    return sides


def book_of(sides: dict[str, Side], atlas: Atlas | None) -> Book:
    vocabularies = []
    for material in (each for side in sides.values() for each in side.materials.values()):
        if atlas is None:
            vocabularies.append(from_nothing(material, seed=0))
            continue
        usage = atlas.usage.filter(side=material.side, method=material.chapter)
        trunk = atlas.book.vocabulary(material.side, material.chapter)
        vocabularies.append(grown_from(trunk, usage.drop("side", "method"), material, []))
    return Book(MAIN_ERA, OPENING_SECONDS, [each for each in vocabularies if each])


def f1(labels: Labels, matched: NDArray[np.bool_]) -> float:
    """Of the union of the strategies in which the known build is the majority."""
    sizes, hits = np.bincount(labels + 1), np.bincount(labels + 1, matched)
    chosen = (2 * hits > sizes) & (np.arange(len(sizes)) > 0)
    return 2 * hits[chosen].sum() / (sizes[chosen].sum() + matched.sum())


def recognition(book: Book, sides: dict[str, Side]) -> pl.DataFrame:
    scores = []
    for name, side in sides.items():
        vocabularies = {chapter: book.vocabulary(name, chapter) for chapter in CHAPTERS}
        unclassified = np.full(len(side.builds.even), -1)
        labels = {
            chapter: own.label(side.builds.even) if own else unclassified
            for chapter, own in vocabularies.items()
        }
        for known, matched in match_known_builds(name, side.builds, KNOWN):
            if matched.sum() >= FEWEST_PLAYERS:
                chapters = ["armies"] if known.chapter == "armies" else ["starts", "openings"]
                best = max(f1(labels[chapter], matched) for chapter in chapters)
                scores.append((name, known.name, chapters[-1], int(matched.sum()), best))
    return pl.DataFrame(scores, ["side", "build", "chapter", "players", "f1"], orient="row")


def show_recognition(title: str, scores: pl.DataFrame) -> None:
    from scipy.stats import bootstrap

    for chapter, own in scores.filter(~pl.col("build").is_in([*EASY, *WRITTEN_TO_FIT])).group_by(
        "chapter"
    ):
        low, high = bootstrap([own["f1"].to_numpy()], np.mean, rng=0).confidence_interval
        print(
            f"{title}, {chapter[0]}: {own['f1'].mean():.3f} ({low:.2f} to {high:.2f}) over "
            f"{own.height} builds, {(own['f1'] == 0).mean():.0%} never found"
        )


def with_pieces(games: GameSet, pieces: pl.DataFrame) -> GameSet:
    return replace(games, details={**games.details, "pieces": pieces.lazy()})


def delays() -> Iterator[tuple[str, pl.Expr]]:
    loop, most = pl.col("ordered_loop"), 30 * LOOPS_PER_SECOND
    yield "reaching 30 s at 1:30, as with 8 workers", (loop / 3).clip(0, most)
    yield "30 s from the first order on", most * (loop > 0)
    yield "growing evenly to 30 s at 5:30", loop * 30 / OPENING_SECONDS


def show_delays(book: Book, games: GameSet, pieces: pl.DataFrame) -> None:
    before = book.place(games).filter(method="openings")["key"]
    for title, delay in delays():
        later = pieces.with_columns((pl.col("ordered_loop") + delay).cast(pl.Int32))
        after = book.place(with_pieces(games, later)).filter(method="openings")["key"]
        print(f"Openings kept with a delay {title}: {before.eq_missing(after).mean():.1%}")


def show_planted(atlas: Atlas, games: GameSet, pieces: pl.DataFrame) -> None:
    """3% of 500 players a side give up their tech after 2:00 for a build that the atlas lacks."""
    for (side,), players in games.sides().sort("side").group_by("side", maintain_order=True):
        own = games.only(
            players["game_id"].unique().sort().head(250 if side[0] == side[2] else 500)
        )
        planted = own.sides().filter(pl.col("end_loop") > 7400, side=side).sample(15, seed=0)
        planted = planted.select("game_id", "player", is_planted=True)
        steps = pl.DataFrame(PLANTED[side[0]], ["piece", "ordered_loop"], orient="row")
        steps = steps.with_columns((pl.col("ordered_loop") * LOOPS_PER_SECOND).cast(pl.Int32))
        is_basic = pl.col("piece").str.contains("Probe|SCV|Drone|Pylon|Depot|Overlord$|Queen")
        kept = pieces.join(planted, ["game_id", "player"], "left").filter(
            pl.col("is_planted").is_null() | is_basic | (pl.col("ordered_loop") < 2700)
        )
        own = with_pieces(own, pl.concat([kept, planted.join(steps, how="cross")], how="diagonal"))
        book = book_of({side: read(own)[side]}, atlas)
        keys = book.place(own).filter(method="openings").join(planted, ["game_id", "player"])["key"]
        found = sum(key is not None and book.by_key[key].is_new for key in keys)
        last_step = str(Question(step_of(PLANTED[side[0]][-1][0]), OPENING_SECONDS))
        known = atlas.usage.filter(side=side, method="openings", question=last_step)["players"]
        print(f"{side}: {found} of 15 planted players are new. The atlas has {known.sum()} such.")


def show_false_advice(book: Book, games: GameSet, shuffles: int = 40) -> None:
    placed = book.place(games).with_columns(era=pl.lit(MAIN_ERA))
    run = replace(StrategiesRun.empty(), books={MAIN_ERA: book}, ratings=rate(games.sides()))
    print("Advice:", results(replace(run, placed=placed).played(games))["verdict"].count())
    placed = placed.join(
        games.players.select("game_id", "player", "account"), ["game_id", "player"]
    )
    random, advised = np.random.default_rng(0), []
    for _ in range(shuffles):
        order = pl.Series(random.random(placed.height // 3).repeat(3))
        labels = (
            pl.col("key", "strategy", "family").sort_by("order").over("account", "side", "method")
        )
        shuffled = placed.with_columns(order=order).with_columns(labels)
        fared = results(replace(run, placed=shuffled).played(games))
        advised.append(fared.drop_nulls("verdict")["side"].n_unique() / len(book.sides))
    print(f"Sides with advice when labels are shuffled within each player: {np.mean(advised):.1%}")


def show_stability(book: Book) -> None:
    openings = [each for each in book.vocabularies if each.chapter == "openings"]
    for each in openings:
        print(
            f"{each.side}: {each.players} builds, {len(each.names)} openings, {each.stability:.2f}"
        )
    print(f"Stability: {np.mean([each.stability for each in openings]):.3f}")


def score_era(atlas: Atlas, games: GameSet) -> pl.DataFrame:
    """Prints the era's figures, and returns its recognition with the atlas."""
    sides = read(games)
    grown, fresh = book_of(sides, atlas), book_of(sides, None)
    scores = recognition(grown, sides)
    show_recognition("With the atlas", scores)
    show_recognition("No atlas", recognition(fresh, sides))
    show_stability(fresh)
    print("New:", [f"{each.side} {each.name}" for each in grown.by_key.values() if each.is_new])
    show_delays(grown, games, games.scan("pieces").collect())
    return scores


def main(workspace: str, *words: str) -> None:
    games = Workspace.open(workspace).games()
    is_aside, is_main = pl.col("path").str.contains_any(list(words)), pl.col("era") == MAIN_ERA
    aside, fitted = games.where(is_aside).in_memory("pieces"), games.where(~is_aside & is_main)
    print(f"Fitted on {len(fitted):,} games")
    atlas, scores = find_atlas(fitted), []
    for era, count in aside.games["era"].value_counts().sort("era").iter_rows():
        if count >= FEWEST_GAMES_OF_AN_ERA:
            print(f"\n{era}, {count:,} games")
            scores.append(
                score_era(atlas, aside.where(pl.col("era") == era)).with_columns(era=pl.lit(era))
            )

    current = aside.where(pl.col("era").str.starts_with(MAIN_ERA))
    print(f"\nAll {len(current):,} games with 12 workers")
    current_scores = pl.concat(scores).filter(pl.col("era").str.starts_with(MAIN_ERA))
    show_recognition("With the atlas", current_scores)
    with pl.Config(tbl_rows=15):
        print(current_scores.sort("f1").head(15))
    sides = read(current)
    fresh = book_of(sides, None)
    show_recognition("No atlas, as one era", recognition(fresh, sides))
    show_stability(fresh)
    show_false_advice(book_of(sides, atlas), current)

    main_era = games.where(is_main).in_memory("pieces")
    is_first_half = pl.int_range(pl.len()) % 2 == 0
    half_atlas, other_half = (
        find_atlas(main_era.where(is_first_half)),
        main_era.where(~is_first_half),
    )
    like = book_of(read(other_half), half_atlas)
    print("New in one random half, given the other:", sum(s.is_new for s in like.by_key.values()))
    show_planted(half_atlas, other_half, other_half.scan("pieces").collect())


if __name__ == "__main__":
    main(*sys.argv[1:])
