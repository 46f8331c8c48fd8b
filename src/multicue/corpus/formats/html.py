"""HTML and XHTML: the rendered text, without navigation or code blocks. Each block element is a paragraph."""

import codecs
import re
from collections.abc import Iterator

lazy from selectolax.lexbor import LexborHTMLParser, LexborNode
lazy from w3lib.encoding import html_body_declared_encoding

from multicue.corpus.cleaning import BLOCK_TAGS, BREAK_TAGS
from multicue.corpus.document import Document
from multicue.corpus.errors import NotProseError
from multicue.corpus.formats.xhtml import MalformedXmlError, convert_xhtml_to_html
from multicue.corpus.limits import get_max_item_count, make_budget_error
from multicue.errors import InputError
from multicue.text.characters import SENTENCE_BREAK

# Elements whose content is not extracted.
NON_TEXT_TAGS = (
    "audio button canvas iframe math nav noscript rp rt script select style svg template textarea title video"
)

_BYTES_PER_TAG = 720  # Twice the memory usage per tag measured on a page that contains only tags.
_XHTML_SUFFIXES = (".xhtml", ".xht")
_HTML_START = re.compile(
    r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE | re.DOTALL
)
_XML_ENCODING_DECLARATION = re.compile(rb"<\?xml[^>]*encoding[^>]*>")
_XHTML_START = re.compile(r"\s*<\?xml")
# The HTML parser ignores the slash of a self-closing tag, so such an element would contain the remainder of the page.
_SELF_CLOSING_TAG = re.compile(rf"<({'|'.join(NON_TEXT_TAGS.split())})(?:\s[^<>]*)?/>", re.IGNORECASE)
_SENTINEL_TAG = "multicue-end"

_MAIN_SELECTOR = "main, [role=main]"
# Inactive tab panels and hidden=until-found sections are part of the text.
_HIDDEN_SELECTOR = "noscript, [hidden]:not([hidden=until-found], [role=tabpanel])"
_STYLED_SELECTOR = "[style]:not([role=tabpanel])"
_HIDDEN_STYLE = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_MATH_SELECTOR = "math, span.math, div.math:not(:has(p))"
_CODE_CLASSES = "lang code Code highlight prettyprint brush listing screen literal doctest src example synopsis hljs"
_NON_TEXT_SELECTOR = rf"""
    {", ".join(tag for tag in NON_TEXT_TAGS.split() if tag not in ("button", "noscript"))}, {_MATH_SELECTOR},
    :not(h1, h2, h3, h4, h5, h6, dt) > button, body > header, body > footer,
    [role=navigation], [role=search], [role=banner], [role=contentinfo], [aria-hidden=true]:is(a, i, span, label),
    #toc, .toc, .headerlink, .footnote-reference, .footnote-definition-label, .fnanchor, [role=doc-noteref],
    [epub\:type~=noteref], pre:is({", ".join(f"[class*={name}]" for name in _CODE_CLASSES.split())}),
    pre:has(code, span:not(.pagenum)), [class*=highlight] > pre, .listingblock pre
"""
_BLOCK_SELECTOR = ", ".join(BLOCK_TAGS.split())
_BREAK_SELECTOR = ", ".join([*BREAK_TAGS.split(), _MATH_SELECTOR])
_FOOTNOTE_LABEL = re.compile(r"\[[^\[\]]{1,30}\]|[\W\d]*+(?:[a-z]{1,3}[\W\d]*+)?")


def is_match(document: Document) -> bool:
    return bool(_HTML_START.match(document.head))


def has_html_prefix(document: Document) -> bool:
    """Return True if the undecoded `document.raw_prefix` starts as HTML."""
    return bool(_HTML_START.match(document.raw_prefix.decode("latin-1")))


def apply_declared_encoding(document: Document) -> None:
    """Set `document.encoding` from the <meta> or XML declaration, unless the encoding option overrides it."""
    declaration = _XML_ENCODING_DECLARATION.match(document.raw_prefix) if document.suffix in _XHTML_SUFFIXES else None
    prefix = declaration[0] if declaration else document.raw_prefix
    if document.options.encoding == "utf-8" and (encoding := html_body_declared_encoding(prefix)):
        try:
            document.encoding = codecs.lookup(encoding).name
        except LookupError:
            raise InputError(f"the declared encoding maps to the unsupported {encoding!r}: set --encoding") from None


