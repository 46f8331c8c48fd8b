"""Reproduces the experiments of the ETS and Leipzig papers. Writes papers.md and two figures to the work directory."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import multicue
from bench.measuring import format_markdown_table
from multicue import ETS, Leipzig
from multicue.api.base import Finder
from multicue.corpus import Corpus
from multicue.evaluation import Evaluation, compare, plot_histogram, plot_precision
from multicue.storage.resources import LEFT, MEASURES, RIGHT
from multicue.utils.sheets import read_words

BASELINE = ETS(aggregate="ranks", stoplist=False, min_joint=1)
MIN_JOINT_CUTOFF = 10
ABLATIONS = {
    "both": None,
    "paragraphs": ["paragraph"],
    "bigrams": ["bigram"],
    "left bigrams": [LEFT],
    "right bigrams": [RIGHT],
}
LEIPZIG_VARIANTS = {
    "plain": Leipzig(stoplist=False),
    "no stopwords": Leipzig(),
    "stemmed": Leipzig(stoplist=False, stem=True),
    "no stopwords, by the sum alone": Leipzig(ranking="sum"),
}
SAMPLING_STRIDES = (64, 16, 4)  # Paragraph sampling strides for the corpus size experiment.


class Experiments:
    def __init__(self, items_path: Path, work_directory: Path) -> None:
        self.items_path, self.work_directory = items_path, work_directory
        self.evaluation_cache: dict[object, Evaluation] = {}

    def build_index(
        self, name: str, paths: Sequence[Path], resources: Sequence[str], stride: int = 1
    ) -> multicue.Index:
        """Build an index of `paths`, or open the cached index. The cache key has each path's size and mtime."""
        file_versions = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
        output_path = self.work_directory / f"{name}-{sha256(repr(file_versions).encode()).hexdigest()[:8]}.index"
        if output_path.exists():
            return multicue.Index(output_path)
        texts = (
            b"\n".join(block.splitlines()[::stride]).decode()
            for block in Corpus(paths).iter_blocks(self.work_directory, int)
        )
        return multicue.build(
            texts=texts, out=output_path, layout="lines", resources=resources, order=1, min_count=5, min_pair_count=2
        )

    def tabulate_precision(
        self, title: str, finder: Finder, configurations: Mapping[str, Mapping[str, Any]]
    ) -> tuple[str, dict[str, Evaluation]]:
        results = {}
        for name, options in configurations.items():
            if (key := (repr(finder), *options.items())) not in self.evaluation_cache:
                self.evaluation_cache[key] = multicue.evaluate(
                    finder, self.items_path, threads=None, offensive=True, **options
                )
            results[name] = self.evaluation_cache[key]
        significance_tests = compare(results, lenient=True)
        rows = [
            [
                name,
                _format_precision(evaluation, 1, False),
                *(_format_precision(evaluation, n, True) for n in evaluation.n),
                f"{significance_tests[name].p_value:.1g}" if name in significance_tests else "",
            ]
            for name, evaluation in results.items()
        ]
        return format_markdown_table(
            [title, "Strict P@1", "Lenient P@1", "P@10", "P@25", "p against the first"], rows
        ), results

    def run_ets(self, corpora: Sequence[Path], stimuli_path: Path) -> Iterator[str]:
        index = self.build_index("ets", corpora, ["bigram", "paragraph"])
        yield f"ETS on {index.manifest['corpus']['words']:,} words\n"
        measures = {
            f"{measure}, {aggregate}": {"method": replace(BASELINE, measure=measure, aggregate=aggregate)}
            for measure in sorted(MEASURES, key=lambda measure: measure != BASELINE.measure)
            for aggregate in ("ranks", "sum")
        }
        yield self.tabulate_precision("Measure, aggregation", index, measures)[0]
        yield self.tabulate_precision(
            "Resources",
            index,
            {name: {"method": replace(BASELINE, resources=resources)} for name, resources in ABLATIONS.items()},
        )[0]
        filters = {
            "no filters": {"method": BASELINE},
            "cutoff 10": {"method": replace(BASELINE, min_joint=MIN_JOINT_CUTOFF)},
            "stoplist": {"method": replace(BASELINE, stoplist=True)},
            "stoplist and cutoff 10": {"method": replace(BASELINE, stoplist=True, min_joint=MIN_JOINT_CUTOFF)},
            "EAT vocabulary": {"method": BASELINE, "within": multicue.WordSet(read_words(stimuli_path))},
        }
        defaults = {"our defaults": {"method": ETS()}, "our defaults, by ranks": {"method": ETS(aggregate="ranks")}}
        text, results = self.tabulate_precision("Filters", index, filters | defaults)
        plot_precision({name: results[name] for name in filters}, self.work_directory / "ets-filters.svg", lenient=True)
        yield text

    def run_leipzig(self, corpora: Sequence[Path]) -> Iterator[str]:
        def build_ensemble(stride: int) -> multicue.Ensemble:
            return multicue.Ensemble(
                self.build_index(f"leipzig-{i}-{stride}", [path], ["sentence"], stride)
                for i, path in enumerate(corpora)
            )

        variants = {name: {"method": method} for name, method in LEIPZIG_VARIANTS.items()}
        text, results = self.tabulate_precision("Leipzig", build_ensemble(1), variants)
        plot_histogram(
            {name: results[name] for name in ("plain", "no stopwords")}, self.work_directory / "leipzig-weights.svg"
        )
        yield text
        rows = []
        for finder in map(build_ensemble, (*SAMPLING_STRIDES, 1)):
            sizes = (
                f"{sum(member.manifest['corpus'][unit] for member in finder.members) / 1e6:.1f}M"
                for unit in ("words", "sentences")
            )
            rows.append(
                [
                    *sizes,
                    *(
                        _format_precision(evaluation, 1, False)
                        for evaluation in self.tabulate_precision("", finder, variants)[1].values()
                    ),
                ]
            )
        yield format_markdown_table(["Words", "Sentences", *variants], rows)


def _format_precision(evaluation: Evaluation, n: int, lenient: bool) -> str:
    return f"{100 * evaluation.precision(n, lenient=lenient).value:.2f}"


def run_experiments(args: Namespace) -> None:
    args.work.mkdir(parents=True, exist_ok=True)
    experiments = Experiments(args.items, args.work)
    tables_by_paper = {
        "ets": experiments.run_ets(args.corpora, args.stimuli),
        "leipzig": experiments.run_leipzig(args.corpora),
    }
    with (args.work / "papers.md").open("w") as file:
        for tables in [tables_by_paper[args.only]] if args.only else tables_by_paper.values():
            for text in tables:
                print(text, file=file)
                print(text, flush=True)


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.papers", description=__doc__)
    parser.add_argument("work", type=Path, help="the directory for the results and the cached indexes")
    parser.add_argument(
        "corpora", type=Path, nargs="+", help="concatenated for ETS; one ensemble member each for Leipzig"
    )
    parser.add_argument("--items", type=Path, required=True)
    parser.add_argument(
        "--stimuli", type=Path, required=True, help="the word list for the ETS paper's vocabulary filter"
    )
    parser.add_argument("--only", choices=("ets", "leipzig"))
    args = parser.parse_args()
    if missing_paths := [str(path) for path in (*args.corpora, args.items, args.stimuli) if not path.exists()]:
        sys.exit(
            f"missing input files: {', '.join(missing_paths)}\n"
            "Prepare them with python -m recipes.papers, as docs/research/papers.md describes."
        )
    try:
        run_experiments(args)
    except (multicue.MulticueError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
