"""Strict and lenient matching of suggestions against a target."""

import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any

from multicue.text.inflection import are_variants
lazy from multicue.api.base import Finder

# Returns True if a word is an inflection of a target. Both arguments are results of `normalize_text`.
type InflectionPredicate = Callable[[str, str], bool]


def find_rank(target: str, words: Iterable[str], is_inflection: InflectionPredicate | None = None) -> int | None:
    """Return the one-based rank of the first word that equals `target`, ignoring case, or satisfies `is_inflection`."""
    target = normalize_text(target)
    for rank, word in enumerate(map(normalize_text, words), 1):
        if word == target or (is_inflection and is_inflection(word, target)):
            return rank
    return None


def normalize_text(text: str) -> str:
    """Normalise case, Unicode composition, whitespace and apostrophes, all of which an editor may change."""
    return " ".join(unicodedata.normalize("NFC", text.lower()).replace("’", "'").split())


def make_inflection_predicate(source: Finder | str) -> InflectionPredicate:
    """Return the predicate for a language code, or for the inflections that a finder's files were built with."""
    if isinstance(source, str):
        return partial(are_variants, language=source)
    members: Iterable[Any] = getattr(source, "members", [source])
    predicates = [
        _make_custom_predicate(member)
        if _has_custom_inflections(member)
        else make_inflection_predicate(member.language)
        for member in members
    ]
    if len(predicates) == 1:
        return predicates[0]
    return lambda word, target: any(predicate(word, target) for predicate in predicates)


def _has_custom_inflections(finder: Any) -> bool:
    manifest = getattr(finder, "manifest", {})
    return bool(manifest.get("settings", manifest).get("inflections", "auto") != "auto")


def _make_custom_predicate(finder: Any) -> InflectionPredicate:
    @lru_cache(maxsize=1)
    def get_forms(target: str) -> set[str]:
        spellings = [spelling for spelling in (target, target.capitalize()) if spelling in finder]
        return {normalize_text(form) for spelling in spellings for form in finder.entry(spelling).inflections}

    return lambda word, target: word in get_forms(target)
