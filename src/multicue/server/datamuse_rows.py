"""Formats words as the rows of a Datamuse response."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

from multicue.api.file import FileFinder
from multicue.api.words import Entry
from multicue.protocol.messages import Checkpoint
from multicue.server.datamuse_search import Ranking
from multicue.server.limits import MAX_K
from multicue.server.service import Service, has_sidecar

METADATA_CODES = "dpsrf"  # The codes of definitions, parts of speech, syllables, pronunciation and frequency.
PART_OF_SPEECH_TAGS: dict[str | None, str] = {"noun": "n", "verb": "v", "adjective": "adj", "adverb": "adv"}
UNKNOWN_TAG = "u"
ECHO_SCORE = 2**31 - 1
SCORE_SCALE = 1000
TAG_CACHE_SIZE = 1 << 16

type Row = dict[str, Any]


class RowFormatter:
    def __init__(self, service: Service) -> None:
        self._service = service
        # Every row of an `ml` response has tags, and looking up 100 entries costs more than the query.
        self._get_tags = lru_cache(TAG_CACHE_SIZE)(self._compute_tags)

    def format_rows(
        self, ranking: Ranking, metadata: str, synonyms: Collection[str] | None, checkpoint: Checkpoint
    ) -> list[Row]:
        """Return a row per word of `ranking`. `synonyms` is None without the parameter `ml`, which enables tags.

        Scores are scaled to integers, then adjusted to be positive and strictly decreasing, since clients sort by them.
        """
        metadata += "" if synonyms is None else "p"
        rows, integer_score = [], ECHO_SCORE
        for rank, (word, score) in enumerate(ranking):
            checkpoint()
            integer_score = max(min(round(SCORE_SCALE * score), integer_score - 1), MAX_K - rank)
            tags = ["syn"] if synonyms and word in synonyms else []
            tags += self._get_tags(word) if "p" in metadata else ()
            rows.append(self._format_row(word, integer_score, metadata, tags))
        return rows

    def format_echo_row(self, text: str, metadata: str) -> Row:
        """Return the row of `qe`. `text` is user input of any length, so its tags are not cached."""
        tags = ["query", *(self._compute_tags(text) if "p" in metadata else ())]
        return self._format_row(text, ECHO_SCORE, metadata, tags)

    def _format_row(self, word: str, score: int, metadata: str, tags: list[str]) -> Row:
        row: Row = {"word": word, "score": score}
        if metadata.strip("p"):
            member, entry = self._look_up_entry(word)
            if "s" in metadata or "r" in metadata:
                phonemes = entry.pronunciation or self._service.members[0].pronounce(word)
                row |= {"numSyllables": sum(map(str.isdigit, phonemes))} if "s" in metadata else {}
                tags += [f"pron:{phonemes} "] if "r" in metadata else []
            if "f" in metadata:
                tags.append(f"f:{1e6 * entry.frequency / _get_frequency_base(member) if member else 0:.6f}")
            if "d" in metadata and entry.definitions:
                row["defs"] = [
                    f"{PART_OF_SPEECH_TAGS.get(definition.part_of_speech, UNKNOWN_TAG)}\t{definition.text}"
                    for definition in entry.definitions
                ]
                row |= {"defHeadword": entry.lemma} if entry.lemma != entry.word else {}
        if tags:
            row["tags"] = tags
        return row

    def _compute_tags(self, word: str) -> tuple[str, ...]:
        """Return the part-of-speech tags of `word` in the order of its definitions, which are sorted by frequency."""
        _, entry = self._look_up_entry(word)
        ordered_names = dict.fromkeys(
            [*(definition.part_of_speech for definition in entry.definitions), *entry.parts_of_speech]
        )
        tags = [PART_OF_SPEECH_TAGS[name] for name in ordered_names if name in entry.parts_of_speech] or [UNKNOWN_TAG]
        return (*tags, "prop") if "name" in entry.labels else tuple(tags)

    def _look_up_entry(self, word: str) -> tuple[FileFinder | None, Entry]:
        """Return the member that contains `word` and its entry, or None and an empty entry."""
        if (member := self._service.find_member(word)) is None:
            return None, Entry(word, 0, word, (), (), ())
        return member, member.entry(word, offensive=self._service.offensive)


def _get_frequency_base(member: FileFinder) -> int:
    """Return the token count that `Entry.frequency` is relative to.

    The English recipe, the only writer of a dictionary, stores frequencies per billion, and a glossary copies them.
    Other files store counts.
    """
    is_per_billion = member.kind == "glossary" or has_sidecar(member, "dictionary")
    return 10**9 if is_per_billion else int(member.manifest["corpus"]["words"])
