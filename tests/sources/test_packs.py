"""Replay packs as people get them."""

import base64
import os
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from fogline.errors import FoglineError, UsageError
from fogline.sources import packs
from fogline.sources.urls import redacted
from sources.helpers import reasons, replay, table, zipped


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_nested_zips_with_any_names(ingest, workspace, tmp_path, method):
    inner = zipped({"결승 1세트.SC2Replay": replay(1), "../../up.sc2replay": replay(2)}, method)
    members = {"Day 1/финал.ZIP": inner, "__MACOSX/._a.SC2Replay": b"\0\5", "notes.csv": "a,b"}
    pack = tmp_path / "my [2024] pack.zip"
    pack.write_bytes(zipped(members | {"a.SC2Replay": replay(3)}, method))
    result = ingest(pack)
    assert (result.files, result.read, result.games, result.skipped.height) == (3, 3, 3, 0)
    assert f"{pack}/Day 1/финал.ZIP/결승 1세트.SC2Replay" in table("games", workspace)["path"]
    assert sorted(tmp_path.iterdir()) == [pack, workspace]


def test_a_pack_is_opened_again_only_for_what_is_new(ingest, tmp_path, monkeypatch):
    pack = tmp_path / "pack.zip"
    members = {"a.SC2Replay": replay(1), "in.zip": zipped({"ai.SC2Replay": replay(2, ai_player=2)})}
    pack.write_bytes(zipped(members))
    assert ingest(pack).read == 2
    with monkeypatch.context() as patch:
        patch.delattr(packs, "members")
        assert (ingest(pack).files, ingest(pack).read) == (2, 0)
    pack.write_bytes(zipped(members | {"b.SC2Replay": replay(3)}))
    assert ingest(pack).read == 1
    result = ingest(pack, include_ai=True)
    assert (result.read, result.games) == (1, 3)


def test_a_bad_member_or_pack_costs_only_itself(ingest, tmp_path):
    members = {"bad.SC2Replay": replay(1), "good.SC2Replay": replay(2), "inner.zip": b"PK"}
    whole = bytearray(zipped(members, zipfile.ZIP_STORED))
    whole[100] ^= 1
    locked = bytearray(zipped({"locked.SC2Replay": replay(3)}))
    locked[locked.rindex(b"PK\1\2") + 8] |= 1
    files = {"a.zip": whole, "cut.zip": whole[:900], "maps.zip": zipped({"a.txt": ""})}
    for name, data in (files | {"locked.zip": locked, "pack.rar": b"Rar!"}).items():
        (tmp_path / name).write_bytes(data)
    result = ingest(tmp_path, tmp_path / "pack.rar")
    assert result.games == 1
    assert reasons(result) == {
        "bad.SC2Replay": "damaged zip",
        "inner.zip": "damaged zip",
        "cut.zip": "damaged zip",
        "maps.zip": "no games in it",
        "locked.SC2Replay": "needs a password",
        "pack.rar": "not a zip",
    }


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and names of any bytes")
@pytest.mark.parametrize("pattern", ["", "**/*.SC2Replay", "**"])
def test_links_that_loop_and_odd_files(ingest, tmp_path, pattern):
    folder, elsewhere = tmp_path / "replays", tmp_path / "elsewhere"
    (folder / "deep").mkdir(parents=True)
    elsewhere.mkdir()
    (folder / os.fsdecode(b"caf\xe9.SC2Replay")).write_bytes(replay(1))
    (elsewhere / "linked.SC2Replay").write_bytes(replay(2))
    (folder / "._fork.SC2Replay").write_bytes(b"\0\5")
    for name, target in {"deep/a": folder, "deep/b": folder, "out": elsewhere}.items():
        (folder / name).symlink_to(target)
    (folder / "self.SC2Replay").symlink_to(folder / "self.SC2Replay")
    os.mkfifo(folder / "pipe.SC2Replay")
    result = ingest(folder / pattern)
    assert (result.files, result.games) == (4, 2)
    assert reasons(result) == {
        "self.SC2Replay": "cannot be opened",
        "pipe.SC2Replay": "not a replay",
    }


def test_a_workspace_and_exports_inside_the_folder_are_passed_over(ingest, tmp_path):
    (tmp_path / "a.SC2Replay").write_bytes(replay(1))
    (tmp_path / "export.csv").write_text("game,player,piece,time\n1,1,Farm,5\n")
    assert [ingest(tmp_path).files, ingest(tmp_path).files] == [1, 1]
    with pytest.raises(UsageError, match="no file or folder"):
        ingest(tmp_path / "*.zip")


class Guarded(SimpleHTTPRequestHandler):
    def send_head(self):
        if self.headers["Authorization"] != f"Basic {base64.b64encode(b'ann:hunter2').decode()}":
            return self.send_error(401)
        return super().send_head()

    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/pack.zip").write_bytes(zipped({"a.SC2Replay": replay(1)}))
    (tmp_path / "site/download").write_bytes(replay(2))
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(Guarded, directory=tmp_path / "site")
    ) as web:
        threading.Thread(target=web.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{web.server_port}"
        web.shutdown()


def test_urls_are_downloaded_once_and_their_secrets_are_not_kept(ingest, workspace, site):
    urls = [f"http://ann:hunter2@{site}/{name}?token=sesame" for name in ("pack.zip", "download")]
    assert [(ingest(*urls).read, ingest(*urls).read), ingest(*urls).games] == [(2, 0), 2]
    paths = "".join(table("games", workspace)["path"])
    assert f"http://{site}/pack.zip" in paths
    assert "hunter2" not in paths
    assert "sesame" not in paths


@pytest.mark.parametrize(
    ("password", "name", "status"), [("wrong", "pack.zip", 401), ("hunter2", "gone.zip", 404)]
)
def test_a_failed_download_names_the_cause_and_no_secret(ingest, site, password, name, status):
    with pytest.raises(FoglineError, match=f"answered {status}") as refusal:
        ingest(f"http://ann:{password}@{site}/{name}")
    assert password not in str(refusal.value)


@pytest.mark.parametrize("password", ["plain", "a/b", "a?b", "a@b", "a#b"])
def test_a_password_is_cut_out_even_if_it_was_not_escaped(password):
    assert redacted(f"mongodb://ann:{password}@host/db?x=a@b&key=1") == "mongodb://host/db"
