"""Reads the files of a git clone at a fixed commit. It needs no working tree, and never uses the network."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from multicue import InputError

# The published results come from copies without files of 4 MiB or more, so a full clone must skip them too.
SIZE_FILTER = "--filter=blob:limit=4m"
_PRESENT_OBJECT_FLAGS = ("--objects", "--no-walk", "--no-object-names", "--missing=allow-any", SIZE_FILTER)


class Repository(NamedTuple):
    name: str  # The GitHub repository name, in the form "owner/name".
    commit: str
    path_pattern: str  # Matches the start of each corpus file's path.

    def get_directory(self, sources_directory: Path) -> Path:
        return sources_directory / self.name.partition("/")[2]

    def format_clone_command(self, sources_directory: Path) -> str:
        url, directory = f"https://github.com/{self.name}", self.get_directory(sources_directory)
        return shlex.join(["git", "clone", "--bare", SIZE_FILTER, url, str(directory)])


class SourceFile(NamedTuple):
    path: str
    text: str


class Clone:
    """The corpus files of a local clone. The constructor raises InputError if the clone or its commit is missing."""

    def __init__(self, repository: Repository, sources_directory: Path) -> None:
        directory = repository.get_directory(sources_directory)
        git_directory = directory / ".git" if (directory / ".git").exists() else directory
        self._name, self._git = repository.name, ["git", f"--git-dir={git_directory}"]
        try:
            tree = self._run_git("ls-tree", "-r", "-z", repository.commit)
            # Reading an object that a partial clone omits would download it, so list the local object ids.
            present_ids = self._run_git("rev-list", *_PRESENT_OBJECT_FLAGS, repository.commit)
        except subprocess.CalledProcessError as error:
            raise InputError(
                f"{directory} must be a clone that contains the commit {repository.commit}:\n"
                f"  {repository.format_clone_command(sources_directory)}"
            ) from error
        entries = (entry.split(maxsplit=3) for entry in tree.split("\0")[:-1])  # Each is (mode, type, object id, path).
        objects = [(path, object_id) for *_, object_id, path in entries if re.match(repository.path_pattern, path)]
        readable_ids = set(present_ids.split())
        self._objects = [(path, object_id) for path, object_id in objects if object_id in readable_ids]
        self._skipped_count = len(objects) - len(self._objects)
        if not self._objects:
            raise InputError(
                f"{directory} has the content of none of its {len(objects):,} corpus files. Clone it again:\n"
                f"  {repository.format_clone_command(sources_directory)}"
            )

    def read_files(self, stride: int) -> Iterator[SourceFile]:
        """Yield every `stride`th corpus file."""
        objects = self._objects[::stride]
        print(
            f"{self._name}: reading {len(objects):,} of {len(self._objects):,} files,"
            f" and skipping {self._skipped_count:,} that are too large or absent",
            file=sys.stderr,
        )
        for path, object_id in objects:
            yield SourceFile(path, self._run_git("cat-file", "blob", object_id))

    def _run_git(self, *arguments: str) -> str:
        environment = os.environ | {"GIT_NO_LAZY_FETCH": "1"}
        process = subprocess.run([*self._git, *arguments], capture_output=True, check=True, env=environment)
        return process.stdout.decode(errors="replace")
