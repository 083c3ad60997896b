"""Sources behind a URL. Its password and its query, which may hold a token, are never repeated."""

import hashlib
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any
from urllib.parse import quote, urlsplit

from fogline.errors import UNREADABLE, UnusableReplayError, writing_to
from fogline.sources.found import UNSTAMPED, Found, kind_of
from fogline.sources.limits import check_size

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_PARTS = re.compile(
    r"""
    (?P<scheme>[\w+.-]{2,}://?)
    (?P<login>
        # A well-formed host, after which an @ belongs to the path or the query.
        # A database's path holds none, so there every @ is taken for the end of a password.
        (?<!mongodb://) (?<!mongodb\+srv://)
        (?:[^/?\#]*@)? (?=(?:\[[^]/]*]|[^:/?\#@]*) (?::\d+)? (?:[/?\#]|$))
        # Otherwise a password that was not escaped, and may hold any character.
        | [^?]*@ | [^/@]*@ |
    )
    (?P<host>[^/?\#]*) (?P<path>[^?\#]*) (?P<query>.*)
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_ALLOWED_AS_TYPED = "%/:=&?#~+!$,;'@()*[]"
_LONE_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")
_VERSION_FIELDS = ("ETag", "Last-Modified", "LastModified", "mtime")
_CHUNK = 2**20
_PATIENCE_SECONDS = 60


def is_url(text: str) -> bool:
    return bool(_SCHEME.match(text))


def redacted(url: str) -> str:
    """Without user, password, query and fragment."""
    if not (parts := _PARTS.match(url)):
        return url
    return parts["scheme"] + parts["host"] + parts["path"]


def describe(url: str) -> Found:
    path = redacted(url)
    if url.lower().startswith("mongodb"):
        return Found(path, UNSTAMPED, 0, "database", location=url)
    kind = kind_of(path) or "pack"
    if (parts := _PARTS.match(url)) and (query := parts["query"]):
        # Enough to tell `?id=1` from `?id=2`, and too little to recover a token from.
        path += f"?{hashlib.blake2b(query.encode(), digest_size=4).hexdigest()}"
    try:
        with _reaching():
            system, name = _file_system(url)
            facts = system.info(name)
    except UnusableReplayError:
        facts = {}  # Downloading it fails too, and that gives the reason.
    version = [str(facts[name]) for name in _VERSION_FIELDS if facts.get(name)]
    size = (facts.get("size") or 0) if version else UNSTAMPED
    return Found(path, size, zlib.crc32(" ".join(version).encode()), kind, location=url)


@contextmanager
def download(source: Found) -> Iterator[IO[bytes]]:
    """The content, in a temporary file that has no name and so cannot be left behind."""
    check_size(source.size, source.kind)
    with tempfile.TemporaryFile() as copy:
        with writing_to(tempfile.gettempdir()):
            for chunk in _chunks(source.location):
                copy.write(chunk)
                check_size(copy.tell(), source.kind)
            copy.seek(0)
        yield copy


def _chunks(url: str) -> Iterator[bytes]:
    with _reaching():
        system, name = _file_system(url)
        # Streamed, since not every web server can send a range.
        with system.open(name, **({"block_size": 0} if _is_web(url) else {})) as file:
            yield from iter(lambda: file.read(_CHUNK), b"")


def _is_web(url: str) -> bool:
    return url.lower().startswith("http")


def _file_system(url: str) -> tuple[Any, str]:
    import fsspec

    if not _is_web(url):
        return fsspec.url_to_fs(url)
    from aiohttp import ClientTimeout

    # The default gives a whole download five minutes.
    timeout = ClientTimeout(sock_connect=_PATIENCE_SECONDS, sock_read=_PATIENCE_SECONDS)
    # A signature covers a link's very spelling, so neither it nor a redirect is quoted anew.
    client = {"timeout": timeout, "trust_env": True, "requote_redirect_url": False}
    return fsspec.filesystem("http", encoded=True, client_kwargs=client), _as_sent(url)


def _as_sent(url: str) -> str:
    """With only those characters escaped that a request cannot hold, such as spaces."""
    from yarl import URL

    parts = urlsplit(url)
    origin = f"{parts.scheme}://{parts.netloc}"
    rest = _LONE_PERCENT.sub("%25", url[len(origin) :])
    return str(URL(origin)) + quote(rest, safe=_ALLOWED_AS_TYPED)


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise UnusableReplayError(UNREADABLE, f"{error}.") from None
    # Each protocol has errors of its own, and their messages quote the whole URL.
    except Exception as error:
        cause = error.__cause__ or error
        status = getattr(cause, "status", None)
        what = f"the server answered {status}" if status else type(cause).__name__
        raise UnusableReplayError(UNREADABLE, f"The download failed: {what}.") from None
