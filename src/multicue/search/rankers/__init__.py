"""The rankers. `pipeline.py` selects and composes them for a query.

Each module has `rank(context, reading, k, extra_ids)`, which returns the best `k` hits that pass the filter, together
with the words in `extra_ids` that pass it, regardless of score. Its `explain` decomposes one word's score.
"""
