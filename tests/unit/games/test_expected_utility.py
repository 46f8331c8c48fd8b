import numpy as np
import pytest

from multicue.games.codenames import OUTSIDE_OPTION_COST, OUTSIDE_OPTION_LOGIT, compute_expected_utilities


def test_utilities_match_the_plackett_luce_probabilities():
    # The weights of two team words, of a word that costs 10, and of the outside option are 2, 6, 1 and 1.
    logits = np.log([[2.0], [6.0], [1.0]]) + OUTSIDE_OPTION_LOGIT
    first_guess_utility = (8 - 10 - OUTSIDE_OPTION_COST) / 10
    second_guess_utility = 8 / 10 * (2 - 10 - OUTSIDE_OPTION_COST) / 4
    utilities = compute_expected_utilities(logits, [0, 1], np.array([0, 0, 10.0]))
    assert utilities[:, 0] == pytest.approx([first_guess_utility, first_guess_utility + second_guess_utility])
