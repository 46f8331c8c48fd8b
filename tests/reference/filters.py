"""Reference implementations of the filters."""

import math
import re
import unicodedata


def matches_pattern(word, pattern):
    return all(_matches_subpattern(word, subpattern) for subpattern in re.findall(r"(?:\[.+?\]|[^,])+", pattern))


def _matches_subpattern(word, subpattern):
    letters = word[0] + re.sub("[ '-]", "", word[1:-1]) + word[1:][-1:]
    if subpattern.startswith("//"):
        return sorted(letters) == sorted(subpattern[2:])
    if re.fullmatch(r"[-+]\w+", subpattern) and "_" not in subpattern:
        return set(letters) <= set(subpattern[1:]) if subpattern[0] == "+" else set(letters).isdisjoint(subpattern[1:])
    vowels = "".join(c for c in word if unicodedata.normalize("NFD", c)[0] in "aeiouyæøœ") + "a"
    consonants = "".join(c for c in word if c.isalpha() and c not in vowels and c < "ɐ") + "b"
    wildcards = {"*": ".*", "?": ".", ".": ".", "_": ".", "@": f"[{vowels}]", "#": f"[{consonants}]"}
    elements = re.findall(r"\[.+?\]|.", subpattern)
    expression = "".join(
        wildcards.get(element, element if len(element) > 1 else re.escape(element)) for element in elements
    )
    return bool(re.fullmatch(expression, word if set(elements) & set(" '-") else letters))


def apply_filters(finder, cues, options):
    """Return the complete ranking for `cues`, post-filtered by `options`."""
    suggestions, seen_lemmas = [], set()
    vocabulary = finder.resources.vocabulary
    cue_ids = finder.ids(cues).tolist()
    cue_spellings = set(finder.words([*cue_ids, *map(vocabulary.get_lemma_id, cue_ids)]))
    allowed_ids = set(finder.ids(options["within"])) if "within" in options else None
    excluded_words = {form for word in options.get("exclude", []) for form in _get_forms(finder, word)}
    pos_flags = {"noun": 1, "verb": 2, "adjective": 4}
    for word, score in finder.find(cues, 10**9, one_per_lemma=False):
        word_id = finder.resources.lookup.get_exact_id(word)
        lemma, flags = vocabulary.get_word(vocabulary.get_lemma_id(word_id)), vocabulary.flags[word_id]
        overlaps_cue = (
            any(spelling in word for spelling in cue_spellings)
            or lemma in cue_spellings
            or set(cue_ids) & set(vocabulary.get_form_ids(word_id))
        )
        if (
            ("pos" not in options or flags & pos_flags[options["pos"]])
            and (options.get("names", True) or not flags & 16)
            and (allowed_ids is None or word_id in allowed_ids)
            and word not in excluded_words
            and word_id < options.get("commonest", math.inf)
            and not (options.get("avoid_cues") and overlaps_cue)
            and not (options.get("one_per_lemma", True) and lemma in seen_lemmas)
            and ("pattern" not in options or matches_pattern(word, options["pattern"]))
        ):
            suggestions.append((word, score))
            seen_lemmas.add(lemma)
    return suggestions


def _get_forms(finder, word):
    """Return the spelling variants and inflections of `word`, which must be in the sample corpus."""
    spelling_variants = {"colour": "color", "center": "centre", "naïve": "naive"}
    entries = [finder.entry(spelling) for spelling in (word, spelling_variants.get(word, word))]
    spellings = {entry.word for entry in entries}
    inflections = {form for entry in entries for form in entry.inflections if finder.entry(form).lemma in spellings}
    return spellings | inflections
