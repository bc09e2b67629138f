import functools
import hashlib
import http.server
import os
import socket
import threading
import zipfile

import pytest

from experiments import download
from gram_cnn.core.errors import GramCnnError

FILES = {"train/a.txt": b"first", "b.txt": b"second", "LICENSE": b"free"}


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.fixture
def refusals():
    """The statuses with which the site answers its next requests."""
    return []


@pytest.fixture
def asked(tmp_path, monkeypatch, refusals):
    """Serves a corpus named toy from tmp_path/site, and lists the paths that are asked for."""
    paths = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            paths.append(self.path)
            if refusals:
                self.send_error(refusals.pop(0))
            else:
                self.path = self.path.removeprefix(site)  # A proxy is given the whole address.
                super().do_GET()

    put(tmp_path / "site", FILES)
    handler = functools.partial(Handler, directory=tmp_path / "site")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        site = f"http://127.0.0.1:{server.server_port}"
        rows = [f"toy/{n}\t{site}/{n}\t{hashlib.sha256(c).hexdigest()}" for n, c in FILES.items()]
        (tmp_path / "sources.tsv").write_text("\n".join(["file\taddress\tsha256", *rows]))
        monkeypatch.setattr(download, "SOURCES", tmp_path / "sources.tsv")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download._RETRY, "backoff_factor", 0)
        monkeypatch.delenv("GRAM_CNN_DATA", raising=False)
        monkeypatch.chdir(tmp_path)
        yield paths
        server.shutdown()


def test_downloads_once(asked, tmp_path):
    for _ in range(2):
        folder = download.fetch("toy", None)
    assert folder == tmp_path / "data/toy"
    assert {name: (folder / name).read_bytes() for name in FILES} == FILES
    assert len(asked) == len(FILES)


@pytest.mark.parametrize(("content", "cause"), [(None, "404"), (b"sec", "SHA-256")])
def test_a_failed_download_says_so_and_leaves_nothing(asked, tmp_path, content, cause):
    served = tmp_path / "site/b.txt"
    served.unlink() if content is None else served.write_bytes(content)
    with pytest.raises(GramCnnError, match=rf"(?s)127.0.0.1:\d+/b.txt.*{cause}.*DATA="):
        download.fetch("toy", None)
    assert os.listdir(tmp_path / "data/toy") == ["train"]

    served.write_bytes(FILES["b.txt"])
    assert (download.fetch("toy", None) / "b.txt").read_bytes() == FILES["b.txt"]
    assert asked.count("/train/a.txt") == 1


def test_a_changed_file_is_not_overwritten(asked, tmp_path):
    put(tmp_path / "data/toy", {"b.txt": b"mine"})
    with pytest.raises(GramCnnError, match="differs"):
        download.fetch("toy", None)
    assert (tmp_path / "data/toy/b.txt").read_bytes() == b"mine"


@pytest.mark.parametrize("data", ["mine", "mine/data", "mine/data/toy", "mine/data/other"])
def test_uses_local_files(asked, tmp_path, data):
    put(tmp_path / "mine/data", {"toy/train/a.txt": b"first", "toy/b.txt": b"", "other/c": b""})
    assert download.fetch("toy", tmp_path / data) == tmp_path / "mine/data/toy"
    assert not asked


def test_missing_local_files_are_named(asked, tmp_path):
    put(tmp_path / "mine", {"b.txt": b"second"})
    with pytest.raises(GramCnnError, match=r"lacks train/a\.txt\."):
        download.fetch("toy", tmp_path / "mine")
    assert not asked


def test_a_pinned_file_with_no_address_is_asked_for(asked, tmp_path):
    (tmp_path / "sources.tsv").write_text("file\taddress\tsha256\ntoy/b.txt\t\t00")
    for data in (None, tmp_path):
        with pytest.raises(GramCnnError, match=r"b\.txt.*cannot be downloaded"):
            download.fetch("toy", data)


def test_a_busy_host_is_asked_again_but_not_for_ever(asked, refusals):
    refusals += [429] * 7
    with pytest.raises(GramCnnError, match=r"(?s)429.*DATA="):
        download.fetch("toy")
    refusals += [429, 503]
    assert (download.fetch("toy") / "train/a.txt").read_bytes() == b"first"
    assert asked.count("/train/a.txt") == 7 + 3


def site_of(tmp_path):
    return "http://" + (tmp_path / "sources.tsv").read_text().split("//")[1].split("/")[0]


def test_a_proxy_is_used_and_named_when_it_fails(asked, refusals, tmp_path, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        proxy = f"127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("http_proxy", f"http://ann:secret@{proxy}")
        with pytest.raises(
            GramCnnError, match=rf"(?s)refused.*proxy {proxy}.*HTTPS_PROXY"
        ) as error:
            download.fetch("toy")
    assert "secret" not in str(error.value)

    monkeypatch.setenv("http_proxy", site_of(tmp_path))
    refusals.append(407)
    with pytest.raises(GramCnnError, match=r"(?s)407.*through the proxy"):
        download.fetch("toy")
    download.fetch("toy")
    assert asked[-1] == f"{site_of(tmp_path)}/LICENSE"


def test_the_data_folder_takes_the_place_of_every_download(asked, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAM_CNN_DATA", str(tmp_path / "mine"))
    put(tmp_path / "mine/toy", FILES)
    assert download.fetch("toy") == tmp_path / "mine/toy"
    assert not asked


def test_the_checksums_are_those_of_the_corpora(shared, capsys):
    for corpus in ["ncbi-disease", "gram-cnn-ncbi", "bc2gm", "jnlpba", "bc5cdr", "medic"]:
        assert download.fetch(corpus, shared) == shared / "data" / corpus
    assert not capsys.readouterr().err


@pytest.fixture
def bare_nltk(tmp_path, monkeypatch):
    """NLTK with no data."""
    import nltk

    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setenv("NLTK_DATA", "")
    monkeypatch.chdir(tmp_path)
    return nltk


NLTK_FILES = {
    "tokenizers/punkt_tab": "punkt_tab/english/x",
    "taggers/averaged_perceptron_tagger_eng": "averaged_perceptron_tagger_eng/x",
}


@pytest.fixture
def umask():
    original = os.umask(0o022)
    yield os.umask
    os.umask(original)


def test_finds_nltk_data_beside_the_corpora(bare_nltk, asked, umask, tmp_path):
    files = {f"{package.split('/')[0]}/{file}": b"" for package, file in NLTK_FILES.items()}
    put(tmp_path / "mine/nltk_data", files)
    download.fetch_nltk(tmp_path / "mine/data")
    assert os.environ["NLTK_DATA"] == str(tmp_path / "mine/nltk_data")


def test_nltk_accepts_its_downloaded_data_under_umask_002(
    bare_nltk, asked, refusals, umask, tmp_path
):
    rows = ["file\taddress\tsha256"]
    for package, file in NLTK_FILES.items():
        path = tmp_path / "site" / f"{package}.zip"
        path.parent.mkdir()
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(file, "data")
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        rows.append(f"nltk_data/{package}.zip\t{site_of(tmp_path)}/{package}.zip\t{digest}")
    (tmp_path / "sources.tsv").write_text("\n".join(rows))
    umask(0o002)

    refusals.append(404)
    with pytest.raises(GramCnnError, match=r"(?s)punkt_tab.*NLTK_DATA"):
        download.fetch_nltk()
    download.fetch_nltk()
    with bare_nltk.data.find("tokenizers/punkt_tab/english/x").open() as file:
        assert file.read() == b"data"
    assert os.environ["NLTK_DATA"] == str(tmp_path / "data/nltk_data")
