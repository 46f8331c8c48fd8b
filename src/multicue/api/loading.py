"""Functions that open an index, a model, a glossary or the bundled model."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Unpack, overload

from multicue.api.file import FileFinder
from multicue.api.model import Model
from multicue.errors import ArgumentError, ArgumentTypeError
from multicue.search.resources import BUNDLED_MODEL
from multicue.storage.container import MAGIC, Container
lazy from multicue.api.ensemble import Ensemble
lazy from multicue.api.glossary import Glossary
lazy from multicue.api.index import Index
lazy from multicue.lexicon.term_lookup import Query
lazy from multicue.search._suggestions import Suggestions
lazy from multicue.search.options import FindOptions
lazy from multicue.utils.paths import StrPath

BUNDLED_NAME = "english"


@overload
def load() -> Model: ...
@overload
def load(path: StrPath) -> Index | Model | Glossary: ...  # type: ignore[overload-overlap]
@overload
def load(path: Sequence[StrPath | FileFinder], *, weights: Iterable[float] | None = None) -> Ensemble: ...
def load(
    path: StrPath | Sequence[StrPath | FileFinder] | None = None, *, weights: Iterable[float] | None = None
) -> Index | Model | Glossary | Ensemble:
    """Open the bundled English model, an index, model or glossary file, or a list of them as an ensemble.

    "english" names the bundled model, unless a file has that name. The list may hold finders that are already open.

    >>> load()
    <Model of ... words at ...english.model>
    >>> load([load(), "english"], weights=[2, 1])
    <Ensemble of english.model, english.model>
    """
    if isinstance(path, Iterable) and not isinstance(path, str | bytes):
        sources = list(path)
        ensemble = Ensemble([source if isinstance(source, FileFinder) else load(source) for source in sources], weights)
        ensemble.owned_members = [member for member in ensemble.members if member not in sources]
        return ensemble
    if not isinstance(path, str | os.PathLike | None):
        raise ArgumentTypeError(f"path must be a path or a list of paths, not {type(path).__name__}")
    if weights is not None:
        raise ArgumentError(f"weights applies only to a list of files, not to the single path {path!r}")
    is_bundled = path is None or (path == BUNDLED_NAME and not os.path.isfile(path))  # noqa: PTH113
    container = Container(BUNDLED_MODEL if is_bundled else path)  # type: ignore[arg-type]
    if container.manifest.get("kind") == Model.kind:
        return Model(container)
    return Glossary(container) if container.manifest.get("kind") == "glossary" else Index(container)


def is_finder_file(path: str) -> bool:
    """Return True if `path` is an index or a model. A pipe is not opened, since it could be read only once."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113
        return path == BUNDLED_NAME
    with open(path, "rb") as file:  # noqa: PTH123
        return file.read(len(MAGIC)) == MAGIC


def find(cues: Query = (), k: int = 10, **options: Unpack[FindOptions]) -> Suggestions:
    """Return the `k` words that best fit `cues`, from the bundled English model. See `Model.find`.

    >>> find(["cottage", "swiss", "cheddar"])[0].word
    'cheese'
    >>> find("giving jobs to your relatives", pattern="n*")[0].word
    'nepotism'
    """
    return _get_bundled_model().get_engine(options).find(cues, k)


@cache
def _get_bundled_model() -> Model:
    return load()
