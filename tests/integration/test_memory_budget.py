import os
import re
lazy import resource

import pytest

import multicue
from multicue import ArgumentError
from multicue.indexing import budget
from multicue.indexing.budget import Budget
from tests.helpers.samples import generate_topical_text
from tests.helpers.small_budget import shrink_budget

OPTIONS = {"order": 5, "min_count": 2, "min_pair_count": 2}


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "sizes",
    [
        {},
        {"buffered_tokens": 5000},
        {"shard_tokens": 4000, "lexicon_bytes": 8000, "task_postings": 300, "task_bytes": 5000},
    ],
    ids=["in memory", "spilled", "in shards"],
)
def test_threads_and_memory_do_not_change_bytes(build, monkeypatch, threads, sizes):
    expected = build(generate_topical_text(), **OPTIONS).path.read_bytes()
    shrink_budget(monkeypatch, **sizes)
    stages = set()
    index = build(generate_topical_text(), threads=threads, progress=lambda stage, *_: stages.add(stage), **OPTIONS)
    assert index.path.read_bytes() == expected
    assert ("counting shards" in stages) == ("shard_tokens" in sizes)


@pytest.mark.skipif(os.name != "posix", reason="needs resource limits")
def test_many_shards_need_few_open_files(build, monkeypatch):
    expected = build(generate_topical_text(), order=1, resources=["window"]).path.read_bytes()
    shrink_budget(monkeypatch, shard_tokens=1, lexicon_bytes=1)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    max_descriptor = max(map(int, os.listdir("/dev/fd")))  # noqa: PTH208
    resource.setrlimit(resource.RLIMIT_NOFILE, (max_descriptor + 32, limits[1]))
    try:
        totals = {}
        index = build(
            generate_topical_text(),
            order=1,
            resources=["window"],
            progress=lambda stage, _, n: totals.update({stage: n}),
        )
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert totals["counting shards"] > 64
    assert index.path.read_bytes() == expected


def test_memory_error_reports_minimum_budget(build, monkeypatch):
    monkeypatch.setattr(budget, "VOCABULARY_BYTES_PER_BYTE", 1 << 20)
    texts, memory, messages = ["a" * 60, "é" * 60], "64M", []
    for _ in range(2):
        with pytest.raises(ArgumentError, match="set memory to") as error:
            build(texts, memory=memory)
        messages.append(str(error.value))
        memory = re.search(r"set memory to (\d+M)", messages[-1])[1]
    assert "a vocabulary of 2 words" in messages[-1]
    assert len(build(texts, memory=memory)) == 2
    with pytest.raises(ArgumentError, match=f"set memory to {memory}"):
        build(texts, memory=f"{int(memory[:-1]) - 1}M")


def test_merge_checks_longest_row_against_budget(build, tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "SORT_BYTES_PER_NGRAM", 1 << 20)
    path = build([f"the w{number} end" for number in range(100)]).path
    with pytest.raises(ArgumentError, match=r"the 100 n-grams .* set memory to 228M"):
        multicue.merge([path], tmp_path / "merged", memory="192M")


@pytest.mark.parametrize("order", [2, 3, 5])
def test_shard_size_accounts_for_ngrams_of_one_word(build, monkeypatch, order):
    def is_sharded(template):
        stages = set()
        texts = [" ".join(map(template.format, range(start, start + 400))) for start in range(0, 20_000, 400)]
        build(texts, order=order, resources=["bigram"], progress=lambda stage, *_: stages.add(stage))
        return "counting shards" in stages

    shrink_budget(monkeypatch, shard_tokens=45_000)
    assert not is_sharded("v{0} w{0}")
    assert is_sharded("the w{0}") == (order > 2)


@pytest.mark.parametrize("threads", [1, 2])
def test_build_counts_summed_ngrams_against_budget(build, monkeypatch, threads):
    texts = [f"the w{number} end" for number in range(100)]
    expected = build(texts).path.read_bytes()
    shrink_budget(monkeypatch, shard_tokens=100)
    monkeypatch.setattr(budget, "PACK_BYTES_PER_NGRAM", 2 << 20)
    with pytest.raises(ArgumentError, match=r"memory is 280M.* 100 n-grams .* set memory to 281M"):
        build(texts, memory="280M", threads=threads)
    assert build(texts, memory="281M", threads=threads).path.read_bytes() == expected
    # Pruned n-grams are never stored, so they do not count against `memory`.
    assert build(texts, memory="192M", threads=threads, min_pair_count=2).count("the") == 100


def test_memory_limits_thread_count():
    assert Budget.from_arguments("192M", 64).threads == 2
    assert Budget.from_arguments("8G", 64).threads == 64
    assert Budget.from_arguments("2G", 64).limit_counting_threads(3_000_000).get_shard_tokens(3_000_000) > 50_000_000
