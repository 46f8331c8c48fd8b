"""The result types of a query."""

cimport cython
from cpython.list cimport PyList_Append
from libc.math cimport NAN, fabs, isnan, rint

from multicue._core cimport Hit
from multicue.kernels.words cimport Words


@cython.final
@cython.no_gc
@cython.freelist(128)
cdef class Suggestion:
    """A suggested word and its score. It unpacks as (word, score).

    >>> word, score = Suggestion("mocha", 18.5, 0.75)
    >>> Suggestion("mocha", 18.5, 0.75)._asdict()
    {'word': 'mocha', 'score': 18.5, 'confidence': 0.75}
    """

    def __init__(self, str word not None, double score, confidence=None):
        self.word, self.score, self.probability = word, score, NAN if confidence is None else confidence

    @property
    def confidence(self):
        """The estimated probability that this is the target word, or None if the ranker is not calibrated."""
        return None if isnan(self.probability) else self.probability

    def _asdict(self):
        return {"word": self.word, "score": self.score, "confidence": self.confidence}

    def __iter__(self):
        return iter((self.word, self.score))

    def __len__(self):
        return 2

    def __getitem__(self, index):
        return (self.word, self.score)[index]

    def __eq__(self, other):
        return self.__reduce__() == other.__reduce__() if isinstance(other, Suggestion) else NotImplemented

    def __hash__(self):
        return hash((self.word, self.score))

    def __reduce__(self):
        return Suggestion, (self.word, self.score, self.confidence)

    def __repr__(self):
        confidence = "" if isnan(self.probability) else f", confidence={self.probability:.3g}"
        return f"Suggestion(word={self.word!r}, score={self.score:.4g}{confidence})"


@cython.final
cdef class Suggestions(list):
    """A list of suggestions, best first.

    `unknown` names the cues that were skipped. `reading` says how the query was parsed, and is None if the query was
    only known words.

    >>> import multicue
    >>> suggestions = multicue.find("a group of ilands zzxq")
    >>> suggestions.corrected, suggestions.unknown
    ({'ilands': 'islands'}, ('zzxq',))
    """

    def __init__(self, suggestions=(), unknown=(), reading=None):
        self.extend(suggestions)
        self.unknown, self.reading = tuple(unknown), reading

    @property
    def corrected(self):
        """A dict that maps each misspelling in the query to its correction."""
        return {} if self.reading is None else self.reading.corrected

    def to_records(self, record_type, int decimals):
        """Return `record_type(word, score, confidence)` for each suggestion, with the numbers rounded."""
        cdef Suggestion suggestion
        cdef double scale = 10.0**decimals
        return [
            record_type(
                suggestion.word,
                round_to_scale(suggestion.score, scale),
                None if isnan(suggestion.probability) else round_to_scale(suggestion.probability, scale),
            )
            for suggestion in self
        ]

    def __reduce__(self):
        return Suggestions, (list(self), self.unknown, self.reading)


cdef inline double round_to_scale(double value, double scale) noexcept:
    return rint(value * scale) / scale if fabs(value * scale) < 1e15 else value


cdef Suggestions make_suggestions(Words words, const Hit* hits, size_t count):
    cdef Suggestions suggestions = Suggestions.__new__(Suggestions)
    cdef Suggestion suggestion
    cdef size_t i
    suggestions.unknown = ()
    for i in range(count):
        suggestion = Suggestion.__new__(Suggestion)
        suggestion.word = words.decode_word(hits[i].word)
        suggestion.score, suggestion.probability = hits[i].score, hits[i].confidence
        PyList_Append(suggestions, suggestion)
    return suggestions
