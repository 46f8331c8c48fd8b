"""Generates British and American spelling variants, and strips accents."""

import re
import unicodedata
from collections.abc import Iterator

# Each rule is (left context, British letters, American letters, right context).
_REGULAR_RULES = (
    (r"\w\w[bcdgilmnprtv]", "our", "or", r"(s|ed|ing|ers?|ful|less|abl[ey]|ites?|hoods?|ly|y|al|ists?)?$"),
    (r"\w\w\w", "is", "iz", r"(e[sd]?|ers?|ing|abl[ey]|ations?|ational)$"),
    (r"\w\wl", "ys", "yz", r"(e[sd]?|ers?|ing)$"),
    (r"\w\w[bt]", "re", "er", r"s?$"),
    (r"\w\w\w[ae]", "ll", "l", r"(ed|ing|[eo]rs?|ous)$"),
    (r"\w\wl", "ogue", "og", r"s?$"),
    (r"(def|off|lic|pret)en", "c", "s", r"e(s|less)?$"),
    (r"(an|h|leuk|p|orthop|gyn|encyclop|arch|medi|f)", "ae", "e", r"(mi[ac]|sth|mo|di|col|olog|val|ces)\w*$"),
    (r"(f|diarrh|man|^)", "oe", "e", r"(tus|tal|a$|uv|strog|soph|dema)\w*$"),
)
_IRREGULAR_PAIRS = (
    "aeroplane airplane", "aluminium aluminum", "cheque check", "cosy cozy", "draught draft", "grey gray",
    "jewellery jewelry", "manoeuvre maneuver", "mould mold", "moustache mustache", "plough plow",
    "programme program", "pyjamas pajamas", "sceptic skeptic", "sulphur sulfur", "tyre tire",
)  # fmt: skip
_RULES = (*(("^", *pair.split(), "(s|ed|al|y)?$") for pair in _IRREGULAR_PAIRS), *_REGULAR_RULES)
_SUBSTITUTIONS = [
    (
        source_letters,
        target_letters,
        f"{left_context}(?P<letters>{source_letters}){right_context}",
        target_letters == american_letters,
    )
    for left_context, british_letters, american_letters, right_context in _RULES
    for source_letters, target_letters in ((british_letters, american_letters), (american_letters, british_letters))
]


def generate_spelling_variants(word: str, *, to_american_only: bool = False) -> Iterator[str]:
    """Yield the possible British or American variants of `word`. The caller checks which of them are words."""
    for source_letters, target_letters, pattern, is_to_american in _SUBSTITUTIONS:
        if source_letters in word and (is_to_american or not to_american_only) and (match := re.search(pattern, word)):
            yield word[: match.start("letters")] + target_letters + word[match.end("letters") :]


def strip_accents(word: str) -> str:
    if word.isascii():
        return word
    return "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))
