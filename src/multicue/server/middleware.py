"""Validates the Host and Origin headers against the configured allowlists."""

import re
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from multicue.errors import ArgumentError
from multicue.server.transport import handle_error
from multicue.utils.arguments import check_strings, format_value

WILDCARD = "*"
HOST_CACHE_SIZE = 64
_HOST_PATTERN = r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::[0-9]+)?"
_ORIGIN_PATTERN = rf"[a-z][a-z0-9+.-]*://{_HOST_PATTERN}"


def create_middleware(allow_hosts: Iterable[str], allow_origins: Iterable[str]) -> list[Middleware]:
    hosts = {_normalize_host(host) for host in check_strings("allow_hosts", allow_hosts)}
    origins = [_normalize_origin(origin) for origin in check_strings("allow_origins", allow_origins)]
    middleware = [Middleware(HeaderValidator, hosts | {"localhost"}, set(origins))]
    if origins:
        middleware.append(Middleware(CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"]))
    return middleware


class HeaderValidator:
    """Rejects an unknown Host, which prevents DNS rebinding, and a POST from an origin that is not allowed.

    DNS rebinding needs a domain name, so every IP address is accepted, which TrustedHostMiddleware cannot express.
    CORS only hides the response: a browser sends a cross-origin text/plain POST without a preflight request.
    """

    def __init__(self, app: ASGIApp, hosts: set[str], origins: set[str]) -> None:
        self._app, self._hosts, self._origins = app, hosts, origins
        self._is_allowed_host_cached = lru_cache(HOST_CACHE_SIZE)(self._is_allowed_host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            # An HTTP/1.0 health check can omit Host. A browser always sends it.
            host = dict(scope["headers"]).get(b"host", b"localhost")
            if not self._is_allowed_host_cached(host):
                message = f"the Host {format_value(host.decode('latin-1'))} is not allowed: add it with --allow-host"
                app = await handle_error(Request(scope), HTTPException(421, message))
            elif scope["method"] == "POST" and not self._is_allowed_origin(headers := Headers(scope=scope)):
                message = f"the Origin {format_value(headers['origin'])} is not allowed: add it with --allow-origin"
                app = await handle_error(Request(scope), HTTPException(403, message))
        await app(scope, receive, send)

    def _is_allowed_host(self, header: bytes) -> bool:
        hostname = _parse_hostname(header.decode("latin-1"))
        try:
            return WILDCARD in self._hosts or hostname in self._hosts or bool(ip_address(hostname))
        except ValueError:
            return False

    def _is_allowed_origin(self, headers: Headers) -> bool:
        origin = headers.get("origin")
        if origin is None or origin in self._origins or WILDCARD in self._origins:  # A browser's POST has an Origin.
            return True
        if "sec-fetch-site" in headers:  # Unlike Host, Sec-Fetch-Site is valid behind a reverse proxy.
            return headers["sec-fetch-site"] == "same-origin"
        return origin.partition("://")[2] == headers.get("host", "localhost").lower()


def _parse_hostname(host: str) -> str:
    """Return `host` in lower case without its port or brackets, or "" if it is malformed."""
    match = re.fullmatch(_HOST_PATTERN, host.lower())
    return (match["address"] or match["name"]) if match else ""


def _normalize_host(host: str) -> str:
    if hostname := WILDCARD if host == WILDCARD else _parse_hostname(host):
        return hostname
    raise ArgumentError(f"an allowed host must be a name such as words.example.org, or *, not {format_value(host)}")


def _normalize_origin(origin: str) -> str:
    """Return `origin` as a browser sends it: in lower case, without a trailing slash or a default port."""
    normalized_origin = re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin.lower().removesuffix("/"))
    if normalized_origin == WILDCARD or re.fullmatch(_ORIGIN_PATTERN, normalized_origin):
        return normalized_origin
    raise ArgumentError(
        f"an allowed origin must be a scheme and a host, such as https://example.org, or *, not {format_value(origin)}"
    )
