"""Answers short keyword queries on the event loop, because a thread or even the router costs more than the query."""

import asyncio
import re

from starlette.types import ASGIApp, Receive, Scope, Send

from multicue.errors import MulticueError
from multicue.lexicon.term_lookup import Query
from multicue.protocol import messages
from multicue.protocol.json_encoding import encode_response
from multicue.server.service import Service
from multicue.server.transport import decode_query_string

# Within these limits most queries take microseconds, and a phrase that needs the encoder takes about 1 ms.
MAX_FAST_QUERY_BYTES = 256
MAX_FAST_K = 100

# These query strings need neither percent-decoding nor validation.
_PLAIN_CUE_LIST = re.compile(rb"cues=\w+(?:&cues=\w+)+")
_PLAIN_TEXT = re.compile(rb"cues=[\w+]+")
_CONTENT_TYPE_HEADER = (b"content-type", b"application/json")


class FastPathMiddleware:
    """Middleware for a Model. It gives the same responses as the app, which handles all other requests and errors."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._model = app, service.members[0]
        self._fast_path = self._model.get_engine(service.defaults).fast_path
        self._default_request = messages.Request(options=service.defaults)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_find = scope.get("method") == "GET" and scope["path"] == scope.get("root_path", "") + "/api/find"
        is_eligible = is_find and len(scope["query_string"]) <= MAX_FAST_QUERY_BYTES
        if not is_eligible or (body := self._answer_query(scope["query_string"])) is None:
            await self._app(scope, receive, send)
            return
        try:
            asyncio.get_running_loop()
        except RuntimeError:  # The server runs on another event loop, such as Trio.
            pass
        else:
            # Yield to the other ready requests. Responses written in one loop iteration wake their client only once.
            await asyncio.sleep(0)
        headers = [(b"content-length", b"%d" % len(body)), _CONTENT_TYPE_HEADER]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    def _answer_query(self, query_string: bytes) -> bytes | None:
        """Return the response body, or None if the app must handle the request."""
        defaults = self._default_request
        try:
            if _PLAIN_CUE_LIST.fullmatch(query_string):
                cue_list = query_string.decode().removeprefix("cues=").split("&cues=")
                return encode_response(self._model.find(cue_list, defaults.k, **defaults.options))
            if _PLAIN_TEXT.fullmatch(query_string):
                cues: Query = query_string.decode().removeprefix("cues=").replace("+", " ")
                k, options = defaults.k, defaults.options
            else:
                request = messages.parse_query_string(decode_query_string(query_string), defaults)
                cues, k, options = request[:3]
                if k > MAX_FAST_K or options != defaults.options or request.define or request.explain:
                    return None
            if isinstance(cues, list) or self._fast_path.accepts(cues):
                return encode_response(self._model.find(cues, k, **options))
        except MulticueError:
            pass
        return None
