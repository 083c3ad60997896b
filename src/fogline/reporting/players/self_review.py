"""The page about the owner of the replays."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import polars as pl

from fogline.explain.dossier import SelfReview
from fogline.explain.dossier.dossiers import Scope
from fogline.explain.dossier.form import MEASURES
from fogline.explain.dossier.wording import Row as Cells
from fogline.explain.plurals import counted
from fogline.reporting import addresses
from fogline.reporting.page import (
    Bar,
    BarList,
    Block,
    Choices,
    Page,
    Partial,
    Section,
    Table,
    Text,
    Tiles,
)
from fogline.reporting.players import parts
from fogline.reporting.prose import Link
from fogline.rules.clock import clock

_MOST_THREATS = 8
_GAMES_IN_AVERAGE = 15
_HEADROOM = 1.1
_VERDICTS = {"better": ("Improving", "good"), "worse": ("Slipping", "bad")}


def self_review_page(review: SelfReview, scope: Scope, accounts: Sequence[str] = ()) -> Page:
    """`accounts` are those of the replay folder, to choose from."""

    def by_side(title: str, blocks: partial[Iterator[Block]]) -> list[Section]:
        return parts.section_by_side(title, review, blocks, "There are too few games to say.")

    me, tiles = parts.who(review), list(parts.record_tiles(review))
    blocks: list[Block] = [
        *_account_choices(me, accounts),
        *parts.scope_choices(review, scope, addresses.HOME, me=me),
        *([parts.headlines(review.summary)] if review.summary.height else []),
        *([Tiles(tiles)] if tiles else []),
        Section("Games", parts.latest_games(review, review.form["missed"].to_list())),
        *by_side("Results", partial(parts.results, review)),
        *by_side("Scouting", partial(_threats, review)),
        *([Section("Form", [_form(review)])] if review.trends.height else []),
        *parts.plan_section(review, "Plan"),
        Choices(
            {
                "See yourself as an opponent would": addresses.player(me),
                "This is not me": addresses.with_query(addresses.HOME, choose="me"),
            }
        ),
        *parts.footnotes(review),
    ]
    return Page(review.name, parts.subtitle(review, scope), blocks)


def owner_choice_page(candidates: pl.DataFrame) -> Page:
    """`candidates` is as `identity.people` gives it."""
    pages = [addresses.with_query(addresses.HOME, me=who) for who in candidates["who"]]
    rows = candidates.select(
        Player=pl.coalesce("name", "who"),
        Race="race",
        Games="games",
        account=pl.when(pl.col("who").ne_missing(pl.col("name"))).then("who"),
        page=pl.Series(pages, dtype=pl.String),
    )
    table = Table("The most games", rows, links={"Player": "page"}, notes={"Player": "account"})
    rest = Text(["If none of them is you, go on to ", Link("the games", addresses.games()), "."])
    subtitle = "Choose yourself to see what you lose to, what you fail to scout, and your form."
    return Page("Which player are you?", subtitle, [table, rest] if rows.height else [rest])


def _account_choices(me: str, accounts: Sequence[str]) -> Iterator[Choices]:
    if len(accounts) > 1:
        pages = {each: addresses.with_query(addresses.HOME, me=each) for each in accounts}
        yield Choices(pages, me, "Account")


def _threats(review: SelfReview, side: str) -> Iterator[Block]:
    def bar(row: Cells) -> Bar:
        note: list[str | Link] = [
            f"{row['sign']} begun at about {clock(row['begun'])}, ready at {clock(row['ready'])}"
        ]
        if row["missed"]:
            note += [" · ", Link("latest miss", addresses.game(row["game_id"]))]
        text = f"{row['missed']} of {row['faced']}"
        return Bar(
            row["threat"], row["missed"], mark=row["faced"], text=text, note=note, tone="warn"
        )

    threats = review.threats.filter(side=side).head(_MOST_THREATS)
    if threats.height:
        caption = (
            "The bar is the games in which you had not seen the building by the time the threat "
            "was ready, and the tick is all the games in which you faced it. What you saw is an "
            "estimate."
        )
        yield BarList(
            "Threats that you did not see coming", [*map(bar, threats.to_dicts())], caption
        )


def _form(review: SelfReview) -> Partial:
    cards = [_form_card(row, review.form) for row in review.trends.to_dicts()]
    variables = {"cards": cards, "games_in_average": _GAMES_IN_AVERAGE}
    return Partial("form.html", variables, ("players.css",))


def _form_card(row: Cells, form: pl.DataFrame) -> dict[str, Any]:
    measure = MEASURES[row["measure"]]
    note = counted(row["games"], "game")
    if row["typical"] is not None:
        note = f"typical is {measure.words(row['typical'])} · {note}"
    card = {"title": measure.title, "value": measure.words(row["mean"]), "note": note}
    if row["later"] is None:
        return card
    values = form.drop_nulls("played_at")[row["measure"]].drop_nulls().reverse()
    averages = values.rolling_mean(_GAMES_IN_AVERAGE).drop_nulls().to_numpy()
    # Scaled to the games' own spread, so that a small wobble looks small.
    reach = max(values.to_numpy().std(), _HEADROOM * abs(averages - row["mean"]).max())
    spread = 2 * reach or 1
    heights = 0.5 - (averages - row["mean"]) / spread
    verdict, tone = _VERDICTS.get(row["verdict"], ("Within chance", "quiet"))
    return card | {
        "change": f"{measure.words(row['earlier'])}, then {measure.words(row['later'])}",
        "verdict": verdict,
        "tone": tone,
        "width": len(heights) - 1,
        "points": " ".join(f"{x},{y:.3f}" for x, y in enumerate(heights)),
    }
