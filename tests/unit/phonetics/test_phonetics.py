"""Tests pronunciations, rhymes and phonetic similarity on a small index."""

import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from multicue import ArgumentError, FormatError
from multicue.phonetics._g2p import G2PModel
from multicue.phonetics.phonemes import SYMBOLS, decode_arpabet
from multicue.phonetics.weights import BASELINE_SIMILARITY, FEATURE_WEIGHTS, MAX_SELF_SIMILARITY
from multicue.storage.container import Container
from multicue.storage.vocabulary import Vocabulary
from tests.helpers.damage import corrupt_file, rewrite_checksums
from tests.reference import phonetics as reference
from tests.reference.phonetics import CHUNKS, generate_random_layers, open_index, write_index

WORDS = {
    "read": "R EH1 D, R IY1 D",
    "red": "R EH1 D",
    "reed": "R IY1 D",
    "bed": "B EH1 D",
    "need": "N IY1 D",
    "blood red": "B L AH1 D R EH1 D",
    "bred": "B R EH1 D",
    "late": "L EY1 T",
    "eight": "EY1 T",
    "ate": "EY1 T",
    "abdicate": "AE1 B D AH0 K EY2 T",
    "abdomen": "AE1 B D AH0 M AH0 N",
    "potato": "P AH0 T EY1 T OW2",
    "plato": "P L EY1 T OW0",
    "go": "G OW1",
    "here": "HH IY1 R",
    "beer": "B IH1 R",
    "rabbit": "R AE1 B IH0 T",
    "abbot": "AE1 B AH0 T",
    "fire": "F AY1 ER0, F AY1 R",
    "cafe": "K AH0 F EY1",
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("sounds") / "small.model"


@pytest.fixture(scope="module")
def index(path):
    return write_index(path, WORDS)


def get_masked_words(mask):
    return {word for word, is_set in zip(WORDS, mask, strict=True) if is_set}


@pytest.mark.parametrize(
    ("spelling", "rhymes"),
    [
        ("red", {"bed", "bred"}),
        ("bed", {"read", "red", "blood red", "bred"}),
        ("read", {"bed", "need", "blood red", "bred"}),
        ("blood red", {"read", "bed", "bred"}),
        ("late", {"eight", "ate", "abdicate"}),
        ("eight", {"late", "abdicate"}),
        ("potato", {"plato"}),
        ("go", set()),
        ("here", {"beer"}),
        ("rabbit", {"abbot"}),
    ],
)
def test_rhymes_match_from_last_stressed_vowel(index, spelling, rhymes):
    assert get_masked_words(index.get_rhyme_mask(spelling)) == rhymes


@pytest.mark.parametrize(
    ("pronunciations", "is_rhyme"),
    [
        ({"dog": "D AO1 G", "frog": "F R AA1 G"}, True),
        ({"analog": "AE1 N AH0 L AO2 G", "jog": "JH AA1 G"}, True),
        ({"gone": "G AO1 N", "john": "JH AA1 N"}, True),
        ({"long": "L AO1 NG", "gong": "G AA1 NG"}, True),
        ({"coffee": "K AO1 F IY0", "toffee": "T AA1 F IY0"}, True),
        ({"dawn": "D AO1 N", "don": "D AA1 N"}, False),
        ({"car": "K AA1 R", "core": "K AO1 R"}, False),
        ({"car": "K AA1 R", "more": "M AO1 R"}, False),
        ({"law": "L AO1", "spa": "S P AA1"}, False),
    ],
)
def test_aa_and_ao_rhyme_only_before_lot_cloth_consonants(tmp_path, pronunciations, is_rhyme):
    index = write_index(tmp_path / "pair.model", pronunciations)
    assert [list(index.get_rhyme_mask(word)) for word in pronunciations] == [[0, is_rhyme], [is_rhyme, 0]]


def test_all_variants_match_and_entry_shows_primary(index):
    assert index.find_homophones("Read") == [1, 2]
    assert index.get_pronunciation_entry(list(WORDS).index("fire")) == ("F AY1 ER0", 2)
    assert "fire" in get_masked_words(index.get_syllable_mask(1)) & get_masked_words(index.get_syllable_mask(2))
    assert get_masked_words(index.get_syllable_mask(3)) == {"abdicate", "abdomen", "potato"}


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        (" CAFÉ! ", "K AH0 F EY1"),
        ("go-red", "G OW1 R EH1 D"),
        ("8", "EY1 T"),
        ("nhs", "EH1 N EY1 CH EH1 S"),
        ("gpu", "JH IY1 P IY1 Y UW1"),
        ("hdmi", "EY1 CH D IY1 EH1 M AY1"),
    ],
)
def test_pronounce_normalizes_spelling(index, spelling, expected):
    assert index.pronounce(spelling) == expected


@given(st.text(max_size=300))
def test_arbitrary_text_is_pronounced_or_rejected(index, text):
    try:
        nearest_words = index.find_nearest(text, 100)
    except ArgumentError:
        assert not any(char.isascii() and char.isalnum() for char in text)
    else:
        assert len(nearest_words) == len(WORDS)
        assert len(index.get_rhyme_mask(text)) == len(WORDS)


@given(st.text("abex'", min_size=1, max_size=20))
def test_g2p_matches_reference_beam_search(letters):
    layers = generate_random_layers()
    expected = reference.predict_pronunciations(letters.encode(), layers)
    assert G2PModel(b"".join(CHUNKS), layers).predict_pronunciations(letters.encode()) == expected


@given(
    st.dictionaries(
        st.text("abc", min_size=1, max_size=12),
        st.lists(
            st.lists(st.integers(1, len(SYMBOLS) - 1), min_size=1, max_size=40).map(bytes), min_size=1, max_size=2
        ),
        min_size=1,
        max_size=5,
    )
)
def test_similarity_matches_reference(tmp_path, words):
    index = write_index(
        tmp_path / "random.model", {word: ",".join(map(decode_arpabet, variants)) for word, variants in words.items()}
    )
    query = next(iter(words))

    def compute_expected_similarity(word):
        pairs = [
            reference.compute_features((query, word), (query_variant, variant))
            for query_variant in words[query]
            for variant in words[word]
        ]
        return max(sum(FEATURE_WEIGHTS[name][0] * value for name, value in features.items()) for features in pairs)

    similarities = index.compute_similarities(query, range(len(words)))
    assert similarities == pytest.approx(list(map(compute_expected_similarity, words)), abs=0.005)
    assert index.find_nearest(query, 9) == sorted(enumerate(similarities), key=lambda pair: -pair[1])


def test_homophone_has_similarity_one(index):
    assert index.compute_similarities("eight", [list(WORDS).index("ate")]) == pytest.approx([1], abs=0.005)


def test_evidence_caps_self_similarity(index):
    word_ids = [list(WORDS).index(word) for word in ("ate", "eight", "beer")]
    expected = [1 - BASELINE_SIMILARITY, MAX_SELF_SIMILARITY - BASELINE_SIMILARITY, 0]
    assert index.compute_evidence("eight", word_ids) == pytest.approx(expected, abs=0.005)


def test_find_nearest_with_vocabulary_larger_than_shortlist(tmp_path):
    rng = random.Random(0)
    words = {"".join(rng.choices("abcdefgh", k=9)): " ".join(rng.choices(SYMBOLS[1:], k=7)) for _ in range(9000)}
    index = write_index(tmp_path / "large.model", words | WORDS)
    assert [word_id - len(words) for word_id, _ in index.find_nearest("red", 2)] == [0, 1]


def test_index_is_derived_for_another_vocabulary(index, build):
    vocabulary = Vocabulary(Container(build(["bed red привет"]).path))
    derived_index = index.build_for_vocabulary(vocabulary)
    assert [
        vocabulary.get_word(word_id) for word_id, is_set in enumerate(derived_index.get_rhyme_mask("bred")) if is_set
    ] == [
        "bed",
        "red",
    ]
    assert derived_index.get_pronunciation_entry(vocabulary.get_id("привет")) == (None, None)
    assert derived_index.compute_similarities("red", [vocabulary.get_id("привет")]) == [0]


def test_out_of_range_word_id_is_rejected(index):
    with pytest.raises(IndexError):
        index.compute_similarities("red", [len(WORDS)])


def test_corruption_with_valid_checksums_is_rejected_or_safe(index, path, tmp_path):
    original_path, copy_path, opened_count = path.with_suffix(".sounds"), tmp_path / "copy.model", 0
    copy_path.write_bytes(path.read_bytes())
    for seed in range(100):
        rewrite_checksums(
            original_path, corrupt_file(original_path, random.Random(seed)), copy_path.with_suffix(".sounds")
        )
        with suppress(FormatError):
            corrupt_index = open_index(copy_path)
            assert len(corrupt_index.find_nearest("bedax", 5)) == 5
            assert len(corrupt_index.get_rhyme_mask("red")) == len(WORDS)
            opened_count += 1
    assert 0 < opened_count < 100


@pytest.mark.parametrize(("min_syllables", "max_syllables"), [(1, 1), (1, 2), (2, 3), (3, 1000), (4, 20), (2, 1)])
def test_syllable_range_is_inclusive(index, min_syllables, max_syllables):
    expected = {
        word
        for word, variants in WORDS.items()
        if any(min_syllables <= sum(map(str.isdigit, variant)) <= max_syllables for variant in variants.split(","))
    }
    assert get_masked_words(index.get_syllable_mask(min_syllables, max_syllables)) == expected
