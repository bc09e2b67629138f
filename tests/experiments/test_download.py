import functools
import hashlib
import http.server
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from experiments import download
from gram_cnn.core.errors import GramCnnError
from gram_cnn.files import downloads

FILES = {"train/a.txt": b"first", "b.txt": b"second", "LICENSE": b"free"}


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """Serves a corpus named toy from tmp_path/site, and lists the paths that are asked for."""
    paths = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            paths.append(self.path)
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
        monkeypatch.setenv("GRAM_CNN_CACHE", str(tmp_path / "cache"))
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


def source(tmp_path):
    return downloads.Source(*(tmp_path / "sources.tsv").read_text().splitlines()[2].split("\t"))


def test_racing_callers_fill_the_cache_once_and_mend_it(asked, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        (path,) = set(pool.map(downloads.fetch, [source(tmp_path)] * 3))
    assert (path, asked) == (tmp_path / "cache/data/toy/b.txt", ["/b.txt"])
    path.write_bytes(b"damaged")
    assert downloads.fetch(source(tmp_path)).read_bytes() == b"second"


def test_the_data_folder_takes_the_place_of_every_download(asked, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAM_CNN_DATA", str(tmp_path / "mine"))
    with pytest.raises(GramCnnError, match=r"GRAM_CNN_DATA=.* lacks toy/b\.txt"):
        downloads.fetch(source(tmp_path))
    put(tmp_path / "mine/toy", FILES)
    assert downloads.fetch(source(tmp_path)) == tmp_path / "mine/toy/b.txt"
    assert download.fetch("toy") == tmp_path / "mine/toy"
    assert not asked


def test_the_checksums_are_those_of_the_corpora(shared, capsys):
    for corpus in ["ncbi-disease", "gram-cnn-ncbi", "bc2gm", "jnlpba", "bc5cdr", "medic"]:
        assert download.fetch(corpus, shared) == shared / "data" / corpus
    assert not capsys.readouterr().err


@pytest.fixture
def bare_nltk(tmp_path, monkeypatch):
    """NLTK with no data, and with a download that fails."""
    import nltk

    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setattr(nltk, "download", lambda *_, **__: False)
    monkeypatch.setenv("NLTK_DATA", "")
    monkeypatch.chdir(tmp_path)
    return nltk


def put_nltk_data(folder):
    names = ["tokenizers/punkt_tab/english/x", "taggers/averaged_perceptron_tagger_eng/x"]
    put(folder, dict.fromkeys(names, b""))


def test_finds_nltk_data_beside_the_corpora(bare_nltk, tmp_path):
    put_nltk_data(tmp_path / "mine/nltk_data")
    download.fetch_nltk(tmp_path / "mine/data")
    assert os.environ["NLTK_DATA"] == str(tmp_path / "mine/nltk_data")


def test_downloads_nltk_data_or_says_that_it_cannot(bare_nltk, tmp_path, monkeypatch):
    with pytest.raises(GramCnnError, match=r"punkt_tab.*NLTK_DATA"):
        download.fetch_nltk(None)

    def succeed(packages, download_dir, quiet):
        put_nltk_data(tmp_path / download_dir)
        return True

    monkeypatch.setattr(bare_nltk, "download", succeed)
    download.fetch_nltk(None)
    assert str(tmp_path / "data/nltk_data") in os.environ["NLTK_DATA"].split(os.pathsep)
