"""Splits English input into the grammar's tokens. Each token stores its span in the original input."""

import re
from collections.abc import Callable
from itertools import pairwise

from multicue.query._matcher import Token, append_ascii_words

# Each replacement is one character, so that offsets do not change. The last four are the non-ASCII letters that a
# case-insensitive regular expression matches with a to z.
_ASCII_TRANSLATION = str.maketrans("‘’‚‛ʼ`´“”„‟«»‐‑‒–−？＊，ſıİ\u212a", "'''''''\"\"\"\"\"\"-----?*,siIK")
_INVISIBLE_CHARACTERS = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
_INVISIBLE_DELETION_TABLE = dict.fromkeys(map(ord, _INVISIBLE_CHARACTERS))
# _EMPHASIS matches Markdown bold, and italics around several words or one word of at least three letters.
_EMPHASIS = re.compile(r"(?<![\w*?])(\*\*|__|~~|\*|_)(?=[^\W_])([^*_~\n]{1,300}?)(?<=[^\s?])\1(?![\w*])")
_TOKEN = re.compile(
    rf"""(?P<word>[^\W\d_][^\W_]*+(?:['{_INVISIBLE_CHARACTERS}]+[^\W_]++)*+(?![?*_#@\[….\-/]))
    |(?P<number>\d++(?:,\d\d\d|[.:]\d++)*+(?:st|nd|rd|th)?)
    |(?P<quoted>"[^"]{{1,80}}"|(?<!\w)'[^'\s][^']{{0,79}}'(?!\w))
    |(?P<pattern>(?<!\S)//[\w?]++|(?:[^\W\d]|[?*#@]|\[\^?[a-zA-Z-]{{1,26}}\]|(?:\.{{1,8}}+|…|--++)(?=[^\W\d]))++
        (?:'[^\W_]++)?)
    |(?P<symbol>[<>]=?|//|\n|[^\s"'{_INVISIBLE_CHARACTERS}])""",
    re.VERBOSE,
)
_PATTERN_PIECE = re.compile(r"[^\W\d_]+(?:'[^\W_]+)?|[?.…!]+|-+|.")
_SYMBOL_WORDS = {"&": "and", "/": "or", "//": ",", "=": ":", "[": "(", "]": ")", "≤": "<=", "≥": ">="}
_OPERATORS = frozenset(["and", "or", "+", "~", "<", ">", "<=", ">="])
_COMPOUND_ABBREVIATIONS = {("w", "/"): "with", ("with", "o"): "without"} | {
    (word, "."): word for word in ("opp", "syn", "def", "anag")
}
# A word that is followed by "??" or "..." with no space is not a pattern if it has at least this many letters.
_MIN_PUNCTUATED_LENGTH = 3


def normalize_text(text: str, is_word: Callable[[str], bool]) -> str:
    """Return `text` with ASCII punctuation and with spaces for emphasis marks. Its length does not change."""
    if not text.isascii() or "`" in text:
        text = text.translate(_ASCII_TRANSLATION)

    def replace_emphasis_marks(match: re.Match[str]) -> str:
        marks, content = match.groups()
        is_emphasis = len(marks) > 1 or " " in content or (len(content) > 2 and is_word(content))
        # Right alignment keeps the word adjacent to a following hyphen, as in "**six**-letter".
        pad_text = str.rjust if text.startswith("-", match.end()) else str.center
        return pad_text(content, len(match[0])) if is_emphasis else match[0]

    if "*" in text or "_" in text or "~" in text:
        text = _EMPHASIS.sub(replace_emphasis_marks, text)
    stripped_text = text.strip()
    if (
        len(stripped_text) > 2
        and stripped_text[0] == stripped_text[-1] in "\"'"
        and stripped_text.count(stripped_text[0]) == 2
    ):
        text = text.replace(stripped_text[0], " ")
    return text


def remove_invisible_characters(text: str) -> str:
    """Return `text` without soft hyphens and zero-width characters."""
    return text if text.isascii() else text.translate(_INVISIBLE_DELETION_TABLE)


