"""reStructuredText, including the directives and roles of Sphinx and its extensions. No directive is executed."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

lazy from docutils.frontend import get_default_settings
lazy from docutils.nodes import Inline
lazy from docutils.parsers.rst import Parser
lazy from docutils.utils import new_document

from multicue.corpus.document import Document
from multicue.corpus.errors import TEXT_FORMAT_HINT
from multicue.corpus.limits import get_max_item_count, make_length_error
from multicue.errors import InputError
from multicue.text.characters import SENTENCE_BREAK

_BYTES_PER_CHAR = 256  # docutils creates a Python object for every node.
_ERROR_LEVEL = 3  # At this severity, docutils omits the invalid construct from the tree.
_UNDERLINE = re.compile(r"([-=~*#^])\1{2,}")
_RST_MARKUP = re.compile(r"^\.\. (?:_[\w.-]+:|[\w:-]+::)|:[a-z]{2,9}:`\S|``[^`'\n]+``", re.MULTILINE)
_DIRECTIVE = re.compile(
    r"^(?P<indent> *)\.\. +(?P<name>[\w.+-]++(?::[\w.+-]++)*+)::(?P<argument>.*)(?:\n(?P=indent) +:[\w-]+:(?: .*)?$)*",
    re.MULTILINE,
)
_NON_PROSE_DIRECTIVE = re.compile(
    r"code(-block|-cell)?|sourcecode|parsed-literal|(literal)?include|raw|math|doctest|test(code|output|setup|cleanup)"
    r"|ipython|jupyter-\w+|plot|console|prompt|graphviz|(di)?graph|mermaid|uml|productionlist|image|toctree|contents"
    r"|index|meta|autosummary|highlight|(default-)?role|\w+author|tabularcolumns"
)
_NON_PROSE_ARGUMENT_DIRECTIVE = re.compile(
    r"figure|only|ifconfig|container|(rst-|css)class|auto\w+|(.+:)?(current)?module|grid(?!-item-card).*"
)
_VERSION_DIRECTIVE = re.compile(r"version[\w-]+|deprecated.*")  # The argument is a version, then optional prose.
_LEADING_VERSIONS = re.compile(r"^\s*\S+(?: +\d\S*)?")
_REPLACE_DEFINITION = re.compile(r"^ *\.\. +\|[^|\n]++\| +replace::.*", re.MULTILINE)
_ROLE = re.compile(r":(?P<name>[\w.+:-]+):`(?P<text>.*?)(?P<target>\s*<[^<>]*>)?`", re.DOTALL)
_LINK_ROLES = ("ref", "doc", "numref", "download", "cite", "eq")  # Without a title, their text is a link target.
_SKIPPED_NODES = {
    *("comment", "literal_block", "doctest_block", "math_block", "raw", "substitution_definition"),
    *("field_name", "label", "footnote_reference", "citation_reference"),
}


def is_match(document: Document) -> bool:
    """Detect reStructuredText by content, since some projects, such as Django, use the suffix .txt."""
    has_title = any(map(_UNDERLINE.fullmatch, document.sample_lines[:10]))
    return document.is_head_complete and has_title and bool(_RST_MARKUP.search(document.head))


def read_text(document: Document) -> Iterator[str]:
    source = _DIRECTIVE.sub(_rewrite_directive, document.read_all(_BYTES_PER_CHAR))
    if "replace::" in source:  # docutils discards a substitution definition that contains an unknown role.
        source = _REPLACE_DEFINITION.sub(lambda line: _ROLE.sub(_render_role, line[0]), source)
    tree: Any = new_document("", _get_settings())
    try:
        Parser().parse(source, tree)
        if first_node := next((node for node in tree.children if node.tagname != "comment"), None):
            first_node.children *= first_node.tagname != "field_list"  # A leading field list is front matter.
        text = _TextExtractor(tree, get_max_item_count(document.options.memory)).extract_text(tree)
    except InputError:
        raise
    except Exception as error:  # docutils reports syntax errors as nodes, so an exception is an internal failure.
        raise InputError(f"docutils raised {error!r}: use --exclude, {TEXT_FORMAT_HINT}") from error
    yield text


@cache
def _get_settings() -> Any:
    settings = get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5  # Level 5 exceeds every severity, so nothing is reported.
    settings.file_insertion_enabled = settings.raw_enabled = False  # _DIRECTIVE does not match inside a table cell.
    settings.syntax_highlight = "none"
    settings.line_length_limit = 1 << 30
    return settings


def _rewrite_directive(directive: re.Match[str]) -> str:
    """Rewrite `directive` as a comment or as a note, since docutils discards the content of an unknown directive."""
    indent, name, argument = directive.groups()
    if _NON_PROSE_DIRECTIVE.fullmatch(name):
        return f"{indent}.. {name}"
    if _VERSION_DIRECTIVE.fullmatch(name):
        argument = _LEADING_VERSIONS.sub("", argument)
    return f"{indent}.. note::{'' if _NON_PROSE_ARGUMENT_DIRECTIVE.fullmatch(name) else argument}"


class _TextExtractor:
    """Extracts the text of a doctree, and expands substitutions to at most `max_chars` characters in total."""

    def __init__(self, tree: Any, max_chars: int) -> None:
        self._tree, self._max_chars = tree, max_chars
        self._expanded_chars = 0
        self._active_names: set[str] = set()  # Substitutions on the current expansion path, for cycle detection.

    def extract_text(self, node: Any) -> str:
        return "".join(self._iter_texts(node))

    def _iter_texts(self, node: Any) -> Iterator[str]:
        for child in node.children:
            if child.tagname == "#text":
                yield child.astext().replace("\n", " ")
            elif child.tagname == "problematic":
                role = _ROLE.fullmatch(child.astext())
                yield (_render_role(role) if role else child.astext()).replace("\n", " ")
            elif child.tagname == "math":
                yield SENTENCE_BREAK
            elif child.tagname == "substitution_reference":
                yield self._expand_substitution(child["refname"])
            elif child.tagname == "system_message":
                yield from _recover_source(child)
            elif child.tagname not in _SKIPPED_NODES:
                yield from self._iter_texts(child)
                yield "" if isinstance(child, Inline) else "\n"

    def _expand_substitution(self, name: str) -> str:
        """Return the text of substitution `name`, or SENTENCE_BREAK if it is undefined, cyclic or has no text."""
        definitions = self._tree.substitution_defs
        name = name if name in definitions else self._tree.substitution_names.get(name.lower(), name)
        if name not in definitions or name in self._active_names:
            return SENTENCE_BREAK
        self._active_names.add(name)
        text = self.extract_text(definitions[name]) or SENTENCE_BREAK
        self._active_names.remove(name)
        self._expanded_chars += len(text)
        if self._expanded_chars > self._max_chars:
            raise make_length_error(f"the expansion of substitutions up to |{name}|", self._expanded_chars)
        return text


def _recover_source(message: Any) -> Iterator[str]:
    """Yield the source of the construct that the system message `message` replaces, such as a malformed table."""
    for child in message.children if message["level"] >= _ERROR_LEVEL else ():
        if child.tagname == "literal_block":
            source = child.astext()
            if directive := _DIRECTIVE.match(source):
                is_prose = not _NON_PROSE_DIRECTIVE.fullmatch(directive["name"])
                source = directive["argument"] + source[directive.end() :] if is_prose else ""
            elif source.startswith(".. |"):
                continue
            yield source + "\n"


def _render_role(role: re.Match[str]) -> str:
    """Return the text that Sphinx renders for `role`, which docutils does not define."""
    if role["name"].rpartition(":")[2] in _LINK_ROLES and not role["target"]:
        return SENTENCE_BREAK
    return role["text"].rpartition(".")[2] if role["text"].startswith("~") else role["text"]
