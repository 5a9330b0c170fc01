"""Where the build takes models from. Every download goes to a mock on the loopback address."""

import hashlib
import http.server
import os
import re
import socket
import subprocess
import sys
import threading

import pytest
from model.kit import ROOT, STAND_IN

FILES = {
    "vmaf_v0.6.1.json": b"first",
    "family/second.json": b'"\\??/\n\xff0',
    "third.json": b"third",
}
ALL = {"vmaf_v0.6.1", "second", "third"}


def fill(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


class Mock(http.server.BaseHTTPRequestHandler):
    """Answers with a file's bytes, or with the status that stands in their place."""

    def do_GET(self):
        self.server.requests.append(self.path[1:])
        answer = self.server.files[self.path[1:]]
        if isinstance(answer, int):
            self.send_error(answer)
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with http.server.HTTPServer(("127.0.0.1", 0), Mock) as mock:
        mock.files, mock.requests = dict(FILES), []
        threading.Thread(target=mock.serve_forever, args=[0.01]).start()
        yield mock
        mock.shutdown()


@pytest.fixture
def embed(tmp_path, server):
    """Runs the script, and gives its result with the set of official models that it embedded."""
    lines = (f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in FILES.items())
    (tmp_path / "sums").write_text("".join(lines))
    (tmp_path / "checkout").mkdir()

    def run(models="", port=server.server_port):
        command = [sys.executable, ROOT / "tools/embed_models.py", f"--stand-in={STAND_IN}"]
        command += ["--checksums=sums", "--checkout=checkout", f"--models={models}", "--output=t.c"]
        env = os.environ | {
            "FOVEA_MODEL_URL": f"http://127.0.0.1:{port}" if port else "",
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
            "no_proxy": "*",
        }
        result = subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=60
        )
        if result.returncode == 0:
            result.table = (tmp_path / "t.c").read_text()
            result.official = set(re.findall(r'^\{"(.*?)",.*\n.*\n\d+, false', result.table, re.M))
        return result

    return run


def cached(tmp_path):
    cache = tmp_path / "cache/fovea/models"
    return {str(p.relative_to(cache)): p.read_bytes() for p in cache.rglob("*") if p.is_file()}


def test_downloads_once_and_then_uses_the_cache(embed, server, tmp_path):
    for _ in range(2):
        result = embed()
        assert (result.official, result.stderr) == (ALL, "")
        assert server.requests == list(FILES)
        assert cached(tmp_path) == FILES
    assert r'"\042\134\077\077/\012\3770",' in result.table


def test_bad_download_is_reported_and_neither_embedded_nor_cached(embed, server, tmp_path):
    server.files["vmaf_v0.6.1.json"] = b"altered"
    result = embed()
    assert result.official == {"second", "third"}
    assert "vmaf_v0.6.1.json: bad checksum" in result.stderr
    assert "a stand-in for vmaf_v0.6.1" in result.stderr
    assert "altered" not in result.table
    assert set(cached(tmp_path)) == {"family/second.json", "third.json"}


def test_bad_cache_entry_is_replaced(embed, server, tmp_path):
    fill(tmp_path / "cache/fovea/models", FILES | {"third.json": b"thi"})
    result = embed()
    assert (result.official, server.requests) == (ALL, ["third.json"])
    assert "bad checksum" in result.stderr
    assert cached(tmp_path) == FILES


def test_folders_come_first_in_order(embed, server, tmp_path):
    fill(
        tmp_path / "checkout/named",
        {"second.json": FILES["family/second.json"], "third.json": b"x"},
    )
    fill(tmp_path / "shared/models", FILES | {"family/second.json": b"never read"})
    fill(tmp_path / "cache/fovea/models", dict.fromkeys(FILES, b"never read"))
    result = embed("named")
    assert (result.official, server.requests) == (ALL, [])
    [complaint] = result.stderr.splitlines()
    assert "named/third.json: bad checksum" in complaint


def test_named_folder_must_exist(embed):
    result = embed("absent")
    assert result.returncode == 1
    assert "absent is not a folder" in result.stderr


@pytest.mark.parametrize(("status", "found"), [(404, {"second", "third"}), (503, set())])
def test_http_error(embed, server, status, found):
    server.files["vmaf_v0.6.1.json"] = status
    result = embed()
    assert (result.official, len(server.requests)) == (found, 1 + len(found))
    assert str(status) in result.stderr


@pytest.mark.parametrize("silent", [False, pytest.param(True, marks=pytest.mark.full)])
def test_dead_server_is_tried_once(embed, silent):
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if silent:
            dead.listen()
        result = embed(port=dead.getsockname()[1])
    assert result.official == set()
    assert result.stderr.count("cannot download") == 1
    assert "stand_in" in result.table


def test_unwritable_cache_loses_nothing(embed, tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    result = embed()
    assert result.official == ALL
    assert "cannot cache" in result.stderr


def test_sources_can_be_switched_off(embed, server, tmp_path):
    fill(tmp_path / "shared/models", {"third.json": b"third"})
    result = embed(port=None)
    assert result.official == {"third"}
    assert "download" not in result.stderr
    assert embed("none").official == set()
    assert server.requests == []


def test_a_build_installs_the_certificates_that_https_needs(tmp_path):
    """With no dpkg on the path, `setup` names the packages and installs none."""
    setup = subprocess.run(
        [ROOT / "tools/setup", "build"],
        env={"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "ca-certificates" in setup.stderr.split()
