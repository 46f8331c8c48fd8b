"""Escaping of control characters, so that a terminal does not interpret them."""

import re

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def escape_control_characters(text: str) -> str:
    r"""Escape each control character except tab and line feed, as in \u001b. The escapes are valid in JSON strings."""
    return _CONTROL_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
