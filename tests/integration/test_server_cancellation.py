"""Tests that a request is canceled on timeout, client disconnect and server shutdown."""

import json
import os
import signal
import threading
import time
from types import SimpleNamespace

import pytest

import multicue
from multicue.server import create_app, deadline, limits
from tests.helpers.serving import TIMEOUT_SECONDS, read_response, run_serve_command, send_raw_request, serve_app

BATCH_SIZE = 1000


def format_post(batch, version="1.1"):
    body = json.dumps(batch)
    return f"POST /api/find HTTP/{version}\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


@pytest.fixture
def worker(monkeypatch):
    """Return a spy that records a request thread's finder calls and sets `has_finished` when it returns."""
    worker = SimpleNamespace(calls=[], has_started=threading.Event(), has_finished=threading.Event())
    run_in_thread = deadline.Deadline.run_in_thread

    def run_and_signal(self, function):
        def call_function():
            try:
                return function()
            finally:
                worker.has_finished.set()

        return run_in_thread(self, call_function)

    monkeypatch.setattr(deadline.Deadline, "run_in_thread", run_and_signal)
    return worker


def patch_method(monkeypatch, finder, name, worker, delay):
    """Patch the method `name` of `finder` to append to `worker.calls` and call `delay` before it runs."""
    method = getattr(finder, name)

    def call_with_delay(*arguments, **options):
        worker.calls.append(name)
        worker.has_started.set()
        delay()
        return method(*arguments, **options)

    monkeypatch.setattr(finder, name, call_with_delay)


@pytest.mark.parametrize(
    ("method_name", "path", "batch"),
    [
        ("find", "api/find", [["dark"]] * BATCH_SIZE),
        ("define", "api/find?cues=dark&k=1000&define=true", None),
        ("explain", "api/find?cues=dark&k=100&explain=true", None),
        ("explain", "api/explain?cues=dark&word=night", None),
        ("find", "words?ml=dark&sl=nite&rel_trg=moon", None),
        ("entry", "words?sp=a*&md=d", None),
        ("complete", "sug?s=a", None),
    ],
)
def test_timeout_returns_503_and_stops_thread(english, monkeypatch, worker, method_name, path, batch):
    finder, can_continue = multicue.Model(english.path), threading.Event()
    with serve_app(create_app(finder, request_timeout=1)) as client:
        patch_method(monkeypatch, finder, method_name, worker, lambda: can_continue.wait(TIMEOUT_SECONDS))
        response = client.request("POST" if batch else "GET", path, json=batch)
        can_continue.set()
        assert (response.status_code, "timeout of 1 s" in response.text) == (503, True)
        assert worker.has_finished.wait(TIMEOUT_SECONDS)
    assert worker.calls == [method_name]


@pytest.mark.parametrize("version", ["1.1", "1.0"])
def test_disconnect_stops_thread(model, monkeypatch, worker, caplog, version):
    finder = multicue.Model(model.path)
    patch_method(monkeypatch, finder, "find", worker, lambda: time.sleep(0.02))
    with serve_app(create_app(finder, request_timeout=600)) as client:
        with send_raw_request(client.url, format_post([["dark"]] * BATCH_SIZE, version)):
            assert worker.has_started.wait(TIMEOUT_SECONDS)
        assert worker.has_finished.wait(TIMEOUT_SECONDS)
    assert len(worker.calls) < BATCH_SIZE
    assert not caplog.records


def test_shutdown_stops_thread(model, monkeypatch, worker, caplog):
    monkeypatch.setattr(limits, "SHUTDOWN_TIMEOUT_SECONDS", 0.2)
    finder = multicue.Model(model.path)
    patch_method(monkeypatch, finder, "find", worker, lambda: time.sleep(0.02))
    with serve_app(create_app(finder, request_timeout=600)) as client:
        connection = send_raw_request(client.url, format_post([["dark"]] * BATCH_SIZE))
        assert worker.has_started.wait(TIMEOUT_SECONDS)
    with connection:
        assert worker.has_finished.wait(TIMEOUT_SECONDS)
    assert len(worker.calls) < BATCH_SIZE
    assert not caplog.records


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_sigterm_exits_despite_stalled_upload(model):
    with (
        run_serve_command("-i", model.path) as (process, url),
        send_raw_request(url, format_post([["dark"]])[:-1]),
        send_raw_request(url, format_post([["dark"]])) as complete_request,
    ):
        assert read_response(complete_request)[0] == 200
        process.send_signal(signal.SIGTERM)
        assert (process.wait(TIMEOUT_SECONDS), process.stdout.read()) == (0, "")
