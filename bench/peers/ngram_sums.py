"""The baseline of the n-gram import: DuckDB sums each lower-cased n-gram in memory, and writes nothing."""

import sys

import duckdb

# `bench.ngram_layouts` writes an underscore only in a tag or a marker, so this filter needs no regular expression.
UNTAGGED_FILTER = "not contains(ngram, '_') and not contains(ngram, '=>')"
CSV_OPTIONS = "quote = '', escape = '', header = false, auto_detect = false"
PLAIN_ROW_QUERY = f"from read_csv(?, delim = '\t', {CSV_OPTIONS}, columns = {{'ngram': 'text', 'n': 'bigint'}})"
ROW_QUERIES = {
    "web-1t": PLAIN_ROW_QUERY,
    "srilm": PLAIN_ROW_QUERY,
    "google-2012": f"""
        from read_csv(?, delim = '\t', {CSV_OPTIONS},
            columns = {{'ngram': 'text', 'year': 'int', 'n': 'bigint', 'volumes': 'int'}})
        where {UNTAGGED_FILTER}""",
    "google-2020": f"""
        select ngram, list_sum([split_part(cell, ',', 2)::bigint for cell in cells[2:]]) as n
        from (
            select string_split(line, '\t') as cells, cells[1] as ngram
            from read_csv(?, delim = '\x01', {CSV_OPTIONS}, columns = {{'line': 'text'}})
            where {UNTAGGED_FILTER.replace("ngram", "line")}
        )""",
}


def sum_counts(layout: str, thread_count: int, paths: list[str]) -> tuple[int, int]:
    """Return the number of distinct n-grams and the largest sum."""
    query = f"select count(*), max(n) from (select sum(n) as n from ({ROW_QUERIES[layout]}) group by lower(ngram))"
    connection = duckdb.connect(config={"threads": thread_count, "preserve_insertion_order": False})
    return connection.execute(query, [paths]).fetchone()


if __name__ == "__main__":
    print(*sum_counts(sys.argv[1], int(sys.argv[2]), sys.argv[3:]))
