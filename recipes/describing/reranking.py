"""Fits the linear reranker and its confidence calibration on descriptions held out from fine-tuning."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

import multicue
from multicue._core import CONFIDENCE_CANDIDATE_COUNT
from multicue.dense._reranker import FEATURES
from multicue.dense.retriever import DenseRetriever
from recipes.describing.packing import RerankerWeights
from recipes.english.cache import log_progress

FOLD_COUNT = 5
NEWTON_STEPS = 8
RIDGE_PENALTY = 1.0  # L2 penalty on the weights of standardized features.
# No description has a negative cue, so this weight is fixed at about twice that of one cue in a four-cue query.
NEGATIVE_CUE_WEIGHT = 0.8
INITIAL_WEIGHTS, INITIAL_CALIBRATION = {"cosine": 16.0, "log rank": -0.5, "inflected": -2.0}, (1, 0, 1, 0)
FREQUENT_WORD_COUNT = 5_000  # Priors are centered on their median over the word ids below this count.

PriorFeatures = Mapping[str, np.ndarray]


class LabeledQuery(NamedTuple):
    target: str
    text: str
    group: str  # Metrics are reported by group.
    loss_weight: float


class Shortlists(NamedTuple):
    """The candidates of each query, padded with -1, and their features."""

    word_ids: np.ndarray
    features: np.ndarray  # Axes: query, candidate, feature (`FEATURES`, then the prior features).
    is_target: np.ndarray  # True for at most one candidate of a query.
    loss_weight: np.ndarray

    def select_queries(self, mask: np.ndarray) -> Shortlists:
        return Shortlists(*(array[mask] for array in self))

    def compute_scores(self, weights: np.ndarray) -> np.ndarray:
        return np.where(self.word_ids < 0, -1e3, self.features @ np.float32(weights))


def fit_reranker(
    write_model: Callable[[RerankerWeights], tuple[multicue.Model, DenseRetriever]],
    queries: Sequence[LabeledQuery],
    prior_features: PriorFeatures,
) -> tuple[dict[str, float], list[float]]:
    """Return the feature weights and the calibration parameters. `write_model` writes and opens a trial file."""
    names, weights = [*FEATURES, *prior_features], INITIAL_WEIGHTS
    for _ in range(2):  # The shortlists depend on the weights, so fit twice.
        model, retriever = write_model(build_reranker_weights(weights, prior_features, INITIAL_CALIBRATION))
        shortlists = build_shortlists(model, retriever, queries, np.column_stack(list(prior_features.values())))
        weights = dict(zip(names, fit_weights(shortlists).round(4).tolist(), strict=True))
    log_progress("reranker weights:", weights)
    lemmas = np.array([model.resources.vocabulary.get_lemma_id(word_id) for word_id in range(len(model))])
    target_ranks = compute_ranks(shortlists, cross_validate(shortlists), lemmas)
    for group in dict.fromkeys(query.group for query in queries):
        group_ranks = target_ranks[[query.group == group for query in queries]]
        precisions = ", ".join(f"P@{k} {np.mean(group_ranks < k):.1%}" for k in (1, 10))
        log_progress(f"{len(group_ranks)} {group} queries, cross-validated: {precisions}")
    model, retriever = write_model(build_reranker_weights(weights, prior_features, INITIAL_CALIBRATION))
    return weights, fit_calibration(list(run_calibration_queries(model, retriever, queries)))


def build_reranker_weights(
    weights: Mapping[str, float], prior_features: PriorFeatures, calibration: Sequence[float]
) -> RerankerWeights:
    priors = sum(weights.get(name, 0) * values for name, values in prior_features.items())
    feature_weights = {name: weights.get(name, 0.0) for name in FEATURES} | {"row_against": NEGATIVE_CUE_WEIGHT}
    return RerankerWeights(feature_weights, priors - np.median(priors[:FREQUENT_WORD_COUNT]), calibration)


def build_shortlists(
    model: multicue.Model, retriever: DenseRetriever, queries: Sequence[LabeledQuery], prior_features: np.ndarray
) -> Shortlists:
    results, searcher = [], model.searcher()
    for query in queries:
        reading = model.read(query.text)
        embedding = retriever.encode(reading.description or query.text)
        candidate_ids, values = retriever.reranker.extract_features(
            searcher, embedding, reading.weights, reading.weights.values()
        )
        results.append(
            (np.array(candidate_ids), np.float32(values).reshape(len(candidate_ids), -1), list(reading.weights))
        )
    word_ids = np.full((len(queries), max(len(candidate_ids) for candidate_ids, _, _ in results)), -1)
    features = np.zeros((*word_ids.shape, len(FEATURES) + prior_features.shape[1]), np.float32)
    for i, (candidate_ids, values, cue_ids) in enumerate(results):
        word_ids[i, : len(candidate_ids)] = np.where(np.isin(candidate_ids, cue_ids), -1, candidate_ids)
        features[i, : len(candidate_ids)] = np.hstack([values, prior_features[candidate_ids]])
    targets, _, _, loss_weight = zip(*queries, strict=True)
    return Shortlists(
        word_ids, features, (word_ids == model.ids(targets)[:, None]) & (word_ids >= 0), np.float32(loss_weight)
    )


def fit_weights(shortlists: Shortlists) -> np.ndarray:
    """Maximize the regularized softmax likelihood of the targets, by Newton's method with a line search."""
    target_shortlists = shortlists.select_queries(shortlists.is_target.any(axis=1))
    flat_features = target_shortlists.features.reshape(-1, target_shortlists.features.shape[2])
    is_flag = np.isin(flat_features[::7], (0, 1)).all(axis=0)  # Binary features get a fixed L2 penalty.
    penalty = RIDGE_PENALTY * np.diag(np.where(is_flag, 2, flat_features[::7].var(axis=0, dtype=float)))
    weights = np.zeros(flat_features.shape[1])
    target_features = target_shortlists.loss_weight @ target_shortlists.features[target_shortlists.is_target]

    def compute_loss(weights: np.ndarray) -> float:
        return (
            target_shortlists.loss_weight @ logsumexp(target_shortlists.compute_scores(weights), axis=1)
            - target_features @ weights
            + weights @ penalty @ weights / 2
        )

    def compute_derivatives(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        probabilities = softmax(target_shortlists.compute_scores(weights), axis=1)
        expected_features = (probabilities[:, None, :] @ target_shortlists.features)[:, 0]
        hessian = (
            flat_features.T @ (flat_features * (probabilities * target_shortlists.loss_weight[:, None]).reshape(-1, 1))
            - expected_features.T * target_shortlists.loss_weight @ expected_features
        )
        return (
            target_shortlists.loss_weight @ expected_features - target_features + penalty @ weights,
            hessian + penalty,
        )

    for _ in range(NEWTON_STEPS):
        gradient, hessian = compute_derivatives(weights)
        step = np.linalg.solve(hessian, gradient)
        weights = min((weights - step_size * step for step_size in (1, 0.4, 0.1)), key=compute_loss)
    return weights


def cross_validate(shortlists: Shortlists) -> np.ndarray:
    """Score each query with weights fitted on the other folds."""
    scores, folds = np.empty(shortlists.word_ids.shape), np.arange(len(shortlists.word_ids)) % FOLD_COUNT
    for fold in range(FOLD_COUNT):
        scores[folds == fold] = shortlists.select_queries(folds == fold).compute_scores(
            fit_weights(shortlists.select_queries(folds != fold))
        )
    return scores


def compute_ranks(shortlists: Shortlists, scores: np.ndarray, lemmas: np.ndarray) -> np.ndarray:
    """Return each target's 0-based rank by lemma, or infinity if it is absent or follows another form of its lemma."""
    target_ranks = np.full(len(scores), np.inf)
    for i, target_index in zip(*shortlists.is_target.nonzero(), strict=True):
        preceding_lemmas = set(lemmas[shortlists.word_ids[i, ~(scores[i] <= scores[i, target_index])]])
        target_ranks[i] = (
            np.inf if lemmas[shortlists.word_ids[i, target_index]] in preceding_lemmas else len(preceding_lemmas)
        )
    return target_ranks


def run_calibration_queries(
    model: multicue.Model, retriever: DenseRetriever, queries: Sequence[LabeledQuery]
) -> Iterator[tuple[list[float], int, float]]:
    """Yield (top scores, target index or -1, loss weight). Every fourth query adds a prefix of one or two letters."""
    for i, query in enumerate(queries):
        reading, pattern = model.read(query.text), query.target[: 1 + i // 4 % 2] + "*" if i % 4 == 0 else None
        text, weights = reading.description or query.text, list(reading.weights.values())
        if hits := retriever.find_words(
            model.searcher(pattern=pattern), text, list(reading.weights), weights, CONFIDENCE_CANDIDATE_COUNT
        ):
            word_ids, scores, _ = zip(*hits, strict=True)
            [target] = model.ids([query.target])
            yield scores, word_ids.index(target) if target in word_ids else -1, query.loss_weight


def fit_calibration(results: Sequence[tuple[Sequence[float], int, float]]) -> list[float]:
    """Fit the parameters of the reranker's `estimate_confidence` to (top scores, target index or -1, loss weight)."""
    margins = np.full((len(results), CONFIDENCE_CANDIDATE_COUNT), -1e3)
    for row, (scores, _, _) in zip(margins, results, strict=True):
        row[: len(scores)] = np.subtract(scores, scores[0])
    _, target_indices, loss_weight = zip(*results, strict=True)

    def compute_loss(parameters: np.ndarray) -> float:
        inverse_temperature, tail_logit, tail_slope, absent_logit = parameters
        logits = np.column_stack(
            [inverse_temperature * margins, np.logaddexp(absent_logit, tail_logit + tail_slope * margins[:, -1])]
        )
        return np.average(
            logsumexp(logits, axis=1) - logits[np.arange(len(logits)), target_indices], weights=loss_weight
        )

    bounds = [(0.1, None), (None, None), (0.1, None), (-5, None)]
    return [round(float(parameter), 4) for parameter in minimize(compute_loss, [1, 2, 1, -3], bounds=bounds).x]
