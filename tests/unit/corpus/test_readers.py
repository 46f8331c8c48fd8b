"""Tests the invariants of all readers, and the readers for plain text and records."""

import bz2
import csv
import os
import sys
import tarfile
import textwrap
import threading

import pytest

from multicue.corpus import FORMATS, Corpus, Source, chunking, formats, limits, read_leipzig_rows
from multicue.errors import ArgumentError, InputError
from tests.helpers.corpus_reading import (
    LINES,
    PROSE,
    SAMPLES,
    SENTENCES,
    WIKI_RECORD,
    WRAPPED,
    read_file,
    read_from_pipe,
    read_paragraphs,
    to_jsonl,
    write_file,
)


@pytest.fixture(params=["file", "stdin"])
def corpus_factory(request, tmp_path, monkeypatch):
    """Return a factory for a Corpus that reads a .txt file or stdin, so that the format is detected from content."""
    if request.param == "stdin":
        return lambda content, **options: read_from_pipe(monkeypatch, content, **options)
    return lambda content, **options: Corpus([write_file(tmp_path / "data.txt", content)], **options)


@pytest.mark.parametrize("kind", SAMPLES, ids="-".join)
def test_concatenated_files_yield_no_headers_or_ids(corpus_factory, kind):
    paragraphs = read_paragraphs(corpus_factory(f"\ufeff{SAMPLES[kind]}\n\ufeff{SAMPLES[kind]}"))
    assert [paragraph.strip("\ufeff ") for paragraph in paragraphs if paragraph != "\ufeff"] == PROSE * 2


@pytest.mark.parametrize(
    "text",
    [
        "Ziri is resting in the shade.\nI will tell Jamal tomorrow.\n\nHe pushed me into the water.\nIt was cold.\n",
        "the dark coffee beans of arabia\nthe sweet black tea from assam\n\nmilk and sugar for the children\n" * 9,
        "A chatterbox is a kind of orchid\nAlbatrosses have long wings.\n",
        "Well, yes\nWell, no\nOh, perhaps\n",
        "<unk> is a token\n<bob> hello there\n",
        "[1] A note.\n[Illustration]\n",
        "\tAn indented line.\n\tAnd another.\n\tAnd a third.\n",
        "text\nmore words\n",
        "Text, images and sound\n" + "The dark coffee is hot, and the milk is cold.\n" * 30,
        "tea\nmilk\nsugar\n",
        "Chapter 1\nChapter 2\nChapter 3\n",
        "2 eggs\n1 cup of flour\n500 g sugar\n",
        "Tea\n---\nHe said ``yes'' and ``no''.\n",
        "1 tea\n2 milk\n3 sugar\n",
        "12 men came home.\n300 stayed.\n7 were lost.\n",
        "MAX_SIZE\nMIN_SIZE\nPAGE_SIZE\n",
        "and/or he/she km/h\n",
        "# of cups\nthree\n",
        "1,000 men came\n2,500 stayed\n",
        "1984, a cold year.\n1985, a warm one.\n",
        "From: the kitchen\nSubject: tea\nIt is ready.\n",
        "The rain falls\nOn grey roofs\n. . .\nAnd nobody comes\n",
        "Wait\n. . .\nHe came in at last.\n",
        "a stray\0NUL in किताब cafe\u0301\n",
    ],
)
def test_plain_lines_are_detected_as_text(corpus_factory, text):
    assert read_paragraphs(corpus_factory(text)) == [line.strip() for line in text.split("\n") if line]


