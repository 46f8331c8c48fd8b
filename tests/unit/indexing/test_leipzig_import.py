import shutil
import tarfile
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import multicue
from multicue._core import Measure, compute_associations
from multicue.corpus import read_leipzig_rows
from multicue.corpus.leipzig_detection import is_leipzig_download
from multicue.indexing import leipzig
from multicue.indexing.budget import Budget
from tests.helpers.leipzig_download import WORDS, write_download

pair_tables = st.dictionaries(
    st.sampled_from(list(permutations(range(1, len(WORDS) + 1), 2))),
    st.tuples(st.integers(3, 9), st.integers(663, 99999)),
)


@settings(max_examples=25)
@given(pair_tables, pair_tables, st.booleans(), st.booleans())
def test_import_preserves_published_values(tmp_path, co_s, co_n, is_archive, has_extra_column):
    co_s = {pair: values for pair, values in co_s.items() if pair[0] < pair[1]} or {(2, 4): (3, 700)}
    download = write_download(tmp_path / "eng", co_s, co_n, has_extra_column)
    if is_archive:
        with tarfile.open(tmp_path / "eng.tar.gz", "w:gz") as archive:
            archive.add(download, "eng")
        download = tmp_path / "eng.tar.gz"
    index = multicue.import_leipzig(download, tmp_path / "out.index", language="en")
    assert index.words() == WORDS[:0:-1]

    co_s |= {pair[::-1]: values for pair, values in co_s.items()}
    pairs = list(permutations(range(2, len(WORDS) + 1), 2))
    for resource, table in (("sentence", co_s), ("bigram", co_n)):
        columns = index.pairs(*([WORDS[pair[side] - 1] for pair in pairs] for side in (0, 1)), resource)
        actual = zip(
            columns["joint"].tolist(), np.nan_to_num(columns["significance"] * 100).round().tolist(), strict=True
        )
        assert list(actual) == [table.get(pair, (0, 0)) for pair in pairs]
    expected = {WORDS[b - 1]: values[1] / 100 for (a, b), values in co_s.items() if a == 2 and b > 1}
    suggestions = index.find(["Paris"], method=multicue.Leipzig(ranking="sum"), one_per_lemma=False)
    assert dict(suggestions) == pytest.approx(expected)


def test_external_sort_does_not_change_bytes(tmp_path, monkeypatch):
    pairs = {(a, b): (3 + a * b, 700 + 10 * a + b) for a, b in permutations(range(1, len(WORDS) + 1), 2) if (a + b) % 4}
    download = write_download(tmp_path / "eng", pairs, pairs)
    (download / "eng-inv_w.txt").write_text("".join(f"{i % 6 + 1}\t{i % 7}\t{i}\n" for i in range(100)))
    expected = multicue.import_leipzig(download, tmp_path / "buffered.index", language="en")
    assert expected.tables.get_margins("sentence").tolist() == [7] * 5
    monkeypatch.setattr(Budget, "sort_buffer_bytes", 72)
    monkeypatch.setattr(leipzig, "BATCH_ROWS", 5)
    actual = multicue.import_leipzig(download, tmp_path / "spilled.index", language="en")
    assert actual.path.read_bytes() == expected.path.read_bytes()


def test_import_uses_first_listed_row_and_skips_undefined_ids(tmp_path):
    download = write_download(tmp_path / "eng", {}, {})
    (download / "eng-words.txt").write_text("5\ttea\t20\n99999999\tmilk\t10\n7\tcup\t5\n")
    rows = ["5 99999999 3 7", "5 99999999 9 7", "99999999 5 4 7", "7 5 5 7", "5 6 8 7", "1 7 8 7"]
    (download / "eng-co_s.txt").write_text("\n".join(rows).replace(" ", "\t"))
    index = multicue.import_leipzig(download, tmp_path / "out.index", language="en", memory="192M")
    assert index.to_scipy("sentence").toarray().tolist() == [[0, 3, 5], [4, 0, 0], [5, 0, 0]]


def test_import_rejects_vocabulary_over_budget(tmp_path, monkeypatch, cli):
    monkeypatch.setattr(leipzig, "LOOKUP_KEY_BYTES", 20 << 20)
    arguments = "import", write_download(tmp_path / "eng", {(2, 4): (3, 700)}, {}), "-o", tmp_path / "out.index"
    assert "a vocabulary of 5 words: set memory to 229M" in cli(*arguments, "--memory", "228M")[2]
    assert cli(*arguments, "--memory", "229M", "--spill-dir", tmp_path, "--language", "en")[0] == 0


