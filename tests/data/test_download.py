"""Downloads, against a server on loopback, and archives."""

import random
import shutil
import zipfile

import pytest

from benchmark import BenchError, Remote, download
from benchmark.data import archives
from benchmark.data.load import data_folder
from benchmark.data.rar import PROGRAMS, working_programs
from tests.data.rar import STORED, rar
from tests.data.server import serve as serve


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
    (tmp_path / "notes.txt").touch()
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


def test_a_stored_rar_archive_needs_no_program(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (path := tmp_path / "K001.rar").write_bytes(rar({"K001\\a.mat": b"samples"}, STORED))
    archives.unpack(path, tmp_path)
    assert (tmp_path / "K001" / "a.mat").read_bytes() == b"samples"


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_program_either_unpacks_rar_or_is_refused_before_the_download(serve, tmp_path, monkeypatch, program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed.")
    monkeypatch.setattr("benchmark.data.rar.PROGRAMS", {program: PROGRAMS[program]})
    content = bytes(range(256)) * 9
    remote = serve("K001.rar", rar({"K001\\a.mat": content, "K001\\b.mat": b"b"}))
    if program in ("unrar", "unar", "bsdtar") or any(working_programs()):
        download([remote], tmp_path / "a set")
        assert (tmp_path / "a set" / "K001" / "a.mat").read_bytes() == content
    else:
        with pytest.raises(BenchError, match="No program here can unpack"):
            download([remote], tmp_path / "a set")
        assert serve.asked == []


@pytest.mark.parametrize(("name", "attributes"), [("..\\out.txt", 0o100644), ("link", 0o120777)])
def test_no_program_is_given_a_rar_archive_that_leads_outside(tmp_path, name, attributes):
    (path := tmp_path / "a.rar").write_bytes(rar({name: b".."}, attributes=attributes))
    with pytest.raises(BenchError, match="outside"):
        archives.unpack(path, tmp_path / "in")
    assert list(tmp_path.iterdir()) == [path]


CONTENT = random.Random(0).randbytes(300_000)


@pytest.mark.parametrize("states_length", [True, False])
@pytest.mark.parametrize("cut_after", [5_000, 70_000])
def test_a_transfer_that_is_cut_short_goes_on_where_it_stopped(serve, tmp_path, cut_after, states_length):
    serve.cut_after, serve.states_length = cut_after, states_length
    download([serve("1.mat", CONTENT)], tmp_path / "set")
    assert (tmp_path / "set" / "1.mat").read_bytes() == CONTENT
    assert serve.sent == len(CONTENT)


def test_a_server_that_cannot_resume_is_asked_for_the_whole_file_again(serve, tmp_path):
    serve.cut_after, serve.cuts, serve.resumes = 70_000, 2, False
    download([serve("1.mat", CONTENT)], tmp_path / "set")
    assert (tmp_path / "set" / "1.mat").read_bytes() == CONTENT


def test_the_next_run_keeps_what_a_failed_one_got(serve, tmp_path):
    serve.cut_after, serve.resumes = 70_000, False
    remote = serve("1.mat", CONTENT)
    with pytest.raises(BenchError, match="cutting the transfer short"):
        download([remote], tmp_path / "set")
    serve.cut_after, serve.resumes, serve.sent = None, True, 0
    download([remote], tmp_path / "set")
    assert serve.sent == len(CONTENT) - 70_000


def test_a_busy_server_is_asked_again(serve, tmp_path):
    serve.busy = 2
    download([serve("1.mat", b"one")], tmp_path / "set")
    assert serve.asked == ["/1.mat"] * 3


def test_a_download_adds_to_its_own_folder_and_to_the_users_only_if_told_to(serve, tmp_path):
    one, two = serve("1.mat", b"one"), serve("2.mat", b"two")
    download([one], tmp_path / "ours")
    download([two], tmp_path / "ours", own_copy="keep")
    assert sorted(path.name for path in (tmp_path / "ours").iterdir()) == ["1.mat", "2.mat"]
    (theirs := tmp_path / "theirs").mkdir()
    (theirs / "1.mat").write_bytes(b"mine")
    download([two], theirs, own_copy="keep")
    assert not (theirs / "2.mat").exists()
    download([one, two], theirs, own_copy="add")
    assert {path.name: path.read_bytes() for path in theirs.iterdir()} == {"1.mat": b"mine", "2.mat": b"two"}
