import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from numpy.typing import NDArray

from fogline import bundle
from fogline.errors import WorkspaceError


@dataclass
class Result:
    weights: NDArray[np.float64]
    rows: pl.DataFrame


def in_seconds(value, members):
    return value | {"rows": members.frame(value["rows"]).select(seconds=pl.col("minutes") * 60)}


def test_a_migration_rewrites_only_files_of_the_older_format(tmp_path, monkeypatch):
    old, new = tmp_path / "old.zip", tmp_path / "new.zip"
    with monkeypatch.context() as patch:
        patch.setattr(bundle, "FORMAT", 1)
        bundle.save(Result(np.ones(2), pl.DataFrame({"minutes": [2]})), old)
    bundle.save(bundle.load(Result, old, migrations={1: in_seconds}), new)

    result = bundle.load(Result, new, migrations={1: in_seconds})
    assert (bundle.format_of(old), bundle.format_of(new)) == (1, 2)
    assert result.rows.to_dicts() == [{"seconds": 120}]
    assert result.weights.tolist() == [1, 1]


def test_the_format_of_a_damaged_file_is_a_clear_error(tmp_path):
    (tmp_path / "empty.zip").touch()
    with pytest.raises(WorkspaceError, match="damaged"):
        bundle.format_of(tmp_path / "empty.zip")


def test_a_bundle_of_arrays_needs_no_polars(tmp_path):
    program = """
import dataclasses, pathlib, sys
sys.modules["polars"] = None
import numpy as np
from fogline import bundle
Weights = dataclasses.make_dataclass("Weights", [("values", np.ndarray)])
bundle.save(Weights(np.arange(3)), pathlib.Path("weights.zip"))
print(bundle.load(Weights, pathlib.Path("weights.zip")).values)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.strip() == "[0 1 2]"
