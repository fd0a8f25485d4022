"""Proxies and private certificates, with real handshakes on loopback."""

import os
import ssl
import sys
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
from support.fake_office import INTERNAL_HOST, Gateway, PrivateCa, http_connect, socks5, tls
from support.fake_service import FakeService

from cogniz_hooks.sync.backends import http
from cogniz_hooks.sync.backends.base import Unreachable
from cogniz_hooks.system.network import plain_proxy_settings, proxy_for

INTERNAL = f"https://{INTERNAL_HOST}"
ODD_ENTRIES = "fd00::/8, [::1]:80,<local>,,10.0.0.0/8 *.corp,http://,:::,a:b:c/99,é"


class Echo(FakeService):
    def answer(self, request):
        return 200, {"path": request.path}


@pytest.fixture(autouse=True)
def no_settings(monkeypatch, scratch_environment):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def ca(tmp_path_factory):
    return PrivateCa(tmp_path_factory.mktemp("ca"))


@pytest.fixture
def gateway():
    with ExitStack() as stack:
        yield lambda greet, to_port: stack.enter_context(Gateway(greet, to_port))


@pytest.fixture
def site(ca, gateway):
    with Echo() as echo:
        yield gateway(tls(ca), echo.port)


def fetch(url):
    with closing(http.Http(url, {})) as client:
        return client.request("GET", "/ping").data["path"]


@pytest.mark.parametrize(
    "variable, prefix, greet",
    [
        ("ALL_PROXY", "socks5://", socks5),
        ("all_proxy", "socks://", socks5),
        ("HTTPS_PROXY", "socks5h://dana:p%40ss@", socks5),
        ("https_proxy", "", http_connect),
    ],
)
def test_a_server_is_reached_through_a_proxy(monkeypatch, ca, gateway, site, variable, prefix, greet):
    proxy = gateway(greet, site.port)
    monkeypatch.setenv(variable, f"{prefix}127.0.0.1:{proxy.port}")
    monkeypatch.setenv("NO_PROXY", ODD_ENTRIES)
    monkeypatch.setenv("SSL_CERT_FILE", str(ca.file))
    assert fetch(INTERNAL) == "/ping"
    assert proxy.asked_for == [INTERNAL_HOST]


@pytest.mark.parametrize(
    "greet",
    [
        lambda client, _: None,
        lambda client, _: client.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n"),
        lambda client, _: client.recv(100) and client.recv(100),
        socks5,
    ],
    ids=["hangs up", "speaks HTTP", "is silent", "refuses the password"],
)
def test_a_failing_proxy_is_named_without_its_password(monkeypatch, gateway, site, greet):
    monkeypatch.setattr(http, "REPLY_SECONDS", 0.3)
    monkeypatch.setenv("ALL_PROXY", f"socks5://dana:hunter2@127.0.0.1:{gateway(greet, site.port).port}")
    with pytest.raises(Unreachable, match=r"the proxy socks5://127.0.0.1:\d+ in ALL_PROXY") as raised:
        fetch(INTERNAL)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "value",
    ["socks4://127.0.0.1:9", "http://", "127.0.0.1:port", "http://[::1", "dana:1/hunter2@127.0.0.1:9"],
)
def test_an_unusable_proxy_setting_is_explained(monkeypatch, value):
    monkeypatch.setenv("HTTPS_PROXY", value)
    with pytest.raises(Unreachable, match="HTTPS_PROXY cannot be used") as raised:
        http.Http(INTERNAL, {})
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "url, entries, is_direct",
    [
        ("https://[2001:db8::7]", "2001:db8::/32", True),
        ("https://[2001:db8::7]:8443", "[2001:db8::7]:8443", True),
        ("https://192.0.2.7", "fd00::/8,192.0.2.0/24", True),
        ("https://192.0.2.7", "192.0.*", True),
        ("https://a.corp.example", ".CORP.example", True),
        ("https://a.corp.example", "*", True),
        ("http://127.0.0.1:8", "", True),
        ("http://team.localhost", "", True),
        ("https://acorp.example", "corp.example", False),
        ("https://a.corp.example", "corp.example:8443", False),
        ("https://192.0.2.7", ODD_ENTRIES, False),
    ],
)
def test_no_proxy_exempts_what_it_names(monkeypatch, url, entries, is_direct):
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:9")
    monkeypatch.setenv("NO_PROXY", entries)
    assert (proxy_for(url) is None) == is_direct


def test_an_unknown_ca_is_refused_with_advice(site):
    with pytest.raises(Unreachable, match=r"is not trusted.*system's store"):
        fetch(f"https://localhost:{site.port}")


def test_a_trusted_certificate_for_another_name_is_refused(monkeypatch, ca, site):
    monkeypatch.setenv("SSL_CERT_FILE", str(ca.file))
    with pytest.raises(Unreachable, match="name that it was issued for"):
        fetch(f"https://127.0.0.1:{site.port}")


def test_a_ca_in_ssl_cert_dir_is_trusted(monkeypatch, ca, site):
    monkeypatch.setenv("SSL_CERT_DIR", str(ca.file.parent))
    assert fetch(f"https://localhost:{site.port}") == "/ping"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the store is not a file")
def test_a_ca_in_the_systems_store_is_trusted(monkeypatch, ca, site):
    nowhere = ssl.get_default_verify_paths()._replace(cafile=None, capath=None)
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: nowhere)
    monkeypatch.setattr("truststore._openssl._CA_FILE_CANDIDATES", [str(ca.file)])
    assert fetch(f"https://localhost:{site.port}") == "/ping"


def test_a_missing_ssl_cert_file_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    with pytest.raises(Unreachable, match=r"SSL_CERT_FILE names .*gone\.pem"):
        http.Http(INTERNAL, {})


def test_the_proxy_variables_are_put_back_after_a_download(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks://127.0.0.1:9")
    before = dict(os.environ)
    with plain_proxy_settings(INTERNAL):
        assert os.environ["all_proxy"] == "socks5://127.0.0.1:9"  # noqa: SIM112
    assert dict(os.environ) == before


def in_the_office(project, ca, proxy):
    project.env |= {
        "HTTPS_PROXY": f"socks://127.0.0.1:{proxy.port}",
        "NO_PROXY": ODD_ENTRIES,
        "SSL_CERT_FILE": str(ca.file),
    }


def test_a_memory_is_synced_through_socks_and_tls(project, server, ca, gateway):
    in_the_office(project, ca, gateway(socks5, gateway(tls(ca), urlsplit(server.url).port).port))
    project.env |= {"COGNIZ_API_KEY": server.key, "COGNIZ_API_URL": INTERNAL}
    project.remember("Retries cap at sixty seconds")
    project.cli("sync")
    assert "sixty seconds" in str(server.rows)


class Hub(FakeService):
    def answer(self, request):
        return 200, b"weights"


def test_the_model_is_downloaded_through_socks_and_tls(project, ca, gateway):
    pytest.importorskip("huggingface_hub")
    with Hub() as hub:
        hub.headers = {"X-Repo-Commit": "a" * 40, "ETag": '"abc"'}
        in_the_office(project, ca, gateway(socks5, gateway(tls(ca), hub.port).port))
        script = "from cogniz_hooks.search import sentence_model; sentence_model.download()"
        done = project.run([sys.executable, "-c", script], HF_HUB_OFFLINE="0", HF_ENDPOINT=INTERNAL)
    assert done.returncode == 0, done.stderr.decode()
    assert [path.read_text() for path in project.machine.home.rglob("*.onnx")] == ["weights"]
