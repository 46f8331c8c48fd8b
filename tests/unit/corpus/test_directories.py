"""Tests file selection in directories and archives."""

import gzip
import io
import tarfile

import pytest

from multicue.corpus import Corpus
from multicue.errors import InputError
from tests.helpers.corpus_reading import read_paragraphs, to_jsonl, write_file

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1"


def make_tar(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


NON_PROSE_FILES = {
    "img/logo.PNG": (PNG, "image"),
    "img/logo.svg": ("<svg><text>logo</text></svg>", "image"),
    "favicon": (PNG, "binary"),
    "guide.pdf": ("%PDF-1.4", "PDF"),
    "guide.tex": (r"\section{Tea}", "LaTeX"),
    "example.tar.gz": (make_tar({"a.txt": ""}), "archive"),
    "conf.py": ("project = 'tea'", "source code"),
    "Makefile": ("html:\n\tsphinx-build", "source code"),
    "mkdocs.yml": ("site_name: Tea", "settings"),
    "settings.json": ('{\n  "theme": "dark"\n}', "JSON"),
    "search.json.gz": (gzip.compress(b'{"docs": ["we sell tea by the pound and the ounce"]}'), "JSON"),
    "sitemap.xml": ("<urlset><url>tea</url></urlset>", "XML"),
    "prices.csv": ("kind,price,origin\ngreen,3,China\n", "data with no text field"),
    "frequencies.txt": ("tea\t52\nmilk\t31\n", "list of counts"),
    "note.eml": (b"Subject: Th\xe9\n\nTea", "e-mail"),
    "LICENSE.txt": ("Permission is granted.", "licence"),
}


@pytest.fixture
def docs_directory(tmp_path):
    write_file(tmp_path / "docs/about.html", "<html><style>p {color: red}</style><p>About</p></html>")
    write_file(tmp_path / "docs/api/brew.md", "# Brew")
    write_file(tmp_path / "docs/api/old/pour.rst", "Pour\n====")
    write_file(tmp_path / "docs/news.json", to_jsonl([{"text": "News"}]))
    for name, (content, _) in NON_PROSE_FILES.items():
        write_file(tmp_path / "docs" / name, content)
    return tmp_path / "docs"


def test_non_prose_files_are_skipped_and_reported(docs_directory):
    corpus = Corpus(docs_directory)
    assert read_paragraphs(corpus) == ["About", "Brew", "Pour", "News"]
    kinds = {name: kind for kind, names in corpus.report.skipped_files.items() for name in names}
    assert kinds == {name: kind for name, (_, kind) in NON_PROSE_FILES.items()}
    assert corpus.report.libraries == {"docutils", "pyromark", "selectolax"}


def test_progress_includes_skipped_files(docs_directory):
    corpus, increments = Corpus(docs_directory), []
    list(corpus.iter_blocks(docs_directory, increments.append))
    assert sum(increments) == corpus.size


@pytest.mark.parametrize("name", ["img/logo.PNG", "guide.pdf", "guide.tex", "settings.json", "prices.csv"])
def test_unreadable_explicit_file_raises(docs_directory, name):
    for paths in [docs_directory / name, docs_directory], [docs_directory, docs_directory / name]:
        with pytest.raises(InputError, match=name):
            read_paragraphs(Corpus(paths))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "café".encode("cp1252"), "--encoding"),
        ("a.txt", "dark coffee".encode("utf-16-le"), "--encoding"),
        ("a.txt.gz", gzip.compress(b"tea")[:-3], "truncated"),
        ("reviews.csv", "id,body\n1,The tea was hot and the milk was cold.\n", "--fields"),
        ("reviews.csv", "id,body\n1,他每天早上喝咖啡和牛奶也喝茶。\n", "--fields"),
        ("reviews.jsonl", to_jsonl([{"body": "Hot."}]), "--fields"),
    ],
)
def test_unreadable_prose_is_not_skipped(docs_directory, name, content, cause):
    write_file(docs_directory / name, content)
    with pytest.raises(InputError, match=cause):
        read_paragraphs(Corpus(docs_directory))


def test_directory_without_readable_files_reports_cause(docs_directory):
    with pytest.raises(InputError, match=r"logo\.PNG: files of kind 'image' are skipped"):
        read_paragraphs(Corpus(docs_directory / "img"))
    with pytest.raises(InputError, match="no input files after --include and --exclude"):
        Corpus(docs_directory, include="*.none")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include": "*.md"}, "Brew"),
        ({"include": ["*.md", "*.rst"]}, "Brew Pour"),
        ({"include": "**/*.html"}, "About"),
        ({"include": "api/**/*.md"}, "Brew"),
        ({"include": "api"}, "Brew Pour"),
        ({"include": "docs/api/*"}, "Brew Pour"),
        ({"include": "*"}, "About Brew Pour News"),
        ({"include": "api/", "exclude": "old"}, "Brew"),
        ({"exclude": ["./api/old", "*.json"]}, "About Brew"),
        ({"include": "*.py"}, "project = 'tea'"),
    ],
)
def test_include_and_exclude_filter_files(docs_directory, monkeypatch, options, expected):
    monkeypatch.chdir(docs_directory.parent)
    assert " ".join(read_paragraphs(Corpus("docs", **options))) == expected


def test_explicit_file_is_filtered_by_exclude_but_not_include(docs_directory):
    paths = [docs_directory / "about.html", docs_directory / "conf.py", docs_directory / "api"]
    assert read_paragraphs(Corpus(paths, include="*.md", exclude="about.*")) == ["project = 'tea'", "Brew"]


def test_format_text_reads_source_code(tmp_path):
    write_file(tmp_path / "a.py", "import tea")
    write_file(tmp_path / "b.png", PNG)
    assert read_paragraphs(Corpus(tmp_path, format="text")) == ["import tea"]


@pytest.mark.parametrize("table", ["words", "sources", "meta"])
@pytest.mark.parametrize("prose", ["Jam", "1\tThe jam is on the top shelf."])
def test_prose_with_leipzig_table_name_is_read(tmp_path, table, prose):
    paths = [write_file(tmp_path / "a-sentences.txt", "Tea"), write_file(tmp_path / f"a-{table}.txt", prose)]
    for argument in paths, tmp_path:
        assert sorted(read_paragraphs(Corpus(argument))) == sorted(["Tea", prose.removeprefix("1\t")])


def test_unread_archive_members_are_reported(tmp_path):
    members = {"a-sentences.txt": "1\tTea.\n", "a-words.txt": "1\tTea\t1\n", "a-meta.txt": "Jam", "notes.txt": "Jam"}
    corpus = Corpus(write_file(tmp_path / "a.tar.gz", make_tar(members)))
    assert read_paragraphs(corpus) == ["Tea."]
    assert corpus.report.skipped_files == {"archive member": ["a.tar.gz/a-meta.txt", "a.tar.gz/notes.txt"]}
