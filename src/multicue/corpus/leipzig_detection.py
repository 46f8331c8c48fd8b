"""Distinguishes a Leipzig download from n-gram counts, which are the two inputs of `multicue import`."""

from pathlib import Path, PurePath

from multicue.corpus.compression import get_uncompressed_name
from multicue.corpus.errors import annotate_read_errors
from multicue.corpus.files import find_files
from multicue.corpus.leipzig import get_table_path
from multicue.corpus.streams import is_tar, iter_tar_members, open_stream
from multicue.utils.paths import StrPath

# "-words.txt" is not sufficient, since a word frequency list may have that name.
_DISTINCTIVE_SUFFIXES = ("-co_s.txt", "-co_n.txt", "-sentences.txt", "-inv_w.txt")


def is_leipzig_download(download: StrPath) -> bool:
    """Return True for a directory or a tar archive that contains a download's tables, or for one of those tables."""
    files, path = find_files([download]), Path(download)
    if not path.is_file():
        return any(_is_distinctive_table(file.path) for file in files)
    with annotate_read_errors(path):
        if table_paths := set(filter(None, (get_table_path(path, suffix) for suffix in _DISTINCTIVE_SUFFIXES))):
            return any(path.parent / get_uncompressed_name(sibling) in table_paths for sibling in path.parent.iterdir())
        with open_stream(path) as (stream, _):
            return is_tar(stream) and any(_is_distinctive_table(member) for member, _ in iter_tar_members(stream))


def _is_distinctive_table(path: PurePath) -> bool:
    return get_uncompressed_name(path).name.endswith(_DISTINCTIVE_SUFFIXES)
