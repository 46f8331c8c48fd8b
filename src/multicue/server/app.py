"""Assembles the routes and the middleware."""

from collections.abc import Iterable
from typing import Unpack

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse
from starlette.routing import Route

from multicue.api.base import Finder
from multicue.api.loading import load
from multicue.api.model import Model
from multicue.errors import MulticueError
from multicue.search.options import FindOptions
from multicue.server.api import Api
from multicue.server.datamuse import Datamuse
from multicue.server.fast_path import FastPathMiddleware
from multicue.server.limits import REQUEST_TIMEOUT_SECONDS
from multicue.server.middleware import create_middleware
from multicue.server.service import Service
from multicue.server.static import create_page_routes
from multicue.server.transport import handle_error


def create_app(
    finder: Finder | None = None,
    *,
    allow_hosts: Iterable[str] = (),
    allow_origins: Iterable[str] = (),
    request_timeout: float = REQUEST_TIMEOUT_SECONDS,
    **defaults: Unpack[FindOptions],
) -> Starlette:
    """Return an ASGI app that serves `finder`, by default the English model.

    The Host header must be localhost, an IP address or in `allow_hosts`. Only pages from `allow_origins` can POST or
    read responses across origins. In either list, "*" matches everything. A response that is not computed within
    `request_timeout` seconds has status 503. Options of `find` set the defaults of every request.

    >>> from starlette.applications import Starlette
    >>> site = Starlette()
    >>> site.mount("/words", create_app(allow_hosts=["example.org"], names=False))
    """
    service = Service(load() if finder is None else finder, defaults, request_timeout)
    routes = [*Api(service).create_routes(), *Datamuse(service).create_routes()]
    redirects = [Route(f"{route.path}/", _redirect_trailing_slash, methods=route.methods) for route in routes]
    fast_path = [Middleware(FastPathMiddleware, service)] if isinstance(service.finder, Model) else []
    app = Starlette(
        routes=[*routes, *create_page_routes(), *redirects],
        middleware=create_middleware(allow_hosts, allow_origins) + fast_path,
        exception_handlers=dict.fromkeys((HTTPException, MulticueError, ClientDisconnect), handle_error),
    )
    app.router.redirect_slashes = False
    return app


async def _redirect_trailing_slash(request: Request) -> RedirectResponse:
    """Redirect with a relative Location, because an absolute URL loses a reverse proxy's scheme, host and prefix."""
    segment = request.scope["path"].split("/")[-2]
    query_string = request.scope["query_string"].decode(errors="replace")
    return RedirectResponse(f"../{segment}?{query_string}" if query_string else f"../{segment}")
