"""Times multicue and its peers in one run. Writes results.json, results.md and a plot to the work directory.

Peers that do not build on this Python are installed with pip into virtual environments in the work directory.
"""

import os
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

from bench.measuring import Report
from bench.workloads import Workloads

BENCHMARK_NAMES = ("model_queries", "index_queries", "releases", "counting", "ngram_lookups", "descriptions")

parser = ArgumentParser(prog="python -m bench", description=__doc__)
parser.add_argument("work", type=Path)
parser.add_argument(
    "--data", type=Path, default=os.environ.get("MULTICUE_DATA"), help="the directory that contains corpus/ and items/"
)
parser.add_argument(
    "--vectors",
    type=Path,
    help="the directory of spaCy's en_core_web_lg, for gensim and usearch (default: a projection of our rows)",
)
earlier_release = parser.add_mutually_exclusive_group()
earlier_release.add_argument("--earlier", metavar="PYTHON", help="an interpreter that has an earlier release")
earlier_release.add_argument(
    "--earlier-commit", metavar="REVISION", help="a Git revision to install as the earlier release"
)
parser.add_argument("--model", type=Path, help="default: the English model")
parser.add_argument("--only", nargs="+", choices=BENCHMARK_NAMES, default=BENCHMARK_NAMES)
args = parser.parse_args()
if args.data is None:
    parser.error("--data is required unless MULTICUE_DATA is set")

args.work.mkdir(exist_ok=True)
workloads = Workloads(args.data, args.work, args.vectors, args.earlier, args.earlier_commit, args.model)
report = Report()
for benchmark_name in args.only:
    import_module(f"bench.{benchmark_name}").run(workloads, report)
report.write(args.work)
