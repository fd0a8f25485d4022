"""An office's network on loopback: a private CA, a server behind TLS, and proxies that really relay."""

import select
import socket
import ssl
import threading
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from socketserver import BaseRequestHandler, ThreadingTCPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

# No resolver knows this name, so only a proxy can lead to it.
INTERNAL_HOST = "memory.invalid"
_PEM = serialization.Encoding.PEM


class PrivateCa:
    def __init__(self, folder):
        ca_key, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
        signing = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
        ca = _certificate("Office CA", ca_key, ca_key, x509.BasicConstraints(True, None), signing)
        names = x509.SubjectAlternativeName([x509.DNSName("localhost"), x509.DNSName(INTERNAL_HOST)])
        self.file = folder / "trusted" / "office.pem"
        self.file.parent.mkdir()
        self.file.write_bytes(ca.public_bytes(_PEM))
        secret = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        chain = folder / "server.pem"
        chain.write_bytes(secret + _certificate("server", key, ca_key, names).public_bytes(_PEM))
        self.server_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.server_context.load_cert_chain(chain)


def _certificate(subject, key, ca_key, *extensions):
    now = datetime.now(timezone.utc)
    builder = x509.CertificateBuilder(
        issuer_name=x509.Name.from_rfc4514_string("CN=Office CA"),
        subject_name=x509.Name.from_rfc4514_string(f"CN={subject}"),
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
    )
    builder = builder.not_valid_before(now - timedelta(days=1)).not_valid_after(now + timedelta(days=1))
    for extension in extensions:
        builder = builder.add_extension(extension, critical=True)
    builder = builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
    issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key())
    return builder.add_extension(issuer, False).sign(ca_key, hashes.SHA256())


class Gateway(ThreadingTCPServer):
    """Relays each connection to one loopback port, after `greet` has done a handshake on it."""

    daemon_threads = True

    def __init__(self, greet, to_port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.greet = greet
        self.to_port = to_port
        self.port = self.server_address[1]
        self.asked_for = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Relay(BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.to_port)) as far:
            near = self.server.greet(self.request, self.server.asked_for)
            while near:
                ready = select.select([near, far], [], [])[0][0]
                if not (data := ready.recv(65536)):
                    return
                (far if ready is near else near).sendall(data)


def tls(ca):
    return lambda client, asked_for: ca.server_context.wrap_socket(client, server_side=True)


def socks5(client, asked_for):
    if 2 in client.recv(300)[2:]:
        client.sendall(b"\x05\x02")
        is_right = client.recv(600) == b"\x01\x04dana\x04p@ss"
        client.sendall(b"\x01\x00" if is_right else b"\x01\x01")
    else:
        client.sendall(b"\x05\x00")
    asked_for.append(client.recv(300)[5:-2].decode())
    client.sendall(b"\x05\x00\x00\x01" + bytes(6))
    return client


def http_connect(client, asked_for):
    asked_for.append(client.recv(4096).split()[1].decode().partition(":")[0])
    client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    return client
