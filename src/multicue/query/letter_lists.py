"""Parses a list of letters, such as "b, c or th", and decides whether each item is a spelling or an ordinary word.

`template` is a pattern format string, in which `{}` is replaced by the item.
"""

from collections.abc import Sequence
from string import ascii_lowercase

from multicue.query._matcher import Token
from multicue.query.english import CONNECTIVES, PARTS_OF_SPEECH, PREAMBLE_WORDS, is_boundary, is_hyphenated
from multicue.query.keywords import make_word_set
from multicue.query.phrase import Phrase

MAX_AFFIX_CHARS = 20
PREFIX, SUFFIX, SUBSTRING = "{}*", "*{}", "*{}*"

_CLASSES = {"vowel": "[aeiou]", "consonant": "#"}
_CLASS_LABELS = {pattern: f"a {name}" for name, pattern in _CLASSES.items()}
_ITEM_CAPTURES = ("letters", "unmarked", "class", "double")
_LIST_TERMINATORS = make_word_set("and or but meaning that which")


def read_items(phrase: Phrase, template: str) -> list[str]:
    """Return the pattern text of each item in `phrase`, or an empty list if any item is likely an ordinary word."""
    items: list[str] = []
    continues_item = False
    for name, start, end in phrase.captures:
        continues_item |= name == "then"
        if name not in _ITEM_CAPTURES:
            continue
        tokens = phrase.tokens[start:end]
        if _ends_with_article(phrase.tokens, start, end, template, is_first_item=not items):
            return []
        is_spaced_run = name == "letters" and len(tokens) > 1 and not is_hyphenated(phrase.tokens, start)
        if is_spaced_run and phrase.tokens[end].word in ("or", "nor"):
            return []  # "e s or t" lists three separate letters.
        if name == "class" and not phrase.is_separate_clause:
            return []
        if name == "class" and len(tokens) > 1:  # The phrase "a double letter" expands to aa, bb, ..., zz.
            items += [letter * 2 for letter in ascii_lowercase]
            continue
        if not (text := _read_item(phrase, name, start, end, template, is_first_item=not items)):
            return []
        items = [item + text for item in items] if continues_item else [*items, text]
        continues_item = False
    return list(dict.fromkeys(items))


def format_patterns(template: str, items: list[str]) -> tuple[str, ...]:
    """Return `template` formatted with each of `items`. Single letters merge into one class, which needs one scan."""
    if len(items) > 1 and all(len(item) == 1 and item.isalpha() for item in items):
        items = [f"[{''.join(items)}]"]
    return tuple(map(template.format, items))


def format_items(items: list[str], conjunction: str) -> str:
    if len(items) >= len(ascii_lowercase):
        return "a double letter"
    *leading_labels, last_label = (_CLASS_LABELS.get(item, item) for item in items)
    return f"{', '.join(leading_labels)} {conjunction} {last_label}" if leading_labels else last_label


def _ends_with_article(tokens: Sequence[Token], start: int, end: int, template: str, is_first_item: bool) -> bool:
    """Return True if `tokens[end - 1]` is the article "a", as in "starts with b, a verb" or "with a tail"."""
    if tokens[end - 1].word != "a":
        return False
    if tokens[start - 1].word == "not" and tokens[end].word in PARTS_OF_SPEECH:
        return True  # In "starts with b and not a noun", "a" is an article.
    if template != SUBSTRING:
        return is_boundary(tokens, end - 1) and (not is_first_item or end - start > 1)
    is_marked = tokens[start - 1].word in ("an", "letter", "no")
    is_last_item = tokens[end].kind == "punctuation" or tokens[end].word in ("and", "or", "but", "in")
    return is_boundary(tokens, end - 1) or not (is_marked or is_last_item)


def _read_item(phrase: Phrase, capture_name: str, start: int, end: int, template: str, is_first_item: bool) -> str:
    """Return the pattern text of `tokens[start:end]`, or "" if they are an ordinary word."""
    token, lexicon = phrase.tokens[start], phrase.lexicon
    text = "".join(token.text for token in phrase.tokens[start:end]).strip("*_")
    if capture_name == "class":
        return _CLASSES[token.word.removesuffix("s")]
    if capture_name == "double":
        return text[-1] * 2
    if capture_name == "unmarked":
        return text if _is_fragment(phrase, start, template, is_first_item) else ""
    if token.kind == "word" and end - start == 1 and len(text) > 1:  # The token follows "the letters".
        is_letter_sequence = not lexicon.is_word(text) or (
            phrase.is_complete and (len(text) < 5 or template != SUBSTRING)
        )
        is_connective = token.word == "is" or (token.word in CONNECTIVES and len(text) > 2)
        return text if is_letter_sequence and not is_connective else ""
    is_quoted_word = token.kind == "quoted" and len(text) > 4 and lexicon.is_frequent(text)
    if is_quoted_word and phrase.first_word in ("with", "has", "no", "without"):
        return ""  # In 'as with "better"', the quoted text is a word.
    if phrase.has_capture("elliptical") and token.kind == "word":
        is_statement = phrase.is_complete and (phrase.is_separate_clause or text not in "ai")
        if phrase.previous_word == "the" or not is_statement:
            return ""  # "divided at the end like a y" is description text.
    return text if len(text) <= MAX_AFFIX_CHARS else ""


