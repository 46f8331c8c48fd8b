"""Keyword-in-context search of an index's stored text. `concordance_format.py` describes the arrays."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from multicue.counts import concordance_format as layout
from multicue.counts._postings import PositionIterator, find_floor
from multicue.counts.concordance_format import MAX_NEAR_DISTANCE, MAX_PHRASE_CHARS
from multicue.errors import ArgumentError, FormatError
from multicue.lexicon.term_lookup import TermLookup
from multicue.storage.container import Container
from multicue.utils.arguments import check_string, format_value

CONTEXT_WORDS = 20  # The number of words shown on each side of the match.
MAX_CONTEXT_CHARS = 1000  # The limit per side. Only long punctuation runs or over-long words reach it.
ELLIPSIS = "…"


class Example(NamedTuple):
    """One occurrence. `left + match + right` is its sentence, as written. `source` is a file's name, or None."""

    left: str
    match: str
    right: str
    source: str | None


class Concordance:
    """Searches the stored text of `container`. An instance is not thread-safe, so create one per query."""

    def __init__(self, container: Container, lookup: TermLookup) -> None:
        if "concordance" not in container.manifest:
            raise ArgumentError(
                f"{container.name} does not contain its text: build it with --store-text (store_text=True in Python)"
            )
        self._container, self._lookup = container, lookup
        self._tokenizer = lookup.text.create_word_tokenizer()
        self._sentence_positions = container.open_lazy_array(layout.SENTENCE_POSITIONS)
        self._source_offsets = container.get_array(layout.SOURCE_OFFSETS, "Q")
        self._read_source_name = cache(partial(_read_source_name, container))

    def iter_examples(
        self, phrase: str, near: str | None = None, checkpoint: Callable[[], object] = lambda: None
    ) -> Iterator[Example]:
        """Return the occurrences in corpus order. `checkpoint` is called for each candidate, and may raise."""
        words = self._split_phrase("phrase", phrase)
        near_words = [] if near is None else self._split_phrase("near", near)
        if "" in words or "" in near_words:  # An over-long word is not indexed.
            return iter(())
        term_keys, term_offsets, postings = map(
            self._container.open_lazy_array, (layout.TERM_KEYS, layout.TERM_OFFSETS, layout.POSTINGS)
        )
        phrase_terms, near_terms = self._compute_terms(words), self._compute_terms(near_words)
        positions = PositionIterator(term_keys, term_offsets, postings, phrase_terms, near_terms, MAX_NEAR_DISTANCE)

        def read_example(position: int) -> Example | None:
            checkpoint()
            return self._read_example(position, words, near_words)

        return filter(None, map(read_example, positions))

    def _split_phrase(self, name: str, phrase: str) -> list[str]:
        if not (words := self._lookup.text.split_words(check_string(name, phrase, MAX_PHRASE_CHARS))):
            raise ArgumentError(f"{name} must contain a word, not {format_value(phrase)}")
        return words

    def _compute_terms(self, words: Sequence[str]) -> tuple[int, list[int]]:
        """Return the word count, and the term keys: the word key if `words` has one item, or else its bigram keys."""
        keys = [layout.compute_word_key(word, self._lookup.vocabulary.get_id(word)) for word in words]
        if len(keys) > 1:
            word_keys = np.array(keys, np.uint64)
            keys = layout.compute_bigram_keys(word_keys[:-1], word_keys[1:]).tolist()
        return len(words), keys

    def _read_example(self, position: int, phrase_words: list[str], near_words: list[str]) -> Example | None:
        """Return the occurrence at `position`, or None if it matched only because two keys collide."""
        sentence_index, first_position = find_floor(self._sentence_positions, position)
        sentence_offset, sentence = _read_item(self._container, layout.TEXT, layout.SENTENCE_OFFSETS, sentence_index)
        # `margin` covers `near_words`, and exceeds CONTEXT_WORDS so that truncation can be detected.
        word_index, margin = position - first_position, max(CONTEXT_WORDS + 1, MAX_NEAR_DISTANCE + len(near_words))
        start = min(word_index, margin)
        stop = start + len(phrase_words)
        words, offsets = self._tokenizer.locate_words(
            sentence, word_index - start, word_index + len(phrase_words) + margin
        )
        if words[start:stop] != phrase_words or (near_words and not _has_near_phrase(words, start, stop, near_words)):
            return None
        match_start, match_end = offsets[2 * start], offsets[2 * stop - 1]
        is_left_truncated, is_right_truncated = start > CONTEXT_WORDS, len(words) - stop > CONTEXT_WORDS
        left_start = offsets[2 * (start - CONTEXT_WORDS)] if is_left_truncated else 0
        right_end = offsets[2 * (stop + CONTEXT_WORDS) - 1] if is_right_truncated else len(sentence)
        # The sentence's range also covers adjacent lines that have no words.
        left_context = _decode_text(sentence[left_start:match_start].rpartition(b"\n")[2]).lstrip()
        right_context = _decode_text(sentence[match_end:right_end].partition(b"\n")[0]).rstrip()
        return Example(
            ELLIPSIS * (is_left_truncated or len(left_context) > MAX_CONTEXT_CHARS) + left_context[-MAX_CONTEXT_CHARS:],
            _decode_text(sentence[match_start:match_end]),
            right_context[:MAX_CONTEXT_CHARS]
            + ELLIPSIS * (is_right_truncated or len(right_context) > MAX_CONTEXT_CHARS),
            self._read_source_name(bisect_right(self._source_offsets, sentence_offset + match_start) - 1),
        )


def _read_source_name(container: Container, source_index: int) -> str | None:
    _, name = _read_item(container, layout.SOURCE_NAMES, layout.SOURCE_NAME_OFFSETS, source_index)
    return name.decode(errors="replace") or None


def _read_item(container: Container, data_name: str, offsets_name: str, index: int) -> tuple[int, bytes]:
    """Return the offset and the bytes of item `index` of the array `data_name`."""
    data, offsets = container.open_lazy_array(data_name), container.open_lazy_array(offsets_name)
    if 0 <= index < len(offsets.unchecked) // 8 - 1:
        start, stop = offsets.read_range(8 * index, 8 * index + 16).cast("Q")
        if start <= stop <= len(data.unchecked):
            return start, bytes(data.read_range(start, stop))
    raise FormatError(
        f"{container.name} is damaged: item {index:,} of {offsets_name!r} must be a range within"
        f" {len(data.unchecked):,} bytes"
    )


def _has_near_phrase(words: list[str], start: int, stop: int, near_words: list[str]) -> bool:
    """Return True if `near_words` occur within MAX_NEAR_DISTANCE of `words[start:stop]`, without overlapping it."""
    margin = MAX_NEAR_DISTANCE + len(near_words) - 1
    contexts = words[max(start - margin, 0) : start], words[stop : stop + margin]
    # A word has no spaces, so this is a search for a sequence of whole words.
    return any(f" {' '.join(near_words)} " in f" {' '.join(context)} " for context in contexts)


def _decode_text(text: bytes) -> str:
    """Collapse each run of whitespace, which includes SENTENCE_BREAK and WORD_BREAK, to one space."""
    padded_text = f".{text.decode(errors='replace')}."  # Otherwise `split` would drop the whitespace at either end.
    return " ".join(padded_text.split())[1:-1]
