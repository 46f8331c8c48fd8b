"""Tests of the sense encoder's recipe, on a small dictionary and a small untrained BERT."""

import ast
import json
import lzma
import math
import zlib
from pathlib import Path

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
pytest.importorskip("wordfreq")

from recipes.sense_encoder import prepare  # noqa: E402
from recipes.sense_encoder.__main__ import main  # noqa: E402
from recipes.sense_encoder.dataset import Query, Sense, read_dataset, split_descriptions  # noqa: E402
from recipes.sense_encoder.encoder import Encoder  # noqa: E402
from recipes.sense_encoder.evaluation import DocumentIndex, Retriever, cross_validate_ranks, pool_senses  # noqa: E402
from recipes.sense_encoder.inventory import Inventory  # noqa: E402
from recipes.sense_encoder.training import find_false_negatives  # noqa: E402

pytestmark = pytest.mark.tools

WORD_COUNT = 50
DEVELOPMENT_COUNT = 20


def write_table(path, header, rows):
    path.parent.mkdir(exist_ok=True)
    content = "".join("\t".join(row) + "\n" for row in [header.split(), *rows]).encode()
    path.write_bytes(lzma.compress(content) if path.suffix == ".xz" else content)


@pytest.fixture(scope="module")
def dataset_path(tmp_path_factory):
    """Write a dataset in which word wN has definition dN and description qN, so only training links qN to wN."""
    root = tmp_path_factory.mktemp("sources")
    definitions = {f"w{index}": f"(countable, slang) d{index}" for index in range(WORD_COUNT)}
    write_table(
        root / "dictionary/wikdict-definitions.tsv.xz",
        "headword part_of_speech definition",
        [(word, "noun", definition) for word, definition in definitions.items()],
    )
    write_table(
        root / "dictionary/wikdict-glosses.tsv.xz",
        "headword part_of_speech gloss",
        [("w0", "noun", "the d0"), ("w1", "noun", "the w1"), ("w2", "verb", "the d2")],
    )
    write_table(
        root / "written/sense-descriptions.tsv",
        "headword part_of_speech sense kind form description",
        [
            (word, "noun", f"{zlib.crc32(definition.encode()):08x}", kind, form, f"{article} q{word[1:]}")
            for word, definition in definitions.items()
            for kind, form, article in [("everyday", "", "a"), ("inflected", f"{word}s", "some")]
        ],
    )
    write_table(root / "written/descriptions-1.tsv", "target description", [("W0", "q0"), ("unknown", "q1")])
    development_rows = [(f"w{index}", f"the q{index}") for index in range(DEVELOPMENT_COUNT)]
    write_table(root / "items/descriptions-dev.tsv", "target description", development_rows)
    for name in ("cntlist.rev", *(f"{kind}.{pos}" for kind in ("data", "index") for pos in ("verb", "adj", "adv"))):
        (root / name).touch()
    (root / "data.noun").write_text("00000001 03 n 02 w0 0 w1 0 000 | d0 d1\n")
    (root / "index.noun").write_text("w0 n 1 0 1 0 00000001\nw1 n 1 0 1 0 00000001\n")
    prepare.main([str(root), str(root / "dataset.xz"), "--wordnet", str(root), "--written", str(root / "written")])
    return root / "dataset.xz"


@pytest.fixture(scope="module")
def dataset(dataset_path):
    return read_dataset(dataset_path)


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("model")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "some", "the"]
    tokens += [f"{prefix}{index}" for prefix in "wdq" for index in range(WORD_COUNT)]
    transformers.BertTokenizer({token: index for index, token in enumerate(tokens)}).save_pretrained(directory)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(tokens), hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32
    )
    transformers.BertModel(config).save_pretrained(directory)
    return str(directory)


@pytest.fixture(scope="module")
def encoder(model_directory):
    return Encoder(model_directory)


@pytest.fixture(scope="module")
def inventory(dataset, encoder):
    return Inventory(dataset, encoder)


@pytest.fixture
def run_experiments(dataset_path, model_directory, capsys):
    def run_main(*experiments, options=()):
        main([str(dataset_path), *map(json.dumps, experiments), "--model", model_directory, "--device=cpu", *options])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run_main


def test_prepare_links_descriptions_to_senses(dataset):
    assert dataset.senses[3] == Sense("w3", "noun", "wikdict", "slang", "d3")
    assert [sense.document for sense in dataset.senses[WORD_COUNT:]] == ["w0: d0 d1", "w1: d0 d1"]
    assert dataset.sense_descriptions[7] == Query("some q3", "w3", "inflected", 3, inflection="plural")
    assert [gloss.word for gloss in dataset.glosses] == ["w0", "w2"]  # The gloss of w1 contains its headword.


