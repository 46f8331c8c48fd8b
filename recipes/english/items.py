"""Training items generated from definitions and compounds, which supplement the association norms."""

import random
import zlib
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from multicue.storage import vocabulary
from recipes.english.channels import FeatureChannel
from recipes.english.senses import Sense
from recipes.english.terms import Terms
from recipes.training import MAX_CUES, Item

COMPOUND_TARGET_COUNT = KNOWN_TERM_COUNT = 1_200
MAX_DEFINING_WORDS = 6


class HoldoutSpec(NamedTuple):
    """Selects the terms that each have one definition held out, to be used as a query."""

    count: int
    ranks: slice  # Range of frequency ranks.
    kind: Literal["word", "name", "phrase"] = "word"


RARE_WORD_HOLDOUT = HoldoutSpec(400, slice(20_000, 70_000))
TRAINING_HOLDOUTS = {
    "common definition": HoldoutSpec(1_500, slice(100, 6_000)),
    "definition": HoldoutSpec(8_500, slice(6_000, 90_000)),
    "name": HoldoutSpec(800, slice(100, None), "name"),
    "phrase": HoldoutSpec(900, slice(100, None), "phrase"),
}


def hold_out_senses(
    terms: Terms, senses: Sequence[Sense], holdout_specs: Mapping[str, HoldoutSpec], excluded_terms: Container[str] = ()
) -> dict[str, list[tuple[str, Sense]]]:
    """Hold out one primary sense of each term that two sources define. Kind "word" needs WordNet and Wiktionary."""
    primary_senses: dict[str, list[Sense]] = defaultdict(list)
    for sense in senses:
        for term, weight in sense.term_weights.items():
            if (weight == 1 or sense.source == "wikipedia") and not (sense.is_obsolete or sense.offensive):
                primary_senses[term].append(sense)
    kinds = np.where(terms.flags & vocabulary.NAME, "name", np.where(terms.is_multiword, "phrase", "word"))
    is_eligible = (terms.flags & vocabulary.OFFENSIVE == 0) & (terms.lemmas == np.arange(len(terms)))
    held_out_senses: dict[str, list[tuple[str, Sense]]] = {source: [] for source in holdout_specs}
    selected_sense_ids: set[int] = set()
    for source, (count, ranks, kind) in holdout_specs.items():
        word_ids = (word_id for word_id in range(len(terms))[ranks] if is_eligible[word_id] and kinds[word_id] == kind)
        for term in sorted((terms.words[word_id] for word_id in word_ids), key=lambda term: zlib.crc32(term.encode())):
            candidates = [
                sense for sense in primary_senses[term] if kind != "word" or sense.source in ("wordnet", "wiktionary")
            ]
            if term in excluded_terms or len({sense.source for sense in candidates}) < 2:
                continue
            sense = random.Random(term).choice(candidates)
            if id(sense) not in selected_sense_ids and len(extract_defining_words(terms, term, sense.text)) >= 3:
                selected_sense_ids.add(id(sense))
                held_out_senses[source].append((term, sense))
            if len(held_out_senses[source]) == count:
                break
    return held_out_senses


