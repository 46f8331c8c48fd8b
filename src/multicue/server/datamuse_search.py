"""Evaluates the constraints of a Datamuse request with queries to the finder."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from multicue.api.words import WordRelation
from multicue.protocol.messages import Checkpoint
from multicue.server.limits import MAX_K
from multicue.server.service import Service, has_sidecar
from multicue.server.transport import Parameters

type Ranking = list[tuple[str, float]]  # (word, score) pairs in descending order of score.

RELATIONS: dict[str, WordRelation] = {"rel_syn": "synonym", "rel_ant": "antonym", "rel_hom": "homophone"}
# CONSTRAINTS is in order of precedence: a request's highest-precedence constraint determines the ranking.
CONSTRAINTS = ("ml", "rel_trg", *RELATIONS, "sl", "sp", "rel_rhy")
MAX_SPELLING_CANDIDATES = 100
ALL_WORDS = 2**32  # A value of `k` that exceeds any vocabulary size.
# The constant of reciprocal rank fusion, not tuned on data. With a much smaller value, the top of one ranking
# outranks words that are high in both.
RANK_OFFSET = 10
RECIPROCAL_RANK_SCALE = 100  # Rank 0 has the score 10, which is in the range of the finder's scores.


class ConstraintSearch:
    """The queries of one request. Each applies the server's default options, and calls `checkpoint` first."""

    def __init__(self, service: Service, checkpoint: Checkpoint) -> None:
        self._service, self._checkpoint = service, checkpoint

    def match_constraints(self, constraints: Parameters, k: int) -> Ranking:
        """Return the top `k` words that satisfy all `constraints`, ranked by the first non-pattern constraint."""
        patterns = [translate_pattern(text) for name, text in constraints if _is_pattern(name, text)]
        filters: dict[str, Any] = {"pattern": ",".join(patterns)} if patterns else {}
        ranked_constraints = [constraint for constraint in constraints if not _is_pattern(*constraint)]
        if not ranked_constraints:
            return self._find_words((), k, **filters) if filters else []
        for name, text in reversed(ranked_constraints[1:]):
            matches = self._match_constraint(name, text, ALL_WORDS if name == "rel_rhy" else MAX_K, filters)
            filters["within"] = [word for word, _ in matches]
        return self._match_constraint(*ranked_constraints[0], k, filters)

    def rerank_by_topics(self, ranking: Ranking, topics: Sequence[str]) -> Ranking:
        words = [word for word, _ in ranking]
        return _fuse_reciprocal_ranks(words, [word for word, _ in self._find_words(topics, MAX_K, within=words)])

    def get_synonyms(self, text: str) -> list[str]:
        member = self._service.find_member(text)
        return member.related(text, "synonym") if member and has_sidecar(member, "dictionary") else []

    def rank_by_frequency(self, words: Collection[str], k: int, **filters: Any) -> Ranking:
        """Return the `k` most frequent of `words` that pass `filters` and the server's default filters."""
        candidates = set(filters.get("within", words)).intersection(words)
        if not candidates:
            return []
        # A query without cues needs a pattern.
        options = {"pattern": self._service.defaults.get("pattern") or "*"} | filters | {"within": candidates}
        # `within` also matches spelling variants, which an ensemble can return in addition to the candidates.
        ranking = self._find_words((), k * len(self._service.members), **options)
        return [(word, score) for word, score in ranking if word in candidates][:k]

    def filter_words(self, words: Sequence[str], **filters: Any) -> Ranking:
        """Return the `words` that pass `filters` and the server's default filters, in order, scored by rank."""
        allowed_words = dict(self.rank_by_frequency(words, len(words), **filters))
        return _fuse_reciprocal_ranks([word for word in dict.fromkeys(words) if word in allowed_words])

    def _match_constraint(self, name: str, text: str, k: int, filters: dict[str, Any]) -> Ranking:
        service = self._service
        match name:
            case "ml":
                # A single word would be parsed as a cue, and retrieve its associates instead of its synonyms.
                query = f"another word for {text}" if self.get_synonyms(text) else text
                return self._find_words(query, k, **filters, one_per_lemma=True, literal=False)
            case "rel_trg":
                return self._find_words([text], k, **filters, one_per_lemma=True)
            case "sl":
                return self._find_words((), k, **filters, sounds_like=text)
            case "rel_rhy":
                return self._find_words((), k, **filters, rhymes_with=text)
            case "sp":
                exact_match = [member.entry(text).word] if (member := service.find_member(text)) else []
                corrections = service.finder.did_you_mean(text, MAX_SPELLING_CANDIDATES)
                return self.filter_words(exact_match + corrections, **filters)[:k]
        member = service.members[0]
        if name != "rel_hom" and has_sidecar(member, "dictionary") and text not in member:
            return []
        return self.filter_words(member.related(text, RELATIONS[name], offensive=service.offensive), **filters)[:k]

    def _find_words(self, cues: str | Sequence[str], k: int, **options: Any) -> Ranking:
        options = self._service.merge_options(
            {"one_per_lemma": False, "on_unknown": "empty"} | options, self._checkpoint
        )
        return [(suggestion.word, suggestion.score) for suggestion in self._service.finder.find(cues, k, **options)]


def translate_pattern(text: str) -> str:
    """Convert a Datamuse pattern to the syntax of `find`.

    The suffix in `sp???-ei` (without e or i) becomes a separate part. The characters `.`, `_` and `[` are literal.

    >>> translate_pattern("sp???-ei"), translate_pattern("St.*")
    ('sp???,-ei', 'st[.]*')
    """
    escaped_pattern = re.sub(r"[._\[]", r"[\g<0>]", text.strip().lower())
    return re.sub(r"(?<=[^,])([-+][a-z]+)(?=,|$)", r",\1", escaped_pattern)


def _is_pattern(name: str, text: str) -> bool:
    return name == "sp" and bool(re.search(r"[*?#@,]|^//", text))


def _fuse_reciprocal_ranks(*word_lists: Iterable[str]) -> Ranking:
    scores: dict[str, float] = defaultdict(float)
    for words in word_lists:
        for rank, word in enumerate(words):
            scores[word] += RECIPROCAL_RANK_SCALE / (RANK_OFFSET + rank)
    return sorted(scores.items(), key=lambda pair: -pair[1])
