"""Per-language codes, stopwords, conjunctions and abbreviations, mostly read from third-party libraries."""

import re
from collections.abc import Collection, Container, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from unicodedata import normalize

lazy import stopwordsiso

from multicue.errors import ArgumentError, MissingExtraError
from multicue.text.characters import ELISION_EXCEPTIONS
from multicue.utils.arguments import check_string
from multicue.utils.paths import DATA_DIRECTORY

# Heuristic minimum fractions of function-word tokens. The fraction is about 0.5 in English prose and 0.1 in titles.
MIN_ENGLISH_FRACTION, MIN_FOREIGN_FRACTION = 0.25, 0.12
MIN_DETECTION_TOKENS = 200

ENGLISH_TITLES = ("mr", "mrs", "ms", "dr", "prof", "st", "vs")

# Maps an alias or deprecated code to the canonical code that files store.
CANONICAL_CODES = {"no": "nb", "fil": "tl", "in": "id", "iw": "he", "ji": "yi", "mo": "ro"}
# Maps a canonical code to the fallback code that a library may use for it.
FALLBACK_CODES = {"nb": "no", "nn": "no", "tl": "fil", "bs": "hbs", "hr": "hbs", "sr": "hbs"}
# Phonologically conditioned variants of conjunctions, which the CLDR omits or parenthesizes.
CONJUNCTION_FORMS = {"cy": ["ac"], "es": ["e", "u"], "it": ["ed", "od"], "lb": ["an"]}


@contextmanager
def require_languages_extra() -> Iterator[None]:
    """Convert an ImportError in the block to MissingExtraError for the `languages` extra."""
    try:
        yield
    except ImportError:
        raise MissingExtraError("languages") from None


def normalize_language_code(language: str | None) -> str:
    """Return the canonical code: "pt" for "pt-BR", "nb" for "no". "none" disables language-specific rules."""
    code = "en" if language is None else re.split("[-_]", check_string("language", language).lower())[0]
    code = CANONICAL_CODES.get(code, code)
    if code in ("en", "none"):
        return code
    with require_languages_extra():
        from babel import Locale

    if not (2 <= len(code) <= 3 and (code == "tl" or code in Locale("en").languages)):
        raise ArgumentError(f"language must be an ISO 639 code such as en or id, or none, not {language!r}")
    return code


def get_library_names(language: str) -> list[str]:
    """Return the names of the libraries that supply this module's lists for `language`."""
    return [] if language in ("en", "none") else ["babel", "sacremoses", "stopwordsiso"]


def find_supported_code(language: str, supported_codes: Container[str]) -> str | None:
    """Return the code for `language` in `supported_codes`, or None if there is none."""
    return next((code for code in (language, FALLBACK_CODES.get(language)) if code and code in supported_codes), None)


@cache
def _load_word_list(file_name: str) -> frozenset[str]:
    return frozenset((DATA_DIRECTORY / file_name).read_text(encoding="utf-8").split())


def get_stopwords(language: str) -> frozenset[str]:
    """Return the short stopword list, which ETS and description queries use. Its words are never targets."""
    return _load_word_list("stopwords-short.txt") if language == "en" else get_function_words(language)


@cache
def get_function_words(language: str) -> frozenset[str]:
    """Return the long stopword list, which the Leipzig method uses."""
    if language == "en":
        return get_stopwords(language) | _load_word_list("stopwords-long.txt")
    if language == "none":
        return frozenset()

    if not (code := find_supported_code(language, stopwordsiso.langs())):
        return frozenset()
    lines = map(str.split, (DATA_DIRECTORY / "stopwords-not.txt").read_text(encoding="utf-8").splitlines())
    word_list = stopwordsiso.stopwords(code) - {
        word for line_code, *words in lines if line_code == code for word in words
    }
    parts = (part for word in word_list for part in word.split("'")) if language in ELISION_EXCEPTIONS else ()
    return frozenset(normalize("NFC", word) for word in (*word_list, *parts))


def get_offensive_words(language: str) -> frozenset[str]:
    return _load_word_list("offensive.txt") if language == "en" else frozenset()


def get_conjunctions(language: str) -> list[str]:
    """Return the words for "and" and "or", from the Unicode CLDR's patterns for a list of two."""
    if language in ("en", "none"):
        return ["and", "or"] if language == "en" else []
    with require_languages_extra():
        from babel import Locale, localedata

    code = find_supported_code(language, localedata.locale_identifiers())
    # A locale with no pattern inherits the root locale's, which is English or a bare comma.
    locale_patterns, root_patterns = Locale(code or "root").list_patterns, Locale("root").list_patterns
    patterns = [
        locale_patterns[style]["2"]
        for style in ("standard", "or")
        if locale_patterns[style]["2"] != root_patterns[style]["2"]
    ]
    words = [re.sub(r"{\d}|\(.*?\)", "", pattern).strip() for pattern in patterns]
    return words + CONJUNCTION_FORMS.get(language, [])


@cache
def get_abbreviations(language: str) -> tuple[str, ...]:
    """Return the words, in their original case, whose period does not end a sentence.

    The German list includes the ordinals 1 to 99.
    """
    if language in ("en", "none"):
        return ENGLISH_TITLES if language == "en" else ()
    with require_languages_extra():
        from sacremoses.corpus import NonbreakingPrefixes

    prefix_lists = NonbreakingPrefixes()
    # For an unsupported language, `words` would fall back to English.
    prefixes = prefix_lists.words(language) if language in prefix_lists.available_langs else ()
    return tuple(word for word in prefixes if "#" not in word)  # Annotated entries apply only before a number.


def check_english(word_counts: Mapping[str, int], token_count: int) -> None:
    """Raise ArgumentError if `word_counts`, the top words of a corpus, match another language's stopwords."""

    def compute_fraction(word_list: Collection[str]) -> float:
        return sum(count for word, count in word_counts.items() if word.lower() in word_list) / token_count

    english_fraction = compute_fraction(get_function_words("en"))
    if token_count < MIN_DETECTION_TOKENS or english_fraction > MIN_ENGLISH_FRACTION:
        return

    best_language = max(
        sorted(stopwordsiso.langs() - {"en"}), key=lambda language: compute_fraction(get_function_words(language))
    )
    if compute_fraction(get_function_words(best_language)) > max(2 * english_fraction, MIN_FOREIGN_FRACTION):
        raise ArgumentError(
            f"the text does not look like English ({english_fraction:.0%} of its words are English function words, "
            f"expected over {MIN_ENGLISH_FRACTION:.0%}): set language to its code (perhaps {best_language}), "
            "or to en to skip this check"
        )
