"""Letter-to-phoneme alignment by Viterbi training. Each letter emits zero, one or two phonemes."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from multicue.phonetics.phonemes import SYMBOLS, get_stress

ITERATION_COUNT = 5
UNSTRESSED_CODES = np.array([code - (get_stress(code) or 0) for code in range(len(SYMBOLS))])
SMOOTHING = 0.01
INITIAL_SILENT_ODDS, INITIAL_PAIR_ODDS = 0.1, 1e-4


def align_pairs(pairs: Sequence[tuple[bytes, bytes]]) -> list[tuple[bytes, np.ndarray]]:
    """Return each spelling with two codes per letter, padded with 0. Skips pairs with over two phonemes per letter."""
    pairs_by_shape = defaultdict(list)
    for letters, phonemes in pairs:
        if len(phonemes) <= 2 * len(letters):
            pairs_by_shape[len(letters), len(phonemes)].append((list(letters), list(phonemes)))
    groups = [[np.array(column) for column in zip(*group, strict=True)] for group in pairs_by_shape.values()]
    counts = _initialize_counts(groups)
    for _ in range(ITERATION_COUNT):
        scores = np.log((counts + SMOOTHING) / (counts + SMOOTHING).sum((1, 2), keepdims=True))
        chunks = [_run_viterbi(letters, phonemes, scores) for letters, phonemes in groups]
        counts[:] = 0
        for (letters, _), chunk in zip(groups, chunks, strict=True):
            np.add.at(counts, (letters, UNSTRESSED_CODES[chunk[..., 0]], UNSTRESSED_CODES[chunk[..., 1]]), 1)
    return [
        (bytes(word.tolist()), chunk)
        for (letters, _), group_chunks in zip(groups, chunks, strict=True)
        for word, chunk in zip(letters, group_chunks, strict=True)
    ]


def _initialize_counts(groups: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
    """Initialize the emission counts from the words that have as many phonemes as letters."""
    counts = np.zeros((128, len(SYMBOLS), len(SYMBOLS)))
    for letters, phonemes in groups:
        if letters.shape == phonemes.shape:
            np.add.at(counts, (letters, UNSTRESSED_CODES[phonemes], 0), 1)
    totals = counts.sum((1, 2))
    counts[:, 0, 0] = INITIAL_SILENT_ODDS * totals
    counts[:, 1:, 1:] = INITIAL_PAIR_ODDS * totals[:, None, None]
    return counts


def _run_viterbi(letters: np.ndarray, phonemes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return the Viterbi alignments of words of one shape. `scores` is indexed by letter and two phoneme codes."""
    (word_count, length), unstressed_codes = letters.shape, UNSTRESSED_CODES[phonemes]
    path_scores = np.full((word_count, phonemes.shape[1] + 1), -np.inf)  # Indexed by the count of phonemes emitted.
    path_scores[:, 0] = 0
    backpointers = []
    for letter in letters.T[:, :, None]:
        transitions = np.full((3, *path_scores.shape), -np.inf)
        transitions[0] = path_scores + scores[letter, 0, 0]
        transitions[1, :, 1:] = path_scores[:, :-1] + scores[letter, unstressed_codes, 0]
        transitions[2, :, 2:] = path_scores[:, :-2] + scores[letter, unstressed_codes[:, :-1], unstressed_codes[:, 1:]]
        # Rounding makes ties exact, so that the same letter of a doubled pair is always silent.
        backpointers.append(transitions.round(6).argmax(0))
        path_scores = transitions.max(0)
    chunks = np.zeros((word_count, length, 2), np.uint8)
    rows, end, padded_phonemes = (
        np.arange(word_count),
        np.full(word_count, phonemes.shape[1]),
        np.pad(phonemes, ((0, 0), (0, 2))),
    )
    for position in reversed(range(length)):
        emitted_count = backpointers[position][rows, end]
        end -= emitted_count
        for offset in range(2):
            chunks[:, position, offset] = padded_phonemes[rows, end + offset] * (emitted_count > offset)
    return chunks
