"""Parses the WordNet 3.0 database files."""

import re
from collections import defaultdict
from pathlib import Path

from recipes.english.senses import Sense, find_capitalized_terms, read_lines

WORDNET_FILES = {"noun": "noun", "verb": "verb", "adj": "adjective", "adv": "adverb"}
WORDNET_LINKS = {
    **dict.fromkeys(["@", "@i"], "hypernym"),
    **dict.fromkeys(["&", "^", "$"], "similar"),
    **dict.fromkeys(["=", "*", ">"], "related"),
    **dict.fromkeys(["+", "\\", "<"], "derived"),
    **dict.fromkeys(["#m", "#s", "#p", ";c", ";r"], "whole"),
    "!": "antonym",
}
OFFENSIVE_USAGES = ("ethnic slur", "obscenity", "disparagement")
BRAND_USAGES = {"trade name", "trademark"}


def read_wordnet(directory: Path) -> tuple[list[Sense], list[str]]:
    """Return the senses and the example sentences of the database in `directory`."""
    sense_weights = _compute_sense_weights(directory)
    senses, members, pointers, examples = {}, {}, {}, []
    for name, part_of_speech in WORDNET_FILES.items():
        for line in read_lines(directory / f"data.{name}"):
            synset_fields, _, gloss = line.partition(" | ")
            offset, _, synset_type, count, *remaining_fields = synset_fields.split()
            key, member_count = (synset_type.replace("s", "a"), offset), int(count, 16)
            spellings = [
                re.sub(r"\(\w+\)$", "", term).replace("_", " ") for term in remaining_fields[: 2 * member_count : 2]
            ]
            members[key] = [term.lower() for term in spellings]
            fields = remaining_fields[2 * member_count + 1 :][: 4 * int(remaining_fields[2 * member_count])]
            pointers[key] = [fields[i : i + 4] for i in range(0, len(fields), 4)]
            examples += re.findall(r'"([^"]+)"', gloss)
            text = gloss.split('"')[0].strip("; ")
            senses[key] = Sense(
                "wordnet",
                text,
                sense_weights[key],
                part_of_speech=part_of_speech,
                names=find_capitalized_terms(spellings),
            )

    for key, sense in senses.items():
        for symbol, offset, synset_type, source_target in pointers[key]:
            target_key = (synset_type.replace("s", "a"), offset)
            if symbol == ";u":
                sense.labels += "".join(f"({usage})" for usage in OFFENSIVE_USAGES if usage in members[target_key])
                sense.brand |= not BRAND_USAGES.isdisjoint(members[target_key])
            elif symbol in WORDNET_LINKS:
                # A semantic pointer (0000) links whole synsets, and a lexical pointer links one member of each.
                source, target = int(source_target[:2], 16), int(source_target[2:], 16)
                sense.links += [
                    (
                        WORDNET_LINKS[symbol],
                        source_term,
                        target_term,
                        sense.term_weights[source_term] * sense_weights[target_key][target_term],
                    )
                    for source_term in (members[key][source - 1 : source] if source else members[key])
                    for target_term in (members[target_key][target - 1 : target] if target else members[target_key])
                ]
    return list(senses.values()), examples


def _compute_sense_weights(directory: Path) -> dict[tuple[str, str], dict[str, float]]:
    """Return each synset's weight for each of its terms, from tag counts relative to the term's most frequent sense."""
    tag_counts = {}
    for key, sense_number, count in map(str.split, read_lines(directory / "cntlist.rev")):
        term, _, synset_type = key.partition("%")
        tag_counts[term, "nvara"[int(synset_type[0]) - 1], int(sense_number)] = int(count)
    weights: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    for name in WORDNET_FILES:
        for term, synset_type, count, *remaining_fields in map(str.split, read_lines(directory / f"index.{name}")):
            for sense_number, offset in enumerate(remaining_fields[-int(count) :], 1):
                weights[term.replace("_", " ")][synset_type, offset] = tag_counts.get(
                    (term, synset_type, sense_number), 0
                ) + 2 / (1 + sense_number)
    sense_weights: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for term, weight_by_synset in weights.items():
        for synset, weight in weight_by_synset.items():
            sense_weights[synset][term] = (weight / max(weight_by_synset.values())) ** 0.5
    return sense_weights


def read_irregular_forms(directory: Path) -> dict[str, str]:
    """Map each irregular form to its lemma."""
    lines = (line for name in ("verb", "noun") for line in read_lines(directory / f"{name}.exc"))
    return {form: lemma for form, lemma, *_ in map(str.split, lines)}
