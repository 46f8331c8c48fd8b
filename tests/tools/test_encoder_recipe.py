"""End-to-end tests of the encoder's recipe and benchmark, on a small model and a small untrained BERT."""

import random
import shutil
import zlib
from types import SimpleNamespace

import numpy as np
import pytest

import multicue
from multicue.storage.container import write_sidecar
from multicue.text.inflection import InflectionLinks
from recipes.english.dictionary_writer import write_dictionary
from tests.helpers.samples import TOPICS
from tests.reference.encoder import TOKENS

pytestmark = pytest.mark.tools

HIDDEN_SIZE = 64


def generate_description(topic, seed):
    return "a " + " of the ".join(random.Random(seed).sample(TOPICS[topic].lower().split(), 3))


def write_table(path, header, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join("\t".join(row) + "\n" for row in [header, *rows]), encoding="utf-8")


def encode_bag_of_words(texts, *_):
    """Return the sum of random word vectors for each of `texts`, as a stub for a pretrained encoder."""
    seeds = ([zlib.crc32(word.encode()) for word in text.split()] for text in texts)
    return np.float32(
        [sum(np.random.default_rng(seed).normal(size=HIDDEN_SIZE) for seed in text_seeds) for text_seeds in seeds]
    )


@pytest.fixture(scope="module")
def patch(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(request.config.rootpath)
        yield patch


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    directory, tokens = tmp_path_factory.mktemp("bert"), ["[PAD]", "[MASK]", *TOKENS]
    torch.manual_seed(0)
    config = {
        "hidden_size": HIDDEN_SIZE,
        "intermediate_size": HIDDEN_SIZE,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
    }
    BertModel(BertConfig(vocab_size=len(tokens), initializer_range=0.1, **config)).save_pretrained(directory)
    BertTokenizer({token: i for i, token in enumerate(tokens)}).save_pretrained(directory)
    return str(directory)


@pytest.fixture(scope="module")
def lexicon(model, patch):
    from recipes.english.lexicon import Lexicon
    from recipes.english.senses import Sense
    from recipes.english.terms import Terms

    words, vocabulary = model.words(), model.resources.vocabulary
    links = InflectionLinks([vocabulary.get_lemma_id(word) for word in range(len(words))], [], [])
    flags, zeros = np.array(vocabulary.flags) & 255, np.zeros(len(words))
    terms = Terms(words, {word: i for i, word in enumerate(words)}, zeros, flags, links, zeros, zeros)
    word_topics = [*((topic, topic) for topic in TOPICS), *zip(words[100:], list(TOPICS) * 60, strict=False)]
    senses = [
        Sense("wordnet", generate_description(topic, f"{word} {i}"), {word: 1.0}, part_of_speech="noun")
        for word, topic in word_topics
        for i in range(3)
    ]
    senses[0].links.append(("antonym", "coffee", "water", 1.0))
    senses.append(Sense("wiktionary", "a rude name", {"bird": 0.5}, offensive=True))
    return Lexicon(terms, senses, [], [], [])


@pytest.fixture(scope="module")
def model_builder(model, lexicon, bert, patch, tmp_path_factory):
    from recipes.describing import build, examples, glossary, networks, tuning

    directory = tmp_path_factory.mktemp("recipe")
    pairs = [(topic, generate_description(topic, seed)) for topic in TOPICS for seed in range(50)]
    write_table(directory / "descriptions-1.tsv", ("target", "description"), pairs[::2])
    write_table(directory / "sources" / "descriptions-dev.tsv", ("target", "description"), pairs[1::6])
    patch.setattr(examples, "DESCRIPTIONS_DIRECTORY", directory)
    patch.setattr(glossary, "encode_sentences", encode_bag_of_words)
    patch.setattr(glossary, "build_word_vector_table", lambda _, words: encode_bag_of_words(words))
    patch.setattr(networks, "DIMENSIONS", HIDDEN_SIZE)
    patch.setattr(build, "ENCODER", bert)
    patch.setattr(build, "ROUNDS", ((200, 4, 0), (100, 4, 4)))
    patch.setattr(tuning, "REFRESH_INTERVAL", 3)
    path = shutil.copy(model.path, directory / "tiny.model")

    def build_model():
        build.build_encoder(lexicon, directory / "sources", directory, path)
        return multicue.load(path)

    return build_model


@pytest.fixture(scope="module")
def trained_model(model_builder):
    return model_builder()


def test_recipe_trains_and_resumes_from_checkpoints(trained_model, model_builder, capsys):
    for topic in TOPICS:
        results = trained_model.find(generate_description(topic, "unseen"))
        assert results.reading.description
        assert results[0].word == topic
    expected_bytes = trained_model.path.with_suffix(".encoder").read_bytes()
    assert model_builder().path.with_suffix(".encoder").read_bytes() == expected_bytes
    assert "round" not in capsys.readouterr().out


def test_benchmark_reports_on_trained_model(trained_model, lexicon, bert, patch, tmp_path):
    from bench import descriptions
    from bench.measuring import Report
    from bench.peers import sentences
    from recipes.english.definitions import list_definitions

    with write_sidecar(trained_model.path, "dictionary", trained_model.manifest["vocabulary"]["id"]) as writer:
        write_dictionary(writer, list_definitions(lexicon.terms, lexicon.senses), {})
    pairs = [(topic, generate_description(topic, seed)) for topic in TOPICS for seed in range(3)]
    for name in ("descriptions-test", "descriptions-dev"):
        write_table(tmp_path / "items" / f"{name}.tsv", ("target", "description"), pairs)
    write_table(tmp_path / "items" / "eat-test.tsv", ("target", "cue1", "cue2"), [("coffee", "mocha", "roast")])
    write_table(tmp_path / "written.tsv", ("kind", "target", "description"), [("plain", *pairs[0])])
    patch.setattr(descriptions, "TEST_QUERIES_PATH", tmp_path / "written.tsv")
    patch.setattr(descriptions, "COLD_START_REPETITIONS", (1, 1))
    patch.setattr(descriptions, "COLD_QUERY", pairs[0][1])
    patch.setattr(sentences, "ENCODER", bert)
    workloads = SimpleNamespace(
        model=multicue.load(trained_model.path), work_directory=tmp_path, data_directory=tmp_path
    )
    descriptions.run(workloads, report := Report())
    assert [comparison["ours"] > 0 for comparison in report.comparisons] == [True] * 4
    assert "| descriptions-test | 12 | 100.0 / 100.0 |" in (tmp_path / "descriptions.md").read_text()