def test_import_replaces_only_imported_index(tmp_path, build, cli):
    download = write_download(tmp_path / "eng", {(2, 4): (3, 700)}, {})
    for download_path in (download, download / "eng-words.txt"):
        with pytest.raises(multicue.OutputError, match="also an input"):
            multicue.import_leipzig(download_path, download / "eng-co_s.txt", language="en", force=True)
    built_path = build(["dark coffee"]).path
    assert "is not an imported index" in cli("import", download, "-o", built_path, "--language", "en")[2]
    for flags in (["--force"], []):
        assert cli("import", download, "-o", built_path, "--language", "en", *flags)[0] == 0


@pytest.mark.parametrize(
    ("table", "content", "cause"),
    [
        ("co_s", "2\t3\t3\t7\n2\t4\tmany\t7\n", r"line 2 of \*-co_s.txt must be two words' numbers, .*many"),
        ("co_s", "2\t3\t3\t7,5\n", r"line 1 of \*-co_s.txt"),
        ("co_s", "\n", r"\*-co_s.txt is empty"),
        ("co_n", "2\t3\t-3\t7\n", r"line 1 of \*-co_n.txt"),
        ("words", "2\tParis\t1.234\n", r"line 1 of \*-words.txt must be a number, a word and its frequency"),
        ("words", "2000000000\tParis\t5\n", r"line 1 of \*-words.txt"),
        ("inv_w", "2;1;1\n", r"line 1 of \*-inv_w.txt"),
    ],
)
def test_malformed_table_error_names_line(tmp_path, table, content, cause):
    download = write_download(tmp_path / "eng", {(2, 4): (3, 700)}, {})
    (download / f"eng-{table}.txt").write_text(content)
    with pytest.raises(multicue.InputError, match=cause):
        multicue.import_leipzig(download, tmp_path / "out.index", language="en")


def test_tables_saved_by_spreadsheet_give_same_index(tmp_path):
    download = write_download(tmp_path / "eng", {(2, 4): (3, 700)}, {(4, 5): (4, 1250)})
    original_index = multicue.import_leipzig(download, tmp_path / "clean.index", language="en")
    for table in download.iterdir():
        rows = [*table.read_text().replace("\t", " \t ").splitlines(), "\t\t", "  "]
        table.write_bytes("".join(f"{row}\t\r\n" for row in rows).encode("utf-16"))
    assert (
        multicue.import_leipzig(download, tmp_path / "saved.index", language="en").content_id
        == original_index.content_id
    )


@pytest.mark.real_data
def test_g2_matches_published_values(data):
    def read_rows(suffix):
        return list(read_leipzig_rows(data / "leipzig", suffix))

    token_counts = {row[0]: int(row[-1]) for row in read_rows("-words.txt")}
    sentence_counts = Counter(word for word, _ in {tuple(row[:2]) for row in read_rows("-inv_w.txt")})
    for suffix, margins, total, row_count in (
        ("-co_s.txt", sentence_counts, 10_000, 21_968),
        ("-co_n.txt", token_counts, 170_767, 5_711),
    ):
        joint_counts, a, b, published_g2 = np.array(
            [(joint_count, margins[a], margins[b], g2) for a, b, joint_count, g2 in read_rows(suffix)], float
        ).T.copy()
        assert len(published_g2) == row_count
        assert np.abs(compute_associations(Measure.G2, joint_counts, a, b, total) - published_g2).max() <= 0.011


@pytest.mark.real_data
def test_imported_margins_reproduce_published_values(data, tmp_path):
    index = multicue.import_leipzig(data / "leipzig", tmp_path / "ind.index", language="id")
    for resource in ("sentence", "bigram"):
        columns = index.pairs(*index.to_scipy(resource).nonzero(), resource)
        assert len(columns["g2"]) > 4000
        assert np.abs(columns["g2"] - columns["significance"]).max() <= 0.011


def test_download_is_detected_in_every_form(tmp_path):
    download = write_download(tmp_path / "eng", {(2, 4): (3, 700)}, {})
    archive = shutil.make_archive(tmp_path / "eng", "gztar", download)
    (download / "eng-counts.txt").write_text("dark coffee\t3\n")
    assert all(map(is_leipzig_download, (download, archive, download / "eng-words.txt")))
    assert not is_leipzig_download(download / "eng-counts.txt")
