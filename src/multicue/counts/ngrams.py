"""N-gram pattern matching. Within a word, * matches any sequence of characters and ? matches one character."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from multicue.counts._scans import ANY_CHARACTER, ANY_SEQUENCE, TableScanner, find_matching_ids
from multicue.errors import ArgumentError
from multicue.lexicon.term_lookup import TermLookup
from multicue.storage.resources import LEFT, get_ngram_table
from multicue.storage.tables import Tables
from multicue.utils.arguments import check_strings, format_value

# One position of a pattern: a word id (-1 if unknown), or a glob for `find_matching_ids`.
type Slot = int | bytes
# The ascending ids that match a slot, or None if every word does.
type IdFilter = NDArray[np.uint32] | None

ANY_WORD = bytes([ANY_SEQUENCE])
# Placeholders that preserve the wildcards through tokenisation: two Bamum letters, which are caseless.
_PLACEHOLDERS = {"*": "\ua6a0", "?": "\ua6a1"}
_GLOB_BYTES = {_PLACEHOLDERS["*"]: ANY_WORD, _PLACEHOLDERS["?"]: bytes([ANY_CHARACTER])}
_WILDCARD = re.compile(r"\\([*?])|([*?])")
_TRAILING_QUESTION_MARKS = re.compile(r"(?<![\\?])\?++(?!\w)")


def parse_ngram_pattern(term_lookup: TermLookup, pattern: str | Sequence[str]) -> list[Slot]:
    """Normalise `pattern` with the corpus's text settings, and parse it. A backslash escapes * and ?."""
    parts = [pattern] if isinstance(pattern, str) else check_strings("pattern", pattern)
    texts = (_WILDCARD.sub(lambda match: match[1] or _PLACEHOLDERS[match[2]], part) for part in parts)
    return [
        _make_slot(key, word_id)
        for text in texts
        for key, word_id in term_lookup.segment_terms(term_lookup.text.split_words(text))
    ]


def parse_ngram(term_lookup: TermLookup, ngram: str | Sequence[str]) -> list[int]:
    """Return the word ids of `ngram`. A question mark at the end of a word is punctuation, not a wildcard."""
    parts = [ngram] if isinstance(ngram, str) else check_strings("ngram", ngram)
    slots = parse_ngram_pattern(
        term_lookup, [_TRAILING_QUESTION_MARKS.sub(lambda match: r"\?" * len(match[0]), part) for part in parts]
    )
    ids = [slot for slot in slots if isinstance(slot, int)]
    if len(ids) < len(slots):
        raise ArgumentError(f"ngram must not contain wildcards, got {format_value(ngram)}: use ngrams for patterns")
    return ids


def find_top_ngrams(tables: Tables, slots: Sequence[Slot], k: int) -> list[tuple[str, int]]:
    tables.check_order(len(slots))
    vocabulary = tables.vocabulary
    first_filter, *suffix_filters = id_filters = [_resolve_slot(tables, slot) for slot in slots]
    if any(id_filter is not None and not len(id_filter) for id_filter in id_filters):
        return []
    first_ids = (
        np.arange(vocabulary.size if suffix_filters else min(k, vocabulary.size), dtype=np.uint32)
        if first_filter is None
        else first_filter
    )
    frequencies = np.asarray(vocabulary.frequencies)
    upper_bounds = frequencies[: len(first_ids)] if first_filter is None else frequencies[first_ids]
    if not suffix_filters:
        return list(zip(map(vocabulary.get_word, first_ids[:k].tolist()), upper_bounds[:k].tolist(), strict=True))
    if "ngram_bounds" in tables.container:
        # Imported shards may be incomplete, so the counts of an n-gram's word and bigram do not bound its count.
        upper_bounds = np.asarray(tables.container.get_array("ngram_bounds", "Q"))[first_ids]
    elif suffix_filters[0] is not None and frequencies[suffix_filters[0]].sum() < len(first_ids) and LEFT in tables:
        # The second word has fewer left neighbours than there are rows to scan, so scan only their rows. An
        # n-gram's count is bounded by the count of its first bigram.
        pairs, counts = create_scanner(tables, LEFT, [first_filter]).get_entries(
            suffix_filters[0], 1, vocabulary.size, False
        )
        max_counts = np.zeros(vocabulary.size, np.uint64)
        np.maximum.at(max_counts, pairs[:, 1], counts)
        first_ids = np.flatnonzero(max_counts > 0).astype(np.uint32)
        upper_bounds = max_counts[first_ids]
    ids, counts = create_scanner(tables, get_ngram_table(len(slots)), suffix_filters).get_most_frequent(
        first_ids, upper_bounds, k
    )
    ngrams = [" ".join(map(vocabulary.get_word, ngram_ids)) for ngram_ids in ids.tolist()]
    return list(zip(ngrams, counts.tolist(), strict=True))


def create_scanner(tables: Tables, table: str, suffix_filters: list[IdFilter]) -> TableScanner:
    return TableScanner(
        tables.container.open_lazy_array(f"{table}.rows"),
        tables.container.get_array(f"{table}.offsets", "Q"),
        suffix_filters,
    )


def _make_slot(key: str, word_id: int) -> Slot:
    if _GLOB_BYTES.keys().isdisjoint(key):
        return word_id
    return b"".join(_GLOB_BYTES.get(character) or character.encode() for character in key)


def _resolve_slot(tables: Tables, slot: Slot) -> IdFilter:
    if isinstance(slot, int):
        return np.array([slot] if slot >= 0 else [], np.uint32)
    return find_matching_ids(tables.vocabulary, slot) if slot.strip(ANY_WORD) else None
