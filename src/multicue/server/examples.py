"""GET /api/examples: a word, a phrase or a pair in context, from the indexes that contain their text."""

from itertools import chain, islice
from typing import Any

from multicue.errors import ArgumentError
from multicue.protocol.messages import Checkpoint
from multicue.server.limits import MAX_EXAMPLES
from multicue.server.service import Service
from multicue.server.transport import Parameters
from multicue.utils.arguments import check_choice, check_integer, format_value
lazy from multicue.counts.concordance import Concordance

DEFAULT_K = 3


def find_examples(service: Service, parameters: Parameters, checkpoint: Checkpoint) -> dict[str, Any]:
    """Return up to `k` examples of `q` from the members, in order. An empty `near` or `k` selects the default."""
    values: dict[str, str] = {}
    for name, text in parameters:
        if check_choice("a parameter of /api/examples", name, ("q", "near", "k")) in values:
            raise ArgumentError(
                f"{name} must be given at most once, got {format_value(values[name])} and {format_value(text)}"
            )
        values[name] = text
    if "q" not in values:
        raise ArgumentError(f"q must be given, as in q=strong+coffee, but the parameters are {list(values)}")
    k = _parse_count(values["k"]) if values.get("k") else DEFAULT_K
    if not service.text_members:
        raise ArgumentError("the served file does not contain its text: serve an index built with --store-text")
    concordances = [Concordance(member.resources.container, member.resources.lookup) for member in service.text_members]
    example_iterators = [
        concordance.iter_examples(values["q"], values.get("near") or None, checkpoint) for concordance in concordances
    ]
    return {"examples": [example._asdict() for example in islice(chain(*example_iterators), k)]}


def _parse_count(text: str) -> int:
    is_number = text.isascii() and text.removeprefix("-").isdecimal() and len(text) < 20
    return check_integer("k", int(text) if is_number else text, 0, MAX_EXAMPLES)
