"""The addresses of the app's pages, for links between them."""

from urllib.parse import quote, urlencode

HOME = "/"
RENAME = "/rename"
PLOTLY = "/plotly.js"
STATUS = "/status"


def game(game_id: str, **query: object) -> str:
    return with_query(f"/games/{quote(game_id, safe='')}", **query)


def games(**filters: object) -> str:
    """The list of games. `filters` are the fields of `explain.game_list.GameQuery`."""
    return with_query("/games", **filters)


def player(account: str, **query: object) -> str:
    return with_query(f"/players/{quote(account, safe='')}", **query)


def strategies(side: str, **query: object) -> str:
    return with_query(f"/strategies/{quote(side, safe='')}", **query)


def strategy(side: str, name: str) -> str:
    """One strategy's card, which is the element with the attribute `data-strategy="NAME"`."""
    return strategies(side, strategy=name)


def metagame(**query: object) -> str:
    return with_query("/metagame", **query)


def with_query(path: str, /, **query: object) -> str:
    """`path` with those parts of `query` that have a value."""
    given = {key: value for key, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path