def tokenize(text: str, is_word: Callable[[str], bool]) -> list[Token]:
    """Return the tokens of normalised `text`, followed by one punctuation token that marks the end."""
    tokens: list[Token] = []
    end = 0
    while match := _TOKEN.search(text, append_ascii_words(tokens, text, end)):
        group, lexeme, (start, end) = match.lastgroup, match[0].lower(), match.span()
        if group in ("word", "number"):
            tokens.append(_make_word_token(lexeme, start, end))
        elif group == "quoted":
            tokens.append(_make_quoted_token(lexeme, start, end))
        elif group == "pattern":
            tokens += _split_pattern(lexeme, start, end, tokens, is_word)
        elif lexeme == "-":
            tokens.append(Token("-", "-", start, end, "punctuation"))
        else:
            tokens.append(_make_symbol_token(lexeme, start, end))
    tokens.append(Token(".", "", len(text), len(text), "punctuation"))
    if "/" in text or "+" in text or "." in text:
        tokens = _join_abbreviations(tokens)
    return _resolve_hyphens(tokens) if "-" in text else tokens


def _make_quoted_token(lexeme: str, start: int, end: int) -> Token:
    content = remove_invisible_characters(lexeme[1:-1]).strip(" ,.!…")
    if content.strip("-").isalpha():
        content = content.strip("-")
    if " " not in content and any(wildcard in content.rstrip("?") for wildcard in "?*_"):
        return Token("", content, start, end, "pattern")
    return Token("", content.rstrip("?"), start, end, "quoted")


def _make_word_token(lexeme: str, start: int, end: int) -> Token:
    lexeme = remove_invisible_characters(lexeme)
    if len(lexeme) == 3 and lexeme.endswith("'s"):  # The lexeme is the plural of a letter.
        return Token("", lexeme[0], start, end, "quoted")
    return Token(lexeme.replace("'", ""), lexeme, start, end)


def _make_symbol_token(lexeme: str, start: int, end: int) -> Token:
    word = _SYMBOL_WORDS.get(lexeme[0] if lexeme[0] in "?.…!" else lexeme, lexeme)
    if word in _OPERATORS:
        return Token(word, lexeme, start, end)
    if lexeme[0] in "?.…!":
        return Token(".", lexeme, start, end, "punctuation")
    if word in ":()" or word in ",;—|•·→\n" or word.startswith("--"):
        return Token(word if word in ":()" else ",", lexeme, start, end, "punctuation")
    return Token(lexeme, lexeme, start, end)  # Other symbols, such as a currency sign, are kept for the encoder.


def _split_pattern(
    lexeme: str, start: int, end: int, previous_tokens: list[Token], is_word: Callable[[str], bool]
) -> list[Token]:
    """Return `lexeme`, a run of letters and wildcards, as one pattern token or as word and punctuation tokens."""
    if lexeme.isalpha() or lexeme.replace("'", "").isalpha():
        return [_make_word_token(lexeme, start, end)]
    starts_clause = (
        not previous_tokens
        or previous_tokens[-1].kind == "punctuation"
        or previous_tokens[-1].word in ("pattern", "letters")
    )
    if _is_pattern(lexeme, starts_clause, is_word):
        return [Token("", re.sub(r"[.-](?![^\[]*\])", "?", lexeme.replace("…", "...")), start, end, "pattern")]
    if not lexeme.strip("_"):
        return [Token("_" * len(lexeme), lexeme, start, end)]
    return [
        (_make_word_token if piece_match[0][0].isalpha() else _make_symbol_token)(
            piece_match[0], min(start + piece_match.start(), end), min(start + piece_match.end(), end)
        )
        for piece_match in _PATTERN_PIECE.finditer(lexeme)
    ]


