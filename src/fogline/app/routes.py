"""The app's addresses, each a thin call of the library."""

import functools
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Any
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from fogline.app import pages, players
from fogline.app.guard import Guard
from fogline.defaults import CHAPTERS
from fogline.errors import FoglineError
from fogline.explain.snapshot import Snapshot, Snapshots
from fogline.reporting import addresses, notices
from fogline.reporting.page import Page
from fogline.reporting.rendering import AppChrome, plotly_script, render_served
from fogline.verbs.following import Follower
from fogline.verbs.rename import rename

_MENU = {
    "Me": addresses.HOME,
    "Games": addresses.games(),
    "Strategies": "/strategies",
    "Metagame": addresses.metagame(),
}
_PAGES: list[tuple[str, str | None, Callable[..., Page]]] = [
    ("/", "Me", players.me),
    ("/games", "Games", pages.games),
    ("/games/{game_id}", "Games", pages.review),
    ("/players/{account:path}", None, players.player),
    ("/strategies", "Strategies", pages.strategies),
    ("/strategies/{side:path}", "Strategies", pages.strategies),
    ("/metagame", "Metagame", pages.metagame),
]
"""Each address, with the entry of the menu that it belongs to and what makes its page."""

_log = logging.getLogger(__name__)


def create_app(snapshots: Snapshots, follower: Follower) -> Starlette:
    site = _Site(snapshots, follower)
    routes = [
        *(Route(path, functools.partial(site.page, entry, make)) for path, entry, make in _PAGES),
        Route(addresses.STATUS, site.status),
        Route(addresses.PLOTLY, _plotly),
        Route(addresses.RENAME, site.rename, methods=["POST"]),
    ]
    return Starlette(
        routes=routes, middleware=[Middleware(Guard)], exception_handlers={404: site.not_found}
    )


def warm_up(snapshot: Snapshot) -> None:
    """Load the models and libraries that the first visit would otherwise wait for."""
    latest, chrome = snapshot.played.row(0, named=True), AppChrome(_MENU, None, "", {})
    for make in (
        functools.partial(pages.review, game_id=latest["game_id"]),
        functools.partial(players.player, account=latest["opponent_account"] or ""),
        players.me,
        pages.strategies,
        pages.metagame,
    ):
        with suppress(FoglineError, HTTPException):
            render_served(make(snapshot, {}), chrome)


class _Site:
    def __init__(self, snapshots: Snapshots, follower: Follower) -> None:
        self._snapshots, self._follower = snapshots, follower

    def page(self, entry: str | None, make: Callable[..., Page], request: Request) -> Response:
        def of_workspace() -> Page:
            snapshot = self._snapshots.current()
            if not len(snapshot.games):
                return notices.waiting_page(self._follower.paths, snapshot.store.skipped())
            return make(snapshot, dict(request.query_params), **request.path_params)

        # The status comes first, so that a game that arrives meanwhile counts as news.
        status = self._status()
        try:
            return self._respond(request, of_workspace(), entry, status)
        except HTTPException as error:
            return self._problem(request, error.detail, error.status_code)
        except (FoglineError, OSError) as error:
            return self._problem(request, str(error), 400)
        except Exception as error:
            _log.exception("The page %s failed.", request.url.path)
            return self._problem(request, f"This is a fault in Fogline: {error!r}", 500)

    def status(self, request: Request) -> Response:
        return JSONResponse(self._status(), headers={"Cache-Control": "no-store"})

    async def rename(self, request: Request) -> Response:
        form = dict(parse_qsl((await request.body()).decode(errors="replace")))
        return await run_in_threadpool(self._rename, request, form)

    def not_found(self, request: Request, error: Exception) -> Response:
        return self._problem(request, "There is no page at this address.", 404)

    def _rename(self, request: Request, form: dict[str, str]) -> Response:
        side, name = form.get("side", ""), " ".join(form.get("new", "").split())
        chapter = next((own for own in CHAPTERS if own == form.get("method")), None)
        try:
            workspace = self._snapshots.store.root
            rename(form.get("old", ""), name, workspace=workspace, side=side, method=chapter)
            self._snapshots.current(wait=True)
        except (FoglineError, OSError) as error:
            return self._problem(request, str(error), 400)
        return RedirectResponse(addresses.strategy(side, name), 303)

    def _status(self) -> dict[str, Any]:
        activity = asdict(self._follower.activity)
        try:
            return activity | notices.news(self._snapshots.current())
        except (FoglineError, OSError) as error:
            return activity | {"problem": str(error)}

    def _problem(self, request: Request, message: str, code: int) -> Response:
        return self._respond(request, notices.problem_page(message), None, self._status(), code)

    def _respond(
        self,
        request: Request,
        page: Page,
        entry: str | None,
        status: dict[str, Any],
        code: int = 200,
    ) -> Response:
        html = render_served(page, AppChrome(_MENU, entry, request.state.nonce, status))
        return HTMLResponse(html, code, {"Cache-Control": "no-cache"})


def _plotly(request: Request) -> Response:
    # Pages name Plotly's version in this address, so a copy never goes stale.
    forever = {"Cache-Control": "max-age=31536000, immutable"}
    return Response(plotly_script(), headers=forever, media_type="text/javascript")
