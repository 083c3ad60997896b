"""The predictor of labels against a plain random forest, on Weber and Mateas's Brood War tables.

Both get the same four folds, in which equal rows stay together. The predictor's design was chosen
on a third of the rows, picked by a hash, so the errors on the other rows are the ones that count.
"""

import hashlib
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy.io import arff
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import fogline
from fogline.labels.training import LabelledBuilds, examples_of, unseen_guesses
from fogline.workspace.store import Workspace
from harness import SHARED, describe_machine

TABLES = SHARED / "data" / "brood-war"
FRAMES_PER_SECOND = 24
MINUTES = (5, 10)


def raw_frames(file: Path, examples: LabelledBuilds) -> np.ndarray:
    """The file's own numbers, by SciPy's reader, in the order of `examples`."""
    rows, meta = arff.loadarff(file)
    lines = examples.players["table_key"].str.strip_prefix("line ").cast(int).rank("ordinal") - 1
    return np.column_stack([rows[name] for name in meta.names()[:-1]]).clip(0)[lines]


def shaped_the_design(frames: np.ndarray) -> np.ndarray:
    digests = (
        hashlib.blake2b(row.astype("<i4").tobytes(), digest_size=4).digest() for row in frames
    )
    return np.frombuffer(b"".join(digests), "<u4") % 3 == 0


def errors_of(group: str, examples: LabelledBuilds, minutes: int) -> pl.DataFrame:
    frames, last = raw_frames(TABLES / f"{group}.arff", examples), 60 * minutes * FRAMES_PER_SECOND
    is_made = (frames > 0) & (frames <= last)
    guesses = {
        name: cross_val_predict(
            RandomForestClassifier(random_state=0),
            np.where(is_made, frames, never),
            examples.answers,
            cv=PredefinedSplit(examples.folds),
        )
        for name, never in (("forest, never as 0", 0), ("forest, never as late", 2 * last))
    }
    guesses["Fogline"] = unseen_guesses(examples, 60 * minutes, seed=0)
    wrong = {name: guess != examples.answers for name, guess in guesses.items()}
    return pl.DataFrame(
        {"table": group, "minutes": minutes, "design": shaped_the_design(frames), **wrong}
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        options = fogline.TableOptions(frames_per_second=FRAMES_PER_SECOND)
        fogline.ingest(TABLES / "*.arff", workspace=folder, tables=options)
        groups = list(examples_of(Workspace.open(folder).games(), seed=0))
    errors = pl.concat(errors_of(*group, minutes) for group in groups for minutes in MINUTES)
    counts = pl.len().alias("rows"), pl.exclude("table", "minutes", "design").sum()
    best_forest = pl.min_horizontal(pl.selectors.starts_with("forest"))
    print(describe_machine("scikit-learn"))
    with pl.Config(tbl_rows=-1, tbl_hide_dataframe_shape=True, float_precision=3):
        for title, rows, keys in (
            ("Errors by table, without the design's rows", errors.remove("design"), ["table"]),
            ("Pooled, without the design's rows", errors.remove("design"), []),
            ("Pooled, all rows", errors, []),
        ):
            table = rows.group_by("minutes", *keys).agg(*counts).sort("minutes", *keys)
            print(title, table.with_columns(fewer=1 - pl.col("Fogline") / best_forest), sep="\n")


if __name__ == "__main__":
    main()
