"""Runs a request's work on a thread, and cancels it at a timeout or when the client disconnects."""

from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any

import anyio
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from multicue.protocol.messages import Checkpoint
from multicue.server.transport import Parameters, get_parameters, make_response

DISCONNECT_POLL_SECONDS = 0.1


class Deadline:
    """Cooperative cancellation: a thread cannot be interrupted, so it calls `check` between calls to the finder."""

    def __init__(self, request: Request, timeout: float) -> None:
        self._request, self._timeout = request, timeout
        self._next_poll_time = monotonic() + DISCONNECT_POLL_SECONDS
        self._is_expired = False

    async def run_in_thread[Result](self, function: Callable[[], Result]) -> Result:
        """Return `function()`, or raise a 503 error at the timeout without waiting for the thread's next `check`."""
        try:
            with anyio.move_on_after(self._timeout):
                return await anyio.to_thread.run_sync(function, abandon_on_cancel=True)
            raise self._make_timeout_error()
        finally:
            self._is_expired = True

    def check(self) -> None:
        """Raise if the request has timed out or its client has disconnected. Call this from the worker thread."""
        if self._is_expired:
            raise self._make_timeout_error()
        if monotonic() >= self._next_poll_time:
            if anyio.from_thread.run(self._request.is_disconnected):
                raise ClientDisconnect
            self._next_poll_time = monotonic() + DISCONNECT_POLL_SECONDS

    def _make_timeout_error(self) -> HTTPException:
        return HTTPException(
            503, f"the request exceeded the timeout of {self._timeout:g} s: send fewer queries, or reduce k"
        )


def make_threaded_endpoint(
    handler: Callable[[Parameters, Checkpoint], Any], timeout: float
) -> Callable[[Request], Awaitable[Response]]:
    """Return a GET endpoint that runs `handler` under a Deadline, and responds with its result as JSON."""

    async def handle_request(request: Request) -> Response:
        deadline = Deadline(request, timeout)
        return make_response(await deadline.run_in_thread(lambda: handler(get_parameters(request), deadline.check)))

    return handle_request
