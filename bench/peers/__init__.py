"""Baseline implementations, each with its fastest settings.

`worker` and the `*_worker` modules may run on an older interpreter, so they use only Python 3.11 syntax.
"""
