"""Converts the compiled tokeniser's output to nested lists of paragraphs, sentences and words."""

import numpy as np

from multicue.text._tokenizer import FIRST_SENTINEL
from multicue.text.settings import TextSettings


def split_paragraphs(text, phrases=(), **options):
    tokenizer = TextSettings(**options).create_tokenizer(phrases)
    paragraphs = [[[]]]
    for token in np.frombuffer(tokenizer.feed(text.encode() + b"\n"), np.uint32).tolist():
        if token <= FIRST_SENTINEL:
            paragraphs[-1][-1].append(tokenizer.lexicon.get_word(token) if token < FIRST_SENTINEL else None)
        elif token == FIRST_SENTINEL + 1:
            paragraphs[-1].append([])
        else:
            paragraphs.append([[]])
    return paragraphs[:-1]
