"""Write a resource as a scipy sparse matrix (.npz), or as a table with one pair per line (.tsv, .csv).

With --format solr-synonyms, write a synonym file for Solr, Elasticsearch or OpenSearch instead.
"""

from argparse import ArgumentParser, Namespace

from multicue.api.index import Index
from multicue.cli.flags import add_force_option, get_keyword_arguments
from multicue.cli.flags.resources import add_resource_options
from multicue.cli.output import open_progress_bar, print_message
from multicue.errors import ArgumentError
lazy from multicue.api.synonyms import export_synonyms


def configure_parser(parser: ArgumentParser) -> None:
    add_resource_options(parser)
    parser.set_defaults(resource=None)  # Index.export has the default, so an explicit --resource is detectable.
    parser.add_argument("-o", "--out", required=True, metavar="FILE", help="- is standard output")
    parser.add_argument("--format", choices=["solr-synonyms"], help="default: pairs, by the extension of --out")
    parser.add_argument(
        "--min-count", type=int, metavar="N", help="with --format: expand only to words this frequent (default: 5)"
    )
    add_force_option(parser)


def run_command(args: Namespace) -> None:
    options = get_keyword_arguments(args, "input", "format")
    if args.format is None:
        if "min_count" in options:
            raise ArgumentError("--min-count applies only to --format solr-synonyms, but --format is not set")
        Index(args.input).export(**options)
        return
    for name in ("resource", "measure"):
        if name in options:
            raise ArgumentError(f"--{name} does not apply to --format {args.format}")
    with open_progress_bar() as progress:
        synonyms = export_synonyms(args.input, progress=progress, **options)
    print_message(f"wrote {len(synonyms):,} rule{'s' * (len(synonyms) != 1)} to {args.out}")
