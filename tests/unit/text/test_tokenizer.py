import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from multicue.text._tokenizer import FIRST_SENTINEL, MAX_PARAGRAPH_WORDS
from multicue.text.characters import (
    CLOSE_PUNCTUATION,
    HARD_TERMINATORS,
    SENTENCE_BREAK,
    SENTENCE_END,
    TERMINATORS,
    WORD_BREAK,
)
from multicue.text.settings import TextSettings
from tests.helpers.tokenizing import split_paragraphs


@given(st.binary(max_size=40))
def test_arbitrary_bytes_give_valid_tokens(block):
    tokenizer = TextSettings().create_tokenizer()
    tokens = np.frombuffer(tokenizer.feed(block * 5), np.uint32)
    assert np.all((tokens < len(tokenizer.lexicon)) | (tokens >= FIRST_SENTINEL))


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Cafe\u0301 किताब don’t", {}, ["café", "किताब", "don't"]),
        ("a\u00a0b\0c\ufeffd", {}, ["a", "b", "c", "d"]),
        ("John's x-ray, co\u00adop", {}, ["john", "x", "ray", "coop"]),
        ("Jan's", {"language": "nl"}, ["jan's"]),
        ("C++, C#, USB-C: ERR_CONN_RESET.", {"tokens": "technical"}, ["c++", "c#", "usb-c", "err_conn_reset"]),
        ("John's (a,b) :-)", {"tokens": "whitespace"}, ["john's", "(a,b)", ":-)"]),
        (
            "The ﬁsh, coﬀee, Ｔｅａ and 𝐦𝐢𝐥𝐤 by the m²",
            {},
            ["the", "fish", "coffee", "tea", "and", "milk", "by", "the", "m²"],
        ),
        (
            "12,000 at 3.75, 12\u202f000 in 1990, 2\u00a05",
            {},
            ["12,000", "at", "3.75", "12000", "in", "1990", "2", "5"],
        ),
        (
            "L’eau d'été qu'il a aujourd'hui",
            {"language": "fr"},
            ["l", "eau", "d", "été", "qu", "il", "a", "aujourd'hui"],
        ),
        ("dell'acqua, un po' d’olio", {"language": "it"}, ["dell", "acqua", "un", "po", "d", "olio"]),
        ("l'aigua del col·legi", {"language": "ca"}, ["l", "aigua", "del", "col·legi"]),
        (
            "IŞIK Işık İyi KIZ KIZ, kiz ve" + " " * 20,
            {"language": "tr"},
            ["ışık", "ışık", "iyi", "kız", "kız", "kiz", "ve"],
        ),
        ("İstanbul", {}, ["istanbul"]),
        ("咖啡 他每天早上喝咖啡", {}, ["咖啡", ""]),
        ("中华人民共和国 \x1b[2Jx", {"tokens": "whitespace"}, ["中华人民共和国", "[2jx"]),
        ("ﬁsh 12,000 İ 他每天早上喝咖啡", {"rules": 1}, ["ﬁsh", "12", "000", "i\u0307", "他每天早上喝咖啡"]),
        ("l'eau", {"language": "fr", "rules": 1}, ["l'eau"]),
        ("IŞIK", {"language": "tr", "rules": 1}, ["işik"]),
        ("Polish polish", {"keep_case": True}, ["Polish", "polish"]),
    ],
)
def test_words_are_split_and_normalized(text, options, expected):
    assert TextSettings(**options).split_words(text) == expected


def test_titles_and_initials_do_not_end_a_sentence():
    assert split_paragraphs('Dr. J. Watt left, e.g. early. "Why?" he said') == [
        [["dr", "j", "watt", "left", "e", "g", "early"], ["why"], ["he", "said"]]
    ]


def test_abbreviations_depend_on_language():
    text = "Am 3. Oktober kam Dr. Weber mit ca. zehn Freunden bzw. Kollegen, z.B. Ida. Er kam 1990. Dann nie."
    assert list(map(len, split_paragraphs(text, language="de")[0])) == [15, 3, 2]
    assert len(split_paragraphs("Il Gen. Rossi e il gen. Poi", language="it")[0]) == 2
    assert len(split_paragraphs("Dr. Jones", language="cy")[0]) == 2


@pytest.mark.parametrize(
    "punctuation",
    [*TERMINATORS, *HARD_TERMINATORS, *("." + character for character in CLOSE_PUNCTUATION), ",", ".x", ":"],
)
def test_sentence_end_regex_matches_tokenizer(punctuation):
    assert len(split_paragraphs(f"one{punctuation} two")[0]) == 1 + bool(re.fullmatch(SENTENCE_END, punctuation))


@pytest.mark.parametrize("tokens", ["words", "whitespace"])
def test_control_characters_override_sentence_boundaries(tokens):
    text = f"a{WORD_BREAK}.{WORD_BREAK}b{SENTENCE_BREAK}c"
    assert [sentence[-1] for sentence in split_paragraphs(text, tokens=tokens)[0]] == ["b", "c"]


def test_phrases_use_longest_match_within_a_sentence():
    phrases = [("new", "york"), ("new", "york", "stock", "exchange")]
    assert split_paragraphs("New York stock exchange, New York stock. New. York", phrases) == [
        [["new york stock exchange", "new york", "stock"], ["new"], ["york"]]
    ]


def test_long_paragraph_splits_at_last_sentence_boundary():
    def get_paragraph_lengths(text):
        return [sum(map(len, paragraph)) for paragraph in split_paragraphs(text)]

    assert get_paragraph_lengths(("word " * 300 + ". ") * 4) == [900, 300]
    assert get_paragraph_lengths("word " * 2500) == [MAX_PARAGRAPH_WORDS, MAX_PARAGRAPH_WORDS, 500]


def test_block_end_terminates_paragraph_without_newline():
    tokenizer = TextSettings().create_tokenizer()
    assert bytes(tokenizer.feed(b"\nLu.\0")) == tokenizer.feed(b"\nLu.\0\n")
