"""The ASGI app: the page, the JSON API and the Datamuse protocol. docs/reference/server.md specifies them."""

from multicue.errors import MissingExtraError

try:
    import starlette  # noqa: F401
except ImportError as error:
    raise MissingExtraError("serve") from error

from multicue.server.app import create_app

__all__ = ["create_app"]
