"""Stands between clients and a server on loopback, and lets a test break the line at any request."""

import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Relay:
    """`before` and `after` are asked around each request; a true answer drops the connection."""

    def __init__(self, url):
        self.target = urlsplit(url)
        self.before = self.after = lambda: False
        self.sent = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.relay = self
        self._server.handle_error = lambda *_: None  # A killed client breaks the pipe.
        self.url = f"http://127.0.0.1:{self._server.server_port}{self.target.path}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        relay = self.server.relay
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        relay.sent.append(self.path.encode() + body)
        if relay.before():
            return
        connection = http.client.HTTPConnection(relay.target.netloc, timeout=60)
        connection.request(self.command, self.path, body, dict(self.headers))
        reply = connection.getresponse()
        data = reply.read()
        connection.close()
        if not relay.after():
            self.send_response(reply.status)
            self.send_header("Content-Type", reply.getheader("Content-Type", "text/plain"))
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    do_POST = do_DELETE = do_GET
