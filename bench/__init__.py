"""Benchmarks and experiments. The documentation lists the commands and their results."""
