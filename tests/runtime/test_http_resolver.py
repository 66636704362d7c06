"""heddle.HttpResolver, against servers of the tests' own on the loopback address."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

import heddle
from support.packages import zipped


class Handler(BaseHTTPRequestHandler):
    """An entry of `server.files` is text or bytes, a status, or a function that answers."""

    def do_GET(self):
        self.server.requests.append((unquote(self.path), self.headers))
        entry = self.server.files.get(unquote(self.path), 404)
        if callable(entry):
            return entry(self)
        if isinstance(entry, int):
            return self.answer(entry)
        body = entry.encode() if isinstance(entry, str) else entry
        tag = f'"{hashlib.sha256(body).hexdigest()}"'
        if self.headers["If-None-Match"] == tag:
            return self.answer(304)
        return self.answer(200, body, **{"ETag": tag, "Content-Length": len(body)})

    def answer(self, status, body=b"", **headers):
        self.server.statuses.append(status)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def redirect(place):
    return lambda handler: handler.answer(302, Location=place)


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    servers = []

    def start(files):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.files, server.requests, server.statuses = files, [], []
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_a_scene_loads_with_all_that_it_names(serve, tmp_path):
    part = '#usda 1.0\n(defaultPrim = "P")\ndef "P" {\ndouble size = %d\n}'
    server = serve(
        {
            "/a/scene.usda": '#usda 1.0\ndef "A" (references = @../pièces détachées/a.usda@) {}\n'
            'def "B" (references = @/b.usdz@) {}',
            "/pièces détachées/a.usda": part % 1,
            "/b.usdz": zipped({"root.usda": part % 2}),
        }
    )
    stage = heddle.Stage(f"{server.url}/a/scene.usda", resolver=heddle.HttpResolver(tmp_path))
    assert (stage.get("/A.size"), stage.get("/B.size")) == (1, 2)
    with pytest.raises(heddle.Error, match=r"absent\.usda.*404") as raised:
        heddle.Stage(f"{server.url}/absent.usda", resolver=heddle.HttpResolver())
    assert raised.value.status == "not_found"


def test_a_kept_file_is_revalidated(serve, tmp_path):
    server = serve({"/a": "old"})
    resolve = heddle.HttpResolver(tmp_path)
    assert [resolve(f"{server.url}/a").read_text() for _ in range(2)] == ["old", "old"]
    server.files["/a"] = "new"
    resolve(f"{server.url}/a").write_text("tampered with")
    assert resolve(f"{server.url}/a").read_text() == "new"
    assert server.statuses == [200, 304, 200, 200]


def test_the_cache_serves_when_the_server_cannot(serve, tmp_path, caplog):
    server = serve({"/a": "kept", "/b": 503})
    resolve = heddle.HttpResolver(tmp_path)
    resolve(f"{server.url}/a")
    cut_short = lambda handler: handler.answer(200, b"ha", **{"Content-Length": 4})  # noqa: E731
    for failure in (503, cut_short, lambda handler: None):
        server.files["/a"] = failure
        caplog.clear()
        assert resolve(f"{server.url}/a").read_text() == "kept"
        assert "the cached copy is used" in caplog.text
    with pytest.raises(heddle.Error, match="503"):
        resolve(f"{server.url}/b")

    server.requests.clear()
    offline = heddle.HttpResolver(tmp_path, offline=True)
    assert offline(f"{server.url}/a").read_text() == "kept"
    with pytest.raises(FileNotFoundError, match="fetch it once"):
        offline(f"{server.url}/b")
    assert not server.requests


def test_limits_leave_nothing_in_the_cache(serve, tmp_path):
    released = threading.Event()
    server = serve(
        {
            "/declared": "x" * 11,
            "/undeclared": lambda handler: handler.answer(200, b"x" * 11),
            "/stalled": lambda handler: released.wait(),
            "/loop": redirect("/loop"),
            "/private": 403,
        }
    )
    problems = ["max_bytes", "max_bytes", "timed out", "more than 10 times", "403"]
    try:
        for path, problem in zip(server.files, problems, strict=True):
            timeout = 0.05 if path == "/stalled" else 60
            with pytest.raises(heddle.Error, match=problem):
                heddle.HttpResolver(tmp_path, max_bytes=10, timeout=timeout)(server.url + path)
    finally:
        released.set()
    assert not list(tmp_path.iterdir())


def test_headers_follow_a_redirect_only_within_one_server(serve, tmp_path):
    other = serve({"/c": "found"})
    server = serve({"/a": redirect("b"), "/b": redirect(f"{other.url}/c")})
    resolve = heddle.HttpResolver(tmp_path, hosts=["127.0.0.1"], headers={"X-Token": "secret"})
    assert resolve(f"{server.url}/a").read_text() == "found"
    tokens = [headers["X-Token"] for _, headers in server.requests + other.requests]
    assert tokens == ["secret", "secret", None]
    with pytest.raises(heddle.Error, match="say which get the headers"):
        heddle.HttpResolver(tmp_path, headers={"X-Token": "secret"})


def test_only_allowed_hosts_and_schemes_are_contacted(serve, tmp_path):
    other = serve({"/a": "text"})
    (local := tmp_path / "local.usda").write_text("#usda 1.0")
    server = serve({"/away": redirect(f"{other.url}/a"), "/local": redirect(local.as_uri())})
    resolve = heddle.HttpResolver(tmp_path, hosts=[server.host])
    for url in (f"{other.url}/a", f"{server.url}/away"):
        with pytest.raises(heddle.Error, match="not among the resolver's hosts"):
            resolve(url)
    for url in (local.as_uri(), f"{server.url}/local"):
        with pytest.raises(heddle.Error, match="not an http or https URL"):
            resolve(url)
    assert not other.requests
