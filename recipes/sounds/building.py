"""Writes the `.sounds` sidecar of a model."""

from pathlib import Path

from multicue.phonetics._g2p import G2PModel
from multicue.phonetics.pronouncer import PronunciationLookup
from multicue.storage.container import Container, write_sidecar
from multicue.storage.vocabulary import Vocabulary
from recipes.english.cache import load_or_compute, log_progress
from recipes.sounds.cmudict import read_cmudict
from recipes.sounds.g2p import evaluate_g2p, split_dictionary, train_g2p
from recipes.sounds.packing import write_sounds


def build_sounds(source_directory: Path, work_directory: Path, model_path: Path) -> None:
    dictionary = read_cmudict(source_directory / "cmudict" / "cmudict.dict")
    training_set, held_out_set = split_dictionary(dictionary)
    network = load_or_compute(work_directory, "g2p-network", lambda: train_g2p(training_set))
    g2p_model = G2PModel(*network)
    log_progress("held out:", evaluate_g2p(g2p_model, held_out_set))

    # Terms are looked up by their space-joined words, so hyphens are normalized.
    pronunciations = {word.replace("-", " "): variants for word, variants in dictionary.items()}
    lookup = PronunciationLookup(lambda key: pronunciations.get(key, ()), g2p_model)
    container = Container(model_path)
    words = Vocabulary(container).all_words
    with write_sidecar(model_path, "sounds", container.manifest["vocabulary"]["id"]) as writer:
        write_sounds(writer, map(lookup, words), *network)
    log_progress("wrote the pronunciations of", len(words), "terms")
