"""Baseline co-occurrence counters for a text file. Words that occur fewer than MIN_COUNT times are pruned."""

import sys
from pathlib import Path

lazy import duckdb
lazy import numpy as np
lazy from sklearn.feature_extraction.text import CountVectorizer

MIN_COUNT = 5
THREAD_COUNT = 2


def count_with_scikit_learn(corpus_path: Path) -> int:
    """Return the number of word pairs that share a paragraph. Tokenising and the sparse product are single-threaded."""
    with corpus_path.open(encoding="utf-8") as lines:
        document_term_matrix = CountVectorizer(
            binary=True, min_df=MIN_COUNT, token_pattern=r"\w+", dtype=np.int32
        ).fit_transform(lines)
    return (document_term_matrix.T @ document_term_matrix).nnz


def count_with_duckdb(corpus_path: Path) -> int:
    """Return the number of unique bigrams, counted in memory in one direction. multicue writes both to a file."""
    query = f"""
        with lines as materialized (
            select regexp_extract_all(lower(line), '[\\pL\\pN]+') as words
            from read_csv(?, columns = {{'line': 'text'}},
                delim = '\x01', quote = '', escape = '', header = false, auto_detect = false)
        ), common as (
            select word from (select unnest(words) as word from lines) group by word having count(*) >= {MIN_COUNT}
        ), pairs as (
            select a, b, count(*) as n
            from (select unnest(words[:-2]) as a, unnest(words[2:]) as b from lines) group by a, b
        )
        select count(n) from pairs where a in (from common) and b in (from common)
    """
    return duckdb.connect(config={"threads": THREAD_COUNT}).execute(query, [str(corpus_path)]).fetchone()[0]


if __name__ == "__main__":
    print({"scikit-learn": count_with_scikit_learn, "DuckDB": count_with_duckdb}[sys.argv[1]](Path(sys.argv[2])))
