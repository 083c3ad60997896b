"""Replay packs as people get them."""

import base64
import json
import os
import sys
import tarfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from fogline.errors import FoglineError, UsageError
from fogline.sources import packs
from fogline.sources.urls import redacted
from sources.dumping import dump_of
from sources.helpers import reasons, replay, table, zipped

TABLE = "game,player,piece,time\n1,1,Farm,5\n"
SIGNED = "/a%2Fb%28c%29@d.zip?key=e%2Ff%28g%29"


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_nested_zips_with_any_names(ingest, workspace, tmp_path, method):
    inner = zipped({"결승 1세트.SC2Replay": replay(1), "../../up.sc2replay": replay(2)}, method)
    members = {"Day 1/финал.ZIP": inner, "__MACOSX/._a.SC2Replay": b"\0\5", "notes.txt": "a,b"}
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
    result = ingest(tmp_path)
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


def test_archives_that_are_not_zips_are_named(ingest, tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"a.SC2Replay": replay(1), "inner.7z": b"7z"}))
    with tarfile.open(tmp_path / "day.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "a.zip")
    (tmp_path / "renamed.zip").write_bytes(b"Rar!\x1a\x07")
    (tmp_path / "finals.7Z").write_bytes(b"7z\xbc\xaf")
    named = ["inner.7z", "day.tar.gz", "renamed.zip", "finals.7Z"]
    assert reasons(ingest(tmp_path)) == dict.fromkeys(named, "not a zip")


def test_a_table_beside_a_zip_of_other_things_is_read(ingest, tmp_path):
    (tmp_path / "photos.zip").write_bytes(zipped({"a.jpg": ""}))
    (tmp_path / "league.csv").write_text(TABLE)
    assert ingest(tmp_path).games == 1


def test_a_table_beside_games_is_named_and_read_once_it_is_given(ingest, tmp_path):
    (tmp_path / "pack.zip").write_bytes(zipped({"a.SC2Replay": replay(1)}))
    (tmp_path / "league.csv").write_text(TABLE)
    result = ingest(tmp_path)
    assert (result.games, reasons(result)) == (1, {"league.csv": "table beside games"})
    assert ingest(tmp_path / "league.csv", tmp_path).games == 2
    result = ingest(tmp_path)
    assert (result.games, reasons(result)) == (2, {})


def test_tables_in_a_zip_of_games_are_named_and_cost_one_reading(ingest, workspace, tmp_path):
    members = {"a.csv": TABLE, "b.SC2Replay": replay(1), "c.csv": TABLE}
    (tmp_path / "pack.zip").write_bytes(zipped(members))
    first, second = ingest(tmp_path), ingest(tmp_path)
    assert reasons(first) == reasons(second) == dict.fromkeys(("a.csv", "c.csv"), "table in a zip")
    assert (first.games, second.read) == (1, 0)
    assert len(list((workspace / "batches").iterdir())) == 1


def test_a_workspace_inside_the_folder_is_passed_over(ingest, tmp_path):
    (tmp_path / "a.SC2Replay").write_bytes(replay(1))
    assert [ingest(tmp_path).files, ingest(tmp_path).files] == [1, 1]
    with pytest.raises(UsageError, match="no file or folder"):
        ingest(tmp_path / "*.zip")


class Guarded(SimpleHTTPRequestHandler):
    def send_head(self):
        if self.headers["Authorization"] != f"Basic {base64.b64encode(b'ann:hunter2').decode()}":
            return self.send_error(401)
        if self.path == "/moved":
            self.send_response(302)
            self.send_header("Location", SIGNED)
            return self.end_headers()
        if self.path == SIGNED:
            self.path = "/pack.zip"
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


@pytest.mark.parametrize("link", [SIGNED, "/moved"])
def test_a_signed_link_is_sent_as_it_was_written(ingest, workspace, site, link):
    assert ingest(f"http://ann:hunter2@{site}{link}").games == 1
    assert table("games", workspace)["path"][0].startswith(f"http://{site}{link.split('?')[0]}")


def test_a_link_may_hold_spaces_accents_and_a_percent_sign(ingest, tmp_path, site):
    (tmp_path / "site/pack.zip").rename(tmp_path / "site/100% é.zip")
    assert ingest(f"http://ann:hunter2@{site}/100% é.zip").games == 1


def test_a_link_without_an_extension_is_taken_for_what_it_holds(ingest, tmp_path, site):
    files = {
        "zip": zipped({"a.SC2Replay": replay(1)}),
        "json": json.dumps(dump_of(replay(3, workers=6))).encode(),
        "csv": TABLE.encode(),
        "page": b"\n<!DOCTYPE html><title>Sign in</title>",
        "rar": b"Rar!\x1a\x07",
        "picture": b"\x89PNG\0\0",
    }
    for name, data in files.items():
        (tmp_path / "site" / name).write_bytes(data)
    result = ingest(*(f"http://ann:hunter2@{site}/{name}" for name in files))
    assert result.games == 3
    assert reasons(result) == {"page": "web page", "rar": "not a zip", "picture": "no games in it"}


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://host/@ann/pack.zip", "https://host/@ann/pack.zip"),
        ("https://ann:pw@host:8080/v@2/pack.zip?a=b@c", "https://host:8080/v@2/pack.zip"),
        ("https://[::1]:80/a@b#key", "https://[::1]:80/a@b"),
        ("https://host?mail=a@b", "https://host"),
        ("s3://key:se/cret@bucket/pack.zip", "s3://bucket/pack.zip"),
        ("mongodb://ann:12/a@one:1,two:2/db", "mongodb://one:1,two:2/db"),
    ],
)
def test_only_the_secrets_are_cut_out_of_a_url(url, shown):
    assert redacted(url) == shown


@pytest.mark.parametrize(
    ("password", "name", "status"), [("wrong", "pack.zip", 401), ("hunter2", "gone.zip", 404)]
)
def test_a_failed_download_names_the_cause_and_no_secret(ingest, site, password, name, status):
    with pytest.raises(FoglineError, match=f"answered {status}") as refusal:
        ingest(f"http://ann:{password}@{site}/{name}")
    assert password not in str(refusal.value)


@pytest.mark.parametrize("password", ["plain", "a/b", "a?b", "a@b", "a#b", "a@b/c", "12/a"])
def test_a_password_is_cut_out_even_if_it_was_not_escaped(password):
    assert redacted(f"mongodb://ann:{password}@host/db?x=a@b&key=1") == "mongodb://host/db"
