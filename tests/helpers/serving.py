"""Runs an app on a real server, on a free loopback port."""

import http.client
import re
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from urllib.parse import urljoin, urlsplit

import requests

from multicue.server import runner

TIMEOUT_SECONDS = 60


class Client(requests.Session):
    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False  # Ignore the proxy variables of the environment.

    def request(self, method, path, **arguments):
        return super().request(method, urljoin(self.url, path), **arguments | {"timeout": TIMEOUT_SECONDS})

    def get_json(self, path, **parameters):
        response = self.get(path, params=parameters)
        assert response.status_code == 200, response.text
        return response.json()


@contextmanager
def serve_app(app):
    server = runner.create_server(app)
    with runner.create_listener("127.0.0.1", 0) as listener, Client(runner.get_url(listener)) as client:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def run_serve_command(*flags):
    """Start `multicue serve` with `flags`, and yield its process and its URL."""
    arguments = [sys.executable, "-m", "multicue", "serve", "--port", "0", *map(str, flags)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


def send_raw_request(url, data):
    """Connect to the server at `url`, send `data`, and return the socket."""
    address = urlsplit(url)
    connection = socket.create_connection((address.hostname, address.port), TIMEOUT_SECONDS)
    connection.sendall(data)
    return connection


def read_response(connection):
    """Return the status and the body of the next HTTP response on `connection`."""
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.read()


def read_until_closed(connection):
    with connection.makefile("rb") as stream:
        return stream.read()
