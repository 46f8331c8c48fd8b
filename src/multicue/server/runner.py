"""Runs the app on uvicorn."""

import logging
import os
import re
import socket
import traceback
from contextlib import suppress
from typing import Any, override

import uvicorn
from starlette.types import ASGIApp

from multicue.errors import ArgumentError
from multicue.server import limits
from multicue.server.connection import HttpConnection
from multicue.utils.arguments import format_value


def create_listener(host: str, port: int) -> socket.socket:
    try:
        addresses = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(addresses, key=lambda address_info: address_info[0])  # Prefer IPv4 to IPv6.
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        errno = getattr(error, "errno", None) or 0
        reason = os.strerror(errno) if errno > 0 and not isinstance(error, socket.gaierror) else "no such host"
        raise ArgumentError(f"cannot listen on {format_value(host)}, port {port}: {reason}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio sets it only on its own sockets.
    return listener


def get_url(listener: socket.socket) -> str:
    address, port, *_ = listener.getsockname()
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"


def create_server(app: ASGIApp, root_path: str = "") -> uvicorn.Server:
    """Return a server for `app`. `root_path` is the path prefix that a reverse proxy strips from each request."""
    if not re.fullmatch(r"(/[\w.~-]+)*/?", root_path, re.ASCII):
        raise ArgumentError(f"--root-path must be a URL path such as /words, not {format_value(root_path)}")
    config = uvicorn.Config(
        app,
        http=HttpConnection,
        root_path=root_path.removesuffix("/"),
        access_log=False,  # A logged URL would expose the user's query.
        log_config=None,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=limits.SHUTDOWN_TIMEOUT_SECONDS + 1,  # HttpConnection aborts its transport first.
    )
    return uvicorn.Server(config)


def run_server(server: uvicorn.Server, listener: socket.socket) -> None:
    """Serve until SIGINT or SIGTERM, then allow SHUTDOWN_TIMEOUT_SECONDS for the requests in progress."""
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter("multicue: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    with suppress(KeyboardInterrupt):
        server.run([listener])


class RedactingFormatter(logging.Formatter):
    """Logs an exception's traceback and type without its message, which can contain a query."""

    @override
    def formatException(self, ei: Any) -> str:
        return "".join([*traceback.format_tb(ei[2]), ei[0].__name__])
