"""Detokenization for CoNLL-U, vertical and tagged text."""

import re
from collections.abc import Sequence

from multicue.text.characters import SENTENCE_BREAK, WORD_BREAK

# Treebanks split the clitics of "don't" and "Ann's", but the tokenizer of queries does not.
_SPACE_BEFORE_CLITIC = re.compile(rf"[ {WORD_BREAK}](?=(?:n['’]t|['’](?:s|m|d|re|ve|ll))(?!\S))", re.IGNORECASE)
_BRACKET_ESCAPE = re.compile(r"-([LR])[RSC]B-")  # Penn Treebank notation.


def detokenize_text(text: str) -> str:
    text = _SPACE_BEFORE_CLITIC.sub("", text) if "'" in text or "’" in text else text
    return _BRACKET_ESCAPE.sub(lambda match: "(" if match[1] == "L" else ")", text) if "B-" in text else text


def join_tokens(tokens: Sequence[str]) -> str:
    """Return `tokens` as exactly one sentence, regardless of their punctuation."""
    return detokenize_text(WORD_BREAK.join(tokens)) + SENTENCE_BREAK if tokens else ""
