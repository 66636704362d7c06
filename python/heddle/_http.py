"""An opt-in resolver for http and https assets, with a cache on disk."""

from __future__ import annotations

import contextlib
import hashlib
import http.client
import json
import logging
import math
import os
import string
import tempfile
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from heddle._error import Error

_PORTS = {"http": 80, "https": 443}
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_REDIRECTS = (301, 302, 303, 307, 308)
_REDIRECT_LIMIT = 10
_CHUNK_BYTES = 1 << 20


def _default_cache() -> Path:
    from heddle.convert._conversion import _cache_folder

    return _cache_folder() / "downloads"


def _origin(url: str) -> tuple[str, str, int]:
    parts = urllib.parse.urlsplit(url)
    if parts.scheme not in _PORTS or not parts.hostname:
        raise Error(f"{url} is not an http or https URL; give a resolver for it", "unsupported")
    if "@" in parts.netloc:
        raise Error("the URL has a user name in it; give credentials as headers", "unsupported")
    return parts.scheme, parts.hostname, parts.port or _PORTS[parts.scheme]


def _encode(url: str) -> str:
    """Percent-encodes spaces and accents, and leaves alone what is encoded already."""
    parts = urllib.parse.urlsplit(url)
    path, query = (urllib.parse.quote(part, string.punctuation) for part in parts[2:4])
    return urllib.parse.urlunsplit((parts.scheme, parts.netloc, path, query, ""))


@contextlib.contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """Other threads and processes see the old file or the whole new one."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix="unfinished-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


class _KeepResponse(urllib.request.HTTPErrorProcessor):
    """Follows no redirect, so that each one can be checked first."""

    def http_response(self, request: urllib.request.Request, response: Any) -> Any:
        return response

    https_response = http_response


class HttpResolver:
    """Downloads http and https assets. Pass it as the `resolver` of a Stage or a Runtime.

    Files are kept in `cache`, by default beside the compiled kernels. A kept file is checked with
    its server on each use, and used as it is if that cannot be reached, or with `offline`.
    `timeout` is the seconds that a server may stall, and `max_bytes` the size of one file.
    `hosts`, such as ["example.com", "localhost:8000"], are the only ones that may be contacted.
    `headers` need `hosts`, and never follow a redirect to another server.
    """

    def __init__(
        self,
        cache: str | os.PathLike[str] | None = None,
        *,
        hosts: Iterable[str] | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = 30.0,
        max_bytes: int = 2**31,
        offline: bool = False,
    ) -> None:
        if not 0 < timeout < math.inf or not max_bytes > 0:
            raise Error(f"timeout is {timeout} and max_bytes {max_bytes}; both must be positive")
        hosts = [hosts] if isinstance(hosts, str) else hosts
        self._hosts = None if hosts is None else frozenset(host.lower() for host in hosts)
        if any("/" in host for host in self._hosts or ()):
            raise Error('hosts holds a URL; give names alone, such as "example.com"')
        if headers and hosts is None:
            raise Error('a scene may name any host, so say which get the headers: hosts=["..."]')
        self._cache = _default_cache() if cache is None else Path(cache).absolute()
        self._headers = dict(headers or {})
        self._timeout = timeout
        self._max_bytes = max_bytes
        self._offline = offline

    def __call__(self, uri: str) -> Path:
        """The local copy of `uri`. Raises FileNotFoundError if there is no such asset."""
        url = _encode(uri)
        self._check_allowed(url)
        file = self._cache / hashlib.sha256(url.encode()).hexdigest()
        if self._offline:
            if not file.is_file():
                raise FileNotFoundError(f"it is not in {self._cache}; fetch it once, online")
            return file
        self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._refresh(url, file)
        except FileNotFoundError:
            raise
        except (OSError, http.client.HTTPException) as problem:
            reason = getattr(problem, "reason", None) or repr(problem)
            if not file.is_file():
                raise Error(f"the download failed ({reason}); check the network", "io") from problem
            logging.getLogger("heddle").warning(
                "%s cannot be downloaded (%s), so the cached copy is used", uri, reason
            )
        return file

    def _check_allowed(self, url: str) -> tuple[str, str, int]:
        origin = _, host, port = _origin(url)
        if self._hosts is not None and not self._hosts & {host, f"{host}:{port}"}:
            raise Error(f"{host}:{port} is not among the resolver's hosts; add it to allow it")
        return origin

    def _open(self, url: str, conditions: Mapping[str, str]) -> http.client.HTTPResponse:
        private = self._headers
        opener = urllib.request.build_opener(_KeepResponse)
        for _ in range(_REDIRECT_LIMIT + 1):
            request = urllib.request.Request(url, headers={**private, **conditions})
            response: http.client.HTTPResponse = opener.open(request, timeout=self._timeout)
            if response.status not in _REDIRECTS or "Location" not in response.headers:
                return response
            response.close()
            # Header values arrive decoded as Latin-1.
            place = urllib.parse.quote(response.headers["Location"], string.punctuation, "latin-1")
            origin, url = _origin(url), _encode(urllib.parse.urljoin(url, place))
            if self._check_allowed(url) != origin:
                private = {}
            if origin[0] == "https" and _origin(url)[0] == "http":
                raise Error(f"it redirects to {url}, which is not https; name that URL to use it")
        raise Error(f"it redirects more than {_REDIRECT_LIMIT} times; check the URL", "io")

    def _refresh(self, url: str, file: Path) -> None:
        record = file.with_suffix(".json")
        conditions: dict[str, str] = {}
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            kept = json.loads(record.read_bytes())
            conditions = kept["conditions"] if kept["file"] == _identify(file.stat()) else {}
        with self._open(url, conditions) as response:
            answer = f"the server answered {response.status} {response.reason}"
            if response.status == 304 and conditions:
                return
            if response.status in (404, 410):
                file.unlink(missing_ok=True)
                raise FileNotFoundError(f"{answer}; check the URL")
            if response.status >= 500 or response.status == 429:
                raise urllib.error.URLError(answer)
            if response.status != 200:
                raise Error(f"{answer}; check the URL, and any headers that it needs", "io")
            with _replacing(file) as output:
                self._copy(response, output)
                output.flush()
                identity = _identify(os.fstat(output.fileno()))
        given = response.headers
        conditions = {asked: given[name] for name, asked in _VALIDATORS.items() if name in given}
        with _replacing(record) as output:
            output.write(json.dumps({"file": identity, "conditions": conditions}).encode())

    def _copy(self, response: http.client.HTTPResponse, output: IO[bytes]) -> None:
        promised, size = response.length or 0, 0
        while max(promised, size) <= self._max_bytes and (chunk := response.read(_CHUNK_BYTES)):
            size += output.write(chunk)
        if max(promised, size) > self._max_bytes:
            raise Error(f"it is over the limit of {self._max_bytes} bytes; raise max_bytes", "io")
        if size < promised:
            raise urllib.error.URLError(f"it ended after {size} of {promised} bytes")


def _identify(facts: os.stat_result) -> list[int]:
    """Ties a record to the download that it describes, when two processes race."""
    return [facts.st_ino, facts.st_size, facts.st_mtime_ns]
