"""Recipes that train the rankers and build the English model. This package is not installed."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def parse_directory_arguments(recipe: str, description: str | None) -> Namespace:
    parser = ArgumentParser(prog=f"python -m recipes.{recipe}", description=description)
    parser.add_argument(
        "sources", type=Path, help="the directory of source data, as the model's documentation lists it"
    )
    parser.add_argument("work", type=Path, help="the cache directory for indexes and embeddings")
    args = parser.parse_args()
    args.work.mkdir(exist_ok=True)
    return args