def _is_pattern(lexeme: str, starts_clause: bool, is_word: Callable[[str], bool]) -> bool:
    """Return True if `lexeme` is a spelling pattern, such as m?ch? or b..d, but not really??, snake_case or #tag."""
    if lexeme.startswith("//") or "[" in lexeme:
        return re.fullmatch(r"\[\w+\]\W*", lexeme) is None
    runs = re.findall(r"[^\W\d_]+", lexeme)
    if not runs:
        return starts_clause and len(lexeme) > 2 and not lexeme.strip("?")
    if "'" in lexeme or len(lexeme) > 40:
        return False
    stem = lexeme.rstrip("?")
    if stem.isalpha():
        is_punctuated = is_word(stem) and (len(stem) >= _MIN_PUNCTUATED_LENGTH or len(lexeme) < 5)
        return len(lexeme) > len(stem) + 1 and (not is_punctuated or (starts_clause and len(stem) < 5))
    are_words = all(is_word(run) and (len(run) > 1 or run in "ai") for run in runs)
    if re.search(r"[.…-]", lexeme):
        return (
            not are_words and max(map(len, runs)) < 4 and bool(re.search(r"\.\.|…|--", lexeme)) and lexeme[0].isalpha()
        )
    if re.fullmatch(r"[#@]\w+|\w+#|\w+@\w{3,}", stem):
        return False
    return not (len(runs) > 1 and are_words and min(map(len, runs)) > 2 and "*" not in lexeme)


def _get_adjacency(previous_token: Token, token: Token, next_token: Token) -> tuple[bool, bool]:
    """Return whether `previous_token` and `next_token` are each a non-punctuation token adjacent to `token`."""
    return (
        previous_token.end == token.start and previous_token.kind != "punctuation",
        next_token.start == token.end and next_token.kind != "punctuation",
    )


def _join_abbreviations(tokens: list[Token]) -> list[Token]:
    """Return `tokens` with "w/", "w/o" and "opp." merged, and a space-delimited / or + converted to a comma."""
    joined_tokens: list[Token] = []
    for token, next_token in pairwise(tokens):
        previous_token = joined_tokens[-1] if joined_tokens else tokens[-1]
        is_left_adjacent, is_right_adjacent = _get_adjacency(previous_token, token, next_token)
        if is_left_adjacent and (word := _COMPOUND_ABBREVIATIONS.get((previous_token.word, token.text))):
            joined_tokens[-1] = previous_token.replace(word=word, end=token.end)
        elif token.text in ("/", "+") and not (is_left_adjacent or is_right_adjacent):
            is_separator = max(len(previous_token.text), len(next_token.text)) > 2
            joined_tokens.append(token.replace(word=",", kind="punctuation") if is_separator else token)
        else:
            joined_tokens.append(token)
    return [*joined_tokens, tokens[-1]]


def _resolve_hyphens(tokens: list[Token]) -> list[Token]:
    """Classify each hyphen in `tokens` as a range operator, a compound separator, an affix marker or a dash."""
    resolved_tokens: list[Token] = []
    is_suffix = False
    for token, next_token in pairwise(tokens):
        if token.word != "-":
            resolved_tokens.append(Token("", token.text, token.start - 1, token.end, "suffix") if is_suffix else token)
            is_suffix = False
            continue
        previous_token = resolved_tokens[-1] if resolved_tokens else tokens[-1]
        is_left_adjacent, is_right_adjacent = _get_adjacency(previous_token, token, next_token)
        # In "un- or dis-", the first hyphen marks a prefix.
        is_prefix_choice = next_token.word == "or" and len(previous_token.word) < 3 and previous_token.word.isalpha()
        is_compound = is_right_adjacent or previous_token.word.isdigit() or next_token.word in ("to", "or")
        if previous_token.word.isdigit() and next_token.word.isdigit():
            resolved_tokens.append(Token("to", "-", token.start, token.end))
        elif is_left_adjacent and is_compound and not is_prefix_choice:
            resolved_tokens[-1] = previous_token.replace(end=token.end)
        elif is_left_adjacent and previous_token.text.isalpha():
            resolved_tokens[-1] = Token("", previous_token.text, previous_token.start, token.end, "prefix")
        elif is_right_adjacent and next_token.text.isalpha():
            is_suffix = True
        else:
            resolved_tokens.append(token.replace(word=","))
    return [*resolved_tokens, tokens[-1]]
