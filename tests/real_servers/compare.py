"""Starts real servers, and checks that `mcpolicy probe` gets from each what the official client gets."""

# Only .ci/probe installs the SDK, and it checks this file against the SDK's types.
# mypy: disable-error-code="import-not-found"

import asyncio
import hashlib
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client

Json = dict[str, Any]

EVERYTHING = ["mcp-server-everything"]
SDK = [sys.executable, str(Path(__file__).resolve().with_name("sdk_server.py"))]
LEGACY, MODERN = "2025-11-25", "2026-07-28"
# One of the servers has a tool that returns its environment, so it gets next to none.
ENVIRONMENT = {"PATH": os.environ["PATH"]}
MESSAGE = "héllo"

# The command, the transport, and the revision that should be agreed.
CASES = [
    ([*EVERYTHING, "stdio"], "stdio", LEGACY),
    ([*EVERYTHING, "streamableHttp"], "http", LEGACY),
    ([*EVERYTHING, "sse"], "sse", LEGACY),
    ([*SDK, "stdio"], "stdio", LEGACY),
    ([*SDK, "http"], "http", LEGACY),
    ([*SDK, "sse"], "sse", LEGACY),
    ([*SDK, "modern"], "http", MODERN),
]


@contextmanager
def listening(command: list[str]) -> Iterator[str]:
    """Runs a server on a free port, and yields its address once it accepts connections."""
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env={**ENVIRONMENT, "PORT": str(port)}, stdout=quiet, stderr=quiet) as server:
        try:
            deadline = time.monotonic() + 60
            while not accepts(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{command} did not start")
                time.sleep(0.05)
            yield f"127.0.0.1:{port}"
        finally:
            server.kill()


def accepts(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def entry_for(command: list[str], transport: str) -> Iterator[Json]:
    if transport == "stdio":
        yield {"command": command[0], "args": command[1:]}
    else:
        with listening(command) as address:
            yield {"url": f"http://{address}/{'sse' if transport == 'sse' else 'mcp'}"}


def probe(entry: Json, environment: dict[str, str] | None = None) -> Json:
    with tempfile.TemporaryDirectory() as project:
        Path(project, ".cursor").mkdir()
        Path(project, ".cursor/mcp.json").write_text(json.dumps({"mcpServers": {"real": entry}}))
        call = ["--server", "real", "--call", "echo", "--args", json.dumps({"message": MESSAGE})]
        command = [sys.argv[1], "probe", project, "--yes", "--user-files", "ignore", "--format", "json", *call]
        run = subprocess.run(command, env=ENVIRONMENT | (environment or {}), capture_output=True, text=True)
    report: Json = json.loads(run.stdout) if run.stdout else sys.exit(run.stderr)
    return report


def definition_hash(definition: Json) -> str:
    """As docs/probe.md defines it."""
    text = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


async def official(entry: Json, transport: str, revision: str) -> Json:
    server: Any = entry["url"] if transport != "stdio" else StdioServerParameters(**entry)
    mode = "legacy" if revision == LEGACY else "auto"
    async with Client(sse_client(server) if transport == "sse" else server, mode=mode) as client:
        listed = await client.list_tools()
        definitions = [tool.model_dump(mode="json", by_alias=True, exclude_unset=True) for tool in listed.tools]
        return {
            "tools": [(definition["name"], definition_hash(definition)) for definition in definitions],
            "prompts": len((await client.list_prompts()).prompts),
            "resources": len((await client.list_resources()).resources),
        }


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{what}:\n  found  {found}\n  wanted {wanted}")


def compare(command: list[str], transport: str, revision: str) -> None:
    name = f"{Path(command[-2]).name} over {transport}, revision {revision}"
    with entry_for(command, transport) as entry:
        report, wanted = probe(entry), asyncio.run(official(entry, transport, revision))
    expect(name, report["findings"], [])
    row = report["servers"][0]
    tools = [(tool["name"], tool["hash"]) for tool in row["tools"]]
    expect(name, {"tools": tools, "prompts": row["prompts"], "resources": row["resources"]}, wanted)
    expect(name, (row["transport"], row["protocol"], row["call"]["text"]), (transport, revision, f"Echo: {MESSAGE}"))
    print(f"{name}: the same {len(tools)} tools")


def check_tls(folder: str) -> None:
    certificate, key = f"{folder}/certificate.pem", f"{folder}/key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=probe -addext subjectAltName=IP:127.0.0.1"
    request += " -addext basicConstraints=critical,CA:FALSE"
    subprocess.run(["openssl", *request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    with listening([*SDK, "http", certificate, key]) as address:
        entry = {"url": f"https://{address}/mcp"}
        expect("an unknown certificate", ["certificate" in it["message"] for it in probe(entry)["findings"]], [True])
        expect("the system's roots", probe(entry, {"SSL_CERT_FILE": certificate})["findings"], [])
        expect("tls.caBundle", probe({**entry, "tls": {"caBundle": certificate}})["findings"], [])
    print("HTTPS: refuses an unknown certificate, and trusts the system's roots and tls.caBundle")


if __name__ == "__main__":
    for case in CASES:
        compare(*case)
    with tempfile.TemporaryDirectory() as scratch:
        check_tls(scratch)
