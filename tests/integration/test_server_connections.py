"""Tests of I/O timeouts, protocol upgrades, half-closed connections and HTTP/1.0."""

import json
import select
import shutil
import socket
import subprocess
import threading
import time

import pytest
from starlette.responses import Response

import multicue
from multicue.server import create_app, limits
from multicue.server.connection import HttpConnection
from tests.helpers.serving import TIMEOUT_SECONDS, read_response, read_until_closed, send_raw_request, serve_app

BODY = b'[{"cues": "dark beans", "k": 1}]'
POST_HEAD = b"POST /api/find HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n" % len(BODY)
UPGRADE_HEADERS = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"


def format_get(target, version="1.1"):
    return f"GET {target} HTTP/{version}\r\nHost: localhost\r\n\r\n".encode()


@pytest.fixture(scope="module")
def client(model):
    class SlowModel(multicue.Model):
        def find(self, cues, k, **options):
            time.sleep(0.6 if "slow" in cues else 0)  # 0.6 s exceeds the disconnect probe interval.
            return super().find(cues, k, **options)

    with serve_app(create_app(SlowModel(model.path), request_timeout=60)) as client:
        yield client


@pytest.fixture(scope="module")
def expected_body(client):
    response = client.post("api/find", data=BODY)
    assert response.json()[0]["suggestions"]
    return response.content


@pytest.fixture
def short_io_timeout(monkeypatch):
    monkeypatch.setattr(limits, "IO_TIMEOUT_SECONDS", 0.3)


@pytest.mark.usefixtures("short_io_timeout")
@pytest.mark.parametrize(
    ("data", "statuses"),
    [
        (b"", []),
        (b"GET /api/hea", [b"408"]),
        (POST_HEAD, [b"408"]),
        (POST_HEAD + b"\r\n" + BODY[:5], [b"408"]),
        (format_get("/api/health"), [b"200"]),
        (format_get("/api/health") + b"GET /", [b"200", b"408"]),
        (b"GET /api/health HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n", [b"200"]),
        (format_get("/api/find?cues=slow+query"), [b"200"]),
    ],
)
def test_stalled_connection_is_closed(client, data, statuses):
    with send_raw_request(client.url, data) as connection:
        assert [response[:3] for response in read_until_closed(connection).split(b"HTTP/1.1 ")[1:]] == statuses


@pytest.mark.usefixtures("short_io_timeout")
@pytest.mark.parametrize(
    "data", [b"GET / HTTP/1.1\r\nX: ", b"POST /api/find HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n\r\n"]
)
def test_sending_slowly_does_not_extend_timeout(client, data):
    with send_raw_request(client.url, data) as connection:
        for _ in range(1000):
            if select.select([connection], [], [], 0.02)[0]:
                break
            connection.sendall(b"a")
        else:
            pytest.fail("expected status 408 within 1,000 one-byte writes, but received no response")
        assert read_response(connection)[0] == 408


def test_rejects_oversized_head(client):
    with send_raw_request(client.url, b"GET / HTTP/1.1\r\nX: ") as connection:
        while not select.select([connection], [], [], 0.1)[0]:
            connection.sendall(b"a" * (limits.MAX_HEAD_BYTES // 3))
        assert read_response(connection)[0] == 431


@pytest.mark.parametrize(
    "parts",
    [
        [POST_HEAD + UPGRADE_HEADERS + b"\r\n" + BODY],
        [POST_HEAD + UPGRADE_HEADERS + b"\r\n", BODY],
        [POST_HEAD, UPGRADE_HEADERS + b"\r\n" + BODY[:5], BODY[5:]],
        [
            b"POST /api/find HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n" + UPGRADE_HEADERS,
            b"\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(BODY), BODY),
        ],
    ],
)
def test_upgrade_is_declined_without_losing_body(client, expected_body, parts, caplog):
    with send_raw_request(client.url, b"") as connection:
        for _ in range(2):  # The second request tests connection reuse.
            for part in parts:
                connection.sendall(part)
                time.sleep(0.02)
            assert read_response(connection) == (200, expected_body)
    assert not caplog.records


@pytest.mark.skipif(shutil.which("curl") is None, reason="needs curl")
def test_curl_posts_with_http2_flag(client, expected_body):
    command = ["curl", "-q", "--silent", "--noproxy", "*", "--http2", "--data", BODY, client.url + "api/find"]
    assert subprocess.check_output(command) == expected_body


@pytest.mark.parametrize("data", [b"CONNECT localhost:80 HTTP/1.1\r\nHost: localhost\r\n\r\n", b"not HTTP\r\n\r\n"])
def test_rejects_invalid_http(client, data):
    with send_raw_request(client.url, data) as connection:
        assert read_response(connection)[0] == 400


@pytest.mark.parametrize(
    "data",
    [
        format_get("/api/find?cues=dark&cues=beans"),
        format_get("/api/find?cues=the+dark+beans"),
        format_get("/api/find?cues=slow+dark&define=1"),
        format_get("/api/find?cues=slow+dark&define=1", "1.0"),
        POST_HEAD + b"\r\n" + BODY,
    ],
)
def test_half_closed_client_receives_response(client, data):
    with send_raw_request(client.url, data) as connection:
        connection.shutdown(socket.SHUT_WR)
        head, _, body = read_until_closed(connection).partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 200 OK\r\n")
    assert "'word'" in repr(json.loads(body))


def test_half_closed_client_receives_pipelined_responses(client):
    with send_raw_request(client.url, format_get("/api/find?cues=slow+dark&define=1") * 2) as connection:
        connection.shutdown(socket.SHUT_WR)
        assert [part[:6] for part in read_until_closed(connection).split(b"HTTP/1.1 ")] == [b"", b"200 OK", b"200 OK"]


def test_http_1_0_needs_no_host(client):
    with send_raw_request(client.url, b"GET /api/health HTTP/1.0\r\n\r\n") as connection:
        status, body = read_response(connection)
    assert (status, json.loads(body)["status"]) == (200, "ok")


@pytest.mark.usefixtures("short_io_timeout")
def test_connection_that_does_not_read_is_closed(monkeypatch, caplog):
    is_closed, connection_lost = threading.Event(), HttpConnection.connection_lost
    monkeypatch.setattr(HttpConnection, "connection_lost", lambda *args: (connection_lost(*args), is_closed.set()))
    large_response = Response(bytes(32 * 1024 * 1024))  # 32 MiB exceeds the socket buffer sizes.
    with serve_app(large_response) as client, send_raw_request(client.url, format_get("/") * 3):
        assert is_closed.wait(TIMEOUT_SECONDS)
    assert not caplog.records
