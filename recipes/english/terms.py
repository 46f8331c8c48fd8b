"""Selects the vocabulary from the dictionaries and wordfreq, and computes its flags."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from wordfreq import get_frequency_dict

from multicue.indexing.index_writer import NAME_RATIO
from multicue.lexicon.spelling_variants import generate_spelling_variants, strip_accents
from multicue.storage import vocabulary
from multicue.text import languages
from multicue.text.inflection import Analysis, InflectionLinks, get_inflector, link_inflections
from multicue.text.settings import TextSettings
from recipes.english.corpora import PARTICLES, CaseCountTable, is_phrase
from recipes.english.dictionaries import Dictionaries
from recipes.english.offensive import is_offensive_word
from recipes.english.senses import TERM_PATTERN, Sense

# Frequencies are per billion words.
MIN_UNDEFINED_FREQUENCY = 1000  # The minimum frequency of a name or neologism that no dictionary defines.
MIN_INFLECTED_FREQUENCY = 150  # An inflected form below this frequency is only an alias of its lemma.
MIN_PHRASE_FREQUENCY = 12
MIN_NAME_PHRASE_FREQUENCY = 25
# MAX_STOPWORD_PHRASE_FREQUENCY is above the frequency of "by heart" and below that of "in the world".
MAX_STOPWORD_PHRASE_FREQUENCY, STOPWORD_PHRASE_FREQUENCY_CAP = 8000, 400
FREQUENCY_FLOOR = 3

SUFFIXES = (
    ("noun", "s", ""), ("noun", "es", ""), ("noun", "ies", "y"), ("noun", "men", "man"),
    ("verb", "s", ""), ("verb", "es", ""), ("verb", "ies", "y"), ("verb", "ied", "y"),
    ("verb", "ed", "e"), ("verb", "ed", ""), ("verb", "ing", "e"), ("verb", "ing", ""),
)  # fmt: skip
INCOMPLETE_PHRASE = re.compile(r"^(?:the|i|and) | (?:of|to|as|with)$")
POS_LABEL_PATTERNS = {"verb": re.compile(r"transitive"), "noun": re.compile(r"countable")}
POS_GLOSS_PATTERNS = {
    "verb": re.compile(r"[Tt]o "),
    "noun": re.compile(r"(An?|an?|[Tt]he|Any|One who|One of|Someone|Something) "),
    "adverb": re.compile(r"[Ii]n an? .* (manner|way)"),
    "adjective": re.compile(r"(Of|Having|Not|Relating|Pertaining|Resembling|Characteri[sz]ed|Capable|Able|Lacking)\b"),
}


@dataclass
class Terms:
    """The vocabulary, in descending order of frequency."""

    words: list[str]
    keys: dict[str, int]
    frequencies: np.ndarray
    flags: np.ndarray
    links: InflectionLinks
    is_british: np.ndarray
    capitalized_fraction: np.ndarray  # The capitalized fraction of each word's non-sentence-initial occurrences.

    def __post_init__(self) -> None:
        self.lemmas = np.array(self.links.lemmas, np.int32)
        self._text_settings = TextSettings()

    @cached_property
    def is_multiword(self) -> np.ndarray:
        return np.array([" " in word or "-" in word for word in self.words])

    def __len__(self) -> int:
        return len(self.words)

    def get_id(self, term: str) -> int:
        return self.keys[term] if term in self.keys else self.keys.get(self._text_settings.make_key(term), -1)

    def extract_content_word_ids(self, text: str) -> list[int]:
        """Return the unique ids of the in-vocabulary words of `text` that are not stopwords."""
        word_ids = (self.keys[word] for word in self._text_settings.split_words(text) if word in self.keys)
        return [word_id for word_id in dict.fromkeys(word_ids) if not self.flags[word_id] & vocabulary.STOPWORD]

    def extract_phrase_ids(self, text: str) -> list[int]:
        """Return the ids of the known bigrams and trigrams of `text` that do not start or end with a stopword."""
        words, stopwords = self._text_settings.split_words(text), languages.get_stopwords("en")
        ngrams = (words[start : start + size] for size in (2, 3) for start in range(len(words) - size + 1))
        keys = (" ".join(ngram) for ngram in ngrams if ngram[0] not in stopwords and ngram[-1] not in stopwords)
        return [self.keys[key] for key in keys if key in self.keys]


def select_terms(dictionaries: Dictionaries, case_counts: CaseCountTable, offensive_terms: set[str]) -> Terms:
    text_settings = TextSettings()
    senses: dict[str, list[Sense]] = defaultdict(list)
    for sense in dictionaries.senses:
        for term in filter(TERM_PATTERN.fullmatch, sense.term_weights):
            senses[term].append(sense)
    senses = dict(senses)
    general_frequencies = {
        word: 1e9 * probability
        for word, probability in get_frequency_dict("en", "large").items()
        if TERM_PATTERN.fullmatch(word)
    }
    pos_by_term = {term: _collect_parts_of_speech(term_senses) for term, term_senses in senses.items()}

    frequencies, analyses, aliases = {}, {}, {}
    for term in sorted(senses.keys() | general_frequencies.keys()):
        if term.endswith("'s") or (not term.isascii() and (term not in senses or strip_accents(term) in senses)):
            continue
        corpus_frequency = 1e9 * case_counts[term].total / case_counts.token_count
        frequency = general_frequencies.get(term, corpus_frequency)
        analyses[term] = _analyze_word(term, pos_by_term, dictionaries.irregular_lemmas)
        lemmas = [analysis.lemma for analysis in analyses[term] if analysis.lemma != term]
        if term in senses:
            is_included = _is_vocabulary_term(term, senses[term], corpus_frequency, term in general_frequencies)
        else:
            is_included = frequency >= (MIN_INFLECTED_FREQUENCY if lemmas else MIN_UNDEFINED_FREQUENCY)
        if is_included:
            frequencies[term] = max(
                round(min(frequency, STOPWORD_PHRASE_FREQUENCY_CAP) if _is_stopword_phrase(term) else frequency),
                FREQUENCY_FLOOR,
            )
        elif lemmas:
            aliases[term] = lemmas[0]

    # "ice cream" and "ice-cream" have the same key. The spelling with more WordNet senses is retained.
    sense_scores = {
        term: sum(1 if sense.source == "wordnet" else 0.1 for sense in senses.get(term, ())) for term in frequencies
    }
    term_by_key = {text_settings.make_key(term): term for term in sorted(sense_scores, key=sense_scores.get)}
    words = sorted(term_by_key.values(), key=lambda term: (-frequencies[term], term))
    ids = {word: i for i, word in enumerate(words)}
    keys = {
        form: ids[lemma]
        for form, lemma in (*_generate_plural_keys(words, pos_by_term), *aliases.items())
        if lemma in ids
    }
    keys |= {key: ids[term] for key, term in term_by_key.items()}

    american_spellings = _map_to_american_spellings(ids, senses, dictionaries.spelling_variants)
    normalized_analyses = [
        [analysis._replace(lemma=american_spellings.get(analysis.lemma, analysis.lemma)) for analysis in analyses[word]]
        for word in words
    ]
    links = link_inflections(words, normalized_analyses)
    lower_count, capital_count, _ = np.array([case_counts[word] for word in words], float).T
    flags = np.array(
        [
            _compute_flags(word, senses.get(word, []), analyses[word], pos_by_term, *counts_by_case)
            for word, *counts_by_case in zip(words, lower_count, capital_count, strict=True)
        ]
    )
    other_lemmas = ([analysis.lemma for analysis in analyses[word] if analysis.lemma != word] for word in words)
    flags |= vocabulary.OFFENSIVE * np.array(
        [is_offensive_word(*arguments, offensive_terms) for arguments in zip(words, other_lemmas, strict=True)]
    )
    is_british = np.array([any(analysis.lemma in american_spellings for analysis in analyses[word]) for word in words])
    counts = np.array([frequencies[word] for word in words])
    return Terms(words, keys, counts, flags, links, is_british, capital_count / (lower_count + capital_count + 1))


def _is_vocabulary_term(term: str, senses: Sequence[Sense], corpus_frequency: float, is_in_wordfreq: bool) -> bool:
    sources = {sense.source for sense in senses}
    if len(TextSettings().split_words(term)) == 1:
        return is_in_wordfreq or "written" in sources or sources >= {"wordnet", "wiktionary"}
    if _is_stopword_phrase(term) and (
        corpus_frequency > MAX_STOPWORD_PHRASE_FREQUENCY or INCOMPLETE_PHRASE.search(term)
    ):
        return False
    min_frequency = MIN_NAME_PHRASE_FREQUENCY if all(term in sense.names for sense in senses) else MIN_PHRASE_FREQUENCY
    is_curated = not sources.isdisjoint(("idioms", "written"))
    return (is_curated or corpus_frequency >= min_frequency) and any(is_phrase(term, sense) for sense in senses)


def _is_stopword_phrase(term: str) -> bool:
    """Return True for a phrase with one content word, whose count includes literal uses ("a factor in")."""
    words = term.split()
    content_words = [word for word in words if word not in languages.get_stopwords("en")]
    return len(words) > 1 and len(content_words) == 1 and words[-1] not in PARTICLES


def infer_part_of_speech(sense: Sense) -> str:
    """Return the part of speech of `sense`. If the source omits it, infer it from the labels or the gloss."""
    label_pos_tags = (pos for pos, label in POS_LABEL_PATTERNS.items() if label.search(sense.labels))
    gloss_pos_tags = (pos for pos, pattern in POS_GLOSS_PATTERNS.items() if pattern.match(sense.text))
    return sense.part_of_speech or next(label_pos_tags, "") or next(gloss_pos_tags, "")


def _collect_parts_of_speech(senses: Sequence[Sense]) -> list[str]:
    """Return the parts of speech of `senses`. They are inferred only for a term that is not in WordNet."""
    labeled_senses = [sense for sense in senses if sense.source in ("wordnet", "written")]
    is_in_wordnet = any(sense.source == "wordnet" for sense in senses)
    unlabeled_senses = [sense for sense in senses if sense.source != "wikipedia" or not sense.names]
    return sorted(set(map(infer_part_of_speech, labeled_senses if is_in_wordnet else unlabeled_senses)) - {""})


def _analyze_word(
    word: str, pos_by_term: Mapping[str, list[str]], irregular_lemmas: Mapping[str, str]
) -> list[Analysis]:
    if inflector_analyses := get_inflector("en")(word):
        return list(inflector_analyses)
    if word in pos_by_term:
        return [Analysis(word, pos) for pos in pos_by_term[word]] or [Analysis(word)]
    if irregular_lemmas.get(word) in pos_by_term:
        return [
            Analysis(irregular_lemmas[word], pos)
            for pos in pos_by_term[irregular_lemmas[word]]
            if pos in ("noun", "verb")
        ]
    stems = (
        (pos, word.removesuffix(suffix) + replacement) for pos, suffix, replacement in SUFFIXES if word.endswith(suffix)
    )
    return [Analysis(stem, pos) for pos, stem in stems if len(stem) > 3 and pos in pos_by_term.get(stem, ())][:1]


def _generate_plural_keys(words: Sequence[str], pos_by_term: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    """Yield (plural key, term) for multiword nouns, such as "ice creams" and "x-rays"."""
    text_settings = TextSettings()
    return (
        (text_settings.make_key(word) + "s", word)
        for word in words
        if not word.isalpha() and "noun" in pos_by_term.get(word, ()) and not word.endswith("s")
    )


def _map_to_american_spellings(
    ids: Mapping[str, int], senses: Mapping[str, list[Sense]], listed_variants: Mapping[str, str]
) -> dict[str, str]:
    """Map British spellings to American ones, where a dictionary gives both the same sense."""
    american_spellings = {}
    for word in ids:
        for variant in generate_spelling_variants(word, to_american_only=True):
            has_shared_sense = any(
                variant in sense.term_weights and sense.term_weights[word] > 0.7 for sense in senses.get(word, ())
            )
            if variant in ids and (
                has_shared_sense or listed_variants.get(word) == variant or listed_variants.get(variant) == word
            ):
                american_spellings[word] = variant
    return american_spellings


def _compute_flags(
    word: str,
    senses: Sequence[Sense],
    analyses: Sequence[Analysis],
    pos_by_term: Mapping[str, list[str]],
    lower_count: float,
    capital_count: float,
) -> int:
    pos_tags = {*pos_by_term.get(word, ()), *(analysis.part_of_speech for analysis in analyses)}
    flags = sum(vocabulary.PARTS_OF_SPEECH.get(pos, 0) for pos in pos_tags)
    if word in languages.get_function_words("en"):
        return flags | vocabulary.FUNCTION_WORD | vocabulary.STOPWORD * (word in languages.get_stopwords("en"))
    is_name_only = bool(senses) and all(word in sense.names or sense.brand for sense in senses)
    # A rare common noun often occurs only in titles, so corpus capitalisation is used only with enough evidence.
    has_case_evidence = (
        (capital_count >= 200 and word.isalpha()) or not senses or any(word in sense.names for sense in senses)
    )
    if is_name_only or (has_case_evidence and capital_count > NAME_RATIO * lower_count):
        flags |= vocabulary.NAME | (0 if flags else vocabulary.PARTS_OF_SPEECH["noun"])
    return flags
