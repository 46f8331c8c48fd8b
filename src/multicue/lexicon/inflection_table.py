"""Generates the inflections of an English lemma, from LemmInflect's table and from the regular rules."""

import gzip
import re
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# INFLECTIONS maps each inflection to its part of speech and its column index in the table.
INFLECTIONS = {
    "plural": ("noun", 0),
    "past": ("verb", 0),
    "past_participle": ("verb", 1),
    "present_participle": ("verb", 2),
    "third_person": ("verb", 3),
    "comparative": ("adjective", 0),
    "superlative": ("adjective", 1),
}
_SUFFIXES = {"plural": "s", "past": "ed", "past_participle": "ed", "present_participle": "ing", "third_person": "s"}
_PERIPHRASES = {"comparative": "more", "superlative": "most"}
_TABLE_TAGS = {"noun": "noun", "verb": "verb", "adjective": "adj"}
_MISSING_ROWS = {"be": "was/were,been,being,is"}


def inflect_lemma(lemma: str, inflection: str) -> list[str]:
    """Return the spellings of `inflection` for `lemma`. For a multi-word `lemma`, the head word is inflected."""
    if forms := get_table_forms(lemma, inflection):
        return forms
    if inflection in _PERIPHRASES:
        return [f"{_PERIPHRASES[inflection]} {lemma}"]
    head_pattern = r"(.*?)([^ -]+)((?:[ -](?:of|in|at|by)[ -].*)?)" if inflection == "plural" else r"()([^ ]+)(.*)"
    if (match := re.fullmatch(head_pattern, lemma)) is None:
        return []
    prefix, head, suffix = match.groups()
    forms = get_table_forms(head, inflection) or [add_suffix(head, _SUFFIXES[inflection])]
    return [f"{prefix}{form}{suffix}" for form in forms]


def get_table_forms(lemma: str, inflection: str) -> list[str]:
    """Return the table's forms of `lemma` for `inflection`. A form equal to `lemma` is kept only at index 0."""
    part_of_speech, column = INFLECTIONS[inflection]
    if (row := load_table()[part_of_speech].get(lemma)) is None:
        return []
    cells = row.split(",")
    cell = cells[column] or (cells[0] if inflection == "past_participle" else "")
    return [form for index, form in enumerate(cell.split("/")) if form and (form != lemma or not index)]


def add_suffix(word: str, suffix: str) -> str:
    """Append `suffix` ("s", "ed" or "ing") to `word` by the regular rules, without doubling a final consonant."""
    if suffix != "ing" and re.search("[^aeiou]y$", word):
        return word[:-1] + ("ies" if suffix == "s" else "ied")
    if suffix == "s":
        return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
    return (word if word.endswith("ee") and suffix == "ing" else word.removesuffix("e")) + suffix


@cache
def load_table() -> Mapping[str, Mapping[str, str]]:
    """Return each part of speech's rows by lemma. Importing LemmInflect itself would import numpy and spaCy."""
    spec = find_spec("lemminflect")
    package_path = Path(str(spec and spec.origin))
    text = gzip.decompress((package_path.parent / "resources" / "infl_lu.csv.gz").read_bytes()).decode()
    table = {name: dict(re.findall(rf"(?m)^([^,\n]+),{tag},(.*)", text)) for name, tag in _TABLE_TAGS.items()}
    table["verb"] |= _MISSING_ROWS
    table["adjective"] = dict(re.findall(r"(?m)^([^,\n]+),adv,(.*)", text)) | table["adjective"]
    return table
