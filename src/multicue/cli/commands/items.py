"""Generate evaluation items from free-association norms."""

from argparse import ArgumentParser, Namespace

from multicue.cli.flags import add_encoding_option, add_force_option
from multicue.cli.output import print_message
from multicue.errors import InputError
from multicue.evaluation import items_from_norms, write_items
from multicue.evaluation.items import ITEM_FILE
from multicue.utils.atomic import Output
from multicue.utils.sheets import read_words


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("norms", nargs="+", help="SWOW, USF or EAT, or a stimulus, a response and a count on each line")
    parser.add_argument("-o", "--out", required=True, metavar="FILE", help="the item file to write")
    add_force_option(parser)
    add_encoding_option(parser)
    parser.add_argument("--cues", type=int, default=5, metavar="N", help="responses in each item (default: 5)")
    parser.add_argument("--order", choices=["sha256", "source"], default="sha256", help="(default: sha256)")
    parser.add_argument("--within", metavar="FILE", help="only these stimuli: a word list, or an item file's targets")
    parser.add_argument(
        "--exclude", metavar="FILE", action="append", default=[], help="exclude these stimuli (repeatable)"
    )
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="skip the first N items")
    parser.add_argument("--take", type=int, metavar="N", help="keep only the next N items")


def run_command(args: Namespace) -> None:
    Output(args.out, ITEM_FILE, inputs=[*args.norms, args.within, *args.exclude], force=args.force)
    items = items_from_norms(
        args.norms,
        cues=args.cues,
        order=args.order,
        within=read_words(args.within, encoding=args.encoding) if args.within else None,
        exclude=[word for path in args.exclude for word in read_words(path, encoding=args.encoding)],
        skip=args.skip,
        take=args.take,
        encoding=args.encoding,
    )
    if not items:
        raise InputError(
            f"no selected stimulus has {args.cues} alphabetic responses: check --cues, --within, --exclude and --skip"
        )
    write_items(items, args.out, force=args.force)
    print_message(f"wrote {len(items):,} items to {args.out}")
