"""Sparse features of term pairs: one matrix for each count table of each corpus, and one for each link type."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numba
import numpy as np
from scipy import sparse
from wordfreq import get_frequency_dict

import multicue
from multicue.storage.resources import PAIR_TABLES, get_transposed_table
from multicue.storage.vocabulary import NAME
from recipes.english.corpora import CORPUS_GROUPS
from recipes.english.senses import Sense
from recipes.english.terms import Terms

EXACT_TABLES = PAIR_TABLES[:4]
AFFIXES = re.compile("able|ant|ate|con|dis|ers|ess|ing|ion|ism|ist|ive|ment|mis|ness|non|ous|pre|pro")
# A word that matches this pattern is not a compound: "batting" is not "bat" + "ting".
DOUBLED_CONSONANT_SUFFIX = re.compile(r"([^ls])\1(ing|ed|er)s?$")
MAX_COMPONENT_RANK = 20_000
SHORT_DEFINITION_WEIGHT = 0.49  # Weight of each word in a primary definition of at most four words.
MIN_LINK_WEIGHT = 0.12


class FeatureChannel(NamedTuple):
    """A sparse pair feature. Rows and columns are lemma ids if `is_pooled`, and word ids otherwise.

    A count channel also has marginals, which give the expected count: `margins[a] * column_probabilities[b]`.
    """

    name: str
    matrix: sparse.csr_array
    is_pooled: bool = True
    margins: np.ndarray | None = None
    column_probabilities: np.ndarray | None = None

    def select_top_contexts(self, word_id: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the ids and scores of the top `count` contexts of `word_id`, by positive PMI times log joint count."""
        row = slice(self.matrix.indptr[word_id], self.matrix.indptr[word_id + 1])
        joint_counts, column_ids = self.matrix.data[row], self.matrix.indices[row]
        strengths = np.log(
            (joint_counts + 1) / (self.margins[word_id] * self.column_probabilities[column_ids] + 1)
        ).clip(0) * np.log1p(joint_counts)
        top_indices = np.argsort(-strengths)[:count]
        return column_ids[top_indices], strengths[top_indices]


def build_corpus_channels(
    terms: Terms, indexes: Mapping[str, multicue.Index], phrase_corpus: multicue.Index
) -> Iterator[FeatureChannel]:
    for group in CORPUS_GROUPS:
        yield from build_count_channels(group, terms, [indexes[group]], PAIR_TABLES)
    yield from build_count_channels("phrases", terms, [phrase_corpus], ("window", "sentence"))
    yield from build_count_channels("exact", terms, list(indexes.values()), EXACT_TABLES, is_pooled=False)


def build_count_channels(
    group: str, terms: Terms, indexes: Sequence[multicue.Index], tables: Sequence[str], is_pooled: bool = True
) -> Iterator[FeatureChannel]:
    vocabulary_size = len(terms)
    # Out-of-vocabulary words map to the sentinel id `vocabulary_size`.
    row_ids = np.append(terms.lemmas if is_pooled else np.arange(vocabulary_size), vocabulary_size).astype(np.int32)
    mappings = [row_ids[[terms.keys.get(word, vocabulary_size) for word in index.words()]] for index in indexes]
    for table in tables:
        matrices, margins, column_margins, total = [], 0, 0, 0
        for index, mapping in zip(indexes, mappings, strict=True):
            matrices.append(_pool_counts(index, table, mapping, vocabulary_size))
            margins += np.bincount(mapping, index.tables.get_margins(table), vocabulary_size + 1)[:vocabulary_size]
            column_margins += np.bincount(
                mapping, index.tables.get_margins(get_transposed_table(table)), vocabulary_size + 1
            )[:vocabulary_size]
            total += index.tables.get_total(table)
        matrix = sum(matrices[1:], matrices[0])
        yield FeatureChannel(
            f"{group} {table}", matrix, is_pooled, np.float32(margins), np.float32(column_margins / total)
        )


def _pool_counts(index: multicue.Index, table: str, mapping: np.ndarray, vocabulary_size: int) -> sparse.csr_array:
    rows, column_ids, joint_counts = index.tables.get_counts(table).read_all_pairs(0, len(index))
    row_offsets = np.searchsorted(rows, np.arange(len(index) + 1, dtype=np.uint32))
    order = np.argsort(mapping, kind="stable")
    return sparse.csr_array(
        _sum_rows(row_offsets, column_ids, joint_counts, order, mapping, vocabulary_size),
        shape=(vocabulary_size, vocabulary_size),
    )


