"""Tests of the Host and Origin checks, the size limits, and the `serve` command."""

import http.client
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import pytest

import multicue
from multicue.server import create_app, limits, runner
from tests.helpers.serving import Client, run_serve_command, serve_app


@pytest.fixture(scope="module")
def client(model):
    with serve_app(create_app(model)) as client:
        yield client


def get_status_for_host(client, host):
    return client.get("api/health", headers={"Host": host}).status_code


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:1", "[::1]:8000", "192.0.2.7"])
def test_accepts_localhost_and_ip_addresses(client, host):
    assert get_status_for_host(client, host) == 200


@pytest.mark.parametrize("host", ["other.test", "localhost.other.test", "127.0.0.1.other.test", "localhost@a.test", ""])
@pytest.mark.parametrize("path", ["", "api/health", "words?ml=dark"])
def test_rejects_unknown_host(client, host, path):
    response = client.get(path, headers={"Host": host})
    assert (response.status_code, "--allow-host" in response.text) == (421, True)


def test_allow_hosts_extends_allowlist(model):
    with serve_app(create_app(model, allow_hosts=["Words.test:8080"])) as client:
        assert [get_status_for_host(client, host) for host in ("words.test", "localhost", "other.test")] == [
            200,
            200,
            421,
        ]
    with serve_app(create_app(model, allow_hosts=["*"])) as client:
        assert get_status_for_host(client, "other.test") == 200


def get_allowed_origin(client, origin, method="GET"):
    headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
    return client.request(method, "api/find?cues=dark", headers=headers).headers.get("Access-Control-Allow-Origin")


@pytest.mark.parametrize("method", ["GET", "OPTIONS"])
def test_cors_headers_require_allowed_origin(client, model, method):
    assert get_allowed_origin(client, "https://editor.test", method) is None
    with serve_app(create_app(model, allow_origins=["https://Editor.test:443/"])) as cors_client:
        assert get_allowed_origin(cors_client, "https://editor.test", method) == "https://editor.test"
        assert get_allowed_origin(cors_client, "https://other.test", method) is None


@pytest.mark.parametrize(
    "arguments",
    [
        {"allow_origins": ["editor.test"]},
        {"allow_origins": "https://editor.test"},
        {"allow_hosts": ["https://words.test"]},
        {"offensive": "false"},
        {"method": "ets"},
        {"request_timeout": 0},
        {"request_timeout": float("nan")},
    ],
)
def test_invalid_settings_fail_at_startup(model, arguments):
    with pytest.raises(multicue.ArgumentError):
        create_app(model, **arguments)


@pytest.mark.parametrize(
    ("make_request", "limit", "status"),
    [
        (lambda n: ("GET", f"api/find?cues=dark&k={n}", {}), limits.MAX_K, 400),
        (lambda n: ("POST", "api/find", {"json": [{"cues": "dark", "k": n}]}), limits.MAX_K, 400),
        (lambda n: ("GET", f"words?ml=dark&max={n}", {}), limits.MAX_K, 400),
        (lambda n: ("GET", f"api/find?cues=dark&explain=1&k={n}", {}), limits.MAX_EXPLAINED_WORDS, 400),
        (lambda n: ("GET", "words?" + "sp=*&" * n, {}), limits.MAX_CONSTRAINTS, 400),
        (lambda n: ("GET", "api/find?" + "&" * n, {}), limits.MAX_QUERY_STRING_BYTES, 414),
        (lambda n: ("POST", "api/find", {"json": [["dark"]] * n}), limits.MAX_BATCH_SIZE, 400),
        (lambda n: ("POST", "api/find", {"data": b"[]".ljust(n)}), limits.MAX_BODY_BYTES, 413),
        (lambda n: ("POST", "api/find", {"data": iter([b"[]".ljust(n)])}), limits.MAX_BODY_BYTES, 413),
        (
            lambda n: ("POST", "api/find", {"json": [{"k": 1000}] * (n // 1000) + [{"k": n % 1000}]}),
            limits.MAX_BATCH_WORDS,
            400,
        ),
    ],
)
def test_limits_are_inclusive(client, make_request, limit, status):
    at_limit_response, over_limit_response = (
        client.request(method, path, **arguments) for method, path, arguments in map(make_request, (limit, limit + 1))
    )
    assert (at_limit_response.status_code, over_limit_response.status_code) == (200, status)
    assert str(limit) in over_limit_response.text.replace(",", "")


def open_connection(url):
    return closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60))


def test_rejects_large_body_by_content_length(client):
    with open_connection(client.url) as connection:
        connection.request("POST", "/api/find", headers={"Content-Length": str(10**12)})
        assert connection.getresponse().status == 413


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("GET", "api/find?cues=slow+to+answer", None),
        ("GET", "api/find?cues=slow&define=1", None),
        ("POST", "api/find", [{"cues": "slow"}]),
        ("GET", "words?ml=slow", None),
    ],
)
def test_slow_query_does_not_block_other_requests(model, method, path, body):
    has_started, can_finish = threading.Event(), threading.Event()

    class BlockingModel(multicue.Model):
        def find(self, cues, k, **options):
            if "slow" in cues:
                has_started.set()
                assert can_finish.wait(30)
            return super().find(cues, k, **options)

    with (
        serve_app(create_app(BlockingModel(model.path), request_timeout=60)) as client,
        Client(client.url) as other_client,
        ThreadPoolExecutor() as executor,
    ):
        slow_response = executor.submit(other_client.request, method, path, json=body)
        assert has_started.wait(30)
        assert client.get_json("api/find", cues="dark")["suggestions"]
        assert client.get_json("api/find", cues="the dark of a cup")["suggestions"]
        can_finish.set()
        assert slow_response.result().status_code == 200


