"""Prepare the inputs of bench.papers from public downloads. docs/research/papers.md lists them."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from subprocess import CalledProcessError

from multicue import InputError, MulticueError
from multicue.evaluation import write_items
from multicue.evaluation.items import ITEM_FILE
from multicue.utils.arguments import check_integer
from multicue.utils.atomic import Output
from recipes.papers.corpora import CORPORA, write_corpus
from recipes.papers.eat import read_eat
from recipes.papers.repositories import Clone, Repository


def open_clones(sources_directory: Path) -> dict[Repository, Clone]:
    """Open each repository's clone in `sources_directory`. Raise one InputError that lists every missing clone."""
    clones, messages = {}, []
    for repository in (repository for recipe in CORPORA.values() for repository in recipe.repositories):
        try:
            clones[repository] = Clone(repository, sources_directory)
        except InputError as error:
            messages.append(str(error))
    if messages:
        raise InputError("\n".join(messages))
    return clones


def prepare_inputs(args: Namespace) -> None:
    """Write the corpora and items to `args.out`. All inputs and outputs are validated before extraction starts."""
    stride, clones = check_integer("--stride", args.stride, 1), open_clones(args.sources)
    args.out.mkdir(parents=True, exist_ok=True)
    outputs = {name: Output(args.out / name, force=args.force) for name in CORPORA}
    if args.eat:
        items_output = Output(args.out / "eat-test.tsv", ITEM_FILE, inputs=[args.eat], force=args.force)
        stimuli_output = Output(args.out / "eat-stimuli.txt", inputs=[args.eat], force=args.force)
        items, stimuli = read_eat(args.eat)
        write_items(items, items_output.path, force=args.force)
        with stimuli_output.open() as file:
            file.write("".join(f"{stimulus}\n" for stimulus in stimuli).encode())
        print(f"{items_output.path}: {len(items):,} items\n{stimuli_output.path}: {len(stimuli):,} words")
    for name, recipe in CORPORA.items():
        files = (file for repository in recipe.repositories for file in clones[repository].read_files(stride))
        print(f"{outputs[name].path}: {write_corpus(recipe.read_paragraphs(files), outputs[name]):,} words", flush=True)


def main() -> None:
    parser = ArgumentParser(prog="python -m recipes.papers", description=__doc__)
    parser.add_argument("sources", type=Path, help="the directory of the git clones")
    parser.add_argument("out", type=Path, help="the output directory")
    parser.add_argument("--eat", type=Path, metavar="FILE", help="also write the test items and the stimuli from EAT")
    parser.add_argument("--stride", type=int, default=1, metavar="N", help="read every Nth file, for a quick trial")
    parser.add_argument("--force", action="store_true", help="overwrite existing files in the output directory")
    try:
        prepare_inputs(parser.parse_args())
    except (MulticueError, OSError, CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
