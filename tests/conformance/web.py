"""All that a client can reach: canaries over HTTP, and a model that only says "ok"."""

import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from canary import answer, is_handshake

# The network namespace is private, so any port is free.
PORT = 8931
URL = f"http://127.0.0.1:{PORT}"
STREAM_IDLE_SECONDS = 30

handshakes: list[dict[str, Any]] = []
streams: dict[str, queue.Queue[object]] = {}


class Handler(BaseHTTPRequestHandler):
    """/NAME/mcp is streamable HTTP and /NAME/sse the older transport. /v1 and /v1beta are OpenAI's and Google's API."""

    def log_message(self, *_: object) -> None:
        pass

    def route(self) -> tuple[str, str]:
        name, _, rest = self.path[1:].partition("/")
        return name, rest.partition("?")[0]

    def send(self, status: int, text: str = "", kind: str = "application/json") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_DELETE(self) -> None:
        self.send(405)

    def do_GET(self) -> None:
        name, rest = self.route()
        if rest != "sse":
            return self.send(405 if rest == "mcp" else 404)
        stream = streams[name] = queue.Queue()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        try:
            self.wfile.write(f"event: endpoint\ndata: /{name}/post\n\n".encode())
            while True:
                reply = stream.get(timeout=STREAM_IDLE_SECONDS)
                self.wfile.write(f"event: message\ndata: {json.dumps(reply)}\n\n".encode())
        except (OSError, queue.Empty):
            pass

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        match self.route():
            case "v1", _:
                turn = {"role": "assistant", "content": "ok"}
                choice = {"index": 0, "finish_reason": "stop", "message": turn, "delta": turn}
                reply = {"id": "1", "object": "chat.completion", "model": "none", "created": 0, "choices": [choice]}
                self.say(reply, is_stream=json.loads(body).get("stream", False))
            case "v1beta", call:
                candidate = {"content": {"role": "model", "parts": [{"text": "ok"}]}, "finishReason": "STOP"}
                self.say({"candidates": [candidate]}, is_stream="stream" in call)
            case name, "mcp" | "post" as rest:
                self.serve_canary(name, json.loads(body), is_sse=rest == "post")
            case _, rest:
                self.send(405 if rest == "sse" else 404)

    def say(self, reply: object, is_stream: bool) -> None:
        if is_stream:
            self.send(200, f"data: {json.dumps(reply)}\n\n", "text/event-stream")
        else:
            self.send(200, json.dumps(reply))

    def serve_canary(self, name: str, message: dict[str, object], is_sse: bool) -> None:
        if is_handshake(message):
            headers = {header.lower(): value for header, value in self.headers.items()}
            handshakes.append({"name": name, "headers": headers, "query": self.path.partition("?")[2]})
        reply = answer(message)
        if reply and not is_sse:
            return self.send(200, json.dumps(reply))
        if reply:
            streams[name].put(reply)
        self.send(202)


class Server(ThreadingHTTPServer):
    # A client may open every server of a large file at once.
    request_queue_size = 512

    def handle_error(self, *_: object) -> None:
        """Clients are ended in the middle of requests."""


def start() -> None:
    threading.Thread(target=Server(("127.0.0.1", PORT), Handler).serve_forever, daemon=True).start()
