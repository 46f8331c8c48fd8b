"""Extends uvicorn's HTTP/1.1 protocol with I/O timeouts, half-closed connections and declined upgrades."""

import asyncio
import socket
from http import HTTPStatus
from typing import Any, override

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from multicue.protocol.messages import encode_error
from multicue.server import limits

TIMEOUT_CHECK_COUNT = 10  # The number of progress checks per IO_TIMEOUT_SECONDS.
RESET_POLL_SECONDS = 0.1
STATUS_LINE_PREFIX = b"HTTP/1.1 "


class HttpConnection(HttpToolsProtocol):
    """One periodic timer per connection implements all timeouts, so that a request schedules no timer."""

    @override
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._head_byte_count = 0
        self._active_cycle: RequestResponseCycle | None = None
        self._check_progress(None, 0)

    @override
    def connection_lost(self, exc: Exception | None) -> None:
        self._progress_timer.cancel()
        if (cycle := self._active_cycle) is not None and not cycle.response_complete:
            cycle.disconnected = True  # uvicorn marks only the last of several pipelined requests.
        super().connection_lost(exc)

    @override
    def data_received(self, data: bytes | memoryview) -> None:
        previous_cycle = self.cycle
        is_continued_head = self._is_receiving_head()
        while True:
            try:
                self.parser.feed_data(data)
                break
            except httptools.HttpParserError:
                self._reject_request(HTTPStatus.BAD_REQUEST, "the request is not valid HTTP/1.1")
                return
            except httptools.HttpParserUpgrade as upgrade:
                if self.scope["method"] == "CONNECT":
                    self._reject_request(HTTPStatus.BAD_REQUEST, "the method must be GET or POST, not CONNECT")
                    return
                data = self._decline_upgrade() + data[upgrade.args[0] :]
        if self.cycle is not previous_cycle:
            self._head_byte_count = 0
        elif is_continued_head:
            self._head_byte_count += len(data)
            if self._head_byte_count > limits.MAX_HEAD_BYTES:
                message = (
                    f"a request head must have at most {limits.MAX_HEAD_BYTES:,} bytes, "
                    f"not {self._head_byte_count:,} or more"
                )
                self._reject_request(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, message)

    @override
    def eof_received(self) -> bool:  # type: ignore[override]
        """Return True, which keeps the write side open, if a complete request has no response yet."""
        if self.cycle is None or self.cycle.more_body or self.cycle.response_complete:
            return False
        self.cycle.keep_alive = False
        self.loop.call_later(RESET_POLL_SECONDS, self._detect_reset)
        return True

    @override
    def on_response_complete(self) -> None:
        """Skip uvicorn's keep-alive timer, since `_check_progress` closes an idle connection."""
        if self.pipeline or self.transport.is_closing():
            super().on_response_complete()
        else:
            self.server_state.total_requests += 1
            self.flow.resume_reading()

    @override
    def shutdown(self) -> None:
        super().shutdown()
        self.loop.call_later(limits.SHUTDOWN_TIMEOUT_SECONDS, self.transport.abort)

    @override
    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._active_cycle = cycle
        super()._start_asgi_task(cycle, app)

    @override
    def _should_upgrade(self) -> bool:
        """Stop uvicorn from dispatching any upgrade request, which `data_received` then parses again."""
        return True

    def _decline_upgrade(self) -> bytes:
        """Reset the parser, and return the current request head without its Upgrade header.

        httptools skips the body of an upgrade request, and Java's HttpClient and `curl --http2` offer h2c with a POST.
        """
        self.parser = httptools.HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # This matches uvicorn's parser.
        request_line = b"%b %b HTTP/%b" % (self.scope["method"].encode(), self.url, self.scope["http_version"].encode())
        header_lines = [b"%b: %b" % (name, value) for name, value in self.headers if name != b"upgrade"]
        return b"\r\n".join([request_line, *header_lines, b"", b""])

    def _is_receiving_head(self) -> bool:
        return self.scope is not None and (self.cycle is None or self.cycle.scope is not self.scope)

    def _check_progress(self, previous_state: object, stalled_check_count: int) -> None:
        """Close the connection once it has waited IO_TIMEOUT_SECONDS for the client in one state.

        Received bytes do not change the state, so a client cannot extend a timeout by sending slowly.
        """
        cycle, unsent_byte_count = self.cycle, self.transport.get_write_buffer_size()
        is_unanswered = cycle is not None and not cycle.response_complete
        is_receiving_body = is_unanswered and cycle.more_body
        is_computing = (bool(self.pipeline) or (is_unanswered and not is_receiving_body)) and not unsent_byte_count
        state = (cycle, self._is_receiving_head(), is_unanswered, len(self.pipeline), unsent_byte_count)
        stalled_check_count = 0 if is_computing or state != previous_state else stalled_check_count + 1
        self._progress_timer: asyncio.TimerHandle = self.loop.call_later(
            limits.IO_TIMEOUT_SECONDS / TIMEOUT_CHECK_COUNT, self._check_progress, state, stalled_check_count
        )
        if stalled_check_count < TIMEOUT_CHECK_COUNT:
            return
        if not unsent_byte_count and (is_receiving_body or self._is_receiving_head()):
            request_part = "body" if is_receiving_body else "head"
            message = f"the request {request_part} was not received within {limits.IO_TIMEOUT_SECONDS:g} s"
            self._reject_request(HTTPStatus.REQUEST_TIMEOUT, message)
        else:
            self.transport.abort()

    def _detect_reset(self) -> None:
        """After EOF, abort if the client has closed its socket, and continue if it has only shut down its write side.

        Both send the same FIN, but only a closed socket answers data with RST. Every response starts with
        STATUS_LINE_PREFIX, so sending those bytes early probes the client without changing the response.
        """
        if self.transport.is_closing() or self.cycle.response_started:
            return
        if self.transport.get_extra_info("socket").getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            self.transport.abort()
            return
        if not self.pipeline and self.cycle.transport is self.transport:
            self.cycle.transport = ProbedTransport(self.transport)  # type: ignore[assignment]
        self.loop.call_later(RESET_POLL_SECONDS, self._detect_reset)

    def _reject_request(self, status: HTTPStatus, message: str) -> None:
        """Send an error for a request that the app cannot answer, and close the connection."""
        if self.transport.is_closing():
            return
        body = encode_error(message)
        headers = f"content-type: application/json\r\ncontent-length: {len(body)}\r\nconnection: close\r\n"
        self.transport.write(f"HTTP/1.1 {status.value} {status.phrase}\r\n{headers}\r\n".encode() + body)
        self.transport.close()


class ProbedTransport:
    """Writes STATUS_LINE_PREFIX immediately, and omits it from the next write."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._sent_prefix = transport, STATUS_LINE_PREFIX
        transport.write(STATUS_LINE_PREFIX)

    def write(self, data: bytes) -> None:
        self._transport.write(data.removeprefix(self._sent_prefix))
        self._sent_prefix = b""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)
