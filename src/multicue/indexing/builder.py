"""Builds an index: tokenises once, selects the vocabulary, counts in shards, sums the shards, and prunes last."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import partial
from typing import get_args

from multicue.corpus import Corpus
from multicue.errors import InputError
from multicue.indexing.budget import Budget, release_freed_memory
from multicue.indexing.concordance_writer import TextSpill, get_common_words, write_concordance
from multicue.indexing.external_sort import ExternalSorter
from multicue.indexing.index_writer import IndexWriter, write_index
from multicue.indexing.inflections import Inflections
from multicue.indexing.lexicons import get_most_frequent, make_id_map, make_lexicon, select_vocabulary
from multicue.indexing.output_kinds import BUILT_INDEX
from multicue.indexing.paragraph_digests import DIGEST, record_digests, write_digests
from multicue.indexing.provenance import get_versions, summarize_skipped_files, summarize_sources
from multicue.indexing.settings import CorpusSettings, CountSettings, JobSettings, Pruning, VocabularySettings
from multicue.indexing.shards import ShardCounter, sort_in_counting_order
from multicue.indexing.stream import CORPUS_COUNTS, TokenStream
from multicue.indexing.summing import sum_tables
from multicue.indexing.tables import TableChunks, TablePacker
from multicue.storage.manifest import BuildSettings
from multicue.storage.resources import LEFT, MAX_ORDER, RIGHT, get_key_width, get_ngram_table, get_resource_tables
from multicue.text import languages
from multicue.text._word_table import WordTable
from multicue.text.characters import Tokens
from multicue.text.settings import TextSettings
from multicue.utils.arguments import check_boolean, check_choice, check_integer, check_string, check_strings
from multicue.utils.atomic import Output
from multicue.utils.parallel import WorkerPool, open_thread_pool
from multicue.utils.paths import StrPath
from multicue.utils.progress import Progress, report_progress
lazy from multicue.indexing.cluster import connect_cluster
lazy from multicue.utils.sheets import read_terms

MAX_WINDOW = 100


class IndexBuilder:
    """The constructor validates all settings and the output path, before any text is read."""

    def __init__(
        self,
        corpus: CorpusSettings,
        vocabulary: VocabularySettings,
        counts: CountSettings,
        pruning: Pruning,
        job: JobSettings,
    ) -> None:
        self._corpus_settings, self._job, self._pruning = corpus, job, pruning.check_ranges()
        self._tables = _list_tables(counts.resources, check_integer("order", counts.order, 1, MAX_ORDER))
        self._window = check_integer("window", counts.window, 1, MAX_WINDOW)
        self._store_text = check_boolean("store_text", counts.store_text)
        check_choice("tokens", vocabulary.tokens, get_args(Tokens.__value__))
        keep_case = check_boolean("keep_case", vocabulary.keep_case)
        self._text = text = TextSettings(
            vocabulary.tokens, keep_case, languages.normalize_language_code(vocabulary.language)
        )
        self._is_language_assumed = vocabulary.language is None
        self._conjunctions = make_lexicon(filter(None, map(text.make_key, languages.get_conjunctions(text.language))))
        self._inflections = Inflections(vocabulary.inflections, text, corpus.encoding)
        self._budget = Budget.from_arguments(job.memory, job.threads, self._inflections.has_lemmatizer)
        self._phrases = _tokenize_phrases(vocabulary.phrases, text, corpus.encoding)
        word_files = [
            path for path in (vocabulary.phrases, self._inflections.path) if isinstance(path, str | os.PathLike)
        ]
        self._corpus = Corpus(**corpus._asdict(), skip=word_files, memory=self._budget.memory)
        self._output = Output(job.out, BUILT_INDEX, inputs=[*self._corpus.files, *word_files], force=job.force)

    def build_index(self) -> None:
        with ExitStack() as stack:
            cluster = None
            if self._job.scheduler is not None:
                cluster = stack.enter_context(connect_cluster(check_string("scheduler", self._job.scheduler)))
            writer = stack.enter_context(write_index(self._output, self._text, self._job.spill_dir))
            report_bytes = _make_byte_reporter(self._corpus, self._job.progress)
            if not self._store_text:
                self._count_corpus(writer, self._corpus.iter_blocks(writer.spill_directory, report_bytes), cluster)
                return
            text_spill = TextSpill(writer.spill_directory)
            source_blocks = self._corpus.iter_source_blocks(writer.spill_directory, report_bytes)
            common_words = self._count_corpus(writer, text_spill.record_blocks(source_blocks), cluster)
            write_concordance(writer, text_spill.get_stored_text(), common_words, self._budget, self._job.progress)

    def _count_corpus(self, writer: IndexWriter, blocks: Iterable[bytes], cluster: WorkerPool | None) -> list[str]:
        """Write the vocabulary and the tables. Return the common words if `store_text` is set, or else []."""
        key_width = max(map(get_key_width, self._tables), default=1)
        stream = TokenStream(writer.spill_directory, self._budget, key_width)
        with open_thread_pool(self._budget.threads) as workers:
            self._tokenize_corpus(writer, blocks, stream, workers)
            vocabulary = self._select_vocabulary(stream, workers)
        self._describe_corpus(writer, stream)
        common_words = get_common_words(vocabulary) if self._store_text else []

        counter = self._make_counter(vocabulary)
        with open_thread_pool(counter.budget.threads) as workers:
            # If the vocabulary and the tokens both fit in memory, writing the vocabulary overlaps with counting.
            vocabulary_bytes = self._budget.get_vocabulary_bytes(len(vocabulary), vocabulary.text_bytes)
            is_sequential = stream.weight > counter.budget.get_shard_tokens(len(vocabulary), vocabulary_bytes)
            if is_sequential:
                stream.spill_tokens()
                release_freed_memory()
            vocabulary_task = workers.submit(partial(writer.add_vocabulary, inflections=self._inflections), vocabulary)
            del vocabulary
            if is_sequential:
                vocabulary_task.result()
                release_freed_memory()
            tables = self._count_tables(counter, stream, writer, workers, cluster)
            writer.add_tables(_yield_after_task(vocabulary_task, tables), len(self._tables), self._job.progress)
        return common_words

    def _tokenize_corpus(
        self, writer: IndexWriter, blocks: Iterable[bytes], stream: TokenStream, workers: WorkerPool
    ) -> None:
        """Fill `stream`, and record the settings, whose defaults depend on the corpus size."""
        # The buffer is small, because the reader, the tokens and the lexicons are in memory at the same time.
        with ExternalSorter(DIGEST, writer.spill_directory, self._budget.sort_buffer_bytes // 8) as digests:
            if self._corpus_settings.dedupe:
                blocks = record_digests(blocks, digests)
            stream.tokenize_blocks(blocks, partial(self._text.create_tokenizer, self._phrases), workers)
            if not stream.counts["words"]:
                raise InputError("the corpus is empty: it contains no words, expected at least 1 in paths or texts")
            thresholds = self._pruning.apply_defaults(stream.counts["words"])
            writer.manifest["settings"] = self._describe_settings(*thresholds)
            if self._corpus_settings.dedupe and thresholds == (1, 1):  # A pruned index cannot be merged.
                write_digests(writer.container, digests)

    def _select_vocabulary(self, stream: TokenStream, workers: WorkerPool) -> WordTable:
        self._job.progress("choosing words", 0, None)
        min_count, _ = self._pruning.apply_defaults(stream.counts["words"])
        vocabulary = select_vocabulary(stream.lexicons.values(), stream.lexicon_bytes, min_count, self._budget, workers)
        if self._is_language_assumed:
            languages.check_english(get_most_frequent(vocabulary), stream.counts["words"])
        stream.write_id_maps(vocabulary, self._conjunctions, workers)
        return vocabulary

    def _describe_settings(self, min_count: int, min_pair_count: int) -> BuildSettings:
        settings: BuildSettings = {
            "min_count": min_count,
            "min_pair_count": min_pair_count,
            "window": self._window,
            "inflections": self._inflections.kind,
            "phrases": hashlib.sha256(repr(self._phrases).encode()).hexdigest()[:16] if self._phrases else None,
        }
        if self._corpus_settings.dedupe:
            settings["dedupe"] = True
        if self._corpus_settings.column != "form":
            settings["column"] = self._corpus_settings.column
        return settings

    def _describe_corpus(self, writer: IndexWriter, stream: TokenStream) -> None:
        report = self._corpus.report
        counts = {name: stream.counts[name] for name in CORPUS_COUNTS} | {"duplicates": report.duplicate_count}
        counts["cut_paragraphs"] += report.split_paragraph_count
        skipped_files = ({"kind": kind, "name": name} for kind, names in report.skipped_files.items() for name in names)
        libraries = [*languages.get_library_names(self._text.language), *self._inflections.libraries, *report.libraries]
        writer.manifest |= {
            "corpus": counts,
            "sources": summarize_sources(map(asdict, report.sources)),
            "passed_over": summarize_skipped_files(skipped_files),
            "versions": get_versions(libraries),
        }

    def _make_counter(self, vocabulary: WordTable) -> ShardCounter:
        vocabulary_size = len(vocabulary)
        id_map = make_id_map(vocabulary, self._conjunctions.to_arrays())
        conjunction_ids = id_map[id_map < vocabulary_size].tolist()
        budget = self._budget.limit_counting_threads(vocabulary_size)
        return ShardCounter(self._tables, vocabulary_size, self._window, conjunction_ids, budget)

    def _count_tables(
        self,
        counter: ShardCounter,
        stream: TokenStream,
        writer: IndexWriter,
        workers: WorkerPool,
        cluster: WorkerPool | None,
    ) -> TableChunks:
        budget, min_pair_count = counter.budget, writer.manifest["settings"]["min_pair_count"]
        max_weight = budget.get_shard_tokens(counter.vocabulary_size)
        if cluster:
            # Each cluster thread counts separate shards, and has the whole budget.
            counter = replace(counter, budget=budget._replace(threads=1))
            max_weight = min(max_weight, stream.weight // (2 * cluster.size))
        shards = list(stream.split_shards(max_weight))
        if len(shards) == 1 and not cluster:
            return counter.count_tables(shards[0], workers, min_pair_count)

        tasks = [(writer.spill_directory / f"run-{index}", shard) for index, shard in enumerate(shards)]
        results = cluster.map(counter.spill_counts, tasks) if cluster else map(counter.spill_counts, tasks)
        runs = list(report_progress(results, "counting shards", len(tasks), self._job.progress))
        packers = (TablePacker(table, counter.vocabulary_size, min_pair_count) for table in counter.tables)
        return ((packer.table, sum_tables(runs, packer, budget, workers, cluster)) for packer in packers)


def _list_tables(resources: Iterable[str], order: int) -> list[str]:
    tables = {*get_resource_tables(resources), *map(get_ngram_table, range(2, order + 1))}
    if LEFT in tables:
        tables.add(RIGHT)
    return sort_in_counting_order(tables)


def _tokenize_phrases(phrases: StrPath | Iterable[str], text: TextSettings, encoding: str) -> Sequence[tuple[str, ...]]:
    if isinstance(phrases, str | os.PathLike):
        phrases = read_terms(phrases, encoding=encoding)
    tokenized_phrases = map(text.split_words, check_strings("phrases", phrases))
    return sorted({tuple(words) for words in tokenized_phrases if len(words) > 1 and all(words)})


def _make_byte_reporter(corpus: Corpus, progress: Progress) -> Callable[[int], None]:
    bytes_read = 0

    def report_bytes(size: int) -> None:
        nonlocal bytes_read
        bytes_read += size
        progress("reading", bytes_read, corpus.size)

    return report_bytes


def _yield_after_task(vocabulary_task: Future[None], tables: TableChunks) -> TableChunks:
    """Yield `tables` after `vocabulary_task` completes, because the container is written one array at a time."""
    for table in tables:
        vocabulary_task.result()
        yield table
    vocabulary_task.result()
