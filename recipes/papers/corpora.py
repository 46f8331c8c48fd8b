"""The three corpora: their repositories, and the rules that select their prose paragraphs."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from typing import NamedTuple

from multicue.corpus.chunking import batch_texts
from multicue.corpus.cleaning import strip_all_tags, unescape_entities
from multicue.corpus.dedupe import remove_duplicates
from multicue.corpus.document import Document, ReadOptions
from multicue.corpus.formats import text as plain_text
from multicue.corpus.formats import wikiextractor
from multicue.utils.atomic import Output
from recipes.papers.repositories import Repository, SourceFile

MIN_PARAGRAPH_WORDS = 5

_ARTICLE = re.compile(r'^<doc id=.*? title="(?P<title>.*)">\r?$(?s:.*?)</doc>', re.MULTILINE)
_FINAL_PUNCTUATION = tuple('.!?:)"”')  # Headings, list items and table cells do not end with these characters.
# These substrings identify template and table syntax, citations, style sheets, TeX and hatnotes.
_WIKI_MARKUP = ("{{", "||", "ISBN", "doi:", "Retrieved ", ".mw-", "\\", "redirect here", "redirects here")
_WIKI_NOTE_PREFIXES = ("^", "This article", "Main article")
_FOOTNOTE_MARK = re.compile(r"\[[\w ?]{1,20}\]")  # Matches "[12]" and "[citation needed]".
# These substrings identify production notes, links, tables and dot leaders.
_BOOK_MARKUP = ("utenberg", "ranscriber", "Proofread", "Produced by", "etext", "http", "|", ".....")
_COPYRIGHT_NOTICE, _NOTICE_CHARS = "COPYRIGHTED Project Gutenberg", 30_000
# These authors' works are not in the public domain in every country. The spellings match the file names.
_EXCLUDED_AUTHORS = (
    "Agatha Christie",
    "Aldous Huxley",
    "Asimov",
    "Bertrand Russell",
    "Ezra Pound",
    "Kindred Dick",
    "Maugham",
    "Robert Frost",
    "Sir Winston Churchill",
    "T S Eliot",
    "Toynbee",
    "Waldo Burgess",
    "Wodehouse",
)


def read_wikiextractor_files(files: Iterable[SourceFile]) -> Iterator[str]:
    """Yield the prose paragraphs of `files`. Articles are deduplicated by title, because the dumps overlap."""
    titles: set[str] = set()
    for file in files:
        articles = []
        for article in _ARTICLE.finditer(file.text):
            if article["title"] not in titles:
                titles.add(article["title"])
                articles.append(article[0])
        document = Document("\n".join(articles), ReadOptions(), PurePath())
        yield from _select_wiki_prose(b"".join(wikiextractor.read_text(document)).decode())


def read_article_files(files: Iterable[SourceFile]) -> Iterator[str]:
    for file in files:
        yield from _select_wiki_prose(strip_all_tags(unescape_entities(file.text)))


def read_book_files(files: Iterable[SourceFile]) -> Iterator[str]:
    for path, text in files:
        if _contains_any(path, _EXCLUDED_AUTHORS) or _COPYRIGHT_NOTICE in text[:_NOTICE_CHARS]:
            continue
        document = Document(text, ReadOptions(layout="wrapped"), PurePath())
        for paragraph in b"".join(plain_text.read_text(document)).decode().split("\n"):
            if not (paragraph.isupper() or _contains_any(paragraph, _BOOK_MARKUP)):
                yield paragraph.replace("--", "—").replace("_", "")  # Underscores mark italics.


def _select_wiki_prose(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        paragraph = _FOOTNOTE_MARK.sub("", line).strip()
        is_markup = line.startswith(_WIKI_NOTE_PREFIXES) or _contains_any(line, _WIKI_MARKUP)
        if paragraph.endswith(_FINAL_PUNCTUATION) and not is_markup:
            yield paragraph


def _contains_any(text: str, substrings: Iterable[str]) -> bool:
    return any(map(text.__contains__, substrings))


class CorpusRecipe(NamedTuple):
    read_paragraphs: Callable[[Iterable[SourceFile]], Iterator[str]]
    repositories: list[Repository]


CORPORA = {
    "wikipedia-core.txt": CorpusRecipe(
        read_wikiextractor_files,
        [
            Repository(
                "JohanMadsen/02807_Project", "acb54d6bfce26289b151b0b1a91ed74acbaf6774", "Data/Dataset1/A./wiki_"
            ),
            Repository("jason-feng/wikiVisual", "1c0fac92f29f17c1603bfffbe864e0dfdff66897", "text/A./wiki_"),
        ],
    ),
    "wikipedia-linked.txt": CorpusRecipe(
        read_article_files,
        [
            Repository(
                "cabosanlucas/document_similarity_using_tfidf",
                "566d578638605d937cd1282dbf1975eb825896ef",
                "data/.*txt$",
            ),
            Repository("kirito-0512/data", "433692870f44bcac3c97d2dc93a2d6b3dc852ab8", "dump/.*txt$"),
        ],
    ),
    "books.txt": CorpusRecipe(
        read_book_files,
        [
            Repository(
                "LuEE-C/FewShotAuthorClassificationMetaLearning",
                "4c84f818a17dc19b592dbcd0fa004f2c6df8116a",
                "Gutenberg/txt/.*___",
            )
        ],
    ),
}


def write_corpus(paragraphs: Iterable[str], output: Output) -> int:
    """Write the unique `paragraphs` of at least MIN_PARAGRAPH_WORDS words, one per line. Return the word count."""
    lines = (" ".join(words) for words in map(str.split, paragraphs) if len(words) >= MIN_PARAGRAPH_WORDS)
    word_count = 0
    with output.open() as file:
        for block, _ in remove_duplicates(map(str.encode, batch_texts(lines)), output.target.parent):
            file.write(block)
            word_count += block.count(b" ") + block.count(b"\n")
    return word_count