@numba.njit(cache=True)
def _sum_rows(row_offsets, column_ids, joint_counts, order, mapping, vocabulary_size):
    values, columns = np.empty(len(column_ids), np.float32), np.empty(len(column_ids), np.int32)
    output_offsets = np.zeros(vocabulary_size + 1, np.int32)
    slots = np.full(vocabulary_size, -1, np.int64)
    entry_count = row_start = 0
    row = -1
    for word_id in order:
        if mapping[word_id] == vocabulary_size:
            break
        if mapping[word_id] != row:
            row, row_start = mapping[word_id], entry_count
        for i in range(row_offsets[word_id], row_offsets[word_id + 1]):
            column = mapping[column_ids[i]]
            if column == vocabulary_size:
                continue
            if slots[column] < row_start:
                slots[column], columns[entry_count], values[entry_count] = entry_count, column, 0
                entry_count += 1
            values[slots[column]] += joint_counts[i]
        output_offsets[row + 1] = entry_count
    for row in range(vocabulary_size):
        output_offsets[row + 1] = max(output_offsets[row + 1], output_offsets[row])
    return values[:entry_count].copy(), columns[:entry_count].copy(), output_offsets


class LinkGraph:
    """Weighted links by type. A repeated pair keeps its maximum weight, or the sum if `accumulate` is set."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.weights: dict[str, dict[tuple[int, int], float]] = defaultdict(dict)
        self.lemmas = terms.links.lemmas

    def add_link(
        self,
        kind: str,
        source_id: int,
        target_id: int,
        weight: float,
        *,
        accumulate: bool = False,
        is_pooled: bool = True,
    ) -> None:
        if source_id >= 0 and target_id >= 0:
            pair = (self.lemmas[source_id], self.lemmas[target_id]) if is_pooled else (source_id, target_id)
            previous_weight = self.weights[kind].get(pair, 0)
            self.weights[kind][pair] = previous_weight + weight if accumulate else max(previous_weight, weight)

    def build_matrix(self, kind: str) -> sparse.csr_array:
        pairs = np.array(list(self.weights[kind]), np.int32).reshape(-1, 2)
        values = np.fromiter(self.weights[kind].values(), np.float32)
        return sparse.csr_array((values, tuple(pairs.T)), shape=(len(self.terms),) * 2)


def build_definition_channels(
    terms: Terms, senses: Iterable[Sense], related_word_matrix: sparse.csr_array
) -> Iterator[FeatureChannel]:
    """Yield channels for a word in a term's definition: presence, position, term weight, and second-order weight."""
    links = LinkGraph(terms)
    for sense in senses:
        defined_terms = [
            (word_id, weight) for term, weight in sense.term_weights.items() if (word_id := terms.get_id(term)) >= 0
        ]
        if not defined_terms:
            continue
        defining_ids, label_ids = (
            terms.extract_content_word_ids(sense.text),
            terms.extract_content_word_ids(sense.labels),
        )
        positioned_ids = [*enumerate(defining_ids), *((1, phrase) for phrase in terms.extract_phrase_ids(sense.text))]
        source = "wordnet" if sense.source == "wordnet" else "wiktionary"
        for word_id, weight in defined_terms:
            for position, other_id in positioned_ids:
                links.add_link(f"{source} uses", word_id, other_id, weight)
                links.add_link(f"{source} opens with", word_id, other_id, weight / (1 + position))
                links.add_link(
                    "definition term weight",
                    word_id,
                    other_id,
                    weight / max(len(defining_ids), 1) ** 0.5,
                    accumulate=True,
                )
            for label_id in label_ids:
                links.add_link("wiktionary uses", word_id, label_id, weight / 2)
    for kind in sorted(links.weights):
        yield from _make_bidirectional_channels(kind, links.build_matrix(kind).sqrt())
    term_weights = links.build_matrix("definition term weight")
    related_word_matrix = related_word_matrix.maximum(term_weights * (term_weights > SHORT_DEFINITION_WEIGHT)).minimum(
        1
    )
    second_order_weights = related_word_matrix @ (term_weights * (term_weights > MIN_LINK_WEIGHT))
    yield FeatureChannel(
        "second-order term weight, reversed",
        (second_order_weights * (second_order_weights > MIN_LINK_WEIGHT)).log1p().sqrt().T.tocsr(),
    )


