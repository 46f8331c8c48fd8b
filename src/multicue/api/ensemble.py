"""Fuses the ranked lists of several files by a weighted Borda count, as the Leipzig system does."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NoReturn, Unpack

from multicue.api.base import Finder, check_queries
from multicue.api.file import FileFinder
from multicue.errors import ArgumentError, ClosedError, UnknownCuesError
from multicue.lexicon.term_lookup import Query, check_weight
from multicue.query.reading import Reading
from multicue.search._suggestions import Suggestion, Suggestions
from multicue.search.options import FindOptions, check_options
from multicue.storage.dictionary import Definition
from multicue.storage.glossary import KIND as GLOSSARY_KIND
from multicue.utils.arguments import check_integer

BORDA_DEPTH = 15


class Ensemble(Finder):
    """A word at rank 1 to 15 in a member's list scores (16 - rank) times the member's weight, summed over members.

    A word that is in no member's top 15 scores less than 1, and ranks after all words that are.

    >>> import multicue
    >>> both = multicue.load(["english", "english"], weights=[2, 1])
    >>> both.find(["bee", "sweet"])[0]
    Suggestion(word='honey', score=45)
    """

    def __init__(self, members: Iterable[FileFinder], weights: Iterable[float] | None = None) -> None:
        self.members = tuple(members)
        self.owned_members: list[FileFinder] = []  # Members that `load` opened, which `close` must close.
        weights = [1.0] * len(self.members) if weights is None else list(weights)
        if not self.members or len(weights) != len(self.members):
            raise ArgumentError(
                "an ensemble needs at least one member and a weight for each, "
                f"not {len(self.members)} members and {len(weights)} weights"
            )
        self.weights = tuple(map(check_weight, (member.path.name for member in self.members), weights, strict=True))
        if min(self.weights) <= 0:
            raise ArgumentError(f"an ensemble's weights must be above 0, not {min(self.weights):g}")
        self.language = self.members[0].language
        self._glossaries = [member for member in self.members if member.kind == GLOSSARY_KIND]
        self._is_closed = False

    def find(self, cues: Query = (), k: int = 10, **options: Unpack[FindOptions]) -> Suggestions:
        """Query each member, with the options of `Model.find`, and fuse their lists.

        >>> import multicue
        >>> [word for word, points in multicue.load(["english"]).find(["cottage", "cheddar"], 1)]
        ['cheese']
        """
        cues, options = _copy_iterator(cues), check_options(options)
        suggestions = self.find_many([cues], k, **options)[0]
        if not suggestions and not any(
            _is_answerable(member, cues, member_options)
            for member, member_options in self._get_member_options(cues, options)
        ):
            raise UnknownCuesError(suggestions.unknown)
        return suggestions

    def find_many(
        self, queries: Iterable[Query], k: int = 10, *, threads: int | None = 1, **options: Unpack[FindOptions]
    ) -> list[Suggestions]:
        k, options = check_integer("k", k), self._check_options(options)
        queries, depth = list(map(_copy_iterator, check_queries(queries))), max(k, BORDA_DEPTH)
        unrestricted_options: Any = options | {"ignore_clauses": None}
        member_results = [
            member.find_many(queries, depth, threads=threads, **unrestricted_options) for member in self.members
        ]
        fused_results = []
        for cues, *results in zip(queries, *member_results, strict=True):
            if options.get("ignore_clauses") or any(word in self for result in results for word in result.corrected):
                pairs = self._get_member_options(cues, options | {"on_unknown": "empty"})
                results = [member.find(cues, depth, **member_options) for member, member_options in pairs]
            fused_results.append(self._fuse_results(results, self._get_withheld_words(cues, options), k, options))
        return fused_results

    def read(self, cues: Query, **options: Unpack[FindOptions]) -> Reading:
        cues = _copy_iterator(cues)
        pairs = self._get_member_options(cues, self._check_options(options))
        return self._select_representative([member.read(cues, **member_options) for member, member_options in pairs])

    def define(self, words: Iterable[str], cues: Query = (), **options: Unpack[FindOptions]) -> list[Definition | None]:
        words, cues = _copy_iterator(words), _copy_iterator(cues)
        pairs = self._get_member_options(cues, self._check_options(options))
        member_definitions = (member.define(words, cues, **member_options) for member, member_options in pairs)
        return [
            self._select_definition(word, definitions)
            for word, *definitions in zip(words, *member_definitions, strict=True)
        ]

    def explain(self, cues: Query, word: str, **options: Unpack[FindOptions]) -> NoReturn:
        raise ArgumentError("explain needs an index, model or glossary, not an ensemble: call it on a member")

    def __contains__(self, word: object) -> bool:
        return any(word in member for member in self.members)

    def did_you_mean(self, cue: str, most: int = 3) -> list[str]:
        return max(self.members, key=len).did_you_mean(cue, most)

    def close(self) -> None:
        """Close the files that the ensemble opened. A member that the caller opened stays open."""
        self._is_closed = True
        for member in self.owned_members:
            member.close()

    def __repr__(self) -> str:
        return f"<Ensemble of {', '.join(member.path.name for member in self.members)}>"

    def _is_glossary_term(self, word: str) -> bool:
        return any(member.resources.lookup.get_term_id(word) >= 0 for member in self._glossaries)

    def _get_glossary_spelling(self, word: str) -> str:
        """Return a glossary's capitalization of `word`, if any, so that all members' scores share one key."""
        spellings = (word, word.capitalize(), word.title()) if self._glossaries else ()
        return next(filter(self._is_glossary_term, spellings), word)

    def _select_definition(self, word: str, definitions: Sequence[Definition | None]) -> Definition | None:
        """Return the first of `definitions` (one per member), preferring a glossary that has the term `word`."""
        for member, definition in zip(self.members, definitions, strict=True):
            if definition and member in self._glossaries and member.resources.lookup.get_term_id(word) >= 0:
                return definition
        return next(filter(None, definitions), None)

    def _check_options(self, options: FindOptions) -> Any:
        if self._is_closed:
            raise ClosedError(f"{self!r} is closed: a query requires an open ensemble")
        return check_options(options)

    def _get_member_options(self, cues: Query, options: Any) -> list[tuple[FileFinder, Any]]:
        """Return (member, options) pairs. Spelling correction is disabled if any member contains a corrected word."""
        ignored_indexes, options = options.get("ignore_clauses"), options | {"ignore_clauses": None}
        readings = [member.read(cues, **options) for member in self.members]
        if any(word in self for reading in readings for word in reading.corrected):
            options |= {"correct": False}
            readings = [member.read(cues, **options) for member in self.members]
        if not ignored_indexes:
            return [(member, options) for member in self.members]
        representative_member = self.members[readings.index(self._select_representative(readings))]
        clauses = representative_member.read(cues, **options | {"ignore_clauses": ignored_indexes}).clauses
        ignored_clauses = {
            (clause.kind == "correction", clause.span, clause.text) for clause in clauses if clause.status == "ignored"
        }
        return [(member, _ignore_same_clauses(member, cues, options, ignored_clauses)) for member in self.members]

    def _select_representative[Result: (Reading, Suggestions)](self, results: Sequence[Result]) -> Result:
        """Return the item of `results` (one per member) with the fewest unknown cues. The largest member wins ties."""
        return min(zip(results, self.members, strict=True), key=lambda pair: (len(pair[0].unknown), -len(pair[1])))[0]

    def _get_withheld_words(self, cues: Query, options: Any) -> set[str]:
        """Return the union of the words that the members' content policies exclude for `cues`."""
        words: set[str] = set()
        for member in self.members:
            if member.resources.dictionary is not None and not options.get("offensive"):
                weights = member.read(cues, **options | {"ignore_clauses": None}).weights
                cue_ids = [cue_id for cue_id, weight in weights.items() if weight > 0]
                words.update(member.words(member.resources.policy.get_group_withheld_ids(cue_ids)))
        return words

    def _fuse_results(
        self, results: Sequence[Suggestions], withheld_words: set[str], k: int, options: Any
    ) -> Suggestions:
        scores = {
            word: value
            for word, value in self._compute_borda_scores(results).items()
            if word not in withheld_words or self._is_glossary_term(word)
        }
        reading = self._select_representative(results).reading
        # With no cues, each member lists every spelling that matches.
        one_per_lemma = options.get("one_per_lemma", True) and (reading is None or reading.has_meaning)
        frequencies: dict[str, int] = defaultdict(int)
        lemmas = {word: word for word in scores if self._is_glossary_term(word)}  # Other members tokenize "C++" as "c".
        for member in self.members:
            vocabulary, lookup = member.resources.vocabulary, member.resources.lookup
            for word in scores:
                if (word_id := lookup.get_exact_id(word)) >= 0:
                    frequencies[word] += vocabulary.frequencies[word_id]
                    lemmas.setdefault(
                        word, vocabulary.get_word(vocabulary.get_lemma_id(word_id)) if one_per_lemma else word
                    )
        best_by_lemma: dict[str, Suggestion] = {}
        for word in sorted(scores, key=lambda word: (-scores[word], -frequencies[word], word)):
            best_by_lemma.setdefault(lemmas.get(word, word), Suggestion(word, scores[word]))
        unknown_cues = tuple(cue for cue in results[0].unknown if all(cue in result.unknown for result in results))
        return Suggestions(
            list(best_by_lemma.values())[:k], unknown_cues, reading and reading._replace(unknown=unknown_cues)
        )

    def _compute_borda_scores(self, results: Sequence[Suggestions]) -> dict[str, float]:
        """Return each word's score. Past BORDA_DEPTH it is the maximum over members, so `k` cannot change a rank."""
        head_scores: dict[str, float] = defaultdict(float)
        tail_scores: dict[str, float] = defaultdict(float)
        scale = min(*self.weights, 1) / max(self.weights)
        for suggestions, weight in zip(results, self.weights, strict=True):
            words = dict.fromkeys(self._get_glossary_spelling(word) for word, _ in suggestions)
            for rank, word in enumerate(words, 1):
                if rank <= BORDA_DEPTH:
                    head_scores[word] += weight * (BORDA_DEPTH + 1 - rank)
                else:
                    tail_scores[word] = max(tail_scores[word], scale * weight * BORDA_DEPTH / rank)
        return tail_scores | head_scores


def _ignore_same_clauses(
    member: FileFinder, cues: Query, options: Any, ignored_clauses: set[tuple[bool, tuple[int, int], str]]
) -> Any:
    """Return `options` with `member`'s indexes of `ignored_clauses`. Indexes vary with each member's corrections."""
    for is_correction_pass in (True, False):
        clauses = member.read(cues, **options).clauses
        indexes = [
            index
            for index, clause in enumerate(clauses)
            if (clause.kind == "correction", clause.span, clause.text) in ignored_clauses
            and (clause.kind == "correction" or not is_correction_pass)
        ]
        options = options | {"ignore_clauses": indexes}
    return options


def _is_answerable(member: FileFinder, cues: Query, options: Any) -> bool:
    try:
        member.find(cues, 0, **options)
    except UnknownCuesError:
        return False
    return True


def _copy_iterator(values: Any) -> Any:
    """Return `values` as a list if it is an iterator, so that every member can iterate over it."""
    return list(values) if isinstance(values, Iterator) else values
