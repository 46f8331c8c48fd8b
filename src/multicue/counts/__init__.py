"""Queries on an index's counts: n-grams, pairs, collocations and export."""
