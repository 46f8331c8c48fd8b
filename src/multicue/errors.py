"""The exception hierarchy. Each message is one line that names the cause."""

from collections.abc import Sequence


class MulticueError(Exception):
    """Base class of all multicue exceptions."""


class ArgumentError(MulticueError, ValueError):
    """An argument is invalid, out of range or above a documented limit."""


class ArgumentTypeError(ArgumentError, TypeError):
    """An argument has the wrong type, or a keyword is not a known option."""


class InputError(MulticueError):
    """A corpus, item file, word list or rating sheet cannot be read."""


class OutputError(MulticueError):
    """A file cannot be written. An existing file at the output path is unchanged."""


class FormatError(MulticueError):
    """A file is missing, is corrupt, has a newer format version, or is not an index or a model."""


class ClosedError(MulticueError):
    """The index or model was closed."""


class MissingExtraError(MulticueError):
    """A feature requires an optional dependency. The argument is the name of the extra."""

    def __str__(self) -> str:
        extra = self.args[0]
        return f"this feature needs the {extra} extra: run pip install '.[{extra}]' in multicue's source directory"


class UnknownCuesError(MulticueError):
    """No positive cue is in the vocabulary."""

    def __init__(self, unknown: Sequence[str]) -> None:
        super().__init__(unknown)
        self.unknown = tuple(unknown)

    def __str__(self) -> str:
        if not self.unknown:
            return "the query has no positive cue"
        return "no known cue: " + ", ".join(map(repr, self.unknown))
