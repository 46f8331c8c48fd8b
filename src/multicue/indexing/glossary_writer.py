"""Encodes a glossary's rows, and writes them with a copy of the encoder. See docs/reference/glossaries.md."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, batched, chain
from typing import NamedTuple

import numpy as np
from marisa_trie import Trie
from numpy.typing import NDArray

from multicue.dense.batches import BATCH_SIZE, encode_batches
from multicue.dense.packing import normalize_rows, read_word_vectors, write_4bit_vectors
from multicue.indexing.glossary_table import Table
from multicue.lexicon.inflection_table import inflect_lemma
from multicue.search.glossary_retriever import compute_rarity
from multicue.search.glossary_text import TermSettings, extract_tokens
from multicue.search.resources import ModelResources, get_bundled_resources
from multicue.storage.container import ContainerWriter, write_container
from multicue.storage.glossary import FORMAT_VERSION, KIND, write_terms
from multicue.storage.vocabulary import NAME, PARTS_OF_SPEECH, write_vocabulary
from multicue.text.inflection import InflectionLinks
from multicue.utils.atomic import Output
from multicue.utils.progress import Progress
from multicue.utils.version import __version__

# WEIGHTS and the next four constants were fitted on bench/glossaries/tuning.tsv and on seven Wiktionary domains.
# `definition_match` and `term_match` were not: the tuning queries omit the target's words, which makes both negative.
WEIGHTS = {
    "cosine": 15.5,
    "definition_association": 0.8,
    "definition_match": 2.8,
    "term_association": 0.5,
    "term_match": 0.75,
}
TERM_VECTOR_WEIGHT = 0.8
AGREEMENT_COSINES = 0.25, 0.45  # A row's agreement rises from 0 to 1 as its term-definition cosine crosses this range.
HUBNESS_WEIGHT = -7.0
LENGTH_WEIGHT = -1.25
CENTROID_SHRINKAGE = 10  # The number of zero vectors added to the centroid, which reduces a small table's hubness.
MIN_PLURALIZED_CHARS = 4

_ENGLISH_SPELLING = re.compile(r"[^\W_]+(?:[ '’-][^\W_]+)*")  # The English lookup would read C++ as "c".
_NOUN_DEFINITION = re.compile(r"(?i)(?:\([^)]*\) )?(?:an?|any|the) ")
_VERB_DEFINITION = re.compile(r"(?i)(?:\([^)]*\) )?to (?!an? |the )")


class Term(NamedTuple):
    spelling: str
    english_id: int  # The term's id in the English vocabulary, or -1 if it is absent.
    definitions: Sequence[str]


class EncodedRows(NamedTuple):
    vectors: NDArray[np.float16]
    agreements: NDArray[np.float32]  # Each row's term-definition cosine, mapped to [0, 1] by AGREEMENT_COSINES.


def write_glossary(table: Table, output: Output, threads: int, progress: Progress) -> None:
    base_model = get_bundled_resources()
    terms = [Term(term, _get_english_id(base_model, term), texts) for term, texts in table.definitions.items()]
    terms.sort(key=lambda term: (term.english_id < 0, term.english_id, term.spelling))  # Ids are frequency ranks.
    rows = [(term, definition) for term in terms for definition in term.definitions]
    vectors, agreements = _encode_rows(base_model, rows, threads, progress)
    with write_container(output, version=FORMAT_VERSION) as writer:
        _write_vocabulary(writer, base_model, terms, agreements)
        write_terms(writer, [term.spelling for term in terms], [term.definitions for term in terms])
        token_counts = _write_tokens(writer, base_model, rows)
        priors = HUBNESS_WEIGHT * _compute_hubness(vectors) + LENGTH_WEIGHT * np.log1p(token_counts)
        writer.add("row_priors", priors.astype(np.float32).data)
        writer.add("row_agreements", agreements.data)
        write_4bit_vectors(writer, vectors)
        for name in base_model.encoder.array_names:
            writer.add(name, base_model.sidecars["encoder"].get_array(name))
        writer.manifest |= {
            "kind": KIND,
            "text": TermSettings()._asdict(),
            "corpus": {"rows": len(rows), "undefined_terms": sum(not definition for _, definition in rows)},
            "sources": [{"files": 1, "format": table.format, "layout": "rows"}],
            "versions": {"multicue": __version__},
            "encoder": base_model.sidecars["encoder"].manifest["encoder"],
            "weights": WEIGHTS,
        }


def _get_english_id(base_model: ModelResources, term: str) -> int:
    return base_model.lookup.get_id(term) if _ENGLISH_SPELLING.fullmatch(term) else -1


def _encode_rows(
    base_model: ModelResources, rows: Sequence[tuple[Term, str]], threads: int, progress: Progress
) -> EncodedRows:
    """Add to each definition's embedding the English vector of its term, in proportion to their agreement."""
    vectors = np.empty((len(rows), base_model.encoder.dimensions), np.float16)
    agreements = np.empty(len(rows), np.float32)
    batches = encode_batches(base_model.encoder, [definition or term.spelling for term, definition in rows], threads)
    progress("encoding", encoded_count := 0, len(rows))
    for batch, embeddings in zip(batched(rows, BATCH_SIZE, strict=False), batches, strict=True):
        term_vectors = _compute_term_vectors(base_model, [term for term, _ in batch])
        batch_agreements = np.interp((term_vectors * embeddings).sum(axis=1), AGREEMENT_COSINES, (0, 1))
        indexes = slice(encoded_count, encoded_count := encoded_count + len(batch))
        vectors[indexes] = normalize_rows(embeddings + TERM_VECTOR_WEIGHT * batch_agreements[:, None] * term_vectors)
        agreements[indexes] = batch_agreements
        progress("encoding", encoded_count, len(rows))
    return EncodedRows(vectors, agreements)


