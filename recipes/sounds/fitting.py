"""Prints the weights for phonetics/weights.py, fitted on recipes/written/sound-alikes.tsv.

The WEIGHT_WITH_* values depend on FEATURE_WEIGHTS, so run this module again after updating FEATURE_WEIGHTS.
"""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import multicue
from multicue.phonetics import weights
from recipes.sounds.accuracy import SoundAlike, read_sound_alikes
from recipes.sounds.similarity import RankingExample, fit_similarity, fit_softmax

SOUND_ALIKES_PATH = Path(__file__).parents[1] / "written" / "sound-alikes.tsv"
# One row in DISTRACTOR_INTERVAL gets another row's sound-alike, to simulate noisy queries. With an interval of 5, an
# unrelated sound-alike made a third of the correct results on descriptions-dev incorrect, with no gain in corrections.
DISTRACTOR_INTERVAL = 2
CANDIDATE_COUNT = 330


def fit_evidence_weight(model: multicue.Model, sound_alikes: Sequence[SoundAlike], encoder: bool) -> float:
    """Return the weight of phonetic evidence relative to the dense score if `encoder`, or else to the row score."""
    word_ids = {word: word_id for word_id, word in enumerate(model.resources.vocabulary.all_words)}
    current_weight, examples = weights.WEIGHT_WITH_DESCRIPTION if encoder else weights.WEIGHT_WITH_CUES, []
    for index, (target, spelling, description) in enumerate(sound_alikes):
        if index % DISTRACTOR_INTERVAL == 0:
            spelling = sound_alikes[index - len(sound_alikes) // 2].spelling
        results = model.find(description, CANDIDATE_COUNT, sounds_like=spelling, encoder=encoder, on_unknown="empty")
        scores = dict(results)
        if target in scores and bool(results.reading and results.reading.description) == encoder:
            words = sorted(scores, key=lambda word: word != target)
            evidence = np.array(
                model.resources.phonetic_index.compute_evidence(spelling, [word_ids[word] for word in words])
            )
            semantic_scores = [scores[word] for word in words] - current_weight * evidence
            examples.append(RankingExample(np.column_stack([semantic_scores, evidence])))
    semantic_weight, evidence_weight = fit_softmax(examples)
    return evidence_weight / semantic_weight


def print_weights(model: multicue.Model, sound_alikes: Sequence[SoundAlike]) -> None:
    phonetic_index, vocabulary = model.resources.phonetic_index, model.resources.vocabulary
    pairs = [
        (word_id, spelling)
        for target, spelling, _ in sound_alikes
        if (word_id := vocabulary.get_id(target.lower())) >= 0
    ]
    (in_vocabulary_weights, _), (out_of_vocabulary_weights, weight_with_frequency) = (
        fit_similarity(
            phonetic_index,
            vocabulary,
            [pair for pair in pairs if phonetic_index.is_out_of_vocabulary(pair[1]) == is_unknown],
        )
        for is_unknown in (False, True)
    )
    for name in in_vocabulary_weights:
        print(f'    "{name}": ({in_vocabulary_weights[name]:.3f}, {out_of_vocabulary_weights[name]:.3f}),')
    print(f"WEIGHT_WITH_CUES = {fit_evidence_weight(model, sound_alikes, encoder=False):.1f}")
    if "encoder" in model.resources.sidecars:
        print(f"WEIGHT_WITH_DESCRIPTION = {fit_evidence_weight(model, sound_alikes, encoder=True):.1f}")
    print(f"WEIGHT_WITH_FREQUENCY = {weight_with_frequency:.1f}")


if __name__ == "__main__":
    parser = ArgumentParser(prog="python -m recipes.sounds.fitting", description=__doc__)
    parser.add_argument("model", nargs="?", help="model path (default: the bundled model)")
    print_weights(multicue.load(parser.parse_args().model), read_sound_alikes(SOUND_ALIKES_PATH))
