"""Export of a synonym file for Solr, Elasticsearch and OpenSearch."""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from multicue.api.index import Index
from multicue.api.loading import load
from multicue.api.model import Model
from multicue.errors import ArgumentError, ArgumentTypeError
from multicue.search.synonyms import SynonymSelector
from multicue.storage.resources import ResourceName
from multicue.utils.arguments import check_integer, format_value
from multicue.utils.atomic import Output, OutputKind
from multicue.utils.paths import StrPath
from multicue.utils.progress import Progress, ignore_progress, report_progress

DEFAULT_MIN_COUNT = 5
CONTEXT_SIZE = 30
# The order is by preference.
CONTEXT_RESOURCES: tuple[ResourceName, ...] = ("sentence", "window", "paragraph", "bigram-right")
HEADER_PREFIX = b"# Synonyms exported by multicue. CRC-32 of the rules: "
MAX_FILE_BYTES = 64 << 20  # Exceeds the size of any export from the bundled dictionary.


def export_synonyms(
    index: Index | StrPath,
    out: StrPath,
    *,
    min_count: int = DEFAULT_MIN_COUNT,
    force: bool = False,
    progress: Progress = ignore_progress,
) -> dict[str, list[str]]:
    """Write rules in Solr's format that expand a query term to its synonyms in an English index, and return them.

    Only a word that occurs at least `min_count` times is a target. An existing file is replaced only if it is an
    unedited earlier export, or with `force`.

    >>> index = multicue.build(texts=["The physician treated the patient."] * 5, out="clinic.index")
    >>> export_synonyms(index, "synonyms.txt")["doctor"]
    ['physician']
    """
    min_count = check_integer("min_count", min_count, 1)
    if isinstance(index, str | os.PathLike):
        with Index(index) as opened_index:
            return export_synonyms(opened_index, out, min_count=min_count, force=force, progress=progress)
    if not isinstance(index, Index):
        raise ArgumentTypeError(f"index must be an Index or its path, not {format_value(index)}")
    if index.language != "en":
        raise ArgumentError(f"the language of {index.path} must be 'en' to export synonyms, not {index.language!r}")
    output = Output(out, SYNONYM_FILE, inputs=[index.path], force=force)
    with load() as english_model:
        synonyms = _find_synonyms(index, english_model, min_count, progress)
    rules = format_solr_rules(synonyms).encode()
    with output.open() as file:
        file.write(_format_header(rules) + rules)
    return synonyms


def format_solr_rules(synonyms: Mapping[str, Sequence[str]]) -> str:
    """Return an explicit mapping for each source term. It maps to itself too, since Lucene would otherwise drop it.

    >>> print(format_solr_rules({"thousand": ["1,000"]}), end="")
    thousand => thousand, 1\\,000
    """
    return "".join(
        f"{_escape_term(source)} => {', '.join(map(_escape_term, [source, *targets]))}\n"
        for source, targets in synonyms.items()
    )


def _find_synonyms(index: Index, english_model: Model, min_count: int, progress: Progress) -> dict[str, list[str]]:
    resource = next((name for name in CONTEXT_RESOURCES if name in index.tables), None)
    if resource is None:
        raise ArgumentError(
            f"index {index.path} must have one of the resources sentence, window, paragraph and bigram, but has none"
        )
    spellings: dict[int, str] = {}  # Maps an English model word id to its most frequent spelling in the corpus.
    for word_id, frequency in enumerate(index.resources.vocabulary.frequencies):
        if frequency < min_count:
            break
        word = index.resources.vocabulary.get_word(word_id)
        if (english_id := english_model.resources.lookup.get_id(word)) >= 0:
            spellings.setdefault(english_id, word)

    def get_context_ids(english_id: int) -> list[int]:
        if english_id not in spellings:
            return []
        associates = index.associates(spellings[english_id], resource, k=CONTEXT_SIZE, stoplist="auto", pool=True)
        return [
            word_id
            for word_id in english_model.ids(associate.word for associate in associates).tolist()
            if word_id >= 0
        ]

    selector = SynonymSelector(english_model.resources, english_model.searcher(), get_context_ids)
    synonyms = defaultdict(list)
    for target_id, target in report_progress(spellings.items(), "selecting", len(spellings), progress):
        for source in english_model.words(selector.find_source_ids(target_id)):
            synonyms[source].append(target.lower())
    return dict(sorted(synonyms.items()))


def _escape_term(term: str) -> str:
    """Escape the separators "," and "=>", the comment marker and the backslash, and keep the term on one line."""
    return re.sub(r"[\\,=#]", r"\\\g<0>", " ".join(term.split()))


def _format_header(rules: bytes) -> bytes:
    return b"%s%08x\n" % (HEADER_PREFIX, zlib.crc32(rules))


def _is_unedited_export(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.readline(len(_format_header(b"")))
        return header.startswith(HEADER_PREFIX) and header == _format_header(file.read(MAX_FILE_BYTES))


SYNONYM_FILE = OutputKind("an unedited synonym export", _is_unedited_export)
