"""Parses XHTML as XML and serializes it as HTML. No DTD or external entity is loaded."""

from html import escape
from html.entities import html5
lazy from xml.parsers import expat

from multicue.corpus.limits import get_max_item_count, make_length_error
from multicue.errors import InputError


class MalformedXmlError(InputError):
    """An XHTML document is not well-formed XML."""


def convert_xhtml_to_html(source: str, memory: int) -> str:
    """Return `source` as HTML with explicit end tags and expanded entities, within the `memory` budget."""
    segments: list[str] = []
    char_count, max_chars = 0, get_max_item_count(memory)

    def append_segment(segment: str) -> None:
        nonlocal char_count
        segments.append(segment)
        char_count += len(segment)
        if char_count > max_chars:  # Bounds the expansion of internal entities.
            raise make_length_error("an expanded XHTML prefix", char_count)

    def handle_start_tag(name: str, attributes: dict[str, str]) -> None:
        attribute_text = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
        append_segment(f"<{_get_local_name(name)}{attribute_text}>")

    def handle_undeclared_entity(name: str, _is_parameter_entity: bool) -> None:
        if f"{name};" not in html5:
            raise MalformedXmlError(f"line {parser.CurrentLineNumber}: entity &{name}; is undefined")
        append_segment(f"&{name};")

    def reject_external_entity(_context: str, _base: str | None, system_id: str | None, _public_id: str | None) -> int:
        raise InputError(f"line {parser.CurrentLineNumber}: external entity {system_id!r} is not loaded: inline it")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.UseForeignDTD(True)  # Sends undeclared entities to SkippedEntityHandler, even without a DOCTYPE.
    parser.StartElementHandler = handle_start_tag
    parser.EndElementHandler = lambda name: append_segment(f"</{_get_local_name(name)}>")
    parser.CharacterDataHandler = lambda text: append_segment(escape(text, quote=False))
    parser.SkippedEntityHandler = handle_undeclared_entity
    parser.ExternalEntityRefHandler = reject_external_entity
    try:
        parser.Parse(source.lstrip(), True)
    except expat.ExpatError as error:
        raise MalformedXmlError(f"the XHTML is not well-formed ({error}): correct it, or rename it to .html") from error
    return "".join(segments)


def _get_local_name(qualified_name: str) -> str:
    return qualified_name.rpartition(":")[2]
