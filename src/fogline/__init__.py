"""Find, name and predict the strategies in StarCraft II replays.

Each command of `fogline` is a function here. They load on first use, so importing is instant.
"""

import importlib
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fogline.errors import FoglineError
from fogline.filters import Filters
from fogline.sources.options import TableOptions

if TYPE_CHECKING:  # Only for editors and type checkers, which cannot follow `__getattr__`.
    from fogline.app.server import serve as serve
    from fogline.discovery.embedding.autoencoder import Autoencoder as Autoencoder
    from fogline.discovery.openings.estimator import OpeningClusterer as OpeningClusterer
    from fogline.discovery.ward import WardClusterer as WardClusterer
    from fogline.explain.metagame import shares_by as shares_by
    from fogline.features.counts import piece_counts as piece_counts
    from fogline.features.steps import side_builds as side_builds
    from fogline.features.view import first_seen as first_seen
    from fogline.features.view import seen_counts as seen_counts
    from fogline.live import LivePredictor as LivePredictor
    from fogline.live import Seen as Seen
    from fogline.prediction.model import load_model as load_model
    from fogline.sources.replay_file import read_recording as read_recording
    from fogline.tables import GameSet as GameSet
    from fogline.verbs.analyze import analyze as analyze
    from fogline.verbs.analyze import demo as demo
    from fogline.verbs.browse import games as games
    from fogline.verbs.browse import metagame as metagame
    from fogline.verbs.build import build as build
    from fogline.verbs.discover import discover as discover
    from fogline.verbs.export import export as export
    from fogline.verbs.ingest import ingest as ingest
    from fogline.verbs.predict import predict as predict
    from fogline.verbs.remove import remove as remove
    from fogline.verbs.rename import rename as rename
    from fogline.verbs.report import figures as figures
    from fogline.verbs.report import report as report
    from fogline.verbs.review import review as review
    from fogline.verbs.scout import scout as scout
    from fogline.verbs.study import study as study
    from fogline.verbs.train import train as train
    from fogline.verbs.watch import watch as watch
    from fogline.vision.queries import last_in_sight as last_in_sight
    from fogline.vision.queries import positions as positions
    from fogline.vision.reconstruct import reconstruct as reconstruct
    from fogline.workspace.store import Workspace as Workspace

__version__ = "0.2.0.dev0"

_COMMANDS = pkgutil.iter_modules([str(Path(__file__).with_name("cli") / "commands")])
# `fogline.atlas` is the shipped data, so the command that rebuilds it has no function here.
_MODULES = {each.name: f"verbs.{each.name}" for each in _COMMANDS if each.name != "atlas"}
_MODULES |= {
    "Autoencoder": "discovery.embedding.autoencoder",
    "GameSet": "tables",
    "LivePredictor": "live",
    "OpeningClusterer": "discovery.openings.estimator",
    "Seen": "live",
    "WardClusterer": "discovery.ward",
    "Workspace": "workspace.store",
    "demo": "verbs.analyze",
    "figures": "verbs.report",
    "first_seen": "features.view",
    "games": "verbs.browse",
    "last_in_sight": "vision.queries",
    "load_model": "prediction.model",
    "metagame": "verbs.browse",
    "piece_counts": "features.counts",
    "positions": "vision.queries",
    "read_recording": "sources.replay_file",
    "reconstruct": "vision.reconstruct",
    "seen_counts": "features.view",
    "serve": "app.server",
    "shares_by": "explain.metagame",
    "side_builds": "features.steps",
    "watch": "verbs.watch",
}

__all__ = ["Filters", "FoglineError", "TableOptions"]
__all__ += list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'fogline' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"fogline.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
