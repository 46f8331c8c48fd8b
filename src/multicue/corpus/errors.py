"""Exceptions and error-message helpers of the corpus readers."""

from collections.abc import Iterator
from contextlib import contextmanager

from multicue.errors import InputError

TEXT_FORMAT_HINT = "or use --format text to read it verbatim"


class NotProseError(InputError):
    """A file contains no readable prose. In a directory, the file is skipped and reported under `kind`.

    A reader may raise this only before it has yielded any word.
    """

    def __init__(self, message: str, kind: str = "") -> None:
        super().__init__(message)
        self.kind = kind


@contextmanager
def annotate_read_errors(source_name: object) -> Iterator[None]:
    """Convert a read failure to an InputError whose message starts with "cannot read `source_name`"."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {source_name}: {error.strerror or error}") from error
    except UnicodeEncodeError as error:
        raise InputError(f"cannot read {source_name}: lone surrogate in {format_error_context(error)}") from error
    except InputError as error:
        error.args = (f"cannot read {source_name}: {error}",)
        raise


def format_error_context(error: UnicodeDecodeError | UnicodeEncodeError) -> str:
    return repr(error.object[max(error.start - 20, 0) : error.start + 10])


def make_corruption_error(cause: object) -> InputError:
    return InputError(f"the file is truncated or corrupt ({' '.join(str(cause).split())})")
