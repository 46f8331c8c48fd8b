"""BERT's uncased WordPiece tokenizer."""

from marisa_trie import Trie

from multicue.dense.pretokenizer import split_words
from multicue.storage.container import Container

CLS_TOKEN, SEP_TOKEN, UNKNOWN_TOKEN = "[CLS]", "[SEP]", "[UNK]"
CONTINUATION_PREFIX = "##"  # Prefix of a token that continues a word.
MAX_WORD_LENGTH = 100
TRIE_ARRAY_NAME = "pieces"


class WordPieceTokenizer:
    """Maps a text to token ids. A token's id is its key id in the trie."""

    def __init__(self, container: Container) -> None:
        self._trie_buffer = container.get_array(TRIE_ARRAY_NAME)  # The trie holds no reference to its buffer.
        self._trie = Trie().map(self._trie_buffer)
        self.vocabulary_size = len(self._trie)
        self.cls_id, self.sep_id, self._unknown_id = (
            self._trie[token] for token in (CLS_TOKEN, SEP_TOKEN, UNKNOWN_TOKEN)
        )

    def __call__(self, text: str) -> list[int]:
        token_ids: list[int] = []
        for word in split_words(text, self._trie):
            token_id = self._trie.get(word)
            token_ids += self._tokenize_word(word) if token_id is None else [token_id]
        return token_ids

    def has_known_word(self, text: str) -> bool:
        """Return True if `text` has an alphanumeric word that is not tokenized as [UNK]."""
        words = filter(str.isalnum, split_words(text, self._trie))
        return any(self._tokenize_word(word) != [self._unknown_id] for word in words)

    def _tokenize_word(self, remainder: str) -> list[int]:
        """Tokenize one word by greedy longest-match-first."""
        token_ids: list[int] = []
        while remainder != CONTINUATION_PREFIX:
            token = max(self._trie.prefixes(remainder), key=len, default="")
            if not token.strip(CONTINUATION_PREFIX) or len(remainder) > MAX_WORD_LENGTH:
                return [self._unknown_id]
            token_ids.append(self._trie[token])
            remainder = CONTINUATION_PREFIX + remainder[len(token) :]
        return token_ids