def test_file_error_is_logged_without_sending_path(model, caplog):
    closed_model = multicue.load(model.path)
    with serve_app(create_app(closed_model)) as client:
        closed_model.close()
        response = client.get("api/find?cues=dark")
    assert (response.status_code, model.path.name in response.text, model.path.name in caplog.text) == (
        500,
        False,
        True,
    )


def test_logged_exception_omits_message():
    try:
        {}["a secret".upper()]
    except KeyError:
        log_text = runner.RedactingFormatter().formatException(sys.exc_info())
    assert ("KeyError" in log_text, __file__ in log_text, "SECRET" in log_text) == (True, True, False)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("stop_signal", [signal.SIGTERM, signal.SIGINT])
def test_command_binds_loopback_logs_nothing_and_drains_requests(model, stop_signal):
    with (
        run_serve_command("-i", model.path, "--pattern", "m*") as (process, url),
        open_connection(url) as active_connection,
    ):
        assert url.startswith("http://127.0.0.1:")
        body = b'[{"cues": "dark beans", "k": 1}]'
        active_connection.request("POST", "/api/find", body[:5], {"Content-Length": str(len(body))})
        with open_connection(url) as idle_connection:
            idle_connection.request("GET", "/api/find?cues=secret&k=-1")
            assert b"error" in idle_connection.getresponse().read()
            process.send_signal(stop_signal)
            assert idle_connection.sock.recv(1) == b""  # The server has started to shut down.
        active_connection.send(body[5:])
        assert b'"mocha"' in active_connection.getresponse().read()
        assert (process.wait(30), process.stdout.read()) == (0, "")


def test_port_in_use_prints_one_line(cli, model):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        status, _, message = cli("serve", "-i", model.path, "--port", listener.getsockname()[1])
    assert (status, message.count("\n"), "cannot listen" in message) == (2, 1, True)


def test_missing_extra_prints_install_command():
    script = "import sys; sys.modules['starlette'] = None; from multicue.cli import main; sys.exit(main(['serve']))"
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (process.returncode, process.stderr.count("\n"), "'.[serve]'" in process.stderr) == (1, 1, True)


@pytest.mark.parametrize(
    ("allow_origins", "headers", "status"),
    [
        ([], {}, 200),
        ([], {"Origin": "http://localhost:8000"}, 200),
        ([], {"Origin": "https://proxy.test", "Sec-Fetch-Site": "same-origin"}, 200),
        ([], {"Origin": "https://other.test"}, 403),
        ([], {"Origin": "null"}, 403),
        ([], {"Origin": "http://localhost:3000"}, 403),
        ([], {"Origin": "https://localhost:8000", "Sec-Fetch-Site": "cross-site"}, 403),
        (["https://editor.test"], {"Origin": "https://editor.test", "Sec-Fetch-Site": "cross-site"}, 200),
        (["https://editor.test"], {"Origin": "https://other.test"}, 403),
        (["*"], {"Origin": "https://other.test"}, 200),
    ],
)
def test_cross_origin_post_requires_allowed_origin(model, allow_origins, headers, status):
    with serve_app(create_app(model, allow_hosts=["*"], allow_origins=allow_origins)) as client:
        headers = {"Host": "localhost:8000", "Content-Type": "text/plain"} | headers
        response = client.post("api/find", data=b'[["dark"]]', headers=headers)
    assert (response.status_code, "--allow-origin" in response.text) == (status, status == 403)


@pytest.mark.parametrize("root_path", ["words", "https://example.org/words", "/a b", "//words"])
def test_rejects_invalid_root_path(cli, model, root_path):
    status, _, message = cli("serve", "-i", model.path, "--port", 0, "--root-path", root_path)
    assert (status, "--root-path must be" in message) == (2, True)
