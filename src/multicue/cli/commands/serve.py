"""Serve a search page and an HTTP API. The flags shared with find set the defaults of every request."""

from argparse import ArgumentParser, Namespace

from multicue.cli.flags.finder import add_finder_options, get_find_options, open_finder
from multicue.cli.output import print_message
from multicue.errors import MissingExtraError
from multicue.utils.arguments import check_integer


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: loopback only)")
    parser.add_argument("--port", type=int, default=8000, help="0 selects any free port (default: 8000)")
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a Host header to accept, in addition to localhost and IP addresses; * accepts any",
    )
    parser.add_argument(
        "--allow-origin",
        action="append",
        default=[],
        metavar="ORIGIN",
        help="an origin whose pages may call the API, such as https://example.org; * allows any",
    )
    parser.add_argument(
        "--root-path", default="", metavar="PATH", help="the path prefix that a reverse proxy strips, such as /words"
    )
    parser.add_argument(
        "--request-timeout", type=float, metavar="SECONDS", help="the time limit for computing a response (default: 4)"
    )
    add_finder_options(parser)


def run_command(args: Namespace) -> None:
    try:
        from multicue.server import create_app, limits, runner
    except ImportError as error:
        raise MissingExtraError("serve") from error

    # An empty host, as from an unset shell variable, would bind every interface.
    host, port = args.host or "127.0.0.1", check_integer("--port", args.port, 0, 65535)
    finder = open_finder(args)
    app = create_app(
        finder,
        allow_hosts=args.allow_host if ":" in host else [*args.allow_host, host],
        allow_origins=args.allow_origin,
        request_timeout=limits.REQUEST_TIMEOUT_SECONDS if args.request_timeout is None else args.request_timeout,
        **get_find_options(args, finder),
    )
    server = runner.create_server(app, args.root_path)
    with runner.create_listener(host, port) as listener:
        print_message(f"multicue: serving at {runner.get_url(listener)} (Ctrl-C stops it)")
        runner.run_server(server, listener)
