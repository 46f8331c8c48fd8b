"""Imports n-gram counts: parses the files once, selects the vocabulary, and sums one table at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import get_args

from multicue.corpus._count_parser import Syntax
from multicue.corpus.count_files import CountFile, CountFileSettings, find_count_files, select_distinct_files
from multicue.errors import ArgumentError, InputError
from multicue.indexing.budget import Budget, release_freed_memory
from multicue.indexing.index_writer import IndexWriter, write_index
from multicue.indexing.inflections import Inflections
from multicue.indexing.lexicons import get_most_frequent, make_id_map, make_lexicon
from multicue.indexing.ngram_records import RecordStore
from multicue.indexing.ngram_tables import TableAggregator
from multicue.indexing.ngram_tokens import TokenNormalizer
from multicue.indexing.ngram_vocabulary import VocabularySelector
from multicue.indexing.output_kinds import IMPORTED_INDEX
from multicue.indexing.provenance import get_versions, summarize_skipped_files, summarize_sources
from multicue.indexing.settings import MAX_COUNT, JobSettings, Pruning, VocabularySettings
from multicue.indexing.tables import write_table
from multicue.storage.resources import (
    LEFT,
    MAX_ORDER,
    RIGHT,
    SEGMENT_TABLES,
    get_ngram_table,
    get_resource_tables,
)
from multicue.text import languages
from multicue.text.characters import Tokens
from multicue.text.settings import TextSettings
from multicue.utils.arguments import check_boolean, check_choice, check_integer
from multicue.utils.atomic import Output
from multicue.utils.parallel import open_thread_pool
from multicue.utils.progress import report_progress

# Google Books omits n-grams with a lower total count. The cutoff cannot be inferred from its per-year counts.
GOOGLE_BOOKS_MIN_COUNT = 40
MIN_SOURCE_ORDERS = {RIGHT: 2, LEFT: 2, "window": 3, "conjunct": 3}


class NgramImporter:
    """The constructor validates all settings and the output path, before any file is read."""

    def __init__(
        self,
        files: CountFileSettings,
        vocabulary: VocabularySettings,
        resources: Iterable[str] | None,
        order: int,
        pruning: Pruning,
        job: JobSettings,
    ) -> None:
        self._job, self._encoding = job, files.encoding
        self._min_count, self._min_pair_count = (
            check_integer(name, value, 1, MAX_COUNT) for name, value in pruning._asdict().items()
        )
        self._order = check_integer("order", order, 1, MAX_ORDER)
        self._pair_tables = None if resources is None else get_resource_tables(resources)
        if unsupported_tables := [table for table in self._pair_tables or () if table in SEGMENT_TABLES]:
            raise ArgumentError(
                f"each resource must be bigram, window or conjunct, not {unsupported_tables[0]!r}: n-gram counts do not"
                " record sentences or paragraphs"
            )
        check_choice("tokens", vocabulary.tokens, get_args(Tokens.__value__))
        keep_case = check_boolean("keep_case", vocabulary.keep_case)
        self._text = TextSettings(vocabulary.tokens, keep_case, languages.normalize_language_code(vocabulary.language))
        self._is_language_assumed = vocabulary.language is None
        conjunctions = map(self._text.make_key, languages.get_conjunctions(self._text.language))
        self._conjunctions = make_lexicon(filter(None, conjunctions))
        self._inflections = Inflections(vocabulary.inflections, self._text, files.encoding)
        self._budget = Budget.from_arguments(job.memory, job.threads, self._inflections.has_lemmatizer)
        word_files = [self._inflections.path] if self._inflections.path else []
        self._files = find_count_files(files, word_files)
        input_paths = [*(file.source.path for file in self._files), *word_files]
        self._output = Output(job.out, IMPORTED_INDEX, inputs=input_paths, force=job.force)

    def import_files(self) -> None:
        with write_index(self._output, self._text, self._job.spill_dir) as writer:
            store = RecordStore(writer.spill_directory, TokenNormalizer(self._text), self._budget)
            with open_thread_pool(self._budget.threads) as workers:
                unread_files = [file for file in self._files if not file.skipped_kind]
                store.parse_files(unread_files, self._encoding, workers, self._job.progress)
                files = select_distinct_files(self._files)
                store.retain_files(files)
                _check_total(files)
                tables = self._list_tables(store.orders[-1])
                release_freed_memory()
                self._job.progress("choosing words", 0, None)
                selector = VocabularySelector(store, self._budget, workers)
                vocabulary = selector.select_words(self._min_count)
                if self._is_language_assumed:
                    languages.check_english(get_most_frequent(vocabulary), selector.counts["words"])
                selector.write_id_maps(vocabulary, self._conjunctions)
            self._describe_sources(writer, files, selector.counts)
            if "window" in tables:
                writer.manifest["settings"]["window"] = store.orders[-1] - 1
            id_map, vocabulary_size = make_id_map(vocabulary, self._conjunctions.to_arrays()), len(vocabulary)
            vocabulary_bytes = self._budget.get_vocabulary_bytes(vocabulary_size, vocabulary.text_bytes)
            budget = self._budget.limit_counting_threads(vocabulary_size)
            release_freed_memory()
            write_vocabulary: Callable[[], None] | None = partial(writer.add_vocabulary, vocabulary, self._inflections)
            # If `vocabulary_bytes` is small enough, writing the vocabulary overlaps with sorting the first table.
            if not tables or vocabulary_bytes > budget.usable_bytes // 4:
                writer.add_vocabulary(vocabulary, self._inflections)
                write_vocabulary, vocabulary_bytes = None, 0
            del vocabulary
            with open_thread_pool(budget.threads) as workers:
                aggregator = TableAggregator(
                    store, vocabulary_size, id_map[id_map < vocabulary_size].tolist(), budget, workers
                )
                for table in report_progress(tables, "writing tables", len(tables), self._job.progress):
                    release_freed_memory()
                    chunks = aggregator.sum_table(table, self._min_pair_count, write_vocabulary, vocabulary_bytes)
                    write_vocabulary, vocabulary_bytes = None, 0
                    write_table(writer.container, table, chunks)
            writer.container.add("ngram_bounds", aggregator.prefix_totals.data)

    def _list_tables(self, source_order: int) -> list[str]:
        supported_tables = [table for table, order in MIN_SOURCE_ORDERS.items() if order <= source_order]
        for table in self._pair_tables or ():
            if table not in supported_tables:
                raise ArgumentError(
                    f"the {table.partition('-')[0]} resource requires n-grams of at least {MIN_SOURCE_ORDERS[table]}"
                    f" tokens, and the longest in paths has {source_order}"
                )
        tables = {*(supported_tables if self._pair_tables is None else self._pair_tables)}
        tables.update(map(get_ngram_table, range(2, min(self._order, source_order) + 1)))
        # The window table is first, so that the slowest sort overlaps with writing the vocabulary.
        return sorted(tables | {RIGHT} if LEFT in tables else tables, reverse=True)

    def _describe_sources(self, writer: IndexWriter, files: Sequence[CountFile], counts: Counter[str]) -> None:
        line_counts: Counter[int] = Counter()
        for file in files:
            line_counts.update(file.line_counts)
        labels = ["skipped_tagged_lines", *(f"{n}-gram_lines" for n in range(1, MAX_ORDER + 1)), "skipped_longer_lines"]
        libraries = [*languages.get_library_names(self._text.language), *self._inflections.libraries]
        writer.manifest |= {
            "imported": True,
            "settings": {
                "min_count": self._min_count,
                "min_pair_count": max(self._min_pair_count, _estimate_cutoff(files)),
                "inflections": self._inflections.kind,
            },
            "corpus": {"paragraphs": 0, **counts, **{labels[index]: count for index, count in (+line_counts).items()}},
            "sources": summarize_sources(
                {"format": "n-grams", "layout": file.dialect.layout, "name": file.source.path.name}
                for file in files
                if file.dialect
            ),
            "passed_over": summarize_skipped_files(
                {"kind": file.skipped_kind, "name": file.source.relative_name}
                for file in self._files
                if file.skipped_kind
            ),
            "versions": get_versions(libraries),
        }


def _check_total(files: Sequence[CountFile]) -> None:
    """Raise InputError if the window table could overflow: it adds each count in 2 directions at up to 4 distances."""
    if (total := sum(file.total for file in files)) >= (max_total := MAX_COUNT // 8):
        raise InputError(f"the sum of all counts must be less than {max_total:,}, not {total:,}")


def _estimate_cutoff(files: Sequence[CountFile]) -> int:
    """Return the count below which the source may have omitted an n-gram: the largest of the orders' minimum counts."""
    if any(file.dialect and file.dialect.syntax != Syntax.COUNT for file in files):
        return GOOGLE_BOOKS_MIN_COUNT
    orders = {order for file in files for order in file.min_counts} - {1}
    return max((min(file.min_counts.get(order, MAX_COUNT) for file in files) for order in orders), default=1)
