"""Pinned and unpinned downloads, from a server on loopback."""

import datetime
import gzip
import hashlib
import io
import ipaddress
import socket
import ssl
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from torch_geometric import data as pyg_data
from torch_geometric.datasets import Airports, airports
from torch_geometric.io import fs

from nodewise.errors import UserError
from nodewise.io import fetch, load_source
from nodewise.io.pyg_downloads import redirect_downloads
from nodewise.io.spec import RemoteFile

BODY = b"a graph" * 1000
EDGES_NAME, LABELS_NAME = "usa-airports.edgelist", "labels-usa-airports.txt"
FILES = {
    "/file": BODY,
    "/page": b"<html>Sign in</html>",
    f"/{EDGES_NAME}": b"7 8\n8 9\n",
    f"/{LABELS_NAME}": b"node label\n7 0\n8 1\n9 1\n",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested_paths.append(self.path)
        body = self.server.files.get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        fault = self.server.faults.get(self.path)
        self.wfile.write(body[: len(body) // 2] if fault else body)
        if fault == "stalled":
            self.server.stopping.wait(5)

    def log_message(self, *_):
        pass


@contextmanager
def run_server(tls_context=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls_context:
            server.socket = tls_context.wrap_socket(server.socket, server_side=True)
        server.files, server.faults, server.requested_paths = dict(FILES), {}, []
        server.url = f"{'https' if tls_context else 'http'}://127.0.0.1:{server.server_port}"
        server.stopping = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.delenv("NODEWISE_MIRROR", raising=False)
    monkeypatch.setenv("NODEWISE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def server():
    with run_server() as server:
        yield server


@pytest.fixture
def load_airports(tmp_path, monkeypatch):
    (tmp_path / "source.yaml").write_text("kind: pyg\ndataset: Airports\narguments: {name: USA}")

    def load_dataset(server):
        monkeypatch.setattr(Airports, "edge_url", server.url + "/{}-airports.edgelist")
        monkeypatch.setattr(Airports, "label_url", server.url + "/labels-{}-airports.txt")
        return load_source(tmp_path)

    return load_dataset


def fetch_pinned(url):
    return fetch.fetch_file(
        RemoteFile(path="file", url=url, sha256=hashlib.sha256(BODY).hexdigest())
    )


def list_files(directory):
    return [path for path in directory.rglob("*") if path.is_file()]


def write_self_signed_certificate(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), datetime.timedelta(days=1)
    addresses = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(addresses, critical=False).sign(key, hashes.SHA256())
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private_key = key.private_bytes(pem, pkcs8, serialization.NoEncryption())
    path.write_bytes(private_key + certificate.public_bytes(pem))
    return str(path)


def make_archive(suffix):
    buffer = io.BytesIO()
    if suffix == ".zip":
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr("graph", BODY)
    elif suffix == ".tar.gz":
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            member = tarfile.TarInfo("graph")
            member.size = len(BODY)
            archive.addfile(member, io.BytesIO(BODY))
    else:
        buffer.write(gzip.compress(BODY) if suffix else BODY)
    return buffer.getvalue()


def test_download_shows_progress_and_is_cached(server, capsys):
    for _ in range(2):
        assert fetch_pinned(f"{server.url}/file").read_bytes() == BODY
    assert server.requested_paths == ["/file"]
    assert "100%" in capsys.readouterr().err


def test_mirror_may_be_a_url(server, monkeypatch):
    monkeypatch.setenv("NODEWISE_MIRROR", f"{server.url}/")
    assert fetch_pinned(f"{server.url}/missing").read_bytes() == BODY
    assert server.requested_paths == ["/file"]


@pytest.mark.parametrize(
    ("path", "fault", "message"),
    [
        ("/page", None, "SHA-256"),
        ("/file", "truncated", "failed"),
        ("/file", "stalled", "stalled"),
        ("/missing", None, "404"),
    ],
)
def test_failed_download_is_not_cached(server, cache_directory, monkeypatch, path, fault, message):
    if fault == "stalled":
        monkeypatch.setattr(fetch, "READ_TIMEOUT_SECONDS", 0.3)
    server.faults[path] = fault
    with pytest.raises(UserError, match=message):
        fetch_pinned(server.url + path)
    assert not list_files(cache_directory)


def test_connection_error_names_the_mirror():
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="NODEWISE_MIRROR"):
            fetch_pinned(f"http://127.0.0.1:{closed_port.getsockname()[1]}/file")


def test_unpinned_data_set_is_downloaded_once(server, load_airports):
    for _ in range(2):
        assert load_airports(server).labels.tolist() == [0, 1, 1]
    assert len(server.requested_paths) == 2


def test_truncated_unpinned_download_is_rejected_and_retried(server, load_airports):
    server.faults[f"/{EDGES_NAME}"] = "truncated"  # at a line end, so that it would parse
    with pytest.raises(UserError, match="Could not download"):
        load_airports(server)
    server.faults.clear()
    assert load_airports(server).graph.adjacency.nnz == 2


def test_unpinned_error_page_is_not_cached(server, load_airports, cache_directory):
    server.files[f"/{EDGES_NAME}"] = b"<html>\nQuota exceeded\n</html>\n"
    with pytest.raises(UserError, match="run the command again"):
        load_airports(server)
    assert not list_files(cache_directory)


def test_truncated_files_cached_by_an_earlier_version_are_ignored(
    server, load_airports, cache_directory
):
    key = hashlib.sha256(repr(("Airports", {"name": "USA"})).encode()).hexdigest()
    (cache_directory / key).mkdir(parents=True)
    (cache_directory / key / EDGES_NAME).write_bytes(b"7 8\n")
    (cache_directory / key / LABELS_NAME).write_bytes(FILES[f"/{LABELS_NAME}"])
    assert load_airports(server).graph.adjacency.nnz == 2


def test_unpinned_download_verifies_tls(load_airports, tmp_path, monkeypatch):
    certificate_path = write_self_signed_certificate(tmp_path / "server.pem")
    tls_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls_context.load_cert_chain(certificate_path)
    with run_server(tls_context) as server:
        with pytest.raises(UserError, match=r"TLS failed.*REQUESTS_CA_BUNDLE"):
            load_airports(server)
        assert not server.requested_paths
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", certificate_path)
        assert len(load_airports(server)) == 3


@pytest.mark.parametrize("suffix", ["", ".gz", ".zip", ".tar.gz"])
def test_fs_cp_downloads_through_the_cache(server, tmp_path, cache_directory, suffix):
    server.files[f"/graph{suffix}"] = make_archive(suffix)
    (raw_directory := tmp_path / "raw").mkdir()
    with redirect_downloads():
        fs.cp(f"{server.url}/graph{suffix}", str(raw_directory), extract=bool(suffix))
    assert (raw_directory / "graph").read_bytes() == BODY
    assert len(list_files(cache_directory)) == len(server.requested_paths) == 1


def test_google_drive_downloads_are_redirected_and_pyg_is_restored(tmp_path, monkeypatch):
    # The function that download_google_url calls is checked first, so that no request can leave.
    original_functions = airports.download_url, pyg_data.download.download_url, fs.cp
    (tmp_path / "cached").write_bytes(BODY)
    monkeypatch.setattr(fetch, "fetch_unpinned", lambda _: tmp_path / "cached")
    with redirect_downloads():
        assert pyg_data.download.download_url is not original_functions[1]
        pyg_data.download_google_url("id", str(tmp_path / "raw"), "data.zip")
    assert (tmp_path / "raw/data.zip").read_bytes() == BODY
    assert (airports.download_url, pyg_data.download.download_url, fs.cp) == original_functions
