"""The public interface of an index: count lookups, exports, and exact queries with any method."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from multicue.api.base import MAX_K
from multicue.api.file import FileFinder
from multicue.api.id_batches import to_id_matrix
from multicue.api.model import Model
from multicue.counts.collocations import (
    Associate,
    Collocation,
    PairFilter,
    Stoplist,
    find_top_associates,
    find_top_collocations,
)
from multicue.counts.concordance import Concordance, Example
from multicue.counts.ngrams import find_top_ngrams, parse_ngram, parse_ngram_pattern
from multicue.counts.pairs import Columns, Pairs
from multicue.errors import ArgumentError
from multicue.indexing.output_kinds import MODEL
from multicue.methods import Method, to_method
from multicue.search.explanation import Evidence
from multicue.storage.resources import MEASURE_NAMES, MeasureName, ResourceName
from multicue.storage.tables import Tables
from multicue.utils.arguments import (
    check_choice,
    check_integer,
    check_strings,
    format_value,
    get_thread_count,
    parse_byte_size,
)
from multicue.utils.atomic import Output
from multicue.utils.paths import StrPath
from multicue.utils.progress import Progress, ignore_progress
lazy from multicue.counts.export import MATRIX, PAIR_TABLE, build_sparse_matrix, write_npz, write_pairs
lazy from multicue.indexing.compiler import compile_model

COLLOCATION_MIN_JOINT = 5  # The conventional threshold: PMI and related measures overrate rarer pairs.


class Index(FileFinder):
    """The counts of a corpus, from `multicue.build` or `multicue.load`. The methods' examples use this index.

    >>> import multicue
    >>> texts = ["Dark coffee beans.", "Dark coffee and milk.", "Green tea and milk.", "Dark nights."]
    >>> index = multicue.build(texts=texts, out="tiny.index")
    """

    kind = "index"

    @property
    def tables(self) -> Tables:
        return self.resources.tables

    @property
    def has_examples(self) -> bool:
        """True if the index was built with `store_text`, which `find_examples` requires."""
        return "concordance" in self.manifest

    def count(self, ngram: str | Sequence[str]) -> int:
        """Return the count of a word or n-gram, or 0 if it does not occur or was pruned.

        >>> index.count("Dark coffee")
        2
        """
        # Reading `_resources` first avoids a property call that costs as much as the lookup.
        count = (self._resources or self.resources).tables.ngram_counter.count(ngram)
        if count is not None:
            return count
        ids = parse_ngram(self.resources.lookup, ngram)
        self.tables.check_order(len(ids))
        return 0 if -1 in ids else int(self.count_many(np.array([ids]))[0])

    def count_many(self, ids: ArrayLike) -> NDArray[np.uint64]:
        """Return the count of each row in a matrix of ids. A row that contains -1 gives 0.

        >>> index.count_many([index.ids(["dark", "coffee"]), index.ids(["dark", "mocha"])]).tolist()
        [2, 0]
        """
        matrix = to_id_matrix("ids", ids)
        if matrix.shape[1] != 1:
            return self.tables.get_ngram_counts(matrix.shape[1]).count_many(matrix)
        word_ids = matrix[:, 0]
        is_known = (word_ids >= 0) & (word_ids < len(self))
        return np.where(is_known, np.take(self.resources.vocabulary.frequencies, word_ids, mode="clip"), np.uint64(0))

    def ngrams(self, pattern: str | Sequence[str], k: int = 10) -> list[tuple[str, int]]:
        """Return the `k` most frequent n-grams that match `pattern`. * matches within one word, and ? one character.

        >>> index.ngrams("dark *")
        [('dark coffee', 2), ('dark nights', 1)]
        >>> index.ngrams("t?a and m*")
        [('tea and milk', 1)]
        """
        return find_top_ngrams(
            self.tables, parse_ngram_pattern(self.resources.lookup, pattern), min(check_integer("k", k), MAX_K)
        )

    def find_examples(self, phrase: str, k: int = 10, *, near: str | None = None) -> list[Example]:
        """Return the first `k` occurrences of a word or phrase, each in its sentence. This requires `store_text`.

        With `near`, that word or phrase must be in the same sentence, at most 10 words away.

        >>> stored = multicue.build(texts=texts, out="stored.index", store_text=True)
        >>> stored.find_examples("coffee", near="milk")
        [Example(left='Dark ', match='coffee', right=' and milk.', source=None)]
        """
        k = min(check_integer("k", k), MAX_K)
        return list(islice(Concordance(self.resources.container, self.resources.lookup).iter_examples(phrase, near), k))

    def cooccurrence(self, a: str, b: str, resource: ResourceName = "paragraph", *, pool: bool = False) -> int:
        """Return the joint count of `a` and `b`, or 0 if either is unknown or the pair is absent or pruned.

        >>> index.cooccurrence("dark", "milk", "sentence")
        1
        """
        return int(
            Pairs(self.tables, resource).lookup_counts(self._get_exact_ids([a]), self._get_exact_ids([b]), pool)[
                "joint"
            ][0]
        )

    def association(
        self, a: str, b: str, resource: ResourceName = "paragraph", *, measure: MeasureName = "npmi", pool: bool = False
    ) -> float:
        """Return the association `measure` of `a` and `b`, or NaN if either is unknown or the pair is pruned.

        >>> round(index.association("dark", "coffee", measure="logdice"), 2)
        13.68
        """
        pairs = Pairs(self.tables, resource)
        return float(
            pairs.compute_scores(
                measure, pairs.lookup_counts(self._get_exact_ids([a]), self._get_exact_ids([b]), pool)
            )[0]
        )

    def pairs(
        self, a: Iterable[Any], b: Iterable[Any], resource: ResourceName = "paragraph", *, pool: bool = False
    ) -> Columns:
        """Return columns for a DataFrame, with a row for each pair of words or ids in `a` and `b`.

        >>> index.pairs(["dark", "dark"], ["coffee", "tea"])["joint"].tolist()
        [2, 0]
        """
        (a, a_ids), (b, b_ids) = self._parse_column(a), self._parse_column(b)
        if len(a) != len(b):
            raise ArgumentError(f"a and b must have the same length, not {len(a)} and {len(b)}")
        pairs = Pairs(self.tables, resource)
        return {"a": a, "b": b} | pairs.add_statistics(a_ids, b_ids, pairs.lookup_counts(a_ids, b_ids, pool))

    def associates(
        self,
        word: str,
        resource: ResourceName = "paragraph",
        *,
        measure: MeasureName = "g2",
        k: int = 10,
        min_joint: int = 1,
        stoplist: Stoplist = (),
        pool: bool = False,
    ) -> list[Associate]:
        """Return the `k` words most associated with `word`. `pool` sums the counts of its inflections.

        `stoplist` lists words to exclude, or is "auto" for the function words of the index's language.

        >>> [associate.word for associate in index.associates("milk", k=2, stoplist="auto")]
        ['green', 'tea']
        """
        [word_id] = self._get_exact_ids([word]).tolist()
        if word_id < 0:
            raise ArgumentError(f"word {word!r} is not in the vocabulary")
        pair_filter = PairFilter.from_arguments(self.resources.lookup, measure, k, min_joint, stoplist)
        return find_top_associates(Pairs(self.tables, resource), word_id, pair_filter, pool)

    def collocations(
        self,
        resource: ResourceName = "bigram",
        *,
        measure: MeasureName = "g2",
        k: int = 10,
        min_joint: int = COLLOCATION_MIN_JOINT,
        stoplist: Stoplist = (),
    ) -> list[Collocation]:
        """Return the `k` most associated pairs of the whole corpus, with a joint count of at least `min_joint`.

        >>> index.collocations(measure="logdice", min_joint=2, stoplist="auto")
        [Collocation(a='dark', b='coffee', score=13.678..., joint=2)]
        """
        pair_filter = PairFilter.from_arguments(self.resources.lookup, measure, k, min_joint, stoplist)
        return find_top_collocations(Pairs(self.tables, resource), pair_filter)

    def to_scipy(self, resource: ResourceName = "paragraph", *, measure: MeasureName | None = None) -> Any:
        """Return a resource as a CSR array over word ids, of counts or of a measure.

        >>> index.to_scipy("bigram").shape
        (8, 8)
        """
        return build_sparse_matrix(Pairs(self.tables, resource), measure)

    def export(
        self,
        out: StrPath,
        resource: ResourceName = "paragraph",
        *,
        measure: MeasureName | None = None,
        force: bool = False,
    ) -> None:
        """Write a resource as a scipy matrix (.npz), or with a pair on each line (.tsv, .csv, -).

        A file that is not an earlier export is replaced only with `force`.

        >>> index.export("pairs.csv", "window", measure="t")
        """
        kind, write = (MATRIX, write_npz) if str(out).lower().endswith(".npz") else (PAIR_TABLE, write_pairs)
        output = Output(out, kind, inputs=[self.path], force=force)
        if measure is not None:
            check_choice("measure", measure, MEASURE_NAMES)
        write(Pairs(self.tables, resource), measure, output)

    def compile(
        self,
        out: StrPath,
        *,
        method: Method | str | None = None,
        size: int | str = "80M",
        threads: int | None = None,
        force: bool = False,
        progress: Progress = ignore_progress,
    ) -> Model:
        """Write a method's rows as a model of at most `size` bytes, and open it.

        A file that is not a model is replaced only with `force`.

        >>> index.compile("tiny.model", size="1M")
        <Model of 8 words at ...>
        """
        method, size = to_method(method), parse_byte_size("size", size)
        ranking = self.resources.get_ranking(method)
        output = Output(out, MODEL, inputs=[self.path], force=force)
        compile_model(self.resources.container, method, ranking, output, size, get_thread_count(threads), progress)
        return Model(out)

    def _collect_evidence(self, method: Method | str | None, cue_id: int, word_id: int) -> tuple[Evidence, ...]:
        if cue_id < 0:  # Occurs only in a corrupt file whose spellings and keys disagree.
            return ()
        spec, vocabulary = to_method(method).get_evidence_spec(self.tables), self.resources.vocabulary
        cue_forms = vocabulary.get_form_ids(cue_id) if spec.cue_forms else [cue_id]
        word_forms = vocabulary.get_form_ids(word_id) if spec.word_forms else [word_id]
        a, b = np.repeat(cue_forms, len(word_forms)), np.tile(word_forms, len(cue_forms))
        evidence = []
        for table in spec.tables:
            pairs = Pairs(self.tables, table)
            columns = pairs.lookup_counts(a, b, pool=False)
            statistics = (
                columns["joint"],
                pairs.compute_expected(columns),
                pairs.compute_scores(spec.measure, columns),
            )
            rows = zip(self.words(a), self.words(b), *(column.tolist() for column in statistics), strict=True)
            evidence += [Evidence(form, word, table, *rest) for form, word, *rest in rows if rest[0] >= spec.min_joint]
        return tuple(sorted(evidence, key=lambda pair: -pair.association))

    def _get_exact_ids(self, words: Iterable[str]) -> NDArray[np.int64]:
        """Return the ids of the exact spellings, without variants: "colour" does not match "color"."""
        return np.fromiter(map(self.resources.lookup.get_exact_id, check_strings("words", words)), np.int64)

    def _parse_column(self, values: Iterable[Any]) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """Return `values` (words or word ids) as an array, and the corresponding word ids."""
        items = values if hasattr(values, "dtype") or isinstance(values, str) else list(values)
        column = np.asarray(items)
        if column.dtype.kind not in "iu":
            words = check_strings("words", items)
            return np.array(words, object), self._get_exact_ids(words)
        if column.ndim != 1 or np.any((column < -1) | (column >= len(self))):
            raise ArgumentError(
                f"ids must be a flat array of integers from -1 to {len(self) - 1}, not {format_value(column.tolist())}"
            )
        return column, column.astype(np.int64)
