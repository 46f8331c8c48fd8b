"""Predicates by which each writer of an index or a model recognises its earlier output."""

from pathlib import Path

from multicue.storage.container import Container
from multicue.utils.atomic import OutputKind

ORIGIN_KEYS = ("merged", "imported")  # A built index has neither manifest key.


def _make_output_kind(name: str, kind: str, *origin_keys: str) -> OutputKind:
    def is_same_kind(path: Path) -> bool:
        manifest = Container(path).manifest  # No reference to the container remains, so the file is unmapped here.
        return manifest.get("kind") == kind and tuple(filter(manifest.get, ORIGIN_KEYS)) == origin_keys

    return OutputKind(name, is_same_kind, is_streamable=False)


BUILT_INDEX = _make_output_kind("a built index", "index")
MERGED_INDEX = _make_output_kind("a merged index", "index", "merged")
IMPORTED_INDEX = _make_output_kind("an imported index", "index", "imported")
MODEL = _make_output_kind("a model", "model")
GLOSSARY = _make_output_kind("a glossary", "glossary")
