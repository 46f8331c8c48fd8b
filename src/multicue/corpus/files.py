"""Expands paths and globs to the list of input files."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from multicue.corpus.compression import get_uncompressed_name
from multicue.corpus.errors import annotate_read_errors
from multicue.corpus.streams import STDIN
from multicue.errors import ArgumentError
from multicue.storage.container import MAGIC
from multicue.utils.paths import StrPath


class InputFile(NamedTuple):
    path: Path
    relative_name: str  # The path relative to the directory argument that contains the file.
    is_explicit: bool  # True if selected by path, or by a glob with its suffix. Explicit files are never skipped.


def find_files(
    paths: StrPath | Iterable[StrPath],
    skip: Iterable[StrPath] = (),
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> list[InputFile]:
    """Return the files under `paths` in argument order, with directory entries sorted by name and each inode once."""
    # Unlike Path.exists, os.path.exists never raises.
    skipped_ids = {_get_file_id(path.stat()) for path in _parse_paths(skip) if os.path.exists(path)}  # noqa: PTH110
    visited_ids: set[tuple[int, int]] = set()

    def walk_tree(root: Path, parts: tuple[str, ...], is_included: bool) -> Iterator[InputFile]:
        path, is_root = root.joinpath(*parts), not parts
        if _find_matching_globs(exclude, root, parts or (root.name,)):
            return
        globs = _find_matching_globs(include, root, parts)
        is_included = is_included or bool(globs)
        with annotate_read_errors(path):
            if not (is_root or is_included or path.is_dir()):
                return
            stat_result = path.stat()
            file_id, is_directory = _get_file_id(stat_result), stat.S_ISDIR(stat_result.st_mode)
            if file_id in visited_ids or (not is_root and file_id in skipped_ids):
                return
            if not (is_root or is_directory) and (not stat.S_ISREG(stat_result.st_mode) or _is_multicue_file(path)):
                return
            visited_ids.add(file_id)
            child_names = sorted(child.name for child in path.iterdir()) if is_directory else []
        if not is_directory:
            suffix = get_uncompressed_name(path).suffix or get_uncompressed_name(path).name
            glob_names = (get_uncompressed_name(PurePosixPath(glob)).name for glob in globs)
            is_explicit = path in roots or any(name.endswith(suffix) for name in glob_names)
            yield InputFile(path.absolute() if path == STDIN else path, "/".join(parts) or path.name, is_explicit)
        for name in child_names:
            if not name.startswith((".", "~$")):  # Skip hidden files and Office lock files.
                yield from walk_tree(root, (*parts, name), is_included)

    roots = dict.fromkeys(_parse_paths(paths))
    return [
        file
        for root in roots
        for file in ([InputFile(root, "-", True)] if root == STDIN else walk_tree(root, (), not include))
    ]


def get_file_size(path: Path) -> int | None:
    """Return the size of `path` in bytes, or None for standard input or a pipe."""
    with annotate_read_errors(path):
        return path.stat().st_size if path != STDIN and path.is_file() else None


def _find_matching_globs(globs: Sequence[str], root: Path, parts: tuple[str, ...]) -> list[str]:
    """Return the `globs` that match a suffix of the path `parts`. As in a shell, a glob may start with `root`."""
    if not globs:
        return []
    path_suffixes = ["/".join(parts[start:]) for start in range(len(parts))]

    def is_match(glob: str) -> bool:
        relative_glob = Path(glob).as_posix().removeprefix(f"{root.as_posix()}/")
        patterns = {relative_glob, relative_glob.replace("**/", "")}
        return any(fnmatchcase(suffix, pattern) for pattern in patterns for suffix in path_suffixes)

    return list(filter(is_match, globs))


def _parse_paths(paths: StrPath | Iterable[StrPath]) -> Iterator[Path]:
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if not isinstance(path, str | os.PathLike) or path == "" or "\0" in os.fspath(path):
            raise ArgumentError(f"paths must be non-empty str or PathLike values without NUL, not {path!r}")
        yield Path(path)


def _get_file_id(stat_result: os.stat_result) -> tuple[int, int]:
    return stat_result.st_dev, stat_result.st_ino


def _is_multicue_file(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC
