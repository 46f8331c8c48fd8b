"""Tests the encoder against a reference implementation, and the retriever that combines it with the sparse rows."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import multicue
from multicue.dense.retriever import DenseRetriever
from multicue.storage.container import Container
from tests.reference import encoder as reference

TEXT, CUES = "a cup of dark beans", ["cup", "dark", "beans"]
QUANTIZATION_TOLERANCE = 0.005  # Maximum cosine error from int8 quantization.


@pytest.fixture(scope="module")
def synthetic_encoder(model, tmp_path_factory):
    return reference.add_random_encoder(model, tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def encoder_model(synthetic_encoder):
    return synthetic_encoder[0]


@pytest.fixture(scope="module")
def retriever(encoder_model):
    return DenseRetriever(encoder_model.resources.container.open_sidecar("encoder"), encoder_model.resources.vocabulary)


@pytest.fixture(scope="module")
def find_words(encoder_model, retriever):
    def find_words(text=TEXT, cues=CUES, k=10, weights=None, **options):
        weights = weights or [1] * len(cues)
        results = retriever.find_words(
            encoder_model.searcher(**options), text, encoder_model.ids(cues).tolist(), weights, k
        )
        return [(*encoder_model.words([word]), score, confidence) for word, score, confidence in results]

    return find_words


def get_words(results):
    return [word for word, *_ in results]


@pytest.mark.parametrize("token_count", [0, 1, 2, 3, 4, 13, 14, 15, 31, 62])
def test_encoder_matches_reference(retriever, token_count):
    tokens = (
        np.random.default_rng(token_count).choice(["dark", "cup", "water", "the", *"abcdefg"], token_count).tolist()
    )
    assert np.dot(retriever.encode(" ".join(tokens)), reference.encode_tokens(tokens)) == pytest.approx(
        1, abs=QUANTIZATION_TOLERANCE
    )


def test_long_text_is_encoded_in_windows(retriever):
    windows = [["dark"] * 50, ["water"] * 50, ["cup"] * 50]
    text = " ".join(token for window in windows for token in window)
    assert np.dot(retriever.encode(text), reference.encode_tokens(*windows)) == pytest.approx(
        1, abs=QUANTIZATION_TOLERANCE
    )


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Fishing, CAFÉ.", "fish ##ing , cafe"),
        ("fishin’ cups", "fish ##in ' cup ##s"),
        ("##ing", "# # i ##n ##g"),
        ("dark\x00\ud800 🙂\tcup", "dark cup"),
        ("किताब"[0] + " darkλ " + "a" * 101, "[UNK] [UNK] [UNK]"),
    ],
)
def test_tokenizer_takes_longest_match(retriever, text, tokens):
    assert np.dot(retriever.encode(text), reference.encode_tokens(tokens.split())) == pytest.approx(
        1, abs=QUANTIZATION_TOLERANCE
    )


@given(st.text(st.characters()))
def test_encoder_returns_unit_vector(retriever, text):
    assert np.linalg.norm(retriever.encode(text)) == pytest.approx(1, abs=1e-5)


def test_scores_equal_weighted_features(synthetic_encoder, find_words):
    encoder_model, vectors, priors = synthetic_encoder
    cue_ids, results = encoder_model.ids(CUES), find_words(k=len(encoder_model), one_per_lemma=False)
    word_ids = encoder_model.ids(get_words(results))
    rows = np.array(encoder_model.searcher().explain(cue_ids.tolist(), [1] * 3, word_ids.tolist())[1])
    query_vector, weights, sqrt_count = (
        reference.encode_tokens(reference.tokenize_text(TEXT)),
        reference.RERANKER_WEIGHTS,
        math.sqrt(3),
    )
    cosines = vectors @ query_vector
    gates = (
        weights["row"]
        + weights["row_mean"] / sqrt_count
        + weights["row_telling"] * cosines[cue_ids]
        + weights["row_rare"] * np.log(cue_ids + 50)
    )
    gates += [weights["row_first"], 0, weights["row_last"]]
    expected = priors[word_ids] + (gates @ rows + weights["row_root"] * np.sqrt(rows).sum(axis=0)) / sqrt_count
    for i, word in enumerate(get_words(results)):
        sense_cosines = [
            reference.encode_tokens(reference.tokenize_text(text)) @ query_vector
            for text in reference.DEFINITIONS.get(word, ())
        ]
        expected[i] += weights["cosine"] * cosines[word_ids[i]] + weights["sense_cosine"] * max(
            [cosines[word_ids[i]], *sense_cosines]
        )
    errors = np.array([score for _, score, _ in results]) - expected
    assert len(results) > 300
    # 4-bit vectors give a cosine error of about 0.01, and the cosine weights sum to 40.
    assert abs(errors.mean()) < 0.1
    assert np.abs(errors).max() < 1.5


@pytest.mark.parametrize(("cues", "weights"), [(CUES, [1, 1, 1]), (["dark", "bank", "mocha"], [2, 1, -1]), ([], [])])
def test_components_sum_to_score(encoder_model, retriever, find_words, cues, weights):
    for word, score, _ in find_words(cues=cues, weights=weights, k=30):
        components = retriever.explain_score(
            encoder_model.searcher(),
            TEXT,
            encoder_model.ids(cues).tolist(),
            weights,
            *encoder_model.ids([word]).tolist(),
        )
        assert len(components.cue_contributions) == len(cues)
        assert sum(components.cue_contributions) + components.similarity + components.prior == pytest.approx(
            score, abs=1e-4
        )


def test_zero_vector_has_zero_similarity(encoder_model, retriever):
    assert (
        retriever.explain_score(
            encoder_model.searcher(), TEXT, [], [], *encoder_model.ids([reference.ZERO_VECTOR_WORD]).tolist()
        ).similarity
        == 0
    )


def test_overlap_with_cue_is_penalized(synthetic_encoder, retriever):
    encoder_model, _, priors = synthetic_encoder
    overlap_penalties = {}
    for word in ("wings", "winged", "nest"):
        [cue_id, word_id] = encoder_model.ids(["wing", word]).tolist()
        overlap_penalties[word] = retriever.explain_score(
            encoder_model.searcher(), "a wing", [cue_id], [1], word_id
        ).prior - float(priors[word_id])
    assert overlap_penalties == pytest.approx({"wings": -1.75, "winged": -1.75, "nest": 0})


def test_negative_cue_only_lowers_scores(encoder_model, find_words):
    baseline_scores = {word: score for word, score, _ in find_words(k=len(encoder_model))}
    score_deltas = {
        word: score - baseline_scores[word]
        for word, score, _ in find_words(TEXT, [*CUES, "river"], len(encoder_model), [1, 1, 1, -1])
    }
    assert "river" not in score_deltas
    assert max(score_deltas.values()) <= 1e-5
    assert score_deltas["shore"] < -0.5


@pytest.mark.parametrize(
    "options", [{"pattern": "w39?"}, {"pattern": "*s"}, {"within": ["w7", "boats", "sky"]}, {"commonest": 12}]
)
def test_filters_apply_before_shortlist(encoder_model, find_words, options):
    unfiltered_results = find_words(k=len(encoder_model), one_per_lemma=False)
    allowed_words = set(get_words(find_words(k=len(encoder_model), one_per_lemma=False, **options)))
    assert 3 <= len(allowed_words) < 30
    expected = [(word, score) for word, score, _ in unfiltered_results if word in allowed_words][:10]
    assert [result[:2] for result in find_words(one_per_lemma=False, **options)] == expected


def test_extra_ids_are_deduplicated(encoder_model, retriever):
    arguments = encoder_model.searcher(), TEXT, encoder_model.ids(CUES).tolist(), [1, 1, 1], 10
    assert retriever.find_words(*arguments, extra_ids=range(len(encoder_model))) == retriever.find_words(*arguments)


def test_large_k_returns_each_lemma_once(encoder_model, find_words):
    lemmas = [encoder_model.entry(word).lemma for word in get_words(find_words(k=10**9))]
    assert len(lemmas) == len(set(lemmas))
    assert {encoder_model.entry(f"w{i}").lemma for i in range(400) if f"w{i}" in encoder_model} <= set(lemmas)
    assert find_words(k=0) == find_words(within=[]) == []


def test_confidence_is_independent_of_k_and_increases_with_filter(find_words):
    text = "the sky of the w7"
    results = find_words(text, [], exclude=["bank", "mocha"])
    assert find_words(text, [], k=3, exclude=["bank", "mocha"]) == results[:3]
    assert 0 < sum(confidence for _, _, confidence in results) < 1
    assert find_words(text, [], within=get_words(results)[:9:4])[0][2] > results[0][2]


def test_offensive_sense_requires_offensive_option(find_words):
    assert reference.SLUR not in get_words(find_words(reference.SLUR_DEFINITION, [], 3))
    assert get_words(find_words(reference.SLUR_DEFINITION, [], 1, offensive=True)) == [reference.SLUR]


def test_score_definitions_with_and_without_stored_vectors(retriever):
    definitions = reference.DEFINITIONS["bank"]
    cosines = retriever.score_definitions(definitions[0], [definitions, definitions[::-1]])
    assert [values.index(max(values)) for values in cosines] == [0, 1]
    cosines = retriever.score_definitions("dark fish", [[*definitions, "a dark fish"], ["only one"]])
    assert [values.index(max(values)) for values in cosines] == [2, 0]


def test_threads_with_small_stacks_match_serial_results(find_words):
    texts = [TEXT + " of the water" * i for i in range(24)]
    expected, default_stack_size = list(map(find_words, texts)), threading.stack_size(64 << 10)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(find_words, texts)) == expected
    finally:
        threading.stack_size(default_stack_size)


def test_corrupt_array_raises_format_error(encoder_model, tmp_path):
    source = encoder_model.resources.container.open_sidecar("encoder")
    for array_entry in source.manifest["arrays"].values():
        corrupt_content = bytearray(source.path.read_bytes())
        corrupt_content[array_entry["offset"] + array_entry["size"] // 2] ^= 1
        (path := tmp_path / f"{array_entry['offset']}.encoder").write_bytes(corrupt_content)
        with pytest.raises(multicue.FormatError, match="damaged"):
            DenseRetriever(Container(path), encoder_model.resources.vocabulary).find_words(
                encoder_model.searcher(), TEXT, [], [], len(encoder_model)
            )
