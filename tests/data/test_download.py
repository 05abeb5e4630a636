"""Downloads, against a server on loopback, and archives."""

import functools
import hashlib
import http.server
import struct
import threading
import zipfile
import zlib

import pytest

from benchmark import BenchError, Remote, download
from benchmark.data import archives
from benchmark.data.load import data_folder


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Put bytes on the server, and get their `Remote`. `serve.asked` lists the requests."""
    (root := tmp_path / "served").mkdir()
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            put.asked.append(self.path)

    def put(name, content, *, served=None):
        if served != b"":
            (root / name).write_bytes(served or content)
        return Remote(f"http://127.0.0.1:{server.server_port}/{name}", hashlib.sha256(content).hexdigest())

    put.asked = []
    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield put
        server.shutdown()


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_mirror_stands_in_and_an_archive_in_an_archive_is_unpacked(serve, tmp_path):
    inner = zipped(tmp_path / "inner.zip", {"mill.mat": "samples"}).read_bytes()
    outer = zipped(tmp_path / "outer.zip", {"3. Milling/mill.zip": inner}).read_bytes()
    gone = serve("gone.zip", outer, served=b"")
    download([Remote(gone.url, gone.sha256, mirror=serve("outer.zip", outer))], tmp_path / "nasa")
    assert (tmp_path / "nasa" / "3. Milling" / "mill.mat").read_text() == "samples"


@pytest.mark.parametrize(("served", "cause"), [(b"", "HTTP 404"), (b"changed", "wrong checksum")])
def test_a_failed_download_leaves_no_partial_copy_and_resumes(serve, tmp_path, served, cause):
    first, folder = serve("1.mat", b"one"), tmp_path / "set"
    with pytest.raises(BenchError, match=rf"2\.mat.*{cause}.*put the files in"):
        download([first, serve("2.mat", b"two", served=served)], folder)
    assert not folder.exists()
    download([first, serve("2.mat", b"two")], folder)
    assert serve.asked == ["/1.mat", "/2.mat", "/2.mat"]
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {"1.mat": b"one", "2.mat": b"two"}


def test_a_folder_with_the_users_files_is_left_alone(serve, tmp_path):
    with pytest.raises(BenchError, match="remove the folder"):
        download([serve("1.mat", b"one")], tmp_path)
    assert serve.asked == []


def test_downloads_go_to_the_cache_where_the_data_directory_is_read_only(tmp_path, monkeypatch):
    assert data_folder("nasa", tmp_path, tmp_path / "cache") == tmp_path / "nasa"
    monkeypatch.setattr("os.access", lambda *_: False)
    assert data_folder("nasa", tmp_path, tmp_path / "cache") == tmp_path / "cache" / "data" / "nasa"


@pytest.mark.parametrize("name", ["../out.txt", "a/../../out.txt", "..\\out.txt", "{tmp}/out.txt", "C:/out.txt"])
def test_an_archive_cannot_write_outside_its_folder(tmp_path, name):
    archive = zipped(tmp_path / "a.zip", {"fine.txt": "", name.format(tmp=tmp_path): ""})
    with pytest.raises(BenchError, match="outside"):
        archives.unpack(archive, tmp_path / "in")
    assert list(tmp_path.iterdir()) == [archive]


def test_an_oversized_archive_is_refused_by_its_index(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("big", "")
        archive.getinfo("big").file_size = archives.MAX_BYTES + 1
    with pytest.raises(BenchError, match="The limit is 20 GB"):
        archives.unpack(path, tmp_path / "in")


def test_a_rar_archive_is_unpacked(tmp_path):
    """The archive is stored, not compressed, as only that needs no outside program."""

    def block(kind, flags, body):
        header = struct.pack("<BHH", kind, flags, 7 + len(body)) + body
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    name, content = b"K001\\a.mat", b"samples"
    entry = struct.pack("<LLBLLBBHL", 7, 7, 2, zlib.crc32(content), 0, 20, 0x30, len(name), 0x20) + name
    (path := tmp_path / "K001.rar").write_bytes(
        b"Rar!\x1a\x07\x00" + block(0x73, 0, bytes(6)) + block(0x74, 0x8000, entry) + content
    )
    archives.unpack(path, tmp_path)
    assert (tmp_path / "K001" / "a.mat").read_bytes() == content
