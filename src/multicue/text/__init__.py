"""Tokenization, normalization, inflection and per-language word lists."""
