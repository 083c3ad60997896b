"""What the commands that fill a workspace say when they are done."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from fogline.cli import answers
from fogline.cli.display import say, say_notes, show_json, show_table, suggest
from fogline.cli.options import DEFAULT_WORKSPACE
from fogline.defaults import UNCLASSIFIED
from fogline.explain.agreement import FORMATS

if TYPE_CHECKING:
    from fogline.discovery.run import Run
    from fogline.prediction.model import Model
    from fogline.verbs.analyze import Analysis
    from fogline.verbs.ingest import Ingested


def command(words: str, workspace: Path) -> str:
    place = "" if workspace == DEFAULT_WORKSPACE else f" -w {_quoted(str(workspace))}"
    return f"`fogline {words}{place}`"


def _quoted(word: str) -> str:
    """As the system's shell needs it: cmd.exe knows no single quotes."""
    return subprocess.list2cmdline([word]) if os.name == "nt" else shlex.quote(word)


def ingested(result: "Ingested", workspace: Path, json: bool) -> None:
    if json:
        return show_json(**vars(result))
    _say_ingested(result)
    return suggest(f"{command('discover', workspace)} finds their strategies.")


def discovery(run: "Run", workspace: Path, json: bool) -> None:
    if json:
        return show_json(**_discovery_parts(run))
    rows = _with_era_if_several(run.strategies).with_columns(
        pl.col("strategy").fill_null(UNCLASSIFIED)
    )
    show_table(
        f"Strategies by {run.settings.method}", rows.rename({"group": "in"}), {"share": ".0%"}
    )
    if run.agreement is not None:
        show_table("Agreement with the labels", run.agreement, FORMATS)
    say_notes(run.notes)
    return suggest(f"{command('train', workspace)}, then {command('report', workspace)}.")


def training(model: "Model", workspace: Path, json: bool) -> None:
    if json:
        return show_json(**answers.training_parts(model))
    answers.scores(model)
    say_notes(model.notes)
    return suggest(f"{command('report', workspace)}, or {command('predict REPLAY', workspace)}.")


def analysis(result: "Analysis", workspace: Path, json: bool) -> None:
    run, model = result.discovery, result.model
    if json:
        return show_json(
            ingested=result.ingested and vars(result.ingested),
            discovery=_discovery_parts(run),
            training=model and answers.training_parts(model),
            report=result.report,
        )
    if result.ingested:
        _say_ingested(result.ingested)
    else:
        say("These games are simulated. No figure here describes real play.", "yellow")
    rows = run.strategies.group_by("era", "group", maintain_order=True).agg(
        strategies=pl.col("strategy").count(),
        commonest=pl.first("strategy").fill_null(UNCLASSIFIED),
        share=pl.first("share"),
    )
    show_table(
        "What was played", _with_era_if_several(rows).rename({"group": "in"}), {"share": ".0%"}
    )
    if model and (model.evaluation or model.labels):
        answers.scores(model)
    say_notes(dict.fromkeys([*run.notes, *(model.notes if model else ())]))
    return suggest(
        f"open {result.report} in a browser, or run {command('scout PLAYER', workspace)}."
    )


def _with_era_if_several(rows: pl.DataFrame) -> pl.DataFrame:
    return rows if rows["era"].n_unique() > 1 else rows.drop("era")


def _say_ingested(result: "Ingested") -> None:
    say(
        f"Files found: {result.files:,}, of them new: {result.read:,}. "
        f"Games in the workspace: {result.games:,}."
    )
    reasons = (
        result.skipped.group_by("reason")
        .agg(pl.len(), pl.first("detail"))
        .sort("len", "reason", descending=True)
    )
    for reason, files, detail in reasons.rows():
        example = f"One of them: {detail}" if files > 1 else detail
        say(f"Skipped {files:,}: {reason}. {example}", "yellow")
    say_notes(result.notes)


def _discovery_parts(run: "Run") -> dict[str, Any]:
    return {
        "method": run.settings.method,
        "era": run.era,
        "strategies": run.strategies,
        "agreement": run.agreement,
        "notes": run.notes,
    }
