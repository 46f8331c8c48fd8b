"""Markdown. It is rendered to HTML, so that the HTML reader handles both the Markdown and its embedded HTML."""

import re
from collections import Counter
from collections.abc import Iterator

lazy import pyromark

from multicue.corpus.document import Document
from multicue.corpus.formats.html import NON_TEXT_TAGS, extract_text
from multicue.corpus.formats.markdown_dialects import convert_to_commonmark

_MARKDOWN_START = re.compile(r"\s*#{1,3} \S|---\n[\w-]+:")  # Matches a heading or front matter.
_MARKDOWN_INDICATORS = ("\n```", "](")  # These substrings indicate a code fence or a link.
# Without an end tag, each of these elements would hide the remainder of the document.
_UNRENDERED_TAGS = {*NON_TEXT_TAGS.split(), "noembed", "noframes", "plaintext", "xmp"}
_UNRENDERED_START_TAG = re.compile(rf"<(?:{'|'.join(sorted(_UNRENDERED_TAGS))})[\s>]", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*+)[^<>]*+>")


def is_match(document: Document) -> bool:
    """Return True if `document` is Markdown and fits in `head`. A longer file is more likely a mixed corpus."""
    head = document.head
    if not (document.is_head_complete and _MARKDOWN_START.match(head)):
        return False
    return any(indicator in head for indicator in _MARKDOWN_INDICATORS)


def read_text(document: Document) -> Iterator[str]:
    options = (
        pyromark.Options.ENABLE_TABLES
        | pyromark.Options.ENABLE_FOOTNOTES
        | pyromark.Options.ENABLE_STRIKETHROUGH
        | pyromark.Options.ENABLE_TASKLISTS
        | pyromark.Options.ENABLE_GFM
    )
    source = convert_to_commonmark(document.read_all())
    markup = pyromark.html(source, options=options, broken_link_callback=_resolve_broken_link)
    yield extract_text(_remove_unclosed_tags(markup), document.options.memory, select_main=False)


def _resolve_broken_link(_link: object) -> tuple[str, str]:
    """Return an empty URL and title, so that a reference defined in another file is still rendered as a link."""
    return "", ""


def _remove_unclosed_tags(markup: str) -> str:
    """Remove each start tag in _UNRENDERED_TAGS that is unclosed in its parent, as in "Write a <select> tag"."""
    if not _UNRENDERED_START_TAG.search(markup):
        return markup
    stack: list[tuple[str, int]] = []  # (name, offset) of each open element.
    open_counts: Counter[str] = Counter()
    unclosed_tags = []
    for tag in _TAG.finditer(markup):
        name = tag[2].lower()
        if not tag[1]:
            stack.append((name, tag.start()))
            open_counts[name] += 1
        elif open_counts[name]:
            while (open_tag := stack.pop())[0] != name:
                open_counts[open_tag[0]] -= 1
                unclosed_tags.append(open_tag)
            open_counts[name] -= 1
    offsets = {offset for name, offset in unclosed_tags + stack if name in _UNRENDERED_TAGS - {"rp", "rt"}}
    return _TAG.sub(lambda tag: " " if tag.start() in offsets else tag[0], markup)
