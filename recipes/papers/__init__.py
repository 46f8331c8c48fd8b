"""Prepares the corpora and the test items of `bench.papers` from public downloads."""
