"""Compares the encoder's tokenizer with that of the pretrained model from which the encoder is fine-tuned."""

import unicodedata

import pytest
from marisa_trie import Trie

from multicue.dense.wordpiece import WordPieceTokenizer
from multicue.storage.container import Container, write_container

pytestmark = pytest.mark.tools

ASCII_COMPATIBLE_TEXTS = [
    "A naïve café-owner's résumé (100% true?) snake_case",
    "\ufeffum\u200bbrel\u200dla co\u00adlour\u2060s\x00 \u202eend\ufffd",
    "one\ttwo\u00a0three\u3000four\nfive",
    "İstanbul Việt Nam Ångström",
    "unaffable antidisestablishmentarianism " + "a" * 100 + " " + "a" * 101,
]
NON_ASCII_TEXTS = [
    "the name of the £ sign, €5, 20°c, § 3 × 4",
    "Encyclopædia smørrebrød Straße Łódź œuvre",
    "¿qué? «bon» • λόγος ΟΔΟΣ Москва",
    "中文 日本語のがっこう 한국어 किताब كِتَاب שָׁלוֹם",
]


@pytest.fixture(scope="module")
def pretrained_tokenizer():
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")


@pytest.fixture(scope="module")
def full_container(pretrained_tokenizer, tmp_path_factory):
    path = tmp_path_factory.mktemp("tokenizer") / "full.encoder"
    with write_container(path) as writer:
        writer.add("pieces", Trie(pretrained_tokenizer.get_vocab()).tobytes())
    return Container(path)


def assert_tokens_match(container, pretrained_tokenizer, text):
    trie = Trie().frombytes(bytes(container.get_array("pieces")))
    assert list(map(trie.restore_key, WordPieceTokenizer(container)(text))) == pretrained_tokenizer.tokenize(text)


@pytest.mark.parametrize("text", ASCII_COMPATIBLE_TEXTS + NON_ASCII_TEXTS)
def test_full_vocabulary_matches_pretrained_tokenizer(full_container, pretrained_tokenizer, text):
    assert_tokens_match(full_container, pretrained_tokenizer, text)


def test_every_vocabulary_character_matches_pretrained_tokenizer(full_container, pretrained_tokenizer):
    """`characters` excludes the compatibility characters and typographic punctuation that `split_words` folds."""
    characters = [
        token for token in sorted(pretrained_tokenizer.get_vocab()) if len(token) == 1 and token not in "‘’“”‐‒–—―−⁄"
    ]
    characters = [char for char in characters if unicodedata.is_normalized("NFKD", char)]
    assert len(characters) > 800
    assert_tokens_match(full_container, pretrained_tokenizer, " ".join(f"{char} a{char}b" for char in characters))


@pytest.mark.parametrize("text", ASCII_COMPATIBLE_TEXTS)
def test_bundled_vocabulary_matches_pretrained_tokenizer(english, pretrained_tokenizer, text):
    assert_tokens_match(english.resources.container.open_sidecar("encoder"), pretrained_tokenizer, text)
