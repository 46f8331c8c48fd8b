"""Selects and formats each term's definitions for the dictionary file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from multicue.storage.dictionary import Definition
from multicue.storage.vocabulary import NAME, PARTS_OF_SPEECH
from recipes.english.offensive import WORD_PATTERN
from recipes.english.senses import Sense, truncate_definition
from recipes.english.terms import Terms, infer_part_of_speech

MAX_DEFINITIONS, MAX_DEFINITION_LENGTH = 8, 135
MIN_SENSES_PER_POS = 3  # WordNet senses retained for each part of speech, even beyond MAX_DEFINITIONS.
MINOR_SENSE_THRESHOLD = 0.29  # A sense below this weight is dropped once two definitions are selected.
# These multipliers break ties toward the source with simpler definitions. WordNet has tag counts only for frequent
# words, so it overweights later senses.
SOURCE_WEIGHTS = {"written": 1.02, "wordnet": 1, "wiktionary": 0.9, "idioms": 0.9, "wikipedia": 0.9}
DUPLICATE_OVERLAP = 0.6  # Overlap coefficient above which two definitions are duplicates.
USAGE_LABEL = re.compile(
    r"\b(?:slur|offensive|vulgar|derogatory|pejorative|obsolete|archaic|dated|historical|slang|informal|humorous)\b"
)


def list_definitions(terms: Terms, senses: Sequence[Sense]) -> list[list[Definition]]:
    """Return the definitions of each word id. An inflected form has its own senses, if any, and those of its lemma."""
    weighted_senses: dict[int, list[tuple[float, Sense, str]]] = defaultdict(list)
    for sense, inferred_pos in zip(senses, _infer_parts_of_speech(senses), strict=True):
        for term, sense_weight in sense.term_weights.items():
            # A sense of "ice-cream" applies to "ice cream", but one of the alias "ferruled" does not apply to
            # "ferrule".
            if (word_id := terms.get_id(term)) >= 0 and (terms.words[word_id] == term or terms.is_multiword[word_id]):
                weighted_senses[word_id].append((sense_weight * SOURCE_WEIGHTS[sense.source], sense, inferred_pos))

    definitions = []
    for word_id, lemma_id in enumerate(terms.links.lemmas):
        form_senses = (
            [(0.95 * weight, *other_fields) for weight, *other_fields in weighted_senses[word_id]]
            if lemma_id != word_id
            else []
        )
        ranked_senses = sorted(
            [*weighted_senses[lemma_id], *form_senses], key=lambda candidate: (candidate[1].is_obsolete, -candidate[0])
        )
        # A verb definition starts with "to", so a sense with no part of speech at this point is not a verb.
        pos_tags = [pos for pos, flag in PARTS_OF_SPEECH.items() if terms.flags[lemma_id] & flag and pos != "verb"]
        definitions.append(_select_definitions(terms, ranked_senses, pos_tags[0] if len(pos_tags) == 1 else None))
    return definitions


def _infer_parts_of_speech(senses: Sequence[Sense]) -> Iterator[str]:
    """Yield the part of speech of each of `senses`. A missing tag is copied from adjacent senses of the same term."""
    inferred_tags = list(map(infer_part_of_speech, senses))
    for index, (sense, inferred_tag) in enumerate(zip(senses, inferred_tags, strict=True)):
        adjacent_indices = (other_index for other_index in (index - 1, index + 1) if 0 <= other_index < len(senses))
        adjacent_tags = {
            inferred_tags[other_index]
            for other_index in adjacent_indices
            if senses[other_index].term_weights.keys() == sense.term_weights.keys()
        }
        yield inferred_tag or (adjacent_tags.pop() if len(adjacent_tags) == 1 else "")


def _select_definitions(
    terms: Terms, ranked_senses: Sequence[tuple[float, Sense, str]], default_pos: str | None
) -> list[Definition]:
    """Return the definitions of `ranked_senses`, without duplicates, and without minor senses after the first two."""
    selected_definitions: list[Definition] = []
    word_sets: list[tuple[str, set[str]]] = []
    for weight, sense, pos in ranked_senses:
        words = {word for word in WORD_PATTERN.findall(sense.text.lower()) if len(word) > 3}
        is_duplicate = any(
            source != sense.source and len(words & other_words) > DUPLICATE_OVERLAP * min(len(words), len(other_words))
            for source, other_words in word_sets
        )
        is_minor = (
            sense.is_obsolete
            or sense.source == "wikipedia"
            or (sense.source != "wordnet" and weight < MINOR_SENSE_THRESHOLD)
        )
        is_below_quota = (
            sense.source == "wordnet"
            and sum(selected_definition.part_of_speech == pos for selected_definition in selected_definitions)
            < MIN_SENSES_PER_POS
        )
        is_duplicate |= sense.source == "wikipedia" and not sense.names and bool(selected_definitions)
        if not sense.offensive and (
            is_duplicate or (len(selected_definitions) >= (2 if is_minor else MAX_DEFINITIONS) and not is_below_quota)
        ):
            continue
        definition = Definition(
            _format_definition(terms, sense), pos or default_pos, sense.offensive, sense.source == "written"
        )
        if definition not in selected_definitions:
            selected_definitions.append(definition)
            word_sets += [] if sense.offensive else [(sense.source, words)]
    return selected_definitions


def _format_definition(terms: Terms, sense: Sense) -> str:
    """Convert a Wiktionary sentence to WordNet's gloss style, and prefix its usage labels."""
    text = truncate_definition(sense.text, MAX_DEFINITION_LENGTH).rstrip(".: ")
    first_word_id = terms.keys.get(text.partition(" ")[0].lower(), -1)
    is_name = text[1:2].isupper() or (first_word_id >= 0 and terms.flags[first_word_id] & NAME)
    if sense.source in ("wiktionary", "idioms") and not is_name:
        text = text[:1].lower() + text[1:]
    labels = ", ".join(dict.fromkeys(USAGE_LABEL.findall(sense.labels)))
    return f"({labels}) {text}" if labels else text
