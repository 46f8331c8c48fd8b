"""Parses HTTP requests, and creates JSON responses and error responses."""

import logging
from typing import Any
from urllib.parse import parse_qsl

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from multicue.errors import ArgumentError, UnknownCuesError
from multicue.protocol.json_encoding import encode_json
from multicue.server.limits import MAX_BODY_BYTES, MAX_QUERY_STRING_BYTES

CLIENT_ERRORS = (ArgumentError, UnknownCuesError)

type Parameters = list[tuple[str, str]]


def get_parameters(request: Request) -> Parameters:
    return decode_query_string(request.scope["query_string"])


def decode_query_string(query_string: bytes) -> Parameters:
    if len(query_string) > MAX_QUERY_STRING_BYTES:
        raise HTTPException(
            414, f"the query string must have at most {MAX_QUERY_STRING_BYTES:,} bytes, not {len(query_string):,}"
        )
    try:
        text = query_string.decode()
        if "%" not in text:  # This branch is equivalent to parse_qsl, and three times as fast.
            return [field.partition("=")[::2] for field in text.replace("+", " ").split("&") if field]
        return parse_qsl(text, keep_blank_values=True, errors="strict")
    except UnicodeDecodeError as error:
        raise ArgumentError(
            f"the query string must be UTF-8, but has byte 0x{error.object[error.start]:02x}"
        ) from error


async def read_body(request: Request) -> bytes:
    """Return the body. Raise a 413 error as soon as Content-Length or the received size exceeds MAX_BODY_BYTES."""
    _check_body_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _check_body_size(len(body))
    return bytes(body)


def _check_body_size(byte_count: int) -> None:
    if byte_count > MAX_BODY_BYTES:
        raise HTTPException(413, f"the body must have at most {MAX_BODY_BYTES:,} bytes, not {byte_count:,} or more")


def make_response(content: bytes | Any, status: int = 200) -> Response:
    """Return a JSON response. `content` is encoded JSON, or a value to encode."""
    body = content if isinstance(content, bytes) else encode_json(content)
    return Response(body, status, media_type="application/json")


async def handle_error(request: Request, error: Exception) -> Response:
    """Return {"error": ...} for a path under /api/, and the Datamuse error format for any other path."""
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, (*CLIENT_ERRORS, ClientDisconnect)):
        status, message = 400, str(error)
    else:  # The error can contain a file path, which must not be sent to the client.
        logging.getLogger("multicue").error("%s", error)
        status, message = 500, "the server cannot read its index or model: see the server log"
    is_api_path = request.scope["path"].removeprefix(request.scope.get("root_path", "")).startswith("/api/")
    response = make_response({"error": message} if is_api_path else {"code": status, "message": message}, status)
    response.headers.update(getattr(error, "headers", None) or {})
    return response
