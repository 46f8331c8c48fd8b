"""A Codenames spymaster and guesser.

The guesser is a Plackett-Luce model: it draws words without replacement, each with a probability proportional to the
exponential of its similarity to the clue, or takes an outside option, which models guessing no word. The
spymaster maximises the expected utility of that guesser's turn.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from multicue.api.file import FileFinder
from multicue.errors import ArgumentError, UnknownCuesError
from multicue.games.board import Board, Matrix, check_model, check_words
from multicue.games.clue_rules import ClueRules
from multicue.utils.arguments import check_integer, check_string

MAX_CLUES = 20
MIN_CLUE_LENGTH = 3
CANDIDATES_PER_WORD = 100
SHORTLIST_SIZE = 60  # Only this many top candidates are embedded, because encoding dominates the run time.

# These parameters were tuned on the tuning boards of bench/games.py. A correct guess has the utility 1.
ASSOCIATION_WEIGHT, COSINE_WEIGHT = 1.2, 14.0
BASELINE_COSINE = 0.3  # This is the typical cosine of unrelated words, so their logit is 0.
OUTSIDE_OPTION_LOGIT = 3.0
OPPONENT_COST, BYSTANDER_COST, ASSASSIN_COST, OUTSIDE_OPTION_COST = 0.5, 0.1, 100.0, 1.0


class Clue(NamedTuple):
    """`intended` has `count` team words, by descending similarity. `score` is the expected utility of the turn."""

    word: str
    count: int  # type: ignore[assignment]
    intended: tuple[str, ...]
    score: float


class ClueResult(NamedTuple):
    clues: list[Clue]
    unknown: tuple[str, ...]
    corrected: dict[str, str]


class Guess(NamedTuple):
    """`probability` is the Plackett-Luce probability that `word` is guessed first. It is not calibrated."""

    word: str
    probability: float


class GuessResult(NamedTuple):
    guesses: list[Guess]
    unknown: tuple[str, ...]
    corrected: dict[str, str]


def find_clues(
    team: Iterable[str],
    opponents: Iterable[str] = (),
    bystanders: Iterable[str] = (),
    assassins: Iterable[str] = (),
    *,
    k: int = 1,
    exclude: Iterable[str] = (),
    model: FileFinder | None = None,
) -> ClueResult:
    """Return the `k` best legal clues for the uncovered words of a board. `exclude` lists clues that were given before.

    An unknown word of `team` is never intended. Any other unknown word is avoided by its embedding, and so is the
    known word that it most resembles in spelling.

    >>> [clue] = find_clues(["apple", "lemon", "piano"], ["train"], assassins=["guitar"]).clues
    >>> clue.count, sorted(clue.intended)
    (2, ['apple', 'lemon'])
    """
    model, k, exclude = check_model(model), check_integer("k", k, 1, MAX_CLUES), check_words("exclude", exclude)
    word_costs = [
        (word, cost)
        for words, cost in (
            (check_words("team", team, 1), 0.0),
            (check_words("opponents", opponents), OPPONENT_COST),
            (check_words("bystanders", bystanders), BYSTANDER_COST),
            (check_words("assassins", assassins), ASSASSIN_COST),
        )
        for word in words
    ]
    board, costs = Board([word for word, _ in word_costs], model), np.array([cost for _, cost in word_costs])
    team_indexes = [index for index, terms in enumerate(board.terms) if terms and not costs[index]]
    if not team_indexes:
        raise UnknownCuesError([word for word, cost in word_costs if not cost])
    for word in board.unknown:
        if cost := costs[board.words.index(word)]:
            for term in set(model.did_you_mean(word, 1)).difference(board.texts):
                board.add_term(term)
                costs = np.append(costs, cost)

    exclude += [model.entry(clue).lemma for clue in exclude if clue in model]
    candidates = board.find_candidates(team_indexes, CANDIDATES_PER_WORD, exclude)
    logits = ASSOCIATION_WEIGHT * board.compute_associations(candidates)
    ranked_indexes = np.argsort(-compute_expected_utilities(logits, team_indexes, costs).max(axis=0), kind="stable")
    rules = ClueRules([*board.words, *board.texts], model)
    legal_indexes = (
        index
        for index in ranked_indexes
        if len(candidates[index]) >= MIN_CLUE_LENGTH and rules.is_legal(candidates[index])
    )
    shortlist_indexes = list(islice(legal_indexes, SHORTLIST_SIZE))
    candidates = [candidates[index] for index in shortlist_indexes]
    logits = logits[:, shortlist_indexes] + COSINE_WEIGHT * (
        model.compute_similarity(board.texts, candidates) - BASELINE_COSINE
    )

    utilities = compute_expected_utilities(logits, team_indexes, costs)
    clues = []
    for index in np.argsort(-utilities.max(axis=0), kind="stable")[:k]:
        count = int(utilities[:, index].argmax()) + 1
        ranks = np.argsort(-logits[team_indexes, index], kind="stable")[:count]
        intended_words = tuple(board.words[team_indexes[rank]] for rank in ranks)
        clues.append(Clue(candidates[index], count, intended_words, float(utilities[count - 1, index])))
    return ClueResult(clues, board.unknown, board.corrected)


def guess_words(
    clue: str, words: Iterable[str], count: int | None = None, *, model: FileFinder | None = None
) -> GuessResult:
    """Return the `count` words that best fit `clue`, best first, or all of `words` if `count` is None.

    An unknown word is ranked by its embedding alone. An unknown clue raises `UnknownCuesError`.

    >>> sorted(guess.word for guess in guess_words("fruit", ["apple", "train", "lemon", "piano"], 2).guesses)
    ['apple', 'lemon']
    """
    model = check_model(model)
    board = Board(check_words("words", words, 1), model)
    count = len(board.words) if count is None else check_integer("count", count, 1, len(board.words))
    clue_board = Board(check_words("clue", [check_string("clue", clue)]), model)
    if clue_board.unknown:
        raise UnknownCuesError(clue_board.unknown)
    if clue_board.texts[0] in board.texts:
        raise ArgumentError(f"clue must not be one of words, but words contains {clue!r}")
    logits = (
        ASSOCIATION_WEIGHT * board.compute_associations(clue_board.terms[0]).max(axis=1)
        + COSINE_WEIGHT * model.compute_similarity(board.texts, clue_board.texts)[:, 0]
    )
    probabilities = np.exp(logits - np.logaddexp.reduce(logits))
    ranked_indexes = np.argsort(-logits, kind="stable")[:count]
    guesses = [Guess(board.words[index], float(probabilities[index])) for index in ranked_indexes]
    return GuessResult(guesses, board.unknown, clue_board.corrected | board.corrected)


def compute_expected_utilities(logits: Matrix, team_indexes: Sequence[int], costs: Matrix) -> Matrix:
    """Return the expected utility of each count (rows, from 1) with each clue (columns).

    `logits` is a words x clues matrix, and `costs` has a positive value for each word that ends the turn. After a
    correct guess, the removed word is assumed to be the most probable team word.
    """
    weights = np.exp(logits - OUTSIDE_OPTION_LOGIT)  # The outside option has the weight 1.
    remaining_team_weights = np.sort(weights[team_indexes], axis=0).cumsum(axis=0)[::-1]
    total_weights = remaining_team_weights + weights[costs > 0].sum(axis=0) + 1
    success_probabilities = remaining_team_weights / total_weights
    attempt_probabilities = success_probabilities.cumprod(axis=0) / success_probabilities
    expected_costs = (costs @ weights + OUTSIDE_OPTION_COST) / total_weights
    utilities: Matrix = attempt_probabilities * (success_probabilities - expected_costs)
    return utilities.cumsum(axis=0)
