"""The normalisation of a glossary's terms, and the tokens of its texts. The builder and the queries share both."""

import re
import unicodedata

from multicue.lexicon.term_lookup import TermLookup
from multicue.storage.vocabulary import STOPWORD
from multicue.text.settings import TextSettings

MAX_TOKENS = 64  # Maximum number of tokens extracted per text. The encoder's input is not truncated.

_INNER_HYPHEN = re.compile(r"(?<=\w)[-‐‑](?=\w)")


class TermSettings(TextSettings):
    """A key keeps the symbols of a term, so that C, C++ and C# have distinct keys.

    >>> TermSettings().make_key(" Objective-C++ ")
    'objective c++'
    """

    def make_key(self, term: str) -> str:
        key = unicodedata.normalize("NFC", self.lower(term)).replace("’", "'")
        return " ".join(_INNER_HYPHEN.sub(" ", key).split())


def extract_tokens(english_lookup: TermLookup, text: str) -> dict[str, int]:
    """Map the distinct content words of `text` to their English ids, or to -1. A known word is lemmatised."""
    vocabulary, tokens = english_lookup.vocabulary, {}
    for word in english_lookup.text.split_words(text):
        if (word_id := vocabulary.get_id(word)) < 0:
            tokens[word] = -1
        elif not vocabulary.flags[word_id] & STOPWORD:
            lemma_id = vocabulary.get_lemma_id(word_id)
            tokens[vocabulary.get_word(lemma_id)] = lemma_id
        if len(tokens) == MAX_TOKENS:
            break
    tokens.pop("", None)  # `split_words` returns "" for a word over the length limit.
    return tokens
