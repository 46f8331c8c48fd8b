"""Train and evaluate a bi-encoder that retrieves dictionary senses. See docs/research/sense-encoder.md.

Except for `prepare`, these modules also run on Python 3.12 without multicue, as on a stock GPU image.
"""
