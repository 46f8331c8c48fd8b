"""A reference tokenizer for English, used as the test oracle for the compiled tokenizer."""

import re
import unicodedata

from multicue.text.characters import fold_compatibility_form, get_unspaced_weight

TITLES = {"mr", "mrs", "ms", "dr", "prof", "st", "vs"}


def _classify_character(character, is_technical):
    """Return a one-character class code for `character`, so that the rules can be regular expressions."""
    category = unicodedata.category(character)
    if character in "\x1e\x1f":
        return "F" if character == "\x1e" else "x"
    if character in "0123456789":
        return "9"
    if character in "\u00a0\u2007\u2009\u202f":
        return "~"
    if category[0] in "LN" or (is_technical and character == "_"):
        return "L"
    if category[0] == "M" or (is_technical and character in "+#"):
        return "M"
    if character.isspace() or category == "Cc" or character in "\u200b\ufeff":
        return " "
    for class_code, members in (
        ("i", "\u00ad\u200c\u200d\u2060"),
        ("'", "'’"),
        (".", "."),
        ("!", "!?…؟۔"),
        ("F", "。！？।॥።"),
        (")", '"”“‘»«›‹)]}）」』】》_*'),
        (",", ","),
    ):
        if character in members:
            return class_code
    return "-" if character == "-" else "x"


def split_sentences(paragraph, tokens="words", keep_case=False):
    """Return a list of words for each sentence of `paragraph`. A word over the length limit becomes None."""
    class_codes = "".join(_classify_character(character, tokens == "technical") for character in paragraph)
    mid_letters = "'.-" if tokens == "technical" else "'"
    sentence_words, end, is_abbreviation = [[]], 0, False
    for match in re.finditer(f"(?=[L9])(?:9i*[.,](?=9)|9i*~(?=999(?!9))|[L9Mi]|[{mid_letters}](?=[L9]))+", class_codes):
        separator_codes = class_codes[end : match.start()]
        if is_abbreviation and separator_codes.startswith("."):
            separator_codes = separator_codes[1:]
        if sentence_words[-1] and re.search(r"F|[.!][)'i]*[ ~]", separator_codes):
            sentence_words.append([])
        raw_word, end = paragraph[match.start() : match.end()], match.end()
        word = "".join(
            character for character, class_code in zip(raw_word, match[0], strict=True) if class_code not in "i~"
        ).replace("’", "'")
        word = unicodedata.normalize("NFC", "".join(map(fold_compatibility_form, re.sub(r"'[sS]\Z", "", word))))
        word = word if keep_case else unicodedata.normalize("NFC", word.lower().replace("i\u0307", "i"))
        is_dotted_letter = (
            sentence_words[-1] and paragraph[match.start() - 1] == "." and re.fullmatch("[a-z]", raw_word)
        )
        titles = TITLES | {title.title() for title in TITLES}
        is_abbreviation = is_dotted_letter or re.fullmatch("[A-Z]", raw_word) or word in titles
        sentence_words[-1].append(word if len(word) <= 64 and sum(map(get_unspaced_weight, word)) <= 15 else None)
    return [sentence for sentence in sentence_words if sentence]
