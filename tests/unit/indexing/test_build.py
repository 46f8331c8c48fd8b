import gzip
import unicodedata
from importlib.metadata import version

import pytest

import multicue
from multicue import ArgumentError, InputError, OutputError
from tests.helpers.samples import generate_topical_text


def test_phrases_and_text_settings_apply_to_cues(build, tmp_path):
    (tmp_path / "phrases.txt").write_text("Ice cream\nUSB-C cable\n")
    texts = ["I like ice cream cones", "cream on ice", "a USB-C cable for C++ and Go"]
    index = build(texts, phrases=tmp_path / "phrases.txt", tokens="technical")
    assert index.tokenize("Ice  Cream, in C++!") == ["ice cream", "in", "c++"]
    assert index.count("ice cream cones") == 1
    assert index.find(["C++"], within=["usb-c cable"])[0].word == "usb-c cable"
    assert index.find(["Ice Cream"], within=["cones"]).unknown == ()


def test_inflections_accepts_file_or_none(build, tmp_path):
    (tmp_path / "forms.tsv").write_text("Haus\tHäuser\tHauses\nmaus\tmäuse\n", encoding="utf-8")
    texts = ["haus häuser cat cats"]
    assert build(texts, inflections=tmp_path / "forms.tsv").entry("häuser").lemma == "haus"
    assert build(texts, inflections="none").entry("cats").lemma == "cats"


@pytest.mark.parametrize(
    "options",
    [
        {"order": 6},
        {"window": 0},
        {"memory": "lots"},
        {"memory": "2"},
        {"memory": "191M"},
        {"keep_case": "false"},
        {"inflections": 3},
        {"phrases": [3]},
        {"force": "no"},
        {"resources": ["page"]},
        {"language": "english"},
        {"threads": 0},
    ],
    ids=str,
)
def test_build_rejects_invalid_settings(build, options):
    with pytest.raises(ArgumentError, match=next(iter(options)).rstrip("s")):
        build(["a b"], **options)


@pytest.mark.parametrize("content", [b"", b"\n \n", b"... !!!", gzip.compress(b"words " * 9999)[:-20]], ids=range(4))
def test_failed_build_preserves_output_and_removes_temporary_files(tmp_path, content):
    corpus_path, output_path = tmp_path / ("corpus.gz" if len(content) > 9 else "corpus.txt"), tmp_path / "out.index"
    corpus_path.write_bytes(content)
    output_path.write_bytes(b"old")
    with pytest.raises(InputError, match=r"empty|corpus\.gz"):
        multicue.build(corpus_path, output_path, force=True)
    assert output_path.read_bytes() == b"old"
    assert set(tmp_path.iterdir()) == {corpus_path, output_path}


def test_output_path_must_not_be_an_input(index, tmp_path):
    corpus_path = tmp_path / "corpus.txt"
    corpus_path.write_text("dark coffee")
    for write_output in (
        lambda: multicue.build(tmp_path, corpus_path),
        lambda: index.compile(index.path),
        lambda: multicue.merge([index.path], corpus_path, inflections=corpus_path),
        lambda: multicue.merge([index.path], index.path),
    ):
        with pytest.raises(OutputError, match="also an input"):
            write_output()
    assert corpus_path.read_text() == "dark coffee"


def test_open_index_stays_valid_after_rebuild(tmp_path):
    original_index = multicue.build(texts=iter(generate_topical_text()), out=tmp_path / "x.index")
    expected = original_index.find(["dark"])
    rebuilt_index = multicue.build(texts=["tea time"], out=tmp_path / "x.index")
    assert original_index.find(["dark"]) == expected
    assert "dark" not in rebuilt_index


def test_build_requires_force_to_replace_text_file(cli, tmp_path):
    output_file, input_file = tmp_path / "a.txt", tmp_path / "b.txt"
    output_file.write_text("dark coffee")
    input_file.write_text("green tea")
    status, _, message = cli("build", "-o", output_file, input_file)  # The shell expands `-o *.txt` to these arguments.
    assert (status, output_file.read_text()) == (1, "dark coffee")
    assert "is not a built index" in message
    assert (
        cli("build", "-o", output_file, input_file, "--force")[0] == cli("build", "-o", output_file, input_file)[0] == 0
    )


def test_summary_reports_skipped_files_and_words(cli, tmp_path):
    directory = tmp_path / "docs"
    directory.mkdir()
    (directory / "tea.md").write_text(f"Strong *tea* {'x' * 65} and {'é' * 70}.")
    (directory / "draft.md").write_text("coffee")
    for name in "abcd":
        (directory / f"{name}.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    for _ in range(2):  # In the second build, the directory also contains the index.
        status, _, summary = cli("build", directory, "-o", directory / "docs.index", "--exclude", "draft*")
        assert status == 0
    assert "4 image (a.png, b.png, c.png, ...)" in summary
    assert "2 left out as too long" in summary
    assert multicue.load(directory / "docs.index").words() == ["and", "strong", "tea"]


def test_manifest_records_library_versions(build):
    assert build(["a b"]).info()["versions"] == {
        "lemminflect": version("lemminflect"),
        "multicue": multicue.__version__,
        "unicode": unicodedata.unidata_version,
    }
    assert build(["a b"], language="cy").info()["versions"].keys() > {"babel", "simplemma", "stopwordsiso"}
