"""The smallest MCP server. Run as `canary-NAME`, it logs how it was started and whether a client shook hands."""

import json
import os
import sys


def answer(message: dict[str, object]) -> dict[str, object] | None:
    """The reply to a request. A notification has none."""
    if "method" not in message or "id" not in message:
        return None
    reply = {"jsonrpc": "2.0", "id": message["id"]}
    match message:
        case {"method": "initialize", "params": {"protocolVersion": version}}:
            about = {"name": "canary", "version": "1"}
            return reply | {"result": {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": about}}
        case {"method": "tools/list"}:
            tools = [{"name": name, "description": name, "inputSchema": {"type": "object"}} for name in ("one", "two")]
            return reply | {"result": {"tools": tools}}
        case {"method": "ping"}:
            return reply | {"result": {}}
    return reply | {"error": {"code": -32601, "message": "Method not found"}}


def is_handshake(message: dict[str, object]) -> bool:
    return message.get("method") == "notifications/initialized"


def serve(name: str, log_path: str) -> None:
    # Python adds to os.environ as it starts, so the kernel's copy is the one that the client passed.
    with open("/proc/self/environ") as environ:
        env = dict(pair.split("=", 1) for pair in environ.read().split("\0") if "=" in pair)
    start = {"name": name, "args": sys.argv[1:], "cwd": os.getcwd(), "env": env}
    for line in sys.stdin:
        message = json.loads(line)
        if is_handshake(message):
            with open(log_path, "a") as log:
                log.write(json.dumps(start) + "\n")
        if reply := answer(message):
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    # A client may pass no environment at all, so both come from the path of the command.
    folder, command = os.path.split(sys.argv[0])
    serve(command.removeprefix("canary-"), os.path.join(folder, "handshakes.jsonl"))
