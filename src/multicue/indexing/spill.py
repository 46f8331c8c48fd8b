"""The directory for temporary files, and errors that name it instead of the output file."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from multicue.errors import OutputError
from multicue.storage.container import ContainerWriter, write_container


@contextmanager
def create_spill_directory(parent_directory: Path) -> Iterator[Path]:
    with report_spill_errors(parent_directory):
        directory = tempfile.TemporaryDirectory(
            prefix=".multicue-spill-", dir=parent_directory, ignore_cleanup_errors=True
        )
    with directory as name:
        yield Path(name)


@contextmanager
def report_spill_errors(directory: Path) -> Iterator[None]:
    """Convert an I/O error to an OutputError that names `directory` and the `spill_dir` parameter."""
    try:
        yield
    except (OSError, OutputError) as error:
        cause = error.__cause__ if isinstance(error, OutputError) else error
        raise OutputError(
            f"cannot write spill files in {directory}: {getattr(cause, 'strerror', None) or cause or error}."
            " Set spill_dir to a writable directory with enough free space"
        ) from cause


@contextmanager
def write_run(path: Path) -> Iterator[ContainerWriter]:
    """Write a run: a spill file of unpruned tables."""
    with report_spill_errors(path.parent), write_container(path, durable=False) as writer:
        yield writer
