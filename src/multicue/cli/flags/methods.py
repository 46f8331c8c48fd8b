"""Flags that choose a method and its settings."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from multicue.cli.flags import get_explicit_flags, parse_comma_list
from multicue.errors import ArgumentError
from multicue.storage.resources import MEASURES
lazy from multicue.methods import METHODS, Method

_BOOLEAN_FLAG: dict[str, Any] = {"action": BooleanOptionalAction}
_INTEGER_FLAG: dict[str, Any] = {"type": int, "metavar": "N"}

# The Method classes validate these settings. Deriving the flags from the classes would import numpy for every query.
METHOD_SETTINGS: dict[str, dict[str, Any]] = {
    "measure": {"choices": MEASURES, "help": "ets (default: npmi)"},
    "aggregate": {"choices": ("ranks", "sum"), "help": "ets (default: sum)"},
    "resources": {"type": parse_comma_list, "metavar": "A,B", "help": "ets (default: bigram,paragraph)"},
    "inflect": _BOOLEAN_FLAG | {"help": "ets: use each cue's inflections (default)"},
    "min_joint": _INTEGER_FLAG | {"help": "ets, leipzig: ignore pairs seen fewer times"},
    "stoplist": _BOOLEAN_FLAG | {"help": "ets, leipzig: drop stopwords (default)"},
    "ranking": {"choices": ("cues", "sum"), "help": "leipzig: by the cues shared first (default), or the sum alone"},
    "stem": _BOOLEAN_FLAG | {"help": "leipzig: merge the words of a stem"},
    "min_hits": _INTEGER_FLAG | {"help": "leipzig: the minimum number of associated cues (default: 2)"},
    "min_significance": {"type": float, "metavar": "G2", "help": "leipzig (default: 15.13, or 6.63 by the sum)"},
    "depth": _INTEGER_FLAG | {"help": "leipzig: the length of a list (default: 15)"},
    "deeper": _INTEGER_FLAG | {"help": "leipzig: the depth if a list has only stopwords (default: 45)"},
}


def add_method_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("method (fixed at compile time for a model)")
    group.add_argument("--method", choices=("fused", "ets", "leipzig"), help="default: fused")
    for name, argument_spec in METHOD_SETTINGS.items():
        group.add_argument(f"--{name.replace('_', '-')}", **argument_spec)


def create_method(args: Namespace) -> Method | str | None:
    if not (settings := get_explicit_flags(args, METHOD_SETTINGS)):
        return args.method  # type: ignore[no-any-return]
    method = METHODS[args.method or "fused"]
    if unknown_settings := settings.keys() - method.__dataclass_fields__.keys():
        raise ArgumentError(f"--{min(unknown_settings).replace('_', '-')} is not a setting of --method {method.name}")
    return method(**settings)
