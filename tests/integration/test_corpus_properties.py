"""Property-based and large-input tests of the corpus readers."""

import gzip
import lzma
import re
import tracemalloc

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from multicue.corpus import FORMATS, Corpus, chunking, streams
from multicue.corpus._newlines import HYPHENS, normalize_newlines, unwrap_lines
from multicue.errors import InputError, OutputError
from tests.helpers.corpus_reading import (
    LINES,
    PROSE,
    SAMPLES,
    WRAPPED,
    read_from_pipe,
    read_paragraphs,
    write_file,
)

PROPERTY_SETTINGS = settings(max_examples=100, deadline=None, derandomize=True, database=None)


@pytest.mark.parametrize(
    ("name", "prefix", "repeated_text", "suffix"),
    [
        ("a.jsonl", '{"text": "', "word ", '"}\n'),
        ("a.csv", "text\n", "word ", ""),
        ("a.csv", 'text\n"', "word" + " " * 99 + "\n", '"\ntea\n'),
        ("a.html", "<p>", "word" + " " * 99 + "\n", ""),
    ],
)
def test_oversized_input_reports_sufficient_memory(tmp_path, name, prefix, repeated_text, suffix):
    repeat_count = 1_500_000 // len(repeated_text)
    path = write_file(tmp_path / name, prefix + repeated_text * repeat_count + suffix)
    with pytest.raises(InputError, match=r"of 1,[45]\d\d,\d+ characters exceeds .* --memory 92M$"):
        read_paragraphs(Corpus(path, memory=91 << 20))
    assert " ".join(read_paragraphs(Corpus(path, memory=92 << 20))).count("word") == repeat_count


def test_progress_sums_to_size_and_blocks_approximate_block_size(tmp_path):
    write_file(tmp_path / "a.txt", LINES * 9000)
    write_file(tmp_path / "b.xz", lzma.compress(LINES.encode()))
    corpus, increments = Corpus([tmp_path]), []
    sizes = [len(block) for block in corpus.iter_blocks(tmp_path, increments.append)]
    assert sum(increments) == corpus.size
    assert all(1e6 < size < 1.5e6 for size in sizes[:-1])
    assert sum(sizes) == 9001 * len(LINES.encode())


@PROPERTY_SETTINGS
@given(st.text("ab é.。\n\r", max_size=80), st.sampled_from(["lines", "wrapped"]), st.integers(1, 7))
@example("a a\ra\ra\r.", "lines", 1)  # This is detected as vertical text.
def test_splitting_is_lossless_and_independent_of_buffer_size(text, layout, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunking, "MAX_PARAGRAPH_BYTES", 9)
        expected = read_paragraphs(unchunked_corpus := read_from_pipe(patch, text, layout=layout))
        patch.setattr(streams, "BUFFER_SIZE", size)
        assert read_paragraphs(chunked_corpus := read_from_pipe(patch, text, layout=layout)) == expected
    assert chunked_corpus.report == unchunked_corpus.report
    assert "".join(expected).replace(" ", "") == "".join(text.split())
    assert all(len(paragraph.encode()) <= 9 for paragraph in expected)


@pytest.mark.parametrize("layout", ["auto", "wrapped"])
def test_long_line_is_read_in_bounded_memory(tmp_path, layout):
    path = write_file(tmp_path / "a.txt", b"Dark coffee. " * 3_000_000)
    tracemalloc.start()
    word_count = sum(
        block.count(b"coffee") for block in Corpus([path], layout=layout).iter_blocks(tmp_path, lambda _: None)
    )
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert word_count == 3_000_000
    assert peak_bytes < 20e6


FRAGMENTS = [*'{}[]<>",;:\t\n\r\0 1a', "text", '{"text":', '<doc id="1" title="', "\ufeff", "\u2028", "\x1c", "&#10;"]
FRAGMENTS += ["<s>\n", ".\n", "1-2", "\t_" * 9, "-\n", "00:01.0 --> 00:02.0", "a_B ", "`", ".. a:: ", "://", "<p>", "²"]


@settings(PROPERTY_SETTINGS, max_examples=400)
@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join), st.just("auto") | st.sampled_from(FORMATS))
def test_arbitrary_content_yields_paragraphs_or_single_line_error(text, format):
    with pytest.MonkeyPatch.context() as patch:
        try:
            lines = read_paragraphs(read_from_pipe(patch, text, format=format))
        except InputError as error:
            lines = [str(error)]
    assert not any("\n" in line for line in lines)


@PROPERTY_SETTINGS
@given(st.lists(st.text("abé", min_size=1, max_size=2)))
def test_dedupe_retains_first_occurrence(texts):
    corpus = Corpus(texts=texts, dedupe=True)
    assert read_paragraphs(corpus) == list(dict.fromkeys(texts))
    assert corpus.report.duplicate_count == len(texts) - len(set(texts))


def test_dedupe_spans_files_layouts_and_blocks(tmp_path):
    write_file(tmp_path / "a.txt", LINES * 4000)
    write_file(tmp_path / "b.txt", WRAPPED)
    assert read_paragraphs(Corpus([tmp_path], dedupe=True)) == PROSE
    with pytest.raises(OutputError, match="nowhere"):
        list(Corpus([tmp_path], dedupe=True).iter_blocks(tmp_path / "nowhere", lambda _: None))


@given(st.text("a\r\né"))
def test_normalize_newlines_matches_reference(text):
    assert normalize_newlines(text.encode()).decode() == re.sub(r"\r\r\n|\r\n|\r", "\n", text)


@settings(max_examples=500)
@given(st.lists(st.text(f"aé’à\0 \t\x1e\x85\xa0\u2009\u3000{HYPHENS}", max_size=5)))
def test_unwrap_lines_matches_str_strip(lines):
    expected = [line + ("\r" if line[-1] in HYPHENS else " ") if line else "\n" for line in map(str.strip, lines)]
    assert unwrap_lines("".join(f"{line}\n" for line in lines).encode()).decode() == "".join(expected)


SERIALIZERS = {
    "unchanged": lambda text: text,
    "BOM": lambda text: "\ufeff" + text,
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR CR LF": lambda text: text.replace("\n", "\r\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("use_stdin", [False, True])
@pytest.mark.parametrize("variant", SERIALIZERS)
@pytest.mark.parametrize("kind", SAMPLES, ids="-".join)
def test_paragraphs_are_independent_of_format_and_buffer_size(tmp_path, monkeypatch, use_stdin, kind, variant):
    for size in [streams.BUFFER_SIZE, 1, 2, 7]:
        monkeypatch.setattr(streams, "BUFFER_SIZE", size)
        content = SERIALIZERS[variant](SAMPLES[kind])
        corpus = read_from_pipe(monkeypatch, content) if use_stdin else Corpus(write_file(tmp_path / "a.txt", content))
        assert read_paragraphs(corpus) == PROSE
        assert [(source.format, source.layout) for source in corpus.report.sources] == [kind]
