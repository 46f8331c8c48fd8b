"""End-to-end test of the bundled model's recipe on a synthetic language."""

import lzma
import random
import zlib
from itertools import product

import pytest

import multicue

pytestmark = pytest.mark.tools

WORDS = ["".join(letters) for letters in product("bdgkpz", "aiou", "lmrv", "aiou", ["x"])][:360]
TOPICS = [WORDS[start::30] for start in range(30)]
INOFFENSIVE_TOPIC = ["fairy", "wand", "magic", "wings", "spell"]


def generate_sentences(rng, count):
    topics = [*TOPICS, INOFFENSIVE_TOPIC, ["gay", "fairy", "homosexual", "nance", "man"]]
    return "".join(" and ".join(rng.sample(rng.choice(topics), 4)) + ".\n" for _ in range(count))


def write_wordnet(directory, rng):
    senses = [([word], " ".join(rng.sample(topic, 5))) for topic in TOPICS for word in topic]
    senses += [([word], "a thing in a tale of magic") for word in INOFFENSIVE_TOPIC]
    senses += [(["gay", "homosexual"], "loving the same sex"), (["man"], "an adult")]
    senses += [(["fairy", "nance"], "offensive term for a homosexual man")]
    data_lines, synsets = [], {}
    for offset, (members, text) in enumerate(senses):
        fields = " ".join(f"{member} 0" for member in members)
        data_lines.append(
            f"{offset:08} 00 n {len(members):02x} {fields} 001 @ {offset // 12 * 12:08} n 0000 | {text}\n"
        )
        for member in members:
            synsets.setdefault(member, []).append(f"{offset:08}")
    directory.mkdir()
    for name in (
        "cntlist.rev",
        "noun.exc",
        "verb.exc",
        *map(".".join, product(["data", "index"], ["verb", "adj", "adv"])),
    ):
        (directory / name).touch()
    (directory / "data.noun").write_text("".join(data_lines))
    (directory / "index.noun").write_text(
        "".join(f"{word} n {len(ids)} {' '.join(ids)}\n" for word, ids in synsets.items())
    )


@pytest.fixture
def source_directory(tmp_path):
    import msgpack
    import numpy as np
    from spacy.strings import hash_string

    rng, directory = random.Random(0), tmp_path / "sources"
    word_a, word_b, word_c, word_d = TOPICS[0][:4]
    article = f"Mount Zorbo is a high peak of {word_a} and {word_b}.\n" + f"They climb Mount Zorbo for {word_c}.\n" * 40
    norms = "".join(f"{word}\t{cue}\t5\n" for topic in TOPICS for word in topic for cue in rng.sample(topic, 5))
    entries = "".join(f"{word}: A {' '.join(rng.sample(topic, 5))}.\n" for topic in TOPICS for word in topic)
    files = {
        "encyclopedia/wikipedia.txt": generate_sentences(rng, 1500) + article,
        "books/books.txt": generate_sentences(rng, 1500),
        "everyday/talk.txt": generate_sentences(rng, 1500),
        "english-wordnet/noun.act.yaml": (
            f"90000001-n: {{definition: [{word_d}], members: [{word_a}{word_b}], partOfSpeech: n}}"
        ),
        "idioms.yml": f"- {{lemma: spill the {word_a}, senses: [{{content: To tell a {word_b} or {word_c}.}}]}}",
        "wiktionary.txt.xz": entries + "fairy: A being with a wand.\n",
        "conceptnet.txt.xz": f"{word_a} is found in {word_b}.\n",
        "norms/eat-train.tsv": "stimulus\tresponse\tcount\n" + norms,
        "norms/usf-train.tsv": "stimulus\tresponse\tcount\n" + norms,
        "en_core_web_lg/vocab/vectors": "",
    }
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(lzma.compress(text.encode()) if name.endswith(".xz") else text.encode())
    write_wordnet(directory / "wordnet", rng)
    rows = {hash_string(word): row for row, word in enumerate(["the", *WORDS])}
    (directory / "en_core_web_lg/vocab/key2row").write_bytes(msgpack.packb(rows))
    with (directory / "en_core_web_lg/vocab/vectors").open("wb") as file:
        np.save(file, np.random.default_rng(0).standard_normal((len(rows), 32), np.float32))
    return directory


