"""The `study` command. An option that is not given keeps the library's default."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from cyclopts import Parameter

import fogline
from fogline import defaults
from fogline.cli import options
from fogline.errors import UsageError
from fogline.rules.clock import to_seconds

_Flag = Annotated[bool | None, Parameter(negative=())]


@dataclass(frozen=True, kw_only=True)
class ThesisOptions:
    horizon: str | None = None
    """The horizon to examine in detail, a multiple of 30 s. [default: 4:30]"""
    last_horizon: str | None = None
    """Where the sweep of horizons ends. [default: 14:30]"""
    linkage: Literal["cosine", "chord", "euclidean", "manhattan"] | None = None
    """What Ward's method measures. chord and euclidean need little memory. [default: cosine]"""
    index: Literal["modified", "original"] | None = None
    """Which of Dunn's indices picks the number of clusters. [default: modified]"""
    symmetric: _Flag = None
    """Cluster without regard to who is player 1."""
    weight: tuple[str, ...] = ()
    """A weight for a piece, role or kind, as DarkShrine=3 or worker=0.5. May be repeated."""
    repeats: int | None = None
    """Runs behind table 4.1. [default: 10]"""
    curve_repeats: int | None = None
    """Runs behind each point of a curve. [default: 3]"""
    trees: int | None = None
    """In each random forest. [default: 300]"""
    test_share: float | None = None
    """Of the games, held out from a forest. [default: 0.25]"""
    folds: int | None = None
    """For the network. [default: 6]"""
    learning_rate: float | None = None
    """For the network. [default: 0.0005]"""
    batch_size: int | None = None
    """For the network. [default: 64]"""
    max_epochs: int | None = None
    """For the network. [default: 200]"""
    min_batches: int | None = None
    """The fewest batches in an epoch; 1 gives plain epochs. [default: 100]"""
    stopping_delta: float | None = None
    """The fall in loss that early stopping counts as progress. [default: 0.02]"""
    patience: int | None = None
    """Epochs without progress before training stops. [default: 2]"""
    view: Literal["fog", "camera"] | None = None
    """Whether a player has seen all that was in sight, or only on screen. [default: camera]"""
    search: bool | None = None
    """Search for better hyper-parameters. [default: True]"""


@dataclass(frozen=True, kw_only=True)
class EmbeddingOptions:
    coding: Literal["earliness", "paper"] | None = None
    """How times enter the network. paper puts never next to very early. [default: earliness]"""
    code_size: int | None = None
    """The embedding's dimensions. [default: 4, or 3 for few players]"""
    noise: float | None = None
    """Added to the code in training; 0 gives a plain autoencoder. [default: 2]"""
    steps: int | None = None
    """Of training. [default: 20 passes, within 3,000 to 30,000]"""
    max_clustered: int | None = None
    """The most players of a side to cluster; the rest join their nearest. [default: 20000]"""
    max_mapped: int | None = None
    """The most players in a t-SNE plot. [default: 5000]"""


@dataclass(frozen=True, kw_only=True)
class SharedOptions:
    hidden: str | None = None
    """The network's hidden layers. [default: 8,4 for the thesis and 64,32 for the encoder]"""
    min_share: float | None = None
    """The smallest cluster. [default: 0.05 for the thesis and 0.02 for HDBSCAN]"""
    max_clusters: int | None = None
    """The most clusters to try. [default: 20 for the thesis and 30 for k-means]"""


def study(
    paper: Literal["thesis", "embedding"],
    /,
    *,
    workspace: options.Workspace = options.DEFAULT_WORKSPACE,
    matchup: options.Matchup = None,
    seed: options.Seed = defaults.SEED,
    jobs: int | None = None,
    filters: options.GameFilters = None,
    shared: Annotated[SharedOptions | None, Parameter(name="*", group="Both studies")] = None,
    thesis: Annotated[ThesisOptions | None, Parameter(name="*", group="Thesis")] = None,
    embedding: Annotated[EmbeddingOptions | None, Parameter(name="*", group="Embedding")] = None,
) -> None:
    """Run a paper's whole protocol, and write its figures as a page and its tables as CSV.

    Parameters
    ----------
    paper
        thesis studies one match-up, by default the commonest. embedding studies them all.
    jobs
        How many cores train the thesis's classifiers. By default, all.
    """
    settings = _settings(shared, thesis, embedding)

    from fogline.cli import display

    with display.Bars() as progress:
        studied = fogline.study(
            paper,
            workspace=workspace,
            matchup=matchup,
            filters=filters,
            seed=seed,
            jobs=jobs,
            progress=progress,
            **settings,
        )
    display.say_notes(studied.notes)
    display.say(f"Wrote {studied.page}, and {len(studied.tables)} CSV tables beside it.")


def _settings(*groups: object) -> dict[str, Any]:
    """The options that were given, as the library names and types them."""
    given = {name: of for group in groups if group for name, of in vars(group).items()}
    settings = {name: of for name, of in given.items() if of not in (None, ())}
    for name in settings.keys() & {"horizon", "last_horizon"}:
        settings[f"{name}_seconds"] = to_seconds(settings.pop(name))
    try:
        if "hidden" in settings:
            settings["hidden"] = tuple(map(int, settings["hidden"].split(",")))
        if "weight" in settings:
            pairs = (text.split("=") for text in settings.pop("weight"))
            settings["weights"] = {name.strip(): float(weight) for name, weight in pairs}
    except ValueError as error:
        raise UsageError("Write --hidden as 8,4 and --weight as DarkShrine=3.") from error
    return settings
