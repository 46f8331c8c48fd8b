"""Weighted training examples, each a text and the headword that it describes."""

import random
import re
import zlib
from collections.abc import Container, Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import torch

from multicue.storage.vocabulary import OFFENSIVE
from recipes.describing.glossary import Glossary
from recipes.english.senses import Sense
from recipes.english.terms import Terms

DESCRIPTIONS_DIRECTORY = Path(__file__).parents[1] / "written"
HELD_OUT_MODULUS = 7
MIN_WORDS_FOR_DROPOUT = 6
TYPICAL_WORD_COUNT = 12  # Definitions with more words than this are down-weighted.
PARENTHETICAL = re.compile(r"\([^)]*\)")
USAGE_NOTE = re.compile(r" *(e\.g\.|especially|usually|often|used|also|see|the) ")
# Minimum cosine with another sense of the word, which must be retrievable when this definition is left out.
MIN_SENSE_SIMILARITY = 0.3
# Weight of a definition that contains the target's stem, which real queries rarely do ("abolish" for "abolisher").
STEM_OVERLAP_WEIGHT = 0.15
NEGATION_TEMPLATES = {
    "adjective": ("not {}", "not at all {}", "when something is not {}", "something that isn't {}", "far from {}"),
    "adverb": ("not {}", "in a way that is not {}"),
    "verb": ("to not {}", "when you don't {}", "to do the opposite of {}", "fail to {}"),
    "noun": ("the opposite of {}", "the reverse of {}"),
}


class Example(NamedTuple):
    text: str
    headword_index: int
    sense_id: int  # Index of `text` in `Glossary.texts`, or -1.
    weight: float = 1.0


def compute_frequency_weight(word_id: int) -> float:
    """Return the sampling weight of `word_id`. Query frequency falls with rank more slowly than corpus frequency."""
    return (1 + word_id / 4000) ** -0.8


def load_descriptions(terms: Terms) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Return the model-labelled (term, description) pairs, split into training and held-out lists."""
    lines = (line for path in sorted(DESCRIPTIONS_DIRECTORY.glob("descriptions-*.tsv")) for line in read_pairs(path))
    pairs = [(term, text) for term, text in dict.fromkeys(lines) if terms.get_id(term) >= 0]
    held_out_pairs = {pair for pair in pairs if zlib.crc32(pair[1].encode()) % HELD_OUT_MODULUS == 0}
    return [pair for pair in pairs if pair not in held_out_pairs], sorted(held_out_pairs)


def read_pairs(path: Path) -> list[tuple[str, str]]:
    return [tuple(line.split("\t")[:2]) for line in path.read_text("utf-8").splitlines()[1:]]


def generate_descriptions(glossary: Glossary, pairs: Iterable[tuple[str, str]], repeat_count: int) -> Iterator[Example]:
    """Yield each pair `repeat_count` times. Odd repetitions apply word dropout to limit memorization."""
    rng = random.Random(0)
    for (term, text), repetition in product(pairs, range(repeat_count)):
        words = text.split()
        if repetition % 2 and len(words) >= MIN_WORDS_FOR_DROPOUT:
            del words[rng.randrange(len(words))]
        yield Example(
            " ".join(words), int(glossary.headword_indices[glossary.terms.get_id(term)]), glossary.text_indices[text]
        )


def generate_definitions(glossary: Glossary, excluded_texts: Container[str]) -> Iterator[Example]:
    """Yield the clauses of definitions without parentheticals, which resemble queries more than whole entries do."""
    terms = glossary.terms
    for headword_batch in torch.arange(len(glossary))[glossary.sense_weights[:, 1] > 0].split(1024):
        sense_ids, sense_weights = glossary.sense_ids[headword_batch], glossary.sense_weights[headword_batch]
        embeddings = glossary.embeddings[sense_ids]
        is_other_sense = (sense_ids[:, :, None] != sense_ids[:, None, :]) & (sense_weights[:, None, :] > 0)
        max_similarity = (embeddings @ embeddings.mT * is_other_sense).amax(dim=2)
        i, j = ((max_similarity >= MIN_SENSE_SIMILARITY) & (sense_weights > 0)).nonzero().T
        for headword_index, sense_id, sense_weight in zip(
            headword_batch[i].tolist(), sense_ids[i, j].tolist(), sense_weights[i, j].tolist(), strict=True
        ):
            word_id, text = int(glossary.headword_ids[headword_index]), glossary.texts[sense_id]
            if terms.flags[word_id] & OFFENSIVE or text in excluded_texts:
                continue
            first_clause, *later_clauses = PARENTHETICAL.sub("", text).split(";")
            clauses = [
                first_clause,
                *(clause for clause in later_clauses if len(clause.split()) >= 4 and not USAGE_NOTE.match(clause)),
            ]
            stem = terms.words[word_id][: max(4, len(terms.words[word_id]) - 4)]
            for clause in filter(str.strip, clauses):
                weight = (
                    compute_frequency_weight(word_id)
                    * sense_weight
                    * (STEM_OVERLAP_WEIGHT if stem in clause.lower() else 1)
                )
                yield Example(
                    clause,
                    headword_index,
                    sense_id,
                    weight * min(1, TYPICAL_WORD_COUNT / len(clause.split())) / len(clauses),
                )


def generate_negations(glossary: Glossary, senses: Iterable[Sense]) -> Iterator[Example]:
    """Yield negated antonyms, such as "not hot" for cold, which a pretrained encoder embeds near hot."""
    rng = random.Random(0)
    for sense in senses:
        for kind, term, antonym, strength in sense.links:
            word_id, antonym_id = glossary.terms.get_id(term), glossary.terms.get_id(antonym)
            if (
                kind == "antonym"
                and min(word_id, antonym_id) >= 0
                and sense.part_of_speech in NEGATION_TEMPLATES
                and not sense.offensive
            ):
                for template in rng.sample(NEGATION_TEMPLATES[sense.part_of_speech], 2):
                    weight = strength * compute_frequency_weight(max(word_id, antonym_id))
                    yield Example(template.format(antonym), int(glossary.headword_indices[word_id]), -1, weight)
