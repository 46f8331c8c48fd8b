"""Times the calls that have no peer. Comparing a small corpus with a large one reveals superlinear costs."""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

import multicue
from bench.measuring import describe_hardware, format_markdown_table, format_number, measure_seconds
from multicue.evaluation import read_items


def time_calls(corpus_path: Path, items_path: Path, work_directory: Path) -> Iterator[tuple[str, float]]:
    """Yield each call's name and duration in milliseconds."""
    output_path = work_directory / "calls.index"
    yield (
        "`build`, unpruned",
        1e3 * measure_seconds(lambda: multicue.build(corpus_path, output_path, min_count=1, min_pair_count=1)),
    )
    one_line_index_path = multicue.build(
        texts=["One more line."], out=work_directory / "extra.index", min_count=1, min_pair_count=1
    ).path
    yield (
        "`merge` of that and one line",
        1e3
        * measure_seconds(lambda: multicue.merge([output_path, one_line_index_path], work_directory / "merged.index")),
    )
    yield "`build`", 1e3 * measure_seconds(lambda: multicue.build(corpus_path, output_path))
    index, items = multicue.Index(output_path).prefault(), read_items(items_path)[:200]
    ids = index.ids(word for item in items for word in item.cues if word in index)
    slow_calls = {
        "`compile`": lambda: index.compile(work_directory / "calls.model"),
        "`eval` of 200 items": lambda: multicue.evaluate(index, items),
        "`info --verify`": index.verify,
        "`export` of bigrams as TSV": lambda: index.export(work_directory / "pairs.tsv", "bigram"),
        "`to_scipy` of windows": lambda: index.to_scipy("window"),
    }
    fast_calls = {
        "`explain`": lambda: index.explain(["water", "boat", "bridge"], "river"),
        "`ngrams('the * of')`": lambda: index.ngrams("the * of"),
        "`ngrams('* of water')`": lambda: index.ngrams("* of water"),
        "`ngrams('* * water')`": lambda: index.ngrams("* * water"),
        "`ngrams('* wat*')`": lambda: index.ngrams("* wat*"),
        "`ngrams('*tion*')`": lambda: index.ngrams("*tion*"),
        "`collocations` of bigrams by g2": lambda: index.collocations(),
        "`collocations` of sentences by logDice": lambda: index.collocations("sentence", measure="logdice"),
        "`associates`": lambda: index.associates("water"),
        "`cooccurrence`": lambda: index.cooccurrence("water", "river"),
        "`pairs` of about 1,000": lambda: index.pairs(ids, ids[::-1]),
        "`did_you_mean`": lambda: index.did_you_mean("watter"),
    }
    yield from ((name, 1e3 * measure_seconds(call)) for name, call in slow_calls.items())
    yield from ((name, 1e3 * min(measure_seconds(call) for _ in range(5))) for name, call in fast_calls.items())


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.other_calls", description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("corpora", type=Path, nargs="+", help="text files with one paragraph on each line")
    parser.add_argument("--items", type=Path, required=True)
    args = parser.parse_args()
    args.work.mkdir(exist_ok=True)
    columns = [dict(time_calls(corpus_path, args.items, args.work)) for corpus_path in args.corpora]
    rows = [[name, *(format_number(column[name]) for column in columns)] for name in columns[0]]
    print(
        describe_hardware(),
        format_markdown_table(["Milliseconds", *(corpus_path.name for corpus_path in args.corpora)], rows),
        sep="\n\n",
    )


if __name__ == "__main__":
    main()