def _compute_term_vectors(base_model: ModelResources, terms: Sequence[Term]) -> NDArray[np.float32]:
    """Return each term's English vector. The fallback is the weighted mean of its words' vectors, or zeros."""
    pairs = [
        (index, word_id)
        for index, term in enumerate(terms)
        for word_id in ([term.english_id] if term.english_id >= 0 else _extract_term_tokens(base_model, term).values())
        if word_id >= 0
    ]
    word_ids = [word_id for _, word_id in pairs]
    weights = np.array(list(map(compute_rarity, word_ids)), np.float32)
    vector_sums = np.zeros((len(terms), base_model.encoder.dimensions), np.float32)
    for (index, _), vector in zip(
        pairs, weights[:, None] * read_word_vectors(base_model.sidecars["encoder"], word_ids), strict=True
    ):
        vector_sums[index] += vector
    return normalize_rows(vector_sums)


def _extract_term_tokens(base_model: ModelResources, term: Term) -> dict[str, int]:
    """Return the tokens of `term.spelling`, and the lemma of `term` if it is in the English vocabulary."""
    tokens = extract_tokens(base_model.lookup, term.spelling)
    if term.english_id >= 0:
        lemma_id = base_model.vocabulary.get_lemma_id(term.english_id)
        tokens[base_model.vocabulary.get_word(lemma_id)] = lemma_id
    return tokens


def _compute_hubness(vectors: NDArray[np.float16]) -> NDArray[np.float32]:
    """Return each row's mean cosine with the other rows. A hub is similar to most queries in its domain."""
    vector_sum = vectors.sum(axis=0, dtype=np.float32)
    dot_products = np.einsum("ij,j->i", vectors, vector_sum, dtype=np.float32)
    return np.asarray((dot_products - 1) / (len(vectors) + CENTROID_SHRINKAGE))


def _write_tokens(writer: ContainerWriter, base_model: ModelResources, rows: Sequence[tuple[Term, str]]) -> list[int]:
    """Write each row's tokens, and each token's normalised IDF. Return the token count of each definition."""
    fields, document_counts = [], Counter[str]()
    interned_tokens: dict[str, str] = {}  # Equal tokens reuse one string object.
    for term, definition in rows:
        row_fields = _extract_term_tokens(base_model, term), extract_tokens(base_model.lookup, definition)
        fields += [[interned_tokens.setdefault(token, token) for token in tokens] for tokens in row_fields]
        document_counts.update({*row_fields[0], *row_fields[1]})
    trie = Trie(document_counts)
    counts = np.array([document_counts[trie.restore_key(token_id)] for token_id in range(len(trie))])
    row_count = len(rows) + 1
    writer.add("tokens", trie.tobytes())
    writer.add("token_weights", (np.log(row_count / (counts + 0.5)) / np.log(row_count)).astype(np.float32).tobytes())
    writer.add("token_offsets", array("I", accumulate(map(len, fields), initial=0)))
    writer.add("token_ids", array("I", map(trie.__getitem__, chain.from_iterable(fields))))
    return list(map(len, fields[1::2]))


def _write_vocabulary(
    writer: ContainerWriter, base_model: ModelResources, terms: Sequence[Term], agreements: NDArray[np.float32]
) -> None:
    remaining_agreements = iter(agreements.tolist())
    flags = [_infer_flags(base_model, term, remaining_agreements) for term in terms]
    frequencies = [base_model.vocabulary.frequencies[term.english_id] if term.english_id >= 0 else 0 for term in terms]
    links = InflectionLinks(range(len(terms)), [0] * (len(terms) + 1), [])  # Each term is its own lemma.
    spellings = [term.spelling for term in terms]
    write_vocabulary(
        writer, list(map(TermSettings().lower, spellings)), frequencies, flags, links, _make_keys(spellings)
    )


def _infer_flags(base_model: ModelResources, term: Term, agreements: Iterable[float]) -> int:
    """Infer parts of speech from each definition's first word. Fall back to `english_flags`, then to "noun"."""
    english_flags = base_model.vocabulary.flags[term.english_id] if term.english_id >= 0 else 0
    flags = 0
    for definition, agreement in zip(term.definitions, agreements, strict=False):
        if _VERB_DEFINITION.match(definition):
            flags |= PARTS_OF_SPEECH["verb"]
        elif _NOUN_DEFINITION.match(definition):
            flags |= PARTS_OF_SPEECH["noun"]
        else:
            flags |= english_flags & sum(PARTS_OF_SPEECH.values()) or PARTS_OF_SPEECH["noun"]
        flags |= english_flags & NAME if agreement and not term.spelling.islower() else 0
    return flags


def _make_keys(spellings: Sequence[str]) -> Mapping[str, int]:
    """Map lookup keys to term ids. The order of precedence is exact spelling, normalised spelling, plural."""
    keys = {spelling: term_id for term_id, spelling in enumerate(spellings)}
    normalized_keys = list(map(TermSettings().make_key, spellings))
    for term_id, key in enumerate(normalized_keys):
        keys.setdefault(key, term_id)
    for term_id, key in enumerate(normalized_keys):
        for plural in inflect_lemma(key, "plural") if len(key) >= MIN_PLURALIZED_CHARS and key[-1].isalpha() else ():
            keys.setdefault(plural, term_id)
    return keys
