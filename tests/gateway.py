"""A gateway in front of the real engine, through which a test watches or disturbs its traffic."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from engine.refusals import EngineError

ThreadingHTTPServer.request_queue_size = 128


@contextmanager
def gateway(engine, intercept, tls=None):
    """`intercept` may answer a request itself, with a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            answer = intercept(self, body)
            if not answer:
                payload = body if "_bulk" in self.path else json.loads(body or "null")
                try:
                    answer = 200, engine.request(self.command, self.path, payload)
                except EngineError as error:
                    answer = error.status, {"error": {"type": "passed on", "reason": str(error)}}
            with suppress(ConnectionError):  # The client may have given up.
                self.send_response(answer[0])
                self.send_header("content-type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(answer[1]).encode())

        do_GET = do_POST = do_PUT = do_DELETE = handle_any  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
