"""Serves stateful n-gram lookups in kenlm's probing hash table. The argument is the path of an ARPA model."""

import sys
from collections.abc import Sequence
from functools import partial

import kenlm

from bench.peers.worker import serve_requests


def score_words(model: kenlm.Model, words: Sequence[str]) -> None:
    state, next_state, score = kenlm.State(), kenlm.State(), model.BaseScore
    for word in words:
        score(state, word, next_state)
        state, next_state = next_state, state


if __name__ == "__main__":
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    serve_requests(partial(score_words, kenlm.Model(sys.argv[1], config)))
