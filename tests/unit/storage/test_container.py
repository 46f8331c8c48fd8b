import json
import pickle
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import multicue
from multicue import FormatError
from multicue._core import StoredRows, convert_rows
from multicue.storage.arrays import Array
from multicue.storage.container import Container, write_container
from tests.helpers import damage, synthetic_models
from tests.helpers.samples import DATA_DIRECTORY


@pytest.mark.parametrize(
    ("corrupt_content", "message"),
    [
        (lambda content: b"", "not a multicue index or model"),
        (lambda content: b"%PDF-1.7" + content[8:], "not a multicue index or model"),
        (lambda content: content[:20], "truncated"),
        (lambda content: content[:-1], "truncated"),
        (lambda content: content + b"\n", "damaged"),
        (lambda content: content[:8] + b"\x04" + content[9:], "format 4.*upgrade"),
        (lambda content: content[:100] + b"\xff" * 50 + content[150:], "'trie' fails its checksum"),
    ],
)
def test_load_reports_each_kind_of_invalid_file(finder, tmp_path, corrupt_content, message):
    (tmp_path / "bad").write_bytes(corrupt_content(finder.path.read_bytes()))
    with pytest.raises(FormatError, match=message):
        multicue.load(tmp_path / "bad")


def test_load_rejects_missing_file_directory_and_wrong_kind(model, tmp_path):
    for path in (tmp_path / "missing", tmp_path):
        with pytest.raises(FormatError, match="cannot open"):
            multicue.load(path)
    with pytest.raises(FormatError, match="not a multicue index"):
        multicue.Index(model.path)


def test_invalid_row_offsets_are_rejected(index, tmp_path):
    content, entry = bytearray(index.path.read_bytes()), index.manifest["arrays"]["sentence.offsets"]
    content[entry["offset"] + entry["size"] - 2] = 0x7F
    damage.rewrite_checksums(index.path, content, tmp_path / "forged")
    with pytest.raises(FormatError, match="row offsets of sentence must be non-decreasing"):
        multicue.load(tmp_path / "forged").export(tmp_path / "pairs.tsv", "sentence")


@pytest.mark.skipif(sys.platform != "linux", reason="requires /proc/self/smaps")
def test_load_maps_file_read_only(model, tmp_path):
    """File permissions do not restrict root, so the test checks the flags of the mapping in /proc."""
    copy_path = tmp_path / "copy"
    copy_path.write_bytes(model.path.read_bytes())
    with multicue.load(copy_path) as loaded_model:
        assert loaded_model.find(["dark"]) == model.find(["dark"])
        [flags] = re.findall(
            rf"{re.escape(str(copy_path))}\n.*?VmFlags:(.*?)\n", Path("/proc/self/smaps").read_text(), re.S
        )
    assert "mw" not in flags.split()
    assert list(tmp_path.iterdir()) == [copy_path]


def test_unknown_manifest_keys_and_arrays_are_ignored(finder, tmp_path):
    container = Container(finder.path)
    manifest = json.loads(json.dumps({key: value for key, value in container.manifest.items() if key != "arrays"}))
    for section in (
        manifest,
        *(manifest[key] for key in ("text", "vocabulary", "rules", "settings") if key in manifest),
    ):
        section["from a later release"] = 1
    with write_container(tmp_path / "later") as writer:
        for name in container.manifest["arrays"]:
            writer.add(name, container.get_array(name))
        writer.add("from a later release", b"x")
        writer.manifest.update(manifest)
    assert multicue.load(tmp_path / "later").find("Dark beans") == finder.find("Dark beans")


def test_unpickling_rejects_modified_file(tmp_path):
    pickled_index = pickle.dumps(multicue.build(texts=["dark coffee"], out=tmp_path / "x"))
    multicue.build(texts=["green tea"], out=tmp_path / "x")
    with pytest.raises(FormatError, match="has changed"):
        pickle.loads(pickled_index)


def test_format_1_index_loads_and_verifies():
    """The files in DATA_DIRECTORY test backward compatibility, and must not be regenerated."""
    index = multicue.load(DATA_DIRECTORY / "format-1.index")
    index.verify()
    assert index.words()[:3] == ["coffee", "dark", "and"]
    assert (index.count("dark coffee"), index.count("dark coffee beans")) == (3, 2)
    assert [
        index.cooccurrence("coffee", "tea", name) for name in ("bigram", "window", "conjunct", "sentence", "paragraph")
    ] == [0, 1, 1, 1, 1]
    assert index.entry("beans").lemma == "bean"
    assert index.find(["dark", "beans"], method="ets")[0].word == "coffee"
    assert {word for word, _ in index.find(["tea"])} == {"dark", "coffee", "and"}


def test_format_1_model_loads_and_verifies():
    model = multicue.load(DATA_DIRECTORY / "format-1.model")
    model.verify()
    assert [(word, round(score, 2)) for word, score in model.find(["dark", "beans"], 2)] == [
        ("coffee", 1.57),
        ("roasted", 1.2),
    ]


@pytest.mark.parametrize("name", ["format-2.index", "format-2.model"])
def test_format_2_files_load_and_verify(name):
    finder = multicue.load(DATA_DIRECTORY / name)
    finder.verify()
    assert (finder.info()["format"], finder.words()[:2], finder.entry("beans").lemma) == (2, ["coffee", "dark"], "bean")
    suggestions = finder.find(["dark", "beans"], 2, method="ets")
    assert [(word, round(score, 2)) for word, score in suggestions] == [("coffee", 1.61), ("roasted", 1.32)]


def test_format_1_rows_convert_losslessly(tmp_path):
    rng, vocabulary_size = np.random.default_rng(0), synthetic_models.VOCABULARY_SIZE
    word_ids = np.unique([*rng.integers(3000, size=2000), 9000, 65_536, 70_000, vocabulary_size - 1])
    codes = rng.integers(1, 32, len(word_ids))
    entries = []
    for gap, code in zip(np.diff(word_ids, prepend=0), codes, strict=True):
        entries += [gap // 2048 << 5] * int(gap >= 2048) + [gap % 2048 << 5 | code]
    units, starts = convert_rows(
        np.array(entries, np.uint16), np.array([0] + [len(entries)] * vocabulary_size, np.uint64)
    )
    vocabulary = synthetic_models.write_model(tmp_path / "m", []).resources.vocabulary
    scales, codebook = np.ones(vocabulary_size, np.float32), np.arange(32, dtype=np.float32)
    rows = StoredRows(vocabulary, Array.from_bytes(units), memoryview(starts).cast("Q"), scales, codebook, None)
    [(actual_ids, values), (empty_row, _)] = rows.read_rows([0, 1])
    assert (actual_ids.tolist(), values.tolist(), empty_row.tolist()) == (word_ids.tolist(), codes.tolist(), [])


@pytest.mark.parametrize(("name", "array_name"), [("format-1.index", "paragraph.rows"), ("format-1.model", "entries")])
def test_corruption_is_detected_in_format_1(tmp_path, name, array_name):
    content = bytearray((DATA_DIRECTORY / name).read_bytes())
    content[Container(DATA_DIRECTORY / name).manifest["arrays"][array_name]["offset"] + 6] ^= 1
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FormatError, match="fails its checksum"):
        multicue.load(tmp_path / name).find(["dark"])