def read_text(document: Document) -> Iterator[str]:
    apply_declared_encoding(document)
    markup, memory = document.read_all(), document.options.memory
    if markup.strip() and (document.suffix in _XHTML_SUFFIXES or _XHTML_START.match(markup)):
        _check_tag_count(markup, memory)
        try:
            markup = convert_xhtml_to_html(markup, memory)
        except MalformedXmlError:
            if document.suffix in _XHTML_SUFFIXES:  # As in a browser, other files need not be well-formed.
                raise
    yield extract_text(markup, memory, select_main=True)


def extract_text(markup: str, memory: int, select_main: bool) -> str:
    """Return the paragraphs of `markup`. If `select_main`, use only its main elements when any has text."""
    _check_tag_count(markup, memory)
    markup = markup.replace("\n", " ")
    if "/>" in markup:
        markup = _SELF_CLOSING_TAG.sub(r"<\1></\1>", markup)
    page = LexborHTMLParser(f"{markup}<{_SENTINEL_TAG}>")
    if (body := page.body) is None:  # A frameset has no body.
        return ""
    # An element without an end tag contains the remainder of the page, and so is never removed.
    protected_ids = _get_ancestor_ids(_find_sentinel(page)) | {body.mem_id}

    styled_nodes = [node for node in body.css(_STYLED_SELECTOR) if _HIDDEN_STYLE.search(node.attrs.sget("style"))]
    removed_texts = _remove_nodes(styled_nodes, protected_ids) + _remove_nodes(
        body.css(_HIDDEN_SELECTOR), protected_ids
    )

    main_nodes = body.css(_MAIN_SELECTOR) if select_main else []
    main_ids = {node.mem_id for node in main_nodes}
    roots = [node for node in main_nodes if main_ids.isdisjoint(_get_ancestor_ids(node))]
    text = "".join(_render_node(root, protected_ids) for root in roots) or _render_node(body, protected_ids)
    if not text and any(map(str.strip, removed_texts)):
        raise NotProseError("all text is in hidden or <noscript> elements: save the rendered page", "hidden text")
    return text


def _check_tag_count(markup: str, memory: int) -> None:
    if (tag_count := markup.count("<")) > get_max_item_count(memory, _BYTES_PER_TAG):
        raise make_budget_error(f"a document of {tag_count:,} tags", tag_count * _BYTES_PER_TAG)


def _find_sentinel(page: LexborHTMLParser) -> LexborNode:
    """Return the element that was appended to the markup. The parser omits it if the input ends inside raw text."""
    if sentinels := page.tags(_SENTINEL_TAG):
        return sentinels[-1]
    raw_nodes = page.css("title, script, style, textarea, iframe, noembed, noframes, xmp, plaintext")
    is_raw_text = raw_nodes and _SENTINEL_TAG in raw_nodes[-1].text()
    construct = f"<{raw_nodes[-1].tag}> element" if is_raw_text else "comment, tag or <template> element"
    raise InputError(f"the file ends inside an unclosed {construct}: close it")


def _get_ancestor_ids(node: LexborNode) -> set[int]:
    ancestor_ids = set()
    while (parent := node.parent) is not None:
        ancestor_ids.add(parent.mem_id)
        node = parent
    return ancestor_ids


def _remove_nodes(nodes: list[LexborNode], protected_ids: set[int]) -> list[str]:
    """Remove the `nodes` that are not in `protected_ids`, descendants first, and return their texts."""
    texts = []
    for node in reversed(nodes):
        if node.mem_id not in protected_ids:
            texts.append(node.text())
            node.decompose()
    return texts


def _render_node(root: LexborNode, protected_ids: set[int]) -> str:
    for selector, separator in (_BLOCK_SELECTOR, "\n"), (_BREAK_SELECTOR, SENTENCE_BREAK):
        for node in root.css(selector):
            node.insert_before(separator)
            node.insert_after(separator)
    _remove_nodes(root.css(_NON_TEXT_SELECTOR), protected_ids | {root.mem_id})
    for superscript in reversed(root.css("sup")):
        _separate_superscript(superscript)
    return "".join([f"{line}\n" for line in map(str.strip, root.text().split("\n")) if line])


def _separate_superscript(node: LexborNode) -> None:
    """Remove `node` if it is a linked footnote marker. Otherwise, if it is numeric, separate it with a space."""
    label, parent = node.text().strip(), node.parent
    is_link = node.css_first("a[href]") or (parent and parent.tag == "a" and parent.text().strip() == label)
    if is_link and _FOOTNOTE_LABEL.fullmatch(label):
        node.decompose()
    elif label[:1].isdigit():
        node.insert_before(" ")
