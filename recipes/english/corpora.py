"""Builds an index of each corpus group with `multicue.build`."""

from collections.abc import Iterable
from operator import add
from pathlib import Path
from typing import NamedTuple

import numpy as np

import multicue
from multicue.lexicon.spelling_variants import strip_accents
from multicue.text import languages
from multicue.text.settings import TextSettings
from recipes.english.senses import TERM_PATTERN, Sense

CORPUS_GROUPS = ("encyclopedia", "books", "everyday")
MEMORY_BUDGET = "6G"
PARTICLES = frozenset(("up", "out", "over"))  # Stopwords that can end a phrasal verb.


class CaseCounts(NamedTuple):
    """Corpus counts of a term by capitalisation."""

    lower: int = 0
    capital: int = 0
    sentence_initial: int = 0  # The count of sentence-initial occurrences, whose case is uninformative.

    @property
    def total(self) -> int:
        return sum(self)


class CaseCountTable(dict[str, CaseCounts]):
    """Case counts by term. The counts of an unaccented spelling include those of its accented variants."""

    def __init__(self, corpus: multicue.Index) -> None:
        counts = np.asarray(corpus.resources.container.get_array("usages", "Q")).reshape(len(corpus), -1)
        super().__init__(zip(corpus.words(), map(CaseCounts._make, counts.tolist()), strict=True))
        for word, case_counts in [(word, case_counts) for word, case_counts in self.items() if not word.isascii()]:
            self[strip_accents(word)] = CaseCounts(*map(add, case_counts, self[strip_accents(word)], strict=False))
        self.token_count: int = corpus.manifest["corpus"]["words"]

    def __missing__(self, term: str) -> CaseCounts:
        return self.get(TextSettings().make_key(term), CaseCounts())


def build_group_indexes(source_directory: Path, work_directory: Path) -> dict[str, multicue.Index]:
    """Return an index for each corpus group. The "everyday" group is small, so its singleton pairs are not pruned."""
    return {
        group: _open_or_build_index(
            work_directory / f"{group}.index",
            paths=source_directory / group,
            min_pair_count=1 if group == "everyday" else 2,
        )
        for group in CORPUS_GROUPS
    }


def is_phrase(term: str, sense: Sense | None = None) -> bool:
    """Return True if a multiword `term` is a lexical unit, such as "can opener" or "give up" but not "look at"."""
    words, stopwords = TextSettings().split_words(term), languages.get_stopwords("en")
    if len(words) < 2 or not TERM_PATTERN.fullmatch(term) or stopwords.issuperset(words):
        return False
    is_idiom = sense is not None and sense.source in ("idioms", "written")
    if words[-1] in PARTICLES and words[0] not in stopwords:
        return sense is not None
    if languages.get_function_words("en").issuperset(words):
        return is_idiom and len(words) > 2
    is_nominal = sense is not None and sense.part_of_speech in ("noun", "adjective") and words[0] != "the"
    return is_idiom or is_nominal or stopwords.isdisjoint((words[0], words[-1]))


def build_phrase_index(source_directory: Path, work_directory: Path, phrases: Iterable[str]) -> multicue.Index:
    """Return an index of all corpora in which each of `phrases` is counted as a single token."""
    paths = [source_directory / group for group in CORPUS_GROUPS]
    return _open_or_build_index(
        work_directory / "phrases.index",
        paths=paths,
        phrases=phrases,
        resources=["window", "sentence"],
        min_pair_count=2,
    )


def build_dictionary_index(output_path: Path, senses: Iterable[Sense], examples: Iterable[str]) -> multicue.Index:
    texts = [*(f"{' '.join(sense.term_weights)}: {sense.text}" for sense in senses), *examples]
    settings = {"resources": ["window", "paragraph"], "min_count": 1, "min_pair_count": 1}
    return multicue.build(texts=texts, out=output_path, layout="lines", order=1, **settings)


def _open_or_build_index(output_path: Path, **settings: object) -> multicue.Index:
    if output_path.exists():
        return multicue.Index(output_path)
    return multicue.build(out=output_path, order=1, min_count=3, memory=MEMORY_BUDGET, **settings)
