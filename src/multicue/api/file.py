"""Queries on one file. An index and a model differ only in the source of their rows, and a glossary in its engine."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self, Unpack, overload
lazy from copy import deepcopy

lazy import numpy as np
lazy from numpy.typing import ArrayLike, NDArray

from multicue._core import MAX_CUES, RowSearcher
from multicue.api.base import Finder, check_queries, map_batches
from multicue.api.engine_cache import EngineCache
from multicue.api.words import WordLookups
from multicue.errors import ArgumentError, ClosedError, FormatError
from multicue.lexicon.term_lookup import MAX_QUERY_CHARS, Query
from multicue.search._suggestions import Suggestions
from multicue.search.engine import SearchEngine
from multicue.search.options import FindOptions, MethodName
from multicue.search.resources import ModelResources
from multicue.storage.container import Container
from multicue.storage.dictionary import Definition
from multicue.utils.arguments import check_integer, check_string, check_strings, get_thread_count
from multicue.utils.paths import StrPath
lazy from multicue.api.id_batches import find_ids
lazy from multicue.dense.batches import encode_texts
lazy from multicue.methods import Method
lazy from multicue.query.reading import Reading
lazy from multicue.search.definitions import select_definitions
lazy from multicue.search.explanation import Evidence, Explanation


class FileFinder(WordLookups, Finder):
    kind: ClassVar[str]
    resources_type: ClassVar[type[ModelResources]] = ModelResources
    engine_type: ClassVar[type[SearchEngine]] = SearchEngine

    def __init__(self, path: StrPath | Container) -> None:
        container = path if isinstance(path, Container) else Container(path)
        if container.manifest.get("kind") != self.kind:
            raise FormatError(
                f"{container.name} is not a multicue {self.kind}: its kind is {container.manifest.get('kind')!r}"
            )
        self.path, self.manifest, self.content_id = container.path, container.manifest, container.content_id
        self.language = self.manifest["text"]["language"]
        self._resources: ModelResources | None = self.resources_type(container)
        self._engines: EngineCache | None = EngineCache(self._resources, self.engine_type)

    @property
    def resources(self) -> ModelResources:
        if (resources := self._resources) is None:
            raise ClosedError(f"{self.path} is closed: a query requires an open file")
        return resources

    def get_engine(self, options: FindOptions) -> SearchEngine:
        if (engines := self._engines) is None:
            raise ClosedError(f"{self.path} is closed: a query requires an open file")
        return engines.get_engine(options)

    def _collect_evidence(self, method: Method | str | None, cue_id: int, word_id: int) -> tuple[Evidence, ...]:
        return ()

    def find(self, cues: Query = (), k: int = 10, **options: Unpack[FindOptions]) -> Suggestions:
        """Return the `k` words that best fit `cues`, best first. `FindOptions` lists the options.

        `cues` is a list, a dict with a weight for each cue, or free text. It may be omitted
        where there is a pattern or a sound. With no known cue, this raises `UnknownCuesError`.

        >>> import multicue
        >>> model = multicue.load()
        >>> model.find(["cottage", "swiss", "cheddar"])[0].word
        'cheese'
        >>> model.find({"coffee": 2, "chocolate": 1, "tea": -1}, pattern="m*")[0].word
        'mocha'
        >>> [word for word, score in model.find("an instrument that measures air pressure", k=1)]
        ['barometer']
        """
        return self.get_engine(options).find(cues, k)

    @overload
    def find_many(
        self,
        queries: NDArray[np.integer[Any]],
        k: int = 10,
        *,
        weights: ArrayLike = 1.0,
        threads: int | None = 1,
        **options: Unpack[FindOptions],
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]: ...
    @overload
    def find_many(
        self, queries: Iterable[Query], k: int = 10, *, threads: int | None = 1, **options: Unpack[FindOptions]
    ) -> list[Suggestions]: ...
    def find_many(
        self, queries: Any, k: int = 10, *, weights: Any = None, threads: int | None = 1, **options: Unpack[FindOptions]
    ) -> Any:
        """Answer each query as `find` does, but with an empty list where no cue is known.

        Given a matrix of ids, padded with -1, return matrices of ids and scores, padded with -1 and NaN.

        >>> import multicue
        >>> [result[0].word for result in multicue.load().find_many([["bee", "sweet"], "the young of a sheep"])]
        ['honey', 'lamb']
        """
        k = min(check_integer("k", k), len(self))
        engine = self.get_engine(options)
        if getattr(getattr(queries, "dtype", None), "kind", "O") in "iu":
            return find_ids(engine, queries, 1.0 if weights is None else weights, k, threads)
        if weights is not None:
            raise ArgumentError(
                f"weights applies only to a matrix of ids, but queries is a {type(queries).__name__}: "
                "pass each weighted query as a dict"
            )
        queries = check_queries(queries)
        batches = map_batches(lambda batch: engine.find_many(queries[batch], k), len(queries), threads)
        return [suggestions for batch in batches for suggestions in batch]

    def read(self, cues: Query, **options: Unpack[FindOptions]) -> Reading:
        """Return how `find` would parse a query, without running it.

        >>> import multicue
        >>> print(multicue.load().read("sadness, starts with m"))
        cues sadness; pattern m*
        """
        return self.get_engine(options).parse(cues)[0]

    def define(self, words: Iterable[str], cues: Query = (), **options: Unpack[FindOptions]) -> list[Definition | None]:
        """Return the definition of each word that best fits `cues`, or None where there is none.

        >>> import multicue
        >>> [definition] = multicue.load().define(["bank"], ["river", "slope"])
        >>> definition.part_of_speech
        'noun'
        """

        engine = self.get_engine(options)
        reading, restrictions = engine.parse(cues)
        word_ids = list(map(engine.resources.lookup.get_id, check_strings("words", words)))
        return select_definitions(engine.get_context(restrictions), reading, word_ids)

    def explain(self, cues: Query, word: str, **options: Unpack[FindOptions]) -> Explanation:
        """Return what each cue contributes to the score of `word`.

        >>> import multicue
        >>> explanation = multicue.load().explain(["dark", "coffee"], "mocha")
        >>> max(explanation.shares, key=lambda share: share.score).cue
        'coffee'
        """
        engine = self.get_engine(options)
        explanation = engine.explain(cues, check_string("word", word, MAX_QUERY_CHARS))
        method, lookup = engine.options["method"], engine.resources.lookup
        word_id = lookup.get_id(explanation.word)
        shares = (
            share._replace(evidence=self._collect_evidence(method, lookup.get_exact_id(share.cue), word_id))
            if share.source == "row" and word_id >= 0
            else share
            for share in explanation.shares
        )
        return explanation._replace(shares=tuple(shares))

    def scores(
        self, cues: Iterable[str], words: Iterable[str], *, method: Method | MethodName | None = None
    ) -> NDArray[np.float64]:
        """Return a cues x words matrix whose columns add up to `find`'s scores. An unknown cue or word gives NaN.

        >>> import multicue
        >>> multicue.load().scores(["dark", "coffee"], ["night", "mocha", "teapot"]).argmax(axis=1).tolist()
        [0, 1]
        """

        searcher, cue_ids, word_ids = self.searcher(method=method), self.ids(cues), self.ids(words)
        matrix, is_known = np.full((len(cue_ids), len(word_ids)), np.nan), word_ids >= 0
        distinct_ids = list(dict.fromkeys(cue_ids[cue_ids >= 0].tolist()))
        for start in range(0, len(distinct_ids), MAX_CUES):  # A cue's contribution can depend on the other cues.
            chunk = distinct_ids[start : start + MAX_CUES]
            _, contributions, priors, _ = searcher.explain(chunk, [1.0] * len(chunk), word_ids[is_known].tolist())
            for cue_id, row in zip(chunk, np.add(contributions, np.divide(priors, len(chunk))), strict=True):
                matrix[np.ix_(cue_ids == cue_id, is_known)] = row
        return matrix

    def encode_texts(self, texts: Iterable[str], *, threads: int | None = 1) -> NDArray[np.float32]:
        """Return a float32 matrix with one unit row for each text. Only rows from one release are comparable.

        An English file that has no encoder uses that of the bundled model.

        >>> import multicue
        >>> multicue.load().encode_texts(["a tall bird", "ostrich"]).shape
        (2, 256)
        """
        return self._encode_texts("texts", texts, threads)

    def compute_similarity(
        self, texts: Iterable[str], other_texts: Iterable[str] | None = None, *, threads: int | None = 1
    ) -> NDArray[np.float32]:
        """Return the matrix of cosines, from -1 to 1, of `texts` with `other_texts`, which defaults to `texts`.

        The score is symmetric. A text may be a word or a sentence, and need not be in the vocabulary.

        >>> import multicue
        >>> multicue.load().compute_similarity(["boat", "aria"], ["canoe", "opera"]).argmax(axis=1).tolist()
        [0, 1]
        """
        rows = self._encode_texts("texts", texts, threads)
        columns = rows if other_texts is None else self._encode_texts("other_texts", other_texts, threads)
        return np.asarray(rows @ columns.T, np.float32).clip(-1, 1)

    def searcher(self, **options: Unpack[FindOptions]) -> RowSearcher:
        """Return the RowSearcher that `find` uses with `options`. Cython code can call it without the GIL.

        >>> import multicue
        >>> nouns = multicue.load().searcher(pos="noun")
        """
        return self.get_engine(options).get_row_searcher()

    def info(self) -> dict[str, Any]:
        """Return the file's settings, sources and sizes.

        >>> import multicue
        >>> multicue.load().info()["kind"]
        'model'
        """

        container = self.resources.container
        fields = {name: deepcopy(value) for name, value in self.manifest.items() if name != "arrays"}
        return {"kind": self.kind, "format": container.version, "bytes": container.size, "id": self.content_id} | fields

    def verify(self) -> None:
        """Verify the checksums of the file and its sidecar files. Raise FormatError at the first mismatch.

        >>> import multicue
        >>> multicue.load().verify()
        """
        for container in self._get_containers():
            container.verify()

    def prefault(self) -> Self:
        """Page the file and its sidecar files into memory, and fill the term cache, to reduce first-query latency.

        >>> import multicue
        >>> model = multicue.load().prefault()
        """
        for container in self._get_containers():
            container.prefault()
        self.resources.vocabulary.warm_term_cache()
        return self

    def close(self) -> None:
        self._resources = self._engines = None

    def __len__(self) -> int:
        return int(self.manifest["vocabulary"]["size"])

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} words at {self.path}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen_finder, (type(self), self.path, self.content_id)

    def _encode_texts(self, name: str, texts: Iterable[str], threads: int | None) -> NDArray[np.float32]:
        checked_texts = [
            check_string(f"an item of {name}", text, MAX_QUERY_CHARS) for text in check_strings(name, texts)
        ]
        return encode_texts(self.resources.encoder, checked_texts, get_thread_count(threads))

    def _get_containers(self) -> list[Container]:
        resources = self.resources
        return [resources.container, *resources.sidecars.values()]


def _reopen_finder(finder_type: type[FileFinder], path: StrPath, content_id: str) -> FileFinder:
    finder = finder_type(path)
    if finder.content_id != content_id:
        raise FormatError(
            f"{path} has changed since it was pickled: its content id is {finder.content_id}, not {content_id}"
        )
    return finder
