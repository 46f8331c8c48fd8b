"""Classifies English text as keywords or as a sentence. The encoder is less accurate on keywords than the rows are."""

from collections.abc import Sequence

from multicue.storage.vocabulary import PARTS_OF_SPEECH


def make_word_set(text: str) -> frozenset[str]:
    """Return the whitespace-separated words of `text`."""
    return frozenset(text.split())


# A text is a sentence if a non-final word is in SENTENCE_MARKERS.
SENTENCE_MARKERS = make_word_set(
    """a about against an and are as at being between by cannot can't doesn't don't during for from has having in into
    is isn't its lacking never not of on or somebody someone something that the their thing to too towards unable using
    very when where which who whose with without your"""
)
# The additional words also occur as keywords, so a sentence needs two function words.
FUNCTION_WORDS = SENTENCE_MARKERS | make_word_set(
    "be been did do does had have his how if it so than them they this was were what whom why would you"
)
# A text of known words needs the grammar only if it has a function word, a one-letter word or a trigger word.
TRIGGER_WORDS = make_word_set(
    """adj adjective adjectives adv adverb adverbs anagram anagrams antonym antonyms begins characters chars comparative
    consonant consonants contain containing contains def define definition disyllabic ending ends excluding gerund
    homophone homophones letter letters like meaning means monosyllabic no noun nouns opposite opposites participle past
    plural pluralise pluralize plurals prefix rearrange rhyme rhymes rhyming scrambled sound sounded sounding sounds
    starting starts suffix superlative syllable syllables syn synonym synonyms trisyllabic unscramble verb verbs vowel
    vowels whats word words"""
)
PARSED_WORDS = FUNCTION_WORDS | TRIGGER_WORDS
MAX_PHRASE_WORDS = 4
MODIFIER_FLAGS = PARTS_OF_SPEECH["adjective"] | PARTS_OF_SPEECH["adverb"]


def has_sentence_structure(words: Sequence[str]) -> bool:
    """Return True if the function words in `words` indicate a sentence, as in "the young of a sheep"."""
    function_words = [word for word in words if word in FUNCTION_WORDS]
    return (
        len(function_words) > 1
        or any(word.startswith("some") for word in function_words)
        or not SENTENCE_MARKERS.isdisjoint(words[:-1])
    )


def is_modified_phrase(flags: Sequence[int]) -> bool:
    """Return True if words with these `flags` can be modifiers and their head, as in "tall african animal"."""
    if not 2 <= len(flags) <= MAX_PHRASE_WORDS:
        return False
    noun_flag, verb_flag, adjective_flag, adverb_flag = PARTS_OF_SPEECH.values()
    if flags[0] & (noun_flag | verb_flag | MODIFIER_FLAGS) == adverb_flag:
        return bool(flags[1] & (verb_flag | adjective_flag))
    return all(word_flags & adjective_flag for word_flags in flags[:-1]) and bool(flags[-1] & noun_flag)
