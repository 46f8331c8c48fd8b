"""A brute-force concordance search over text that is already split into sentences."""

from multicue.text.settings import TextSettings

MAX_DISTANCE = 10


def find_occurrences(sentences, phrase, near=None, settings=TextSettings()):  # noqa: B008
    """Return (sentence index, word index) for each occurrence of `phrase`, in order."""
    phrase_words, near_words = settings.split_words(phrase), settings.split_words(near or "")
    occurrences = []
    for sentence_index, words in enumerate(map(settings.split_words, sentences)):
        for start in _find_starts(words, phrase_words):
            distances = [
                max(start - (near_start + len(near_words) - 1), near_start - (start + len(phrase_words) - 1))
                for near_start in _find_starts(words, near_words)
            ]
            if near is None or any(1 <= distance <= MAX_DISTANCE for distance in distances):
                occurrences.append((sentence_index, start))
    return occurrences


def _find_starts(words, phrase_words):
    return [start for start in range(len(words)) if words[start : start + len(phrase_words)] == phrase_words]
