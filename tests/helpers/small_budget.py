"""Reduces the block size and the memory budget, so that a small corpus exercises sharding and spilling."""

from multicue.corpus import Corpus
from multicue.indexing import builder, lexicons
from multicue.indexing.budget import Budget


class SmallBlockCorpus(Corpus):
    def iter_blocks(self, *arguments):
        lines = b"".join(super().iter_blocks(*arguments)).splitlines(keepends=True)
        return (b"".join(lines[start : start + 10]) for start in range(0, len(lines), 10))


def shrink_budget(monkeypatch, shard_tokens=10**6, **sizes):
    """Read ten paragraphs per block, and override the `Budget` properties named in `sizes`."""
    monkeypatch.setattr(builder, "Corpus", SmallBlockCorpus)
    monkeypatch.setattr(Budget, "get_shard_tokens", lambda *_: shard_tokens)
    monkeypatch.setattr(lexicons, "LEXICON_OVERHEAD_FACTOR", 20_000)
    for name, size in sizes.items():
        monkeypatch.setattr(Budget, name, size)
