"""Find, name and predict the strategies in StarCraft II replays.

Each command of `fogline` is a function here. They load on first use, so importing is instant.
"""

import importlib
from typing import TYPE_CHECKING, Any

from fogline.errors import FoglineError
from fogline.filters import Filters
from fogline.sources.options import TableOptions

if TYPE_CHECKING:
    from fogline.verbs.analyze import analyze, demo
    from fogline.verbs.build import build
    from fogline.verbs.discover import discover
    from fogline.verbs.export import export
    from fogline.verbs.ingest import ingest
    from fogline.verbs.predict import predict
    from fogline.verbs.remove import remove
    from fogline.verbs.rename import rename
    from fogline.verbs.report import figures, report
    from fogline.verbs.scout import scout
    from fogline.verbs.study import study
    from fogline.verbs.train import train
    from fogline.verbs.watch import watch

__all__ = [
    "Filters",
    "FoglineError",
    "TableOptions",
    "analyze",
    "build",
    "demo",
    "discover",
    "export",
    "figures",
    "games",
    "ingest",
    "metagame",
    "predict",
    "remove",
    "rename",
    "report",
    "review",
    "scout",
    "serve",
    "study",
    "train",
    "watch",
]

_HOMES = {
    "demo": "verbs.analyze",
    "figures": "verbs.report",
    "games": "verbs.browse",
    "metagame": "verbs.browse",
    "serve": "app.server",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'fogline' has no attribute {name!r}")
    home = _HOMES.get(name, f"verbs.{name}")
    return getattr(importlib.import_module(f"fogline.{home}"), name)


def __dir__() -> list[str]:
    return __all__