def build_link_channels(
    terms: Terms, senses: Sequence[Sense], facts: Iterable[tuple[str, str]]
) -> Iterator[FeatureChannel]:
    links = LinkGraph(terms)
    for sense in senses:
        for kind, source, target, strength in sense.iterate_links():
            links.add_link(
                "similar" if kind == "related" else kind, terms.get_id(source), terms.get_id(target), strength**0.5
            )
    for subject, predicate in facts:
        subjects, predicates = terms.extract_content_word_ids(subject), terms.extract_content_word_ids(predicate)
        for source_id in subjects:
            for target_id in predicates:
                links.add_link("fact", source_id, target_id, 1 / (len(subjects) * len(predicates)), accumulate=True)
    for kind, source_id, target_id, strength in find_compounds(terms, senses):
        links.add_link(kind, source_id, target_id, strength, is_pooled=False)
    for word_id, term in enumerate(terms.words):
        for component_id in terms.extract_content_word_ids(term) if not term.isalpha() else ():
            links.add_link("has the word", word_id, component_id, 1)

    for kind in ("synonym", "similar", "derived", "antonym"):
        yield FeatureChannel(kind, links.build_matrix(kind).maximum(links.build_matrix(kind).T))
    for kind in ("hypernym", "whole", "has the word"):
        yield from _make_bidirectional_channels(kind, links.build_matrix(kind))
    yield from _make_bidirectional_channels("fact", links.build_matrix("fact").log1p())
    for kind in ("open compound", "closed compound"):
        yield from _make_bidirectional_channels(kind, links.build_matrix(kind), is_pooled=False)
    # The weight of two co-hyponyms decreases with the hyponym count of their shared hypernym.
    hypernyms = links.build_matrix("hypernym")
    hyponym_counts = np.maximum(hypernyms.sum(axis=0), 1)
    cohyponym_matrix = (hypernyms * np.float32((hyponym_counts < 100) / hyponym_counts**0.5)).tocsr() @ hypernyms.T
    yield FeatureChannel("sibling", (cohyponym_matrix * (cohyponym_matrix > 0.05)).log1p().tocsr())


def find_compounds(terms: Terms, senses: Sequence[Sense]) -> Iterator[tuple[str, int, int, float]]:
    """Yield the component ids of open and closed compounds, with a strength that increases with frequency."""
    defined_terms = {
        term for sense in senses if sense.source != "wikipedia" or not sense.names for term in sense.term_weights
    }
    general_frequencies = get_frequency_dict("en", "large")

    def is_common_word(word: str) -> bool:
        """Return True for a vocabulary word that is neither an affix nor a name ("Burbank" is not a compound)."""
        return word in terms.keys and not terms.flags[terms.keys[word]] & NAME and not AFFIXES.fullmatch(word)

    for term in sorted(defined_terms | general_frequencies.keys()):
        components = term.replace("-", " ").split()
        if len(components) == 2:
            frequency = terms.frequencies[word_id] if (word_id := terms.get_id(term)) >= 0 else 0
            yield (
                "open compound",
                terms.get_id(components[0]),
                terms.get_id(components[1]),
                0.5 + np.log1p(frequency / 20) / 6,
            )
        elif (
            term.isalpha()
            and not DOUBLED_CONSONANT_SUFFIX.search(term)
            and (term not in terms.keys or is_common_word(term))
        ):
            strength = 0.4 * (term in defined_terms) + np.log1p(general_frequencies.get(term, 0) * 1e9 / 10) / 7
            is_participle = term.endswith("ing") and not terms.keys.keys().isdisjoint((term[:-3], term[:-3] + "e"))
            # The bound excludes participle suffixes: "thinking" is not "thin" + "king".
            for split_index in range(3, len(term) - (5 if is_participle else 2)):
                components = [term[:split_index], term[split_index:]]
                if all(
                    is_common_word(component) and terms.keys[component] < MAX_COMPONENT_RANK for component in components
                ):
                    yield "closed compound", terms.keys[components[0]], terms.keys[components[1]], strength


def _make_bidirectional_channels(
    kind: str, matrix: sparse.csr_array, is_pooled: bool = True
) -> Iterator[FeatureChannel]:
    yield FeatureChannel(kind, matrix, is_pooled)
    yield FeatureChannel(f"{kind}, reversed", matrix.T.tocsr(), is_pooled)
