"""Manifest entries for a file's sources and library versions. Their size is bounded, as each load parses them."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any
lazy from importlib.metadata import version

from multicue.text.languages import require_languages_extra
from multicue.utils.version import __version__

MAX_SOURCE_NAMES = 20
MAX_SKIPPED_NAMES = 3


def summarize_sources(sources: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Group files, or existing groups, by format and layout."""
    return _group_files(sources, ("format", "layout"), MAX_SOURCE_NAMES)


def summarize_skipped_files(files: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Group the skipped files of a directory, or existing groups, by kind."""
    return _group_files(files, ("kind",), MAX_SKIPPED_NAMES)


def _group_files(items: Iterable[Mapping[str, Any]], keys: Iterable[str], max_names: int) -> list[dict[str, Any]]:
    groups: dict[tuple[str, ...], dict[str, Any]] = {}
    for item in items:
        attributes = {key: item[key] for key in keys}
        group = groups.setdefault(tuple(attributes.values()), attributes | {"files": 0, "names": []})
        group["files"] += item.get("files", 1)
        group["names"] = [*group["names"], *(item.get("names") or [item["name"]])][:max_names]
    return list(groups.values())


def get_versions(libraries: Iterable[str], input_versions: Iterable[Mapping[str, str]] = ()) -> dict[str, str]:
    """Return the versions that affect the vocabulary. Differing versions of one library are joined by "/"."""
    versions = {"multicue": {__version__}, "unicode": {unicodedata.unidata_version}}
    for library in libraries:
        with require_languages_extra():  # `merge` has not imported the library yet, so it may be missing.
            versions[library] = {version(library)}
    for manifest_versions in input_versions:
        for name, joined_versions in manifest_versions.items():
            versions.setdefault(name, set()).update(joined_versions.split("/"))
    return {name: "/".join(sorted(versions[name])) for name in sorted(versions)}
