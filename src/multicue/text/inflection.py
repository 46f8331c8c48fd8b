"""Morphological analysis and inflection links. This runs at build time, and the file stores the links."""

import gzip
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
lazy from importlib.metadata import distribution

from multicue.text.languages import find_supported_code, require_languages_extra


class Analysis(NamedTuple):
    """One morphological analysis of a word. Two words are inflectional variants if they have one in common."""

    lemma: str
    part_of_speech: str = ""


type Inflector = Callable[[str], Sequence[Analysis]]

_PARTS_OF_SPEECH = {"noun": "noun", "verb": "verb", "aux": "verb", "adj": "adjective", "adv": "adverb"}


def analyze_uninflected(word: str) -> Sequence[Analysis]:
    return ()


@cache
def get_inflector(language: str) -> Inflector:
    """Return a function that maps a word of `language` to its analyses, most probable first."""
    if language == "none":
        return analyze_uninflected
    if language == "en":
        analyses_by_word = _load_english_analyses()
        return lambda word: analyses_by_word.get(word.lower(), ())

    with require_languages_extra():
        from simplemma import Lemmatizer
        from simplemma.strategies import DefaultStrategy
        from simplemma.strategies.dictionaries import StreamDictionaryFactory
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if not (code := find_supported_code(language, SUPPORTED_LANGUAGES)):
        return analyze_uninflected
    # Stream the dictionaries: simplemma's default in-memory form takes 400 MB for Polish alone.
    lemmatizer = Lemmatizer(0, lemmatization_strategy=DefaultStrategy(dictionary_factory=StreamDictionaryFactory()))
    return lambda word: [Analysis(lemmatizer.lemmatize(word, code).lower())]


def _load_english_analyses() -> dict[str, list[Analysis]]:
    """Read LemmInflect's data files directly, since importing it also imports spaCy and PyTorch if installed."""
    directory = Path(str(distribution("lemminflect").locate_file("lemminflect/resources")))
    tables = (
        gzip.decompress((directory / "lemma_lu.csv.gz").read_bytes()),
        (directory / "lemma_overrides.csv").read_bytes(),
    )
    rows = (line.split(",") for table in tables for line in table.decode().splitlines() if line and line[0] != "#")
    analyses_by_word: dict[str, list[Analysis]] = defaultdict(list)
    for (word, tag), lemmas in {(word, tag.lower()): lemmas for word, tag, lemmas in rows}.items():
        analyses_by_word[word] += (Analysis(lemma.lower(), _PARTS_OF_SPEECH[tag]) for lemma in lemmas.split("/"))
    return analyses_by_word


def make_table_inflector(paradigms: Sequence[Sequence[str]]) -> Inflector:
    """Return an inflector for `paradigms`, each of which is a lemma followed by its inflected forms."""
    analyses_by_word = defaultdict(list)
    for paradigm in paradigms:
        for form in paradigm:
            analyses_by_word[form].append(Analysis(paradigm[0]))
    return lambda word: analyses_by_word.get(word, ())


def are_variants(first_word: str, second_word: str, language: str) -> bool:
    inflector = get_inflector(language)
    return first_word == second_word or not set(inflector(first_word)).isdisjoint(inflector(second_word))


class InflectionLinks(NamedTuple):
    """Inflection links over word ids."""

    lemmas: Sequence[int]  # For each word id, the id of its lemma.
    variant_offsets: Sequence[int]
    variants: Sequence[int]  # For each word id, the other ids that have an analysis in common with it.


def link_inflections(words: Sequence[str], analyses_by_word: Sequence[Sequence[Analysis]]) -> InflectionLinks:
    """Link `words`, which are in descending order of frequency.

    The variant relation is not transitive: "better" links to "well", but not to "welled".
    """
    ids_by_analysis = defaultdict(list)
    for word_id, analyses in enumerate(analyses_by_word):
        for analysis in analyses:
            ids_by_analysis[analysis].append(word_id)
    lemma_texts = {analysis.lemma for analysis in ids_by_analysis}
    lemma_ids = {word: word_id for word_id, word in enumerate(words) if word in lemma_texts}

    lemmas = list(range(len(words)))
    variants: list[Sequence[int]] = [()] * len(words)
    for word_id, analyses in enumerate(analyses_by_word):
        if analyses:
            variants[word_id] = sorted(
                {form_id for analysis in analyses for form_id in ids_by_analysis[analysis]} - {word_id}
            )
            primary_analysis = _select_primary_analysis(words[word_id], analyses, lemma_ids)
            lemmas[word_id] = lemma_ids.get(primary_analysis.lemma, ids_by_analysis[primary_analysis][0])
    offsets = [0, *accumulate(map(len, variants))]
    return InflectionLinks(
        _compress_paths(lemmas), offsets, [form_id for variant_ids in variants for form_id in variant_ids]
    )


def _select_primary_analysis(word: str, analyses: Sequence[Analysis], lemma_ids: Mapping[str, int]) -> Analysis:
    self_analyses = [analysis for analysis in analyses if analysis.lemma == word]
    candidates = [analysis for analysis in analyses if analysis.lemma != word]
    if self_analyses:
        # A word that is itself a lemma maps to itself (left, ground, evening) unless it is a regular
        # suffixed form (winged, glasses).
        noun_analysis = next((analysis for analysis in analyses if analysis.part_of_speech == "noun"), None)
        candidates = [analysis for analysis in candidates if _is_suffixed_form(word, analysis.lemma)]
        if noun_analysis in self_analyses or not candidates:
            return self_analyses[0]
    return min(candidates, key=lambda analysis: lemma_ids.get(analysis.lemma, len(lemma_ids)))


def _is_suffixed_form(word: str, lemma: str) -> bool:
    return word.startswith(lemma[:-1]) and len(word) > len(lemma)


def _compress_paths(parents: list[int]) -> list[int]:
    """Point each id at the root of its lemma chain, in place. The root of a cycle is its entry point."""
    for start, parent in enumerate(parents):
        if parents[parent] != parent:
            chain = [start]
            while parents[chain[-1]] not in chain:
                chain.append(parents[chain[-1]])
            root = parents[chain[-1]]
            for word_id in chain:
                parents[word_id] = root
    return parents