def test_split_excludes_held_out_descriptions_from_training(dataset):
    word_descriptions = [Query("a", word, "word") for word in dataset.zipf_frequencies]
    split = split_descriptions(dataset._replace(word_descriptions=word_descriptions))
    held_out_by_headword, held_out_by_description = split.held_out["by_headword"], split.held_out["by_description"]
    assert held_out_by_headword
    assert held_out_by_description
    assert sorted(split.sense_descriptions + held_out_by_headword + held_out_by_description) == sorted(
        dataset.sense_descriptions
    )
    assert {q.word for q in held_out_by_headword}.isdisjoint(
        q.word for q in split.word_descriptions + split.sense_descriptions
    )
    assert {q.sense_id for q in held_out_by_description} <= {q.sense_id for q in split.sense_descriptions}


def test_length_batching_preserves_row_order(encoder):
    texts = ["the q1 q2 q3", "q4", "a q5"]
    expected = torch.cat([encoder.encode_texts([text]) for text in texts])
    torch.testing.assert_close(encoder(encoder.tokenize_texts(texts), batch_size=2), expected)


def test_alignment_requires_same_word_and_part_of_speech(dataset, inventory, encoder):
    assert inventory.align_dictionaries() == {0: WORD_COUNT, WORD_COUNT: 0, 1: WORD_COUNT + 1, WORD_COUNT + 1: 1}
    assert [gloss.word for gloss in inventory.align_queries(dataset.glosses, encoder)] == ["w0"]
    assert inventory.align_queries([Query("d0 d1", "w1", "word")], encoder)[0].sense_id == WORD_COUNT + 1


def test_false_negatives_share_word_or_definition(inventory):
    candidates = torch.tensor([[0, 1, WORD_COUNT, WORD_COUNT + 1]])
    positive_ids, source_ids = (
        torch.tensor([0, WORD_COUNT, 2]),
        torch.tensor([-1, -1, inventory.definition_to_id["d1"]]),
    )
    expected = [[True, False, True, False], [True, False, True, True], [False, True, False, False]]
    assert find_false_negatives(inventory, candidates, positive_ids, source_ids).tolist() == expected


def test_pooling_is_log_sum_exp_per_word():
    scores = pool_senses(torch.tensor([[0.5, 0.9, 0.5]]), torch.tensor([0, 1, 0]), temperature=0.02)
    assert scores[0].tolist() == pytest.approx([0.5 + 0.02 * math.log(2), 0.9])


def test_unknown_target_is_a_miss(inventory, encoder):
    index = DocumentIndex(inventory.pretrained_vectors, torch.arange(len(inventory.senses)))
    queries = [Query(inventory.senses[5].document, word, "word") for word in ("w5", "unknown")]
    assert Retriever(encoder, inventory, index).rank_targets(queries, 0.02, 0.0).tolist() == [1, math.inf]


def test_cross_validation_ignores_the_evaluated_fold():
    ranks = torch.tensor([[1.0, 9, 9, 9, 9], [9, 8, 8, 8, 8]])  # Only fold 0 gives row 0 the better mean score.
    assert cross_validate_ranks(ranks).tolist() == [9] * 5


def test_training_on_descriptions_improves_accuracy(run_experiments):
    training_settings = {"hold_out": False, "description_repeats": 30, "batch_size": 32, "learning_rate": 0.01}
    baseline_report, report = run_experiments({"description_repeats": 0, "dictionary_repeats": 0}, training_settings)
    assert report["description_count"] == 2 * WORD_COUNT + 1
    assert "by_headword" not in report["definitions"]
    assert baseline_report["definitions"]["development"]["p@1"] < 25
    assert report["definitions"]["development"]["p@1"] > 75


@pytest.mark.parametrize("settings", [{"head_loss_weight": 0.1}, {"hard_negative_count": 0}, {"tune_senses": False}])
def test_same_seed_gives_same_weights(run_experiments, tmp_path, settings):
    experiments = [settings | {"seed": seed, "batch_size": 64} for seed in (0, 0, 1)]
    run_experiments(*experiments, options=["--output-directory", str(tmp_path)])
    name = "transformer.embeddings.word_embeddings.weight"
    first_weights, same_seed_weights, other_seed_weights = (
        torch.load(tmp_path / f"{number}.pt")[name] for number in (1, 2, 3)
    )
    assert torch.equal(first_weights, same_seed_weights)
    assert not torch.equal(first_weights, other_seed_weights)


def test_modules_parse_as_python_3_12():
    for path in Path(prepare.__file__).parent.glob("*.py"):
        assert ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 12)).body