def _is_fragment(phrase: Phrase, index: int, template: str, is_first_item: bool) -> bool:
    """Return True if the unmarked token at `index` is a substring of the answer, and not an ordinary word."""
    (previous_token, token, next_token), lexicon = (
        (phrase.tokens[index + offset] for offset in (-1, 0, 1)),
        phrase.lexicon,
    )
    text, is_elliptical = token.text, phrase.has_capture("elliptical")
    if not is_boundary(phrase.tokens, index + 1):  # A description follows, as in "ends in ment a place to eat".
        is_affix = template in (PREFIX, SUFFIX) and 1 < len(text) < 6 and is_first_item and not is_elliptical
        is_unambiguous = not lexicon.is_frequent(text) or (phrase.follows_constraint and token.word not in CONNECTIVES)
        return is_affix and is_unambiguous and lexicon.is_affix(template.format(text))
    if not 1 < len(text) <= MAX_AFFIX_CHARS:
        return False
    if token.word != text:  # The token has a tentative spelling correction.
        return is_first_item and previous_token.word not in ("a", "an") and not lexicon.is_word(text)
    if (previous_token.word, token.word) == ("letter", "is"):  # The input "first letter is" is incomplete.
        return False
    if token.word in CONNECTIVES:
        is_last_item = next_token.kind == "punctuation" or next_token.word in _LIST_TERMINATORS
        if not (
            is_last_item
            and phrase.is_separate_clause
            and len(text) < 5
            and template[0] != "?"
            and template != SUBSTRING
        ):
            return False
    if previous_token.word in ("on", "by") or (is_elliptical and (token.word in PREAMBLE_WORDS or token.word == "up")):
        return len(text) < 3 and not lexicon.is_frequent(text)  # This rejects "end on top" and "ended up with".
    if len(text) == 2 and template != SUBSTRING:
        return True
    if template[0] in "*?" and template[-1] in "*?":
        return _is_inner_fragment(phrase, index)
    return _is_affix_fragment(phrase, index, template, is_first_item)


def _is_inner_fragment(phrase: Phrase, index: int) -> bool:
    """Return True if the token at `index` is an infix. This is strict, since any noun can follow "has" or "with"."""
    text, has_verb = phrase.tokens[index].text, index > phrase.start
    has_containment_marker = phrase.first_word.startswith(("contain", "includ")) or phrase.has_capture("inside")
    if not has_verb and phrase.lexicon.is_frequent(text) and not phrase.refers_to_answer:
        return False  # "up somewhere" is description text.
    if len(text) == 2 or not phrase.lexicon.is_word(text):
        return len(text) < 5 and (phrase.is_separate_clause or has_containment_marker or text == text[0] * 2)
    has_article = phrase.tokens[index - 1].word in ("a", "an")
    return has_containment_marker and not has_article and phrase.refers_to_answer and (has_verb or len(text) < 5)


def _is_affix_fragment(phrase: Phrase, index: int, template: str, is_first_item: bool) -> bool:
    text, previous_word, lexicon = phrase.tokens[index].text, phrase.tokens[index - 1].word, phrase.lexicon
    is_elliptical = phrase.has_capture("elliptical")
    if is_elliptical and phrase.first_word in ("first", "last", "initial", "the", "its"):
        return not lexicon.is_word(text)  # This rejects "first man" and "the last straw".
    if not lexicon.is_word(text):
        return len(text) < 7 or phrase.is_separate_clause
    if is_elliptical:
        return len(text) <= 3 and phrase.is_separate_clause and lexicon.is_affix(template.format(text))
    if previous_word in ("a", "an"):
        return False
    if phrase.refers_to_answer and (is_first_item or previous_word == "or"):
        return True
    is_short_statement = phrase.is_separate_clause and phrase.preamble_start > 0 and len(text) <= 4 and is_first_item
    return is_short_statement or lexicon.is_affix(template.format(text))
