"""Loads and queries corrupted files. The tests run this script in a subprocess; bench/ and fuzz/ also use it."""

import random
import sys
from functools import partial
from pathlib import Path

import multicue
from multicue.storage.container import Container, write_container

CUES = ["dark", "beans", "the", "wings"]
REJECTED = "rejected"
# Minimum fractions of the corrupted files that must load and return a result. Without them, a loader that rejected
# every file would pass. Corruption of a vocabulary array is detected at load time unless the checksums are rewritten.
MIN_USABLE_FRACTIONS = {"original checksums": 0.15, "rewritten checksums": 0.8}


def corrupt_file(path, rng):
    """Return the bytes of `path`, truncated or partly overwritten. Arrays are sampled uniformly, regardless of size."""
    content = bytearray(path.read_bytes())
    if rng.random() < 0.05:
        return content[: rng.randrange(len(content))]
    arrays = [entry for entry in Container(path).manifest["arrays"].values() if entry["size"]]
    for entry in rng.choices([*arrays, {"offset": 0, "size": len(content)}], k=rng.randint(1, 3)):
        for _ in range(rng.choice([1, 5, 100])):
            start = entry["offset"] + int(entry["size"] * rng.random() ** 3)
            size = min(rng.choice([1, 4, 64]), entry["offset"] + entry["size"] - start)
            content[start : start + size] = rng.choice([rng.randbytes(size), b"\xff" * size, bytes(size)])
    return content


def rewrite_checksums(original_path, content, output_path):
    """Write the arrays of the corrupted `content` with valid checksums, so that the corruption reaches the kernels.

    The trie is copied from `original_path`, because marisa does not validate its input.
    """
    container = Container(original_path)
    with write_container(output_path, durable=False) as writer:
        for name, entry in container.manifest["arrays"].items():
            data = content[entry["offset"] : entry["offset"] + entry["size"]]
            writer.add(name, container.get_array(name) if name == "trie" or len(data) < entry["size"] else data)
        writer.manifest.update({key: value for key, value in container.manifest.items() if key != "arrays"})


def run_queries(path):
    """Return the repr of each query's result, or REJECTED for a MulticueError. Other exceptions propagate.

    The list is empty if `path` does not load.
    """
    finder = _call_or_reject(partial(multicue.load, path))
    if finder is REJECTED:
        return []
    rank_method, stem_method = multicue.ETS(aggregate="ranks"), multicue.Leipzig(stem=True)
    calls = [partial(finder.entry, "wings"), partial(finder.did_you_mean, "cofee"), finder.words]
    for method in [None, "ets", rank_method, "leipzig", stem_method] if finder.kind == "index" else [None]:
        calls += [
            partial(finder.find, CUES, method=method),
            partial(finder.find, CUES, method=method, combine="min"),
            partial(finder.find, {"the": 1, "cup": -1}, 500, method=method, pattern="*a?", avoid_cues=True),
            partial(finder.explain, CUES, "coffee", method=method),
        ]
    if finder.kind == "index":
        calls += [
            partial(finder.count, "the the of"),
            partial(finder.ngrams, "* the *"),
            partial(finder.ngrams, "b* the"),
            partial(finder.associates, "wings", pool=True),
            partial(finder.collocations, "window"),
            partial(finder.pairs, CUES, CUES[::-1], "window"),
            lambda: finder.to_scipy("sentence").sum(),
        ]
    with finder:
        return [repr(result) if (result := _call_or_reject(call)) is not REJECTED else REJECTED for call in calls]


def _call_or_reject(call):
    try:
        return call()
    except multicue.MulticueError:
        return REJECTED


def _has_result(results):
    return any(result != REJECTED for result in results)


def main(scratch_directory, trial_count, *paths):
    """Check `trial_count` corrupted copies of `paths`.

    With the original checksums, each query must return the correct result or be rejected. With rewritten checksums,
    any result is acceptable, but a crash is not.
    """
    rng, trial_count = random.Random(0), int(trial_count)
    expected_results = {path: run_queries(path) for path in paths}
    for path, results in expected_results.items():
        assert results, f"expected the uncorrupted file {path} to load, but it was rejected"
        assert REJECTED not in results, f"the uncorrupted file {path} rejects query {results.index(REJECTED)}"

    usable_counts = dict.fromkeys(MIN_USABLE_FRACTIONS, 0)
    for trial in range(trial_count):
        path, copy_path = paths[trial % len(paths)], Path(scratch_directory) / f"damaged-{trial}"
        copy_path.write_bytes(content := corrupt_file(Path(path), rng))
        if results := run_queries(copy_path):
            for actual, expected in zip(results, expected_results[path], strict=True):
                assert actual in (expected, REJECTED), f"trial {trial}: expected {expected}, got {actual}"
        usable_counts["original checksums"] += _has_result(results)
        rewrite_checksums(path, content, copy_path)
        usable_counts["rewritten checksums"] += _has_result(run_queries(copy_path))
        copy_path.unlink()

    for mode, count in usable_counts.items():
        min_count = int(MIN_USABLE_FRACTIONS[mode] * trial_count)
        assert count >= min_count, f"{count} files with {mode} returned a result, expected at least {min_count}"
    summary = " and ".join(f"{count} with {mode}" for mode, count in usable_counts.items())
    print(f"{trial_count} checked; {summary} returned a result")


if __name__ == "__main__":
    main(*sys.argv[1:])