def test_layout_option_overrides_detection(corpus_factory):
    assert read_paragraphs(corpus_factory(WRAPPED, layout="lines")) == [line for line in WRAPPED.split("\n") if line]
    assert read_paragraphs(corpus_factory("a\nb\n \nc", layout="wrapped")) == ["a b", "c"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be"])
def test_encoding_option_is_applied(corpus_factory, encoding):
    assert read_paragraphs(corpus_factory(LINES.encode(encoding), encoding=encoding)) == PROSE


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"caf\xe9 au lait", r"not utf-8 \(near b'caf\\xe9.*--encoding"),
        (b"fine\n" * 2000 + b"caf\xc3", "not utf-8"),
        ("dark coffee".encode("utf-16-le"), "binary, or not utf-8.*utf-16"),
        (b"%PDF-1.4\n1 0 obj", "PDF"),
        (b"MULTICUE\1\0", "index or model"),
        ("<?xml version='1.0'?>\n<title>Tea", "XML"),
        ("<page>\n<text>Tea</text>\n</page>", "XML"),
        ('Tea\n<w pos="NN">tea</w> and <w>milk</w>', "XML"),
        ("green tea\t52\nblack tea\t31\nred tea\t2\n", "list of counts"),
        ("52\tgreen tea\n31\tblack tea\n2\tred tea\n", "list of counts"),
        ("   5200 tea\n     31 milk\n     31 jam\n", "list of counts"),
        ("word,count\ntea,52\nmilk,31\n", "list of counts"),
        ("1\ttea\t52\n2\tmilk\t31\n3\tjam\t2\n", "list of counts"),
        ("green tea\t1990\t52\t30\ngreen tea\t1991\t60\t35\n", "list of counts"),
        ("green tea\t1990,52,30\t1991,60,35\nred tea\t1990,2,2\n", "list of counts"),
        ("red tea 9\nold tea 7\nhot tea 2\n", "list of counts"),
        ("black tea 4\ngreen tea 17\nmint tea 2\nred tea 9\nwhite tea 1\n", "list of counts"),
        ("40 red tea\n9 old tea\n7 hot tea\n2 my tea\n2 no tea\n", "list of counts"),
        ("\n\\data\\\nngram 1=1\n\n\\1-grams:\n-0.1 tea\n", "language model"),
        ("tea 0.1 -0.2 0.3\njam -0.5 0.1 -0.7\n", "word vectors"),
        ("Subject: Tea\nFrom: Ann <ann@example.org>\n\nth=C3=A9", "e-mail"),
        ("From ann Mon Jan  1 10:00:00 2024\nFrom: ann@example.org\nDate: today\n\nTea", "e-mail"),
        ("{1}{50}Green tea\n{51}{90}Jam\n", "timed text"),
        ("[ti:Tea]\n[00:01.00]Green tea\n[00:02.00]Jam\n", "timed text"),
        ('{"text": "tea"}\n{"body": "We sell tea by the pound."}\n', "line 2 has no field 'text'.*'body'"),
        ('{"body": "We sell tea by the pound."}\n{"text": "tea"}\n', "line 1 has no field 'text'.*'body'"),
        ('[{"text": "tea"}]', "JSON, not JSON Lines"),
        ('{\n  "text": "tea"\n}', "JSON, not JSON Lines"),
        ('["tea", "milk"]', "JSON, not JSON Lines"),
        ('{"id": 1, "body": "tea"}\n', "no field 'text', only 'id', 'body'.*--fields"),
        ("id,body\n1,tea\n2,milk\n", "no field 'text', only 'id', 'body'.*--fields"),
        ("1\teng\tTea.\n2\teng\tMilk.\n3\teng\tJam.\n", "no field 'text'"),
        ('{"text": "tea"}\n{"text": "mi', "line 2 is not valid JSON"),
        ('{"text": "tea"}\n3\n', "line 2 must be a JSON object, not int"),
        ('{"text": {"en": "tea"}}\n', "line 1: field 'text' must be text, not dict"),
        ("id,text\n1,tea\n2,milk, sugar\n", "line 3 .*expected 2 cells, got 3"),
        ('id,text\n1,"tea\n2,milk\n', "malformed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_unreadable_content_reports_file_and_cause(corpus_factory, content, cause):
    with pytest.raises(InputError, match=rf"^cannot read (standard input|\S*data.txt): .*{cause}"):
        read_paragraphs(corpus_factory(content))


def test_format_type_lists_every_reader():
    assert sorted(FORMATS) == sorted(["auto", *(reader.format for reader in formats._READERS)])


def test_format_text_reads_verbatim(corpus_factory):
    for content in "<p>tea</p> &amp; http://example.org", "tea 52\nmilk 31\njam 2":
        assert read_paragraphs(corpus_factory(content, format="text")) == content.split("\n")


@pytest.mark.parametrize("bom_encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_bom_overrides_encoding_option(tmp_path, bom_encoding):
    write_file(tmp_path / "a.txt", "café’s".encode(bom_encoding))
    write_file(tmp_path / "b.txt", "café".encode("cp1252"))
    assert read_paragraphs(Corpus(tmp_path, encoding="cp1252")) == ["café’s", "café"]


def test_closed_stdin_raises(monkeypatch):
    corpus = read_from_pipe(monkeypatch, "tea")
    sys.stdin.close()
    for stdin in sys.stdin, None:
        monkeypatch.setattr(sys, "stdin", stdin)
        with pytest.raises(InputError, match=r"^cannot read standard input: the stream is closed$"):
            read_paragraphs(corpus)


@pytest.mark.parametrize(
    "content",
    [
        to_jsonl([{"body": "beans", "title": "Dark"}, {"title": None, "body": ["green", "tea"]}, {"id": 3}]),
        "body,n,title\nbeans,1,Dark\n,,\ngreen tea,2\n",
        "Exported today\n\n Title ;BODY\nDark;beans\n;green tea\n",
        "title\tbody\nDark\t<p>beans</p>\n\t<i>green</i> tea\n",
    ],
)
def test_fields_are_joined_in_option_order(corpus_factory, content):
    assert read_paragraphs(corpus_factory(content, fields=["title", "body"])) == ["Dark | beans", "green tea"]
    with pytest.raises(InputError, match="no field 'titel'"):
        read_paragraphs(corpus_factory(content, fields=["titel", "body"]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Green Tea\n\nblack coffee", "Green Tea | black coffee"),
        ("Green Tea\r\n \r\nblack coffee", "Green Tea | black coffee"),
        ("Green tea\nBlack coffee is bitter.", "Green tea | Black coffee is bitter."),
        ("We like green\n  tea\nBlack coffee", "We like green tea | Black coffee"),
        (textwrap.fill(PROSE[2], 42), PROSE[2]),  # One wrapped line starts with an upper-case letter.
        ("the whole har-\nvest", "the whole harvest"),
        ("<h1>Tea</h1><script>run()</script><p>Milk<br>jam", "Tea | Milk | jam"),
        ("tea\ud83dpot \ude00", "tea pot"),
        ("tea \ud83d\npot", "tea pot"),
        ("<ruby>tea<rt>cha</rt></ruby>", "tea"),
        (["Green tea", "black coffee"], "Green tea | black coffee"),
    ],
)
def test_record_text_has_sentence_breaks_at_boundaries(tmp_path, text, expected):
    assert read_file(tmp_path / "a.jsonl", to_jsonl([{"text": text}])) == [expected]


def test_table_with_padded_cells_is_detected(corpus_factory):
    assert read_paragraphs(corpus_factory("id, text\n7, green tea\n3, milk\n")) == ["green tea", "milk"]
    assert read_paragraphs(corpus_factory("text,label\ngreen tea,1\nmilk,0\njam,0\n")) == ["green tea", "milk", "jam"]


def test_unquoted_tsv_preserves_quotes(corpus_factory):
    texts = ['"An open quote.', '"Yes," he said.', 'It closes."', '"Open again.']
    assert read_paragraphs(corpus_factory("id\ttext\n" + "".join(f"1\t{text}\n" for text in texts))) == texts


def test_single_column_table_is_read(tmp_path):
    assert read_paragraphs(Corpus([write_file(tmp_path / "a.csv", 'text\n"tea, milk"\n')])) == ["tea, milk"]
    assert read_paragraphs(Corpus([write_file(tmp_path / "a.tsv", "text\ntea, milk\n")])) == ["tea, milk"]


def test_long_cell_does_not_modify_global_csv_limit(corpus_factory):
    assert read_paragraphs(corpus_factory("id,text\n1," + "a" * 200_000)) == ["a" * 200_000]
    assert csv.field_size_limit() == 128 << 10


def test_tag_count_is_limited_by_memory(tmp_path):
    with pytest.raises(InputError, match=r"of 100,000 tags exceeds .* --memory 69M$"):
        read_file(tmp_path / "a.html", "<p>" * 100_000, memory=1)


def test_infinite_record_is_rejected(monkeypatch):
    monkeypatch.setattr(limits, "_MAX_MEASURED_CHARS", 1 << 21)
    with pytest.raises(InputError, match="longer than 2,097,152 characters"):
        list(chunking.align_to_lines(iter(lambda: "a" * 9999, None), memory=1))


def test_wikiextractor_reads_json_and_strips_markup(corpus_factory):
    for text in "\n".join(PROSE[1:]), LINES:
        assert read_paragraphs(corpus_factory(to_jsonl([WIKI_RECORD | {"text": text}]))) == PROSE
    escaped_document = '<doc id="7" url="u" title="T">\nR&amp;D in &lt;a href="x"&gt;tea&lt;/a&gt;<br>1 &lt; 2\n</doc>'
    assert read_paragraphs(corpus_factory(escaped_document)) == ["R&D in tea | 1 < 2"]
    placeholder_document = (
        '<doc id="7" url="u" title="T">\nTea formula_12 &amp;amp; milk\n&lt;ref name="a" /&gt;__NOTOC__\n</doc>'
    )
    assert read_paragraphs(corpus_factory(placeholder_document)) == ["Tea | & milk"]
    assert read_paragraphs(corpus_factory('<doc id="7" url="u" title="T">Green tea</doc>')) == ["Green tea"]


@pytest.fixture
def download_directory(tmp_path):
    directory = tmp_path / "eng_10K"
    tables = {"sentences.txt": SENTENCES, "words.txt": '1\t"\t9\n2\ttea\t3\n', "co_s.txt": "", "import.sql": "LOAD"}
    for suffix, content in tables.items():
        write_file(directory / f"eng_10K-{suffix}", content)
    with tarfile.open(tmp_path / "eng_10K.tar.gz", "w:gz") as archive:
        archive.add(directory, directory.name)
    return directory


@pytest.mark.parametrize("name", ["eng_10K", "eng_10K.tar.gz", "eng_10K/eng_10K-sentences.txt"])
def test_leipzig_download_is_read_from_directory_archive_or_file(download_directory, name):
    path = download_directory.parent / name
    assert read_paragraphs(Corpus([path])) == PROSE
    assert list(read_leipzig_rows(path, "-words.txt")) == [("1", '"', "9"), ("2", "tea", "3")]
    with pytest.raises(InputError, match=r"\*-co_n.txt"):
        list(read_leipzig_rows(path, "-co_n.txt"))


def test_leipzig_ids_are_removed_and_unnumbered_prose_is_preserved(tmp_path):
    content = "It is news.\n1\tStrong tea.\n2.0\tDark coffee.\n1,003\tWarm milk.\n"
    assert read_file(tmp_path / "a.txt", content) == ["It is news.", "Strong tea.", "Dark coffee.", "Warm milk."]


@pytest.mark.parametrize("title", [[], [["News 2020"], ["Exported today", ""], []]])
@pytest.mark.parametrize(
    ("delimiter", "quoting"),
    [(",", csv.QUOTE_MINIMAL), (";", csv.QUOTE_MINIMAL), (",", csv.QUOTE_ALL), ("\t", csv.QUOTE_NONE)],
)
def test_leipzig_sentences_exported_by_spreadsheet_are_read(tmp_path, title, delimiter, quoting):
    sentences = ["Tea, then jam.", "12 cups; no more.", "It is hot."] if quoting == csv.QUOTE_NONE else PROSE
    with (tmp_path / "a.txt").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([*title, *enumerate(sentences, 1)])
    assert read_paragraphs(Corpus(tmp_path)) == sentences


def test_leipzig_tables_are_excluded_only_with_matching_sentences(download_directory):
    unrelated_path = write_file(download_directory / "my-words.txt", "tea")
    assert Corpus(sorted(download_directory.iterdir())).files == [
        download_directory / "eng_10K-sentences.txt",
        unrelated_path,
    ]


def test_truncated_leipzig_archive_raises(download_directory):
    path = download_directory.with_suffix(".tar.gz")
    for length in -1, -200:
        with pytest.raises(InputError, match="truncated"):
            read_paragraphs(Corpus([write_file(path.with_name("cut.tar.gz"), path.read_bytes()[:length])]))


def test_directories_are_read_in_order_and_each_file_once(tmp_path):
    for name in "b.txt", "a/z.txt", "a/.hidden", ".git/config", "out.log", "spill/0":
        write_file(tmp_path / name, name)
    write_file(tmp_path / "old.index", b"MULTICUE\0\xff")
    (tmp_path / "a/loop").symlink_to(tmp_path)
    (tmp_path / "c.txt").symlink_to(tmp_path / "b.txt")
    corpus = Corpus([tmp_path, str(tmp_path / "b.txt")], skip=[tmp_path / name for name in ("out.log", "spill", "new")])
    assert read_paragraphs(corpus) == ["a/z.txt", "b.txt"]
    assert corpus.report.sources == [Source("z.txt", "text", "lines"), Source("b.txt", "text", "lines")]


def test_missing_empty_and_unreadable_paths_raise(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.txt: No such file"):
        Corpus([tmp_path / "nowhere.txt"])
    with pytest.raises(InputError, match="empty"):
        Corpus([tmp_path])
    corpus = Corpus([path := write_file(tmp_path / "a.txt", "tea")])
    path.unlink()
    path.mkdir()  # A permission change would have no effect for root.
    with pytest.raises(InputError, match=r"cannot read .*a\.txt"):
        read_paragraphs(corpus)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="requires os.mkfifo")
def test_compressed_pipe_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[bz2.compress(LINES.encode())], daemon=True).start()
    corpus = Corpus([pipe])
    assert (corpus.size, read_paragraphs(corpus)) == (None, PROSE)


def test_texts_are_read_and_validated():
    assert read_paragraphs(Corpus(texts=iter(["a b", "", "c\rd", WRAPPED]))) == ["a b", "c", "d", *PROSE]
    assert read_paragraphs(Corpus(texts="dark coffee")) == ["dark coffee"]
    with pytest.raises(InputError, match="lone surrogate"):
        read_paragraphs(Corpus(texts=["a\udc80"]))
    with pytest.raises(ArgumentError, match="item 2 is bytes"):
        read_paragraphs(Corpus(texts=["a", b"b"]))


@pytest.mark.parametrize(
    "options",
    [
        {"format": "pdf"},
        {"layout": "wide"},
        {"encoding": "hex"},
        {"format": "text", "fields": ["a"]},
        {"paths": [""]},
        {"column": "tag"},
        {"column": "lemma"},
        {"include": [1]},
        {"dedupe": "false"},
    ],
)
def test_invalid_options_raise_in_constructor(options):
    with pytest.raises(ArgumentError):
        Corpus(texts=[], **options)


def test_long_paragraph_is_split_at_sentence_end_or_space(monkeypatch):
    monkeypatch.setattr(chunking, "MAX_PARAGRAPH_BYTES", 12)
    corpus = Corpus(texts=["Go on. a b c d e f g h", "x" * 12, "y" * 13])
    assert read_paragraphs(corpus) == ["Go on.", "a b c d e f", "g h", "x" * 12, "y" * 12, "y"]
    assert corpus.report.split_paragraph_count == 2


def test_malformed_first_leipzig_row_is_not_skipped_as_title(tmp_path):
    content = "1\tGreen tea\tand cake\n2\tDark coffee.\n3\tWarm milk.\n"
    assert read_file(tmp_path / "a.txt", content, format="leipzig") == [
        "Green tea and cake",
        "Dark coffee.",
        "Warm milk.",
    ]
