"""End-to-end test of the pronunciation recipe and of weight fitting, on a synthetic dictionary."""

import random
import shutil

import pytest

import multicue
from tests.helpers.samples import TOPICS

pytestmark = pytest.mark.tools

CONSONANTS = dict(zip("bdfgklmnprstv", "BDFGKLMNPRSTV", strict=True)) | {"x": "K S", "h": ""}
VOWELS = {"a": "AE", "e": "EH", "i": "IH", "o": "AA", "u": "AH"}


def generate_entry(rng):
    """Return a CMUdict line of a language with initial stress, in which x has two phonemes and h is silent."""
    syllables = [(rng.choice([*CONSONANTS]), rng.choice([*VOWELS])) for _ in range(rng.randint(1, 3))]
    phonemes = (
        f"{CONSONANTS[onset]} {VOWELS[vowel]}{int(not index)}" for index, (onset, vowel) in enumerate(syllables)
    )
    return f"{''.join(map(''.join, syllables))} {' '.join(phonemes)}"


def test_recipe_learns_regular_language_and_fits_weights(model, tmp_path, monkeypatch, capsys):
    from recipes.sounds import accuracy, building, fitting, g2p

    rng, path = random.Random(0), shutil.copy(model.path, tmp_path / "tiny.model")
    entries = [*(generate_entry(rng) for _ in range(1500)), "mocha M OW1 K AH0 # coffee", "mocha(2) M AH0 K AH0"]
    (tmp_path / "cmudict").mkdir()
    (tmp_path / "cmudict" / "cmudict.dict").write_text("\n".join(entries), encoding="utf-8")
    monkeypatch.setattr(g2p, "BATCH_SIZE", 128)
    building.build_sounds(tmp_path, tmp_path, path)

    rebuilt_model = multicue.load(path)
    assert rebuilt_model.entry("mocha").pronunciation == "M OW1 K AH0"
    assert rebuilt_model.pronounce("taxihobu") == "T AE1 K S IH0 AA0 B AH0"

    topics = [topic.lower().split() for topic in TOPICS.values()]
    sound_alikes = [
        accuracy.SoundAlike(word, word + "a", " ".join(words[:2])) for words in topics for word in words[2:]
    ]
    sound_alikes += [accuracy.SoundAlike(words[2], "mocha", " ".join(words[:2])) for words in topics]
    counts = accuracy.count_changes(rebuilt_model, sound_alikes)
    assert counts["corrected"] > counts["incorrect"] / 2
    capsys.readouterr()
    fitting.print_weights(rebuilt_model, sound_alikes)
    assert float(capsys.readouterr().out.split("WEIGHT_WITH_CUES = ")[1].split()[0]) > 0
