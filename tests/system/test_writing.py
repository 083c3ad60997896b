"""Writing files that other programs open."""

import os
import time
from pathlib import Path

import polars as pl
import pytest

from fogline import bundle
from fogline.errors import WriteError
from fogline.writing import write_table


@pytest.fixture
def held(tmp_path, monkeypatch):
    """A file that another program is reading. Only Windows refuses to replace it by itself."""
    path = tmp_path / "report.html"
    path.write_bytes(b"old")
    replace = Path.replace

    def replace_as_on_windows(draft, target):
        if not file.closed:
            raise PermissionError
        return replace(draft, target)

    if os.name != "nt":
        monkeypatch.setattr(Path, "replace", replace_as_on_windows)
    with path.open("rb") as file:
        yield file


def test_a_file_that_is_open_for_a_moment_is_replaced(held, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: held.close())
    with bundle.replacing(Path(held.name)) as draft:
        draft.write_bytes(b"new")
    assert Path(held.name).read_bytes() == b"new"


def test_a_file_that_stays_open_is_named_and_kept(held, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    with (
        pytest.raises(WriteError, match=r"report\.html\. Close any program"),
        bundle.replacing(Path(held.name)) as draft,
    ):
        draft.write_bytes(b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_csv_file_is_plain_utf8(tmp_path):
    names = pl.DataFrame({"name": ["Zoë", "저그"]})
    path = write_table(names, tmp_path / "players.csv")
    assert path.read_bytes() == "name\nZoë\n저그\n".encode()
    assert pl.read_csv(path).equals(names)
