import gzip
import sys

import pyarrow
import pyarrow.parquet
import pytest

from multicue.corpus import Corpus, Source
from multicue.errors import InputError, MissingExtraError
from tests.helpers.corpus_reading import PROSE, read_file, read_from_pipe, read_paragraphs


@pytest.fixture
def path(tmp_path):
    columns = {"id": [1, 2, 3, 4], "Text": [*PROSE, None], "tags": [["tea"], [], None, ["jam"]], "image": [b"\0"] * 4}
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "a.parquet", row_group_size=3)
    return tmp_path / "a.parquet"


def test_text_column_or_selected_fields_are_read(path):
    corpus = Corpus(path.rename(path.with_name("part-0")))
    assert read_paragraphs(corpus) == PROSE
    assert corpus.report.sources == [Source("part-0", "parquet", "records")]
    assert read_paragraphs(Corpus(path.parent, fields=["tags", "id"])) == ["tea | 1", "2", "3", "jam | 4"]


def test_progress_advances_within_file(tmp_path):
    table = pyarrow.table({"text": [f"{number} {PROSE[0]}" for number in range(20_000)]})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    corpus, increments = Corpus(tmp_path), []
    assert sum(block.count(b"\n") for block in corpus.iter_blocks(tmp_path, increments.append)) >= 20_000
    assert sum(increments) == corpus.size > 2 * max(increments)


def test_unreadable_input_reports_cause(path, monkeypatch):
    content = path.read_bytes()
    for cause, read_input in {
        "no field 'body', only 'id', 'Text'": lambda: read_paragraphs(Corpus(path, fields="body")),
        "row 1: field 'image' must be text, not bytes": lambda: read_paragraphs(Corpus(path, fields="image")),
        "not compressed or piped": lambda: read_paragraphs(read_from_pipe(monkeypatch, content)),
        "requires a seekable file": lambda: read_file(path.with_name("b.parquet.gz"), gzip.compress(content)),
        "truncated or corrupt": lambda: read_file(path, content[:-20]),
    }.items():
        with pytest.raises(InputError, match=cause):
            read_input()


def test_missing_pyarrow_raises_missing_extra(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(MissingExtraError, match="parquet"):
        read_paragraphs(Corpus(path))