@pytest.fixture
def model_builder(monkeypatch):
    """Return `rebuild_model`, patched to use small sizes and mean random word vectors as the pretrained encoders."""
    import numpy as np

    from recipes.english import __main__ as recipe
    from recipes.english import channels, corpora, encoder, items, lexicon, model_files, ranker_training, terms, vectors

    def encode_texts(texts, _):
        seeds = ([zlib.crc32(word.encode()) for word in text.split()] for text in texts)
        return np.float16(
            [np.mean([np.random.default_rng(seed).normal(size=32) for seed in text_seeds], 0) for text_seeds in seeds]
        )

    def get_frequencies(*_):
        return {
            word: 1e-3 / rank for rank, word in enumerate([*INOFFENSIVE_TOPIC, "gay", "homosexual", "nance", *WORDS], 1)
        }

    for module, name, value in [
        (encoder, "_run_encoder", encode_texts),
        (vectors, "get_token_embeddings", encode_texts),
        (vectors, "DIMENSIONS", 16),
        (terms, "get_frequency_dict", get_frequencies),
        (channels, "get_frequency_dict", get_frequencies),
        (corpora, "MEMORY_BUDGET", "256M"),
        (lexicon, "RARE_WORD_HOLDOUT", items.HoldoutSpec(10, slice(200, None))),
        (items, "TRAINING_HOLDOUTS", {"definition": items.HoldoutSpec(100, slice(None))}),
        (items, "KNOWN_TERM_COUNT", 20),
        (ranker_training, "FIRST_STAGE_PAIR_COUNT", 300),
        (
            ranker_training,
            "ROUNDS",
            [ranker_training.TrainingRound(16, 1, np.inf), ranker_training.TrainingRound(16, 3, 1.1)],
        ),
        (model_files, "ENTRY_COUNT", 60_000),
        (recipe, "build_encoder", lambda *_: None),  # Both stubbed stages have separate tests.
        (recipe, "build_sounds", lambda *_: None),
    ]:
        monkeypatch.setattr(module, name, value)
    return recipe.rebuild_model


def test_recipe_builds_working_model_and_resumes_from_cache(model_builder, source_directory, tmp_path):
    work_directory, model_path = tmp_path / "work", tmp_path / "tiny.model"
    work_directory.mkdir()
    model_builder(source_directory, work_directory, model_path)
    model = multicue.load(model_path)

    def find_words(cues, **options):
        return [word for word, _ in model.find(cues, 1000, **options)]

    assert len(set(find_words(TOPICS[3][:3])[:9]).intersection(TOPICS[3])) >= 7
    assert model.entry("mount zorbo").labels == ("name",)
    assert model.entry(f"spill the {WORDS[0]}").definitions[0].text.startswith("to tell a")
    assert model.related("gay", "synonym") == ["homosexual"]
    assert len((work_directory / "rare-words.tsv").read_text().splitlines()) == 11

    assert "fairy" in find_words(["wand"])
    assert {"fairy", "nance"}.isdisjoint(find_words(["gay"]))
    assert {"fairy", "nance"}.issubset(find_words(["gay"], offensive=True))
    assert "nance" in (tmp_path / "offensive.txt").read_text().split()

    modification_times = {stage_path: stage_path.stat().st_mtime_ns for stage_path in work_directory.glob("*.pickle")}
    model_builder(source_directory, work_directory, tmp_path / "again.model")
    assert modification_times == {
        stage_path: stage_path.stat().st_mtime_ns for stage_path in work_directory.glob("*.pickle")
    }
    assert (tmp_path / "again.model").read_bytes() == model_path.read_bytes()