def extract_defining_words(terms: Terms, term: str, text: str) -> list[str]:
    """Return the content words of `text`, except those that leak `term`, such as "abolish" for "abolisher"."""
    stem = term[: max(4, len(term) // 2)]
    words = (terms.words[word_id] for word_id in terms.extract_content_word_ids(text))
    return [word for word in words if not word.startswith(stem) and not (len(word) > 3 and word in term)]


def _shuffle_cues(terms: Terms, words: Sequence[str], rng: random.Random) -> list[str]:
    """Return `words` in random order, with function words last."""
    return sorted(words, key=lambda word: (terms.flags[terms.get_id(word)] & vocabulary.FUNCTION_WORD, rng.random()))


def make_definition_item(terms: Terms, source: str, term: str, sense: Sense) -> Item:
    """Return an item cued by `sense`. A multiword `term` may have its own words as cues, and a phrase is one cue."""
    content_words = (
        [terms.words[word_id] for word_id in terms.extract_content_word_ids(sense.text)] if " " in term else []
    )
    phrases = [
        terms.words[phrase_id] for phrase_id in terms.extract_phrase_ids(sense.text) if terms.words[phrase_id] != term
    ]
    words = [
        word
        for word in content_words or extract_defining_words(terms, term, sense.text)
        if word not in " ".join(phrases).split()
    ]
    cues = _shuffle_cues(terms, words + phrases, random.Random(term))[:MAX_DEFINING_WORDS]
    strengths = [0.2 if terms.flags[terms.get_id(cue)] & vocabulary.FUNCTION_WORD else 1 for cue in cues]
    return Item(source, term, cues, strengths)


def make_rare_word_item(terms: Terms, term: str, sense: Sense) -> Item:
    """Return an item with three to five cues sampled from the definition."""
    rng = random.Random(term)
    cues = _shuffle_cues(terms, extract_defining_words(terms, term, sense.text), rng)[: rng.randint(3, 5)]
    return Item("rare word", term, cues, [1] * len(cues))


def generate_known_term_items(terms: Terms, senses: Sequence[Sense], contexts: FeatureChannel) -> Iterator[Item]:
    """Yield items for names and phrases, with cues from a definition that is not held out and from the top contexts.

    Most of these terms have only one definition, so none can be held out. Without these items they would occur only as
    negatives, and the ranker would never return them.
    """
    texts = {
        terms.get_id(term): sense.text for sense in senses for term, weight in sense.term_weights.items() if weight == 1
    }
    is_name, excluded_flags = terms.flags & vocabulary.NAME != 0, vocabulary.FUNCTION_WORD | vocabulary.OFFENSIVE
    rng = random.Random(0)
    for source, mask in (("known name", is_name), ("known phrase", terms.is_multiword & ~is_name)):
        word_ids = [
            word_id
            for word_id in np.flatnonzero(mask).tolist()
            if word_id in texts and not terms.flags[word_id] & excluded_flags
        ]
        # Sample `word_ids` without replacement, weighted by frequency.
        word_ids.sort(key=lambda word_id: rng.expovariate(terms.frequencies[word_id] ** 0.4))
        for word_id in word_ids[:KNOWN_TERM_COUNT]:
            context_ids, strengths = contexts.select_top_contexts(terms.lemmas[word_id], 6)
            pools = (terms.extract_content_word_ids(texts[word_id]), context_ids[strengths > 0].tolist())
            eligible_pools = [
                [cue_id for cue_id in pool if cue_id != word_id and not terms.flags[cue_id] & excluded_flags]
                for pool in pools
            ]
            cues = [terms.words[cue_id] for pool in eligible_pools for cue_id in rng.sample(pool, min(3, len(pool)))]
            yield Item(source, terms.words[word_id], rng.sample(cues, len(cues)), [1] * len(cues))


def generate_compound_items(terms: Terms, channel_by_name: Mapping[str, FeatureChannel]) -> Iterator[Item]:
    """Yield items for frequent words, with cues that form dictionary compounds or corpus collocations with them."""
    compound_matrix = channel_by_name["open compound"].matrix.maximum(channel_by_name["closed compound"].matrix)
    compound_matrix = compound_matrix.maximum(compound_matrix.T).tocsr()
    is_eligible = (terms.flags & (vocabulary.NAME | vocabulary.FUNCTION_WORD) == 0) & (terms.flags & 0b101 != 0)
    is_eligible &= (terms.lemmas == np.arange(len(terms))) & (np.arange(len(terms)) < 15_000)
    is_eligible &= np.array([word.isalpha() and len(word) > 2 for word in terms.words])
    rng = np.random.default_rng(0)
    compound_counts = ((compound_matrix > 0.7) @ is_eligible.astype(float)) * is_eligible
    for word_id in np.argsort(-compound_counts, kind="stable")[
        : min(COMPOUND_TARGET_COUNT, np.count_nonzero(compound_counts))
    ]:
        strengths = compound_matrix[[word_id]].toarray()[0]
        strengths = np.where(strengths > 0.55, strengths**3, 0)
        for side in ("bigram-right", "bigram-left"):
            channel = channel_by_name[f"exact {side}"]
            joint_counts = channel.matrix[[word_id]].toarray()[0]
            strengths += 0.1 * (
                (joint_counts >= 15) & (joint_counts > 100 * channel.margins[word_id] * channel.column_probabilities)
            )
        strengths *= is_eligible
        strengths[word_id] = 0
        count = min(np.count_nonzero(strengths), MAX_CUES)
        cue_ids = rng.choice(len(terms), count, replace=False, p=strengths / strengths.sum())
        yield Item("compound", terms.words[word_id], [terms.words[cue_id] for cue_id in cue_ids], [1] * count)
