"""Removes non-word content from every format: entities, HTML tags, URLs, e-mail addresses and ANSI colour codes.

An address is replaced with SENTENCE_BREAK, so that the words on either side do not form an n-gram.
"""

import html
import re
from html.entities import html5
from string import ascii_letters, digits

from multicue.corpus._prefilter import find_trigger
from multicue.text.characters import SENTENCE_BREAK

TAG = re.compile(
    r"""</?([a-zA-Z][\w:-]*+)(?:[^\S\n]++[\w:-]++=(?:"[^"<\n]*+"|'[^'<\n]*+'|[^\s<>"']++))*+[^\S\n]*+/?>"""
)
UNAMBIGUOUS_TAG = re.compile(r"</[a-zA-Z][\w:-]*+>|<br ?/?>")  # Does not match <unk> or <name@example.org>.
RUBY_ANNOTATION = re.compile(r"<r[tp]\b[^<>]*+>[^<\n]*+(?:</r[tp]>)?", re.IGNORECASE)
BLOCK_TAGS = """
    address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form
    h1 h2 h3 h4 h5 h6 header hr html legend li main ol p pre section summary table tr ul
"""
BREAK_TAGS = "br td th"  # These tags end a sentence, but not a paragraph.

_INLINE_TAGS = "a abbr b big cite code em font i kbd mark small span strong tt u"
_TAG_REPLACEMENTS = (
    dict.fromkeys(BLOCK_TAGS.split() + BREAK_TAGS.split(), SENTENCE_BREAK)
    | dict.fromkeys(_INLINE_TAGS.split(), "")
    | dict.fromkeys(["img", "sub", "sup"], " ")
)
_UNRENDERED_MARKUP = re.compile(r"<(script|style)\b[^<>]*+>[^<]*+</\1>|<!--[^<>]*-->", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[a-zA-Z][a-zA-Z\d]{1,31};)")
_ANSI_ESCAPE = re.compile(r"\x1b\[[\d;]*[mK]")
_URL_CHAR = r"""[^\s<>"“”。、，]"""
# Each rule is (trigger, pattern, prefix characters). For speed, each pattern starts at its literal trigger, and
# the part of the address before the trigger is removed with rstrip.
_ADDRESS_RULES = (
    ("://", re.compile(rf"://{_URL_CHAR}*"), ascii_letters),
    ("@", re.compile(r"@(?<=\w@)(?:[a-zA-Z\d-]++\.)++[a-zA-Z]{2,}"), ascii_letters + digits + "._+-"),
    ("www.", re.compile(rf"www\.(?<!\wwww\.)\w{_URL_CHAR}*"), ""),
)


def clean_block(block: bytes) -> bytes:
    """Clean each newline-terminated line of `block`. Only lines that contain a trigger sequence are decoded."""
    segments: list[bytes] = []
    offset = 0
    while (trigger_offset := find_trigger(block, offset)) >= 0:
        start, end = block.rfind(b"\n", 0, trigger_offset) + 1, block.index(b"\n", trigger_offset)
        segments += block[offset:start], _clean_line(block[start:end].decode()).encode()
        offset = end
    return b"".join([*segments, block[offset:]])


def _clean_line(line: str) -> str:
    if "\x1b" in line:
        line = _ANSI_ESCAPE.sub("", line)
    if "&" in line:
        line = unescape_entities(line)
    if "<" in line:
        line = strip_html_tags(line)
    for trigger, pattern, prefix_chars in _ADDRESS_RULES:
        if trigger in line:
            *segments, last_segment = pattern.split(line)
            line = SENTENCE_BREAK.join([*(segment.rstrip(prefix_chars) for segment in segments), last_segment])
    return line


def strip_all_tags(markup: str) -> str:
    """Remove every tag and ruby annotation from `markup`, which the caller has identified as markup."""
    if "<" not in markup:
        return markup
    markup = RUBY_ANNOTATION.sub("", _UNRENDERED_MARKUP.sub(" ", markup))
    return TAG.sub(lambda tag: _TAG_REPLACEMENTS.get(tag[1].lower(), " "), markup)


def strip_html_tags(text: str) -> str:
    """Remove only the common HTML tags from `text`, since <unk> and Vec<T> are not markup."""
    return TAG.sub(lambda tag: _TAG_REPLACEMENTS.get(tag[1].lower(), tag[0]), _UNRENDERED_MARKUP.sub(" ", text))


def unescape_entities(text: str) -> str:
    """Decode entities, including multiply escaped ones. The semicolon is required: R&D and &copy=1 are unchanged."""
    return _ENTITY.sub(_decode_entity, text)


def _decode_entity(entity: re.Match[str]) -> str:
    name = entity[1]
    return (html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")).replace("\n", " ")
