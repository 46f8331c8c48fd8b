"""Tests the server behind nginx, which terminates TLS and strips a path prefix. Both listen on loopback."""

import shutil
import socket
import subprocess
import time
from urllib.parse import urljoin

import pytest

from tests.helpers.serving import TIMEOUT_SECONDS, Client, run_serve_command

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
NGINX_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    server {
        listen 127.0.0.1:%(port)d ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        location /words/ { proxy_pass %(upstream)s; proxy_redirect off; }
    }
}
"""
CERTIFICATE_COMMAND = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out certificate.pem"
    " -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1 -addext keyUsage=digitalSignature,keyCertSign"
)

pytestmark = pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="needs nginx and openssl")


def wait_until_listening(process, pid_path):
    """Wait until `pid_path` exists. nginx creates it after binding its sockets."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not pid_path.exists():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def client(model, tmp_path_factory):
    directory = tmp_path_factory.mktemp("nginx")
    subprocess.run(CERTIFICATE_COMMAND.split(), cwd=directory, check=True, capture_output=True)
    with run_serve_command("-i", model.path, "--root-path", "/words/") as (_, upstream_url):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        (directory / "nginx.conf").write_text(NGINX_CONFIG % {"port": port, "upstream": upstream_url})
        with (
            subprocess.Popen([NGINX, "-p", directory, "-c", "nginx.conf", "-e", "stderr"]) as nginx,
            Client(f"https://127.0.0.1:{port}/words/") as client,
        ):
            try:
                wait_until_listening(nginx, directory / "nginx.pid")
                client.verify = str(directory / "certificate.pem")
                yield client
            finally:
                nginx.terminate()


def test_routes_work_under_prefix(client):
    assert client.get_json("api/find", cues=["dark", "beans"])["suggestions"]
    assert client.get_json("words", ml="dark")
    assert "error" in client.get("api/nothing").json()
    assert [client.get(path).status_code for path in ("", "page/main.js")] == [200, 200]


def test_openapi_server_url_is_public_url(client):
    [server] = client.get_json("api/openapi.json")["servers"]
    assert urljoin(client.url + "api/openapi.json", server["url"]) + "/" == client.url


@pytest.mark.parametrize("path", ["api/health", "api/find?cues=caf%C3%A9+dark", "words?ml=dark"])
def test_redirect_preserves_scheme_host_and_prefix(client, path):
    route, separator, query_string = path.partition("?")
    response = client.get(f"{route}/{separator}{query_string}", allow_redirects=False)
    assert (response.status_code, urljoin(response.url, response.headers["location"])) == (307, client.url + path)


def test_same_origin_post_is_accepted(client):
    headers = {"Origin": client.url.removesuffix("/words/"), "Sec-Fetch-Site": "same-origin"}
    assert client.post("api/find", json=[["dark"]], headers=headers).json()[0]["suggestions"]
