"""Part-of-speech-tagged running text, such as Strong_JJ tea_NN or the Brown corpus's Strong/jj tea/nn."""

import re
from collections.abc import Iterator

from multicue.corpus.document import Document
from multicue.corpus.formats.titles import count_title_lines, iter_body_blocks
from multicue.corpus.formats.tokens import detokenize_text
from multicue.corpus.layout import unwrap_blocks

_SAMPLE_CHARS = 2000
_TAG_PATTERNS = {
    separator: re.compile(rf"{separator}(?<=\S{separator})[^\s{separator}]{{1,20}}(?!\S)") for separator in "_/"
}
_TAGGED_PUNCTUATION = re.compile(r"[.,!?。，][_/]\S+")


def is_match(document: Document) -> bool:
    """Return True if 80% of the tokens are tagged. A list of paths or constants has no tagged punctuation."""
    text = document.head[:_SAMPLE_CHARS]
    if "_" not in text and "/" not in text:
        return False
    tag_pattern = _select_tag_pattern(document)
    title_count = count_title_lines(document.sample_lines, tag_pattern.search)
    text = "\n".join(document.sample_lines[title_count:])[:_SAMPLE_CHARS] if title_count else text
    tokens, tags = text.split(), tag_pattern.findall(text)
    if len(tags) < max(0.8 * len(tokens), 3):
        return False
    has_long_lines = len(tokens) >= 3 * len(text.strip().split("\n"))
    return any(map(_TAGGED_PUNCTUATION.fullmatch, tokens)) or (has_long_lines and "".join(tags).isupper())


def read_text(document: Document) -> Iterator[str | bytes]:
    tag_pattern = _select_tag_pattern(document)
    tagged_blocks = iter_body_blocks(document, count_title_lines(document.sample_lines, tag_pattern.search))
    blocks = (detokenize_text(tag_pattern.sub("", block)) for block in tagged_blocks)
    return unwrap_blocks(map(str.encode, blocks), document.head_utf8) if document.layout == "wrapped" else blocks


def _select_tag_pattern(document: Document) -> re.Pattern[str]:
    return _TAG_PATTERNS[max(_TAG_PATTERNS, key=document.head[:_SAMPLE_CHARS].count)]
