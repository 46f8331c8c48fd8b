"""Tests the parsing of glossary tables into terms and definitions."""

import gzip
import json

import pytest

from multicue.errors import ArgumentTypeError, InputError
from multicue.indexing import glossary_table
from multicue.indexing.glossary_table import Columns, read_pairs, read_table

EXPECTED_DEFINITIONS = {
    "café": ["A small, informal restaurant."],
    "head": ["A toilet.", "A sail's top."],
    "# sign": ["A hash."],
}
CSV_BODY = 'café,"A small, informal restaurant."\nhead,A toilet.\n# sign,A hash.\nhead,A sail\'s top.\n'
TSV_BODY = "café\tA small, informal restaurant.\nhead\tA toilet.\n# sign\tA hash.\nhead\tA sail's top.\n"
RECORDS = [{"Term": term, "id": 1, "Meaning": text} for term, texts in EXPECTED_DEFINITIONS.items() for text in texts]


@pytest.fixture
def read_content(tmp_path):
    def read_definitions(content, name="terms.csv", encoding=None, **columns):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name, Columns(**columns), encoding).definitions

    return read_definitions


@pytest.mark.parametrize(
    "content",
    [
        CSV_BODY,
        f"term,definition\n{CSV_BODY}{CSV_BODY}",
        f"term,definition\n{CSV_BODY}term,definition\n# a comment\n,\n",
        f"Our glossary,\n\nWords,Descriptions\n{CSV_BODY}".replace("\n", "\r\n").encode("utf-8-sig"),
        f"term,definition\n{CSV_BODY}".replace("small, ", "small,\n").encode("cp1252"),
        f"Term\tDefinition\n{TSV_BODY}".encode("utf-16"),
        f"term;definition\n{TSV_BODY}".replace("\t", ";"),
        "id,name,definition,term\n" + "".join(f'1,x,"{row["Meaning"]}",{row["Term"]}\n' for row in RECORDS),
    ],
)
def test_spreadsheet_variants_give_same_rows(read_content, content):
    assert read_content(content) == EXPECTED_DEFINITIONS


def test_columns_and_encoding_are_selectable(read_content):
    content = "Notes,Термин,Term\nA river.,Волга,x\n".encode("cp1251")
    assert read_content(content, encoding="cp1251", term="термин", definition="notes") == {"Волга": ["A river."]}


def test_jsonl_is_read_plain_compressed_and_with_lists(read_content):
    content = "".join(f"{json.dumps(record)}\r\n" for record in RECORDS).encode()
    assert (
        read_content(content, "terms.txt")
        == read_content(gzip.compress(content), "terms.jsonl.gz")
        == EXPECTED_DEFINITIONS
    )
    list_content = "".join(
        f"{json.dumps({'term': term, 'definitions': texts})}\n" for term, texts in EXPECTED_DEFINITIONS.items()
    )
    assert read_content(list_content, "terms.jsonl") == EXPECTED_DEFINITIONS


def test_parquet_is_read_and_truncation_is_reported(tmp_path, read_content):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(pyarrow.Table.from_pylist(RECORDS), tmp_path / "source.parquet")
    content = (tmp_path / "source.parquet").read_bytes()
    assert read_content(content, "terms.parquet") == EXPECTED_DEFINITIONS
    with pytest.raises(InputError, match="truncated or corrupt"):
        read_content(content[:-20], "terms.parquet")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("term,definition\nhead,A toilet, on a boat\n", "line 2: expected 2 cells, got 3"),
        ("term,definition\nhead,A toilet.\n,A sail's top.\n", "line 3: .* has no term"),
        ("term,notes\nhead,A toilet.\n", "--definition-column"),
        ("a,b,c\n1,head,A toilet.\n", "--term-column"),
        ("head,A toilet.\nword,meaning\nreef,To shorten.\n", "line 1: a data row or a title directly precedes"),
        ("term,definition,definition\nhead,A toilet.,A top.\n", "duplicates"),
        ("head a toilet\nreef to shorten\n", "separated by a comma"),
        ("term,definition\nhead,\n", "at least one row"),
        ("", "no rows"),
        (f"term,definition\n{'x' * 1001},A letter.\n", "line 2: the term must have at most 1,000 characters"),
        ('{"term": "a", "definition": "b"}\n{"term": "c", "meaning": "d"}\n', "line 2: expected the key 'definition'"),
        ('{"term": "a", "definition": {"b": 1}}\n', "line 1: the definition must be text"),
    ],
)
def test_invalid_table_is_rejected(read_content, content, message):
    with pytest.raises(InputError, match=message):
        read_content(content)


def test_pairs_keep_numbers_and_undefined_terms():
    pairs = [(404, "Not\nfound\x1b."), ("TBD", float("nan")), ("x", None), ("x", "A letter."), (" ", "")]
    assert read_pairs(pairs).definitions == {"404": ["Not found ."], "TBD": [""], "x": ["A letter."]}
    assert read_pairs(EXPECTED_DEFINITIONS).definitions == EXPECTED_DEFINITIONS
    with pytest.raises(ArgumentTypeError, match=r"row 1 must be a \(term, definition\) pair"):
        read_pairs(["ab"])


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_ROWS_PER_TERM", "MAX_TABLE_BYTES"])
def test_limits_are_enforced(read_content, monkeypatch, limit):
    monkeypatch.setattr(glossary_table, limit, 1)
    with pytest.raises(InputError, match="at most 1 "):
        read_content(CSV_BODY)
