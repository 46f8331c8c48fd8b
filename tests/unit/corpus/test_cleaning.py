"""Tests the removal of entities, tags, URLs, e-mail addresses, line-final hyphens and Gutenberg boilerplate."""

import pytest

import multicue
from multicue.corpus import Corpus, streams
from tests.helpers.corpus_reading import LINES, PROSE, read_file, read_paragraphs, to_jsonl, write_file


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tea &amp; caf&eacute; &amp;amp; it&#39;s &#x201C;fine&quot;", "Tea & café & it's “fine\""),
        ("R&D; AT&T &copy=1 &notaword;", "R&D; AT&T &copy=1 &notaword;"),
        ("see https://example.org/a_b?x=1&amp;y=é#top or (ftp://example.org/a) now", "see | or ( | now"),
        ("at www.example.org/tea today", "at | today"),
        ("write to ann.lee+tea@mail.example.org or @ann", "write to | or @ann"),
        ("awww.so and/or 1/2 tea@5 react@18.2.0", "awww.so and/or 1/2 tea@5 react@18.2.0"),
        ("Good<br /><br />Bad t<b>e</b>a &lt;i&gt;now&lt;/i&gt;", "Good | Bad tea now"),
        ("\x1b[1;32mGreen\x1b[0m tea", "Green tea"),
        ("<unk> is Vec<T> if 1 < 2", "<unk> is Vec<T> if 1 < 2"),
    ],
)
def test_every_format_is_cleaned(tmp_path, text, expected):
    assert read_paragraphs(Corpus(texts=["Jam", text])) == ["Jam", expected]
    assert read_file(tmp_path / "a.txt", f"Jam\n{text}") == ["Jam", expected]
    assert read_file(tmp_path / "a.jsonl", to_jsonl([{"text": text}])) == [expected]
    assert read_file(tmp_path / "a.csv", f"id,text\n1,{text}") == [expected]


def test_sentence_break_splits_ngrams_but_not_paragraphs(tmp_path):
    path = write_file(tmp_path / "a.csv", "title,body\nGreat phone,battery http://example.org lasts long\n")
    index = multicue.build(path, tmp_path / "a.index", fields=["title", "body"], language="en")
    assert [index.count(pair) for pair in ("phone battery", "battery lasts", "lasts long")] == [0, 0, 1]
    assert index.info()["corpus"]["paragraphs"] == 1


@pytest.mark.parametrize(
    ("wrapped_text", "expected"),
    [
        ("the govern-\nment and the har- \n  vest", "the government and the harvest"),
        ("a well-\nknown rabbit-\nhole", "a well-known rabbit-hole"),
        ("in Eng-\nland an Anglo-\nSaxon", "in England an Anglo-Saxon"),
        ("die Regie-\nrung", "die Regierung"),
        ("a pipe-\nstem or pipestem", "a pipestem or pipestem"),
        ("tea\u00ad\ncup and har\u2010\nvest", "teacup and harvest"),
        ("wait--\nand 1990-\n95", "wait-- and 1990- 95"),
    ],
)
def test_line_final_hyphens_are_resolved(tmp_path, monkeypatch, wrapped_text, expected):
    for buffer_size in streams.BUFFER_SIZE, 1:
        monkeypatch.setattr(streams, "BUFFER_SIZE", buffer_size)
        monkeypatch.setattr("multicue.corpus.document.HEAD_SIZE", 26)
        [paragraph] = read_file(tmp_path / "a.txt", wrapped_text, layout="wrapped")
        assert paragraph.replace("- ", "-") == expected.replace("- ", "-")


HEADER = """The Project Gutenberg eBook of Tea

It costs nothing.

*** START OF THE PROJECT GUTENBERG EBOOK TEA ***

"""
LEGACY_HEADER = (
    "**The Project Gutenberg Etext of Tea**\n\n*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.1*END*\n\n"
)
LICENSE_FOOTER = (
    "\nEnd of Project Gutenberg's Tea\n\n*** END OF THIS PROJECT GUTENBERG EBOOK TEA ***\n\n"
    + "You may copy it.\n" * 1000
    + "Read more about Project Gutenberg and its newsletter.\n\n"
)


@pytest.mark.parametrize("repeat_count", [1, 1000])
@pytest.mark.parametrize("header", [HEADER, LEGACY_HEADER], ids=["new", "old"])
def test_only_gutenberg_boilerplate_is_removed(tmp_path, header, repeat_count):
    book = header + LINES * repeat_count + LICENSE_FOOTER
    expected = ["My notes", *PROSE * 2 * repeat_count, "More notes"]
    assert read_file(tmp_path / "a.txt", f"My notes\n{book}{book}More notes") == expected
    assert read_paragraphs(Corpus(texts=["My notes", book, book, "More notes"])) == expected


def test_gutenberg_boilerplate_is_removed_from_html_and_records(tmp_path):
    assert read_file(tmp_path / "a.html", f"<pre>{HEADER}</pre><p>Green tea<pre>{LICENSE_FOOTER}</pre>") == [
        "Green tea"
    ]
    assert read_file(tmp_path / "a.jsonl", to_jsonl([{"text": f"{HEADER}Tea\n{LICENSE_FOOTER}"}] * 2)) == ["Tea"] * 2


def test_prose_about_project_gutenberg_is_preserved():
    assert read_paragraphs(Corpus(texts=["Project Gutenberg began in 1971."])) == ["Project Gutenberg began in 1971."]


def test_dehyphenation_uses_file_vocabulary_when_head_splits_a_character(tmp_path):
    prefix = "Der Zug fährt über's Feld. Ein Zug-\nfeld und über-\nfährt, überfährt.\n\n"
    for padding in ("", "x"):
        paragraphs = read_file(tmp_path / "a.txt", prefix + padding + "é " * 100_000, layout="wrapped")
        assert paragraphs[0].endswith("Ein Zug- feld und überfährt, überfährt.")
